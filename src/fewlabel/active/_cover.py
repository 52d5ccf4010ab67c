"""Picking rows that stand for many others."""

import numpy as np

from ..core import Floats, Ints
from ..geometry import rbf_kernel

_SHARPNESS = 1.0


def cover(points: Floats, known: Floats, needs: Floats, n: int) -> Ints:
    """Pick, one by one, the point that is most like the needy points that nothing covers yet.

    This is greedy facility location, so a batch is diverse, and any first part of it is good too.

    Parameters
    ----------
    points : ndarray of shape (n_points, n_dimensions)
        The choices, which are also what has to be covered.
    known : ndarray of shape (n_known, n_dimensions)
        Points that have a label already.
    needs : ndarray of shape (n_points,)
        How much each point stands to gain.
    n : int
        How many to pick, at most ``n_points``.

    Returns
    -------
    ndarray of shape (n,)
        Positions in ``points``, best first.
    """
    # The kernel is as wide as the cell that each label will have to itself.
    squares = np.sum(points**2, axis=1)
    gaps = squares[:200, None] + squares - 2 * points[:200] @ points.T
    cell = np.median(np.quantile(gaps, min(2 / (len(known) + n), 0.5), axis=1))
    gamma = _SHARPNESS / max(float(cell), 1e-3 * float(gaps.mean()), 1e-9)
    likeness = rbf_kernel(points, points, gamma)
    # Its own label is worth to a point no more than its neighbor's, or outliers would be picked.
    np.fill_diagonal(likeness, 0)
    np.fill_diagonal(likeness, likeness.max(axis=1))
    covered = rbf_kernel(points, known, gamma).max(axis=1, initial=0)
    gains = np.maximum(likeness - covered, 0) @ needs
    picks = []
    for _ in range(n):
        picks.append(best := int(gains.argmax()))
        moved = np.flatnonzero(likeness[best] > covered)
        gains -= (
            np.clip(likeness[:, moved], covered[moved], likeness[best, moved]) - covered[moved]
        ) @ needs[moved]
        covered[moved], gains[best] = likeness[best, moved], -np.inf
    return np.array(picks, dtype=np.intp)
