import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from sklearn.datasets import make_circles
from sklearn.svm import LinearSVC

from fewlabel import S3VM
from fewlabel.margin import _s3vm
from fewlabel.margin._low_density import LowDensityObjective


def two_clouds(n=400, width=30, n_labeled=10, seed=0):
    truth = np.arange(n) % 2
    X = np.random.default_rng(seed).normal(size=(n, width)) + 5 / np.sqrt(width) * truth[:, None]
    return X, np.where(np.arange(n) < n_labeled, truth, -1), truth


@given(st.integers(2, 5), st.integers(0, 1000), st.sampled_from([0.0, 0.7]))
def test_gradient_matches_finite_differences(n_classes, seed, unlabeled_cost):
    rng = np.random.default_rng(seed)
    features, shares = rng.normal(size=(20, 3)), rng.dirichlet(np.ones(n_classes))
    codes = rng.integers(n_classes, size=6)
    stretch = rng.normal(size=(3, 1)) / 2
    objective = LowDensityObjective(features, codes, features.mean(axis=0), shares, 2.0, stretch)
    point = rng.normal(size=objective.n_variables) / 2
    expected = approx_fprime(point, lambda at: objective(at, unlabeled_cost)[0])
    assert_allclose(objective(point, unlabeled_cost)[1], expected, rtol=1e-4, atol=1e-4)


def test_two_classes_have_chapelle_and_ziens_objective():
    X, y, _ = two_clouds()
    model = S3VM(C=2, unlabeled_weight=0.5, kernel="linear", scale=False).fit(X, y)
    w, f = model.coef_[1] - model.coef_[0], model.decision_function(X)
    hinges = np.maximum(1 - (2 * y[:10] - 1) * f[:10], 0) ** 2
    expected = w @ w / 2 + 2 * hinges.sum() + 2 * 0.5 * 10 * np.exp(-3 * f[10:] ** 2).mean()
    assert model.history_[-1]["objective"] == pytest.approx(expected, rel=1e-4)
    assert_allclose(model.history_["unlabeled_weight"], np.array([0, 1, 4, 16, 64, 256]) / 512)


def test_without_unlabeled_weight_it_is_liblinears_svm_through_the_center():
    X, y, _ = two_clouds(n_labeled=40)
    model = S3VM(C=0.1, unlabeled_weight=0, kernel="linear", scale=False, max_iter=300, tol=0)
    svm = LinearSVC(C=0.1, fit_intercept=False, tol=1e-8).fit((X - X.mean(axis=0))[:40], y[:40])
    assert_allclose(np.diff(model.fit(X, y).coef_, axis=0), svm.coef_, atol=1e-3)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_mean_scores_are_the_shares(kernel):
    X, _, _ = two_clouds()
    y = np.array(["a", "b", "c"] * 2 + [None] * 394)
    model = S3VM(kernel=kernel, n_landmarks=40, shares={"c": 5, "a": 2, "b": 3}).fit(X, y)
    expected = (2 + 394 * np.array([0.2, 0.3, 0.5])) / 400
    assert_allclose(model.decision_function(X).mean(axis=0), expected, atol=1e-3)
    with pytest.raises(ValueError, match="shares needs"):
        S3VM(shares={"a": 1, "b": 1}).fit(X, y)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_few_blanks_of_one_class_are_not_forced_apart(kernel):
    X, _, truth = two_clouds(n=100)
    y = np.where(np.isin(np.arange(100), [0, 2, 4, 6]), -1, truth)
    assert_array_equal(S3VM(kernel=kernel).fit_predict(X, y), truth)


def test_leading_components_gain_half_the_total_variance():
    X = two_clouds(n=100, width=300)[0].astype(np.float32)
    stretch = _s3vm._stretch(X, 3)
    assert (X + X @ stretch @ stretch.T).var(axis=0).sum() == pytest.approx(
        1.5 * X.var(axis=0).sum(), rel=1e-3
    )


def test_working_in_the_span_of_few_rows_changes_nothing(monkeypatch):
    X, y, _ = two_clouds(n=60, width=300)
    X[-1] = X[-2]
    model = S3VM(n_components=3, n_stages=2, max_iter=200, tol=1e-7)
    short = model.fit(X, y).decision_function(X + 0.1)
    monkeypatch.setattr(_s3vm, "_FEW_ROWS", 0)
    assert_allclose(short, model.fit(X, y).decision_function(X + 0.1), atol=0.02)


def test_unlabeled_rows_move_the_boundary_into_the_gap():
    X, y, truth = two_clouds(width=100, n=1000, n_labeled=6)
    errors = [
        1 - S3VM(kernel="linear", unlabeled_weight=w).fit(X, y).score(X, truth) for w in (0, 3)
    ]
    assert errors[1] < 0.025 < 0.04 < errors[0]


def test_kernel_separates_circles_and_gamma_is_in_the_users_units():
    X, truth = make_circles(300, noise=0.05, factor=0.4, random_state=0)
    y = np.where(np.arange(300) < 12, truth, -1)
    near = S3VM(gamma=2.0, scale=False, n_landmarks=60).fit(X, y)
    far = S3VM(gamma=0.02, scale=False, n_landmarks=60).fit(10 * X, y)
    assert near.score(X, truth) > 0.97
    assert_array_equal(near.transduction_, far.transduction_)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_units_and_offsets_of_columns_do_not_matter(kernel):
    X, y, _ = two_clouds()
    model = S3VM(kernel=kernel, n_landmarks=60)
    expected = model.fit_predict(X, y)
    assert_array_equal(model.fit_predict(X * np.geomspace(1e-4, 1e4, 30) + 1e6, y), expected)


def test_rare_words_do_not_drown_the_telling_ones():
    rng, truth = np.random.default_rng(0), np.arange(300) % 2
    telling = rng.random((300, 20)) < np.where(np.arange(20) % 2 == truth[:, None], 0.4, 0.05)
    X = sp.hstack([sp.csr_array(telling), sp.random(300, 2000, 0.01, random_state=0)], format="csr")
    model = S3VM(pool_size=200).fit(X, np.where(np.arange(300) < 10, truth, -1))
    assert model.score(X, truth) > 0.93


def test_a_kernel_that_cannot_fit_is_refused():
    X, y, _ = two_clouds(n=400_000, width=1)
    with pytest.raises(MemoryError, match="n_landmarks"):
        S3VM(n_landmarks=400_000, pool_size=None).fit(X, y)
