import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.datasets import make_blobs
from sklearn.feature_selection import SelectFromModel
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from fewlabel import CoForest, OptimCoForest
from fewlabel.pseudo_label._permutation import permutation_losses


def blobs(n=600, n_labeled=60):
    X, truth = make_blobs(n, 4, centers=3, cluster_std=4, random_state=0)
    return X, np.where(np.arange(n) < n_labeled, truth, -1), truth


class WatchedForest(CoForest):
    """Checks each lesson against the other trees' own predictions, before anything is regrown."""

    def teach(self, room):
        self.n_checked = 0
        bags = [set(learner.given.rows) for learner in room.learners]
        for lessons in super().teach(room):
            opinions = np.array([each.estimator.predict_proba(room.X) for each in room.learners])
            for tree, lesson in enumerate(lessons):
                if lesson:
                    others = np.delete(opinions, tree, axis=0).mean(axis=0)[lesson.rows]
                    assert_allclose(lesson.weights, others.max(axis=1))
                    assert (lesson.weights > 0.75).all()
                    assert (lesson.labels == others.argmax(axis=1)).all()
                    assert (room.codes[lesson.rows] == -1).all()
                    self.n_checked += 1
                    if not self.history_:
                        error = out_of_bag_error(opinions, bags, tree, room)
                        assert error * lesson.weights.sum() < 0.5 * len(room.unlabeled) / 10
            yield lessons


def out_of_bag_error(opinions, bags, tree, room):
    wrong = []
    for row in room.labeled:
        fair = [other for other, bag in enumerate(bags) if other != tree and row not in bag]
        if fair and (mean := opinions[fair, row].mean(axis=0)).max() > 0.75:
            wrong.append(mean.argmax() != room.codes[row])
    return np.mean(wrong)


def test_the_papers_rule():
    X, y, _ = blobs()
    tree = DecisionTreeClassifier(max_features=2)
    model = WatchedForest(tree, n_estimators=6, rule="paper", max_iter=None, random_state=0)
    noise = model.fit(X, y).history_["noise"]
    assert model.n_checked > 6
    assert (np.diff([6 * 0.5 * 54, *noise[:-1]]) < 0).all()


def test_balanced_rule_keeps_a_wide_class_from_being_overrun():
    rng, truth = np.random.default_rng(0), np.arange(800) % 2
    X = rng.normal(size=(800, 20)) * (1 + truth[:, None])
    y = np.where(np.arange(800) < 30, truth, -1)
    paper, balanced = (
        CoForest(n_estimators=30, rule=rule, random_state=0).fit(X, y).score(X, truth)
        for rule in ("paper", "balanced")
    )
    assert balanced > max(paper, 0.8)


def test_only_the_pool_is_taught_and_all_rows_are_predicted():
    X, y, truth = blobs()
    model = CoForest(n_estimators=10, pool_size=50, random_state=0).fit(
        X, y, sample_weight=1 + truth
    )
    assert 0 < (model.labeled_iter_ > 0).sum() <= 50
    assert (model.labeled_iter_[:60] == 0).all()
    assert_allclose(model.label_distributions_[60:], model.predict_proba(X[60:]))


@given(st.integers(0, 1000), st.sampled_from([np.asarray, sp.csr_array]), st.integers(1, 3))
def test_permutation_losses_equal_permuting_each_column(seed, form, n_classes):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(80, 5)).clip(0).astype(np.float32)
    labels, weights = 2 * rng.integers(n_classes, size=80), rng.random(40)
    tree = ExtraTreeClassifier(random_state=seed).fit(X[:40], labels[:40])
    X, labels, donors = X[40:], labels[40:], rng.permutation(40)
    expected = [
        tree.score(X, labels, weights)
        - tree.score(np.where(np.arange(5) == column, X[donors], X), labels, weights)
        for column in range(5)
    ]
    assert_allclose(
        permutation_losses(tree, form(X), labels, weights, donors), expected, atol=1e-12
    )


@pytest.mark.parametrize("seed", [0, 1])
def test_planted_columns_come_out_on_top_of_2000(seed):
    truth, planted = np.arange(200) % 2, [3, 500, 999, 1500, 2004]
    X = np.random.default_rng(seed).normal(size=(200, 2005))
    X[:, planted] += 2 * truth[:, None]
    y = np.where(np.arange(200) < 40, truth, -1)
    selector = SelectFromModel(OptimCoForest(random_state=0), threshold=-np.inf, max_features=5)
    assert selector.fit(X, y).get_support(indices=True).tolist() == planted
    assert selector.estimator_.feature_importances_.sum() == pytest.approx(1)
    assert selector.estimator_.score(X, truth) > 0.9


@pytest.mark.parametrize("forest", [CoForest, OptimCoForest])
@pytest.mark.parametrize("unit", [1e-12, 1e60])
def test_extreme_units_do_no_harm(forest, unit):
    X, y, truth = blobs()
    model = forest(n_estimators=10, random_state=0)
    expected = model.fit(X, y).score(X, truth)
    assert model.fit(X * unit, y).score(X * unit, truth) == pytest.approx(expected, abs=0.03)


def test_a_given_tree_refuses_values_beyond_float32():
    X, y, _ = blobs()
    with pytest.raises(ValueError, match="too large"):
        CoForest(DecisionTreeClassifier()).fit(X * 1e60, y)
