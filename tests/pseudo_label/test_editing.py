import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from fewlabel import SelfTraining
from fewlabel.pseudo_label import Classroom, Lesson
from fewlabel.pseudo_label._editing import cut_edge_screen, relative_neighbors


@given(st.integers(0, 99))
def test_graph_matches_its_definition(seed):
    points = np.random.default_rng(seed).normal(size=(12, 3)).astype(np.float32)
    apart = cdist(points, points)
    blocked = (np.maximum(apart[:, None], apart[None]) < apart[..., None]).any(axis=2)
    expected = (~blocked & (apart > 0)) / (1 + apart)
    indices, weights = relative_neighbors(points, 5)
    assert_allclose(weights, np.take_along_axis(expected[:5], indices, axis=1), rtol=1e-4)


def test_a_row_passes_only_among_its_own_class():
    # Each new row has two neighbors. If both agree, z is -√2, whose tail is 0.079.
    X = np.array([[0.0], [2], [10], [12], [1], [11], [6]])
    room = Classroom(X, np.array([0, 0, 1, 1, -1, -1, -1]), None, np.random.RandomState(0))
    news = Lesson(np.array([4, 5, 6]), np.array([0, 0, 0]))
    assert cut_edge_screen(room, 0.08)(Lesson(), news).tolist() == [True, False, False]
    assert not cut_edge_screen(room, 0.07)(Lesson(), news).any()


def test_editing_makes_pseudo_labels_cleaner(digits):
    X, y, truth = digits
    first = SelfTraining(max_iter=0).fit_predict(X, y)
    plain, edited = (
        SelfTraining(threshold=0, editing=level, max_iter=1).fit(X, y).labeled_iter_ > 0
        for level in (None, 0.001)
    )
    assert 100 < edited.sum() < plain.sum()
    assert np.mean((first != truth)[edited]) < 0.7 * np.mean((first != truth)[plain])
