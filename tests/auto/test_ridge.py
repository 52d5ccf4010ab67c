import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from fewlabel.auto import _ridge
from fewlabel.auto._ridge import fit_ridge


@given(st.integers(0, 1000), st.integers(2, 30), st.sampled_from([0, 0.3]))
def test_closed_forms_equal_refitting_without_each_row(seed, width, variance):
    features, codes = np.random.default_rng(seed).normal(size=(12, width)), np.arange(12) % 3
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_ridge, "_likely_variances", lambda *_: (0.1, variance))
        ridge = fit_ridge(features, codes, 3)
    kernel = features @ features.T / np.mean(np.sum(features**2, axis=1)) + variance
    targets = np.eye(3)[codes] - 1 / 3

    def predict(rows):
        return kernel[:, rows] @ np.linalg.solve(
            kernel[np.ix_(rows, rows)] + 0.1 * np.eye(len(rows)), targets[rows]
        )

    assert_allclose(features @ ridge.coef + ridge.intercept, predict(np.arange(12)), atol=1e-8)
    refitted = [predict(np.delete(np.arange(12), row))[row] for row in range(12)]
    assert_allclose(ridge.held_out, refitted, atol=1e-8)


def test_the_evidence_finds_noise_and_uneven_shares():
    rng = np.random.default_rng(0)
    sides = rng.choice([-1.0, 1.0], size=200)
    features = np.c_[sides, 0.1 * rng.normal(size=(200, 5))]
    clean = fit_ridge(features, (sides > 0).astype(int), 2)
    assert_allclose(clean.coef[0], [-0.5, 0.5], atol=0.01)
    assert_allclose(clean.intercept, 0, atol=0.01)
    unrelated = fit_ridge(features, (np.arange(200) % 10 == 0).astype(int), 2)
    assert_allclose(unrelated.intercept, [0.4, -0.4], atol=0.05)
    assert abs(unrelated.coef[0]).max() < 0.05
