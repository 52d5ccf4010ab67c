import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_blobs, make_circles
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from fewlabel import LapRLS, LapSVM
from fewlabel.geometry import laplacian, neighbor_graph
from fewlabel.graph import UnreachedWarning, _manifold

X = np.random.default_rng(0).normal(size=(40, 4))
SIGNS = np.sign(X[:10, 0])
Y = np.r_[SIGNS, np.full(30, np.nan)]
K = rbf_kernel(X, gamma=0.5)
M = laplacian(neighbor_graph(X).weights).toarray().astype(float)
PAPER = {"gamma": 0.5, "alpha": 0.1, "balance": False, "scale": False}


def margins(probabilities):
    return np.log(probabilities[:, 1] / probabilities[:, 0]) / np.log(19)


def test_laprls_equals_the_papers_closed_form():
    J = np.diag(np.arange(40) < 10)
    expansion = np.linalg.solve(J @ K + 0.1 * np.eye(40) + 0.1 * 2 * M @ K, np.nan_to_num(Y))
    model = LapRLS(smoothness=2, **PAPER).fit(X, Y)
    assert_allclose(margins(model.predict_proba(X)), K @ expansion, atol=1e-5)


def test_laprls_without_the_manifold_is_kernel_ridge():
    expected = KernelRidge(0.1, kernel="rbf", gamma=0.5).fit(X[:10], SIGNS).predict(X + 0.1)
    model = LapRLS(smoothness=0, **PAPER).fit(X, Y)
    assert_allclose(margins(model.predict_proba(X + 0.1)), expected, atol=1e-5)


def test_lapsvm_is_an_svm_on_the_deformed_kernel():
    deformed = K - 2 * K @ np.linalg.solve(np.eye(40) + 2 * M @ K, M @ K)
    svm = SVC(C=5, kernel="precomputed").fit(deformed[:10, :10], SIGNS)
    model = LapSVM(smoothness=2, **PAPER).fit(X, Y)
    expected = svm.decision_function(deformed[:, :10])
    assert_allclose(margins(model.predict_proba(X)), expected, atol=5e-3)


def test_laprls_on_an_adjacency_matrix_is_ridge_on_the_graph():
    model = LapRLS(smoothness=2, affinity="precomputed", **PAPER).fit(np.diag(M.diagonal()) - M, Y)
    system = np.diag(np.arange(40) < 10) + 0.1 * (np.eye(40) + 2 * M)
    expected = np.linalg.solve(system, np.nan_to_num(Y))
    assert_allclose(margins(model.label_distributions_[10:]), expected[10:], atol=1e-5)


@pytest.mark.parametrize("method", [LapRLS, LapSVM])
def test_the_manifold_separates_circles_that_the_kernel_cannot(method):
    X, truth = make_circles(200, noise=0.03, factor=0.5, random_state=0)
    y = np.full(200, np.nan)
    y[[truth.argmin(), truth.argmax()]] = 0, 1
    assert np.mean(method().fit_predict(X, y) != truth) == 0
    assert np.mean(method(smoothness=0).fit_predict(X, y) != truth) > 0.2


@pytest.mark.parametrize("method", [LapRLS, LapSVM])
@pytest.mark.parametrize("regularizer", ["laplacian", "hessian"])
def test_many_rows_go_through_landmarks(method, regularizer, monkeypatch):
    monkeypatch.setattr(_manifold, "_MOST_SUPPORT", 10)
    X, truth = make_blobs(1500, centers=[[0, 0], [8, 0], [0, 8], [90, 90]], random_state=0)
    y = np.where((np.arange(1500) < 80) & (truth < 3), truth, -1)
    with pytest.warns(UnreachedWarning):
        model = method(regularizer=regularizer, n_landmarks=30).fit(X, y)
    assert len(model.margins_.landmarks) <= 30
    assert (model.unreached_ == (truth == 3)).all()
    assert np.mean((model.transduction_ == truth)[truth < 3]) > 0.98
