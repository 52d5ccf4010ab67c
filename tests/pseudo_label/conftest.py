import numpy as np
import pytest
from sklearn.datasets import load_digits


@pytest.fixture
def topics():
    """Makes word counts whose two halves, of 20 columns each, are independent given the class."""

    def make(n_classes=2, n=300, labels_a_class=4, strength=0.7, seed=0):
        rng = np.random.default_rng(seed)
        truth = np.arange(n) % n_classes
        X = rng.poisson(rng.lognormal(-0.5, strength, size=(n_classes, 40))[truth]).astype(float)
        return X, np.where(np.arange(n) < labels_a_class * n_classes, truth, -1), truth

    return make


@pytest.fixture(scope="session")
def digits():
    """600 digits with five labels a class."""
    X, truth = load_digits(return_X_y=True)
    X, truth = X[:600], truth[:600]
    y = np.full(600, -1)
    for digit in range(10):
        y[np.flatnonzero(truth == digit)[:5]] = digit
    return X, y, truth
