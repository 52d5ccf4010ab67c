import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from fewlabel import Yarowsky

PAPER = {"threshold": 0.95, "unlabeled_weight": 1, "max_iter": 100}
SEEDS = {"life": "flora", "power": "factory"}
# Each sense is a chain: a seed leads to a second word, and that to a third.
CHAINS = 3 * ["life leaf", "leaf root", "root", "power steel", "steel shift", "shift"]


def naive_bootstrap(X, y, threshold, max_iter):
    """The paper's loop, one row at a time."""
    labels = y
    for _ in range(max_iter + 1):
        counts = np.array([X[labels == code].sum(axis=0) for code in range(3)]) + 0.1
        shares = counts / counts.sum(axis=0)
        strengths = X * shares.max(axis=0) * X[labels >= 0].any(axis=0)
        strongest = strengths.argmax(axis=1)
        found = np.where(strengths.max(axis=1) > threshold, shares.argmax(axis=0)[strongest], -1)
        labels = np.where(y < 0, found, y)
    return shares.T[strongest], strengths.any(axis=1)


@given(st.integers(0, 1000), st.integers(0, 4))
def test_equals_the_naive_procedure(seed, max_iter):
    X = np.random.default_rng(seed).random((40, 25)) < 0.12
    y = np.where(np.arange(40) < 12, np.arange(40) % 3, -1)
    expected, is_matched = naive_bootstrap(X, y, 0.8, max_iter)
    model = Yarowsky(threshold=0.8, unlabeled_weight=1, max_iter=max_iter).fit(X, y)
    assert_allclose(model.predict_proba(X)[is_matched], expected[is_matched])


@pytest.mark.parametrize("parameters", [{}, PAPER])
def test_seeds_spread_along_chains(parameters):
    model = Yarowsky(SEEDS, **parameters).fit(CHAINS)
    assert model.predict(["a root", "night shift"]).tolist() == ["flora", "factory"]
    assert ("root", "flora") in [(rule.condition, rule.label) for rule in model.rules_]
    assert "root" not in [r.condition for r in Yarowsky(SEEDS, max_iter=0).fit(CHAINS).rules_]


def test_a_seeds_label_can_be_revoked_but_not_a_given_one():
    texts = ["life"] * 3 + ["power steel"] * 200 + ["steel the life"] * 2
    model = Yarowsky(SEEDS, **PAPER).fit(texts, [None] * 204 + ["flora"])
    assert model.transduction_[-2:].tolist() == ["factory", "flora"]
    assert model.history_.stop_reason == "no label changed"


@pytest.mark.parametrize("parameters", [{}, PAPER])
def test_only_discourse_reaches_a_row_that_shares_no_feature(parameters):
    texts = [*CHAINS, "petal", "gear"]
    groups = ["garden", None, np.nan, "mill"] + [None] * 14 + ["garden", "mill"]
    model = Yarowsky(SEEDS, **parameters)
    assert len(set(model.fit(texts).transduction_[-2:])) == 1
    assert model.fit(texts, groups=groups).transduction_[-2:].tolist() == ["flora", "factory"]
    assert model.predict(["petal", "gear"]).tolist() == ["flora", "factory"]


def test_seeds_by_name_or_position_add_to_the_classes_of_y(frames):
    X = np.repeat(np.eye(3), 2, axis=0)
    y = [-1, -1, -1, -1, 7, -1]
    frame = frames.DataFrame(dict(zip("abc", X.T, strict=True)))
    for model in (
        Yarowsky({0: 5, 1: 6}).fit(X, y),
        Yarowsky({"a": 5, "b": 6}).fit(frame, y),
        Yarowsky({"a": 5, "b": 6}).fit(X, y, feature_names=list("abc")),
    ):
        assert_array_equal(model.transduction_, [5, 5, 6, 6, 7, 7])


def test_rules_on_measurements_read_as_comparisons(frames):
    frame = frames.DataFrame({"age": np.arange(11.0, 32)})
    model = Yarowsky().fit(frame, np.where(np.arange(21) <= 10, "young", "old"))
    assert str(model.rules_[0]) == "age <= 21 -> young (0.9911)"


def test_bad_seeds_and_groups_are_named():
    with pytest.raises(ValueError, match=r"'powder' is no feature.*nearest is 'power'"):
        Yarowsky({"life": 0, "powder": 1}).fit(CHAINS)
    with pytest.raises(ValueError, match="No row is labeled 1"):
        Yarowsky({"leaf": 0, "life leaf": 1}).fit(CHAINS)
    with pytest.raises(ValueError, match="one class"):
        Yarowsky({"life": 0}).fit(CHAINS)
    with pytest.raises(ValueError, match="groups needs one value for each of 18"):
        Yarowsky(SEEDS).fit(CHAINS, groups=[1, 2])


def test_a_table_of_common_flags_gets_the_supervised_list():
    X = np.random.default_rng(0).integers(2, size=(400, 6))
    y = np.where(np.arange(400) < 20, X[:, :3].sum(axis=1) > 1, -1)
    supervised = Yarowsky(max_iter=0).fit(X, y).rules_
    assert Yarowsky().fit(X, y).rules_ == supervised
    assert Yarowsky(unlabeled_weight=0.5).fit(X, y).rules_ != supervised
