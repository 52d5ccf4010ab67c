import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from fewlabel import GaussianMixtureEM, NaiveBayesEM
from fewlabel.mixture import _parts, in_pilot

SETTINGS = [(NaiveBayesEM, {}), (NaiveBayesEM, {"n_bins": None, "alpha": 1, "length": None})] + [
    (GaussianMixtureEM, {"covariance_type": kind}) for kind in ("full", "tied", "diag", "spherical")
]


def make_counts(seed, n=150, width=12, shares=(1 / 3,) * 3, n_labels=6):
    """Overlapping classes, with the same number of labels each."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(shares), n, p=shares)
    X = rng.poisson(rng.gamma(2, 0.5, (len(shares), width))[truth]).astype(float)
    y = np.full(n, -1)
    for code in range(len(shares)):
        y[np.flatnonzero(truth == code)[:n_labels]] = code
    return X, y, truth


@given(
    st.integers(0, 1000),
    st.sampled_from(SETTINGS),
    st.sampled_from(["free", "labeled", "auto"]),
    st.sampled_from([1, 2, {0: 3}]),
    st.sampled_from([0.2, 1.0]),
)
def test_objective_never_falls(seed, setting, shares, n_components, weight):
    model = setting[0](n_components, class_shares=shares, unlabeled_weight=weight, **setting[1])
    model.set_params(tol=0, max_iter=12, random_state=seed).fit(*make_counts(seed)[:2])
    objective = model.history_["objective"]
    # Held shares are met only to a tolerance.
    assert np.diff(objective).min() > (-1e-10 if shares == "free" else -1e-3)
    assert objective[-1] > objective[0]


@pytest.mark.parametrize(("method", "parameters"), SETTINGS)
def test_any_partitioning_gives_the_single_machine_fit(method, parameters, monkeypatch):
    monkeypatch.setattr(_parts, "_PILOT_SIZE", 100)
    X, y, _ = make_counts(0, n=600, width=40)
    whole = method(2, random_state=0, **parameters).fit(X, y)

    spans = [slice(0, 7), slice(7, 7), slice(7, 420), slice(420, 600)]
    marks = [in_pilot(y[span], span.start, len(y)) for span in spans]
    rest = [sp.csr_array(X[span][~mark]) for span, mark in zip(spans, marks, strict=True)]
    pilot = np.concatenate(marks)
    parted = method(2, random_state=0, **parameters)
    parted.fit_parts(X[pilot], y[pilot], _parts.Blocks(rest))

    assert_allclose(parted.history_["objective"], whole.history_["objective"], rtol=1e-6)
    assert_allclose(parted.predict_proba(X)[y < 0], whole.label_distributions_[y < 0], atol=1e-4)
    pilot_only = method(2, random_state=0, **parameters).fit(X[pilot], y[pilot])
    assert not np.allclose(pilot_only.predict_proba(X), whole.predict_proba(X), atol=1e-2)


def test_the_pilot_stays_small_far_into_a_huge_table():
    assert in_pilot(np.full(100_000, -1), first_row=10**13, n_rows=10**13 + 100_000).sum() <= 1


@pytest.mark.parametrize("method", [NaiveBayesEM, GaussianMixtureEM])
def test_given_shares_are_held(method):
    X, y, _ = make_counts(0)
    model = method(class_shares={0: 6, 1: 3, 2: 1}).fit(X, y)
    assert_allclose(model.label_distributions_[y < 0].mean(axis=0), [0.6, 0.3, 0.1], atol=2e-3)


@pytest.mark.parametrize("method", [NaiveBayesEM, GaussianMixtureEM])
def test_even_labels_do_not_force_even_shares(method):
    X, y, _ = make_counts(0, n=1000, width=40, shares=(0.9, 0.1), n_labels=20)
    assert np.mean(method().fit_predict(X, y)[y < 0]) == pytest.approx(0.1, abs=0.06)


def test_components_are_dealt_by_class_and_limited_by_labels():
    X, y, _ = make_counts(0, n_labels=3)
    model = NaiveBayesEM({0: 2, 2: 9}).fit(X, y)
    assert_array_equal(model.component_classes_, [0, 0, 1, 2, 2, 2])


@pytest.mark.parametrize(
    "parameters", [{"n_components": {7: 2}}, {"class_shares": {0: 1}}, {"n_components": {0: "a"}}]
)
def test_bad_dict_is_named(parameters):
    with pytest.raises(ValueError, match=f"{next(iter(parameters))} must map the classes"):
        NaiveBayesEM(**parameters).fit(*make_counts(0)[:2])
