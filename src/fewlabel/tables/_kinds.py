"""Deciding what a column is, and whether to learn from it."""

import re
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl

from ..core import Floats
from ._cells import sample, text_kind, tidy_or_missing
from ._coders import CategoryCoder, DateCoder, NumberCoder, to_numbers, to_seconds
from ._embedding import EmbeddingCoder
from ._words import UNSPACED, WordCoder

Coder: TypeAlias = NumberCoder | DateCoder | CategoryCoder | WordCoder | EmbeddingCoder

EMPTY = "empty"
CONSTANT = "the same in every row"
IDENTIFIER = "an identifier"
LABELED_ONLY = "filled on labeled rows only"

_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|index)$|^id[\W_]|^unnamed: 0$)|[a-z]I[Dd]$"
    r"|^__(index_level_\d+|null_dask_index)__$"  # as pandas and Dask write an index to Parquet
)
_ENOUGH_ROWS = 20
_NEARLY_ALL = 0.9


@dataclass
class Column:
    """A column's kind, its values (floats, or tidy text), and how it spells them."""

    name: str
    kind: str
    values: pl.Series
    spelling: str = ""


def interpret(cells: pl.Series, kind: str | None = None) -> Column:
    """Read a column as a "number", "date", "category" or "text"; by default, as what it seems."""
    declared = kind is not None
    kind = kind or _kind_of(cells)
    if kind in ("number", "date"):
        values, spelling = to_numbers(cells) if kind == "number" else to_seconds(cells)
        if declared or kind == "date" or not _numbers_name_things(cells, values):
            if np.isinf(values).any():
                values = np.where(np.isinf(values), np.nan, values)
            return Column(cells.name, kind, pl.Series(values, nan_to_null=True), spelling)
        kind = "code"
    text = tidy_or_missing(cells)
    if kind == "string" and _is_prose(text):
        kind = "text"
    elif kind in ("string", "code"):
        kind = "identifier" if _is_identifier(text) else "category"
    return Column(cells.name, kind, text)


def reason_to_leave_out(column: Column, unlabeled: pl.Series | None) -> str | None:
    """Why nothing should be learned from a column, if so."""
    values = column.values
    if values.null_count() == len(values):
        return EMPTY
    if _is_constant(values):
        return CONSTANT
    if unlabeled is not None and _is_filled_with_the_label(values, unlabeled):
        return LABELED_ONLY
    return IDENTIFIER if column.kind == "identifier" else None


def learn_coder(column: Column, rescale: bool) -> Coder:
    """Fit the coder for a column's kind."""
    if column.kind == "number":
        return NumberCoder.learn(column.values.to_numpy(), rescale, column.spelling)
    if column.kind == "date":
        return DateCoder.learn(column.values.to_numpy(), column.spelling)
    return (WordCoder if column.kind == "text" else CategoryCoder).learn(column.values)


def _kind_of(cells: pl.Series) -> str:
    if cells.dtype in (pl.Date, pl.Datetime):
        return "date"
    if cells.dtype.is_numeric() or cells.dtype.is_temporal():
        return "number"
    if cells.dtype == pl.String:
        return text_kind(cells) or "string"
    return "category" if cells.dtype == pl.Boolean else "string"


def _numbers_name_things(cells: pl.Series, values: Floats) -> bool:
    """Whether whole numbers are called an id, or count the rows."""
    is_named = bool(_IDENTIFIER_NAME.search(cells.name))
    if not is_named and (cells.dtype.is_float() or len(values) < _ENOUGH_ROWS):
        return False
    known = values[np.isfinite(values)]
    if len(known) == 0 or (known != np.round(known)).any():
        return False
    if is_named and not cells.name.lower().endswith("index"):
        return True
    fills_its_range = _NEARLY_ALL * np.ptp(known) < len(known) and len(known) >= _ENOUGH_ROWS
    is_plausible = fills_its_range or cells.name.lower() == "index"
    return is_plausible and pl.Series(known).n_unique() > 0.97 * len(known)


def _is_prose(text: pl.Series) -> bool:
    some = sample(text.drop_nulls())
    if some.is_empty():
        return False
    spaced, unspaced, joined = (
        some.str.count_matches(pattern).to_numpy().mean()
        for pattern in (
            r"\p{L}\S*",
            UNSPACED,
            r"\b\p{L}{2,}\b",
        )  # the last, for addresses and paths
    )
    words, distinct = max(spaced + unspaced / 3, joined / 2), some.n_unique()
    if words >= 5:
        return distinct > min(10, len(some) / 2)
    return words >= 1.5 and distinct > min(100, len(some) / 2)


def _is_identifier(text: pl.Series) -> bool:
    filled = text.drop_nulls()
    is_telling = len(filled) >= _ENOUGH_ROWS or bool(_IDENTIFIER_NAME.search(text.name))
    return is_telling and filled.n_unique() > _NEARLY_ALL * len(filled)


def _is_constant(values: pl.Series) -> bool:
    return values.null_count() == 0 and all(
        (part == values[0]).all() for part in (values[:100], values)
    )


def _is_filled_with_the_label(values: pl.Series, unlabeled: pl.Series) -> bool:
    """Whether a column was written along with the labels, and so may give them away."""
    n_unlabeled = int(unlabeled.sum())
    if n_unlabeled < 3:
        return False
    rest, labeled = values.filter(unlabeled), values.filter(~unlabeled)
    if n_unlabeled >= _ENOUGH_ROWS and _is_constant(rest):  # a placeholder, such as "pending"
        return labeled.ne_missing(rest[0]).sum() >= len(labeled) / 4
    on_rest, on_labeled = rest.count() / len(rest), labeled.count() / len(labeled)
    # The bounds spare a column that only a rare class fills, when users label classes evenly.
    return on_rest <= 0.02 * on_labeled or (on_labeled >= _NEARLY_ALL and on_rest <= 0.2)
