import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_moons
from sklearn.linear_model import RidgeClassifier

from fewlabel import ManifoldCoTraining
from fewlabel.pseudo_label._manifold import MarginRidge


def two_views(n, seed=0):
    truth = np.arange(n) % 2
    X = np.random.default_rng(seed).normal(size=(n, 20)) + 0.8 * truth[:, None]
    return X, np.where(np.arange(n) < 6, truth, -1), truth


def test_the_learner_is_scikit_learns_ridge_classifier():
    X, y, weights = two_views(30)[0], np.arange(30) % 3, np.linspace(0, 2, 30)
    ours, theirs = (kind(0.5).fit(X, y, weights) for kind in (MarginRidge, RidgeClassifier))
    assert_allclose(X @ ours.coef_ + ours.intercept_, theirs.decision_function(X))


def test_teaching_beats_the_labels_alone():
    X, y, truth = two_views(400)
    model = ManifoldCoTraining([slice(10), slice(10, 20)], n_landmarks=60, random_state=0)
    taught = np.mean(model.fit_predict(X, y) != truth)
    assert [manifold.regularizer for manifold in model.manifolds_] == ["laplacian"] * 2
    alone = np.mean(model.set_params(max_iter=0, smoothness=0).fit_predict(X, y) != truth)
    assert taught < alone - 0.02


def test_one_view_follows_two_moons():
    X, truth = make_moons(200, noise=0.05, random_state=0)
    y = np.where(np.arange(200) < 6, truth, -1)
    assert np.mean(ManifoldCoTraining(random_state=0).fit_predict(X, y) == truth) > 0.97


def test_views_by_name_with_both_regularizers():
    X, y, _ = two_views(60)
    frame = pd.DataFrame(X[:, :4], columns=list("abcd"))
    model = ManifoldCoTraining([["a", "b"], ["d"]], regularizer="both").fit(frame, y)
    assert [list(manifold.view) for manifold in model.manifolds_] == [[0, 1], [0, 1], [3], [3]]
    views = model.predict_proba_views(frame)
    assert_allclose(views.mean(axis=0)[6:], model.label_distributions_[6:])


def test_rows_beyond_the_sample_are_predicted_but_not_taught():
    X, y, truth = two_views(1500)
    model = ManifoldCoTraining(n_landmarks=40, random_state=0).fit(X, y)
    assert_array_equal(model.labeled_iter_ == 0, y != -1)
    assert 0 < np.sum(model.labeled_iter_ > 0) <= 800
    assert np.mean(model.transduction_ == truth) > 0.85
