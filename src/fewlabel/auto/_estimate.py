"""How accurate a blend is on the unlabeled rows, and confidences that agree with that."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import betaincinv, expit, logit, softmax

from ..core import Floats, Ints, one_hot
from ..geometry import sample_rows
from ._blend import Blend
from ._priors import Priors, combine

OMENS = ("base", "confidence", "classes", "labels", "hits", "clarity", "clear hits")
_LEVELS = (0.05, 0.95)
_CONFIDENCE_SPREAD = 0.1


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
        The share of the held-out rows that were right; a close call counts in part.
    held_out_confidence, confidence : float
        The mean confidence on them, and on the unlabeled rows.
    clarity : float
        Near 1 if few unlabeled rows lie close to a border between classes.
    """

    n_judged: Floats
    n_classes: Floats
    hits: Floats
    held_out_confidence: Floats
    confidence: Floats
    clarity: Floats


def gather_evidence(blended: Blend, codes: Ints) -> Evidence:
    """Sum up a blend, given the classes of its held-out rows."""
    logits, held_out, n = blended.logits[:2000], blended.held_out, len(codes)
    is_own = one_hot(codes, logits.shape[1]) > 0
    leads = held_out[is_own] - np.where(is_own, -np.inf, held_out).max(axis=1)
    # With many rows the count of hits is exact enough, and softening would only bias it.
    hits = expit((2 + n / 20) * leads).sum() / max(n, 1)
    sure = [softmax(z, axis=1).max(axis=1).sum() / max(len(z), 1) for z in (held_out, logits)]
    gaps = np.diff(np.sort(logits, axis=1)[:, -2:])
    clarity = np.tanh(2 * gaps / (gaps.mean() + 1e-9)).mean()
    return Evidence(*np.array((n, logits.shape[1], hits, *sure, clarity), dtype=np.float64))


def posterior(evidence: Evidence, priors: Priors, of: str = "accuracy") -> Floats:
    """The expected accuracy.

    The held-out hits are noisy, so they are drawn toward what confidence and clarity foretold on
    other data sets. They are also moved by how much surer the blend is of the unlabeled rows, which
    allows for labels that were picked because they were hard, or easy.
    """
    n, n_classes, hits, held_out_confidence, confidence, clarity = evidence
    chance = 1 / n_classes
    skill, sureness = np.maximum(np.array([hits, confidence]) - chance, 0) / (1 - chance)
    log_odds, clarity = logit((n * skill + 1) / (n + 2)), logit(0.01 + 0.98 * clarity) - 1.5
    omens = (
        1,
        logit(0.01 + 0.98 * sureness),
        np.log(np.minimum(n_classes, 26) / 2),
        np.log(np.clip(n / n_classes, 2, 80) / 10),
        log_odds,
        clarity,
        log_odds * clarity,
    )
    terms = {f"{of}: {name}": omen for name, omen in zip(OMENS, omens, strict=True)}
    foretold = chance + (1 - chance) * expit(combine(terms, priors))
    strength = np.exp(priors[f"{of}: strength"])
    measured = np.clip(hits + priors[f"{of}: ease"] * (confidence - held_out_confidence), 0, 1)
    mean = (strength * foretold + n * measured) / (strength + n)
    return np.clip(mean, 0.5 / (n + 10), 1 - 0.5 / (n + 10))


def with_interval(mean: Floats, worth: Floats, n_unlabeled: Floats) -> tuple[Floats, Floats]:
    """The ends of a beta interval for an estimate that is worth so many tested rows.

    It is widened by the chance in a small number of unlabeled rows.
    """
    worth = 1 / (1 / worth + 1 / n_unlabeled)
    low, high = (betaincinv(mean * worth, (1 - mean) * worth, level) for level in _LEVELS)
    # With few errors expected, none at all is a likely outcome.
    return np.minimum(low, mean), np.where(high > 1 - 1 / n_unlabeled, 1, np.maximum(high, mean))


def worth_of(evidence: Evidence, mean: Floats, priors: Priors) -> Floats:
    """How many independently tested rows the blend's estimate is as good as.

    Where the labeled rows are harder or easier than the rest, by more than chance, the allowance
    for that is itself in doubt by about its own size.
    """
    n, gap = evidence.n_judged, abs(evidence.confidence - evidence.held_out_confidence)
    doubt = np.maximum(gap - _CONFIDENCE_SPREAD / np.sqrt(np.maximum(n, 1)), 0)
    worth = priors["interval: base"] + priors["interval: labels"] * n
    return 1 / (1 / worth + doubt**2 / (mean * (1 - mean) + 1e-9))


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
