import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from fewlabel.pseudo_label import Lesson


@given(st.lists(st.integers(0, 2), min_size=2, max_size=12), st.data())
def test_since_undoes_joining_and_notices_changes(labels, data):
    whole = Lesson(np.arange(len(labels)), np.array(labels))
    cut = data.draw(st.integers(1, len(labels)))
    assert_array_equal((whole[:cut] + whole[cut:]).since(whole[:cut]).labels, labels[cut:])
    assert Lesson(whole.rows, (whole.labels + 1) % 3).since(whole[:cut]) is None
    assert Lesson(whole.rows, whole.labels, np.full(len(whole), 0.5)).since(whole[:cut]) is None
    assert whole[: cut - 1].since(whole[:cut]) is None


def test_soft_labels_harden_to_the_same_class_weights():
    soft = Lesson(np.array([1, 2]), np.array([[0.25, 0.75], [1.0, 0.0]]), np.array([2.0, 3.0]))
    joined = Lesson(np.array([0]), np.array([1])) + soft
    assert_allclose(joined.class_weights(2), [[0, 1], [0.5, 1.5], [3, 0]])
    copies = joined.hardened(by_weights=True)
    assert_array_equal([copies.rows, copies.labels], [[0, 1, 1, 2], [1, 0, 1, 0]])
    assert_allclose(copies.weights, [1, 0.5, 1.5, 3])
    assert_array_equal(joined.hardened(by_weights=False).labels, [1, 1, 0])
