from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewlabel.report._trust import confuse, trade_off
from fewlabel.tables import result_columns, tally


@given(st.integers(2, 30), st.integers(0, 99))
def test_each_line_of_the_matrix_holds_all_of_its_class(n_classes, seed):
    labels, found = np.random.default_rng(seed).integers(n_classes, size=(2, 200))
    confusion, pairs = confuse(labels, found, n_classes), Counter(zip(labels, found, strict=True))
    for code, line in zip(confusion.classes, confusion.counts, strict=True):
        assert line[:-1] == [pairs[code, other] for other in confusion.classes]
        assert sum(line) == np.sum(labels == code)
    a, b, count = confusion.mix_ups[0]
    assert count == pairs[a, b] == max(n for (one, other), n in pairs.items() if one != other)
    assert {a, b} <= set(confusion.classes)


@given(st.integers(0, 99))
def test_a_cutoff_keeps_the_rows_that_min_confidence_does(seed):
    rng = np.random.default_rng(seed)
    filled, tested = rng.uniform(0.5, 1, (2, 1000)).round(3)
    is_right = rng.random(1000) < tested
    results = result_columns("y", np.zeros(1000), filled, np.full(1000, "predicted"))
    tradeoff = trade_off(tally(results[:300]) + tally(results[300:]), tested, is_right)
    for cutoff in tradeoff.cutoffs:
        least = cutoff.percent / 100
        assert cutoff.n_kept == np.sum(filled >= least)
        assert cutoff.expected == pytest.approx(filled[filled >= least].mean(), abs=0.003)
        assert cutoff.n_right == is_right[tested >= least].sum()
    assert tradeoff.tested[-1] == (1, is_right.mean())
    assert tradeoff.floor <= min(accuracy for _, accuracy in tradeoff.tested)
