import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from fewlabel.pseudo_label import Classroom, Lesson
from fewlabel.pseudo_label._surest import accumulate, class_leads, surest


def two_classes(log_odds):
    return np.c_[np.zeros(len(log_odds)), log_odds]


@given(st.integers(2, 5), st.integers(0, 99))
def test_leads_are_over_the_best_other_class(n_classes, seed):
    logs = np.random.default_rng(seed).integers(4, size=(9, n_classes)).astype(float)
    expected = [logs[:, c] - np.delete(logs, c, axis=1).max(axis=1) for c in range(n_classes)]
    assert_allclose(class_leads(logs), expected)


def test_ranks_rows_whose_probabilities_are_all_exactly_one():
    picks = surest([two_classes([900, 2000, -800, -3000, 1000])], np.array([1, 1]))
    assert_array_equal([picks.rows, picks.labels], [[1, 3], [1, 0]])


def test_a_shared_pick_is_added_once_and_a_contested_one_not_at_all():
    picks = surest([two_classes([9, -9, 0, 0]), two_classes([9, 0, -9, 0])], np.array([1, 1]))
    assert_array_equal([picks.rows, picks.labels], [[0, 1, 2], [1, 0, 0]])
    picks = surest([two_classes([9, -9, 0, 0]), two_classes([0, 9, -9, 0])], np.array([1, 1]))
    assert_array_equal(picks.rows, [0, 2])


def test_the_chosen_position_leaves_the_pool_and_no_row_is_added_twice():
    codes = np.r_[np.arange(10) % 2, -1, -1, -1]
    room = Classroom(np.zeros((13, 1)), codes, None, np.random.RandomState(0))
    room.learners, pools = [room.enroll(None)], []

    def first(pool, lesson):
        pools.append(pool.tolist())
        return Lesson(np.array([0]), np.array([1]))

    *_, (last,) = accumulate(room, [first] * 5)
    assert sorted(pools[0]) == [10, 11, 12]
    assert pools[1:] == [pools[0][1:], pools[0][2:]]
    assert last.rows.tolist() == pools[0]
