import numpy as np
import pytest
from numpy.testing import assert_allclose

from fewlabel import LabelSpreading


@pytest.mark.parametrize("alpha", [0.1, 0.5, 0.9])
def test_equals_the_closed_form(random_graph, alpha):
    weights, y = random_graph(5, labels=(0, 1))
    degrees = weights.sum(axis=1)
    normalized = weights / np.sqrt(np.outer(degrees, degrees))
    scores = np.linalg.solve(np.eye(5) - alpha * normalized, np.eye(5, 2))
    model = LabelSpreading(alpha=alpha, affinity="precomputed").fit(weights, y)
    assert_allclose(model.label_distributions_, scores / scores.sum(axis=1)[:, None], atol=1e-8)


def test_a_wrong_label_is_kept_but_contradicted():
    X = np.r_[np.arange(12), 100 + np.arange(12)][:, None]
    y = np.repeat([0, 1], 12)
    y[5] = 1
    model = LabelSpreading().fit(X, y)
    assert model.transduction_[5] == 1
    assert model.label_distributions_[5].argmax() == 0
