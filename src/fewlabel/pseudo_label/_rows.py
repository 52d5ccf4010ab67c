"""One X, checked and converted once for all the learners that read it."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from ..core import Floats, Matrix, Table
from ..views import View, take_view
from . import _shortcuts
from ._discriminant import Discriminant
from ._encoding import Encoding
from ._learner import Learner

TREES = (DecisionTreeClassifier, ExtraTreeClassifier)

# The settings that the shortcut for logistic regression honors, or that do not change its answer.
_PLAIN_LOGISTIC = {"C", "tol", "max_iter", "random_state", "n_jobs", "warm_start"}


class Rows:
    """Gives each classifier its columns of X, and the fastest learner that suits it."""

    def __init__(self, X: Table, n_classes: int) -> None:
        self.X = X
        self.n_classes = n_classes
        self._encoded: dict[int, tuple[Encoding, Rows]] = {}

    def learner(
        self, estimator: Any, view: View | None = None, encoding: Encoding | None = None
    ) -> Learner:
        """Wrap a classifier, fitted or not. An encoding belongs to one view."""
        if encoding is None:
            kind = self._kind(estimator)
            X = self._single if kind is _shortcuts.TreeLearner else self.X
            learner = kind(estimator, X if view is None else take_view(X, view), self.n_classes)
        else:
            if id(encoding) not in self._encoded:
                X = encoding.apply(self.columns(view))
                self._encoded[id(encoding)] = encoding, Rows(X, self.n_classes)
            learner = self._encoded[id(encoding)][1].learner(estimator)
        learner.view, learner.encoding = view, encoding
        return learner

    def columns(self, view: View | None) -> Table:
        """One view of X, or all of it."""
        return self.X if view is None else take_view(self.X, view)

    @cached_property
    def is_finite(self) -> bool:
        """Whether X is a matrix of finite numbers, which no learner needs to check again."""
        values = self.X.data if sp.issparse(self.X) else self.X
        if type(values) is not np.ndarray or values.dtype.kind not in "fiub" or self.X.ndim != 2:
            return False
        return bool(np.isfinite(values.sum()))

    def _kind(self, estimator: Any) -> type[Learner]:
        kind = type(estimator)
        if kind is Discriminant:
            return _shortcuts.DiscriminantLearner
        if not self.is_finite:
            return Learner
        if kind in TREES:
            return _shortcuts.TreeLearner
        if kind is MultinomialNB and estimator.class_prior is None and self._are_counts:
            is_smoothed = isinstance(estimator.alpha, int | float) and estimator.alpha > 1e-10
            return _shortcuts.MultinomialLearner if is_smoothed else Learner
        if kind is GaussianNB and estimator.priors is None and not sp.issparse(self.X):
            return _shortcuts.GaussianLearner
        if kind is LogisticRegression and _is_plain(estimator):
            return _shortcuts.LogisticLearner
        return Learner

    @cached_property
    def _are_counts(self) -> bool:
        return (self.X.data if sp.issparse(self.X) else self.X).min(initial=0) >= 0

    @cached_property
    def _single(self) -> Matrix:
        if not sp.issparse(self.X):
            return _as_single(self.X)
        indices = sp.safely_cast_index_arrays(self.X)
        return sp.csr_array((_as_single(self.X.data), *indices), shape=self.X.shape)


def _as_single(values: Floats) -> Floats:
    try:
        with np.errstate(over="raise"):
            return values.astype(np.float32, copy=False)
    except FloatingPointError:
        raise ValueError("X holds a value too large for a tree's float32. Scale it down.") from None


def _is_plain(logistic: LogisticRegression) -> bool:
    defaults = vars(LogisticRegression())
    return all(
        getattr(logistic, name) == defaults[name] for name in defaults.keys() - _PLAIN_LOGISTIC
    )
