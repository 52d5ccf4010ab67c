"""The propagating nearest neighbor, as a minimum spanning forest."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist

from ..core import (
    UNLABELED,
    Floats,
    Ints,
    Matrix,
    StrOptions,
    class_shares,
    normalize_rows,
    one_hot,
)
from ..geometry import NeighborIndex, Neighbors, build_index, fit_reduction, index_with_neighbors
from ._affinity import GivenLinker, undirected
from ._base import PointClassifier, warn_unreached

_EXACT_ROWS = 5000
_NEIGHBORS = 10


class PropagatingNeighbor(PointClassifier):
    """Again and again, label the unlabeled row that is nearest to any labeled one.

    This is self-training with the nearest-neighbor rule (Zhu and Goldberg, 2009), computed as a
    minimum spanning forest. It follows clusters of any shape if gaps part them. One bridge of
    outliers flips a whole cluster, so where classes touch it is worse than that rule alone.

    Parameters
    ----------
    algorithm : {"auto", "exact", "approximate"}, default="auto"
        "exact" takes quadratic time and linear memory. "approximate" looks only at each row's ten
        nearest neighbors, in nearly linear time. "auto" is exact up to 5,000 rows.
    affinity : {"euclidean", "precomputed"}, default="euclidean"
        With "precomputed", X is an adjacency matrix, and the heaviest edge is the nearest.
    n_components : int or None, default=50
        Distances are taken among this many principal components; None keeps every column.
    scale : bool, default=True
        Whether to free the columns of their units first.
    n_jobs : int, default=None
        Threads for the neighbor search.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes.
    transduction_, label_distributions_ : ndarray
        The class of each training row, and that class as probabilities of 0 and 1.
    unreached_ : ndarray of shape (n_samples,)
        True for rows of a precomputed graph with no path to a label. They take the class shares.

    Examples
    --------
    >>> X = [[0], [1], [2], [10], [11], [12]]
    >>> PropagatingNeighbor().fit_predict(X, ["a", None, None, None, None, "b"]).tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """

    _parameter_constraints = {
        "algorithm": [StrOptions({"auto", "exact", "approximate"})],
        "affinity": [StrOptions({"euclidean", "precomputed"})],
    }

    def __init__(
        self,
        *,
        algorithm: str = "auto",
        affinity: str = "euclidean",
        n_components: int | None = 50,
        scale: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.affinity = affinity
        self.n_components = n_components
        self.scale = scale
        self.n_jobs = n_jobs

    def _fit(self, X: Matrix, codes: Ints) -> Floats:
        self.class_shares_ = class_shares(codes, len(self.classes_), smoothing=1)
        if self.affinity == "precomputed":
            edges = undirected(GivenLinker().link(X, None)).tocoo()
            ranks = np.unique_inverse(-edges.data).inverse_indices
            filled = _along_forest(edges.row, edges.col, ranks, codes)
        else:
            self.reduction_ = fit_reduction(X, self.n_components, self.scale)
            points = self.reduction_.transform(X)
            is_small = self.algorithm == "auto" and len(codes) <= _EXACT_ROWS
            if self.algorithm == "exact" or is_small:
                self.index_ = build_index(points, self.n_jobs)
                filled = _prim(points.astype(np.float64), codes)
            else:
                self.index_, neighbors = index_with_neighbors(points, _NEIGHBORS, self.n_jobs)
                filled = _along_neighbors(points, neighbors, codes, self.n_jobs)
        self.unreached_ = filled == UNLABELED
        warn_unreached(self.unreached_, "unreached_")
        return normalize_rows(one_hot(filled, len(self.classes_)), self.class_shares_)

    def _predict_proba(self, X: Matrix) -> Floats:
        if self.affinity == "precomputed":
            links = GivenLinker().link(X, None)
            alone = np.diff(links.indptr)[:, None] == 0
            return np.where(
                alone, self.class_shares_, self.label_distributions_[links.argmax(axis=1)]
            )
        nearest = self.index_.query(self.reduction_.transform(X), 1, self.n_jobs).indices
        return self.label_distributions_[nearest[:, 0]]


def _prim(points: Floats, codes: Ints) -> Ints:
    """The procedure itself, with each waiting row remembering its nearest labeled one."""
    codes, labeled = codes.copy(), codes != UNLABELED
    waiting, known = np.flatnonzero(~labeled), points[labeled]
    nearest = NeighborIndex(known).query(points[waiting], 1).indices[:, 0]
    points, offers = points[waiting], codes[labeled][nearest]
    gaps = np.square(points - known[nearest]).sum(axis=1)
    for last in reversed(range(len(waiting))):
        best = gaps[: last + 1].argmin()
        point, code = points[best : best + 1].copy(), offers[best]
        codes[waiting[best]] = code
        for column in (points, offers, gaps, waiting):  # the last waiting row takes its place
            column[best] = column[last]
        squares = cdist(point, points[:last], "sqeuclidean")[0]
        closer = np.flatnonzero(squares < gaps[:last])
        gaps[closer], offers[closer] = squares[closer], code
    return codes


def _along_neighbors(points: Floats, neighbors: Neighbors, codes: Ints, n_jobs: int | None) -> Ints:
    """The forest of the neighbor graph, with an edge from each row it misses to the nearest hit."""
    tails = np.repeat(np.arange(len(codes)), neighbors.indices.shape[1])
    heads, ranks = neighbors.indices.ravel(), _ranks(neighbors.distances)
    filled = _along_forest(tails, heads, ranks, codes)
    missed, hit = np.flatnonzero(filled == UNLABELED), np.flatnonzero(filled != UNLABELED)
    if not len(missed):
        return filled
    gaps, nearest = build_index(points[hit], n_jobs).query(points[missed], 1, n_jobs)
    edges = np.r_[tails, missed], np.r_[heads, hit[nearest[:, 0]]], np.r_[ranks, _ranks(gaps)]
    return _along_forest(*edges, codes)


def _ranks(distances: Floats) -> Ints:
    """Whole numbers in the order of float32 distances, without sorting: their bits."""
    return distances.ravel().view(np.int32)


def _along_forest(tails: Ints, heads: Ints, ranks: Ints, codes: Ints) -> Ints:
    """Span the graph with all labeled rows tied to one root; each tree then holds one label."""
    n, labeled = len(codes), np.flatnonzero(codes != UNLABELED)
    # Only the order of the lengths matters, and scipy takes a zero for no edge.
    costs = np.r_[np.ones(len(labeled)), 2.0 + ranks]
    ends = np.r_[labeled, tails], np.r_[np.full(len(labeled), n), heads]
    graph = sp.csr_array((costs, tuple(np.array(ends, dtype=np.int32))), shape=(n + 1, n + 1))
    n_trees, trees = connected_components(minimum_spanning_tree(graph)[:n, :n], directed=False)
    tree_codes = np.full(n_trees, UNLABELED)
    tree_codes[trees[labeled]] = codes[labeled]
    return tree_codes[trees]
