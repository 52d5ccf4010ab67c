import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from fewlabel.core import class_shares, match_shares, normalize_rows


def test_shares_skip_blanks():
    assert_allclose(class_shares(np.array([0, 0, 0, 1, -1]), 2), [0.75, 0.25])
    assert_allclose(class_shares(np.array([0, 0, 0, 1, -1]), 2, smoothing=1), [4 / 6, 2 / 6])


def test_a_row_of_zeros_gets_the_fallback():
    scores = np.array([[1.0, 3.0], [0.0, 0.0]])
    assert_allclose(normalize_rows(scores, np.array([0.9, 0.1])), [[0.25, 0.75], [0.9, 0.1]])


@given(st.integers(0, 1000), st.integers(2, 6))
def test_factors_give_the_wanted_shares(seed, n_classes):
    rng = np.random.default_rng(seed)
    probabilities, shares = (
        rng.dirichlet(np.ones(n_classes), 80),
        rng.dirichlet(np.full(n_classes, 5)),
    )
    matched = normalize_rows(probabilities * match_shares(probabilities, shares))
    assert_allclose(matched.mean(axis=0), shares, atol=1e-3)
