"""Each shortcut must find the model that the estimator's own fit finds."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.tree import DecisionTreeClassifier

from fewlabel.pseudo_label import Classroom, Learner, Lesson, SelfTraining
from fewlabel.pseudo_label._discriminant import Discriminant

CASES = [
    (MultinomialNB(alpha=0.3), sp.csr_matrix),
    (MultinomialNB(fit_prior=False), lambda X: X.astype(int)),
    (GaussianNB(), lambda X: X + 1e7),
    (LogisticRegression(C=0.1, tol=1e-9, max_iter=1000), np.asarray),
    (LogisticRegression(C=0.1, tol=1e-9, max_iter=1000), sp.csr_array),
    (DecisionTreeClassifier(), np.asarray),
    (DecisionTreeClassifier(), sp.csr_matrix),
    (Discriminant(), np.asarray),
    (Discriminant(words=True), sp.csr_array),
]


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(("estimator", "form"), CASES)
def test_growing_replaced_and_soft_lessons_match_a_fresh_fit(topics, estimator, form, n_classes):
    X, y, truth = topics(n_classes, n=120, strength=0.3)
    X, rng = form(X), np.random.RandomState(0)
    room = Classroom(X, y, None, rng)
    fast = room.enroll(estimator)
    assert type(fast) is not Learner
    plain = Learner(clone(fast.estimator), X, n_classes)
    plain.give(fast.given)

    whole = Lesson(room.unlabeled, truth[room.unlabeled])
    weighted = Lesson(whole.rows, whole.labels, rng.uniform(0.1, 2, len(whole)))
    soft = Lesson(whole.rows, rng.dirichlet(np.full(n_classes, 9), len(whole)))
    for lesson in (whole[:20], whole[:50], whole, weighted[30:], soft):
        fast.learn(lesson)
        plain.learn(lesson)
        expected = plain.estimator.predict_proba(X)
        assert_allclose(fast.probabilities(whole.rows[:9]), expected[whole.rows[:9]], atol=1e-4)
        assert_allclose(fast.probabilities(), expected, atol=1e-4)
        assert_allclose(fast.estimator.predict_proba(X), expected, atol=1e-4)
        assert_array_equal(fast.votes(), fast.probabilities().argmax(axis=1))


@pytest.mark.parametrize("estimator", [MultinomialNB(), GaussianNB(), LogisticRegression(), None])
def test_a_class_that_a_sample_lacks_gets_no_probability(topics, estimator):
    X, y, _ = topics(3)
    room = Classroom(X, y, None, np.random.RandomState(0))
    learner = room.enroll(estimator, sample=np.flatnonzero(np.isin(y, [0, 2])))
    learner.learn(Lesson())
    assert_allclose(learner.probabilities().sum(axis=1), 1)
    assert set(learner.votes()) == {0, 2}


def test_settings_that_a_shortcut_ignores_get_the_plain_learner(topics):
    X, y, _ = topics()
    room = Classroom(X, y, None, np.random.RandomState(0))
    for estimator in (
        LogisticRegression(class_weight="balanced"),
        LogisticRegression(fit_intercept=False),
        MultinomialNB(class_prior=[0.2, 0.8]),
        GaussianNB(priors=[0.2, 0.8]),
    ):
        assert type(room.enroll(estimator)) is Learner


@pytest.mark.parametrize(("bad", "message"), [(np.nan, "NaN"), (-1, "Negative")])
def test_a_bad_unlabeled_cell_is_still_refused(topics, bad, message):
    X, y, _ = topics()
    X[-1, 0] = bad
    with pytest.raises(ValueError, match=message):
        SelfTraining(MultinomialNB(), threshold=0).fit(X, y)


def test_bad_settings_are_still_refused(topics):
    with pytest.raises(ValueError, match="var_smoothing"):
        SelfTraining(GaussianNB(var_smoothing=-1)).fit(*topics()[:2])
