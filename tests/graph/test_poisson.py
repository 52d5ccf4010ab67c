import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import block_diag

from fewlabel import PoissonLearning


@pytest.mark.parametrize("decay", [0, 0.2])
@pytest.mark.parametrize("priors", [None, [0.2, 0.3, 0.5]])
def test_log_odds_follow_the_potential(random_graph, decay, priors):
    weights, y = random_graph(15, labels=(0, 1, 2, 0))
    degrees, shares = weights.sum(axis=1), np.array([0.5, 0.25, 0.25])
    sources = np.vstack([np.eye(3)[[0, 1, 2, 0]] - shares, np.zeros((11, 3))])
    potential = np.linalg.pinv(np.diag((1 + decay) * degrees) - weights, 1e-10) @ sources
    potential = (potential - degrees @ potential / degrees.sum())[4:]
    potential *= 1 if priors is None else priors / shares
    potential *= 2 / np.sqrt(np.mean(potential**2))
    model = PoissonLearning(decay=decay, priors=priors, affinity="precomputed").fit(weights, y)
    logs = np.log(model.label_distributions_[4:])
    assert_allclose(logs - logs[:, :1], potential - potential[:, :1], atol=1e-6)


def test_each_part_of_the_graph_takes_only_its_own_classes():
    path = np.eye(4, k=1)
    y = [0, None, None, 1, 2, None, None, None]
    model = PoissonLearning(decay=0, affinity="precomputed").fit(block_diag(path, path), y)
    assert_array_equal(model.transduction_, [0, 0, 1, 1, 2, 2, 2, 2])
    assert not model.label_distributions_[:4, 2].any()


def test_mbo_holds_the_classes_to_their_priors():
    truth = (np.arange(400) % 4 == 0).astype(int)
    X = np.random.default_rng(0).normal(size=(400, 10)) + 1.2 * truth[:, None]
    y = np.where(np.arange(400) < 2, truth, -1)
    refined = PoissonLearning(mbo=True, priors=[3, 1]).fit_predict(X, y)
    assert refined.mean() == pytest.approx(0.25, abs=0.01)
    assert np.mean(refined != truth) < np.mean(PoissonLearning().fit_predict(X, y) != truth)


def test_priors_must_fit_the_classes():
    with pytest.raises(ValueError, match=r"each of \['a', 'b'\]"):
        PoissonLearning(priors=[1.0]).fit([[0], [1]], ["a", "b"])
