"""Fitting any classifier on partly labeled rows, and testing it on hidden labels."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ..core import (
    UNLABELED,
    Floats,
    Ints,
    SemiSupervisedClassifier,
    Table,
    class_probabilities,
    take_rows,
)


def seeded(estimator: Any, seed: int) -> Any:
    """A clone, with this seed wherever it had none."""
    model = clone(estimator)
    unseeded = [
        k for k, v in model.get_params().items() if k.endswith("random_state") and v is None
    ]
    return model.set_params(**dict.fromkeys(unseeded, seed))


def fit_partly_labeled(
    estimator: Any, X: Table, codes: Ints, seed: int, labels_only: bool = False
) -> Any:
    """Fit a clone. Only a semi-supervised one is shown the unlabeled rows."""
    model = seeded(estimator, seed)
    if _is_semi_supervised(estimator) and not labels_only:
        return model.fit(X, codes)
    labeled = np.flatnonzero(codes != UNLABELED)
    return model.fit(take_rows(X, labeled), codes[labeled])


def held_out_probabilities(
    estimator: Any,
    X: Table,
    codes: Ints,
    folds: Iterable[Ints],
    seed: int,
    labels_only: bool = False,
) -> Floats:
    """For each row of each fold in turn, from a fit with that fold's labels hidden."""
    found = []
    for rows in folds:
        visible = codes.copy()
        visible[rows] = UNLABELED
        model = fit_partly_labeled(estimator, X, visible, seed, labels_only)
        if isinstance(model, SemiSupervisedClassifier) and not labels_only:
            found.append(model.label_distributions_[rows])
        else:
            found.append(class_probabilities(model, take_rows(X, rows), codes.max() + 1))
    return np.vstack([np.empty((0, codes.max() + 1)), *found])


def _is_semi_supervised(estimator: Any) -> bool:
    if isinstance(estimator, Pipeline):
        return _is_semi_supervised(estimator[-1])
    if hasattr(estimator, "cv") and hasattr(estimator, "estimator"):  # a search over parameters
        return _is_semi_supervised(estimator.estimator)
    is_peer = type(estimator).__module__.startswith(("sklearn.semi_supervised", "sslearn"))
    return is_peer or isinstance(estimator, SemiSupervisedClassifier)
