"""Any scikit-learn metric, on the labeled rows alone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer
from sklearn.utils import check_consistent_length

from ..core import Table, labels_to_score, take_rows


def labeled_scorer(scoring: str | Callable[..., float] = "accuracy") -> Callable[..., float]:
    """Make a scorer that skips unlabeled rows, for ``GridSearchCV`` or ``cross_val_score``.

    Parameters
    ----------
    scoring : str or callable, default="accuracy"
        The name of a scikit-learn scorer, or a scorer such as ``make_scorer`` returns.

    Returns
    -------
    callable
        ``scorer(estimator, X, y)``.

    Examples
    --------
    >>> from fewlabel import labeled_scorer
    >>> from sklearn.linear_model import LogisticRegression
    >>> X = [[0.0], [0.1], [1.0], [1.1]]
    >>> model = LogisticRegression().fit(X[::2], ["a", "b"])
    >>> labeled_scorer("f1_macro")(model, X, ["a", None, "b", None])
    1.0
    """
    return _LabeledScorer(get_scorer(scoring))


@dataclass(frozen=True)
class _LabeledScorer:
    scorer: Callable[..., float]

    def __call__(self, estimator: Any, X: Table, y: Any, sample_weight: Any = None) -> float:
        labeled, labels = labels_to_score(y, estimator.classes_)
        check_consistent_length(X, labeled, sample_weight)
        rows = np.flatnonzero(labeled)
        weights = (
            {} if sample_weight is None else {"sample_weight": np.asarray(sample_weight)[rows]}
        )
        return self.scorer(estimator, take_rows(X, rows), labels, **weights)
