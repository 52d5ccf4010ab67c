"""Fitting and asking any scikit-learn classifier or pipeline in the same way."""

from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import RegressorMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from ._balance import one_hot
from ._features import n_rows
from ._types import Floats, Ints, Table


def seeded_clone(estimator: Any, rng: np.random.RandomState) -> Any:
    """Clone an estimator, drawing every ``random_state`` in it from ``rng``."""
    twin = clone(estimator)
    names = [name for name in twin.get_params() if name.split("__")[-1] == "random_state"]
    return twin.set_params(**{name: rng.randint(2**31 - 1) for name in names}) if names else twin


def seeded_tree(tree: Any, rng: np.random.RandomState) -> Any:
    """``seeded_clone`` for an unfitted tree, which takes as long to clone as to grow."""
    twin = copy(tree)
    twin.random_state = rng.randint(2**31 - 1)
    return twin


def for_codes(estimator: Any, classes: NDArray[Any]) -> Any:
    """A classifier, or a list of them, ready for classes that are numbered from 0.

    A ``class_weight`` names the user's classes, so a copy gets it by their numbers.
    """
    if isinstance(estimator, list | tuple):
        return [for_codes(each, classes) for each in estimator]
    last = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    if isinstance(last, RegressorMixin):
        raise ValueError(f"{type(last).__name__} is a regressor. Pass a classifier.")
    settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
    coded = {
        name: _weights_by_code(value, classes.tolist())
        for name, value in settings.items()
        if name.split("__")[-1] == "class_weight" and isinstance(value, dict)
    }
    return clone(estimator).set_params(**coded) if coded else estimator


def _weights_by_code(weights: dict[Any, float], classes: list[Any]) -> dict[int, float]:
    if unknown := [key for key in weights if key not in classes]:
        raise ValueError(f"class_weight names {unknown}, and the classes are {classes}.")
    return {code: weights.get(label, 1.0) for code, label in enumerate(classes)}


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
