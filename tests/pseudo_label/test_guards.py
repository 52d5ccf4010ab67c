import itertools

import numpy as np
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier

from fewlabel import CoTraining
from fewlabel.pseudo_label import (
    Classroom,
    Lesson,
    PseudoLabelClassifier,
    deferring_to_labels,
    keeping_shares,
    on_algorithms,
    until_alike,
)


class Scripted(PseudoLabelClassifier):
    """Any rule on any classifiers."""

    def __init__(self, estimator, rule, max_iter=30, random_state=0):
        self.estimator, self.rule = estimator, rule
        self.max_iter, self.random_state = max_iter, random_state

    _parameter_constraints = {"estimator": [list], "rule": [callable]}

    def recruit(self, room):
        return on_algorithms(room, self.estimator)

    def teach(self, room):
        return self.rule(room)


def test_identical_learners_stop_at_once(topics):
    model = CoTraining(MultinomialNB(), [slice(None)] * 2, min_disagreement=0.01)
    history = model.fit(*topics()[:2]).history_
    assert history["n_added"] == history["disagreement"] == [0]
    assert history.stop_reason.startswith("the learners no longer differ")


def test_learners_that_stay_apart_stop_after_the_patience(topics):
    def rule(room):
        return until_alike(room, itertools.repeat([None, None]), patience=3)

    model = Scripted([MultinomialNB(), GaussianNB()], rule).fit(*topics()[:2])
    assert model.n_iter_ == 4
    assert model.history_.stop_reason.startswith("the learners have stopped converging")


def test_wrong_lessons_are_weakened_until_the_labels_fit_and_right_ones_are_not(topics):
    X, y, truth = topics(labels_a_class=10, strength=1)

    def fit(estimator, labels):
        lessons = [[Lesson(np.arange(20, 300), labels[20:])]]
        return Scripted([estimator], lambda room: deferring_to_labels(room, iter(lessons))).fit(
            X, y
        )

    assert fit(MultinomialNB(), truth).history_[-1]["trust"] == 1
    for estimator in (MultinomialNB(), KNeighborsClassifier(3)):
        model = fit(estimator, 1 - truth)
        assert model.history_[-1]["trust"] < 0.1
        assert model.score(X, y) == 1


def test_no_class_swamps_the_others():
    codes = np.r_[np.repeat([0, 1], 10), np.full(1090, -1)]
    room = Classroom(np.zeros((1110, 1)), codes, None, np.random.RandomState(0))
    lesson = Lesson(room.unlabeled, np.repeat([0, 1], [1000, 90]))
    thinned, untouched = next(keeping_shares(room, iter([[lesson, None]])))
    many, few = np.bincount(thinned.labels)
    assert 110 < many < 170  # class 1 grows tenfold, so class 0 may grow by about 140 rows
    assert (few, untouched) == (90, None)
