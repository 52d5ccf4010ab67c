"""Fitting a booster's learners to weighted rows, and taking their votes."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn import config_context
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from ..core import (
    UNLABELED,
    Floats,
    Ints,
    Table,
    accepts_weights,
    fit_learner,
    seeded_clone,
    seeded_tree,
    take_rows,
)


class Ballot:
    """Rows to vote on. Trees share one float32 copy of them, which they need not check."""

    def __init__(self, estimator: Any, X: Table) -> None:
        values = X.data if sp.issparse(X) else X
        self.is_checked = (
            type(estimator) in (DecisionTreeClassifier, ExtraTreeClassifier)
            and type(values) is np.ndarray
            and values.dtype.kind == "f"
            and X.ndim == 2
            and max(values.max(initial=0), -values.min(initial=0)) < np.finfo(np.float32).max
        )
        if self.is_checked and sp.issparse(X):
            X = sp.csr_array((X.data, *sp.safely_cast_index_arrays(X)), shape=X.shape)
        self.X = X.astype(np.float32, copy=False) if self.is_checked else X

    def votes(self, learner: Any) -> Ints:
        """The class that a fitted learner gives each row."""
        if not self.is_checked:
            return np.asarray(learner.predict(self.X), dtype=np.intp)
        leaf_votes = learner.classes_[learner.tree_.value[:, 0].argmax(axis=1)]
        return leaf_votes[learner.tree_.apply(self.X)]


class Trainer(Ballot):
    """Makes seeded copies of one estimator, each fitted to a sample of the training rows."""

    def __init__(
        self,
        estimator: Any,
        X: Table,
        codes: Ints,
        extra_rows: int | None,
        rng: np.random.RandomState,
    ) -> None:
        super().__init__(estimator, X)
        self.estimator, self.rng = clone(estimator), rng
        self.is_weighted = accepts_weights(estimator)
        labeled = np.flatnonzero(codes != UNLABELED)
        self.examples = labeled[np.unique(codes[labeled], return_index=True)[1]]
        self.size = None if extra_rows is None else len(labeled) + extra_rows
        self.has_fitted = False

    def fit(self, targets: Ints, weights: Floats) -> Any:
        """Fit a new learner to about ``size`` rows that stand for all the weighted ones."""
        rows, shares = self._sample(weights / weights.sum())
        labels = targets[rows]
        # Many learners refuse a single class, so a class that was missed gets one true example.
        missed = np.flatnonzero(np.bincount(labels, minlength=len(self.examples)) == 0)
        rows, labels = np.r_[rows, self.examples[missed]], np.r_[labels, missed]
        shares = np.r_[shares, np.full(len(missed), shares.min())]
        renew = seeded_tree if self.is_checked else seeded_clone
        learner, X = renew(self.estimator, self.rng), take_rows(self.X, rows)
        with config_context(skip_parameter_validation=self.has_fitted):
            self.has_fitted = True
            if self.is_checked and not sp.issparse(X):
                return learner.fit(X, labels, shares / shares.mean(), check_input=False)
            return fit_learner(
                learner, X, labels, shares / shares.mean() if self.is_weighted else None
            )

    def _sample(self, shares: Floats) -> tuple[Ints, Floats]:
        rows = np.flatnonzero(shares > 0)
        size = self.size or len(rows)
        if self.is_weighted and len(rows) <= size:
            return rows, shares[rows]
        # Evenly spaced draws along the weights: unbiased, and no heavy row is left to chance.
        marks = (np.arange(size) + self.rng.uniform()) / size
        drawn = rows[np.searchsorted(np.cumsum(shares[rows])[:-1], marks)]
        return np.unique(drawn, return_counts=True) if self.is_weighted else (drawn, np.ones(size))
