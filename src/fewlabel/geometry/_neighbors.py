"""Nearest neighbors: exact among few points, from an inverted file among many."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from ..core import Floats, Ints
from ._blocks import map_threads, row_blocks, sample_rows

_EXACT_POINTS = 3000
_CELL_SIZE = 192
# Only a heap of equal points fills a cell so far, and then any of them will do.
_CELL_CAP = 20 * _CELL_SIZE
_PROBES = 7
_QUERIES_A_TASK = 2**16


class Neighbors(NamedTuple):
    """Euclidean distances and row numbers, of shape (n_queries, n_neighbors), the nearest first."""

    distances: Floats
    indices: Ints


@dataclass
class NeighborIndex:
    """Points that can be searched, as ``build_index`` makes them.

    Attributes
    ----------
    points : ndarray of shape (n_points, n_dimensions)
        The points, in float32.
    centers : NeighborIndex or None
        The centers of the cells into which many points are divided; None for exact search.
    cells : CSR array of shape (n_cells, n_points) or None
        The members of each cell.
    """

    points: Floats
    centers: "NeighborIndex | None" = None
    cells: sp.csr_array | None = None

    def query(self, queries: Floats, n_neighbors: int, n_jobs: int | None = None) -> Neighbors:
        """Find the points nearest to each query; all of them, if there are too few."""
        queries = np.asarray(queries, dtype=np.float32)
        k = min(n_neighbors, len(self.points))
        return self._measure(queries, self._search(queries, k, n_jobs))

    def neighbors(self, n_neighbors: int, n_jobs: int | None = None) -> Neighbors:
        """Find the other points nearest to each point. None is its own neighbor."""
        return _without_selves(self.query(self.points, n_neighbors + 1, n_jobs))

    def _measure(self, queries: Floats, indices: Ints) -> Neighbors:
        # The search ranks by |x|² - 2xy + |y|², which is too rough to report.
        squares = np.empty(indices.shape, dtype=np.float32)
        for rows in row_blocks(len(queries), indices.shape[1] * queries.shape[1], 2**17):
            gaps = self.points.take(indices[rows], axis=0)
            gaps -= queries[rows, None]
            squares[rows] = np.einsum("ijk,ijk->ij", gaps, gaps)
        order = np.arange(len(queries))[:, None], squares.argsort(axis=1, kind="stable")
        return Neighbors(np.sqrt(squares[order]), indices[order])

    def _search(self, queries: Floats, k: int, n_jobs: int | None) -> Ints:
        if self.centers is None:
            return _search_all(self.points, queries, k)
        return self._search_cells(queries, _probe(self.centers, queries, k, n_jobs), k, n_jobs)

    def _search_cells(self, queries: Floats, probes: Ints, k: int, n_jobs: int | None) -> Ints:
        # Queries that start in the same cell go on to much the same cells, so keep them together.
        order = probes[:, 0].argsort(kind="stable")
        tasks = np.array_split(order, 1 + len(order) // _QUERIES_A_TASK)
        found = map_threads(lambda rows: self._scan(queries[rows], probes[rows], k), tasks, n_jobs)
        indices = np.empty((len(queries), k), dtype=np.int32)
        indices[order] = np.vstack(found)
        short = indices[:, -1] < 0
        if short.any():
            indices[short] = _search_all(self.points, queries[short], k)
        return indices

    def _scan(self, queries: Floats, probes: Ints, k: int) -> Ints:
        """Compare each cell with all the queries that probe it, in one matrix product."""
        import faiss  # slow to load, and small inputs do without it

        assert self.centers is not None and self.cells is not None
        threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)  # OpenMP's workers hang a forked child
        best = faiss.ResultHeap(len(queries), k)
        queries = _with_ones(queries, np.float32)
        # The nearest cell goes first: after it, few candidates disturb the heaps.
        for part in np.split(probes, [1], axis=1)[: probes.shape[1]]:
            visitors = _members(part, len(self.centers.points))
            for cell in np.flatnonzero(np.diff(visitors.indptr)).tolist():
                members = _row(self.cells, cell)[:_CELL_CAP].astype(np.int64)
                visiting = _row(visitors, cell).astype(np.int64)
                targets = _as_targets(self.points.take(members, axis=0))
                for rows in row_blocks(len(visiting), len(members), 2**17):
                    scores = queries.take(visiting[rows], axis=0) @ targets
                    best.add_result_subset(visiting[rows], scores, members)
        best.finalize()
        faiss.omp_set_num_threads(threads)
        return best.I


def build_index(points: Floats, n_jobs: int | None = None) -> NeighborIndex:
    """Prepare points for neighbor search: exact up to 3,000 of them, approximate beyond.

    Many points are divided into cells by k-means, and a query looks into the cells nearest to it.
    The result depends on the points alone.

    Parameters
    ----------
    points : ndarray of shape (n_points, n_dimensions)
        Dense points, best from ``fit_reduction``.
    n_jobs : int, default=None
        Threads.

    Returns
    -------
    NeighborIndex
        With ``neighbors`` for the points themselves and ``query`` for new ones.

    Examples
    --------
    >>> build_index(np.array([[0.0], [1.0], [3.0]])).neighbors(1).indices.ravel().tolist()
    [1, 0, 1]
    """
    points = np.ascontiguousarray(points, dtype=np.float32)
    if len(points) <= _EXACT_POINTS:
        return NeighborIndex(points)
    centers = _cell_centers(points, n_jobs)
    return _divided(points, centers, centers._search(points, 1, n_jobs))


def index_with_neighbors(
    points: Floats, n_neighbors: int, n_jobs: int | None = None
) -> tuple[NeighborIndex, Neighbors]:
    """``build_index`` and its ``neighbors``, with one search for the nearest cells serving both."""
    points = np.ascontiguousarray(points, dtype=np.float32)
    if len(points) <= _EXACT_POINTS:
        index = NeighborIndex(points)
        return index, index.neighbors(n_neighbors)
    centers, k = _cell_centers(points, n_jobs), min(n_neighbors + 1, len(points))
    probes = _probe(centers, points, k, n_jobs)
    index = _divided(points, centers, probes[:, :1])
    found = index._search_cells(points, probes, k, n_jobs)
    return index, _without_selves(index._measure(points, found))


def _cell_centers(points: Floats, n_jobs: int | None) -> NeighborIndex:
    sample = sample_rows(points, len(points) // 8)
    centers = sample_rows(sample, len(points) // _CELL_SIZE)
    for _ in range(2):
        cells = _members(build_index(centers)._search(sample, 1, n_jobs), len(centers))
        sizes = np.diff(cells.indptr)
        centers = (cells @ sample)[sizes > 0] / sizes[sizes > 0, None].astype(np.float32)
    return build_index(centers)


def _divided(points: Floats, centers: NeighborIndex, cells: Ints) -> NeighborIndex:
    return NeighborIndex(points, centers, _members(cells, len(centers.points)))


def _probe(centers: NeighborIndex, queries: Floats, k: int, n_jobs: int | None) -> Ints:
    """The cells in which to look for each query's k neighbors, the nearest first."""
    return centers._search(queries, min(_PROBES + k // 16, len(centers.points)), n_jobs)


def _without_selves(neighbors: Neighbors) -> Neighbors:
    distances, indices = neighbors
    others = indices != np.arange(len(indices))[:, None]
    others[others.all(axis=1), -1] = False  # among equal points it may have missed itself
    shape = len(indices), indices.shape[1] - 1
    return Neighbors(distances[others].reshape(shape), indices[others].reshape(shape))


def _search_all(points: Floats, queries: Floats, k: int) -> Ints:
    """The k nearest points, by brute force; the nearest comes first."""
    targets = _as_targets(points.astype(np.float64))
    numbers, low_bits = np.arange(len(points)), 2 ** len(points).bit_length() - 1
    indices = np.empty((len(queries), k), dtype=np.int32)
    for rows in row_blocks(len(queries), len(points), 2**16):
        scores = _with_ones(queries[rows], np.float64) @ targets
        if k == 1:
            indices[rows, 0] = scores.argmin(axis=1)
            continue
        # Each score carries its column in its last bits: partition is far faster than argpartition.
        bits = scores.view(np.int64)
        bits &= ~low_bits
        bits |= numbers
        scores.partition(k - 1, axis=1)
        indices[rows] = np.sort(scores[:, :k], axis=1).view(np.int64) & low_bits
    return indices


def _as_targets(points: Floats) -> Floats:
    """A matrix whose product with ``_with_ones(queries)`` ranks the points by distance."""
    targets = np.empty((len(points), points.shape[1] + 1), dtype=points.dtype)
    np.multiply(points, -2, out=targets[:, :-1])
    targets[:, -1] = np.einsum("ij,ij->i", points, points)
    return targets.T


def _with_ones(queries: Floats, dtype: type) -> Floats:
    padded: Floats = np.empty((len(queries), queries.shape[1] + 1), dtype=dtype)
    padded[:, :-1], padded[:, -1] = queries, 1
    return padded


def _members(cells: Ints, n_cells: int) -> sp.csr_array:
    """From the cells of each row to the rows of each cell."""
    starts = np.arange(0, cells.size + 1, cells.shape[1])
    parts = np.ones(cells.size, dtype=bool), cells.ravel(), starts
    return sp.csc_array(parts, shape=(n_cells, len(cells))).tocsr()


def _row(matrix: sp.csr_array, row: int) -> Ints:
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
