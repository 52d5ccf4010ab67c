"""Reading and writing each part by conventions that were settled for the whole table."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ..core import Ints
from ..tables import (
    LabelRule,
    ReadOptions,
    Sheet,
    Tally,
    as_text,
    read_features,
    spread_rows,
    staged,
    tally,
    write_sheet,
)
from ._part_files import PartFile
from ._part_survey import is_blank, naming, open_part


class Part(NamedTuple):
    """A part's cases: their cells in the table's types, their labels, and where they stand."""

    cells: pl.DataFrame
    y: pl.Series
    sheet: Sheet
    rows: Ints


class Written(NamedTuple):
    """What a worker tells of a part that it has written."""

    tally: Tally
    notes: list[str]
    n_agreed: int


@dataclass
class PartedTable:
    """What makes the parts read as one file.

    Attributes
    ----------
    head : Sheet
        A typical part, without its rows.
    target : str
        The column of labels, which a part may lack.
    target_type : polars.DataType
        Its type.
    rule : LabelRule
        Learned from the labels of all parts.
    types : dict
        The type of each column that is learned from.
    kinds : dict
        Which of them spell numbers or dates, as for ``read_features``.
    options : ReadOptions
        The user's, and after ``settle`` also the decimal mark and the order of dates.
    expected : list of str
        The names that help to find the header.
    """

    head: Sheet
    target: str
    target_type: pl.DataType
    rule: LabelRule
    types: dict[str, pl.DataType]
    kinds: dict[str, str | None]
    options: ReadOptions
    expected: list[str]

    def read(self, file: PartFile) -> Part:
        """Read a part, and bring its columns to the table's names and types."""
        sheet, rows = open_part(file, self.options, self.expected)
        if not sheet.cells.width:  # its copy gets a header
            sheet = replace(self.head, path=sheet.path, notes=[])
        cases = sheet if len(rows) == len(sheet.cells) else replace(sheet, cells=sheet.cells[rows])
        with naming(file.path):
            cells = pl.DataFrame([_column(cases, *column) for column in self.types.items()])
            y = self.rule.apply(_column(cases, self.target, self.target_type))
        return Part(cells, y, sheet, rows)

    def label_counts(self, spellings: Counter[str]) -> Counter:
        """Turn a part's count of spellings into one of classes, with None for a blank."""
        text = pl.Series(list(spellings), dtype=pl.String)
        labels = self.rule.apply(text)
        if (dtype := self.label_type()) == pl.Boolean:
            labels = labels == "true"
        counts: Counter = Counter()
        for label, count in zip(labels.cast(dtype), spellings.values(), strict=True):
            counts[label] += count
        return counts

    def label_type(self) -> pl.DataType:
        """The type of every part's ``y``."""
        return self.rule.apply(pl.Series(dtype=self.target_type)).dtype

    def filled_type(self, classes: pl.Series) -> pl.DataType:
        """A type that holds both the given labels and a model's classes, in every part."""
        dtype = self.target_type
        if dtype.is_numeric() and not classes.cast(dtype, strict=False).has_nulls():
            return dtype
        is_mixed = self.rule.counts and self.label_type() != classes.dtype
        return pl.String() if is_mixed else classes.dtype

    def settle(self, cells: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
        """Find out from a sample how numbers and dates are spelled; return it read, and notes."""
        sheet = replace(self.head, cells=cells, notes=[])
        X = read_features(sheet, np.arange(len(cells)), self.kinds, self.options)
        self.options = replace(self.options, decimal=sheet.decimal, dates=sheet.dates)
        self.kinds = {column.name: self.kinds[column.name] or _kind(column) for column in X}
        # Notes on single cells come from the parts, which know their row numbers.
        return X, [note for note in sheet.notes if "--decimal" in note]

    def features(self, cells: pl.DataFrame) -> pl.DataFrame:
        """Read the numbers and dates among some cells."""
        sheet = replace(self.head, cells=cells, notes=[])
        return read_features(sheet, np.arange(len(cells)), self.kinds, self.options)

    def write(self, judge: Callable, part: Part, path: Path, *arguments: Any) -> Written:
        """Write a part with the columns from ``judge(X, y, *arguments)``."""
        sheet, rows = part.sheet, part.rows
        view = replace(sheet, cells=spread_rows(part.cells, rows, len(sheet.cells)))
        with naming(sheet.path):
            X = read_features(view, rows, self.kinds, self.options)
            results, n_agreed = judge(X, part.y, *arguments)
        added = spread_rows(results, rows, len(sheet.cells))
        with staged(path) as draft:
            write_sheet(replace(sheet, decimal=view.decimal), added, draft)
        return Written(tally(results), sheet.notes, n_agreed)


def _column(sheet: Sheet, name: str, dtype: pl.DataType) -> pl.Series:
    found = sheet.find(name)
    if found is None or is_blank(cells := sheet.cells[found]):
        return pl.repeat(None, len(sheet.cells), dtype=dtype, eager=True).alias(name)
    return (as_text(cells) if dtype == pl.String else cells.cast(dtype)).alias(name)


def _kind(column: pl.Series) -> str:
    return (
        "number" if column.dtype.is_numeric() else "date" if column.dtype.is_temporal() else "text"
    )
