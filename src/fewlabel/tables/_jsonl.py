"""JSON Lines files: one object on each line."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from ._csv import decode
from ._frames import from_values
from ._sheet import ReadOptions, Sheet, distinct_names


@dataclass
class Lines:
    """A file's lines, which keep the order and types of their keys."""

    lines: list[str]


def read_jsonl(path: Path, options: ReadOptions, expected: Sequence[str]) -> Sheet:
    """Read every key as a column; a blank line is an empty row."""
    text, _, notes = decode(path, options.encoding)
    lines = text.replace("\r\n", "\n").replace("\r", "\n").rstrip().split("\n")
    records = [_parse(line, number) for number, line in enumerate(lines, start=1)]
    header = list({key: None for record in records for key in record})
    if not header:
        raise ValueError("it is empty")
    columns = [from_values([_flat(record.get(key)) for record in records]) for key in header]
    cells = pl.DataFrame(dict(zip(distinct_names(header), columns, strict=True)))
    return Sheet(path, cells, header, 1, Lines(lines), notes)


def write_into_lines(sheet: Sheet, added: pl.DataFrame, path: Path) -> None:
    """Write the lines that were read, with keys added or replaced."""
    # A lone surrogate can only be written as the escape that it was read from.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        for line, new in zip(sheet.layout.lines, added.iter_rows(named=True), strict=True):
            record = json.dumps(json.loads(line) | new, ensure_ascii=False) if line.strip() else ""
            file.write(record + "\n")


def _parse(line: str, number: int) -> dict[str, Any]:
    try:
        record = json.loads(line) if line.strip() else {}
    except json.JSONDecodeError as error:
        fault = f"is not whole JSON ({error.msg.lower()}, at character {error.colno})"
    else:
        if isinstance(record, dict):
            return record
        fault = "is not an object"
    raise ValueError(f"line {number} {fault}. JSON Lines has one {{...}} on each line")


def _flat(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
