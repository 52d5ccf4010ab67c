from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose
from scipy.special import softmax

from fewlabel.auto._blend import blend
from fewlabel.auto._candidates import CANDIDATES
from fewlabel.auto._estimate import Evidence, estimate, matching_gain, worth_of
from fewlabel.auto._panel import Panel, Seat
from fewlabel.auto._priors import stored_priors


def make_panel(n, skills, seed=0):
    rng, codes = np.random.default_rng(seed), np.arange(n) % 2
    margins = np.array(skills)[:, None] * (codes - 0.5) + 0.2 * rng.normal(size=(len(skills), n))
    scores = np.stack([-margins, margins], axis=2).astype(np.float32)
    seats = [Seat(name, "", 0, 0) for name in list(CANDIDATES)[: len(skills)]]
    return Panel(seats, scores, scores, codes, np.bincount(codes))


def test_the_skilled_candidate_takes_the_weight():
    assert blend(make_panel(100, [0, 0, 0.8, 0]), stored_priors()).weights[2] > 0.95


def test_a_held_out_row_is_blended_without_its_own_label():
    panel = make_panel(10, [0.1, 0.1, 0.1, 0.1])
    flipped = replace(panel, codes=np.r_[1, panel.codes[1:]], counts=np.array([4, 6]))
    first, second = (blend(each, stored_priors()) for each in (panel, flipped))
    assert not np.allclose(first.weights, second.weights)
    assert_allclose(first.held_out[0], second.held_out[0], atol=1e-5)


def test_every_candidate_has_a_prior():
    assert [name for name in CANDIDATES if f"{name}: base" not in stored_priors()] == []


def test_the_gain_makes_confidence_equal_accuracy():
    logits = np.random.default_rng(0).normal(size=(500, 3))
    confidence = softmax(matching_gain(logits, 0.8) * logits, axis=1).max(axis=1)
    assert_allclose(confidence.mean(), 0.8, atol=1e-3)


def test_labels_that_are_harder_than_the_rest_are_worth_less():
    fair, hard = (Evidence(40, 2, 0.8, sure, 0.9, 0.85) for sure in (0.9, 0.75))
    assert worth_of(hard, 0.85, stored_priors()) < worth_of(fair, 0.85, stored_priors()) / 2


def test_the_interval_covers_nine_times_in_ten():
    rng = np.random.default_rng(0)
    rates = rng.uniform(0.5, 0.95, size=1000)
    truths, hits = rng.binomial(100, rates) / 100, rng.binomial(40, rates) / 40
    found = np.array([estimate(hit, 40, 100) for hit in hits])
    assert 0.87 < np.mean((found[:, 1] <= truths) & (truths <= found[:, 2])) < 0.94
