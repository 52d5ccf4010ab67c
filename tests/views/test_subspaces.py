import numpy as np
import pytest
from numpy.testing import assert_allclose

from fewlabel.views import draw_subspaces


@pytest.mark.parametrize(
    ("relevance", "chances"),
    [(None, 0.25), (np.zeros(4), 0.25), (np.array([0, 1, 1, 2]), [0.025, 0.25, 0.25, 0.475])],
)
def test_columns_are_drawn_by_relevance(relevance, chances):
    draws = draw_subspaces(4, 4000, 1, np.random.RandomState(0), relevance)
    assert_allclose(np.bincount(np.ravel(draws)) / 4000, chances, atol=0.02)


def test_subspace_holds_distinct_columns_even_if_few_are_relevant():
    rng = np.random.RandomState(0)
    assert {len(set(columns)) for columns in draw_subspaces(9, 20, 5, rng, np.eye(9)[0])} == {5}
    with pytest.raises(ValueError, match="from 1 to 9"):
        draw_subspaces(9, 1, 10, rng)
