"""The ways from X to a graph. Each gives the weights, and a linker for new rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core import Floats, Mask, Matrix, require_memory
from ..geometry import (
    Neighborhoods,
    Reduction,
    build_index,
    rbf_gamma,
    rbf_kernel,
    row_blocks,
)

# Kernel values below this are rounding, and would join rows that no label should reach.
_NO_EDGE = 1e-12


@dataclass
class GivenLinker:
    """X holds the weights itself."""

    def link(self, X: Matrix, n_jobs: int | None) -> sp.csr_array:
        return checked_weights(X, X.shape)


@dataclass
class FunctionLinker:
    """The user's function of two sets of rows."""

    function: Callable[[Matrix, Matrix], Any]
    rows: Matrix

    def link(self, X: Matrix, n_jobs: int | None) -> sp.csr_array:
        return checked_weights(self.function(X, self.rows), (X.shape[0], self.rows.shape[0]))


@dataclass
class KernelLinker:
    """The RBF kernel between all pairs."""

    reduction: Reduction
    points: Floats
    gamma: float

    def link(self, X: Matrix, n_jobs: int | None) -> sp.csr_array:
        n, m = X.shape[0], len(self.points)
        what = f"affinity='rbf' on {n:,} by {m:,} rows"
        require_memory(48 * n * m, what, "Use affinity='knn', which is sparse.")
        points, known = self.reduction.transform(X).astype(float), self.points.astype(float)
        blocks = (rbf_kernel(points[rows], known, self.gamma) for rows in row_blocks(n, m))
        return sp.vstack([sp.csr_array(each * (each > _NO_EDGE)) for each in blocks], format="csr")


@dataclass
class NeighborLinker:
    """Nearest neighbors among the top components."""

    reduction: Reduction
    neighborhoods: Neighborhoods

    def link(self, X: Matrix, n_jobs: int | None) -> sp.csr_array:
        return self.neighborhoods.link(self.reduction.transform(X), n_jobs)

    def nearest(self, X: Matrix, among: Mask | None = None) -> Any:
        """The nearest row of the graph to each row of X, however far."""
        index, rows = self.neighborhoods.index, self.neighborhoods.rows
        if among is not None:
            index, rows = build_index(index.points[among[rows]]), rows[among[rows]]
        return rows[index.query(self.reduction.transform(X), 1).indices[:, 0]]


Linker = GivenLinker | FunctionLinker | KernelLinker | NeighborLinker


def point_gamma(gamma: float | None, scale: bool, reduction: Reduction, points: Floats) -> float:
    """The user's gamma, for points that were all divided by one number if not by their own."""
    if gamma is None:
        return rbf_gamma(points)
    return float(gamma if scale else gamma * reduction.scales[0] ** 2)


def checked_weights(weights: Any, shape: tuple[int, ...]) -> sp.csr_array:
    """A copy of the user's weights, without stored zeros."""
    weights = sp.csr_array(weights, dtype=np.float64, copy=True)
    if weights.shape != shape:
        raise ValueError(
            f"The affinity matrix has shape {weights.shape}, not {shape}. It needs a column for "
            "each training row."
        )
    if not (np.isfinite(weights.data) & (weights.data >= 0)).all():
        raise ValueError(
            "Negative values in data, or ones that are not finite: an affinity matrix holds "
            "similarities of 0 or more."
        )
    weights.eliminate_zeros()
    return weights


def undirected(weights: sp.csr_array) -> sp.csr_array:
    """Average the two directions, and drop each row's edge to itself."""
    if weights.shape[0] != weights.shape[1]:
        raise ValueError(
            f"With affinity='precomputed', X must be a square matrix of similarities, not of shape "
            f"{weights.shape}. For rows of features, use affinity='knn'."
        )
    return (weights + weights.T) / 2 - sp.diags_array(weights.diagonal(), format="csr")
