"""Reading X, taking its rows, and freeing it of its units."""

from typing import Any

import narwhals as nw
import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator
from sklearn.utils import _safe_indexing
from sklearn.utils.sparsefuncs import mean_variance_axis, min_max_axis
from sklearn.utils.validation import validate_data

from ._types import Floats, Ints, Matrix, Table

# A normal column spans about this many standard deviations.
_SPREADS_IN_RANGE = 6


def is_frame(X: Table) -> bool:
    """Whether X is a data frame, of pandas, polars or another library."""
    return nw.dependencies.is_into_dataframe(X)


def n_rows(X: Table) -> int:
    """The number of rows of a matrix, frame or list."""
    return X.shape[0] if hasattr(X, "shape") else len(X)


def take_rows(X: Table, rows: Ints) -> Table:
    """Select rows by position, keeping the type of X."""
    if isinstance(X, np.ndarray) or sp.issparse(X):
        return X[rows]
    return _safe_indexing(X, rows)


def check_matrix(estimator: BaseEstimator, X: Table, *, reset: bool, **options: Any) -> Matrix:
    """Return X as finite floats, dense or CSR, or name the column that prevents it."""
    if is_frame(X):
        _require_numeric_columns(nw.from_native(X, eager_only=True))
    options = {"accept_sparse": "csr", "dtype": [np.float64, np.float32], **options}
    X = validate_data(estimator, X, reset=reset, **options)
    return canonical_csr(X) if sp.issparse(X) else X


def canonical_csr(X: Any) -> Any:
    """A sparse X as CSR that stores each cell once: repeats crash trees and skew variances."""
    X = X.tocsr()
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def _require_numeric_columns(frame: nw.DataFrame[Any]) -> None:
    for column in frame.iter_columns():
        if not (column.dtype.is_numeric() or column.dtype in (nw.Boolean, nw.Object, nw.Unknown)):
            fault = "is not numeric"
        elif column.null_count():
            fault = "has missing cells (NaN)"
        else:
            continue
        raise ValueError(
            f"Column {column.name!r} {fault}. Put a TableEncoder before this estimator in a "
            "pipeline, or use AutoClassifier, which takes raw tables."
        )


def column_scales(X: Matrix) -> Floats:
    """A unit for each column, the same for a dense and a sparse X; 1 for a constant column.

    It is the standard deviation, but no less than a sixth of the range, so that a column which is
    nearly always zero (a rare word, a border pixel) does not outweigh the rest.
    """
    if sp.issparse(X):
        low, high = min_max_axis(X, axis=0)
        spread = np.sqrt(mean_variance_axis(X, axis=0)[1])
    else:
        low, high = X.min(axis=0), X.max(axis=0)
        spread = np.sqrt(_dense_variance(X))
    return np.where(high > low, np.maximum(spread, (high - low) / _SPREADS_IN_RANGE), 1.0)


def _dense_variance(X: Floats) -> Floats:
    """Column variances, without a temporary the size of X."""
    mean = X.mean(axis=0, dtype=np.float64)
    blocks = np.array_split(X, 1 + X.size // 2**20)
    return np.sum([np.square(block - mean).sum(axis=0) for block in blocks], axis=0) / len(X)


def scale_columns(X: Matrix, scales: Floats) -> Matrix:
    """Return a copy of X with each column divided by its scale."""
    if not sp.issparse(X):
        return X / scales.astype(X.dtype)
    X = X.copy()
    X.data /= scales[X.indices]
    return X
