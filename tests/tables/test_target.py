import polars as pl
import pytest

from fewlabel.tables import LabelRule, count_spellings


def learn(cells, unlabeled=None):
    cells = pl.Series(cells)
    rule = LabelRule.learn("kind", count_spellings(cells), unlabeled)
    return rule, rule.apply(cells).to_list()


def test_spellings_of_one_class_are_merged_and_reported():
    rule, labels = learn(["Spam", "spam", "spam ", "ham.", "ham", " ", None])
    assert labels == ["spam", "spam", "spam", "ham", "ham", None, None]
    assert "'Spam', 'spam', 'spam ' were read as one class, 'spam'." in rule.notes
    assert learn(["1", "1.0", "2"])[1] == ["1", "1", "2"]


@pytest.mark.parametrize("mark", ["NA", "?", "-1", "n/a", "NULL", "#N/A", "unknown"])
def test_a_mark_is_a_blank_unless_the_user_says_otherwise(mark):
    rule, labels = learn(["a", "b", mark, mark])
    assert labels == ["a", "b", None, None]
    assert f"{mark!r} in 'kind' (2 rows) was read as no label" in rule.notes[0]
    assert learn(["a", "b", mark], [""])[1] == ["a", "b", mark]


@pytest.mark.parametrize("cells", [["EU", "AS", "NA"], ["a", "b", "-1"], ["0", "1", "-1", "-1"]])
def test_a_mark_beside_blanks_needs_the_option(cells):
    with pytest.raises(ValueError, match="--unlabeled"):
        learn([*cells, None])
    assert learn([*cells, None], [cells[-1]])[1][2:4] == [None, None]


def test_minus_one_can_be_a_class_and_types_are_kept():
    rule, labels = learn([-1, 1, None, None])
    assert labels == [-1, 1, None, None] and "was read as a class" in rule.notes[0]
    assert learn([0.0, 1.0, float("nan"), 1.0])[1] == [0, 1, None, 1]
    assert learn([0, 1, -1])[1] == [0, 1, None]
    assert learn([True, False, None])[1] == [True, False, None]


def test_a_likely_slip_is_pointed_out():
    assert "slip for 'spam'" in learn(["spam"] * 3 + ["ham"] * 3 + ["spma"])[0].notes[0]


@pytest.mark.parametrize(
    ("values", "n_rows", "looks"),
    [
        ([1.5, 2.25, 3.1, 4.0], 100, "a measurement"),
        ([age * 3 for age in range(15)], 100, "a measurement"),
        ([f"name {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"], 26, "an identifier"),
        ([f"C-{1000 + row}" for row in range(30)], 1000, "an identifier"),
    ],
)
def test_measurements_and_identifiers_are_refused(values, n_rows, looks):
    with pytest.raises(ValueError, match=looks):
        learn(values)[0].require_class_like("kind", n_rows)


@pytest.mark.parametrize("values", [list(range(77)), [0.5, 1.0, 1.5] * 4, [200, 404, 500]])
def test_many_or_oddly_numbered_classes_are_accepted(values):
    rule = learn(values)[0]
    rule.require_class_like("kind", 5000)
    assert len(rule.counts) == len(set(values))
