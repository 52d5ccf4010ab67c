"""The next batch of rows to label."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.utils import check_consistent_length, check_random_state, check_scalar

from ..auto import LIKENESS, AutoClassifier, Points, as_matrix, find_views, fit_views
from ..core import UNLABELED, Floats, Ints, Seed, Table, n_rows, read_labels, take_rows
from ..geometry import first_equal_rows, sample_rows
from ._cover import cover

STRATEGIES = ("auto", "committee", "margin", "representative", "random")
_MOST_WEIGHED, _MOST_CHOICES = 20_000, 3000


def suggest(
    X: Table,
    y: Any = None,
    n: int = 20,
    *,
    strategy: str = "auto",
    model: AutoClassifier | None = None,
    random_state: Seed = None,
) -> Ints:
    """Pick the unlabeled rows whose labels would teach the most.

    But for "random", a batch is spread over the data: each row stands for many that are in need of
    a label, and is unlike the labeled rows and the earlier picks.

    Parameters
    ----------
    X : array-like, sparse matrix, frame or list of texts
        All rows.
    y : array-like of shape (n_samples,), default=None
        Labels and blanks; None if no row has a label yet.
    n : int, default=20
        How many rows to pick. Fewer come back only if fewer are unlabeled.
    strategy : {"auto", "committee", "margin", "representative", "random"}, default="auto"
        Which rows are in need. "margin": those whose two likeliest classes are close.
        "committee": those on which the blend's methods disagree, after Freund, Seung, Shamir and
        Tishby (1997), with the methods in place of draws from the version space.
        "representative": all alike, which needs no labels. "auto" goes by margin, and by
        representativeness until two classes have labels. "random" is a uniform sample, for an
        unbiased check of the accuracy.
    model : AutoClassifier, default=None
        Already fitted to X and y, which saves fitting one.
    random_state : int, RandomState or None, default=None
        The seed of the sample and of the model.

    Returns
    -------
    ndarray of shape (n,)
        Positions of rows in X, best first.

    Examples
    --------
    Three rows from three groups:

    >>> X = np.random.default_rng(0).normal(size=(90, 2)) + np.repeat([0, 20, 40], 30)[:, None]
    >>> sorted((suggest(X, n=3, random_state=0) // 30).tolist())
    [0, 1, 2]
    """
    check_scalar(n, "n", (int, np.integer), min_val=1)
    if strategy not in STRATEGIES:
        raise ValueError(f"strategy is one of {', '.join(STRATEGIES)}, not {strategy!r}.")
    if not isinstance(model, AutoClassifier | None):
        raise TypeError(f"model is a fitted AutoClassifier or None, not {type(model).__name__}.")
    rng = check_random_state(random_state)
    codes = np.full(n_rows(X), UNLABELED) if y is None else read_labels(y, for_fit=False).codes
    check_consistent_length(X, codes)
    blank = rng.permutation(np.flatnonzero(codes == UNLABELED))
    if strategy == "random" or len(blank) < 2:
        return blank[:n]
    labeled = sample_rows(np.flatnonzero(codes != UNLABELED), _MOST_CHOICES)
    weighed = blank[:_MOST_WEIGHED]
    rows = np.r_[weighed, labeled]
    explores = strategy == "representative" or (strategy == "auto" and codes.max() < 1)
    if explores:
        encoder, encoded = as_matrix(take_rows(X, rows), codes[rows])
        points = fit_views(encoded, find_views(encoded, encoder, []), n_classes=2)[""]
        needs = np.ones(len(rows))
    else:
        model = AutoClassifier(random_state=rng).fit(X, y) if model is None else model
        points = Points(model.spaces_, model.encode(take_rows(X, rows)))
        needs = _needs(model, points, strategy)
    picks = _pick(points[LIKENESS], needs[: len(weighed)].astype(np.float32), n, rng, explores)
    others = blank[~np.isin(np.arange(len(blank)), picks)]
    return np.r_[blank[picks], others][:n]


def _needs(model: AutoClassifier, points: Points, strategy: str) -> Floats:
    scores = model.committee_.scores(points)
    if strategy != "committee":
        probabilities = softmax(model.committee_.logits(scores), axis=1)
        second, first = np.partition(probabilities, -2, axis=1)[:, -2:].T
        return (1 - first + second) ** 2
    votes = scores.argmax(axis=2)[..., None] == np.arange(scores.shape[2])
    shares = np.tensordot([member.weight for member in model.committee_.members], votes, 1)
    return 1 - np.sum(shares**2, axis=1)


def _pick(
    points: Floats, needs: Floats, n: int, rng: np.random.RandomState, explores: bool
) -> Ints:
    """Choose among the first ``len(needs)`` points; the others are labeled."""
    known, needs = points[len(needs) :], needs + 1e-6
    # A row that equals a labeled one, or an earlier one, adds its need to that one.
    firsts = first_equal_rows(np.vstack([known, points[: len(needs)]]))[len(known) :] - len(known)
    needs = np.bincount(firsts[firsts >= 0], needs[firsts >= 0], len(needs)).astype(np.float32)
    choices = np.flatnonzero(needs)
    if len(choices) > _MOST_CHOICES:
        chances = needs[choices].astype(np.float64) ** 0.5
        choices = rng.choice(choices, _MOST_CHOICES, replace=False, p=chances / chances.sum())
        needs = needs**0.5
    if not len(choices):
        return choices
    n = min(n, len(choices))
    return choices[cover(points[choices], known, needs[choices], n, rng if explores else None)]
