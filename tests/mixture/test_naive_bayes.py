import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import MultinomialNB

from fewlabel import NaiveBayesEM

PLAIN = {"alpha": 1, "length": None, "n_bins": None, "class_shares": "free"}


def make_texts(n=300):
    """Two topics over 200 words, of which the first is in every text."""
    rng = np.random.default_rng(0)
    truth = np.arange(n) % 2
    X = rng.poisson(rng.gamma(2, 0.05, (2, 200))[truth]).astype(float)
    X[:, 0] += 2
    return X, np.where(np.arange(n) < 9, truth, -1), truth


@pytest.mark.parametrize("weight", [0, 0.3, 1])
def test_rounds_equal_refitting_scikit_learns_naive_bayes(weight):
    X, y, _ = make_texts()
    memberships = (y[:, None] == [0, 1]).astype(float)
    for _ in range(4):
        prior = (memberships.sum(axis=0) + 1) / (memberships.sum() + 2)
        expected = MultinomialNB(class_prior=prior)
        expected.fit(np.vstack([X, X]), np.repeat([0, 1], len(X)), memberships.T.ravel())
        memberships[y < 0] = weight * expected.predict_proba(X[y < 0])
    model = NaiveBayesEM(unlabeled_weight=weight, max_iter=3, tol=0, **PLAIN).fit(X, y)
    assert_allclose(model.feature_log_prob_, expected.feature_log_prob_)
    assert_allclose(model.predict_proba(X), expected.predict_proba(X))


def test_unlabeled_texts_help_and_common_words_stay_counts():
    X, y, truth = make_texts()
    for form in (X, TfidfTransformer().fit_transform(X)):
        model = NaiveBayesEM().fit(form, y)
        alone = NaiveBayesEM(unlabeled_weight=0).fit(form, y)
        assert len(model.binned_columns_) == 0
        assert model.score(form, truth) > alone.score(form, truth) + 0.05


def test_a_texts_length_does_not_matter():
    X, y, _ = make_texts()
    model = NaiveBayesEM(length="mean").fit(X, y)
    assert model.length_ == pytest.approx(X.sum(axis=1).mean())
    assert_allclose(model.predict_proba(7 * X), model.predict_proba(X))


def test_measurements_are_binned_whatever_their_units():
    _, y, truth = make_texts()
    X = np.random.default_rng(0).normal(size=(len(y), 6)) + 2 * truth[:, None]
    model = NaiveBayesEM().fit(X, y)
    assert model.score(X, truth) > 0.95
    rescaled = X * [1e-3, 1, 1e3, 1, 1, 1] + [0, 50, 0, -50, 0, 0]
    assert_array_equal(NaiveBayesEM().fit_predict(rescaled, y), model.transduction_)
    with pytest.raises(ValueError, match=r"Negative values.*n_bins"):
        NaiveBayesEM(n_bins=None).fit(X, y)
