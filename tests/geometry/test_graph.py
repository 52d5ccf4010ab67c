import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph

from fewlabel.geometry import laplacian, neighbor_graph


def test_weights_follow_the_formula():
    weights = neighbor_graph(np.array([[0.0], [1], [3], [7]]), 2).weights.toarray()
    ratios = np.array([[0, 1 / 3, 1, 0], [1 / 2, 0, 1, 0], [1, 2 / 3, 0, 0], [0, 1, 4 / 6, 0]])
    directed = np.exp(-4 * ratios**2) * (ratios > 0)
    assert_allclose(weights, (directed + directed.T) / 2, rtol=1e-5)


@given(st.integers(1, 40), st.integers(1, 12), st.integers(0, 99))
def test_symmetric_and_without_loops(n, k, seed):
    points = np.random.default_rng(seed).integers(4, size=(n, 2))
    weights = neighbor_graph(points, k).weights.toarray()
    assert_array_equal(weights, weights.T)
    assert not weights.diagonal().any()
    assert np.isfinite(weights).all()


def test_duplicates_do_not_cut_the_graph():
    points = np.repeat(np.arange(5.0), 30)[:, None]
    assert csgraph.connected_components(neighbor_graph(points, 2).weights)[0] == 1


def test_new_points_link_to_rows_unless_far():
    graph = neighbor_graph(np.array([[0.0], [0], [1], [2]]), 2)
    links = graph.neighborhoods.link(np.array([[1.75], [1e6]])).toarray()
    assert_allclose(links, [[0, 0, np.exp(-4), np.exp(-4 / 9)], [0, 0, 0, 0]], rtol=1e-5)


def test_laplacians_match_scipy():
    points = np.vstack([np.random.default_rng(0).normal(size=(20, 2)), [1e6, 0]])
    weights = neighbor_graph(points, 3).weights
    dense = weights.toarray()
    assert not dense[-1].any()
    for normalized in (False, True):
        expected = csgraph.laplacian(dense, normed=normalized)
        assert_allclose(laplacian(weights, normalized).toarray(), expected, atol=1e-6)
    shifted = np.diag(1.5 * dense.sum(axis=1)) - dense
    assert_allclose(laplacian(weights, shift=0.5).toarray(), shifted, atol=1e-6)
