import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from fewlabel.pseudo_label import Classroom, Lesson, on_algorithms
from fewlabel.pseudo_label._judging import Bounds, cross_validate, worth


@given(st.integers(0, 30), st.integers(1, 30))
def test_bounds_are_wilsons(hits, misses):
    expected = binomtest(hits, hits + misses).proportion_ci(method="wilson")
    assert Bounds.of(hits, hits + misses) == pytest.approx(tuple(expected), abs=1e-6)


def test_worth_of_noisy_rows():
    assert [worth(100, wrong) for wrong in (0, 25, 50, 90)] == [100, 25, 0, 0]


def test_random_labels_score_near_chance_and_the_learners_are_left_alone():
    X, codes = np.random.default_rng(0).normal(size=(201, 100)), np.r_[np.arange(200) % 2, 2]
    room = Classroom(X, codes, None, np.random.RandomState(0))
    room.learners = on_algorithms(room, [DecisionTreeClassifier(), LogisticRegression()])
    for learner in room.learners:
        learner.learn(Lesson())
    tested, hits = cross_validate(room, 4)
    assert tested.tolist() == list(range(200))
    assert hits.mean(axis=1) == pytest.approx(0.5, abs=0.1)
    assert all(learner.estimator.score(X, codes) > 0.8 for learner in room.learners)
