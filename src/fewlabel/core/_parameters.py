"""Constraints for ``_parameter_constraints``, which ``fit`` checks."""

from numbers import Integral, Real
from typing import Any

# Private in scikit-learn, though unchanged since 1.2: this is the one place that imports it.
from sklearn.utils._param_validation import HasMethods, Interval, StrOptions

__all__ = [
    "CLASSIFIER",
    "COMMON",
    "HasMethods",
    "Interval",
    "StrOptions",
    "count",
    "fraction",
    "positive",
]


class _DefinesMethods(HasMethods):
    """Asks the class, since a stacking model hides ``predict`` until it is fitted."""

    def is_satisfied_by(self, val: Any) -> bool:
        return super().is_satisfied_by(type(val))


CLASSIFIER = _DefinesMethods(["fit", "predict"])

# Parameters that mean the same everywhere, so that no estimator lists them again.
COMMON: dict[str, list[Any]] = {
    "n_jobs": [Integral, None],
    "random_state": ["random_state"],
    "verbose": ["verbose"],
}


def count(least: int = 1) -> Interval:
    """An integer of at least ``least``."""
    return Interval(Integral, least, None, closed="left")


def fraction(closed: str = "both") -> Interval:
    """A number between 0 and 1."""
    return Interval(Real, 0, 1, closed=closed)


def positive(or_zero: bool = False) -> Interval:
    """A finite number above zero."""
    return Interval(Real, 0, None, closed="left" if or_zero else "neither")
