import pickle
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.estimator_checks import check_estimator

from fewlabel import TableEncoder
from fewlabel.tables import LeftOutWarning

pytestmark = pytest.mark.filterwarnings("ignore::fewlabel.tables.LeftOutWarning")
N = 60


def make_columns():
    rng = np.random.default_rng(0)
    words = ["red", "car", "sun", "dog", "ran", "far", "big", "sky"]
    return {
        "size": [None if row % 10 == 0 else rng.normal() for row in range(N)],
        "color": [["red", "Green", "blue", None][row % 4] for row in range(N)],
        "member": [row % 3 == 0 for row in range(N)],
        "seen": [date(2024, 1, 1) + timedelta(int(days)) for days in rng.integers(200, size=N)],
        "note": [" ".join(rng.choice(words, 6)) for _ in range(N)],
    }


def test_scikit_learn_checks():
    check_estimator(TableEncoder(), on_skip=None)


def test_blocks_tile_the_output_and_know_their_columns(frames):
    encoder = TableEncoder()
    X = encoder.fit_transform(frames.DataFrame(make_columns()))
    assert [(b.column, b.kind, b.stop - b.start) for b in encoder.blocks_] == [
        ("size", "number", 2),
        ("color", "category", 4),
        ("member", "category", 1),
        ("seen", "date", 3),
        ("note", "words", 8),
    ]
    assert sp.issparse(X) and X.min() == 0 and X.shape[1] == len(encoder.get_feature_names_out())
    assert encoder.output_columns(["member", "size"]).tolist() == [0, 1, 6]
    assert encoder.output_columns(kinds=["words"]).tolist() == list(range(10, 18))
    with pytest.raises(ValueError, match="'colour'"):
        encoder.output_columns(["colour"])


def test_every_form_of_a_table_gives_one_matrix():
    columns = make_columns()
    del columns["note"]
    frame = pl.DataFrame(columns)
    expected = TableEncoder().fit_transform(frame)
    assert isinstance(expected, np.ndarray)
    for form in (
        pd.DataFrame(columns),
        pd.DataFrame(columns).convert_dtypes().astype({"color": "category", "seen": "M8[s]"}),
        frame.cast(pl.String),
        np.array(frame.rows(), dtype=object),
        frame.to_dicts(),
    ):
        assert_allclose(TableEncoder().fit_transform(form), expected, atol=1e-6)


def test_numbers_keep_their_units_only_among_numbers():
    assert TableEncoder().fit_transform([[1, 50], [3, None], [2, 70]])[:, 1].tolist() == [
        50,
        60,
        70,
    ]
    frame = pl.DataFrame(make_columns())
    in_other_units = frame.with_columns(pl.col("size") * 1e3 + 7)
    one, other = (
        TableEncoder().fit_transform(table).toarray() for table in (frame, in_other_units)
    )
    assert_allclose(one, other, atol=1e-6)


def test_float32_loses_nothing_far_from_zero():
    X = TableEncoder().fit_transform(
        np.array([[1e12, 1e300], [1e12 + 1, 2e300], [1e12 + 2, 3e300]])
    )
    assert_allclose(X / X.max(axis=0), [[0, 0], [0.5, 0.5], [1, 1]], atol=1e-6)


def test_useless_columns_are_left_out_and_named(frames):
    useless = {
        "row": list(range(N)),
        "ticket": [f"T-{row * 7919}" for row in range(N)],
        "customerID": [row * 7919 for row in range(N)],
        "country": ["NO"] * N,
        "fax": [None] * N,
    }
    kept = {"income": [row * 7919 for row in range(N)], "ramp": np.arange(N, dtype=float)}
    with pytest.warns(LeftOutWarning, match=r"'row', 'ticket', 'customerID' \(an identifier\)"):
        encoder = TableEncoder().fit(frames.DataFrame(useless | kept))
    assert list(encoder.left_out_) == list(useless)
    assert "row" not in TableEncoder({"row": "number"}).fit(frames.DataFrame(useless)).left_out_
    with pytest.raises(ValueError, match="No column is left"):
        TableEncoder().fit(frames.DataFrame(useless))


def test_a_column_written_with_the_labels_is_left_out(frames):
    y = ["a", "b"] * 10 + [None] * 200
    columns = {
        "reason": y,
        "only_for_a": [label if label == "a" else None for label in y],
        "stage": [label or "pending" for label in y],
        "rare_class": [1, None] * 10 + [1 if row % 20 == 0 else None for row in range(200)],
    }
    encoder = TableEncoder().fit(frames.DataFrame(columns), y)
    assert list(encoder.left_out_) == ["reason", "only_for_a", "stage"]


def test_new_rows_are_matched_by_name(frames):
    columns = make_columns()
    encoder = pickle.loads(pickle.dumps(TableEncoder().fit(frames.DataFrame(columns))))
    expected = encoder.transform(frames.DataFrame(columns)).toarray()
    shuffled = frames.DataFrame({"extra": range(N)} | dict(reversed(columns.items())))
    assert_array_equal(encoder.transform(shuffled).toarray(), expected)
    assert_array_equal(encoder.transform(shuffled[:1]).toarray(), expected[:1])

    unseen = {"size": [None], "color": ["mauve"], "member": [None], "seen": [None], "note": ["?"]}
    row = encoder.transform(frames.DataFrame(unseen)).toarray()[0]
    assert row[1:7].tolist() == [1, 0, 0, 0, 0, 0.5] and not row[10:].any()
    with pytest.raises(ValueError, match="lacks: 'size', 'seen'"):
        encoder.transform(shuffled[["color", "member", "note"]])
    with pytest.raises(ValueError, match="'size' held numbers"):
        encoder.transform(frames.DataFrame(columns | {"size": columns["note"]}))


def test_words_match_scikit_learns_tf_idf():
    texts = make_columns()["note"]
    expected = TfidfVectorizer(sublinear_tf=True).fit(texts)
    encoder = TableEncoder().fit(texts)
    order = [expected.vocabulary_[word] for word in encoder.blocks_[0].coder.words]
    X = encoder.transform(texts).toarray()
    assert_allclose(X, expected.transform(texts).toarray()[:, order], atol=1e-6)


def test_tokens_of_digits_stems_and_unspaced_scripts():
    words = (
        TableEncoder().fit(["Deliveries: CS537, 5 £", "東京都庁", "हिन्दी"]).blocks_[0].coder.words
    )
    assert {"deliveries", "deli*", "cs", "537", "###", "5", "£", "हिन्दी"} <= set(words)
    assert {"東", "東京", "京都", "都庁"} <= set(words)


@pytest.mark.parametrize("name", ["__index_level_0__", "__null_dask_index__"])
def test_a_stored_index_with_gaps_is_an_identifier(name):
    table = pl.DataFrame({name: np.arange(40) ** 2, "size": np.arange(40) % 7})
    with pytest.warns(LeftOutWarning):
        assert TableEncoder().fit(table).left_out_ == {name: "an identifier"}
