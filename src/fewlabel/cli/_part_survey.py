"""A first look at every part, and the columns that they share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

import polars as pl

from ..core import Ints
from ..tables import (
    ReadOptions,
    Sheet,
    count_spellings,
    earlier_results,
    find_data_rows,
    listed,
    name_key,
    read_sheet,
    require_free_names,
)
from ._inputs import require_one_target
from ._part_files import PartFile

# Far past the limit on classes. It keeps a column of identifiers away from the client.
_MOST_SPELLINGS = 10_000
_LONGEST_BLANK_FILE = 8


@dataclass
class Survey:
    """What the client knows of a part.

    Attributes
    ----------
    head : Sheet
        The part without its rows. A column that has no filled cell is of the type Null.
    spellings : Counter
        How many of its rows have each spelling of the label.
    earlier : list of str
        The columns that an earlier run added.
    n_bytes : float
        Its size in memory.
    """

    head: Sheet
    spellings: Counter[str]
    earlier: list[str]
    n_bytes: float


def open_part(part: PartFile, options: ReadOptions, expected: Sequence[str]) -> tuple[Sheet, Ints]:
    """Read a part, and find the rows that are cases. A blank file has no columns."""
    part.require_unchanged()
    if part.stamp[0] <= _LONGEST_BLANK_FILE and not part.path.read_bytes().strip():
        sheet = Sheet(part.path, pl.DataFrame(), [])
    else:
        sheet = read_sheet(part.path, options, expected)
    return sheet, find_data_rows(sheet)


def survey_part(target: str, opened: tuple[Sheet, Ints]) -> Survey:
    """Sum up a part."""
    sheet, rows = opened
    spellings = Counter({"": len(rows)})
    if column := sheet.find(target):
        require_one_target(sheet, column)
        spellings = count_spellings(sheet.cells[column].gather(rows))
    if len(spellings) > _MOST_SPELLINGS:
        raise ValueError(
            f"In {sheet.path}, the column {column!r} holds {len(spellings):,} different values, "
            "which are too many to be classes. Choose another --target."
        )
    require_free_names(sheet, column or target)
    types = {cells.name: pl.Null if is_blank(cells) else cells.dtype for cells in sheet.cells}
    head = replace(sheet, cells=pl.DataFrame(schema=types), notes=[])
    earlier = earlier_results(sheet, column or target)
    return Survey(head, spellings, earlier, sheet.cells.estimated_size())


def is_blank(cells: pl.Series) -> bool:
    """Whether a column has no value, so that its type says nothing."""
    return not cells.count() or (cells.dtype.is_float() and cells.is_nan().all())


def shared_columns(surveys: Sequence[Survey], skipped: set[str]) -> list[str]:
    """The columns to learn from, in order of name; a part that has others is refused."""
    unread = set(map(name_key, skipped))
    by_columns: dict[tuple[str, ...], list[tuple[Sheet, list[str]]]] = {}
    for survey in surveys:
        columns = [name for name in survey.head.cells.columns if name not in survey.earlier]
        names = sorted((name for name in columns if name_key(name) not in unread), key=name_key)
        if survey.head.cells.width:
            by_columns.setdefault(tuple(map(name_key, names)), []).append((survey.head, names))
    usual, *others = sorted(by_columns.values(), key=len, reverse=True)
    reference, names = usual[0]
    if odd := [part for group in others for part in group]:
        head, found = odd[0]
        differences = {
            "lacks": [name for name in names if not head.find(name)],
            "has": [name for name in found if not reference.find(name)],
        }
        how = " and ".join(f"{verb} {listed(some)}" for verb, some in differences.items() if some)
        more = f" So do {listed([head.path.name for head, _ in odd[1:]])}." if odd[1:] else ""
        raise ValueError(
            f"{head.path} has other columns than {reference.path.name}: it "
            f"{how or 'repeats a name'}.{more} Make them alike, or pass --ignore."
        )
    return names


def common_type(heads: Sequence[Sheet], name: str) -> pl.DataType:
    """The type that a column would have if all parts were one file."""
    found = {head.cells[column].dtype: head.path for head in heads if (column := head.find(name))}
    types = [dtype for dtype in found if dtype != pl.Null]
    for one, other in permutations(types, 2):
        if one.is_nested() > other.is_nested() or (one.is_temporal() and other.is_numeric()):
            raise ValueError(
                f"The column {name!r} is of the type {one} in {found[one]}, and {other} in "
                f"{found[other]}. Make them alike, or pass --ignore."
            )
    if len(types) == 1:
        return types[0]
    if types and all(dtype.is_numeric() for dtype in types):
        frames = [pl.DataFrame(schema={name: dtype}) for dtype in types]
        return pl.concat(frames, how="vertical_relaxed").dtypes[0]
    is_moment = types and all(dtype in (pl.Date, pl.Datetime) for dtype in types)
    return pl.Datetime("us") if is_moment else pl.String()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Say in which part an error arose."""
    try:
        yield
    except (ValueError, pl.exceptions.PolarsError) as error:
        raise ValueError(f"{path}: {str(error).splitlines()[0]}") from error
