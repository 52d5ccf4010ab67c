import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_digits
from sklearn.ensemble import StackingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.semi_supervised import SelfTrainingClassifier

from fewlabel import NaiveBayesEM, SelfTraining


@pytest.mark.parametrize("settings", [{"threshold": 0.99}, {"criterion": "k_best", "k_best": 7}])
def test_agrees_with_scikit_learn(topics, settings):
    X, y, _ = topics(3, strength=0.4)
    ours = SelfTraining(MultinomialNB(), max_iter=10, **settings).fit(X, y)
    theirs = SelfTrainingClassifier(MultinomialNB(), **settings).fit(X, y)
    assert_array_equal(ours.labeled_iter_, theirs.labeled_iter_)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-10)


def test_a_threshold_that_adds_nothing_gives_the_labels_only_model_and_says_so(topics):
    X, y, _ = topics()
    model = SelfTraining(LogisticRegression(), threshold=1.0).fit(X, y)
    expected = LogisticRegression().fit(X[y != -1], y[y != -1]).predict_proba(X)
    assert_allclose(model.predict_proba(X), expected)
    assert "labels-only" in model.history_.stop_reason


def test_quotas_are_kept_by_class(topics):
    X, y, _ = topics()
    names = np.array(["a", "b", None])[y]
    model = SelfTraining(MultinomialNB(), per_class={"b": 1, "a": 3}, max_iter=5).fit(X, names)
    assert_array_equal(model.estimators_[0].class_count_, [4 + 15, 4 + 5])
    assert model.history_["n_added"] == [4] * 5


def test_curriculum_takes_growing_shares(topics):
    X, y, _ = topics(n=108)
    model = SelfTraining(criterion="curriculum", step=0.25).fit(X, y)
    assert model.history_["lesson_sizes"] == [[25], [50], [75], [100], [100]]


def test_the_record_shows_what_the_pool_allowed(topics):
    X, y, _ = topics()
    added = {
        size: SelfTraining(k_best=20, pool_size=size, max_iter=None).fit(X, y).history_
        for size in (5, 75)
    }
    assert (added[5][0]["n_added"], added[75][0]["n_added"]) == (5, 20)
    assert sum(added[5]["n_added"]) == sum(added[75]["n_added"]) == 292
    assert added[5].stop_reason == "every row is labeled"


def test_self_trained_logistic_regression_gains_on_digits():
    X, truth = load_digits(return_X_y=True)
    y = np.where(np.arange(len(X)) < 50, truth, -1)
    model = SelfTraining(LogisticRegression(), random_state=0)
    taught = model.fit(X / 16, y).score(X / 16, truth)
    assert taught > model.set_params(max_iter=0).fit(X / 16, y).score(X / 16, truth)


@pytest.mark.parametrize(
    "estimator",
    [
        RidgeClassifier(alpha=30),
        make_pipeline(SelectKBest(chi2, k=30), MultinomialNB()),
        StackingClassifier([("a", MultinomialNB()), ("b", RidgeClassifier())], cv=2),
        NaiveBayesEM(),
    ],
    ids=["margins", "pipeline", "stacking", "semi-supervised"],
)
def test_wraps_any_classifier(topics, estimator):
    X, y, truth = topics(labels_a_class=10)
    model = SelfTraining(estimator, max_iter=2, random_state=0).fit(X, y)
    assert model.history_[0]["n_added"] > 0
    assert model.score(X, truth) > 0.85
    assert_array_equal(model.estimators_[0].classes_, [0, 1])
    assert not hasattr(estimator, "classes_")


def test_frames_and_texts_reach_the_classifier_intact(frames):
    texts, y = ["red apple", "blue sky", "apple pie", "sky high"], ["fruit", "air", None, None]
    expected = ["fruit", "air"] * 2
    words = make_pipeline(CountVectorizer(), MultinomialNB())
    assert SelfTraining(words).fit_predict(texts, y).tolist() == expected
    by_name = make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"])), MultinomialNB())
    frame = frames.DataFrame({"text": texts, "kind": ["x", "y", "x", "y"]})
    assert SelfTraining(by_name).fit_predict(frame, y).tolist() == expected


def test_sample_weights_stay_with_their_rows(topics):
    X, y, truth = topics(strength=2)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    model = SelfTraining(MultinomialNB(), threshold=0).fit(X, y, sample_weight=weights)
    expected = MultinomialNB().fit(X, truth, sample_weight=weights)
    assert_allclose(model.estimators_[0].feature_count_, expected.feature_count_)


def test_errors_name_their_cause(topics):
    X, y, _ = topics(labels_a_class=1)
    with pytest.raises(ValueError, match="Too few labels"):
        SelfTraining(KNeighborsClassifier(5)).fit(X, y)
    with pytest.raises(ValueError, match=r"per_class has the keys \[0, 2\]"):
        SelfTraining(per_class={0: 1, 2: 1}).fit(X, y)
    with pytest.raises(ValueError, match="per_class must hold numbers of rows"):
        SelfTraining(per_class={0: 1, 1: 0.5}).fit(X, y)
