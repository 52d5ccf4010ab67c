"""What the hidden labels and the confidences say of the errors."""

from typing import NamedTuple

import numpy as np

from ..core import Floats, Ints, Mask
from ..tables import Tally
from ._sample import FILLED

_MOST_CLASSES, _MOST_MIX_UPS = 12, 5
_CUTOFFS = (0, 60, 70, 80, 90, 95, 99)
# The accuracy of fewer tested rows than this is only noise.
_LEAST_TESTED = 5


class Confusion(NamedTuple):
    """Tested rows by given and found class, with a last column for the classes not shown."""

    classes: list[int]
    counts: list[list[int]]
    mix_ups: list[tuple[int, int, int]]  # given, found and how often


class Cutoff(NamedTuple):
    """What is left of the filled and of the tested rows above a confidence."""

    percent: int
    n_kept: int
    expected: float
    n_tested: int
    n_right: int


class Tradeoff(NamedTuple):
    """Curves of (share kept, accuracy), the axis's lowest accuracy, and some round cutoffs."""

    expected: list[tuple[float, float]]
    tested: list[tuple[float, float]]
    floor: float
    cutoffs: list[Cutoff]


def confuse(given: Ints, found: Ints, n_classes: int) -> Confusion:
    """The confusion matrix; of many classes, those in the commonest mix-ups."""
    counts = np.bincount(given * n_classes + found, minlength=n_classes**2).reshape(n_classes, -1)
    errors = counts * ~np.eye(n_classes, dtype=bool)
    pairs = np.argwhere(errors)[np.argsort(-errors[errors > 0], kind="stable")].tolist()
    by_interest = dict.fromkeys([*(code for pair in pairs for code in pair), *range(n_classes)])
    shown = sorted(list(by_interest)[:_MOST_CLASSES])
    inner = counts[np.ix_(shown, shown)]
    matrix = np.column_stack([inner, counts[shown].sum(axis=1) - inner.sum(axis=1)])
    mix_ups = [(a, b, int(errors[a, b])) for a, b in pairs[:_MOST_MIX_UPS]]
    return Confusion(shown, matrix.tolist(), mix_ups)


def trade_off(totals: Tally, confidence: Floats, is_right: Mask) -> Tradeoff:
    """Accuracy against the share kept: by the filled rows' confidences, and in the tests."""
    filled = np.zeros(101, dtype=np.int64)
    for (_, status, percent), count in totals.items():
        filled[percent] += count if status in FILLED else 0
    middles = np.minimum(np.arange(101) + 0.45, 100) / 100  # of confidences with three decimals
    n_kept, n_expected = _from_the_top(filled), _from_the_top(filled * middles)
    percents = np.round(1000 * confidence).astype(int) // 10
    n_tested = _from_the_top(np.bincount(percents, minlength=101))
    n_right = _from_the_top(np.bincount(percents[is_right], minlength=101))
    expected, tested = _curve(n_kept, n_expected, 1), _curve(n_tested, n_right, _LEAST_TESTED)
    if expected:  # the surest rows are equally sure, so any part of them is as accurate
        expected.insert(0, (0.0, expected[0][1]))
    lowest = min((accuracy for _, accuracy in expected + tested), default=0)
    floor = max(floor for floor in (0, 0.2, 0.4, 0.6, 0.8) if floor <= max(lowest - 0.02, 0))
    cutoffs = [
        Cutoff(p, n_kept[p], n_expected[p] / max(n_kept[p], 1), n_tested[p], n_right[p])
        for p in _CUTOFFS
        if n_kept[p] or (n_tested[p] and not n_kept[0])
    ]
    return Tradeoff(expected, tested, floor, cutoffs)


def _from_the_top(counts: Floats | Ints) -> Floats:
    return np.cumsum(counts[::-1])[::-1]


def _curve(n_kept: Floats, n_right: Floats, least: int) -> list[tuple[float, float]]:
    points = {
        float(kept / n_kept[0]): float(right / kept)
        for kept, right in zip(n_kept, n_right, strict=True)
        if kept >= least
    }
    return sorted(points.items())
