"""How much a function bends along the manifold."""

import numpy as np
import scipy.sparse as sp

from ..core import Floats
from ._blocks import row_blocks
from ._neighbors import NeighborIndex


def hessian_energy(index: NeighborIndex, n_neighbors: int = 20, n_dims: int = 2) -> sp.csr_array:
    """Estimate the Hessian energy of Kim, Steinke and Hein (2009).

    Around each point a quadratic is fitted to its neighbors, in their top principal directions.
    Unlike a Laplacian, the energy is zero for a function that changes linearly along the manifold.

    Parameters
    ----------
    index : NeighborIndex
        Distinct points.
    n_neighbors : int, default=20
        Neighbors in each fit, which should be more than its ``n_dims (n_dims + 3) / 2`` terms.
    n_dims : int, default=2
        The dimension of the manifold.

    Returns
    -------
    CSR array H of shape (n_points * n_second_derivatives, n_points)
        ``|H f|²`` is the energy of f: its squared second derivatives, summed over the points.

    Examples
    --------
    >>> from fewlabel.geometry import build_index
    >>> t = np.arange(10.0)
    >>> H = hessian_energy(build_index(t[:, None]), n_neighbors=4, n_dims=1)
    >>> (H @ t**2).round(3)[:3]
    array([2., 2., 2.])
    """
    points = index.points.astype(np.float64)
    n = len(points)
    if n == 1:
        return sp.csr_array((1, 1))
    neighbors = index.neighbors(n_neighbors).indices
    blocks = row_blocks(n, neighbors.shape[1] * points.shape[1])
    stencils = np.vstack(
        [_stencils(points[neighbors[b]] - points[b, None], n_dims) for b in blocks]
    )
    entries = np.concatenate([stencils, -stencils.sum(axis=2, keepdims=True)], axis=2)
    columns = np.broadcast_to(np.c_[neighbors, np.arange(n)][:, None], entries.shape)
    starts = np.arange(0, entries.size + 1, entries.shape[2])
    return sp.csr_array((entries.ravel(), columns.ravel(), starts), shape=(len(starts) - 1, n))


def _stencils(offsets: Floats, n_dims: int) -> Floats:
    """For each point, the weights that turn differences from it into second derivatives."""
    radii = np.linalg.norm(offsets[:, -1], axis=1)[:, None, None]
    offsets = offsets / radii
    spread = offsets - offsets.mean(axis=1, keepdims=True)
    # The principal directions come from whichever Gram matrix is the smaller.
    if offsets.shape[2] <= offsets.shape[1]:
        axes = np.linalg.eigh(spread.mT @ spread)[1][:, :, -n_dims:]
    else:
        axes = spread.mT @ np.linalg.eigh(spread @ spread.mT)[1][:, :, -n_dims:]
        axes /= np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-6)
    t = offsets @ axes
    r, s = np.triu_indices(t.shape[2])
    design = np.concatenate([t, t[..., r] * t[..., s] * np.where(r == s, 0.5, 0.5**0.5)], axis=2)
    # The ridge stands in for a pseudo-inverse where the neighbors lie on a line or are too few.
    normal = design.mT @ design + 1e-8 * np.eye(design.shape[2])
    return np.linalg.solve(normal, design.mT)[:, t.shape[2] :] / radii**2
