import numpy as np
import pytest


@pytest.fixture
def random_graph():
    """Makes a connected adjacency matrix, and labels for its first rows."""

    def make(n, seed=0, labels=(0, 1, 2)):
        rng = np.random.default_rng(seed)
        weights = np.triu(rng.uniform(size=(n, n)) * (rng.uniform(size=(n, n)) < 0.4), 2)
        weights += np.diag(rng.uniform(0.1, 1, n - 1), 1)
        return weights + weights.T, np.r_[labels, np.full(n - len(labels), np.nan)]

    return make
