"""What a wrapper hands to the user's classifier."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from fewlabel import DemocraticCoLearning, SelfTraining

X = np.random.default_rng(0).normal(size=(30, 2))


@pytest.mark.parametrize("classes", [[1, 2], ["a", "b"]])
@pytest.mark.parametrize("several", [False, True])
def test_class_weight_names_the_users_classes(classes, several):
    base = make_pipeline(StandardScaler(), LogisticRegression(class_weight={classes[0]: 9}))
    model = DemocraticCoLearning([base] * 3) if several else SelfTraining(base)
    before, labels = repr(model), classes * 10
    model.set_params(max_iter=0).fit(X, labels + [None] * 10)
    assert repr(model.set_params(max_iter=type(model)().max_iter)) == before
    assert_allclose(model.predict_proba(X), base.fit(X[:20], labels).predict_proba(X))


@pytest.mark.parametrize(
    ("base", "message"),
    [
        (LogisticRegression(class_weight={0: 2}), r"class_weight names \[0\]"),
        (make_pipeline(StandardScaler(), Ridge()), "Ridge is a regressor"),
    ],
)
def test_unfit_classifiers_are_refused(base, message):
    with pytest.raises(ValueError, match=message):
        SelfTraining(base).fit(X, ["a", "b", None] * 10)


@pytest.mark.parametrize(
    ("rows", "reader"),
    [
        ([["red", "wine"], ["sky"]], CountVectorizer(analyzer=list)),
        (
            [["red", 1.0], ["sky", 1.0]],
            make_column_transformer((OneHotEncoder(), [0]), remainder="passthrough"),
        ),
    ],
)
def test_lists_of_tokens_and_of_mixed_cells_arrive_intact(rows, reader):
    model = SelfTraining(make_pipeline(reader, MultinomialNB()))
    assert model.fit_predict(rows * 2, ["a", "b", None, None]).tolist() == ["a", "b"] * 2
