import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from sklearn.naive_bayes import MultinomialNB

from fewlabel import PseudoMultiView
from fewlabel.pseudo_label._pseudo_multi_view import SplitProblem


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("threshold", [0.55, 0.9])
def test_gradient_matches_finite_differences(n_classes, threshold):
    rng = np.random.default_rng(0)
    members = np.eye(n_classes)[np.arange(9) % n_classes].T * rng.uniform(0.5, 2, 9)
    problem = SplitProblem(rng.normal(size=(30, 4)), members, 0.7, 0.5, threshold)
    flat = 0.6 * rng.normal(size=2 * n_classes * 5)
    numeric = approx_fprime(flat, lambda flat: problem.cost(flat, 2.0, 3.0)[0], 1e-7)
    assert_allclose(problem.cost(flat, 2.0, 3.0)[1], numeric, atol=1e-4)


def test_solution_shares_no_column_and_both_models_fit(topics):
    X, _, truth = topics()
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    start = np.random.default_rng(0).normal(scale=0.02, size=(2, 2, 41))
    pair = SplitProblem(X, np.eye(2)[truth[:100]].T, 1, 0.1, 0.8).solve(start)
    sizes = np.linalg.norm(pair[..., :-1], axis=1)
    assert sizes.min(axis=0).sum() < 0.1 * sizes.max(axis=0).sum()
    for half in pair:
        assert np.mean((X @ half[:, :-1].T + half[:, -1]).argmax(axis=1) == truth) > 0.85


@pytest.mark.parametrize("settings", [{}, {"per_class": 10, "max_iter": 6}])
def test_finds_two_sufficient_views_and_gains_from_them(topics, settings):
    X, y, truth = topics(labels_a_class=3)
    model = PseudoMultiView(random_state=0, **settings).fit(X, y)
    assert sorted(np.concatenate(model.split_)) == list(range(40))
    for view in model.split_:
        assert MultinomialNB().fit(X[:, view], truth).score(X[:, view], truth) > 0.85
    assert model.score(X, truth) > model.set_params(max_iter=0).fit(X, y).score(X, truth)
