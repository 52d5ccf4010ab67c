"""Class shares, and scores as probabilities."""

import numpy as np

from ._labels import UNLABELED
from ._types import Floats, Ints


def one_hot(codes: Ints, n_classes: int) -> Floats:
    """One column a class; an unlabeled row is all zeros."""
    return (codes[:, None] == np.arange(n_classes)).astype(np.float64)


def class_shares(codes: Ints, n_classes: int, smoothing: float = 0.0) -> Floats:
    """Each class's share of the labeled rows, after adding ``smoothing`` to every count."""
    counts = np.bincount(codes[codes != UNLABELED], minlength=n_classes) + smoothing
    return counts / counts.sum()


def normalize_rows(scores: Floats, fallback: Floats | None = None) -> Floats:
    """Scale non-negative rows to sum to 1; a row of zeros becomes ``fallback``, or uniform."""
    totals = scores.sum(axis=1, keepdims=True)
    probabilities = scores / np.where(totals > 0, totals, 1)
    probabilities[totals[:, 0] <= 0] = 1 / scores.shape[1] if fallback is None else fallback
    return probabilities


def match_shares(probabilities: Floats, shares: Floats, max_iter: int = 50) -> Floats:
    """Factors by class that make the mean of the renormalized rows equal ``shares``.

    Apply them with ``normalize_rows(probabilities * factors)``, to new rows too.
    """
    tiny = 1e-12
    factors = np.ones(len(shares))
    for _ in range(max_iter):
        inverse_totals = 1 / np.maximum(probabilities @ factors, tiny)
        current = factors * (inverse_totals @ probabilities) / len(probabilities)
        if np.abs(current - shares).max() < 1e-4:
            break
        factors *= shares / np.maximum(current, tiny)
        factors = np.maximum(factors / factors.max(), tiny)
    return factors
