"""What the text of a cell means: a missing value, a number or a date."""

import json
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import polars as pl

MISSING = [
    *("", "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "?", "\\n"),
    *("na", "n/a", "n.a", "nan", "nat", "<na>", "null", "none", "nil"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
]

_SAMPLE = 2_000
_MOST_CELLS = 0.9
_FEW_VALUES = 12

# Leading zeros, or more digits than a float holds, make a code and not a quantity.
_CODE = r"^(0\d+|\d{16,})$"
_GROUPED = r"^[+-]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$"
_SURE_POINT = r"\.(\d{0,2}|\d{4,})$|^-?0\."  # cannot stand between thousands
_UNIT = r"\d ?(\p{L}[\p{L}/]{0,7}[23]?|°[cf]?)$"
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTHS = {name: str(number) for number, name in enumerate(_MONTH_NAMES, start=1)}
_DATE = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?<first>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/. ]+"
    r"(?<second>\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(?<third>\d{1,4})"
    r"(?:[t ,]+(?<hour>\d{1,2}):(?<minute>\d\d)(?::(?<seconds>\d\d(?:\.\d+)?))? ?(?<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?<sign>[+-])(?<zone_hour>\d\d):?(?<zone_minute>\d\d)?)?)?$"
)


class Reading(NamedTuple):
    """A column's values, and which of two spellings gave them."""

    values: pl.Series
    spelling: str  # "." or "," for numbers; "dmy" or "mdy" for dates
    settled: bool  # whether the cells rule the other spelling out
    ambiguous: str | None  # a cell that the other spelling reads differently, if not settled


def sample(cells: pl.Series, size: int = _SAMPLE) -> pl.Series:
    """At most ``size`` cells from all over a column, the same ones every time."""
    return cells.sample(size, seed=0) if len(cells) > size else cells


def tidy(cells: pl.Series) -> pl.Series:
    """Cells in one Unicode form and letter case, without spare spaces, a full stop or a ".0"."""
    return _by_value(as_text(cells), _bare)


def tidy_or_missing(cells: pl.Series) -> pl.Series:
    """The same, with every usual spelling of a missing value as null."""
    text = tidy(cells)
    return text.set(text.is_in(MISSING).fill_null(False), None)


def as_text(cells: pl.Series) -> pl.Series:
    """Cells of any type as text; 1.0 and 1 are both "1"."""
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
        spell = (
            partial(json.dumps, ensure_ascii=False, default=str) if cells.dtype.is_nested() else str
        )
        texts = [None if cell is None else spell(cell) for cell in cells.to_list()]
        return pl.Series(cells.name, texts, dtype=pl.String)
    return cells.cast(pl.String)


def text_kind(cells: pl.Series) -> str | None:
    """Whether a column of text spells a "number" or a "date" in nearly every filled cell."""
    some = sample(cells.drop_nulls())
    if len(some) and _are_plain_numbers(some):
        return None if _are_codes(some) else "number"
    some = tidy_or_missing(some).drop_nulls()
    if some.is_empty() and len(cells) > _SAMPLE:
        some = sample(tidy_or_missing(cells).drop_nulls())
    if some.str.contains(r"\d").sum() <= len(some) / 2:
        return None
    # Among a few values, one such as "3+" is a category of its own and not a slip.
    slips = max(1, (1 - _MOST_CELLS) * len(some)) if some.n_unique() > _FEW_VALUES else 0
    if read_dates(some).values.null_count() <= slips:
        return "date"
    is_number = not _are_codes(some) and read_numbers(some).values.null_count() <= slips
    return "number" if is_number else None


def read_numbers(cells: pl.Series, decimal: str = ".") -> Reading:
    """Read numbers by the decimal mark that fits more cells, or else by ``decimal``."""
    plain = cells.cast(pl.Float64, strict=False)
    if plain.count() == cells.count() or not tidy_or_missing(cells.filter(plain.is_null())).count():
        shows_point = sample(cells).str.contains(_SURE_POINT).any()
        if shows_point or not cells.str.contains(".", literal=True).any():
            return Reading(plain, ".", shows_point, None)
    distinct = cells.drop_nulls().unique(maintain_order=True)
    bare = _strip_decoration(distinct)
    swapped = bare.str.replace_many([".", ","], [",", "."])
    return _choose(cells, distinct, {".": _to_float(bare), ",": _to_float(swapped)}, decimal)


def read_dates(cells: pl.Series, order: str = "mdy") -> Reading:
    """Read dates by the order of day and month that fits more cells, or else by ``order``."""
    distinct = cells.drop_nulls().unique(maintain_order=True)
    text = _tidy(distinct).str.replace(r"^(\d{4}-\d\d)$", "${1}-01")
    # Version numbers such as 1.2.10 are not dates.
    text = text.str.replace(r"^(\d\.\d+|\d\d\.\d)\.\d\d$", "")
    parts = text.str.extract_groups(_DATE).struct.unnest()
    readings = {name: parts.select(_moment(name)).to_series() for name in ("dmy", "mdy")}
    if text.str.contains(r"^\d\d?\.\d\d?\.").any():
        readings["mdy"] = readings["dmy"]  # no country writes the month first with points
    return _choose(cells, distinct, readings, order)


def _tidy(text: pl.Series) -> pl.Series:
    text = text.str.normalize("NFKC").str.to_lowercase()
    return text.str.replace_all(r"[\s\x00\u200b\ufeff]{2,}|[^\S ]|\x00", " ").str.strip_chars()


def _bare(text: pl.Series) -> pl.Series:
    text = _tidy(text).str.replace(r"(\p{L})\.$", "${1}").str.replace("^\N{MINUS SIGN}", "-")
    return text.str.replace(r"^(-?\d+)[.,]00?$", "${1}")


def _by_value(cells: pl.Series, convert: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Convert each distinct value once."""
    distinct = cells.drop_nulls().unique()
    if len(distinct) > len(cells) / 4:
        return convert(cells)
    return _spread(cells, distinct, convert(distinct))


def _spread(cells: pl.Series, distinct: pl.Series, values: pl.Series) -> pl.Series:
    if distinct.is_empty():
        return cells.cast(values.dtype)
    return cells.replace_strict(distinct, values, default=None, return_dtype=values.dtype)


def _are_plain_numbers(cells: pl.Series) -> bool:
    return cells.cast(pl.Float64, strict=False).is_finite().fill_null(False).all()


def _are_codes(cells: pl.Series) -> bool:
    return cells.str.contains(_CODE).sum() > 0.02 * len(cells)


def _strip_decoration(cells: pl.Series) -> pl.Series:
    """Remove currency signs, one common unit and spaces, and bring the minus to the front."""
    text = _tidy(cells)
    units = sample(text).str.extract(_UNIT).drop_nulls()
    if len(units) > len(sample(text)) / 2:
        text = text.str.strip_suffix(units.mode().sort()[0])
    text = text.str.replace_all(r"[\p{Sc}%]|^(?:usd|eur|gbp|chf) ?", "").str.strip_chars()
    text = text.str.replace_all(r"[ '\u2019](\d{3})\b", "${1}")
    return text.str.replace(r"^\((.+)\)$|^(.+)-$|^[\u2212\u2013-] ?(.+)$", "-${1}${2}${3}")


def _to_float(text: pl.Series) -> pl.Series:
    """Read numbers with a decimal point and, perhaps, commas between thousands."""
    ungrouped = text.str.replace_all(",", "", literal=True)
    return ungrouped.zip_with(text.str.contains(_GROUPED), text).cast(pl.Float64, strict=False)


def _moment(order: str) -> pl.Expr:
    """The moment, in UTC if a zone is given, from the groups of ``_DATE``."""
    first, second, third = pl.col("first"), pl.col("second"), pl.col("third")
    year_first = first.str.contains(r"^\d{4}$")
    day_first = second.str.contains("[a-z]") | (first.str.contains(r"\d") & (order == "dmy"))
    year = pl.when(year_first).then(first).otherwise(third)
    month = pl.when(year_first | day_first).then(second).otherwise(first)
    day = pl.when(year_first).then(third).when(day_first).then(first).otherwise(second)
    year = year.str.replace(r"^([0-5]\d)$", "20${1}").str.replace(r"^(\d\d)$", "19${1}")
    month = month.str.slice(0, 3).replace(_MONTHS).str.zfill(2)
    written = pl.concat_str(year.str.extract(r"^(\d{4})$"), month, day.str.zfill(2), separator="-")

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64).fill_null(0)

    on_a_clock_face = number("hour") % 12 + 12 * (pl.col("half") == "pm")
    hours = pl.coalesce(on_a_clock_face, number("hour"))
    zone = (60 * number("zone_hour") + number("zone_minute")) * (
        1 - 2 * pl.col("sign").eq_missing("-").cast(pl.Int8)
    )
    seconds = 60 * (60 * hours + number("minute") - zone) + number("seconds")
    midnight = written.str.to_date("%Y-%m-%d", strict=False).cast(pl.Datetime("us"))
    return midnight + pl.duration(microseconds=(1e6 * seconds).cast(pl.Int64))


def _choose(
    cells: pl.Series, distinct: pl.Series, readings: dict[str, pl.Series], preferred: str
) -> Reading:
    best = min(readings, key=lambda name: (readings[name].null_count(), name != preferred))
    one, other = readings.values()
    settled = one.null_count() != other.null_count()
    differing = distinct.filter(one != other)
    ambiguous = None if settled or differing.is_empty() else differing[0]
    values = readings[best].fill_null(one).fill_null(other)  # some cells allow one spelling only
    return Reading(_spread(cells, distinct, values), best, settled, ambiguous)
