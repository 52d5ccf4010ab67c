"""What every graph method must get right."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import kneighbors_graph

from fewlabel import LabeledKFold, graph
from fewlabel.graph import UnreachedWarning

PROPAGATING = [
    graph.HarmonicFunction,
    graph.LabelSpreading,
    graph.PoissonLearning,
    graph.GraphMincut,
]
ON_NEIGHBORS = [*PROPAGATING, graph.LapRLS, graph.LapSVM]
ALL = [*ON_NEIGHBORS, graph.PropagatingNeighbor]

pytestmark = pytest.mark.filterwarnings("error")


def column(*values):
    return np.array(values, dtype=float)[:, None]


def chain(n):
    return column(*range(n)), [0, *[None] * (n - 2), 1]


@pytest.mark.parametrize("method", ON_NEIGHBORS)
def test_rows_that_no_label_reaches_are_flagged(method):
    with pytest.warns(UnreachedWarning, match="2 of 5"):
        model = method(n_neighbors=2).fit(column(0, 1, 2, 100, 101), [0, 1, None, None, None])
    assert model.unreached_.tolist() == [False, False, False, True, True]
    assert_allclose(model.label_distributions_.sum(axis=1), 1)
    assert model.find_unreached(column(1.5, 100.5)).tolist() == [False, True]
    if method in PROPAGATING:
        assert model.transduction_.tolist() == [0, 1, 1, 1, 1]


@pytest.mark.parametrize("method", ON_NEIGHBORS)
def test_a_far_new_row_is_flagged(method):
    model = method().fit(column(0, 1, 2), [0, None, 1])
    with pytest.warns(UnreachedWarning, match="1 of 2"):
        assert_allclose(model.predict_proba(column(1, 1e6)).sum(axis=1), 1)
    assert model.find_unreached(column(1, 1e6)).tolist() == [False, True]


@pytest.mark.parametrize("method", ALL)
@pytest.mark.parametrize("unit", [1, 1000, 1e-30])
def test_the_bandwidth_follows_the_data(method, unit):
    assert method().fit_predict(unit * column(0, 100, 90), [0, 1, None]).tolist() == [0, 1, 1]


@pytest.mark.parametrize("method", ON_NEIGHBORS)
def test_a_chain_splits_near_its_middle(method):
    filled = method().fit_predict(*chain(30))
    assert (np.diff(filled) >= 0).all()
    assert 13 <= filled.sum() <= 17


@pytest.mark.parametrize("method", PROPAGATING)
@pytest.mark.parametrize("n", [600, 4000])
def test_labels_cross_a_long_chain(method, n):
    assert np.mean(method().fit_predict(*chain(n)) != (np.arange(n) >= n / 2)) < 0.02


@pytest.mark.parametrize("method", PROPAGATING)
def test_stopping_early_is_reported(method):
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        assert method(max_iter=1).fit(*chain(30)).history_.stop_reason == "reached max_iter"
    assert method().fit(*chain(30)).history_.stop_reason == "converged"


@pytest.mark.parametrize("method", ALL)
def test_given_labels_stay(method):
    model = method().fit([[1, 1], [1, 0], [0, 1]], [1, 0, None])
    assert model.transduction_[:2].tolist() == [1, 0]


@pytest.mark.parametrize("method", ALL)
def test_duplicate_rows(method):
    X = np.repeat(column(0, 1, 10, 11), 40, axis=0)
    y = np.full(160, np.nan)
    y[[7, 150]] = 0, 1
    assert_array_equal(method().fit_predict(X, y), np.repeat([0, 1], 80))
    assert np.isfinite(method().fit(np.ones_like(X), y).label_distributions_).all()


@pytest.mark.parametrize("method", ALL)
def test_two_moons_from_features_or_from_an_adjacency_matrix(method):
    X, truth = make_moons(200, noise=0.03, random_state=0)
    y = np.full(200, np.nan)
    for label in (0, 1):
        y[np.flatnonzero(truth == label)[:2]] = label
    model = method().fit(X, y)
    assert_array_equal(model.transduction_, truth)
    assert model.score(*make_moons(100, noise=0.03, random_state=1)) > 0.98

    directed = kneighbors_graph(X, 7)
    for adjacency in (directed, directed.toarray()):
        model = method(affinity="precomputed").fit(adjacency, y)
        assert_array_equal(model.transduction_, truth)
        assert_array_equal(model.predict(adjacency[:20]), truth[:20])
    assert cross_val_score(model, directed, y, cv=LabeledKFold(2)).mean() == 1


@pytest.mark.parametrize("method", ALL)
def test_an_adjacency_matrix_with_lone_nodes(method):
    weights = np.zeros((5, 5))
    weights[0, 3] = weights[3, 0] = 1
    with pytest.warns(UnreachedWarning):
        model = method(affinity="precomputed").fit(weights, [1, 0, 0, None, None])
    assert model.unreached_.tolist() == [False] * 4 + [True]
    assert model.transduction_[3] == 1
    assert_allclose(model.label_distributions_[4], [0.6, 0.4])


@pytest.mark.parametrize("method", ALL)
def test_a_bad_adjacency_matrix_is_refused(method):
    model, y = method(affinity="precomputed"), [0, 1, None]
    with pytest.raises(ValueError, match="square"):
        model.fit(np.ones((3, 2)), y)
    with pytest.raises(ValueError, match="Negative"):
        model.fit(-np.ones((3, 3)), y)


@pytest.mark.parametrize("method", PROPAGATING)
@pytest.mark.parametrize("label", [0, 1])
def test_a_cluster_on_one_feeble_edge_takes_its_label(method, label):
    weights = np.kron(np.eye(3), np.ones((100, 100)))
    weights[150, 250] = 1e-6
    y = np.full(300, np.nan)
    y[[0, 100]] = 1 - label, label
    assert (method(affinity="precomputed").fit_predict(weights, y)[200:] == label).all()


def test_kernel_functions_and_all_pairs_agree():
    X, y = chain(8)

    def kernel(left, right):
        return sp.csr_matrix(rbf_kernel(left, right, gamma=0.2))

    custom = graph.HarmonicFunction(affinity=kernel).fit(X, y)
    named = graph.HarmonicFunction(affinity="rbf", gamma=0.2, scale=False).fit(X, y)
    assert_allclose(custom.label_distributions_, named.label_distributions_, atol=1e-6)
    assert_allclose(custom.predict_proba(X + 0.3), named.predict_proba(X + 0.3), atol=1e-6)
    with pytest.raises(ValueError, match=r"shape \(2, 2\), not \(8, 8\)"):
        graph.HarmonicFunction(affinity=lambda left, right: np.eye(2)).fit(X, y)


@pytest.mark.parametrize(
    ("method", "setting"),
    [
        (graph.LabelSpreading, "n_neighbors"),
        (graph.LabelSpreading, "n_components"),
        (graph.LapRLS, "n_landmarks"),
    ],
)
def test_a_setting_that_cannot_fit_is_refused_by_name(method, setting):
    X = sp.eye_array(300_000, 10**6 if setting == "n_components" else 5, format="csr")
    with pytest.raises(MemoryError, match=f"GB.*Lower {setting}"):
        method(**{setting: 300_000}).fit(X, np.arange(300_000) % 3 - 1)


def test_all_pairs_that_cannot_fit_are_refused_with_their_size():
    X = np.arange(1e6)[:, None]
    with pytest.raises(MemoryError, match=r"1,000,000 by 1,000,000.* GB.*knn"):
        graph.HarmonicFunction(affinity="rbf").fit(X, X[:, 0] % 3 - 1)
