import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier

from fewlabel import CoEM

HALVES = [slice(0, 20), slice(20, 40)]


def test_matches_the_alternation_written_out(topics):
    X, y, _ = topics(strength=0.3)
    labels = np.eye(2)[y] * (y != -1)[:, None]
    for view in (HALVES * 3)[:5]:
        words = labels.T @ X[:, view] + 1
        odds = labels.sum(0) * np.exp(X[:, view] @ np.log(words / words.sum(1)[:, None]).T)
        expected = odds / odds.sum(axis=1, keepdims=True)
        labels[y == -1] = expected[y == -1]
    model = CoEM(MultinomialNB(), HALVES, safeguard=False, tol=0, max_iter=4).fit(X, y)
    assert_allclose(model.predict_proba_views(X)[0], expected)


@pytest.mark.parametrize("estimator", [None, ComplementNB(), KNeighborsClassifier(3)])
def test_unlabeled_rows_help(topics, estimator):
    X, y, truth = topics(n=600, labels_a_class=3)
    model = CoEM(estimator, HALVES, max_iter=6, random_state=0)
    assert model.fit(X, y).score(X, truth) > model.set_params(max_iter=0).fit(X, y).score(X, truth)


def test_stops_when_the_soft_labels_settle(topics):
    history = CoEM(MultinomialNB(), HALVES).fit(*topics()[:2]).history_
    assert history.stop_reason == "the soft labels have settled"
    assert history[-1]["change"] <= 1e-3 < history[-2]["change"]
