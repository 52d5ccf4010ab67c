"""The one sparse solver."""

from collections.abc import Callable, Iterable

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import breadth_first_order

from ..core import Floats, History, Ints, Mask, progress
from ._blocks import sample_rows

_FEW_ROWS = 3000
_MOST_PATCHES = 1500


def solve(
    matrix: sp.csr_array,
    targets: Floats,
    free: Mask | None = None,
    tol: float = 1e-4,
    max_iter: int = 1000,
    history: History | None = None,
    title: str = "",
) -> Floats:
    """Solve ``matrix @ x = targets`` for all columns at once, by conjugate gradients.

    Parameters
    ----------
    matrix : CSR array of shape (n_rows, n_rows)
        Symmetric and positive definite; or semidefinite, if a solution exists.
    targets : ndarray of shape (n_rows, n_columns)
        A column for each class of each fold. The work is done in their precision.
    free : boolean ndarray of shape (n_rows, 1) or (n_rows, n_columns), default=None
        Where it is False, x is held at zero and the equation is dropped. So each column can have
        its own labeled rows.
    tol : float, default=1e-4
        The fraction to which each column's residual must fall.
    max_iter : int, default=1000
        The most steps.
    history : History, default=None
        Receives the largest ``residual`` of each step, and why the steps ended.
    title : str, default=""
        If given, the steps show as a progress bar of that name.

    Returns
    -------
    ndarray of shape (n_rows, n_columns)
        The solution.

    Examples
    --------
    >>> solve(sp.csr_array([[2.0, 1.0], [1.0, 2.0]]), np.array([[3.0], [0.0]])).round(6)
    array([[ 2.],
           [-1.]])
    """
    history = History() if history is None else history
    # Scaling the system to a unit diagonal is Jacobi's preconditioner, paid for once.
    diagonal = matrix.diagonal().astype(targets.dtype)
    roots = np.sqrt(np.maximum(diagonal, 0))
    scales = 1 / np.where(roots > 0, roots, np.inf)
    entries = matrix.data * np.repeat(scales, np.diff(matrix.indptr)) * scales[matrix.indices]
    matrix = sp.csr_array((entries, matrix.indices, matrix.indptr), matrix.shape, targets.dtype)
    targets = np.multiply(targets, scales[:, None], order="C")
    free = np.ones((len(targets), 1), dtype=bool) if free is None else free
    steps = progress(range(max_iter), title, bool(title))
    if len(targets) <= _FEW_ROWS:
        return _iterate(matrix, targets, free, np.copy, tol, steps, history) * scales[:, None]
    # Putting each patch's rows side by side also spares the cache.
    patches = _patches(matrix)
    order = patches.argsort(kind="stable")
    places = np.empty(len(order), dtype=matrix.indices.dtype)
    places[order] = np.arange(len(order))
    matrix = matrix[order]
    matrix.indices = places[matrix.indices]
    shift = _patch_preconditioner(matrix, patches[order], (roots * free.any(axis=1))[order])
    solution = _iterate(matrix, targets[order], free[order], shift, tol, steps, history)
    return solution[places] * scales[:, None]


def _iterate(
    matrix: sp.csr_array,
    residual: Floats,
    free: Mask,
    precondition: Callable[[Floats], Floats],
    tol: float,
    steps: Iterable[int],
    history: History,
) -> Floats:
    """Conjugate gradients, with its own step for each column."""
    tiny = np.finfo(residual.dtype).tiny
    held = np.nonzero(~free)[: 1 if free.shape[1] == 1 else 2]
    residual[held] = 0
    solution, direction = np.zeros_like(residual), precondition(residual)
    direction[held] = 0
    sizes = _dots(residual, direction)
    initial = np.maximum(sizes, tiny)
    # A column that has converged rests, or rounding would drive it off again.
    active = sizes > 0
    for _ in steps:
        image = matrix @ direction
        image[held] = 0
        curvature = _dots(direction, image)
        step = sizes / np.where(active & (curvature > 0), curvature, np.inf)
        residual -= np.multiply(image, step, out=image)
        solution += np.multiply(direction, step, out=image)
        image = precondition(residual)
        image[held] = 0
        previous, sizes = sizes, _dots(residual, image)
        history.record(residual=float(abs(sizes / initial).max()) ** 0.5)
        active = sizes > tol**2 * initial
        if not active.any():
            history.stop_reason = "converged"
            break
        direction *= sizes / np.where(active, previous, np.inf)
        direction += image
    return solution


def _patches(matrix: sp.csr_array) -> Ints:
    """Number each row by the seed row that the fewest edges lead to; 0 if none does."""
    n = matrix.shape[0]
    seeds = sample_rows(np.arange(n, dtype=np.int32), min(int(3 * n**0.5), _MOST_PATCHES))
    # One search from an extra row, linked to every seed, grows all the patches together.
    starts = np.append(matrix.indptr, np.int32(matrix.nnz + len(seeds)))
    ends = np.append(matrix.indices, seeds)
    rooted = sp.csr_array((np.ones(len(ends)), ends, starts), shape=(n + 1, n + 1))
    parents = breadth_first_order(rooted, n)[1][:n]
    parents = np.where((parents < 0) | (parents == n), np.arange(n), parents)
    while not np.array_equal(parents, higher := parents[parents]):
        parents = higher
    numbers = np.zeros(n, dtype=np.int16)
    numbers[seeds] = 1 + np.arange(len(seeds))
    return numbers[parents]


def _patch_preconditioner(
    matrix: sp.csr_array, patches: Ints, profile: Floats
) -> Callable[[Floats], Floats]:
    """Add the exact solution among functions that are flat on each patch.

    Alone, conjugate gradients carries a label only one edge further with each step.
    """
    spread = sp.csr_array((profile, patches, np.arange(len(patches) + 1, dtype=np.int32)))
    gather = spread.T.tocsr()
    coarse = (gather @ matrix @ spread).toarray().astype(np.float64)
    masses = (gather @ profile).astype(np.float64)
    # The ridge covers a Laplacian's null space, and the rounding of float32.
    inverse = np.linalg.inv(coarse + np.diag(np.where(masses > 0, 1e-5 * masses, 1)))
    inverse = inverse.astype(matrix.dtype)

    def precondition(residual: Floats) -> Floats:
        shifted = spread @ (inverse @ (gather @ residual))
        shifted += residual
        return shifted

    return precondition


def _dots(left: Floats, right: Floats) -> Floats:
    return np.einsum("ij,ij->j", left, right)
