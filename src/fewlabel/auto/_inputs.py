"""From whatever the user passed as X to a matrix."""

from datetime import date
from typing import Any

import narwhals as nw
import numpy as np
import scipy.sparse as sp
from sklearn.utils import check_array

from ..core import UNLABELED, Floats, Ints, Matrix, Table, is_frame
from ..tables import TableEncoder

_MISSING = ("nan", "<NA>", "NaT")


def as_matrix(
    X: Table, codes: Ints, embedding: Any = None, verbose: bool = False
) -> tuple[TableEncoder | None, Matrix]:
    """Encode X if it is a table, and return the encoder too."""
    if not is_table(X):
        options = {"dtype": [np.float64, np.float32], "ensure_all_finite": "allow-nan"}
        return None, fill_gaps(check_array(X, accept_sparse="csr", **options))
    encoder = TableEncoder(embedding=embedding, verbose=verbose)
    return encoder, encoder.fit_transform(X, np.where(codes == UNLABELED, np.nan, codes))


def is_table(X: Table) -> bool:
    """Whether X needs encoding: it is a frame, or holds text or missing cells."""
    if nw.dependencies.is_polars_lazyframe(X) or type(X) is dict or _holds_records(X):
        raise TypeError(
            "X is a LazyFrame or holds dicts. Make a data frame of it first, with X.collect() or "
            "polars.DataFrame(X)."
        )
    if is_frame(X) or sp.issparse(X):
        return is_frame(X)
    cells = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if cells.dtype == object:
        return any(isinstance(c, str | None | date) or str(c) in _MISSING for c in cells.flat)
    return cells.dtype.kind in "UT" or (cells.dtype.kind == "f" and bool(np.isnan(cells).any()))


def fill_gaps(X: Matrix, means: Floats | None = None) -> Matrix:
    """Put each column's mean for NaN; in a sparse X, where a cell left out is zero, put zero."""
    cells = X.data if sp.issparse(X) else X
    if not np.isnan(cells.sum()):
        return X
    if not sp.issparse(X):
        return np.where(np.isnan(X), 0 if means is None else means, X).astype(X.dtype)
    return type(X)((np.nan_to_num(cells), X.indices, X.indptr), X.shape)


def _holds_records(X: Table) -> bool:
    return isinstance(X, list | tuple) and len(X) > 0 and isinstance(X[0], dict)
