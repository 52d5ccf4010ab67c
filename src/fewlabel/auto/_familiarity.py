"""Whether rows are like the labeled ones."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc
from scipy.stats import rankdata

from ..core import Floats, Mask
from ..geometry import NeighborIndex, build_index, row_blocks

# A row is far once its nearest label is this many times as distant as is usual among the labels.
_FAR = 2.0
# Or once so many rows lie nearer to it that random labeling would have put this many among them.
_LABELS_EXPECTED = 5.0
_MOST_CROWD, _LEAST_NEARER = 1000, 10
_COMPONENTS_TESTED = 10


@dataclass
class Familiarity:
    """Finds rows that are unlike every labeled one.

    Attributes
    ----------
    labeled : NeighborIndex
        The labeled points.
    reach : float
        The distance beyond which a row is far.
    crowd : ndarray of shape (n_crowd, n_dimensions)
        Some unlabeled points.
    """

    labeled: NeighborIndex
    reach: float
    crowd: Floats

    @classmethod
    def fit(cls, points: Floats, n_labeled: int) -> "Familiarity":
        """Learn from points of which the first are labeled, and the rest are shuffled."""
        index = build_index(points[:n_labeled])
        gaps = index.neighbors(1).distances
        usual = np.quantile(gaps[gaps > 0], 0.9) if gaps.any() else 0.0
        crowd = points[n_labeled:][: min(_MOST_CROWD, 20 * n_labeled)]
        return cls(index, float(_FAR * usual) + 1e-3, crowd.copy())

    def find_strangers(self, points: Floats) -> Mask:
        """Mark the points that are far from all labels, or in a crowded place that has none."""
        distances = self.labeled.query(points, 1).distances[:, 0]
        strange = distances > self.reach
        limit = max(_LABELS_EXPECTED * len(self.crowd) / len(self.labeled.points), _LEAST_NEARER)
        if limit < len(self.crowd):
            halves = np.sum(self.crowd**2, axis=1) / 2
            bounds = (np.sum(points**2, axis=1) - 0.99 * distances**2 + 1e-5) / 2
            for rows in row_blocks(len(points), len(self.crowd)):
                nearer = points[rows] @ self.crowd.T - halves > bounds[rows, None]
                strange[rows] |= np.count_nonzero(nearer, axis=1) > limit
        return strange


def labels_are_unlike_the_rest(points: Floats, n_labeled: int) -> bool:
    """Test the leading coordinates' ranks for a difference that is both sure and large."""
    n_unlabeled = len(points) - n_labeled
    if n_unlabeled < 2:
        return False
    ranks = rankdata(points[:, :_COMPONENTS_TESTED], axis=0)
    ranks -= ranks.mean(axis=0)
    basis, lengths, _ = np.linalg.svd(ranks, full_matrices=False)
    basis = basis[:, lengths > 1e-6 * lengths[0]] * len(points) ** 0.5
    gap = np.sum((basis[:n_labeled].mean(axis=0) - basis[n_labeled:].mean(axis=0)) ** 2)
    chance = chdtrc(basis.shape[1], gap / (1 / n_labeled + 1 / n_unlabeled))
    return bool(gap > 0.1 and chance < 0.002)
