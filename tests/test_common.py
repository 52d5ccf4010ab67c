"""The estimator contract, for every public estimator."""

import inspect
import pickle
import re
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from numpydoc.docscrape import ClassDoc
from sklearn.base import clone, is_classifier
from sklearn.utils.estimator_checks import check_estimator

import fewlabel

NOT_CLASSIFIERS = {"LabeledKFold", "Report", "TableEncoder"}
NAMES = sorted({n for n in fewlabel.__all__ if n[0].isupper()} - NOT_CLASSIFIERS)


@pytest.fixture(params=NAMES)
def model(request):
    model = getattr(fewlabel, request.param)()
    return model.set_params(random_state=0) if "random_state" in model.get_params() else model


def make_topics(n_classes=3, n=90, seed=0):
    """Word counts, which suit every family: clusters, non-negative, and redundant columns."""
    rng = np.random.default_rng(seed)
    truth = np.arange(n) % n_classes
    favored = np.arange(8 * n_classes) % n_classes == truth[:, None]
    X = rng.poisson(np.where(favored, 3.0, 0.1)).astype(float)
    return X, np.where(np.arange(n) < 5 * n_classes, truth, -1), truth


def test_scikit_learn_checks(model):
    if "n_estimators" in model.get_params():
        model.set_params(n_estimators=20)  # the checks fit some 70 ensembles
    check_estimator(model, on_skip=None)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_fills_blanks_and_predicts_new_rows(model, n_classes):
    X, y, truth = make_topics(n_classes)
    filled = model.fit_predict(X, y)
    assert_array_equal(model.classes_, np.arange(n_classes))
    assert_array_equal(filled[y != -1], y[y != -1])
    assert_array_equal(filled[y == -1], model.label_distributions_[y == -1].argmax(axis=1))
    assert_allclose(model.label_distributions_.sum(axis=1), 1, rtol=1e-5)
    assert np.mean(filled == truth) > 0.75

    new, _, new_truth = make_topics(n_classes, seed=1)
    assert model.score(new, new_truth) > 0.75
    assert model.score(X, y) == model.score(X[y != -1], y[y != -1])

    new = np.vstack([new, np.zeros(X.shape[1]), np.full(X.shape[1], 1e6)])
    probabilities = model.predict_proba(new)
    assert (probabilities >= 0).all()
    assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-5)
    assert_array_equal(model.predict(new), probabilities.argmax(axis=1))


def test_result_does_not_depend_on_how_labels_are_written(model):
    X, y, _ = make_topics()
    expected = clone(model).fit(X, y).transduction_
    for classes, blank, container in [
        (["a", "b", "c"], None, pl.Series),
        ([-1, 5, 6], pd.NA, lambda cells: pd.Series(cells, dtype="Int64")),
    ]:
        filled = model.fit_predict(X, container([blank if c < 0 else classes[c] for c in y]))
        assert filled.tolist() == [classes[c] for c in expected]
        assert {type(value) for value in filled.tolist()} == {type(classes[0])}


def test_sparse_and_frames_match_dense(model):
    X, y, _ = make_topics()
    X *= np.random.default_rng(0).uniform(0.9, 1.1, X.shape)  # ties could break either way
    expected = clone(model).fit(X, y).transduction_
    for form in (sp.csr_matrix, sp.coo_array, pd.DataFrame, pl.DataFrame):
        assert_array_equal(model.fit_predict(form(X), y), expected)
        assert model.predict(form(X)).shape == y.shape


def test_new_rows_may_be_sparse_where_the_old_were_dense(model):
    X, y, _ = make_topics()
    X = X[:, :9]  # narrow enough for a k-d tree
    expected = model.fit(X, y).predict_proba(X)
    assert_allclose(model.predict_proba(sp.csr_array(X)), expected, atol=1e-4)


def test_wide_sparse_input_is_never_made_dense(model):
    X, y, _ = make_topics(n=600)
    X = sp.hstack([X, sp.random(600, 50_000, density=2e-4, random_state=0)], format="csr")
    clone(model).fit(X[:30, :24], y[:30])  # imports and compilation are not what is measured
    tracemalloc.start()
    try:
        model.fit(X, y).predict(X)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 4 * np.prod(X.shape)


def test_fit_is_repeatable_and_changes_nothing_it_was_given(model):
    X, y, _ = make_topics()
    X.flags.writeable = y.flags.writeable = False
    before = repr(model)
    first = model.fit(X, y).label_distributions_.copy()
    if "n_jobs" in model.get_params():
        assert_allclose(clone(model).set_params(n_jobs=2).fit(X, y).label_distributions_, first)
    assert_array_equal(model.fit(X, y).label_distributions_, first)
    assert repr(model) == before
    assert is_classifier(model)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


def test_one_label_a_class_or_no_blanks(model):
    X, _, truth = make_topics()
    for y in (np.where(np.arange(len(X)) < 3, truth, -1), truth):
        model.fit(X, y)
        assert np.isfinite(model.label_distributions_).all()
        assert_array_equal(model.transduction_[y != -1], y[y != -1])


def test_errors_name_their_cause(model):
    X, y, _ = make_topics()
    with pytest.raises(ValueError, match="no labels"):
        model.fit(X, np.full(len(X), np.nan))
    with pytest.raises(ValueError, match="one class"):
        model.fit(X, np.where(y == 0, "a", None))
    with pytest.raises(ValueError, match="90 rows and y has 15"):
        model.fit(X, y[:15])


def test_mixed_frame_works_or_the_column_is_named(model, frames):
    X, y, _ = make_topics()
    columns = {f"x{j}": column for j, column in enumerate(X.T)}
    frame = frames.DataFrame(columns | {"color": ["red", "blue"] * 45})
    try:
        model.fit(frame, y)
    except ValueError as error:
        assert "'color'" in str(error)
    else:
        assert model.predict(frame).shape == y.shape


def test_iterative_methods_report_their_rounds(model, capsys):
    X, y, _ = make_topics()
    if "verbose" in model.get_params():
        model.set_params(verbose=True).fit(X, y)
        assert type(model).__name__ in capsys.readouterr().err
        model.set_params(verbose=False)
    model.fit(X, y)
    assert capsys.readouterr() == ("", "")
    if "max_iter" in model.get_params():
        assert model.history_.stop_reason


def test_every_parameter_is_checked_and_documented(model):
    names = list(inspect.signature(type(model)).parameters)
    doc = ClassDoc(type(model))
    assert [parameter.name for parameter in doc["Parameters"]] == names
    assert doc["Examples"]
    for name in names:
        with pytest.raises(ValueError, match=re.escape(name)):
            clone(model).set_params(**{name: object()}).fit(*make_topics()[:2])


def test_too_many_classes_for_the_memory_are_refused_at_once(model, monkeypatch):
    monkeypatch.setattr("fewlabel.core._memory._free_bytes", lambda: 2e9)
    y = np.arange(200_000) % 3000
    with pytest.raises(MemoryError, match=r"200,000 rows for 3,000 classes needs 14\.4 GB"):
        model.fit(np.ones((len(y), 2)), y)


def test_repeated_entries_of_a_sparse_matrix_are_summed(model):
    X, y, _ = make_topics()
    once = sp.csr_array(X)
    twice = sp.csr_array((np.repeat(once.data / 2, 2), np.repeat(once.indices, 2), 2 * once.indptr))
    expected = clone(model).fit(once, y).label_distributions_
    assert_array_equal(model.fit(twice, y).label_distributions_, expected)
    assert twice.nnz == 2 * once.nnz
