import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewlabel import AutoClassifier, suggest
from fewlabel.active import STRATEGIES


@pytest.fixture(scope="module")
def halves():
    X = np.random.default_rng(0).uniform(-1, 1, size=(600, 2))
    y = np.where(np.arange(600) < 40, X[:, 0] > 0, -1)
    return X, y, AutoClassifier(random_state=0).fit(X, y)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_picks_are_distinct_unlabeled_and_repeatable(halves, strategy):
    X, y, model = halves
    rows, again = (suggest(X, y, 15, strategy=strategy, model=model, random_state=0) for _ in "12")
    assert rows.tolist() == again.tolist()
    assert len(set(rows)) == 15
    assert (y[rows] == -1).all()


@pytest.mark.parametrize("strategy", ["margin", "committee"])
def test_picks_spread_along_the_border(halves, strategy):
    X, y, model = halves
    picked = X[suggest(X, y, 6, strategy=strategy, model=model, random_state=0)]
    assert np.median(abs(picked[:, 0])) < 0.2
    assert np.ptp(picked[:, 1]) > 1


@pytest.mark.parametrize("blank", [None, -1])
def test_with_one_class_labeled_it_goes_to_the_other_groups(blank):
    X = np.random.default_rng(0).normal(size=(90, 2)) + np.repeat([0, 20, 40], 30)[:, None]
    assert sorted(suggest(X, [7, 7] + [blank] * 88, n=2, random_state=0) // 30) == [1, 2]


@given(st.integers(1, 30), st.integers(0, 100))
def test_a_copy_is_picked_only_when_nothing_else_is_left(n, seed):
    X = np.tile(np.random.default_rng(seed).normal(size=(8, 3)), (3, 1))
    rows = suggest(X, n=n, random_state=seed)
    assert len(set(rows)) == min(n, 24)
    assert len(set(rows[:8] % 8)) == min(n, 8)


def test_an_unknown_strategy_lists_the_known():
    with pytest.raises(ValueError, match="committee, margin"):
        suggest(np.eye(3), strategy="best")
