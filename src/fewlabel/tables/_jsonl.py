"""JSON Lines files, with one object on each line, and JSON files of one array of objects."""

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
class Records:
    """A file's objects, which keep the order and types of their keys; None for a blank line."""

    records: list[dict[str, Any] | None]
    is_array: bool


def read_jsonl(path: Path, options: ReadOptions, expected: Sequence[str]) -> Sheet:
    """Read every key as a column; a blank line is an empty row."""
    text, _, notes = decode(path, options.encoding)
    layout = _parse(text)
    records = [record or {} for record in layout.records]
    header = list({key: None for record in records for key in record})
    if not header:
        raise ValueError("it is empty")
    columns = [from_values([_flat(record.get(key)) for record in records]) for key in header]
    cells = pl.DataFrame(dict(zip(distinct_names(header), columns, strict=True)))
    return Sheet(path, cells, header, 1, layout, notes)


def write_into_records(sheet: Sheet, added: pl.DataFrame, path: Path) -> None:
    """Write the objects that were read, with keys added or replaced."""
    lines = [
        "" if record is None else json.dumps(record | new, ensure_ascii=False)
        for record, new in zip(sheet.layout.records, added.iter_rows(named=True), strict=True)
    ]
    if wants_array(sheet, path):
        lines = ["[", ",\n".join(filter(None, lines)), "]"]
    # A lone surrogate can only be written as the escape that it was read from.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.writelines(line + "\n" for line in lines)


def wants_array(sheet: Sheet, path: Path) -> bool:
    """Whether to write one array: as the input did under this extension, or else for .json."""
    is_same_kind = path.suffix.lower() == sheet.path.suffix.lower()
    return sheet.layout.is_array if is_same_kind else path.suffix.lower() == ".json"


def _parse(text: str) -> Records:
    if text.lstrip().startswith("["):
        items = _load(text, 1)
        return Records([_as_object(item, f"item {n}") for n, item in enumerate(items, 1)], True)
    lines = text.replace("\r\n", "\n").replace("\r", "\n").rstrip().split("\n")
    records = [
        _as_object(_load(line, number), f"line {number}") if line.strip() else None
        for number, line in enumerate(lines, start=1)
    ]
    return Records(records, False)


def _load(text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"line {first_line + error.lineno - 1} is not whole JSON ({error.msg.lower()}, at "
            f"character {error.colno}). Give one {{...}} on each line, or one array of them"
        ) from None


def _as_object(value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{place} is not an object. Each row is one {{...}}")
    return value


def _flat(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
