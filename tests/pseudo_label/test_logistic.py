import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from fewlabel.core import one_hot
from fewlabel.pseudo_label._logistic import LogisticProblem, logits_of


@given(st.integers(0, 1000))
def test_solver_finds_newtons_answer_on_badly_scaled_columns(seed):
    rng, y = np.random.default_rng(seed), np.arange(90) % 3
    X = (rng.normal(size=(90, 4)) + rng.normal(size=(3, 4))[y]) * [1, 1000, 0.01, 0] + [
        100,
        0,
        0,
        1,
    ]
    weights = rng.uniform(0.5, 2, 90)
    problem = LogisticProblem(X, one_hot(y, 3).T * weights, penalty=1)
    model, _ = problem.solve(np.zeros((3, 5)), tol=1e-8, max_iter=100)
    exact = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(X, y, weights)
    assert_allclose(softmax(logits_of(X, model).T, axis=1), exact.predict_proba(X), atol=5e-3)
