from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from fewlabel import TriTraining
from fewlabel.pseudo_label._tri_training import NoiseRecord


def test_first_lesson_at_a_tenth_wrong_keeps_four_rows():
    assert NoiseRecord().admit(Fraction(1, 10), 100) == 4


def test_no_error_takes_everything_and_then_freezes():
    record = NoiseRecord()
    assert [record.admit(Fraction(0), n) for n in (100, 200)] == [100, 0]


@given(st.lists(st.tuples(st.fractions(0, 1, max_denominator=40), st.integers(0, 500))))
def test_each_lesson_is_larger_and_holds_fewer_mistakes(offers):
    record, last = NoiseRecord(), None
    for error, offered in offers:
        if size := record.admit(error, offered):
            assert size <= offered and error < Fraction(1, 2)
            assert last is None or (size > last[0] and error * size < last[1])
            last = size, error * size


def test_trees_gain_and_predict_by_majority(digits):
    X, y, truth = digits
    model = TriTraining(DecisionTreeClassifier(), random_state=0).fit(X, y)
    one, two, three = (tree.predict(X) for tree in model.estimators_)
    decided = (one == two) | (one == three) | (two == three)
    assert_array_equal(model.predict(X)[decided], np.where(two == three, two, one)[decided])
    for tree, size in zip(model.estimators_, model.history_[-1]["lesson_sizes"], strict=True):
        assert tree.tree_.n_node_samples[0] == 50 + size
    assert model.score(X, truth) > model.set_params(max_iter=0).fit(X, y).score(X, truth)


def test_bootstraps_keep_every_class_and_lessons_stay_in_the_pool(topics):
    X, y, _ = topics(4, labels_a_class=1)
    model = TriTraining(LogisticRegression(), pool_size=40, random_state=0).fit(X, y)
    assert 0 < (model.labeled_iter_ > 0).sum() <= 40
    model.set_params(max_iter=0).fit(X, y)
    assert [len(each.classes_) for each in model.estimators_] == [4] * 3
