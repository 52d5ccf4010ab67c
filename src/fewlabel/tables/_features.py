"""The rows and columns of a file that can be learned from, as numbers, dates and text."""

import re
from collections.abc import Callable, Mapping

import numpy as np
import polars as pl

from ..core import Ints, Mask
from ._cells import Reading, as_text, read_dates, read_numbers, text_kind, tidy_or_missing
from ._csv import Dialect
from ._results import SUFFIXES, SUGGESTED
from ._sheet import ReadOptions, Sheet, counted, listed

_TOTAL = r"(?i)^\s*((grand |sub)?totals?|sum|summe|gesamt|average|mean)\s*:?\s*$|^```$"
_UNIT = r"^\s*([(\[].*[)\]]|[^\d\s-][^\d]{0,11}[23]?)\s*$"
_LAST_ROWS = 5


def find_data_rows(sheet: Sheet) -> Ints:
    """The positions of the rows that are cases; the sheet's notes name the others.

    Empty rows, a repeated header, a row of units and a row of totals are not.
    """
    cells = sheet.cells
    empty = _all_cells(cells, lambda column: ~_is_filled(column))
    filled = np.flatnonzero(~empty)
    aside = {"empty": np.flatnonzero(empty).tolist()}
    aside["the header again"] = np.flatnonzero(_repeats_the_header(sheet)).tolist()
    if sheet.first_row > 1 and len(filled):  # formats without a header row have none of these
        aside["units"] = [filled[0]] if _holds_units(cells[filled[:100]]) else []
        aside["totals or a footer"] = [
            row for row in filled[-_LAST_ROWS:] if _holds_totals(cells, int(row))
        ]
    is_data = np.ones(len(cells), dtype=bool)
    for reason, rows in aside.items():
        is_data[rows] = False
        if rows:
            numbers = listed([int(row) + sheet.first_row for row in rows], 5)
            sheet.notes.append(f"Kept, but not labeled ({reason}): row {numbers}.")
    return np.flatnonzero(is_data)


def read_features(
    sheet: Sheet, rows: Ints, kinds: Mapping[str, str | None], options: ReadOptions
) -> pl.DataFrame:
    """Take some columns, and read the numbers and dates among them by the file's conventions.

    Parameters
    ----------
    sheet : Sheet
        The file. Its notes name the cells that could not be read, and count as missing.
    rows : ndarray of int
        From ``find_data_rows``.
    kinds : dict
        For each column to take, "number", "date", any other word to leave it as it is, or None to
        find out.
    options : ReadOptions
        Its ``decimal`` and ``dates`` settle what the cells do not.

    Returns
    -------
    polars.DataFrame
        What ``TableEncoder`` and ``AutoClassifier`` take.
    """
    frame = sheet.cells[list(kinds)]
    frame = frame if len(rows) == len(frame) else frame[rows]
    texts = [cells for cells in frame if cells.dtype == pl.String]
    found = {cells.name: kinds[cells.name] or text_kind(cells) for cells in texts}
    numbers = [cells for cells in texts if found[cells.name] == "number"]
    dates = [cells for cells in texts if found[cells.name] == "date"]
    readings, decimal = _read_alike(numbers, read_numbers, options.decimal)
    if decimal is None:
        _report_unsettled_numbers(sheet, readings)
    sheet.decimal = decimal or "."
    moments, order = _read_alike(dates, read_dates, options.dates)
    if order is None:
        _refuse_unsettled_dates(moments)
    sheet.dates = order
    for kind, group in (("number", readings), ("date", moments)):
        for name, reading in group.items():
            _note_slips(sheet, rows, frame[name], reading.values, kind)
    frame = frame.with_columns(reading.values for reading in (readings | moments).values())
    return frame.with_columns(
        _whole_as_integers(cells) for cells in frame if cells.dtype.is_float()
    )


def _is_filled(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.String:
        return cells.str.strip_chars(" \t\r\n\xa0\x1a-").fill_null("") != ""  # a rule of dashes too
    return cells.is_not_null()


def _all_cells(frame: pl.DataFrame, test: Callable[[pl.Series], pl.Series]) -> Mask:
    """The rows in which every cell passes; each column is asked only of the rows still in doubt."""
    rows = np.arange(len(frame))
    for cells in frame:
        rows = rows[test(cells if len(rows) == len(cells) else cells.gather(rows)).to_numpy()]
        if not len(rows):
            break
    return np.isin(np.arange(len(frame)), rows)


def _repeats_the_header(sheet: Sheet) -> Mask:
    """Such a row stays blank in the columns that a run adds, so there a blank matches too."""
    names = dict(zip(sheet.cells.columns, sheet.header, strict=True))
    added = {name for name in names if name.endswith((*SUFFIXES, SUGGESTED))}
    added |= {name.removesuffix(SUGGESTED) for name in added}
    is_typed = sheet.first_row == 1 and any(
        cells.dtype != pl.String for cells in sheet.cells if cells.name not in added
    )
    if is_typed or added >= names.keys():
        return np.zeros(len(sheet.cells), dtype=bool)

    def matches(cells: pl.Series) -> pl.Series:
        text = as_text(cells).fill_null("")
        is_name = text == names[cells.name]
        return is_name | (text == "") if cells.name in added else is_name

    return _all_cells(sheet.cells, matches)


def _holds_units(head: pl.DataFrame) -> bool:
    """Whether a first row has short words above columns of numbers, and little else."""
    n_units = 0
    for cells in head:
        text = as_text(cells)
        if not tidy_or_missing(text[:1]).count():
            continue
        is_above_numbers = text_kind(text[1:]) is not None
        if not text[:1].str.contains(_UNIT if is_above_numbers else r"^\s*[(\[]").item():
            return False
        n_units += is_above_numbers
    return n_units > 0


def _holds_totals(frame: pl.DataFrame, row: int) -> bool:
    """Whether a row starts with a word such as "Total", as no other does, and has only numbers."""
    columns = [cells for cells in frame if cells[row] is not None]
    first = columns[0][row]
    if not isinstance(first, str) or not re.search(_TOTAL, first) or frame.width == 1:
        return False
    texts = pl.concat(as_text(cells[row : row + 1]) for cells in columns)
    others = read_numbers(tidy_or_missing(texts[1:]).drop_nulls()).values
    return (columns[0] == first).sum() == 1 and not others.null_count()


def _read_alike(
    columns: list[pl.Series], read: Callable[..., Reading], given: str | None
) -> tuple[dict[str, Reading], str | None]:
    """Read columns, letting those whose spelling is plain settle it for the others."""
    readings = {cells.name: read(cells) for cells in columns}
    shown = {reading.spelling for reading in readings.values() if reading.settled}
    spelling = given or (shown.pop() if len(shown) == 1 else None)
    for cells in columns:
        if spelling and readings[cells.name].ambiguous:
            readings[cells.name] = read(cells, spelling)
    return readings, spelling


def _report_unsettled_numbers(sheet: Sheet, readings: dict[str, Reading]) -> None:
    """Semicolons hint at a decimal comma, but do not prove it; elsewhere the point is usual."""
    for name, reading in readings.items():
        if (cell := reading.ambiguous) is None:
            continue
        if isinstance(sheet.layout, Dialect) and sheet.layout.separator == ";":
            raise ValueError(
                f"In column {name!r}, {cell!r} could have decimals or thousands. Name the "
                "decimal mark with --decimal comma or --decimal point."
            )
        if "," in cell:
            sheet.notes.append(
                f"In column {name!r}, the comma in {cell!r} was read as marking thousands. "
                "If it marks decimals, pass --decimal comma."
            )


def _refuse_unsettled_dates(readings: dict[str, Reading]) -> None:
    for name, reading in readings.items():
        if reading.ambiguous is not None:
            raise ValueError(
                f"In column {name!r}, {reading.ambiguous!r} could have the day or the month "
                "first. Pass --dates dmy or --dates mdy."
            )


def _note_slips(sheet: Sheet, rows: Ints, cells: pl.Series, values: pl.Series, kind: str) -> None:
    if values.null_count() == cells.null_count():
        return
    unread = (values.is_null() & cells.is_not_null()).arg_true()
    slips = unread.filter(tidy_or_missing(cells.gather(unread)).is_not_null())
    if slips.is_empty():
        return
    example = f"{cells[slips[0]]!r} in row {rows[slips[0]] + sheet.first_row}"
    if len(slips) > max(1, len(cells) / 2):
        raise ValueError(f"Column {cells.name!r} should hold {kind}s, and holds {example}.")
    sheet.notes.append(
        f"In column {cells.name!r}, {counted(len(slips), 'cell')} could not be read as a {kind} "
        f"and counted as missing, such as {example}."
    )


def _whole_as_integers(cells: pl.Series) -> pl.Series:
    """So that row numbers are known for what they are, whether written 12 or 12.0."""
    is_whole = all(
        ((part == part.round()) & (part.abs() < 2**53)).all() for part in (cells[:100], cells)
    )
    return cells.cast(pl.Int64) if is_whole else cells
