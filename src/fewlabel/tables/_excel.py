"""Excel workbooks. New columns go into a copy of the user's own, which keeps its looks."""

import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from datetime import date, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import openpyxl
import polars as pl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, MergedCell
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.table import TableColumn

from ._cells import as_text
from ._frames import from_values
from ._sheet import (
    HEAD_ROWS,
    ReadOptions,
    Sheet,
    counted,
    distinct_names,
    find_header,
    listed,
    name_key,
)

_MAX_ROWS, _MAX_COLUMNS, _MAX_TEXT = 1_048_575, 16_381, 32_767
_EXACT_DIGITS = 15
_FORMULA_CELL = re.compile(r'<c r="(\w+)"([^>]*)>(<f[^>]*/>|<f[^>]*>[^<]*</f>)<v(?: ?/>|></v>)')


@dataclass
class Book:
    """A workbook, its last computed values, and the title of the sheet in use."""

    workbook: Any
    values: Any
    title: str


def read_excel(path: Path, options: ReadOptions, expected: Sequence[str]) -> Sheet:
    """Read one sheet; a formula counts as the value that was saved with it."""
    data = path.read_bytes()
    with warnings.catch_warnings(action="ignore"):  # on styles and extensions, of no use here
        workbook = values = openpyxl.load_workbook(
            io.BytesIO(data), keep_vba=path.suffix == ".xlsm"
        )
        if any(
            cell.data_type == "f" for page in workbook.worksheets for row in page for cell in row
        ):
            values = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    page = _choose_sheet(values.worksheets, options.sheet, expected)
    rows = list(page.values)
    at = find_header(rows[: HEAD_ROWS + (options.header_row or 0)], expected, options.header_row)
    # Cells that were only ever formatted stretch a sheet beyond its table.
    while all(cell is None for cell in rows[-1]):
        rows.pop()
    columns = list(zip(*rows[at:], strict=True))
    while all(cell is None for cell in columns[-1]):
        columns.pop()
    header = ["" if column[0] is None else str(column[0]) for column in columns]
    typed = [from_values(list(column[1:])) for column in columns]
    cells = pl.DataFrame(dict(zip(distinct_names(header), typed, strict=True)))
    notes = [f"The sheet {page.title!r} was read."] if len(values.worksheets) > 1 else []
    return Sheet(path, cells, header, at + 2, Book(workbook, values, page.title), notes)


def write_into_workbook(sheet: Sheet, added: pl.DataFrame, path: Path) -> None:
    """Save the workbook that was read, with columns added or replaced."""
    book, names = sheet.layout, sheet.cells.columns
    page = book.workbook[book.title]
    names += [name for name in added.columns if name not in names]
    for column in added:
        number = names.index(column.name) + 1
        _put_column(page, column.name, column, sheet.first_row - 1, number)
        last_name = page.cell(sheet.first_row - 1, sheet.cells.width)
        new_name = page.cell(sheet.first_row - 1, number)
        new_name.font, new_name.fill = copy(last_name.font), copy(last_name.fill)
        page.column_dimensions[new_name.column_letter].width = len(column.name) + 4
    _widen_filters(page, sheet.first_row - 1, sheet.cells.width, names)
    _save(book, path)


def write_excel(cells: pl.DataFrame, header: list[str], path: Path) -> None:
    """Save a frame as a new workbook."""
    workbook = openpyxl.Workbook()
    for number, (name, column) in enumerate(zip(header, cells, strict=True), start=1):
        _put_column(workbook.active, name, column, 1, number)
    _save(Book(workbook, workbook, ""), path)


def require_fits_a_sheet(cells: pl.DataFrame) -> None:
    """Refuse a table that Excel would cut short."""
    longest = [column.str.len_chars().max() for column in cells if column.dtype == pl.String]
    if len(cells) > _MAX_ROWS or cells.width > _MAX_COLUMNS:
        fault = f"{counted(len(cells), 'row')} and {counted(cells.width, 'column')}"
    elif any(isinstance(length, int) and length > _MAX_TEXT for length in longest):
        fault = f"a cell of over {_MAX_TEXT:,} characters"
    else:
        return
    raise ValueError(f"An Excel sheet cannot hold {fault}. Write to a .csv or .parquet file.")


def _choose_sheet(pages: list[Any], title: str | None, expected: Sequence[str]) -> Any:
    titles = [page.title for page in pages]
    if title is not None:
        for page in pages:
            if name_key(page.title) == name_key(title):
                return page
        if title.isdigit() and 0 < int(title) <= len(pages):
            return pages[int(title) - 1]
        raise ValueError(f"it has no sheet {title!r}. Its sheets are {listed(titles, 20)}")
    heads = {page: _first_cells(page) for page in pages}
    naming = [page for page in pages if heads[page].intersection(map(name_key, expected))]
    candidates = naming or [page for page in pages if heads[page]] or pages[:1]
    if len(candidates) > 1:
        titles = [page.title for page in candidates]
        raise ValueError(f"it has several sheets, {listed(titles, 20)}. Choose one with --sheet")
    return candidates[0]


def _first_cells(page: Any) -> set[str]:
    rows = islice(page.values, HEAD_ROWS)
    return {name_key(cell) for row in rows for cell in row if cell is not None}


def _put_column(page: Any, name: str, column: pl.Series, header_row: int, number: int) -> None:
    if getattr(column.dtype, "time_zone", None) or column.dtype.is_nested():
        column = as_text(column)
    for row, value in enumerate([name, *column.to_list()], start=header_row):
        cell = page.cell(row, number)
        if isinstance(cell, MergedCell):  # as under a footer that spans the table
            continue
        is_too_long = isinstance(value, int | float) and not abs(value) < 10**_EXACT_DIGITS
        if is_too_long or isinstance(value, bytes):
            value = str(value)
        if isinstance(value, str):
            cell.value = ILLEGAL_CHARACTERS_RE.sub(lambda bad: f"_x{ord(bad[0]):04X}_", value)
            cell.data_type = "s"  # or a text that starts with = would be run as a formula
        else:
            cell.value = value


def _widen_filters(page: Any, header_row: int, old_width: int, names: list[str]) -> None:
    """Sorting by a filter moves only the cells in its range, and would leave the results behind."""
    areas = [page.auto_filter]
    for table in page.tables.values():
        span = CellRange(table.ref)
        if (span.min_row, span.max_col) == (header_row, old_width):  # a table can have no gap
            last = max(column.id for column in table.tableColumns)
            for number, name in enumerate(names[old_width:], start=last + 1):
                table.tableColumns.append(TableColumn(id=number, name=name))
            areas += [table, table.autoFilter]
    for area in areas:
        if area and area.ref and (span := CellRange(area.ref)).min_row == header_row:
            span.max_col = max(span.max_col, len(names))
            area.ref = span.coord


def _save(book: Book, path: Path) -> None:
    """openpyxl saves formulas without their values, which only a spreadsheet could work out."""
    saved = io.BytesIO()
    book.workbook.save(saved)
    if book.values is book.workbook:
        path.write_bytes(saved.getvalue())
        return
    pages = {page.path.lstrip("/"): book.values[page.title] for page in book.workbook.worksheets}
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(path, "w") as target:
        for part in source.infolist():
            data = source.read(part)
            if part.filename in pages:
                data = _with_values(data.decode(), pages[part.filename]).encode()
            target.writestr(part, data)


def _with_values(xml: str, values: Any) -> str:
    def fill(cell: re.Match[str]) -> str:
        saved = values[cell[1]]
        value, kind = saved.value, {"s": "str", "d": "n"}.get(saved.data_type, saved.data_type)
        if value is None:
            return cell[0]
        if isinstance(value, date | time | timedelta):
            value = to_excel(value, values.parent.epoch)
        text = escape(str(int(value) if kind == "b" else value))
        style = re.sub(r' t="\w+"', "", cell[2])
        return f'<c r="{cell[1]}"{style} t="{kind}">{cell[3]}<v>{text}</v>'

    return _FORMULA_CELL.sub(fill, xml)
