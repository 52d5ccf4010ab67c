import numpy as np
from numpy.testing import assert_allclose

from fewlabel import HarmonicFunction


def fitted(weights, y, **settings):
    return HarmonicFunction(affinity="precomputed", **settings).fit(weights, y).label_distributions_


def test_each_unlabeled_row_is_the_mean_of_its_neighbors(random_graph):
    weights, y = random_graph(20)
    values = fitted(weights, y, class_mass=None)
    assert_allclose(values[3:], (weights @ values / weights.sum(axis=1)[:, None])[3:], atol=1e-8)


def test_a_path_is_interpolated_linearly():
    for n in (5, 30):
        values = fitted(np.eye(n, k=1), [0, *[None] * (n - 2), 1])
        assert_allclose(values[:, 1], np.linspace(0, 1, n), atol=1e-8)


def test_class_mass_with_nine_labels_to_one():
    # Two unlabeled rows, whose edges give class 0 a weight of 3 to 1, and of 1 to 4.
    weights = np.zeros((12, 12))
    weights[10, [0, 9]], weights[11, [0, 9]] = (3, 1), (1, 4)
    y = [0] * 9 + [1, None, None]
    plain = np.array([[0.75, 0.25], [0.2, 0.8]])
    assert_allclose(fitted(weights, y, class_mass=None)[10:], plain)
    for class_mass, factors in [
        ("paper", [10 / 0.95, 2 / 1.05]),
        ("sharpened", [14 / 9.95, 6 / 2.05]),
    ]:
        expected = plain * factors / (plain @ factors)[:, None]
        assert_allclose(fitted(weights, y, class_mass=class_mass)[10:], expected)


def test_sharpening_rescues_a_flat_function():
    truth = np.arange(1000) % 2
    X = np.random.default_rng(0).normal(size=(1000, 20)) + truth[:, None]
    y = np.full(1000, -1)
    y[[0, 2, 4, 6, 1, 3]] = truth[[0, 2, 4, 6, 1, 3]]
    errors = {
        class_mass: np.mean(HarmonicFunction(class_mass=class_mass).fit_predict(X, y) != truth)
        for class_mass in ("sharpened", "paper")
    }
    assert errors["sharpened"] < 0.05 < 0.3 < errors["paper"]
