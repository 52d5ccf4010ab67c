"""Figures that describe two views, from their classifiers' class probabilities."""

import numpy as np
from scipy.stats import rankdata

from ..core import Floats, Ints

# Intervals cover 90%, and the agreement bound fails one time in ten.
_Z = 1.645
_RISK = 0.1


def balanced_accuracy(probabilities: Floats, codes: Ints) -> tuple[float, float, float]:
    """The mean of the classes' recalls, and the ends of its Wilson interval."""
    sizes = np.bincount(codes)
    accuracy = np.mean(np.bincount(codes, probabilities.argmax(axis=1) == codes) / sizes)
    spread = _Z**2 * np.sum(1 / sizes) / len(sizes) ** 2  # a small class counts for more
    half = np.sqrt(spread * accuracy * (1 - accuracy) + spread**2 / 4)
    low, high = (accuracy + spread / 2 + np.array([-half, half])) / (1 + spread)
    return float(accuracy), float(low), float(high)


def dependence(first: Floats, second: Floats, codes: Ints) -> tuple[float, float, float]:
    """The rank correlation, within classes, of the probability that each view gives the truth.

    With the ends of its interval. Unlike a count of shared errors, it learns from every row.
    """
    ranks = np.empty((2, len(codes)))
    for code in range(codes.max() + 1):
        rows = codes == code
        scores = [first[rows, code], second[rows, code]]
        ranks[:, rows] = (rankdata(scores, axis=1) - 0.5) / rows.sum() - 0.5
    freedom = len(codes) - codes.max() - 3
    if freedom < 1 or not ranks.any(axis=1).all():
        return 0.0, -1.0, 1.0
    correlation = ranks[0] @ ranks[1] / np.linalg.norm(ranks, axis=1).prod()
    center = np.arctanh(np.clip(correlation, -0.9999, 0.9999))
    low, high = np.tanh(center + np.array([-_Z, _Z]) * np.sqrt(1.06 / freedom))
    return float(correlation), float(min(low, correlation)), float(max(high, correlation))


def expansion(first: Floats, second: Floats) -> float | None:
    """Rows that just one view is sure of, over the fewer of those that both or neither are.

    A view is sure of the surer half of the rows that it gives to each class, so that the figure
    does not depend on calibration: it is 0 for equal views, and about 2 for unrelated ones.
    """
    one, other = _surer_half(first), _surer_half(second)
    fewer = min(np.sum(one & other), np.sum(~one & ~other))
    return float(np.sum(one ^ other) / fewer) if fewer else None


def _surer_half(probabilities: Floats) -> Ints:
    votes, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    is_sure = np.zeros(len(votes), dtype=bool)
    for code in np.unique(votes):
        is_sure[votes == code] = confidence[votes == code] > np.median(confidence[votes == code])
    return is_sure


def agreement_bound(first: Ints, second: Ints, n_classes: int) -> float | None:
    """Dasgupta, Littman and McAllester's bound on the first view's error in its worst class.

    It takes both views' votes on rows that neither was fitted on, and holds if the views are
    independent given the class. It is None where it says nothing.
    """
    sizes = np.bincount(second, minlength=n_classes)
    if not sizes.all():
        return None
    sampling_error = np.sqrt(np.log(2 * n_classes / _RISK) / (2 * sizes))
    disagreement = np.bincount(second, first != second) / sizes + sampling_error
    worst = disagreement.max()
    return float(worst / (1 - 2 * worst)) if worst < 1 / 3 else None
