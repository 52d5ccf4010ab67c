import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewlabel import GreedyAgreement
from fewlabel.rules._agreement import agreement_cost

VIEWS = [slice(0, 60), slice(60, 120)]


def make_views(seed, n=600):
    """Two views that are independent given the class, each with many rare, telling words."""
    truth = np.arange(n) % 2
    rates = np.where(np.arange(120) % 2 == truth[:, None], 0.12, 0.005)
    X = (np.random.default_rng(seed).random(rates.shape) < rates).astype(float)
    return X, np.where(np.arange(n) < 8, truth, -1), truth


def bound(own, other):
    both = (own != 0) & (other != 0)
    disagreement = np.sum(own[both] != other[both])
    minority = min(np.sum(own[both] > 0), np.sum(own[both] < 0))
    return disagreement / (minority - disagreement) if minority > 2 * disagreement else 1


def cost(own, other):
    return bound(own, other) * np.mean(own != 0) + np.mean(own == 0)


def verdicts(model, X):
    return [np.sign(X[:, view] @ model.votes_[view, 1]) for view in VIEWS]


def test_cost_of_a_table_by_hand():
    table = np.array([[40, 5, 2], [3, 10, 7], [1, 2, 30]])
    first, second = 3 / (31 - 3) * 80 + 20, 3 / (32 - 3) * 83 + 17
    assert agreement_cost(table) == pytest.approx((first + second) / 200)


@given(st.integers(0, 1000), st.booleans())
def test_cost_falls_and_is_that_of_the_final_rules(seed, heed_labels):
    X, y, _ = make_views(seed)
    model = GreedyAgreement(VIEWS, heed_labels=heed_labels, max_iter=6).fit(X, y)
    first, second = verdicts(model, X)
    costs = model.history_["cost"]
    assert costs[-1] == pytest.approx((cost(first, second) + cost(second, first)) / 2)
    assert (np.diff(costs[:-1]) < 0).all()


def test_agreement_lowers_the_error_and_bounds_it():
    X, y, truth = make_views(0, n=2000)
    model = GreedyAgreement(VIEWS, max_iter=100).fit(X, y)
    start = GreedyAgreement(VIEWS, max_iter=0).fit(X, y)
    assert 1 - model.score(X, truth) < (1 - start.score(X, truth)) / 2
    assert model.history_.stop_reason == "no rule lowers the cost"
    first, second = verdicts(model, X)
    assert np.mean((first != 2 * truth - 1)[first != 0]) <= bound(first, second) < 0.1
    assert len(model.rules_) > len(start.rules_)


def test_three_views_are_refused():
    with pytest.raises(ValueError, match="exactly two views"):
        GreedyAgreement([0, 1, 2]).fit(*make_views(0)[:2])


@given(st.integers(0, 1000))
def test_among_several_classes_the_labels_are_fitted_no_worse(seed):
    rng, truth = np.random.default_rng(seed), np.arange(300) % 4
    X = rng.normal(size=(4, 8))[truth] * 1.5 + rng.normal(size=(300, 8))
    y = np.where(np.arange(300) < 60, truth, -1)
    start, end = (GreedyAgreement(max_iter=n, random_state=0).fit(X, y) for n in (0, 6))
    assert end.score(X, y) >= start.score(X, y)
