import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewlabel.core import labels_to_score, read_labels


@pytest.mark.parametrize(
    "y",
    [
        *(["b", blank, "a"] for blank in (None, np.nan, pd.NA, pd.NaT, "", " ", -1, "-1")),
        np.array(["b", np.nan, "a"]),
        np.array(["b", -1, "a"]),
        *(pd.Series(["b", None, "a"], dtype=kind) for kind in (object, "string", "category")),
        np.ma.masked_equal(["b", "?", "a"], "?"),
        pd.Series(["b", -1, "a"]),
        pd.Series(["b", "", "a"], index=[7, 3, 5]),
        pd.Categorical(["b", None, "a"], categories=["unused", "b", "a"]),
        *(pl.Series(["b", None, "a"], dtype=kind) for kind in (pl.String, pl.Categorical)),
    ],
)
def test_every_mark_of_a_blank(y):
    classes, codes = read_labels(y)
    assert classes.tolist() == ["a", "b"]
    assert codes.tolist() == [1, -1, 0]


@pytest.mark.parametrize(
    ("y", "kind"),
    [
        ([6, None, 5], "i"),
        (np.array([6, -1, 5]), "i"),
        (pd.Series([6, None, 5], dtype="Int64"), "i"),
        (pl.Series([6, None, 5]), "i"),
        (pl.Series([6.0, np.nan, 5.0]), "f"),
        ([True, None, False], "b"),
        (pl.Series([True, None, False]), "b"),
        (pd.Series([True, None, False], dtype="boolean"), "b"),
    ],
)
def test_classes_keep_their_type(y, kind):
    classes, codes = read_labels(y)
    assert classes.dtype.kind == kind
    assert codes.tolist() == [1, -1, 0]


def test_minus_one_is_a_class_beside_other_blanks():
    classes, codes = read_labels([-1, 1, np.nan, np.nan])
    assert classes.tolist() == [-1, 1]
    assert codes.tolist() == [0, 1, -1, -1]


def test_minus_one_is_a_class_beside_one_other_with_a_warning():
    with pytest.warns(UserWarning, match="No row is unlabeled"):
        assert read_labels([-1, 1, -1, 1]).codes.tolist() == [0, 1, 0, 1]


def test_fitted_classes_settle_minus_one():
    assert read_labels([-1, 0, 1], np.array([-1, 0, 1])).codes.tolist() == [0, 1, 2]
    assert read_labels([-1, 0], np.array([0, 1])).codes.tolist() == [-1, 0]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([None, ""], "no labels"),
        ([-1, -1], "no labels"),
        ([], "no labels"),
        (["a", None], "one class, 'a'"),
        (["a", "b", "-1", None], "both blanks and -1"),
        (["a", 2, None], "only text or only numbers"),
        ([0.5, 1.5], "continuous"),
    ],
)
def test_errors(y, message):
    with pytest.raises(ValueError, match=message):
        read_labels(y)


@given(st.lists(st.none() | st.integers(-3, 3)))
def test_codes_spell_the_labels_again(cells):
    y = [*cells, 8, 9, None]
    classes, codes = read_labels(y)
    assert [None if code == -1 else classes[code] for code in codes] == y


def test_empty_bytes_are_blank():
    assert read_labels(np.array([b"b", b"", b"a"])).codes.tolist() == [1, -1, 0]


def test_numbers_are_not_scored_against_text():
    with pytest.raises(ValueError, match=r"labels like 0.*classes are like '0'"):
        labels_to_score([0, 1], np.array(["0", "1"]))
