"""Faster ways to refit and ask common classifiers, on a matrix that was checked once."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from ..core import Floats, Ints, Matrix, Table
from ..views import take_view
from ._learner import Learner


class TreeLearner(Learner):
    """A decision tree on rows that are float32 already."""

    def _fit_rows(self, X: Matrix, codes: Ints, weights: Floats | None) -> None:
        self.estimator.fit(X, codes, sample_weight=weights, check_input=sp.issparse(X))

    def _score(self, X: Matrix) -> Floats:
        return self._leaf_probabilities().take(self.estimator.tree_.apply(X), axis=0)

    def _vote(self, rows: Ints | None) -> Ints:
        leaves = self.estimator.tree_.apply(self._take(rows))
        return self._leaf_probabilities().argmax(axis=1)[leaves]

    def _leaf_probabilities(self) -> Floats:
        tree = self.estimator.tree_
        probabilities = np.zeros((tree.node_count, self.n_classes))
        probabilities[:, self.estimator.classes_] = tree.value[:, 0]
        return probabilities


class Rows:
    """One X, checked and converted once for all the learners that read it."""

    def __init__(self, X: Table, n_classes: int) -> None:
        self.X = X
        self.n_classes = n_classes

    def learner(self, estimator: Any, view: Any = None) -> Learner:
        """The fastest learner that gives what ``estimator`` itself would on a view."""
        kind, X = Learner, self.X
        if type(estimator) in (DecisionTreeClassifier, ExtraTreeClassifier) and self.is_finite:
            kind, X = TreeLearner, self._single
        learner = kind(estimator, X if view is None else take_view(X, view), self.n_classes)
        learner.view = view
        return learner

    @cached_property
    def is_finite(self) -> bool:
        """Whether X is a matrix of finite numbers, which no learner needs to check again."""
        values = self.X.data if sp.issparse(self.X) else self.X
        if type(values) is not np.ndarray or values.dtype.kind not in "fiub" or self.X.ndim != 2:
            return False
        return bool(np.isfinite(values.sum()))

    @cached_property
    def _single(self) -> Matrix:
        X = self.X.astype(np.float32, copy=False)
        if sp.issparse(X):
            X = sp.csr_array((X.data, *sp.safely_cast_index_arrays(X)), shape=X.shape)
        return X
