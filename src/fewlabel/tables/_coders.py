"""Numbers, categories and dates as columns of a matrix."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import polars as pl

from ..core import Floats, column_scales
from ._cells import as_text, read_dates, read_numbers, tidy_or_missing

_OFTEN_MISSING = 0.01
_MEDIAN_OF = 100_000
_ALWAYS_KEPT = 20
_MAX_CATEGORIES = 100
_DAY = 86_400
_CYCLES = {"year": 365.2425 * _DAY, "week": 7.0 * _DAY, "day": 1.0 * _DAY}


@dataclass
class NumberCoder:
    """A number, with the median for a missing one, and a flag if that happens often."""

    kind: ClassVar[str] = "number"
    median: float
    origin: float
    unit: float
    flags_missing: bool
    decimal: str = "."

    @classmethod
    def learn(cls, values: Floats, rescale: bool, decimal: str = ".") -> Self:
        """Find the median and, if asked or if float32 needs it, an origin and a unit."""
        known = values[np.isfinite(values)]
        low, high = float(known.min()), float(known.max())
        origin, unit = 0.0, 1.0
        if rescale or abs(low) > 1e3 * (high - low) or not 1e-12 < high - low < 1e12:
            # Two standard deviations make a number weigh as much as an even yes-or-no column.
            span = (high - low) or 1.0
            origin, unit = low, 2 * span * float(column_scales((known[:, None] - low) / span)[0])
        flags_missing = len(known) <= (1 - _OFTEN_MISSING) * len(values) or low == high
        return cls(
            float(np.median(known[:: 1 + len(known) // _MEDIAN_OF])),
            origin,
            unit,
            flags_missing,
            decimal,
        )

    def names(self) -> list[str]:
        return ["", "missing"] if self.flags_missing else [""]

    def encode(self, cells: pl.Series) -> Floats:
        values = to_numbers(cells, self.decimal)[0]
        _require_readable(cells, values, "numbers")
        return self.encode_values(values)

    def encode_values(self, values: Floats) -> Floats:
        missing = ~np.isfinite(values)
        scaled = (np.where(missing, self.median, values) - self.origin) / self.unit
        scaled = np.clip(scaled, -1e18, 1e18)  # squares must stay finite in float32
        return np.column_stack([scaled, missing]) if self.flags_missing else scaled[:, None]


@dataclass
class DateCoder:
    """A moment on the time line, and its place in each cycle that the column goes round."""

    kind: ClassVar[str] = "date"
    line: NumberCoder
    cycles: list[str]
    order: str

    @classmethod
    def learn(cls, seconds: Floats, order: str) -> Self:
        """Keep the cycles that repeat within the dates, and along which they differ."""
        known = seconds[np.isfinite(seconds)]
        days = known // _DAY
        varies = {"year": days % 365, "week": days % 7, "day": known % _DAY}
        cycles = [
            name
            for name, period in _CYCLES.items()
            if np.ptp(known) > 1.5 * period and np.ptp(varies[name]) > 0
        ]
        return cls(NumberCoder.learn(seconds, rescale=True), cycles, order)

    def names(self) -> list[str]:
        waves = [f"{wave} of {cycle}" for cycle in self.cycles for wave in ("sine", "cosine")]
        return self.line.names() + waves

    def encode(self, cells: pl.Series) -> Floats:
        seconds = to_seconds(cells, self.order)[0]
        _require_readable(cells, seconds, "dates")
        angles = [2 * np.pi * seconds / _CYCLES[cycle] for cycle in self.cycles]
        waves = [np.nan_to_num(wave(angle)) for angle in angles for wave in (np.sin, np.cos)]
        return np.column_stack([self.line.encode_values(seconds), *((1 + w) / 2 for w in waves)])


@dataclass
class CategoryCoder:
    """One column for each common value, "" being a missing one; all zeros for any other."""

    kind: ClassVar[str] = "category"
    categories: list[str]
    is_pair: bool  # two values share one column, in which any other is a half

    @classmethod
    def learn(cls, text: pl.Series) -> Self:
        """Keep every value of a few, or the common ones of many."""
        counts = text.fill_null("").alias("value").value_counts()
        if len(counts) == 3:  # if the third is a missing value, it lies halfway between the two
            counts = counts.filter(pl.col("value") != "")
        is_pair = len(counts) == 2
        if len(counts) > _ALWAYS_KEPT:
            least = max(2 if len(text) < 500 else 5, len(text) / 1000)
            counts = counts.filter(pl.col("count") >= least)
        common = counts.sort("count", "value", descending=[True, False]).head(_MAX_CATEGORIES)
        return cls(common["value"].sort().to_list(), is_pair)

    def names(self) -> list[str]:
        return [category or "missing" for category in self.categories[self.is_pair :]]

    def encode(self, cells: pl.Series) -> Floats:
        known = tidy_or_missing(cells).fill_null("").cast(pl.Enum(self.categories), strict=False)
        codes = known.to_physical().cast(pl.Int16).fill_null(-1).to_numpy()[:, None]
        if self.is_pair:
            return np.where(codes < 0, 0.5, codes)
        return codes == np.arange(len(self.categories))


def to_numbers(cells: pl.Series, decimal: str = ".") -> tuple[Floats, str]:
    """A column as floats, with NaN for a missing cell, and the decimal mark that it uses."""
    if cells.dtype == pl.Duration:
        cells = cells.dt.total_microseconds() / 1e6
    elif cells.dtype == pl.Time:
        cells = cells.to_physical() / 1e9
    elif not (cells.dtype.is_numeric() or cells.dtype == pl.Boolean):
        cells, decimal, *_ = read_numbers(as_text(cells), decimal)
    return cells.cast(pl.Float64).to_numpy(), decimal


def to_seconds(cells: pl.Series, order: str = "mdy") -> tuple[Floats, str]:
    """A column of dates as seconds since 1970, and the order of its days and months."""
    if cells.dtype not in (pl.Date, pl.Datetime):
        cells, order, *_ = read_dates(as_text(cells), order)
    return cells.dt.epoch("ms").cast(pl.Float64).to_numpy() / 1e3, order


def _require_readable(cells: pl.Series, values: Floats, kind: str) -> None:
    """A few slips count as missing, but a column of something else is a mistake."""
    unread = np.isnan(values)
    if unread.sum() > max(1, len(values) / 2):
        slips = tidy_or_missing(cells.filter(unread)).drop_nulls()
        if len(slips) > max(1, len(values) / 2):
            raise ValueError(
                f"Column {cells.name!r} held {kind} when the model was fitted, and now holds "
                f"{slips[0]!r}. Check that it is the same column."
            )
