"""A table as it stands in a file, and where in the file it starts."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

HEAD_ROWS = 60  # the header is looked for among these


@dataclass(frozen=True)
class ReadOptions:
    """What settles a file that could be read in two ways; None is found from the file."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None  # counted from 1
    decimal: str | None = None  # "." or ","
    dates: str | None = None  # "dmy" or "mdy"


@dataclass
class Sheet:
    """Every row below a file's header, with all that it takes to write the file again.

    Attributes
    ----------
    path : Path
        The file.
    cells : polars.DataFrame
        The cells, untouched, under names that are tidy and distinct. Those of a CSV are all text.
    header : list of str
        The names as the file spells them.
    first_row : int
        The number that a spreadsheet shows beside the first row of ``cells``.
    layout : object
        What the file's own format needs besides: a CSV's dialect, a workbook, JSON records.
    notes : list of str
        What the user should know of how the file was read.
    decimal : str
        The decimal mark of its numbers, once ``read_features`` has found it.
    dates : str or None
        Likewise "dmy" or "mdy", if its dates show their order.
    """

    path: Path
    cells: pl.DataFrame
    header: list[str]
    first_row: int = 1
    layout: Any = None
    notes: list[str] = field(default_factory=list)
    decimal: str = "."
    dates: str | None = None

    def find(self, name: str) -> str | None:
        """The column of this name, if need be in another letter case or spacing."""
        alike = [column for column in self.cells.columns if name_key(column) == name_key(name)]
        return name if name in alike else next(iter(alike), None)

    def nearest(self, name: str, cutoff: float = 0.6) -> str | None:
        """The column that a mistyped name may stand for."""
        by_key = {name_key(column): column for column in self.cells.columns}
        close = difflib.get_close_matches(name_key(name), by_key, n=1, cutoff=cutoff)
        return by_key[close[0]] if close else None

    def require(self, name: str) -> str:
        """The column of this name, or an error that offers the nearest."""
        if found := self.find(name):
            return found
        if nearest := self.nearest(name):
            advice = f"Did you mean {nearest!r}?"
        else:
            advice = f"Its columns are {listed(self.cells.columns, 12)}."
            if self.first_row > 1:
                advice += " If those are not the column names, pass --header-row."
        raise ValueError(f"{self.path} has no column {name!r}. {advice}")


def name_key(name: Any) -> str:
    """A column name without regard to letter case, Unicode form, spaces and underscores."""
    text = unicodedata.normalize("NFKC", str(name)).casefold()
    return " ".join(text.replace("_", " ").split())


def listed(values: Sequence[Any], most: int = 8) -> str:
    """Some values for a message, as in "'a', 'b' and 3 more"."""
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(repr, values[:most])) + more


def counted(number: int, noun: str) -> str:
    """As in "1 row" and "1,200 rows"."""
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith("s") else "s")


def distinct_names(header: Sequence[str]) -> list[str]:
    """Names without spare spaces; a blank or repeated one gets its column's number."""
    names: dict[str, None] = {}
    for number, written in enumerate(header, start=1):
        name = " ".join(unicodedata.normalize("NFC", written).split()) or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)


def find_header(rows: Sequence[Sequence[Any]], expected: Sequence[str], given: int | None) -> int:
    """The position of the column names among a file's first rows, below any title.

    It is the first row as full as most, unless a later one holds an ``expected`` name.
    """
    keys = [[name_key("" if cell is None else cell) for cell in row] for row in rows]
    widths = [sum(map(bool, row)) for row in keys]
    if not any(widths):
        raise ValueError("it is empty")
    if given is not None:
        if given > len(rows) or not widths[given - 1]:
            raise ValueError(f"row {given} is empty. Give --header-row the row of column names")
        return given - 1
    wanted = set(map(name_key, expected))
    naming = [at for at, row in enumerate(keys) if wanted.intersection(row)]
    usual = Counter(filter(None, widths)).most_common(1)[0][0]
    for at in naming:
        # A label that is mistaken for the target's name must not turn its row into the header.
        stands_out = widths[at] > max(widths[:at], default=0)
        stands_apart = at > 0 and widths[at - 1] == 0 and len(naming) == 1
        if (stands_out or stands_apart) and widths[at] >= min(2, usual):
            return at
    # An index column that pandas or R wrote has no name.
    return next(
        at for at, row in enumerate(keys) if widths[at] + (row[:1] == [""]) >= usual and widths[at]
    )
