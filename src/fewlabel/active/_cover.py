"""Picking rows that stand for many others."""

import numpy as np

from ..core import Floats, Ints
from ..geometry import rbf_kernel


def cover(
    points: Floats, known: Floats, needs: Floats, n: int, rng: np.random.RandomState | None = None
) -> Ints:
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
    rng : RandomState, default=None
        If given, every third pick is drawn from the points that are least covered. The others
        favor crowded places, and can all miss a class that is spread thin.

    Returns
    -------
    ndarray of shape (n,)
        Positions in ``points``, best first.
    """
    # The kernel is as wide as the cell that each label will have to itself.
    squares = np.sum(points**2, axis=1)
    gaps = squares[:200, None] + squares - 2 * points[:200] @ points.T
    cell = np.median(np.quantile(gaps, min(2 / (len(known) + n), 0.5), axis=1))
    gamma = 1 / max(float(cell), 1e-3 * float(gaps.mean()), 1e-9)
    likeness = rbf_kernel(points, points, gamma)
    # Its own label is worth to a point no more than its neighbor's, or outliers would be picked.
    np.fill_diagonal(likeness, 0)
    np.fill_diagonal(likeness, likeness.max(axis=1))
    covered = rbf_kernel(points, known, gamma).max(axis=1, initial=0)
    gains = np.maximum(likeness - covered, 0) @ needs
    picks = []
    for turn in range(n):
        best = int(gains.argmax())
        if rng is not None and turn % 3 == 2:
            chances = np.isfinite(gains) * (1.001 - covered.astype(np.float64)) ** 8
            best = int(rng.choice(len(points), p=chances / chances.sum()))
        picks.append(best)
        moved = np.flatnonzero(likeness[best] > covered)
        gains -= (
            np.clip(likeness[:, moved], covered[moved], likeness[best, moved]) - covered[moved]
        ) @ needs[moved]
        covered[moved], gains[best] = likeness[best, moved], -np.inf
    return np.array(picks, dtype=np.intp)
