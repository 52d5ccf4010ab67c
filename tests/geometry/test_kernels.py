import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import pairwise

from fewlabel.geometry import landmark_map, rbf_gamma, rbf_kernel

POINTS = np.random.default_rng(0).normal(size=(300, 3))


def test_kernel_matches_scikit_learn():
    expected = pairwise.rbf_kernel(POINTS[:5], POINTS, 0.3)
    assert_allclose(rbf_kernel(POINTS[:5], POINTS, 0.3), expected)


@pytest.mark.parametrize(
    ("n_landmarks", "dtype", "error"),
    [(300, np.float64, 1e-6), (300, np.float32, 1e-3), (100, np.float64, 0.2)],
)
def test_features_reproduce_the_kernel(n_landmarks, dtype, error):
    points = np.vstack([POINTS[:290], POINTS[:10]]).astype(dtype)
    features = landmark_map(points, n_landmarks).transform(points)
    assert features.dtype == dtype
    gaps = np.abs(features @ features.T - pairwise.rbf_kernel(points, gamma=rbf_gamma(points)))
    assert np.quantile(gaps, 0.999) < error
