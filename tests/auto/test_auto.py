import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs, make_moons

from fewlabel import AutoClassifier, CoTraining, LabelSpreading
from fewlabel.auto import Assessed, _sample


def fit(X, y, **options):
    return AutoClassifier(random_state=0, **options).fit(X, y)


def keep_first(truth, n):
    return np.where(np.arange(len(truth)) < n, truth, -1)


def accuracy(model, y, truth):
    return np.mean(model.transduction_[y == -1] == truth[y == -1])


def blobs(n=400, centers=3, spread=1.0):
    return make_blobs(n, centers=8 * np.eye(5)[:centers], cluster_std=spread, random_state=0)


def test_unlabeled_rows_help_where_they_can_and_it_says_so():
    rng, truth = np.random.default_rng(0), np.arange(1000) % 2
    X, y = rng.normal(size=(1000, 15)) * (1 + 1.5 * truth[:, None]), keep_first(truth, 16)
    model = fit(X, y)
    said = model.assessment_
    assert 0.93 < accuracy(model, y, truth) <= said.high
    assert said.baseline_accuracy < said.accuracy
    assert said.helped == "yes"
    assert_allclose(sum(each.weight for each in said.candidates.values()), 1, rtol=1e-5)


def test_random_labels_are_estimated_near_chance():
    draws = (np.random.default_rng(seed).integers(2, size=200) for seed in range(5))
    found = [fit(blobs(200)[0], keep_first(labels, 80)).assessment_ for labels in draws]
    assert np.mean([said.accuracy for said in found]) < 0.6
    assert sum("Always answering" in str(said) for said in found) >= 4


def test_missing_cells_in_new_rows_and_in_a_sparse_matrix():
    X, truth = blobs(120)
    X, y = X + 100 * np.eye(5)[4], keep_first(truth, 20)
    gappy = np.where(np.arange(5) == 4, np.nan, X)
    assert fit(X, y).score(gappy, truth) > 0.98
    assert accuracy(fit(sp.csr_array(gappy), y), y, truth) > 0.98


@pytest.mark.parametrize("X", [pl.LazyFrame({"a": [1, 2]}), [{"a": 1}, {"a": 2}]])
def test_rows_that_are_no_table_yet_get_advice(X):
    with pytest.raises(TypeError, match="Make a data frame"):
        fit(X, [0, 1])


def test_repeated_rows_do_not_inflate_the_estimate():
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(330, 4)), rng.integers(2, size=30)
    X, y = np.vstack([X[:30], X[:30], X]), np.r_[np.tile(labels, 3), np.full(300, -1)]
    said = fit(X, y).assessment_
    assert said.accuracy < 0.68
    assert any("60 labeled rows as copies" in text for text in said.cautions)


def test_a_class_without_labels_comes_out_unsure():
    X, truth = blobs()
    model = fit(X, np.where(truth == 2, -1, keep_first(truth, 45)))
    assert np.mean(model.status_[truth == 2] == "unsure") > 0.95
    assert np.mean(model.status_[truth != 2] == "unsure") < 0.05
    assert any("A class may be missing" in text for text in model.assessment_.cautions)
    assert model.assessment_.low < np.mean(truth != 2)


def test_a_wrong_label_is_doubted_and_kept():
    X, truth = blobs()
    y = keep_first(truth, 45)
    y[7] = (y[7] + 1) % 3
    model = fit(X, y)
    assert_array_equal(np.flatnonzero(model.status_ == "doubted"), [7])
    assert model.transduction_[7] == y[7]
    assert accuracy(model, y, truth) > 0.98


def test_labels_from_the_top_of_a_sorted_file_bring_a_caution():
    X = np.random.default_rng(0).normal(size=(500, 3))
    truth, order = (X[:, 1] > 0).astype(int), X[:, 0].argsort()
    caution = "The labeled rows differ from the others"
    assert caution in str(fit(X[order], keep_first(truth[order], 30)).assessment_)
    assert caution not in str(fit(X, keep_first(truth, 30)).assessment_)


@pytest.mark.parametrize(("gap", "is_found"), [(5, True), (0, False)])
def test_a_rare_class_is_found_or_shown_to_be_missed(gap, is_found):
    truth = (np.arange(1000) % 20 == 0).astype(int)
    X = np.random.default_rng(0).normal(size=(1000, 4)) + gap * truth[:, None] / 2
    model = fit(X, keep_first(truth, 100))
    assert (model.transduction_[100:][truth[100:] == 1].mean() > 0.8) == is_found
    assert (model.assessment_.balanced_accuracy > 0.75) == is_found
    assert ("Always answering 0" in str(model.assessment_)) != is_found


def test_one_label_a_class_gives_labels_but_no_estimate():
    X, truth = blobs()
    y = np.full(len(X), -1)
    y[np.unique(truth, return_index=True)[1]] = [0, 1, 2]
    model = fit(X, y)
    assert accuracy(model, y, truth) > 0.98
    assert np.isnan([model.assessment_.accuracy, model.assessment_.low]).all()
    assert "cannot be estimated" in model.assessment_.verdict


def test_no_unlabeled_rows():
    said = fit(*blobs(60)).assessment_
    assert said.baseline_accuracy == said.accuracy > 0.9
    assert said.helped == "no"


def test_rows_beyond_the_sample_and_new_rows_are_as_accurate(monkeypatch):
    monkeypatch.setattr(_sample, "MOST_UNLABELED", 300)
    X, truth = make_moons(1500, noise=0.08, random_state=0)
    y = keep_first(truth[:1000], 40)
    model = fit(X[:1000], y)
    assert accuracy(model, y, truth[:1000]) > 0.97
    assert model.score(X[1000:], truth[1000:]) > 0.97
    assert model.judge([[0, 1], [50, 50]]).status.tolist() == ["predicted", "unsure"]


def test_units_do_not_matter():
    X, truth = blobs(200, spread=4)
    y = keep_first(truth, 20)
    first, second = fit(X, y), fit(X * [1e-6, 1, 1e6, 3, 1] + 1e3 * np.arange(5), y)
    assert np.mean(first.transduction_ == second.transduction_) > 0.99


def make_table(n=200):
    rng, truth = np.random.default_rng(0), np.arange(n) % 2
    topics = [["goal", "match", "team", "coach"], ["vote", "party", "law", "senate"]]
    filler = [f"word{i}" for i in range(40)]
    texts = [" ".join([*rng.choice(topics[c], 3), *rng.choice(filler, 4)]) for c in truth]
    size = [None if rng.random() < 0.1 else rng.normal(3 * c) for c in truth]
    return {"text": texts, "size": size, "town": rng.choice(["Oslo", "Rome"], n).tolist()}, truth


def test_a_raw_table_with_text_gets_a_view_for_it(frames):
    columns, truth = make_table()
    table, y = frames.DataFrame(columns), keep_first(truth, 12)
    model = fit(table, y)
    assert accuracy(model, y, truth) > 0.95
    assert {"co-training", "linear, on the words of 'text'"} <= set(model.assessment_.candidates)
    assert model.score(table[["town", "size", "text"]], truth) > 0.95


def test_a_list_of_texts():
    columns, truth = make_table()
    model = fit(columns["text"], keep_first(truth, 10))
    assert model.predict(["the coach and his team", "a vote on the law"]).tolist() == [0, 1]


def test_a_bad_view_is_named():
    columns, truth = make_table()
    with pytest.raises(ValueError, match=r"views\[1\].*'sise'.*'size'"):
        fit(pl.DataFrame(columns), keep_first(truth, 10), views=["text", ["sise"]])


def test_too_many_classes_are_refused():
    with pytest.raises(ValueError, match="1,001 classes, and the limit is 1,000"):
        fit(np.zeros((1001, 2)), np.arange(1001))


def test_assessed_keeps_its_estimators_labels():
    X, truth = blobs(spread=4)
    y = keep_first(truth, 60)
    model = Assessed(LabelSpreading(), random_state=0).fit(X, y)
    assert_array_equal(model.transduction_, LabelSpreading().fit_predict(X, y))
    assert model.assessment_.low < accuracy(model, y, truth) < model.assessment_.high
    assert_allclose(model.confidence_[y == -1].mean(), model.assessment_.accuracy, atol=0.03)


def test_assessed_turns_named_views_into_encoded_columns():
    columns, truth = make_table()
    model = Assessed(CoTraining(), ["text", ["size", "town"]], random_state=0)
    model.fit(pl.DataFrame(columns), keep_first(truth, 12))
    assert_array_equal(model.estimator_.views[0], model.encoder_.output_columns(["text"]))
    assert model.score(pl.DataFrame(columns), truth) > 0.9
