import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from sklearn.datasets import make_classification, make_moons
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from fewlabel import Assemble, GraphBoost
from fewlabel.geometry import fit_reduction, laplacian, neighbor_graph

STUMP = DecisionTreeClassifier(max_depth=1)
PLAIN = {"max_step": None, "sample_size": None, "random_state": 0}


def overlapping(n_classes=2, n_labeled=60, seed=0):
    X, truth = make_classification(
        150, 5, n_informative=4, n_redundant=0, n_classes=n_classes, random_state=seed
    )
    return X, np.where(np.arange(150) < n_labeled, truth, -1)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("model", [GraphBoost(graph_weight=0), Assemble(balance=False)], ids=repr)
def test_without_unlabeled_rows_it_is_adaboost(model, n_classes):
    X, y = overlapping(n_classes)
    model.set_params(estimator=STUMP, n_estimators=10, unlabeled_weight=0, **PLAIN).fit(X, y)
    ada = AdaBoostClassifier(STUMP, n_estimators=10, random_state=0).fit(X[:60], y[:60])
    assert_allclose(2 * model.estimator_weights_, ada.estimator_weights_)
    for ours, theirs in zip(model.staged_predict(X[:60]), ada.staged_predict(X[:60]), strict=True):
        assert_array_equal(ours, theirs)


@given(
    st.integers(2, 4),
    st.integers(0, 100),
    st.sampled_from([0.1, 30, 1e5]),
    st.sampled_from([0, 0.3, None]),
    st.sampled_from([1, 3, None]),
)
def test_margin_cost_never_rises(n_classes, seed, graph_weight, unlabeled_weight, depth):
    X, y = overlapping(n_classes, 30, seed)
    model = GraphBoost(DecisionTreeClassifier(max_depth=depth), n_estimators=8, **PLAIN)
    model.set_params(graph_weight=graph_weight, unlabeled_weight=unlabeled_weight).fit(X, y)
    costs = np.array(model.history_["margin_cost"])
    assert len(costs) > 1
    assert (costs[1:] <= costs[:-1] * (1 + 1e-9)).all()


@pytest.mark.parametrize("adaptive", [True, False])
def test_each_step_minimizes_the_objective_on_the_combined_vote(adaptive):
    X, y = overlapping()
    model = GraphBoost(DecisionTreeClassifier(max_depth=3), n_estimators=8, graph_weight=5, **PLAIN)
    model.set_params(adaptive=adaptive).fit(X, y)
    edges = neighbor_graph(fit_reduction(X).transform(X)).weights.astype(float)
    operator, signs, vote = laplacian(edges) / edges.sum(), 2 * y[:60] - 1, np.zeros(150)

    def objective(step, vote, new, weight):
        vote = vote + step * new
        return np.exp(-signs * vote[:60]).mean() + weight * vote @ operator @ vote / 2

    assert len(model.estimators_) == 8
    for learner, record in zip(model.estimators_, model.history_.rounds, strict=True):
        new = 2 * learner.predict(X) - 1
        best = minimize_scalar(objective, args=(vote, new, record["graph_weight"]))
        assert record["step"] == pytest.approx(best.x, abs=1e-5)
        vote += record["step"] * new
        assert record["margin_cost"] == pytest.approx(objective(0, vote, new, 0))
    assert_allclose(model.predict_proba(X)[:, 1], 1 / (1 + np.exp(-2 * vote)))


def test_the_graph_follows_the_moons():
    X, truth = make_moons(300, noise=0.06, random_state=1)
    y = np.where(np.arange(300) < 8, truth, -1)
    model = GraphBoost(max_step=2, sample_size=None, random_state=0)
    alone, smooth = (model.set_params(graph_weight=w).fit(X, y).score(X, truth) for w in (0, 30))
    assert smooth > alone + 0.03


def test_assemble_follows_the_papers_recursion():
    X, y = overlapping()
    model = Assemble(STUMP, n_estimators=6, unlabeled_weight=None, **PLAIN).fit(X, y)
    points = fit_reduction(X).transform(X)
    signs = 2 * KNeighborsClassifier(1).fit(points[:60], y[:60]).predict(points) - 1
    weights, vote = np.where(y >= 0, 0.9 / 60, 0.1 / 90), np.zeros(150)
    assert len(model.estimators_) == 6
    for step in model.estimator_weights_:
        new = DecisionTreeClassifier(max_depth=1).fit(X, signs, weights).predict(X)
        error = np.average(new != signs, weights=weights)
        assert step == pytest.approx(np.log((1 - error) / error) / 2)
        vote += step * new
        signs[60:] = np.sign(vote[60:])
        weights = np.exp(-signs * vote)


def test_balance_holds_the_mean_vote_at_the_shares():
    X, y = overlapping(n_labeled=20)
    model = Assemble(n_estimators=5, random_state=0).fit(X, y)
    probabilities = model.predict_proba(X)
    vote = np.log(probabilities[:, 1] / probabilities[:, 0]) / 2 / model.estimator_weights_.sum()
    positives = np.sum(y == 1)
    assert vote.mean() == pytest.approx(2 * (positives + 130 * (positives + 2) / 24) / 150 - 1)
    assert_allclose(probabilities[20:], model.label_distributions_[20:])


@pytest.mark.parametrize("kind", [GraphBoost, Assemble])
def test_any_learner_and_raw_text(kind):
    texts = ["red apple", "fast car", "apple pie", "car road", "pie red", "road fast"] * 2
    y = ["food", "travel", "food", "travel"] + [None] * 8
    for last in (MultinomialNB(), KNeighborsClassifier(1)):
        model = kind(make_pipeline(CountVectorizer(), last), n_estimators=3, random_state=0)
        with pytest.raises(ValueError, match="encoder="):
            model.fit(texts, y)
        model.set_params(encoder=CountVectorizer()).fit(texts, y)
        assert model.predict(["apple", "car"]).tolist() == ["food", "travel"]


@pytest.mark.parametrize("kind", [GraphBoost, Assemble])
def test_a_label_of_no_weight_is_ignored(kind):
    X, y = np.array([[0.0], [0.1], [0.2], [5], [5.1], [5.2]]), [0, 1, -1, 1, -1, -1]
    model = kind(STUMP, n_estimators=3).fit(X, y, sample_weight=[1, 0, 1, 1, 1, 1])
    assert model.predict(X).tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("kind", [GraphBoost, Assemble])
def test_with_nothing_to_learn_it_stops_and_says_so(kind):
    model = kind().fit(np.ones((4, 2)), [0, 1, 0, 1])
    assert "chance" in model.history_.stop_reason
    assert_allclose(model.predict_proba(np.ones((1, 2))), 0.5)
