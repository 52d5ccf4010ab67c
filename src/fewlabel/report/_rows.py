"""The rows that a person should look at."""

from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp

from ..active import suggest
from ..auto import AssessedClassifier, AutoClassifier
from ..core import Ints, Table, take_rows
from ..geometry import sample_rows
from ..tables import as_text, to_polars
from ._sample import GIVEN, codes_of

_MOST_DOUBTED, _N_SUGGESTED, _MOST_COLUMNS, _MOST_WEIGHED = 20, 10, 5, 20_000


def doubted_rows(model: AssessedClassifier) -> tuple[Ints, Ints]:
    """The most doubted rows first, and the place of each in ``held_out_rows_``."""
    tested = model.held_out_rows_
    places = np.flatnonzero(model.status_[tested] == "doubted")
    places = places[np.argsort(model.confidence_[tested[places]], kind="stable")][:_MOST_DOUBTED]
    return tested[places], places


def rows_to_label(model: AssessedClassifier, X: Table) -> Ints:
    """What ``suggest`` picks for the blend; for one method, a spread of its less sure rows."""
    is_given = np.isin(model.status_, GIVEN)
    y = np.full(len(is_given), np.nan)
    y[is_given] = codes_of(model, np.flatnonzero(is_given))
    if isinstance(model, AutoClassifier):
        seed = model.random_state if isinstance(model.random_state, int) else 0
        return suggest(X, y, _N_SUGGESTED, model=model, random_state=seed)
    blank = sample_rows(np.flatnonzero(~is_given), _MOST_WEIGHED)
    blank = blank[np.argsort(model.confidence_[blank], kind="stable")]
    rows = np.r_[blank[: max(len(blank) // 4, _N_SUGGESTED)], np.flatnonzero(is_given)]
    encoded = model.encode(take_rows(X, rows))
    return rows[suggest(encoded, y[rows], _N_SUGGESTED, strategy="representative", random_state=0)]


def excerpt(table: Table, rows: Ints, wanted: list[str]) -> pl.DataFrame:
    """Some rows as text, in the first few of the ``wanted`` columns that the table has."""
    if not len(rows):
        return pl.DataFrame()
    cells: Any = take_rows(table.tocsr() if sp.issparse(table) else table, rows)
    if sp.issparse(cells):
        names = wanted[:_MOST_COLUMNS]
        cells = pl.DataFrame(
            cells[:, [int(name[1:]) for name in names]].toarray(), names, orient="row"
        )
    frame = to_polars(cells)
    names = [name for name in wanted if name in frame] or frame.columns
    return pl.DataFrame([_as_shown(frame[name]) for name in names[:_MOST_COLUMNS]])


def _as_shown(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_float():
        cells = cells.cast(pl.Float64).round(6)
    return as_text(cells).fill_null("")
