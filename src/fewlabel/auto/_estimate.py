"""How accurate a blend is on the unlabeled rows, and confidences that agree with that."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import betaincinv, expit, logit, softmax

from ..core import Floats
from ..geometry import sample_rows
from ._blend import Blend
from ._panel import Panel
from ._priors import Priors, combine

OMENS = ("base", "confidence", "agreement", "classes", "labels")
_LEVELS = (0.05, 0.95)


class Estimate(NamedTuple):
    """An accuracy with its 90% interval."""

    accuracy: float
    low: float
    high: float


class Evidence(NamedTuple):
    """What is known of a blend's accuracy: numbers for one task, or arrays for many.

    Attributes
    ----------
    n_judged, n_classes : int
        The held-out rows, and the classes.
    hits : float
        The share of the held-out rows that were right.
    held_out_confidence, confidence : float
        The mean confidence on them, and on the unlabeled rows.
    agreement : float
        The weight of the candidates that vote as the blend does, on the unlabeled rows.
    """

    n_judged: Floats
    n_classes: Floats
    hits: Floats
    held_out_confidence: Floats
    confidence: Floats
    agreement: Floats


def gather_evidence(panel: Panel, blended: Blend) -> Evidence:
    """Sum up a blend."""
    logits, scores = blended.logits[:2000], panel.scores[:, :2000]
    agreement = blended.weights @ np.mean(scores.argmax(axis=2) == logits.argmax(axis=1), axis=1)
    n = len(panel.codes)
    hits = np.sum(blended.held_out.argmax(axis=1) == panel.codes) / max(n, 1)
    sure = [
        softmax(z, axis=1).max(axis=1).sum() / max(len(z), 1) for z in (blended.held_out, logits)
    ]
    figures = (n, len(panel.counts), hits, *sure, agreement)
    return Evidence(*np.array(figures, dtype=np.float64))


def posterior(evidence: Evidence, priors: Priors, of: str = "accuracy") -> tuple[Floats, Floats]:
    """The mean of the accuracy, and the number of tested rows that it is worth.

    The held-out hits are noisy, so they are drawn toward what confidence and agreement foretold on
    other data sets. They are also moved by how much surer the blend is of the unlabeled rows, which
    allows for labels that were picked because they were hard, or easy.
    """
    n, n_classes, hits, held_out_confidence, confidence, agreement = evidence
    omens = (
        1,
        logit(0.01 + 0.98 * confidence),
        logit(0.01 + 0.98 * agreement),
        np.log(np.minimum(n_classes, 26) / 2),
        np.log(np.clip(n / n_classes, 2, 80) / 10),
    )
    terms = {f"{of}: {name}": omen for name, omen in zip(OMENS, omens, strict=True)}
    foretold, strength = expit(combine(terms, priors)), np.exp(priors.get(f"{of}: strength", 0))
    measured = hits + priors.get(f"{of}: ease", 0) * (confidence - held_out_confidence)
    mean = (strength * foretold + n * measured) / (strength + n)
    worth = np.exp(priors.get("interval: strength", 0)) + n * expit(
        priors.get("interval: labels", 0)
    )
    return np.clip(mean, 0.5 / (n + strength), 1 - 0.5 / (n + strength)), worth


def with_interval(mean: Floats, worth: Floats, n_unlabeled: Floats) -> tuple[Floats, Floats]:
    """The ends of a beta interval, widened by the chance in a small number of unlabeled rows."""
    worth = 1 / (1 / worth + 1 / n_unlabeled)
    low, high = (betaincinv(mean * worth + 0.5, (1 - mean) * worth + 0.5, p) for p in _LEVELS)
    # With few errors expected, none at all is a likely outcome.
    return np.minimum(low, mean), np.where(high > 1 - 1 / n_unlabeled, 1, np.maximum(high, mean))


def estimate(mean: Floats | float, worth: Floats | float, n_unlabeled: int) -> Estimate:
    """An accuracy with its interval; for rows to come, if none is unlabeled."""
    ends = with_interval(np.array(mean), np.array(worth), np.array(n_unlabeled or np.inf))
    return Estimate(float(mean), *map(float, ends))


def matching_gain(logits: Floats, accuracy: float) -> float:
    """The factor on the logits that makes the mean confidence equal the accuracy."""
    logits = sample_rows(logits, 2000).astype(np.float64)

    def excess(log_gain: float) -> float:
        return softmax(np.exp(log_gain) * logits, axis=1).max(axis=1).mean() - accuracy

    least, most = -5.0, 3.0
    if excess(least) > 0 or excess(most) < 0:
        return float(np.exp(least if excess(least) > 0 else most))
    return float(np.exp(brentq(excess, least, most, xtol=1e-3)))
