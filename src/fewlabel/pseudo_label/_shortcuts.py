"""Faster ways to refit and ask common classifiers, on a matrix that was checked once.

Each leaves an ordinary fitted estimator behind, the one that its own ``fit`` would have found.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from ..core import Floats, Ints, Matrix
from ..geometry import row_blocks
from ._discriminant import Tally, linear_scores
from ._learner import Learner, pick_rows
from ._lesson import Lesson
from ._logistic import LogisticProblem, logits_of


class TreeLearner(Learner):
    """A decision tree on rows that are float32 already."""

    def _fit_rows(self, X: Matrix, codes: Ints, weights: Floats | None) -> None:
        self.estimator.fit(X, codes, sample_weight=weights, check_input=sp.issparse(X))

    def _score(self, X: Matrix) -> Floats:
        return self._leaf_probabilities().take(self.estimator.tree_.apply(X), axis=0)

    def _vote(self, rows: Ints | None) -> Ints:
        leaves = self.estimator.tree_.apply(self.take(rows))
        return self._leaf_probabilities().argmax(axis=1)[leaves]

    def _leaf_probabilities(self) -> Floats:
        tree = self.estimator.tree_
        probabilities = np.zeros((tree.node_count, self.n_classes))
        probabilities[:, self.estimator.classes_] = tree.value[:, 0]
        return probabilities


class ScoringLearner(Learner, ABC):
    """A model whose log-probabilities come first, and its probabilities from them."""

    def log_probabilities(self, rows: Ints | None = None) -> Floats:
        if rows is None or self._are_few(rows):
            return self._logs(self.take(rows))
        return pick_rows(self._logs(self.X), rows)

    @abstractmethod
    def _logs(self, X: Matrix) -> Floats: ...

    def _score(self, X: Matrix) -> Floats:
        odds = self._logs(X)
        odds -= odds.max(axis=1, keepdims=True)
        np.exp(odds, out=odds)
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def _vote(self, rows: Ints | None) -> Ints:
        return self.log_probabilities(rows).argmax(axis=1)


class CountingLearner(ScoringLearner):
    """A model that is fitted from sums over rows, so that a longer lesson costs its new rows."""

    def _fit(self, lesson: Lesson) -> None:
        news = lesson.since(self.lesson) if self.has_learned else None
        if not self.has_learned:
            self._start()
            self._given_tally = self._count(self.given)
        if news is None:
            self._total, news = self._given_tally, lesson
        if news:
            self._total += self._count(news)
        self._estimate(self._total)

    def _start(self) -> None:
        self.estimator._validate_params()
        self.estimator.classes_ = np.arange(self.n_classes)
        self.estimator.n_features_in_ = self.X.shape[1]

    def _count(self, lesson: Lesson) -> Tally:
        members = lesson.class_weights(self.n_classes)
        if self._are_few(lesson.rows):
            return self._tally(self.take(lesson.rows), members)
        spread = [np.bincount(lesson.rows, column, self.X.shape[0]) for column in members.T]
        return self._tally(self.X, np.array(spread).T)

    def _tally(self, X: Matrix, members: Floats) -> Tally:
        return Tally.of(X, members)

    @abstractmethod
    def _estimate(self, tally: Tally) -> None: ...


class DiscriminantLearner(CountingLearner):
    def _tally(self, X: Matrix, members: Floats) -> Tally:
        return self.estimator.tally(X, members)

    def _estimate(self, tally: Tally) -> None:
        self.estimator.estimate(tally)

    def _logs(self, X: Matrix) -> Floats:
        return linear_scores(X, self.estimator.coef_, self.estimator.intercept_)


class MultinomialLearner(CountingLearner):
    def _estimate(self, tally: Tally) -> None:
        model = self.estimator
        model.class_count_, model.feature_count_ = tally.sizes, tally.sums
        counts = np.add(tally.sums, model.alpha, order="C")
        model.feature_log_prob_ = np.log(counts) - np.log(counts.sum(axis=1, keepdims=True))
        even = np.full(self.n_classes, -np.log(self.n_classes))
        model.class_log_prior_ = tally.log_shares if model.fit_prior else even

    def _logs(self, X: Matrix) -> Floats:
        return linear_scores(X, self.estimator.feature_log_prob_, self.estimator.class_log_prior_)


class GaussianLearner(CountingLearner):
    @cached_property
    def _origin(self) -> Floats:
        """A point among the rows, so that squares lose no digits to a column's offset."""
        return self.estimator.theta_.mean(axis=0, dtype=np.float64)

    def _start(self) -> None:
        super()._start()
        self._origin = self.take(self.given.rows).mean(axis=0, dtype=np.float64)

    def _tally(self, X: Matrix, members: Floats) -> Tally:
        X = X - self._origin
        tally = Tally.of(X, members)
        tally.squares = members.T @ np.square(X, out=X)
        return tally

    def _estimate(self, tally: Tally) -> None:
        model, n = self.estimator, tally.sizes.sum()
        overall = np.sum(tally.squares, axis=0) / n - (tally.sums.sum(axis=0) / n) ** 2
        model.epsilon_ = model.var_smoothing * (overall.max() or 1)
        within = Tally(tally.sizes, np.asarray(tally.squares)).means - tally.means**2
        model.theta_, model.var_ = self._origin + tally.means, within.clip(0) + model.epsilon_
        model.class_count_, model.class_prior_ = tally.sizes, np.exp(tally.log_shares)

    def _logs(self, X: Matrix) -> Floats:
        model = self.estimator
        means, precisions = model.theta_ - self._origin, 1 / model.var_
        constant = (
            np.log(model.class_prior_) + (np.log(precisions) - means**2 * precisions).sum(1) / 2
        )
        logs = np.empty((self.n_classes, len(X)))
        for rows in row_blocks(len(X), X.shape[1], cells=2**15):
            block = (X[rows] - self._origin).T
            logs[:, rows] = (means * precisions) @ block - (precisions / 2) @ np.square(block)
        return (logs + constant[:, None]).T


class LogisticLearner(ScoringLearner):
    """Ridge-penalized logistic regression that starts each round from the last one's answer."""

    def _fit(self, lesson: Lesson) -> None:
        if not self.has_learned:
            super()._fit(Lesson())
            if not lesson and len(self.estimator.classes_) == self.n_classes:
                return
        training, model = self.given + lesson, self.estimator
        members = np.ascontiguousarray(training.class_weights(self.n_classes).T)
        # Two classes share one line of coefficients, and here each holds half of it.
        penalty = (2 if self.n_classes == 2 else 1) / model.C
        problem = LogisticProblem(self.take(training.rows), members, penalty)
        lines, n_iter = problem.solve(self._lines(), model.tol, model.max_iter)
        lines = np.diff(lines, axis=0) if self.n_classes == 2 else lines
        model.coef_, model.intercept_ = lines[:, :-1].copy(), lines[:, -1].copy()
        model.classes_, model.n_iter_ = np.arange(self.n_classes), np.array([n_iter])

    def _lines(self) -> Floats:
        """For each class, its coefficients and then its intercept."""
        model = self.estimator
        known = np.column_stack([model.coef_, model.intercept_])
        lines = np.zeros((self.n_classes, known.shape[1]))
        lines[model.classes_] = known if len(known) > 1 else np.vstack([-known, known]) / 2
        return lines

    def _logs(self, X: Matrix) -> Floats:
        return logits_of(X, self._lines()).T
