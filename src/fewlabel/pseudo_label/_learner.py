"""A classifier together with the rows that it sees and the labels that it was taught."""

from typing import Any

import numpy as np
from sklearn import config_context

from ..core import (
    UNLABELED,
    Floats,
    Ints,
    SemiSupervisedClassifier,
    Table,
    accepts_weights,
    class_probabilities,
    fit_learner,
    n_rows,
    take_rows,
)
from ._lesson import Lesson

# Keeps a learner that is certain and wrong, such as a tree, from vetoing a class.
_LEAST_PROBABILITY = 1e-12


def pick_rows(scores: Floats, rows: Ints) -> Floats:
    """Some rows of an array, which stays stored by class if it was."""
    return scores.T.take(rows, axis=1).T if scores.flags.f_contiguous else scores.take(rows, axis=0)


class Learner:
    """One classifier of a classroom, made by ``Classroom.enroll``.

    Its opinions take positions in X. Those on all rows, and its last votes, are kept until it
    learns again, so treat them and the positions as read-only.

    Attributes
    ----------
    estimator : classifier
        Fitted on classes numbered from 0.
    X : array-like, sparse matrix or frame
        All rows, as this learner sees them.
    view : column selector or None
        The columns that ``X`` was cut from.
    encoding : object or None
        What freed those columns of their units, for a default learner.
    given : Lesson
        The truly labeled rows that it always trains on.
    lesson : Lesson
        The pseudo-labeled rows that it was last taught.
    """

    def __init__(self, estimator: Any, X: Table, n_classes: int) -> None:
        self.estimator = estimator
        self.X = X
        self.n_classes = n_classes
        self.view: Any = None
        self.encoding: Any = None
        self.given = Lesson()
        self.lesson = Lesson()
        self.has_learned = self._is_checked = False
        self._probabilities: Floats | None = None
        self._votes: Ints | None = None
        self._voted_rows: Ints | None = None

    def give(self, given: Lesson) -> None:
        """Replace the truly labeled rows, from its next fit on."""
        self.given, self.has_learned = given, False

    def learn(self, lesson: Lesson) -> None:
        """Fit on the given labels and ``lesson``, which replaces the last one."""
        with config_context(skip_parameter_validation=self._is_checked):
            self._fit(lesson)
        self.lesson, self.has_learned, self._is_checked = lesson, True, True
        self._probabilities = self._votes = None

    def probabilities(self, rows: Ints | None = None) -> Floats:
        """The probability of each class, for some rows or all."""
        if self._probabilities is None:
            if self._are_few(rows):
                return self._score(self.take(rows))
            self._probabilities = self._score(self.X)
        return self._probabilities if rows is None else pick_rows(self._probabilities, rows)

    def log_probabilities(self, rows: Ints | None = None) -> Floats:
        """Their logarithms, up to a constant for each row. For naive Bayes they never saturate."""
        if hasattr(self.estimator, "predict_joint_log_proba"):
            logs = self.estimator.predict_joint_log_proba(self.take(rows))
            if logs.shape[1] == self.n_classes:
                return logs
        return np.log(np.maximum(self.probabilities(rows), _LEAST_PROBABILITY), dtype=np.float64)

    def votes(self, rows: Ints | None = None) -> Ints:
        """The most probable class, for some rows or all."""
        if self._votes is None or not (self._voted_rows is None or self._voted_rows is rows):
            self._voted_rows = rows if self._are_few(rows) else None
            self._votes = self._vote(self._voted_rows)
        return self._votes if rows is self._voted_rows else self._votes[rows]

    def take(self, rows: Ints | None) -> Table:
        """Some rows as it sees them, or all."""
        if rows is not None and type(self.X) is np.ndarray and self.X.flags.c_contiguous:
            return self.X.take(rows, axis=0)  # several times as fast as indexing, on short rows
        return self.X if rows is None else take_rows(self.X, rows)

    def _fit(self, lesson: Lesson) -> None:
        training = self.given + lesson
        if isinstance(self.estimator, SemiSupervisedClassifier) and training.weights is None:
            codes = np.full(n_rows(self.X), UNLABELED)
            codes[training.rows] = training.hardened(by_weights=False).labels
            self.estimator.fit(self.X, codes)
            return
        if training.labels.ndim == 2:
            training = training.hardened(by_weights=accepts_weights(self.estimator))
        self._fit_rows(self.take(training.rows), training.labels, training.weights)

    def _fit_rows(self, X: Table, codes: Ints, weights: Floats | None) -> None:
        fit_learner(self.estimator, X, codes, weights)

    def _score(self, X: Table) -> Floats:
        return class_probabilities(self.estimator, X, self.n_classes)

    def _vote(self, rows: Ints | None) -> Ints:
        return self.probabilities(rows).argmax(axis=1)

    def _are_few(self, rows: Ints | None) -> bool:
        """Whether copying these rows out costs less than scoring all of them."""
        return rows is not None and len(rows) < 0.7 * n_rows(self.X)
