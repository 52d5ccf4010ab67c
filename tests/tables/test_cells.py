from datetime import date, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewlabel.tables._cells import read_dates, read_numbers, text_kind


@pytest.mark.parametrize(
    "cells",
    [
        ["1234.5", "-2", "0.25"],
        ["1,234.5", "(2)", ".25"],
        ["1.234,5", "2-", "0,25"],
        ["1\xa0234,5", "\N{MINUS SIGN}2", "0,25"],
        ["1'234.50", " -2 ", "2.5E-1"],
        ["$1,234.50", "-$2", "$0.25"],
        ["1234,5 €", "-2 €", "0,25 €"],
        ["1234.5 kg", "-2kg", "0.25 kg"],
        ["\uff11\uff12\uff13\uff14.\uff15", "-2", "0.25"],
    ],
)
def test_spellings_of_numbers(cells):
    column = pl.Series([*cells, "n/a", "#DIV/0!", None])
    assert text_kind(column) == "number"
    assert read_numbers(column).values.to_list() == [1234.5, -2, 0.25, None, None, None]


@given(st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=8), st.booleans())
def test_any_amount_is_read_with_either_mark(cents, with_commas):
    cells = [f"{amount / 100:,.2f}" for amount in cents]
    if with_commas:
        cells = [cell.translate(str.maketrans(".,", ",.")) for cell in cells]
    assert read_numbers(pl.Series(cells)).values.to_list() == [amount / 100 for amount in cents]


def test_a_number_that_either_mark_fits_is_ambiguous():
    cells = pl.Series(["1,234", "12"])
    assert read_numbers(cells).ambiguous == "1,234"
    assert read_numbers(cells, ".").values.to_list() == [1234, 12]
    assert read_numbers(cells, ",").values.to_list() == [1.234, 12]


@given(
    st.lists(st.dates(date(1961, 1, 1), date(2059, 1, 1)), max_size=5),
    st.sampled_from(
        "%Y-%m-%d|%Y/%m/%d|%d/%m/%Y|%m/%d/%y|%d.%m.%Y|%d %b %Y|%d-%b-%y|%A, %B %d, %Y".split("|")  # noqa: SIM905
    ),
)
def test_spellings_of_dates(days, spelling):
    days = [date(2024, 1, 31), *days]
    cells = pl.Series([day.strftime(spelling) for day in days])
    assert text_kind(cells) == "date"
    assert read_dates(cells).values.dt.date().to_list() == days


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31T13:05:00Z",
        "2024-01-31 18:35:00.0+05:30",
        "1/31/2024 1:05 PM",
        "2024-01-31T08:05-05",
    ],
)
def test_times_of_day_are_read_in_utc(cell):
    assert read_dates(pl.Series([cell])).values.item() == datetime(2024, 1, 31, 13, 5)


@pytest.mark.parametrize(
    "cells",
    [["01234", "10115"], ["1234567890123456789", "2"], ["1.2.10", "1.3.11"], ["0", "1", "2", "3+"]],
)
def test_codes_are_neither_numbers_nor_dates(cells):
    assert text_kind(pl.Series(cells)) is None
