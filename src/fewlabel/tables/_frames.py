"""Any table as a polars frame: the one place that knows how frame libraries differ."""

from collections import Counter
from datetime import date, datetime
from numbers import Integral, Real
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
import scipy.sparse as sp
from sklearn.utils import check_array

from ..core import Table, is_frame


def to_polars(X: Table) -> pl.DataFrame:
    """Convert a frame, an array or a list; columns without names are called x0, x1 and so on."""
    if isinstance(X, pl.DataFrame):
        return X
    if nw.dependencies.is_pandas_dataframe(X):
        names = [str(name) for name in X.columns]
        if repeated := [name for name, times in Counter(names).items() if times > 1]:
            raise ValueError(f"Two columns are called {repeated[0]!r}. Rename one of them.")
        columns = [_from_pandas(column) for _, column in X.items()]
        return pl.DataFrame(dict(zip(names, columns, strict=True)))
    if is_frame(X):
        return nw.from_native(X, eager_only=True).to_polars()
    if sp.issparse(X):
        raise TypeError("A sparse matrix needs no encoding: pass it to the estimator as it is.")
    if isinstance(X, list) and X and isinstance(X[0], dict):
        return pl.DataFrame(X, infer_schema_length=None, strict=False)
    cells = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if cells.ndim != 1 or cells.dtype.kind not in "OUT":
        # For its messages on shapes and complex numbers.
        check_array(cells, dtype=None, ensure_all_finite=False, ensure_min_samples=0)
    arrays = cells.T if cells.ndim == 2 else cells[None]
    return pl.DataFrame({f"x{j}": _from_array(array) for j, array in enumerate(arrays)})


def is_list_of_texts(X: Table, frame: pl.DataFrame) -> bool:
    """Whether X, of which ``frame`` is the conversion, is one unnamed column of texts."""
    return not is_frame(X) and frame.columns == ["x0"] and frame.dtypes == [pl.String]


def from_values(values: list[Any]) -> pl.Series:
    """A column of the type that all the values share, or else of text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return pl.Series(values, dtype=pl.String)
    if kinds in ({bool}, {date}, {datetime}):
        cells = pl.Series(values)
        is_days = kinds == {datetime} and (cells.dt.truncate("1d") == cells).all()
        return cells.dt.date() if is_days else cells
    if all(issubclass(kind, Real) and kind is not bool for kind in kinds):
        numbers = pl.Series(np.array(values, dtype=np.float64), nan_to_null=True)
        if not all(issubclass(kind, Integral) for kind in kinds):
            return numbers
        if (numbers.abs() < 2**53).all():
            return numbers.cast(pl.Int64)
    # NaN, NaT and pandas' NA turn into spellings that are read as missing.
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)


def _from_pandas(column: Any) -> pl.Series:
    """Go through numpy, since polars' own conversion needs pyarrow and refuses mixed cells."""
    if getattr(column.dtype, "tz", None) is not None:
        column = column.dt.tz_convert(None)
    if isinstance(column.dtype, np.dtype) and column.dtype != object:
        return _from_array(column.to_numpy())
    cells = _from_array(column.astype(object).where(column.notna(), None).to_numpy())
    return cells.cast(pl.String).cast(pl.Categorical) if column.dtype == "category" else cells


def _from_array(cells: np.ndarray) -> pl.Series:
    if cells.dtype.kind == "c":
        raise ValueError("Complex data not supported. Pass the real and imaginary parts apart.")
    if cells.dtype.kind in "mM":
        return pl.Series(cells.astype(f"{cells.dtype.kind}8[us]"))
    if cells.dtype.kind in "biuf":
        return pl.Series(cells)
    return from_values(cells.tolist())
