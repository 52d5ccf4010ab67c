import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fewlabel import HarmonicFunction, LabeledKFold, SelfTraining, labeled_scorer


@pytest.fixture(scope="module")
def blobs():
    X, truth = make_blobs(1800, centers=[[0, 0], [6, 6]], random_state=0)
    return X, np.where(np.arange(len(X)) < 50, truth, -1)


def test_blanks_do_not_count_as_errors():
    X, y = [[0], [0.1], [1], [1.1]], [0, None, 1, None]
    assert labeled_scorer()(HarmonicFunction().fit(X, y), X, y) == 1


@pytest.mark.parametrize("metric", ["accuracy", "f1", "roc_auc"])
def test_grid_search_with_mostly_blank_labels(blobs, metric):
    X, y = blobs
    model = make_pipeline(StandardScaler(), HarmonicFunction())
    grid = {"harmonicfunction__n_neighbors": [5, 10]}
    search = GridSearchCV(model, grid, cv=LabeledKFold(3), scoring=labeled_scorer(metric)).fit(X, y)
    assert search.cv_results_["mean_test_score"].min() > 0.95
    best = search.best_estimator_[-1]
    assert best.n_neighbors == search.best_params_["harmonicfunction__n_neighbors"]
    assert len(best.transduction_) == len(X)


def test_text_classes_with_none_for_blanks(blobs):
    X, y = blobs
    names = np.array(["a", "b", None])[y]
    scores = cross_val_score(SelfTraining(), X, names, cv=LabeledKFold(), scoring=labeled_scorer())
    assert scores.min() > 0.85


def test_random_labels_score_near_chance(blobs):
    X, y = blobs
    y = np.where(y == -1, -1, np.random.default_rng(0).integers(2, size=len(y)))
    scores = cross_val_score(HarmonicFunction(), X, y, cv=LabeledKFold(), scoring=labeled_scorer())
    assert 0.3 < scores.mean() < 0.7


def test_a_test_set_without_labels_is_refused(blobs):
    X, y = blobs
    with pytest.raises(ValueError, match="LabeledKFold"):
        labeled_scorer()(HarmonicFunction().fit(X, y), X[50:], y[50:])
