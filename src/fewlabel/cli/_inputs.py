"""From the command's options to a table with its labels."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import polars as pl

from ..core import Ints
from ..tables import (
    LabelRule,
    ReadOptions,
    Sheet,
    count_spellings,
    earlier_results,
    find_data_rows,
    listed,
    name_key,
    read_features,
    read_sheet,
    result_names,
    spread_rows,
    tidy_or_missing,
)

_ENOUGH_TO_MATCH = 8


@dataclass
class Problem:
    """The cases of a sheet, their columns to learn from, and their labels or nulls."""

    sheet: Sheet
    target: str
    rows: Ints
    X: pl.DataFrame
    y: pl.Series
    rule: LabelRule

    def row_numbers(self, cases: Ints) -> list[int]:
        """The numbers that a spreadsheet shows beside some cases."""
        return (self.rows[cases] + self.sheet.first_row).tolist()

    def written_cells(self) -> pl.DataFrame:
        """The cells of X as the file spells and orders them."""
        cells = self.sheet.cells
        cells = cells[[name for name in cells.columns if name in self.X]]
        return cells if len(cells) == len(self.rows) else cells[self.rows]

    def added_columns(self, results: pl.DataFrame) -> pl.DataFrame:
        """The results on the sheet's own rows; filled numbers take the type of the given ones."""
        filled, given = results.to_series(), self.sheet.cells.get_column(self.target, default=None)
        if given is not None and given.dtype.is_numeric():
            numbers = filled.cast(given.dtype, strict=False)
            results = results if numbers.has_nulls() else results.with_columns(numbers)
        return spread_rows(results, self.rows, len(self.sheet.cells))

    def summary(self) -> dict[str, Any]:
        """What every command says of its input."""
        return {
            "file": str(self.sheet.path),
            "target": self.target,
            "n_rows": len(self.y),
            "n_labeled": self.y.count(),
            "n_unlabeled": self.y.null_count(),
            "notes": self.sheet.notes + self.rule.notes,
        }


def read_options(args: Namespace) -> ReadOptions:
    """The options that settle how a file is read."""
    return ReadOptions(**{field.name: getattr(args, field.name) for field in fields(ReadOptions)})


def open_sheet(args: Namespace, expected: Sequence[str]) -> tuple[Sheet, Ints]:
    """Read the file, and find the rows that are cases."""
    sheet = read_sheet(args.file, read_options(args), expected)
    rows = find_data_rows(sheet)
    if not len(rows):
        raise ValueError(f"{args.file} has column names but no rows.")
    return sheet, rows


def read_problem(args: Namespace, *, needs_labels: bool = True) -> Problem:
    """Read a partly labeled table. Without ``needs_labels``, even the target may be absent."""
    sheet, rows = open_sheet(args, [args.target])
    if needs_labels or sheet.nearest(args.target, cutoff=0.8):
        target = sheet.require(args.target)
        require_one_target(sheet, target)
    else:
        target = args.target
        sheet.notes.append(f"There is no column {target!r} yet, so no row has a label.")
    y, rule = read_labels(sheet, rows, target, args.unlabeled)
    if needs_labels:
        rule.require_two_classes(target)
    if not args.trust_target:
        rule.require_class_like(target, len(rows))
    earlier = earlier_results(sheet, target)
    if (filled := sheet.find(result_names(target)[0])) in earlier:
        sheet.notes.append(
            f"{filled!r} is from an earlier run, and was not read. Labels and corrections count "
            f"only if they are in {target!r}."
        )
    skipped = {target, *earlier, *named_columns(sheet, args.ignore)}
    # In order of name, so that moving columns about changes no label.
    names = sorted((name for name in sheet.cells.columns if name not in skipped), key=name_key)
    if not names:
        raise ValueError(f"{args.file} has no column to learn from besides {target!r}.")
    X = read_features(sheet, rows, dict.fromkeys(names), read_options(args))
    if copies := _copies_of_labels(X, y):
        sheet.notes.append(
            f"The labels are repeated in {listed(copies)}. Unless that is known before the label, "
            "the estimated accuracy is too high: leave it out with --ignore."
        )
    return Problem(sheet, target, rows, X, y, rule)


def _copies_of_labels(X: pl.DataFrame, y: pl.Series) -> list[str]:
    """Columns that go on beyond the labeled rows and equal the label on them, as old results do."""
    rows = y.is_not_null().arg_true()
    if len(rows) < _ENOUGH_TO_MATCH or y.drop_nulls().n_unique() < 2:
        return []
    labels = tidy_or_missing(y.gather(rows))
    # One row rules out nearly every column of a wide table.
    first = tidy_or_missing(pl.Series([str(cell) for cell in X[rows[:1]].row(0)]))
    return [
        name
        for name in pl.Series(X.columns).filter(first.eq_missing(labels[0]))
        if tidy_or_missing(X[name].gather(rows)).equals(labels)
        and tidy_or_missing(X[name]).count() > len(rows)
    ]


def read_labels(
    sheet: Sheet, rows: Ints, target: str, unlabeled: list[str] | None
) -> tuple[pl.Series, LabelRule]:
    """Clean the labels of some rows; all are null if the sheet lacks the column."""
    blank = pl.repeat(None, len(sheet.cells), dtype=pl.String, eager=True).alias(target)
    cells = sheet.cells.get_column(target, default=blank).gather(rows)
    rule = LabelRule.learn(target, count_spellings(cells), unlabeled)
    return rule.apply(cells), rule


def named_columns(sheet: Sheet, lists: Sequence[str]) -> list[str]:
    """The columns in options such as "a,b"; a name may itself hold a comma."""
    return [
        sheet.require(name)
        for names in lists
        for name in ([names] if sheet.find(names) else names.split(","))
    ]


def require_one_target(sheet: Sheet, target: str) -> None:
    """A second column of that name would give the labels away."""
    times = [name.strip() for name in sheet.header].count(target)
    if times > 1:
        raise ValueError(f"{sheet.path} has {times} columns called {target!r}. Rename all but one.")
