"""The one neighbor graph, and its Laplacians."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from ..core import Floats, Ints, require_memory
from ._neighbors import NeighborIndex, Neighbors, index_with_neighbors

# A point is too far to be linked once it lies this many of a neighbor's own radii from it.
_REACH = 20


@dataclass
class Neighborhoods:
    """What it takes to link new points to the rows of a graph.

    Attributes
    ----------
    index : NeighborIndex
        The distinct points.
    rows : ndarray of shape (n_distinct,)
        The first row at each of them.
    radii : ndarray of shape (n_distinct,)
        The distance from each to the last of its neighbors.
    n_neighbors, n_rows : int
        The neighbors of a point, and the rows of the graph.
    """

    index: NeighborIndex
    rows: Ints
    radii: Floats
    n_neighbors: int
    n_rows: int

    def link(self, points: Floats, n_jobs: int | None = None) -> sp.csr_array:
        """Weigh the edges from new points to the rows. A point far from them all gets none."""
        return self._edges(self.index.query(points, self.n_neighbors, n_jobs))

    def _edges(self, neighbors: Neighbors) -> sp.csr_array:
        distances, indices = neighbors
        ratios = distances / np.maximum(distances[:, -1:], np.finfo(np.float32).tiny)
        near = distances <= _REACH * self.radii[indices]
        starts = np.r_[0, near.sum(axis=1).cumsum()].astype(np.int32)
        parts = np.exp(-4 * ratios[near] ** 2), self.rows[indices[near]], starts
        return sp.csr_array(parts, shape=(len(distances), self.n_rows))


@dataclass
class NeighborGraph:
    """The result of ``neighbor_graph``.

    Attributes
    ----------
    weights : CSR array of shape (n_rows, n_rows)
        Symmetric, in float32, with an empty diagonal. It need not be connected.
    neighborhoods : Neighborhoods
        Links new points. It is all that a fitted model has to keep.
    """

    weights: sp.csr_array
    neighborhoods: Neighborhoods


def neighbor_graph(
    points: Floats, n_neighbors: int = 10, n_jobs: int | None = None
) -> NeighborGraph:
    """Link each point to its nearest others, with a bandwidth of its own.

    An edge of length d weighs ``exp(-4 d² / r²)``, where r is the distance to the point's last
    neighbor, and the two directions are averaged. An edge longer than 20 times the r of its far end
    is dropped. Equal points count as one neighbor, so that they cannot crowd out the others: the
    first of them takes the edges, and the rest are tied firmly to it.

    Parameters
    ----------
    points : ndarray of shape (n_rows, n_dimensions)
        Dense points, best from ``fit_reduction``.
    n_neighbors : int, default=10
        Neighbors of each point, itself not counted.
    n_jobs : int, default=None
        Threads.

    Returns
    -------
    NeighborGraph
        The weights, and the means to link new points.

    Examples
    --------
    >>> graph = neighbor_graph(np.array([[0.0], [1.0], [3.0], [7.0]]), n_neighbors=1)
    >>> (graph.weights.toarray() > 0).astype(int)
    array([[0, 1, 0, 0],
           [1, 0, 1, 0],
           [0, 1, 0, 1],
           [0, 0, 1, 0]])
    """
    points = np.ascontiguousarray(points, dtype=np.float32)
    n = len(points)
    what = f"A graph of {n:,} rows with {n_neighbors:,} neighbors each"
    require_memory(60 * n * min(n_neighbors, n), what, "Lower n_neighbors.")
    firsts = first_equal_rows(points)
    is_first = firsts == np.arange(n)
    rows, copies = (np.flatnonzero(mask).astype(np.int32) for mask in (is_first, ~is_first))
    distinct = points[rows] if len(copies) else points
    index, neighbors = index_with_neighbors(distinct, n_neighbors, n_jobs)
    radii = neighbors.distances.max(axis=1, initial=0)
    neighborhoods = Neighborhoods(index, rows, radii, n_neighbors, n)
    edges = neighborhoods._edges(neighbors)
    if len(copies):
        edges = edges.tocoo()
        ends = np.r_[rows[edges.row], copies], np.r_[edges.col, firsts[copies]]
        ties = np.full(len(copies), 2, dtype=np.float32)
        edges = sp.csr_array((np.r_[edges.data, ties], ends), shape=(n, n))
    edges.data /= 2
    edges.sort_indices()
    return NeighborGraph(edges + edges.T, neighborhoods)


def first_equal_rows(points: Floats) -> Ints:
    """For each row, the first row that is equal to it."""
    cells = np.ascontiguousarray(points + 0)  # adding zero turns -0.0 into 0.0
    keys = cells.view(np.dtype((np.void, cells.strides[0]))).ravel()
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[groups].astype(np.int32)


def laplacian(weights: sp.csr_array, normalized: bool = False, shift: float = 0.0) -> sp.csr_array:
    """Return ``D - W``, or ``I - D^-½ W D^-½`` if normalized. A row with no edge is all zeros.

    Parameters
    ----------
    weights : CSR array of shape (n_rows, n_rows)
        Symmetric weights W, whose row sums are D.
    normalized : bool, default=False
        Which of the two forms to return.
    shift : float, default=0.0
        Adds this many times D, or I if normalized.

    Returns
    -------
    CSR array of shape (n_rows, n_rows)
        In the precision of the weights.

    Examples
    --------
    >>> laplacian(sp.csr_array([[0.0, 2.0], [2.0, 0.0]])).toarray()
    array([[ 2., -2.],
           [-2.,  2.]])
    """
    degrees = weights @ np.ones(weights.shape[0], dtype=weights.dtype)
    steps = np.arange(len(degrees) + 1, dtype=weights.indices.dtype)
    matrix = (
        sp.csr_array((degrees * (1 + float(shift)), steps[:-1], steps), shape=weights.shape)
        - weights
    )
    if normalized:
        roots = np.sqrt(degrees)
        matrix.data /= np.repeat(roots, np.diff(matrix.indptr)) * roots[matrix.indices]
    return matrix
