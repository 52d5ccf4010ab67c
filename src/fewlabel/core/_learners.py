"""Fitting and asking any scikit-learn classifier or pipeline in the same way."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from ._balance import one_hot
from ._features import n_rows
from ._types import Floats, Ints, Table


def seeded_clone(estimator: Any, rng: np.random.RandomState) -> Any:
    """Clone an estimator, drawing every ``random_state`` in it from ``rng``."""
    copy = clone(estimator)
    names = [name for name in copy.get_params() if name.split("__")[-1] == "random_state"]
    return copy.set_params(**{name: rng.randint(2**31 - 1) for name in names}) if names else copy


def accepts_weights(estimator: Any) -> bool:
    """Whether ``fit_learner`` can pass weights to this estimator."""
    return _weight_keyword(estimator) is not None


def _weight_keyword(estimator: Any) -> str | None:
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        inner = _weight_keyword(last)
        return inner and f"{name}__{inner}"
    # A bare **fit_params counts for stacking and voting ensembles, which pass weights on.
    takes = has_fit_parameter(estimator, "sample_weight") or hasattr(estimator, "named_estimators")
    return "sample_weight" if takes else None


def fit_learner(learner: Any, X: Table, codes: Ints, weights: Floats | None = None) -> Any:
    """Fit ``learner`` in place on labeled rows; a pipeline's weights go to its last step."""
    if weights is None:
        return learner.fit(X, codes)
    keyword = _weight_keyword(learner)
    if keyword is None:
        raise ValueError(
            f"{type(learner).__name__} does not accept sample weights. Use a classifier that does."
        )
    return learner.fit(X, codes, **{keyword: weights})


def class_probabilities(learner: Any, X: Table, n_classes: int) -> Floats:
    """Probabilities of all classes, from a learner fitted on codes that may have missed some.

    Without ``predict_proba`` the margins go through a softmax; without either, the vote is 0 or 1.
    """
    if n_rows(X) == 0:
        return np.empty((0, n_classes))
    try:
        known = _own_probabilities(learner, X)
    except ValueError as error:
        if "n_neighbors" not in str(error):
            raise
        raise ValueError(
            f"Too few labels for {type(learner).__name__}: label more rows or lower its "
            f"n_neighbors. {error}"
        ) from error
    if known.shape[1] == n_classes:
        return known
    probabilities = np.zeros((len(known), n_classes))
    probabilities[:, learner.classes_] = known
    return probabilities


def _own_probabilities(learner: Any, X: Table) -> Floats:
    if hasattr(learner, "predict_proba"):
        return learner.predict_proba(X)
    if hasattr(learner, "decision_function"):
        margins = learner.decision_function(X)
        return softmax(np.c_[-margins, margins] if margins.ndim == 1 else 2 * margins, axis=1)
    votes = np.searchsorted(learner.classes_, learner.predict(X))
    return one_hot(votes, len(learner.classes_))
