"""Several methods on the user's own labels."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from scipy.special import ndtri
from scipy.stats import binomtest
from sklearn.pipeline import Pipeline
from sklearn.utils import check_consistent_length, check_random_state

from ..core import Mask, Seed, Table, read_labels, take_rows
from ..graph import LabelSpreading, PoissonLearning
from ..margin import S3VM
from ..mixture import GaussianMixtureEM, NaiveBayesEM
from ..pseudo_label import SelfTraining, TriTraining
from ._assessment import can_estimate
from ._auto import AutoClassifier
from ._base import AssessedClassifier
from ._inputs import as_matrix
from ._sample import draw_sample
from ._trial import held_out_probabilities

BASELINE = "labels only"
_USUAL = (
    AutoClassifier,
    SelfTraining,
    TriTraining,
    NaiveBayesEM,
    GaussianMixtureEM,
    LabelSpreading,
    PoissonLearning,
    S3VM,
)


def compare(
    estimators: Mapping[str, Any] | Sequence[Any] | None,
    X: Table,
    y: Any,
    *,
    random_state: Seed = None,
) -> pl.DataFrame:
    """Test estimators on the same five folds of the labeled rows, beside the labels alone.

    A fold's labels are hidden and its rows kept, with up to 20,000 unlabeled ones. Copies of a
    labeled row are left out. The baseline is ``AutoClassifier`` on the labeled rows alone.

    Parameters
    ----------
    estimators : dict, list or None
        Classifiers, by name or not; None is a selection of this library's. Those of fewlabel,
        sslearn and ``sklearn.semi_supervised`` get the unlabeled rows, and others do not. One that
        is or holds a pipeline gets X as it is, and the rest get it through ``TableEncoder``.
    X : array-like, sparse matrix, frame or list of texts
        All rows.
    y : array-like of shape (n_samples,)
        Labels and blanks.
    random_state : int, RandomState or None, default=None
        The seed of the folds, and of each estimator that has none.

    Returns
    -------
    polars.DataFrame
        A row for each ``method`` and for "labels only", best first: ``accuracy`` with its 90%
        interval ``low`` to ``high``; the paired ``difference`` from the baseline with
        ``difference_low`` and ``difference_high``; and the ``seconds`` of one fit.

    Examples
    --------
    >>> from fewlabel import LabelSpreading
    >>> from sklearn.datasets import load_wine
    >>> X, truth = load_wine(return_X_y=True)
    >>> y = np.where(np.arange(len(X)) % 10 == 0, truth, -1)
    >>> sorted(compare([LabelSpreading()], X, y, random_state=0)["method"])
    ['LabelSpreading', 'labels only']
    """
    named, rng = _named(estimators), check_random_state(random_state)
    codes = read_labels(y).codes
    check_consistent_length(X, codes)
    encoder, encoded = as_matrix(X, codes)
    sample = draw_sample(encoded, codes, rng)
    n_labeled, folds, seed = len(sample.codes), sample.folds(rng), rng.randint(2**31 - 1)
    if not can_estimate(len(sample.judged), n_labeled):
        raise ValueError(
            "Too few labels to compare methods. Label at least two rows of each class."
        )
    table = sample.X if encoder is None else take_rows(X, sample.rows)
    codes = codes[sample.rows]
    results = {}
    for name, estimator in ({BASELINE: AutoClassifier()} | named).items():
        inputs, start = table if _reads_tables(estimator) else sample.X, time.perf_counter()
        found = held_out_probabilities(estimator, inputs, codes, folds, seed, name == BASELINE)
        seconds = (time.perf_counter() - start) / len(folds)
        results[name] = found.argmax(axis=1) == codes[np.concatenate(folds)], seconds
    rows = [_row(name, *result, results[BASELINE][0]) for name, result in results.items()]
    return pl.DataFrame(rows).sort("accuracy", descending=True, maintain_order=True)


def _named(estimators: Mapping[str, Any] | Sequence[Any] | None) -> dict[str, Any]:
    if isinstance(estimators, Mapping):
        named = {str(name): estimator for name, estimator in estimators.items()}
    elif estimators is None or isinstance(estimators, list | tuple):
        named, seen = {}, Counter[str]()
        for estimator in [kind() for kind in _USUAL] if estimators is None else estimators:
            seen[name := type(estimator).__name__] += 1
            named[name if seen[name] == 1 else f"{name} {seen[name]}"] = estimator
    else:
        raise TypeError("compare takes a list or dict of estimators, or None, and then X and y.")
    if BASELINE in named:
        raise ValueError(f"{BASELINE!r} is the baseline's name. Give the estimator another.")
    return named


def _reads_tables(estimator: Any) -> bool:
    parts = [estimator, *estimator.get_params().values()]
    parts += [item for part in parts if isinstance(part, list | tuple) for item in part]
    names_columns = any(
        isinstance(part, list) and part and isinstance(part[0], str) for part in parts
    )
    return names_columns or any(isinstance(part, Pipeline | AssessedClassifier) for part in parts)


def _row(name: str, hits: Mask, seconds: float, baseline: Mask) -> dict[str, Any]:
    n = len(hits)
    gains, losses = int(np.sum(hits & ~baseline)), int(np.sum(~hits & baseline))
    difference = (gains - losses) / n
    # Agresti and Min's half a row in each cell keeps the interval open when no row differs.
    spread = np.sqrt(gains + losses + 1 - (gains - losses) ** 2 / (n + 2)) / (n + 2)
    margin = 0.0 if name == BASELINE else ndtri(0.95) * spread
    interval = binomtest(int(hits.sum()), n).proportion_ci(0.9, "wilson")
    return {
        "method": name,
        "accuracy": float(hits.mean()),
        "low": float(interval.low),
        "high": float(interval.high),
        "difference": float(difference),
        "difference_low": float(difference - margin),
        "difference_high": float(difference + margin),
        "seconds": seconds,
    }
