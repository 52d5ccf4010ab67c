import multiprocessing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from fewlabel.geometry import _neighbors, build_index, index_with_neighbors


@pytest.fixture(scope="module")
def many():
    return np.random.default_rng(0).normal(size=(6000, 5)).astype(np.float32)


@given(st.integers(2, 60), st.integers(1, 70), st.integers(0, 99))
def test_few_points_are_searched_exactly(n, k, seed):
    points = np.random.default_rng(seed).integers(-4, 4, size=(n, 2))  # ties and duplicates
    distances, indices = build_index(points).neighbors(k)
    expected = cdist(points, points) + np.diag(np.full(n, np.inf))
    assert_allclose(distances, np.sort(expected)[:, : min(k, n - 1)], rtol=1e-6)
    assert_allclose(np.take_along_axis(expected, indices, axis=1), distances, rtol=1e-6)
    assert all(len(set(row)) == len(row) for row in indices)


@pytest.mark.parametrize("cell_size", [192, 24], ids=["cells", "cells of cells"])
def test_many_points_are_searched_nearly_exactly(many, cell_size, monkeypatch):
    monkeypatch.setattr(_neighbors, "_EXACT_POINTS", 200)
    monkeypatch.setattr(_neighbors, "_CELL_SIZE", cell_size)
    index, queries = build_index(many), many[:200] + 0.1
    assert (index.centers.centers is None) == (cell_size == 192)
    found = index.query(queries, 10).distances
    assert np.isclose(found, np.sort(cdist(queries, many))[:, :10], rtol=1e-4).mean() > 0.8


def test_one_search_for_the_cells_serves_the_index_and_its_neighbors(many):
    index, neighbors = index_with_neighbors(many, 5)
    apart = build_index(many)
    assert (index.cells != apart.cells).nnz == 0
    assert_array_equal(neighbors.indices, apart.neighbors(5).indices)


def test_a_heap_of_equal_points(many):
    points = np.vstack([np.zeros((5000, 5)), many[:50]])
    distances, indices = build_index(points).neighbors(5)
    assert not distances[:5000].any()
    assert (indices >= 0).all()
    assert (indices != np.arange(len(points))[:, None]).all()


def test_more_neighbors_than_the_probed_cells_hold(many):
    indices = build_index(many).query(many[:2], 6000).indices
    assert_array_equal(np.sort(indices), [np.arange(6000)] * 2)


def nearest(points, n_jobs=None):
    return build_index(points, n_jobs).neighbors(3, n_jobs).indices


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forked_workers_agree(many, monkeypatch):
    monkeypatch.setattr(_neighbors, "_QUERIES_A_TASK", 2000)
    expected = nearest(many)
    assert_array_equal(nearest(many, n_jobs=2), expected)
    if "fork" in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context("fork").Pool(1) as pool:
            child = pool.apply_async(build_index(many).neighbors, (3, 2))
            assert_array_equal(child.get(timeout=120).indices, expected)
