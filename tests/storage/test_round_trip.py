"""What is saved comes back, and predicts exactly as it did."""

from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import SVC

import fewlabel
from fewlabel.storage._classes import MODULES, class_named, name_of

NAMES = [n for n in sorted(fewlabel.__all__) if hasattr(getattr(fewlabel, n), "fit_predict")]
INSIDE_OTHERS = {"ColumnTransformer", "FeatureUnion", "LabelBinarizer", "Pipeline"}
FOREIGN = [n for n in MODULES if n.startswith("sklearn.") and n.split(".")[1] not in INSIDE_OTHERS]


@pytest.mark.parametrize("kind", ["dense", "sparse"])
@pytest.mark.parametrize("name", NAMES)
def test_every_estimator_predicts_the_same(name, kind, cases, reload):
    model = cases.make_model(name).fit(*cases.make_rows(kind))
    loaded, new = reload(model), cases.new_rows(kind)
    assert repr(loaded) == repr(model)
    assert vars(loaded).keys() == vars(model).keys()
    assert_array_equal(loaded.predict_proba(new), model.predict_proba(new), strict=True)
    assert_array_equal(loaded.predict(new), model.predict(new), strict=True)


def test_every_candidate_of_the_blend_can_be_saved(cases, reload, monkeypatch):
    from fewlabel.auto import _auto

    def seat_all(panel, scorers, blended, groups, of=_auto.Committee.of):
        blended.weights = np.full(len(scorers), 1 / len(scorers))
        return of(panel, scorers, blended, groups)

    monkeypatch.setattr(_auto.Committee, "of", seat_all)
    model = fewlabel.AutoClassifier(random_state=0).fit(*cases.make_rows("table"))
    model.target_name_ = "species"
    loaded, new = reload(model), cases.new_rows("table")
    for ours, theirs in zip(loaded.judge(new), model.judge(new), strict=True):
        assert_array_equal(ours, theirs, strict=True)
    assert loaded.target_name_ == "species"
    assert loaded.assessment_ == model.assessment_


def test_index_of_many_points(reload):
    X = np.random.default_rng(0).normal(size=(6000, 3))
    model = fewlabel.LabelSpreading().fit(X, np.where(np.arange(6000) < 60, X[:, 0] > 0, -1))
    assert_array_equal(reload(model).predict_proba(X[:50] / 2), model.predict_proba(X[:50] / 2))


@pytest.mark.parametrize("name", FOREIGN)
def test_every_listed_part_of_scikit_learn(name, cases, reload):
    X, y = cases.make_rows("texts" if name.endswith("Vectorizer") else "dense", n=240)
    X, y = X[:60], y[:60]
    part = class_named(name)()
    if name == "sklearn.QuantileTransformer":
        part.set_params(n_quantiles=9)
    if "n_estimators" in part.get_params():
        part.set_params(n_estimators=3)
    loaded = reload(part.fit(X, y))
    methods = [m for m in ("predict", "predict_proba", "transform") if hasattr(part, m)]
    if not methods:
        assert_array_equal(loaded.labels_, part.labels_)
    for method in methods:
        ours, theirs = (getattr(each, method)(X) for each in (loaded, part))
        assert_array_equal(*(m.toarray() if sp.issparse(m) else m for m in (ours, theirs)))


def test_pipelines(cases, reload, tmp_path):
    X, y = cases.make_rows("table")
    by_column = make_column_transformer(
        (SimpleImputer(add_indicator=True), ["height"]),
        (OneHotEncoder(), ["soil"]),
        (make_union(TfidfVectorizer(stop_words=["a"]), CountVectorizer(binary=True)), "note"),
    )
    cached = make_pipeline(fewlabel.TableEncoder(), fewlabel.S3VM(), memory=str(tmp_path / "cache"))
    for model in (make_pipeline(by_column, fewlabel.SelfTraining(SVC())), cached):
        loaded = reload(model.fit(X.to_pandas(), y))
        assert_array_equal(loaded.predict_proba(X.to_pandas()), model.predict_proba(X.to_pandas()))
        assert loaded.memory is None


def test_loaded_model_fits_again_and_saves_again(cases, reload):
    X, y = cases.make_rows("dense")
    views = [slice(0, 3), pd.Index([3, 4, 5])]
    model = fewlabel.CoTraining(
        LogisticRegression(), views=views, random_state=np.random.RandomState(0)
    ).fit(X, y)
    expected = clone(model).fit(X, y).label_distributions_
    assert_array_equal(reload(reload(model)).fit(X, y).label_distributions_, expected)
    forest = cases.make_model("CoForest").fit(X, y)
    assert_array_equal(reload(reload(forest)).predict_proba(X), forest.predict_proba(X))


def test_row_results_are_kept_on_request_only(reload, path):
    X = np.random.default_rng(0).normal(size=(5000, 2))
    model = fewlabel.GaussianMixtureEM().fit(X, np.where(np.arange(5000) < 20, X[:, 0] > 0, -1))
    assert reload(model).label_distributions_.shape == (0, 2)
    assert path.stat().st_size < 5000
    assert len(model.transduction_) == 5000
    assert_array_equal(reload(model, row_results=True).transduction_, model.transduction_)


def carrying(value):
    model = fewlabel.NaiveBayesEM()
    model.value_ = value
    return model


LEAVES = st.one_of(st.none(), st.booleans(), st.integers(), st.floats(), st.text(), st.dates())
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(LEAVES, inner),
    max_leaves=8,
)


def test_plain_values_and_arrays_come_back_as_they_were(reload):
    dtypes = arrays.floating_dtypes(endianness="=") | arrays.unicode_string_dtypes(endianness="=")

    @given(VALUES, arrays.arrays(dtypes, arrays.array_shapes(min_dims=0, min_side=0)))
    def check(value, array):
        loaded, same, turned = reload(carrying([value, array, array.T])).value_
        assert repr(loaded) == repr(value)
        assert_array_equal(same, array, strict=True)
        assert_array_equal(turned, array.T, strict=True)
        assert same.flags.writeable

    check()


def test_rare_values(reload):
    cells = np.array([[date(2020, 1, 2), Decimal("1.50")], [datetime(2020, 1, 2, 3), None]])
    values = [cells, range(1, 9, 2), {3}, Path("a/b"), np.float32(2), np.str_(""), np.int8]
    assert repr(reload(carrying(values)).value_) == repr(values)


def test_what_cannot_be_saved_is_named_and_nothing_is_written(cases, path):
    class SelfTraining(fewlabel.SelfTraining):
        pass

    X, y = cases.make_rows("dense")
    path.write_text("earlier")
    for model, message in [
        (make_pipeline(FunctionTransformer(np.log1p), fewlabel.S3VM()), r"steps\.func is log1p"),
        (SelfTraining(), "of type SelfTraining"),
    ]:
        with pytest.raises(ValueError, match=message):
            fewlabel.save(model.fit(X, y), path)
    with pytest.raises(ValueError, match="not fitted"):
        fewlabel.save(fewlabel.S3VM(), path)
    with pytest.raises(ValueError, match="and then a path"):
        fewlabel.save(path, model)
    assert [file.read_text() for file in path.parent.iterdir()] == ["earlier"]


def test_every_listed_class_exists():
    assert [name_of(class_named(name)) for name in MODULES] == list(MODULES)
