"""What ``benchmarks.speed`` times. Each module here lists its family's cases in ``CASES``."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from benchmarks.data import SIZES, Task

Maker = Callable[[Task], Any]


@dataclass(frozen=True)
class Case:
    """One estimator and its rivals, each as a function from the task to an unfitted model.

    A model has ``fit(X, y)``, with -1 for a hidden label, and ``predict``, ``transduction_`` or
    both. Import a peer inside its function, so that a missing one fails alone.

    Attributes
    ----------
    name : str
        The estimator's name, with a remark after it if it has several cases.
    ours : callable
        Makes our estimator.
    peers : dict of str to callable
        The same method in other libraries.
    base : callable
        Where there is no peer: the supervised base, which is fitted on all true labels.
    inputs : tuple of str
        Kinds from ``benchmarks.data.KINDS``, or files under ``--data`` ("large/letter.npz").
    n_classes : int
        Classes in the synthetic inputs.
    sizes : tuple of str
        The sizes at which the first input is run. Further synthetic ones are run middling only.
    """

    name: str
    ours: Maker
    peers: dict[str, Maker] = field(default_factory=dict)
    base: Maker | None = None
    inputs: tuple[str, ...] = ("dense",)
    n_classes: int = 4
    sizes: tuple[str, ...] = tuple(SIZES)


def collect() -> dict[str, Case]:
    """Every case, by name."""
    names = [f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__)]
    modules = map(importlib.import_module, names)
    return {case.name: case for module in modules for case in getattr(module, "CASES", ())}
