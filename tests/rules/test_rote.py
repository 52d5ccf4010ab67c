from itertools import combinations

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.dummy import DummyClassifier

from fewlabel import RoteLearner


def fit_components(sizes):
    components = np.repeat(np.arange(len(sizes)), sizes)
    X = np.c_[components, np.arange(len(components))]
    return RoteLearner(DummyClassifier(), [0, 1]).fit(X, np.arange(len(X)) % 2), components


def test_abstention_by_hand():
    model, _ = fit_components([3, 2, 1])
    assert model.abstention_rate(2) == pytest.approx(31 / 60)
    assert model.labels_needed(31 / 60) == 2
    assert model.labels_needed(0.1) is None  # the lone row is a sixth of all


@given(st.lists(st.integers(1, 3), min_size=2, max_size=3), st.data())
def test_abstention_equals_enumeration(sizes, data):
    model, components = fit_components(sizes)
    n = len(components)
    m = data.draw(st.integers(0, n - 1))
    missed = [
        components[row] not in components[list(labeled)]
        for labeled in combinations(range(n), m)
        for row in set(range(n)) - set(labeled)
    ]
    assert model.abstention_rate(m) == pytest.approx(np.mean(missed))


def test_labels_travel_through_shared_values(frames):
    senders = ["ann", "ann", "bob", "eve", "eve", "joe"]
    lists = ["work", "club", "club", "deals", "prizes", "misc"]
    model = RoteLearner(DummyClassifier(), ["sender", "list"])
    model.fit(frames.DataFrame({"sender": senders, "list": lists}), ["ham", "", "", "spam", "", ""])
    assert model.transduction_[:5].tolist() == ["ham"] * 3 + ["spam"] * 2
    assert_array_equal(np.flatnonzero(model.unreached_), [5])
    new = frames.DataFrame({"sender": ["x", "bob", "x"], "list": ["prizes", "deals", "ann"]})
    assert_allclose(model.predict_proba(new)[:2], [[0, 1], [0.5, 0.5]])
    assert_array_equal(model.abstains(new), [False, False, True])


def test_conflicting_labels_abstain_or_vote():
    X, y = np.c_[np.zeros(4), np.arange(4)], [0, 0, 1, -1]
    assert RoteLearner(views=[0, 1]).fit(X, y).unreached_[3]
    voted = RoteLearner(views=[0, 1], min_purity=0).fit(X, y)
    assert_allclose(voted.label_distributions_[3], [2 / 3, 1 / 3])


def test_values_are_told_apart_and_recalled_in_any_form():
    X = np.random.default_rng(0).integers(-1, 2, (300, 12)).astype(float)
    model = RoteLearner(views=[slice(0, 6), slice(6, 12)], min_purity=0).fit(X, np.arange(300) % 2)
    assert len(model.values_[0]) == len(np.unique(X[:, :6], axis=0))
    assert not model.abstains(sp.csr_array(X, dtype=np.float32)).any()
    assert model.abstains(X + 0.5).all()
