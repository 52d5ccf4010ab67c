"""From whatever the user passed as X to a matrix."""

from datetime import date
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.utils import check_array

from ..core import UNLABELED, Ints, Matrix, Table, is_frame
from ..tables import TableEncoder

_MISSING = ("nan", "<NA>", "NaT")


def as_matrix(
    X: Table, codes: Ints, embedding: Any = None, verbose: bool = False
) -> tuple[TableEncoder | None, Matrix]:
    """Encode X if it is a table, and return the encoder too."""
    if not is_table(X):
        return None, check_array(X, accept_sparse="csr", dtype=[np.float64, np.float32])
    encoder = TableEncoder(embedding=embedding, verbose=verbose)
    return encoder, encoder.fit_transform(X, np.where(codes == UNLABELED, np.nan, codes))


def is_table(X: Table) -> bool:
    """Whether X needs encoding: it is a frame, or holds text or missing cells."""
    if is_frame(X) or sp.issparse(X):
        return is_frame(X)
    cells = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if cells.dtype == object:
        return any(isinstance(c, str | None | date) or str(c) in _MISSING for c in cells.flat)
    return cells.dtype.kind in "UT" or (cells.dtype.kind == "f" and bool(np.isnan(cells).any()))
