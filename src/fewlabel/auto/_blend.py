"""Weighing the candidates.

A few labels rank candidates poorly, so a weight also rests on how the candidate fared on other
data sets. Each ``*_terms`` function lists what goes into one quantity, and the priors say how much.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, gammaln, softmax

from ..core import Floats, one_hot
from ._panel import Panel
from ._priors import Priors, combine

# A candidate below this share of the largest weight is not worth asking about new rows.
_LEAST_WEIGHT = 0.05
# The concentrations of two Dirichlet priors: for classes of about one size, and for any others.
_EVEN, _UNEVEN = 200, 3


@dataclass
class Blend:
    """Logits are ``sharpness * weights @ scores + offsets``.

    Attributes
    ----------
    weights : ndarray of shape (n_seats,)
        They sum to 1.
    sharpness : float
        Turns scores into logits.
    offsets : ndarray of shape (n_classes,)
        The pull toward classes with more labels.
    logits : ndarray of shape (n_unlabeled, n_classes)
        Of the sample's unlabeled rows.
    held_out : ndarray of shape (n_judged, n_classes)
        Of each labeled row, with its label hidden from the candidates, weights and offsets alike.
    """

    weights: Floats
    sharpness: float
    offsets: Floats
    logits: Floats
    held_out: Floats


def blend(panel: Panel, priors: Priors) -> Blend:
    """Weigh a panel."""
    merits = row_merits(panel)
    n_judged, totals = len(panel.codes), merits.sum(axis=2, keepdims=True)
    means, others = totals / max(n_judged, 1), (totals - merits) / max(n_judged - 1, 1)
    weights = _weights(combine(weight_terms(panel, means), priors))[:, 0]
    row_weights = _weights(combine(weight_terms(panel, others), priors))

    sharpness = float(np.exp(combine(sharpness_terms(panel), priors)))
    offsets = combine(offset_terms(panel, panel.counts[None], means), priors)[0]
    other_counts = panel.counts - one_hot(panel.codes, len(panel.counts))
    held_out = sharpness * np.einsum("sr,src->rc", row_weights, panel.held_out)
    held_out += combine(offset_terms(panel, other_counts, others), priors)
    logits = sharpness * np.tensordot(weights, panel.scores, 1) + offsets
    return Blend(weights, sharpness, offsets, logits, held_out)


def row_merits(panel: Panel) -> Floats:
    """For each seat and held-out row: squared error, product with the label, and squared size."""
    n_classes = len(panel.counts)
    targets = (one_hot(panel.codes, n_classes) - 1 / n_classes).astype(np.float32)
    sizes = np.einsum("src,src->sr", panel.held_out, panel.held_out) / (1 - 1 / n_classes)
    products = np.einsum("src,rc->sr", panel.held_out, targets) / (1 - 1 / n_classes)
    return np.array([1 - 2 * products + sizes, products, sizes], dtype=np.float64)


def weight_terms(panel: Panel, merits: Floats) -> dict[str, Any]:
    """The terms of the log weights, as columns, given means of ``row_merits``."""
    size = np.log(np.clip(len(panel.codes), 5, 1000) / 40)
    fit, accord = -np.log(merits[0] + 0.05), _accords(merits)
    setting = _setting(panel)
    column = np.array([[seat.flags, seat.words, bool(seat.view)] for seat in panel.seats]).T[
        ..., None
    ]
    terms = {"weight: one view": column[2], "weight: one view, words": column[2] * column[1]}
    # A few dozen rows show no clusters, and cannot bear a flexible model.
    scarcity = np.log(400 / np.clip(panel.scores.shape[1] + len(panel.codes), 50, 400)) / 6
    is_plain = np.array([[seat.supervised] for seat in panel.seats])
    is_linear = np.array([[seat.candidate == "linear"] for seat in panel.seats])
    terms["weight: supervised, few rows"] = is_plain * scarcity
    terms["weight: linear, few rows"] = is_linear * scarcity
    terms["weight: supervised, flags"] = is_plain * column[0] / 3
    for name, merit in {"fit": fit, "accord": accord}.items():
        terms |= {f"weight: {name}": merit, f"weight: {name}, labels": merit * np.expm1(size / 2)}
    for candidate in dict.fromkeys(seat.candidate for seat in panel.seats):
        is_it = np.array([[seat.candidate == candidate] for seat in panel.seats])
        traits = setting | {"flags": column[0], "words": column[1]}
        terms |= {f"{candidate}: {name}": is_it * trait for name, trait in traits.items()}
    return terms


def sharpness_terms(panel: Panel) -> dict[str, float]:
    """The terms of the log sharpness."""
    return {f"sharpness: {name}": trait for name, trait in _setting(panel).items()}


def offset_terms(panel: Panel, counts: Floats, merits: Floats) -> dict[str, Floats]:
    """The terms of each class's offset, with a row of ``counts`` for each column of ``merits``.

    The candidates lean toward classes with more labels. That is wrong where the counts differ by
    chance, and right where they truly differ, the more so the less else there is to go by.
    """
    logs = np.log(counts + 1.0)
    logs -= logs.mean(axis=1, keepdims=True)
    accords = np.sort(_accords(merits), axis=0)
    traits = {
        "base": 1,
        "flags": panel.seats[0].flags,
        "uneven": expit(_evidence(counts, _UNEVEN) - _evidence(counts, _EVEN))[:, None],
        "skill": accords[-5:].mean(axis=0)[:, None] - 0.5,
    }
    return {f"offset: {name}": logs * trait for name, trait in traits.items()}


def _accords(merits: Floats) -> Floats:
    """The cosine between each seat's held-out scores and the labels."""
    _, products, sizes = merits
    return products / np.sqrt(sizes + 1e-8)


def _evidence(counts: Floats, concentration: float) -> Floats:
    """The log chance of each row of counts, less the first label that every class must have."""
    counts, whole = np.maximum(counts - 1, 0), counts.shape[1] * concentration
    parts = gammaln(counts + concentration) - gammaln(concentration)
    return parts.sum(axis=1) + gammaln(whole) - gammaln(whole + counts.sum(axis=1))


def _setting(panel: Panel) -> dict[str, float]:
    """Clipped to what the priors were learned on."""
    return {
        "base": 1.0,
        "labels": float(np.log(np.clip(panel.counts.mean(), 2, 80) / 10)),
        "classes": float(np.log(min(len(panel.counts), 8) / 2) / 2),
    }


def _weights(logs: Floats) -> Floats:
    weights = softmax(logs, axis=0)
    weights *= weights >= _LEAST_WEIGHT * weights.max(axis=0)
    return (weights / weights.sum(axis=0)).astype(np.float32)
