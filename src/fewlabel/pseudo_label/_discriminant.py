"""The default learner: a linear model whose fit is a sum over rows, so that rows can be added."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp
from scipy.linalg import cho_factor, cho_solve
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from ..core import Floats, Ints, Matrix, one_hot

_WIDEST_COVARIANCE = 800
_LEAST_SHRINKAGE = 0.05
_WORD_SMOOTHING = 0.1
TINY = 1e-300


@dataclass
class Tally:
    """Weighted sums over rows: of ones and of the rows by class, and of their squares."""

    sizes: Floats
    sums: Floats
    squares: Floats | float = 0.0

    @classmethod
    def of(cls, X: Matrix, members: Floats) -> Self:
        """Without the squares; ``members`` holds each row's weight in each class."""
        return cls(members.sum(axis=0), (X.T @ members).T)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.sizes + other.sizes, self.sums + other.sums, self.squares + other.squares)

    @property
    def means(self) -> Floats:
        return self.sums / np.maximum(self.sizes, TINY)[:, None]

    @property
    def log_shares(self) -> Floats:
        return np.log(np.maximum(self.sizes / self.sizes.sum(), TINY))


def linear_scores(X: Matrix, coef: Floats, intercept: Floats) -> Floats:
    """``X @ coef.T + intercept``, stored by class, since numpy reduces short rows slowly."""
    if sp.issparse(X):
        return np.add(X @ coef.T, intercept, order="F")
    return ((coef.astype(X.dtype) if X.dtype == np.float32 else coef) @ X.T + intercept[:, None]).T


class Discriminant(ClassifierMixin, BaseEstimator):
    """Shrunken linear discriminant analysis on standardized columns, or naive Bayes on words.

    Parameters
    ----------
    words : bool, default=False
        Whether rows hold weighted words. Each class then counts as equally large, so that a class
        with more labels does not also claim the rare words.
    """

    _parameter_constraints = {"words": ["boolean"]}

    def __init__(self, words: bool = False) -> None:
        self.words = words

    def fit(self, X: Matrix, y: Ints, sample_weight: Floats | None = None) -> Self:
        """Fit on encoded rows, and classes numbered from 0."""
        members = one_hot(y, y.max() + 1)
        weighted = members if sample_weight is None else members * sample_weight[:, None]
        return self.estimate(self.tally(X, weighted))

    def predict_proba(self, X: Matrix) -> Floats:
        """The probability of each class."""
        return softmax(linear_scores(X, self.coef_, self.intercept_), axis=1)

    def predict(self, X: Matrix) -> Ints:
        """The most probable class."""
        return self.predict_proba(X).argmax(axis=1)

    def tally(self, X: Matrix, members: Floats) -> Tally:
        """Sum up rows, given each one's weight in each class."""
        X = X.astype(np.float64, copy=False)
        tally, weights = Tally.of(X, members), members.sum(axis=1)
        if self.words:
            return tally
        if X.shape[1] > _WIDEST_COVARIANCE:
            tally.squares = (X.power(2) if sp.issparse(X) else X**2).T @ weights
        else:
            X = sp.diags_array(weights**0.5) @ X if sp.issparse(X) else X * weights[:, None] ** 0.5
            tally.squares = (X.T @ X).toarray() if sp.issparse(X) else X.T @ X
        return tally

    def estimate(self, tally: Tally) -> Self:
        """Fit on summed rows."""
        self.classes_ = np.arange(len(tally.sizes))
        if self.words:
            counts = tally.means * tally.sizes.mean() + _WORD_SMOOTHING
            self.coef_ = np.log(counts / counts.sum(axis=1, keepdims=True))
            self.intercept_ = np.where(tally.sizes > 0, 0, tally.log_shares)
            return self
        means, n, width = tally.means, tally.sizes.sum(), tally.sums.shape[1]
        # As if this many rows of independent standard columns had been seen too.
        imagined = np.sqrt(width) + _LEAST_SHRINKAGE * n
        if np.ndim(tally.squares) == 1:
            directions = means / (tally.squares - (means * tally.sums).sum(axis=0) + imagined)
        else:
            scatter = tally.squares - means.T @ tally.sums + imagined * np.eye(width)
            directions = cho_solve(cho_factor(scatter), means.T).T
        self.coef_ = directions * (n + imagined)
        self.intercept_ = tally.log_shares - (self.coef_ * means).sum(axis=1) / 2
        return self
