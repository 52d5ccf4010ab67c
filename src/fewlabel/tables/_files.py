"""Reading a table from a file of any format, and writing it again with more columns."""

import io
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import polars as pl

from ._cells import as_text
from ._csv import Dialect, default_dialect, read_csv, write_csv
from ._jsonl import read_jsonl, wants_array, write_into_records
from ._sheet import ReadOptions, Sheet

_FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt"], "text"),
    **dict.fromkeys([".xlsx", ".xlsm"], "excel"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
}
_CHOICES = ".csv, .tsv, .xlsx, .parquet or .jsonl"
_UNREADABLE = (".xls", ".xlsb", ".ods", ".numbers", ".zip", ".gz")


def read_sheet(
    path: str | Path, options: ReadOptions | None = None, expected: Sequence[str] = ()
) -> Sheet:
    """Read a CSV, TSV, Excel, Parquet or JSON Lines file, by its extension.

    Parameters
    ----------
    path : str or Path
        The file. One with an unknown extension is read as CSV.
    options : ReadOptions, default=None
        What settles an ambiguous file.
    expected : list of str, default=()
        Names of columns that should be there, which help to find the header and the sheet.

    Returns
    -------
    Sheet
        Every row below the header.
    """
    path = Path(path)
    try:
        sheet = _read(path, options or ReadOptions(), expected)
    except UnicodeError as error:
        raise ValueError(
            f"Cannot read {path}: it is not in the encoding that was tried ({error}). Name the "
            "right one with --encoding, such as cp1251 or shift_jis."
        ) from error
    except (BadZipFile, KeyError, SyntaxError, pl.exceptions.PolarsError) as error:
        raise ValueError(
            f"Cannot read {path}: it is damaged, protected by a password, or not a {path.suffix} "
            f"file ({str(error).splitlines()[0]})."
        ) from error
    except ValueError as error:
        raise ValueError(f"Cannot read {path}: {error}.") from error
    if sheet.first_row > 2:
        sheet.notes.append(f"The column names were found in row {sheet.first_row - 1}.")
    return sheet


def write_sheet(sheet: Sheet, added: pl.DataFrame, path: Path) -> None:
    """Write a file's own cells, and more columns, which replace any of the same name.

    Parameters
    ----------
    sheet : Sheet
        What was read. In its own format it keeps its dialect, title and other sheets.
    added : polars.DataFrame
        The new columns, with a row for each of the sheet's.
    path : Path
        The file to write, in the format of its extension. See ``staged``.
    """
    source, wanted = _format(sheet.path), _format(path)
    if source == "text" != wanted:
        sheet = replace(sheet, cells=pl.DataFrame([_exactly_typed(cells) for cells in sheet.cells]))
        added = pl.DataFrame([_exactly_typed(cells) for cells in added])
    cells = sheet.cells.with_columns(added.get_columns())
    header = sheet.header + cells.columns[len(sheet.header) :]
    if wanted == "text":
        dialect = _dialect_for(sheet, path)
        write_csv(_with_decimal_commas(cells, sheet), header, dialect, path)
    elif wanted == "parquet":
        cells.write_parquet(data := io.BytesIO())  # polars would garble a full disk's message
        path.write_bytes(data.getbuffer())
    elif source == wanted == "jsonl":
        write_into_records(sheet, added, path)
    elif wanted == "jsonl":
        cells = cells.with_columns(pl.col(pl.Binary).bin.encode("base64"))
        (cells.write_json if wants_array(sheet, path) else cells.write_ndjson)(path)
    else:
        from ._excel import write_excel, write_into_workbook  # openpyxl is slow to import

        if source == wanted:
            write_into_workbook(sheet, added, path)
        else:
            write_excel(cells, header, path)


def is_table_name(path: Path) -> bool:
    """Whether a path has the extension of one of the formats."""
    return path.suffix.lower() in _FORMATS


def check_table_output(path: Path, sheet: Sheet) -> None:
    """Refuse, before any long work, a format that is unknown or cannot hold the table."""
    if not is_table_name(path) and path.suffix != sheet.path.suffix:
        raise ValueError(f"Cannot tell which format {path} should have. End it in {_CHOICES}.")
    if _format(path) == "excel":
        from ._excel import require_fits_a_sheet

        require_fits_a_sheet(sheet.cells)
        if (path.suffix.lower() == ".xlsm") != (sheet.path.suffix.lower() == ".xlsm"):
            raise ValueError("A workbook with macros (.xlsm) can only be written from and to one.")


def check_writable(path: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before any long work, a path that is an input or cannot be written."""
    if path.exists() and any(given.exists() and path.samefile(given) for given in inputs):
        raise ValueError(f"{path} is the input, which is never overwritten. Choose another name.")
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is a folder or a device. Give the name of a file.")
    if not path.parent.is_dir():
        raise ValueError(f"Cannot write {path}: there is no folder {path.parent}.")
    if path.exists() and not os.access(path, os.W_OK):
        raise ValueError(f"Cannot write {path}: it is read-only.")
    with _draft_of(path):
        pass


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a hidden file to write to, which takes the place of ``path`` only if all goes well."""
    with _draft_of(path) as draft:
        if path.exists():
            draft.chmod(path.stat().st_mode)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())  # some file systems report a full disk only now
        draft.replace(path.resolve())


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    draft = path.resolve().with_name(f".fewlabel-{secrets.token_hex(6)}{path.suffix}")
    try:
        draft.touch(exist_ok=False)
        yield draft
    except (OSError, UnicodeEncodeError, pl.exceptions.ComputeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ValueError(f"Cannot write {path}: {reason}.") from error
    finally:
        if draft.exists():
            draft.unlink()


def _format(path: Path) -> str:
    return _FORMATS.get(path.suffix.lower(), "text")


def _read(path: Path, options: ReadOptions, expected: Sequence[str]) -> Sheet:
    if path.suffix.lower() in _UNREADABLE:
        raise ValueError(f"{path.suffix} files are not supported. Save it as {_CHOICES}")
    kind = _format(path)
    if kind == "excel":
        from ._excel import read_excel

        return read_excel(path, options, expected)
    if options.sheet is not None:
        raise ValueError("--sheet is for Excel workbooks only")
    if kind == "parquet":
        with path.open("rb") as file:  # given a path, polars would take brackets for a pattern
            cells = pl.read_parquet(file)
        return Sheet(path, cells, cells.columns)
    return (read_jsonl if kind == "jsonl" else read_csv)(path, options, expected)


def _dialect_for(sheet: Sheet, path: Path) -> Dialect:
    """The input's dialect, unless the output's name asks for another separator."""
    promised = default_dialect(path)
    is_same_kind = default_dialect(sheet.path) == promised or path.suffix.lower() == ".txt"
    return sheet.layout if isinstance(sheet.layout, Dialect) and is_same_kind else promised


def _with_decimal_commas(cells: pl.DataFrame, sheet: Sheet) -> pl.DataFrame:
    """Spell the numbers that were added to a CSV as it spells its own."""
    if not isinstance(sheet.layout, Dialect) or sheet.decimal != ",":
        return cells
    numbers = (column for column in cells if column.dtype.is_float())
    return cells.with_columns(
        as_text(column).str.replace(".", ",", literal=True) for column in numbers
    )


def _exactly_typed(cells: pl.Series) -> pl.Series:
    """Text as numbers, if each can be spelled again as it was, but for zeros after the point."""
    if cells.dtype == pl.String and cells.count():
        trimmed = cells.str.replace(r"(\.\d*[1-9])0+$|\.0+$", "${1}")
        for dtype in (pl.Int64, pl.Float64):
            numbers = cells.cast(dtype, strict=False)
            if as_text(numbers).eq_missing(trimmed).all():
                return numbers
    return cells
