import itertools

import numpy as np
import pytest

from fewlabel import GraphMincut, HarmonicFunction


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("guidance", [0, 1])
def test_no_labeling_costs_less(random_graph, seed, guidance):
    weights, y = random_graph(10, seed, labels=(0, 1, 1))
    guide = HarmonicFunction(affinity="precomputed").fit(weights, y).label_distributions_

    def cost(labels):
        doubts = 1 - guide[np.arange(10), labels]
        return weights[labels[:, None] > labels].sum() + guidance * weights.sum(axis=1) @ doubts

    least = min(cost(np.r_[0, 1, 1, rest]) for rest in itertools.product((0, 1), repeat=7))
    filled = GraphMincut(guidance=guidance, affinity="precomputed").fit_predict(weights, y)
    assert cost(filled.astype(int)) == pytest.approx(least)


def test_three_classes_are_cut_at_the_weak_edges():
    weights = np.diag([1, 1, 1, 0.9, 1, 0.9, 1], 1)
    y = [0, None, None, None, 1, None, None, 2]
    filled = GraphMincut(guidance=0, affinity="precomputed").fit_predict(weights, y)
    assert filled.tolist() == [0, 0, 0, 0, 1, 1, 2, 2]
