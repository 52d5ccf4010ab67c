"""The columns that are added to a file, and the count of what they hold."""

from collections import Counter
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from ..core import Floats, Ints
from ._cells import tidy_or_missing
from ._sheet import Sheet, listed, name_key

STATUSES = ("given", "doubted", "predicted", "unsure")
SUFFIXES = ("_filled", "_confidence", "_status")
SUGGESTED = "_suggested"

# The number of rows by class, status, and confidence rounded down to whole percent.
Tally: TypeAlias = Counter[tuple[Any, str, int]]


def result_names(target: str) -> list[str]:
    """The names of the three columns that are added for a target."""
    return [target + suffix for suffix in SUFFIXES]


def earlier_results(sheet: Sheet, target: str) -> list[str]:
    """The columns that an earlier run added, for any target; they are never learned from."""
    keys = {name: name_key(name) for name in sheet.cells.columns}  # a database may change the case
    present, own = set(keys.values()), name_key(target)
    stems = [
        stem
        for name, key in keys.items()
        if (stem := key.removesuffix(" status")) != key
        and (stem == own or f"{stem} filled" in present)
        and tidy_or_missing(sheet.cells[name]).is_in(STATUSES).all()
    ]
    if present.issuperset(map(name_key, result_names(target))):
        stems.append(own)
    added = [name for stem in stems for name in result_names(stem)] + [target + SUGGESTED]
    unread = set(map(name_key, added))
    return [name for name, key in keys.items() if key in unread]


def require_free_names(sheet: Sheet, target: str) -> None:
    """Refuse to replace a column of the user's own that has the name of a result."""
    earlier = earlier_results(sheet, target)
    taken = [name for name in result_names(target) if name in sheet.cells and name not in earlier]
    if taken:
        raise ValueError(
            f"{sheet.path} has {listed(taken)}, which the results would replace. "
            "Rename or delete it."
        )


def result_columns(
    target: str, labels: Any, confidence: Floats, status: Any, min_confidence: float = 0.0
) -> pl.DataFrame:
    """Put a model's verdicts in columns; a prediction below ``min_confidence`` is "unsure"."""
    rounded = np.round(confidence.astype(np.float64), 3)
    status = np.where((status == "predicted") & (rounded < min_confidence), "unsure", status)
    columns = labels.tolist(), pl.Series(rounded, nan_to_null=True), status.tolist()
    return pl.DataFrame(dict(zip(result_names(target), columns, strict=True)))


def spread_rows(columns: pl.DataFrame, rows: Ints, n_rows: int) -> pl.DataFrame:
    """Move each row to its position among ``n_rows``, and leave the others blank."""
    sources = pl.repeat(None, n_rows, dtype=pl.Int64, eager=True).scatter(
        rows, np.arange(len(rows))
    )
    return columns.select(pl.all().gather(sources))


def tally(results: pl.DataFrame) -> Tally:
    """Count the rows of ``result_columns``; the tallies of a table's parts add up."""
    filled, confidence, status = results.columns
    thousandths = (1000 * pl.col(confidence)).round().cast(pl.Int32)
    counts = results.drop_nulls(status).group_by(filled, status, thousandths // 10).len()
    return Counter({row[:3]: row[3] for row in counts.iter_rows()})


def counts_by_class(counts: Tally) -> dict[Any, dict[str, int]]:
    """The number of rows of each status, for each class in order."""
    found = {label: dict.fromkeys(STATUSES, 0) for label in sorted({key[0] for key in counts})}
    for (label, status, _), count in counts.items():
        found[label][status] += count
    return found
