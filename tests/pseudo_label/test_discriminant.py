import numpy as np
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal
from sklearn.naive_bayes import MultinomialNB

from fewlabel import SelfTraining
from fewlabel.core import normalize_rows
from fewlabel.pseudo_label._discriminant import Discriminant
from fewlabel.pseudo_label._encoding import Standardizing, WordWeighting, choose_encoding


def test_equals_bayes_rule_under_the_shrunken_covariance():
    X, y = np.random.default_rng(0).normal(size=(20, 4)), np.repeat([0, 1], [8, 12])
    means = np.array([X[:8].mean(axis=0), X[8:].mean(axis=0)])
    imagined = 2 + 1  # the root of the width, and a twentieth of the rows
    covariance = ((X - means[y]).T @ (X - means[y]) + imagined * np.eye(4)) / (20 + imagined)
    densities = np.array([multivariate_normal(mean, covariance).pdf(X) for mean in means]).T
    assert_allclose(Discriminant().fit(X, y).predict_proba(X), normalize_rows(densities * [8, 12]))


def test_on_words_of_even_classes_it_is_naive_bayes(topics):
    X, _, truth = topics()
    expected = MultinomialNB(alpha=0.1).fit(X, truth).predict_proba(X)
    assert_allclose(Discriminant(words=True).fit(X, truth).predict_proba(X), expected, atol=1e-10)


def test_words_are_told_by_content_and_not_by_storage():
    words = sp.random(40, 600, density=0.02, format="csr", random_state=0)
    for X in (words, words.toarray()):
        assert isinstance(choose_encoding(X), WordWeighting)
        assert isinstance(choose_encoding(-X), Standardizing)
        assert_allclose(choose_encoding(X).apply(X).power(2).sum(axis=1), 1)


def test_units_of_columns_do_not_matter(digits):
    X, y, _ = digits
    model = SelfTraining(random_state=0)
    units = np.random.default_rng(0).lognormal(sigma=4, size=X.shape[1])
    assert_array_equal(model.fit_predict(X * units + 1000 * units, y), model.fit_predict(X, y))
