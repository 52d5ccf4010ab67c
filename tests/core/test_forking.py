"""A forked worker must not wait for the OpenMP threads of its parent."""

import multiprocessing

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.cluster import AgglomerativeClustering
from threadpoolctl import threadpool_limits

from fewlabel import ClusterAndLabel, DemocraticCoLearning


def label(model):
    X = np.random.default_rng(0).normal(size=(600, 20))  # too wide for a k-d tree
    return model.fit(X, np.where(np.arange(600) < 20, X[:, 0] > 0, -1)).predict(X)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.parametrize(
    "model",
    [
        DemocraticCoLearning(random_state=0),
        ClusterAndLabel(AgglomerativeClustering(), random_state=0),
    ],
)
def test_nearest_neighbors_finish_in_a_forked_worker(model, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")  # or scikit-learn stops at the number of cores
    with threadpool_limits(2, user_api="openmp"):
        expected = label(model)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert_array_equal(pool.apply_async(label, (model,)).get(timeout=30), expected)
