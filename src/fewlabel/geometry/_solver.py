"""The one sparse solver."""

import numpy as np
import scipy.sparse as sp

from ..core import Floats, History, Mask


def solve(
    matrix: sp.csr_array,
    targets: Floats,
    free: Mask | None = None,
    tol: float = 1e-4,
    max_iter: int = 1000,
    history: History | None = None,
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
    tiny = np.finfo(targets.dtype).tiny
    # Scaling the system to a unit diagonal is Jacobi's preconditioner, paid for once.
    diagonal = matrix.diagonal().astype(targets.dtype)
    scales = 1 / np.sqrt(np.where(diagonal > 0, diagonal, np.inf))
    entries = matrix.data * np.repeat(scales, np.diff(matrix.indptr)) * scales[matrix.indices]
    matrix = sp.csr_array((entries, matrix.indices, matrix.indptr), matrix.shape, targets.dtype)
    held = (np.empty(0, dtype=int),) if free is None else np.nonzero(~free)
    held = held if free is not None and free.shape == targets.shape else held[:1]
    residual = np.multiply(targets, scales[:, None], order="C")
    residual[held] = 0
    solution, direction = np.zeros_like(residual), residual.copy()
    squares = _dots(residual, residual)
    initial = np.maximum(squares, tiny)
    for _ in range(max_iter):
        image = matrix @ direction
        image[held] = 0
        # A column that has converged rests, or rounding would drive it off again.
        step = (squares > tol**2 * initial) * squares / np.maximum(_dots(direction, image), tiny)
        image *= step
        residual -= image
        solution += np.multiply(direction, step, out=image)
        previous, squares = squares, _dots(residual, residual)
        history.record(residual=float(np.sqrt((squares / initial).max())))
        if (squares <= tol**2 * initial).all():
            history.stop_reason = "converged"
            break
        direction *= (step > 0) * squares / np.maximum(previous, tiny)
        direction += residual
    return solution * scales[:, None]


def _dots(left: Floats, right: Floats) -> Floats:
    return np.einsum("ij,ij->j", left, right)
