import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist

from fewlabel import PropagatingNeighbor


def naive(distances, y):
    y = y.copy()
    while (y < 0).any():
        allowed = np.where((y < 0)[:, None] & (y >= 0), distances, np.inf)
        row, teacher = np.unravel_index(allowed.argmin(), allowed.shape)
        y[row] = y[teacher]
    return y


@given(st.integers(4, 60), st.integers(0, 99))
def test_equals_the_naive_procedure(n, seed):
    X = np.random.default_rng(seed).normal(size=(n, 3))
    y = np.r_[0, 1, 2, np.full(n - 3, -1)]
    distances = cdist(X, X)
    expected = naive(distances, y)
    assert_array_equal(PropagatingNeighbor(scale=False).fit_predict(X, y), expected)
    on_graph = PropagatingNeighbor(affinity="precomputed")
    assert_array_equal(on_graph.fit_predict(np.exp(-distances), y), expected)


def test_approximate_search_crosses_gaps_between_clusters():
    rng = np.random.default_rng(0)
    X = np.repeat([[0, 0], [20, 0], [50, 0], [65, 0]], 50, axis=0) + rng.normal(size=(200, 2))
    y = np.full(200, -1)
    y[[0, 1, 150]] = 0, 1, 2
    model = PropagatingNeighbor(algorithm="approximate", scale=False)
    assert_array_equal(model.fit_predict(X, y), naive(cdist(X, X), y))
