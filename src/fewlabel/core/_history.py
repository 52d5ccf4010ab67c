"""What an iterative fit did, and a bar to watch it by."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")


@dataclass
class History:
    """The record of an iterative fit, found in ``history_``.

    Attributes
    ----------
    rounds : list of dict
        One entry a round, with figures such as ``n_added`` or ``objective``.
    stop_reason : str
        Why the fit ended, in plain words.

    Examples
    --------
    >>> history = History()
    >>> history.record(n_added=4)
    >>> history.record(n_added=1)
    >>> history["n_added"], history[-1], len(history)
    ([4, 1], {'n_added': 1}, 2)
    """

    rounds: list[dict[str, Any]] = field(default_factory=list)
    stop_reason: str = "reached max_iter"

    def record(self, **figures: Any) -> None:
        """Add one round."""
        self.rounds.append(figures)

    def __getitem__(self, key: str | int) -> Any:
        """One figure over all rounds, by name; or one round, by number."""
        if isinstance(key, str):
            return [figures[key] for figures in self.rounds]
        return self.rounds[key]

    def __len__(self) -> int:
        return len(self.rounds)


def progress(
    steps: Iterable[T], title: str, verbose: bool | int, total: int | None = None
) -> Iterable[T]:
    """Iterate, with a bar on standard error if ``verbose``."""
    return tqdm(steps, desc=title, total=total, leave=False) if verbose else steps
