"""Rows as short float32 points, free of the columns' units."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from ..core import Floats, Matrix, column_scales, require_memory, scale_columns
from ._blocks import row_blocks, sample_rows

_SAMPLE_ROWS = 20_000
_OVERSAMPLING = 10
_POWER_STEPS = 3
_FEWEST_WORDS = 200
_LARGEST_RATIO = 10


@dataclass
class Reduction:
    """The map from rows to points that ``fit_reduction`` learns.

    Attributes
    ----------
    center, scales : ndarray of shape (n_features,)
        Subtracted from each column, and then divided into it.
    axes : ndarray of shape (n_features, n_components) or None
        Orthonormal directions, the widest first. None if every column is kept.
    """

    center: Floats
    scales: Floats
    axes: Floats | None

    def transform(self, X: Matrix) -> Floats:
        """Return dense float32 points for dense or CSR rows."""
        if self.axes is not None and sp.issparse(X):
            shift = ((self.center / self.scales) @ self.axes).astype(np.float32)
            return _scaled_sparse(X, self.scales) @ self.axes - shift
        width = X.shape[1] if self.axes is None else self.axes.shape[1]
        require_memory(4 * X.shape[0] * width, "A dense copy of X", "Lower n_components.")
        points = np.empty((X.shape[0], width), dtype=np.float32)
        for rows in row_blocks(*X.shape):
            block = _standardized(X[rows], self.center, self.scales)
            points[rows] = block if self.axes is None else block @ self.axes
        return points


def fit_reduction(X: Matrix, n_components: int | None = 50, scale: bool = True) -> Reduction:
    """Find the top principal components of X, from a sample of its rows if it has many.

    The result depends on X alone, and is the same for its dense and sparse forms.

    Parameters
    ----------
    X : ndarray or CSR matrix of shape (n_samples, n_features)
        Finite numbers.
    n_components : int or None, default=50
        The most coordinates to keep. A narrower X, or any X with None, is not rotated.
    scale : bool, default=True
        Whether to give each column its own unit, rather than one unit to all. Weighted words, such
        as tf-idf, share theirs in any case: see ``pool_units``.

    Returns
    -------
    Reduction
        Its ``transform`` applies to these rows and to new ones.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 20))
    >>> fit_reduction(X, 3).transform(X[:5]).shape
    (5, 3)
    """
    rotates = n_components is not None and X.shape[1] > n_components
    if rotates:
        X = sample_rows(X, _SAMPLE_ROWS)
    center = np.asarray(X.mean(axis=0, dtype=np.float64)).ravel()
    # Even without ``scale`` the points are brought near 1, where float32 cannot overflow.
    scales = column_scales(X) if scale else np.full(X.shape[1], float(X.max() - X.min()) or 1.0)
    if n_components is None or not rotates:
        return Reduction(center, scales, None)
    what = f"Finding {n_components:,} components of {X.shape[1]:,} columns"
    require_memory(16 * min(n_components, X.shape[0]) * sum(X.shape), what, "Lower n_components.")
    if scale and _has_fractions(X):
        scales = pool_units(X, scales)
    if sp.issparse(X):
        scaled, mean = _scaled_sparse(X, scales), (center / scales).astype(np.float32)
    else:
        scaled = Reduction(center, scales, None).transform(X)
        mean = np.zeros(X.shape[1], dtype=np.float32)
    return Reduction(center, scales, _top_axes(scaled, mean, n_components))


def pool_units(X: Matrix, scales: Floats) -> Floats:
    """Take over 200 mostly-zero columns for words, and give them one unit.

    Each in its own, rare words would drown the rest. They keep their relative weights, up to ten
    times the typical one's.
    """
    filled = np.asarray((X != 0).sum(axis=0)).ravel()
    rare = (filled > 0) & (filled < X.shape[0] / 2)
    if rare.sum() <= _FEWEST_WORDS:
        return scales
    return np.where(rare, np.maximum(np.median(scales[rare]), scales / _LARGEST_RATIO), scales)


def _has_fractions(X: Matrix) -> bool:
    """Raw counts have no weights to keep, and gain from a unit for each column."""
    sample = sample_rows(X, 500)
    values = sample.data if sp.issparse(sample) else sample
    return bool((values != values.round()).any())


def _standardized(X: Matrix, center: Floats, scales: Floats) -> Floats:
    # Rounding to float32 comes last, or a column of timestamps would lose its digits.
    dtype = np.promote_types(X.dtype, np.float32)
    centered = (X.toarray() if sp.issparse(X) else X) - center.astype(dtype)
    centered /= scales.astype(dtype)
    return centered


def _scaled_sparse(X: Matrix, scales: Floats) -> Matrix:
    return scale_columns(X, scales).astype(np.float32, copy=False)


def _top_axes(X: Matrix, mean: Floats, n_components: int) -> Floats:
    """Subspace iteration on ``X - mean``, which is never formed: it would be dense."""
    size = (X.shape[0], min(n_components + _OVERSAMPLING, *X.shape))
    scores = np.random.default_rng(0).standard_normal(size, dtype=np.float32)
    for _ in range(_POWER_STEPS):
        axes = _principal_basis(X.T @ scores - np.outer(mean, scores.sum(axis=0)))
        scores = _principal_basis(X @ axes - mean @ axes)
    axes = _principal_basis(X.T @ scores - np.outer(mean, scores.sum(axis=0)))
    return np.ascontiguousarray(axes[:, :n_components])


def _principal_basis(tall: Floats) -> Floats:
    """Left singular vectors, through the small Gram matrix; zeros beyond the rank."""
    precise = tall.astype(np.float64)
    values, vectors = np.linalg.eigh(precise.T @ precise)
    lengths = np.sqrt(np.where(values > 1e-10 * values[-1], values, np.inf))
    return tall @ (vectors / lengths)[:, ::-1].astype(np.float32)
