import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fewlabel.views import resolve_views
from fewlabel.views._splitters import SPLITTERS, SplitJudge


def two_sources(n=400):
    """Columns 0 to 3 are noisy copies of one measurement of the class, and 4 to 7 of another."""
    rng = np.random.default_rng(0)
    truth = np.arange(n) % 2
    sources = 2.0 * truth[:, None] + rng.normal(size=(n, 2))
    X = np.repeat(sources, 4, axis=1) + 0.2 * rng.normal(size=(n, 8))
    return X, np.where(np.arange(n) < 200, truth, -1)


def split(name, X, codes):
    return [view.tolist() for view in resolve_views(name, X, codes, np.random.RandomState(0))]


@pytest.mark.parametrize("name", SPLITTERS)
@pytest.mark.parametrize("width", [2, 3, 130])
def test_splitter_makes_two_views_of_all_columns(name, width):
    X = np.random.default_rng(0).poisson(0.7, (40, width)).astype(float)
    codes = np.arange(40) % 4 - 1
    first, second = split(name, X, codes)
    assert first and second
    assert sorted(first + second) == list(range(width))
    assert split(name, sp.csr_array(X), codes) == [first, second]


def test_entropy_separates_the_two_best_columns():
    X, codes = two_sources()
    X[:, [2, 6]] += 9 * codes[:, None]
    assert [len({2, 6} & set(view)) for view in split("entropy", X, codes)] == [1, 1]


def test_restarts_find_the_independent_sources():
    assert sorted(split("random_restarts", *two_sources())) == [[0, 1, 2, 3], [4, 5, 6, 7]]


@given(st.integers(0, 1000), st.integers(2, 7))
def test_costs_of_all_moves_equal_costs_from_scratch(seed, width):
    rng = np.random.default_rng(seed)
    judge = SplitJudge(rng.random((30, width)) < 0.5, np.arange(12) % 3)
    start = rng.permutation(width) % 2 == 1
    for moved, cost in zip(
        start ^ np.eye(width, dtype=bool), judge.costs_after_moves(start), strict=True
    ):
        assert cost == pytest.approx(judge.cost(moved) if 0 < moved.sum() < width else np.inf)
    end = judge.climb(start)
    assert judge.cost(end) <= judge.cost(start)
    assert_array_equal(judge.climb(end), end)


def test_only_the_random_splitter_takes_text(frames):
    frame, codes = frames.DataFrame({"a": ["x", "y"], "b": [1, 2]}), np.arange(2)
    assert sorted(split("random", frame, codes)) == [[0], [1]]
    with pytest.raises(ValueError, match="needs numeric columns"):
        split("entropy", frame, codes)
