"""CSV and TSV files, read and written in their own dialect."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import polars as pl

from ._cells import as_text
from ._sheet import HEAD_ROWS, ReadOptions, Sheet, counted, distinct_names, find_header, name_key

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SEPARATORS = "\t;,|"
_QUOTED = r'"(?:[^"]|"")*"'
_HEAD_CHARACTERS = 2**21
_WIDEST_PATTERN = 1_000
_BLOCK = 100_000


@dataclass(frozen=True)
class Dialect:
    """How a text file is written."""

    separator: str = ","
    encoding: str = "utf_8"
    newline: str = "\n"
    quoting: Any = "necessary"  # or "always" or "never", as polars names them
    preamble: str = ""  # all that stands above the header
    is_padded: bool = False  # whether a space stands between a separator and a quote


def decode(path: Path, encoding: str | None) -> tuple[str, str, list[str]]:
    """A file's text, the encoding that gives its bytes back, and notes for the user."""
    raw, notes = path.read_bytes(), []
    if encoding is None:
        # No threshold on how odd the text looks: the first encoding that fits is the right one.
        fitting = charset_normalizer.from_bytes(
            raw, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False, steps=1
        )
        names = {name for match in fitting for name in match.could_be_from_charset}
        encoding = next((name for name in _ENCODINGS if name in names), "utf_8")
        if encoding == "cp1252":
            notes.append(
                "The file was read as Windows-1252. If letters look wrong, pass --encoding."
            )
    if codecs.lookup(encoding).name == "utf-8" and raw.startswith(codecs.BOM_UTF8):
        encoding = "utf_8_sig"
    text = raw.decode(encoding)
    if text[:1000].count("\0") > len(text[:1000]) / 10:
        raise ValueError("it is not text. If it is UTF-16, pass --encoding utf-16-le")
    return text.removeprefix("\ufeff"), encoding, notes


def read_csv(path: Path, options: ReadOptions, expected: Sequence[str]) -> Sheet:
    """Read every cell as text, and every row, or name the one that cannot be read."""
    text, encoding, notes = decode(path, options.encoding)
    csv.field_size_limit(2**31 - 1)
    lines = list(io.StringIO(text[:_HEAD_CHARACTERS], newline=""))
    n_head = HEAD_ROWS + (options.header_row or 0)
    usual = default_dialect(path).separator
    separator = options.separator or _find_separator(lines, n_head, expected, usual)
    reader = csv.reader(lines, delimiter=separator)
    head = [(row, reader.line_num) for row in islice(reader, n_head)]
    at = find_header([row for row, _ in head], expected, options.header_row)
    start, stop = head[at - 1][1] if at else 0, head[at][1]
    preamble, written, header = "".join(lines[:start]), "".join(lines[start:stop]), head[at][0]
    all_quoted = re.compile(_row_pattern(separator, _QUOTED) + r"\s*")
    dialect = Dialect(
        separator,
        encoding,
        newline=written[len(written.rstrip("\r\n")) :] or "\n",
        quoting="always"
        if all(map(all_quoted.fullmatch, lines[start : stop + 1]))
        else "necessary",
        preamble=preamble,
        is_padded=all(name.startswith(" ") for name in header[1:]) and f'{separator} "' in text,
    )
    if dialect.is_padded:
        header = next(csv.reader([written], delimiter=separator, skipinitialspace=True))
    sheet = Sheet(path, pl.DataFrame(), header, at + 2, dialect, notes)
    n_line_ends = len(text[-1000:]) - len(text[-1000:].rstrip("\r\n"))
    text = text[len(preamble) + len(written) : len(text) - n_line_ends]  # one copy of a large text
    sheet.cells = _read_rows(text, sheet)
    return sheet


def write_csv(cells: pl.DataFrame, header: list[str], dialect: Dialect, path: Path) -> None:
    """Write a frame under the given names, a block of rows at a time."""
    style: dict[str, Any] = {
        "include_header": False,
        "separator": dialect.separator,
        "line_terminator": dialect.newline,
        "quote_style": dialect.quoting,
    }
    names = pl.DataFrame([[name or None for name in header]], orient="row")
    with path.open("w", encoding=dialect.encoding, newline="") as file:
        file.write(dialect.preamble)
        for block in (names, *cells.iter_slices(_BLOCK)):
            texts = pl.DataFrame([as_text(column) for column in block])
            file.write(
                (texts.fill_null("") if dialect.quoting == "always" else texts).write_csv(**style)
            )


def default_dialect(path: Path) -> Dialect:
    """The dialect that a file's name promises."""
    return Dialect("\t" if path.suffix.lower() in (".tsv", ".tab") else ",")


def _row_pattern(separator: str, cell: str, width: int | None = None) -> str:
    others = "*" if width is None else f"{{{width - 1}}}"
    return rf"(?:{cell})(?:\x{ord(separator):02x}(?:{cell})){others}"


def _find_separator(lines: list[str], n_rows: int, expected: Sequence[str], default: str) -> str:
    """The one that Excel's first line names, that frees a known name, or that splits rows alike."""
    if lines and (named := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):
        return named[1]
    wanted = set(map(name_key, expected))

    def merit(separator: str) -> tuple[bool, int, bool]:
        rows = [row for row in islice(csv.reader(lines, delimiter=separator), n_rows) if row]
        split = [row for row in rows if len(row) > 1]
        n_alike = max(Counter(map(len, split)).values(), default=0)
        if n_alike <= len(rows) / 2 and split[:1] != rows[:1]:
            n_alike = 0  # in a file of one column, some texts hold commas but the header does not
        has_name = any(name_key(cell) in wanted for row in split for cell in row)
        return has_name, n_alike, separator == default

    return max(_SEPARATORS, key=merit)


def _read_rows(text: str, sheet: Sheet) -> pl.DataFrame:
    """polars reads fast, but may merge or drop irregular rows: those go through csv."""
    schema = dict.fromkeys(distinct_names(sheet.header), pl.String)
    separator, width = sheet.layout.separator, len(schema)
    if not text:
        return pl.DataFrame(schema=schema)
    ends = rf"\x{ord(separator):02x}\r\n"
    if separator == "\t" and _has_lone_quote(text) and _fits(text, separator, f"[^{ends}]*", width):
        return _read_irregular_rows(text, sheet, is_literal=True)
    if width > 1 and (
        _is_even(text, separator, width)
        if '"' not in text
        else _fits(text, separator, f'{_QUOTED}|[^"{ends}]*', width)
    ):
        return pl.read_csv(text.encode(), has_header=False, separator=separator, schema=schema)
    try:
        return _read_irregular_rows(text, sheet, is_literal=False)
    except csv.Error as error:
        if not _fits(text, separator, f"[^{ends}]*", width):
            raise ValueError(str(error)) from error
        return _read_irregular_rows(text, sheet, is_literal=True)


def _fits(text: str, separator: str, cell: str, width: int) -> bool:
    """Whether every row has ``width`` cells of one pattern."""
    row = _row_pattern(separator, cell, width)
    pattern = rf"\A(?:{row}\r?\n)*{row}\z"
    return width <= _WIDEST_PATTERN and pl.Series([text]).str.contains(pattern).item()


def _is_even(text: str, separator: str, width: int) -> bool:
    """What ``_fits`` says of a text without quotes, several times as fast."""
    marks = f"{separator}\r\n".encode()
    others = bytes(byte for byte in range(256) if byte not in marks)
    lines = text.replace("\r\n", "\n") if "\r" in text else text
    skeleton = lines.encode().translate(None, others) + b"\n"
    return skeleton == (marks[:1] * (width - 1) + b"\n") * (len(skeleton) // width)


def _has_lone_quote(text: str) -> bool:
    return '"' in text and any(line.count('"') % 2 for line in text.split("\n"))


def _read_irregular_rows(text: str, sheet: Sheet, *, is_literal: bool) -> pl.DataFrame:
    """Read by the csv module; ``is_literal`` if quotes are ordinary characters in this file."""
    schema = dict.fromkeys(distinct_names(sheet.header), pl.String)
    if is_literal:
        sheet.layout = replace(sheet.layout, quoting="never")
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=sheet.layout.separator,
        skipinitialspace=sheet.layout.is_padded,
        quoting=csv.QUOTE_NONE if is_literal else csv.QUOTE_MINIMAL,
        strict=True,
    )
    rows, blocks = _even_rows(reader, sheet), []
    while block := list(islice(rows, _BLOCK)):
        blocks.append(pl.DataFrame(list(zip(*block, strict=True)), schema=schema, orient="col"))
    return pl.concat(blocks).select(pl.all().replace("", None))


def _even_rows(reader: Iterator[list[str]], sheet: Sheet) -> Iterator[list[str]]:
    """Pad the rows that are short, and refuse one that is long."""
    width, number, short = len(sheet.header), sheet.first_row - 1, []
    try:
        for number, row in enumerate(reader, start=sheet.first_row):
            if any(cell.strip() for cell in row[width:]):
                raise ValueError(
                    f"row {number} has {len(row)} cells under {counted(width, 'column name')}. "
                    f"Put quotes around any cell that holds {sheet.layout.separator!r}, or pass "
                    "--separator or --header-row"
                )
            if len(row) < width and "".join(row).strip():
                short.append(number)
            yield row[:width] + [""] * (width - len(row))
    except csv.Error as error:
        raise csv.Error(
            f'row {number + 1} opens a quote (") that does not close at the end of its cell. '
            "Remove it, or save the file again from a spreadsheet"
        ) from error
    if short:
        sheet.notes.append(
            f"{counted(len(short), 'row')} had too few cells, first row {short[0]}: "
            "the last cells were taken as blank."
        )
