import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal
from sklearn.datasets import make_blobs

from fewlabel import GaussianMixtureEM

TEXTBOOK = {"shrinkage": 0, "class_shares": "free", "n_dimensions": None}


def make_clouds():
    X, truth = make_blobs(300, 3, centers=3, cluster_std=[2, 3, 4], random_state=0)
    return X, np.where(np.arange(len(X)) < 40, truth, -1)


@pytest.mark.parametrize("weight", [0, 0.5])
@pytest.mark.parametrize("kind", ["full", "tied", "diag", "spherical"])
def test_fit_is_a_fixed_point_of_textbook_em(kind, weight):
    X, y = make_clouds()
    model = GaussianMixtureEM(covariance_type=kind, unlabeled_weight=weight, **TEXTBOOK)
    model.set_params(tol=1e-12, max_iter=500).fit(X, y)

    Z = model.reduction_.transform(X).astype(float)
    memberships = (model.label_distributions_ * np.where(y < 0, weight, 1)[:, None]).T
    masses = memberships.sum(axis=1)
    full = [np.cov(Z.T, aweights=weights, bias=True) for weights in memberships]
    covariances = {
        "full": full,
        "tied": [np.average(full, axis=0, weights=masses)] * 3,
        "diag": [np.diag(matrix) for matrix in full],
        "spherical": [np.trace(matrix) / 3 for matrix in full],
    }[kind]
    means = memberships @ Z / masses[:, None]
    densities = [multivariate_normal(*pair).pdf(Z) for pair in zip(means, covariances, strict=True)]
    joint = np.transpose(densities) * (masses + 1)
    assert_allclose(model.predict_proba(X), joint / joint.sum(axis=1, keepdims=True), atol=1e-4)


def test_units_of_columns_do_not_matter():
    X, y = make_clouds()
    rescaled = GaussianMixtureEM().fit(X * [1e-4, 1, 1e4] + 1e6, y).label_distributions_
    assert_allclose(rescaled, GaussianMixtureEM().fit(X, y).label_distributions_, atol=1e-3)


def test_two_components_a_class_solve_exclusive_or():
    corners = [[0, 0], [0, 8], [8, 8], [8, 0]]
    X, corner = make_blobs(200, centers=corners, random_state=0)
    y = np.where(np.arange(len(X)) < 20, corner % 2, -1)
    for n_components, low, high in [(1, 0, 0.8), (2, 0.98, 1)]:
        model = GaussianMixtureEM(n_components, covariance_type="spherical", random_state=0)
        assert low <= model.fit(X, y).score(X, corner % 2) <= high


def test_covariances_that_cannot_fit_are_refused():
    X = sp.eye_array(4, 2_000_000, format="csr")
    with pytest.raises(MemoryError, match="Lower n_dimensions"):
        GaussianMixtureEM(n_dimensions=None).fit(X, [0, 1, -1, -1])
