"""What a source of learners and a teaching rule work with."""

from collections.abc import Generator, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import clone

from ..core import UNLABELED, Floats, Ints, Table, class_shares, seeded_clone, seeded_tree
from ._discriminant import Discriminant
from ._encoding import Encoding, WordWeighting, choose_encoding
from ._learner import Learner
from ._lesson import Lesson
from ._rows import TREES, Rows

Teaching: TypeAlias = Generator[Sequence[Lesson | None], None, str]
"""A rule at work. Each round it yields a lesson for each learner, or None to leave that learner as
it is; when it resumes they have learned. It returns why it stopped."""


class Classroom:
    """The data of one fit, and the learners that teach each other on it.

    Attributes
    ----------
    X : array-like, sparse matrix or frame
        All rows.
    codes : ndarray of shape (n_samples,)
        Classes numbered from 0, with -1 for an unlabeled row.
    weights : ndarray of shape (n_samples,) or None
        The user's sample weights. The loop applies them to every lesson.
    labeled, unlabeled : ndarray
        Positions in X.
    n_classes : int
        The number of classes.
    shares : ndarray of shape (n_classes,)
        Each class's share of the labels.
    rng : RandomState
        The source of all randomness.
    learners : list of Learner
        A rule may replace one by a newly enrolled one, if it then yields a lesson for it.
    notes : dict
        Figures that a rule wants in this round's entry of ``history_``.
    """

    def __init__(
        self, X: Table, codes: Ints, weights: Floats | None, rng: np.random.RandomState
    ) -> None:
        self.X, self.codes, self.weights, self.rng = X, codes, weights, rng
        self.labeled = np.flatnonzero(codes != UNLABELED)
        self.unlabeled = np.flatnonzero(codes == UNLABELED)
        self.n_classes = int(codes.max()) + 1
        self.shares = class_shares(codes, self.n_classes)
        self.learners: list[Learner] = []
        self.notes: dict[str, Any] = {}
        self.rows = Rows(X, self.n_classes)
        self._last_tree: tuple[Any, Any] = None, None

    def enroll(
        self,
        estimator: Any,
        view: Any = None,
        sample: Ints | None = None,
        features: Table = None,
        encode: bool = False,
    ) -> Learner:
        """Make a learner from a seeded copy of a classifier.

        Parameters
        ----------
        estimator : classifier or None
            Any classifier or pipeline. One of this library's sees the unlabeled rows too. None is
            the default learner: naive Bayes on words, or else a shrunken linear discriminant.
        view : column selector, default=None
            The columns that it sees; all by default.
        sample : ndarray, default=None
            The labeled rows that it trains on, with repeats if wanted; all by default.
        features : array-like of length n_samples, default=None
            What it sees in place of X.
        encode : bool, default=False
            Whether it sees standardized columns or weighted words, as the default learner does.

        Returns
        -------
        Learner
            Not fitted yet.
        """
        rows = self.rows if features is None else Rows(features, self.n_classes)
        encoding = None
        if encode or estimator is None:
            is_whole = view is None and features is None
            encoding = self._encoding if is_whole else choose_encoding(rows.columns(view))
        if estimator is None:
            estimator = Discriminant(words=isinstance(encoding, WordWeighting))
        learner = rows.learner(self._copy(estimator), view, encoding)
        sample = self.labeled if sample is None else sample
        learner.given = self.weighted(Lesson(sample, self.codes[sample]))
        return learner

    def _copy(self, estimator: Any) -> Any:
        if type(estimator) not in TREES:
            return seeded_clone(estimator, self.rng)
        if self._last_tree[0] is not estimator:  # a forest clones once
            self._last_tree = estimator, clone(estimator)
        return seeded_tree(self._last_tree[1], self.rng)

    def bootstrap(self) -> Ints:
        """Draw the labeled rows with replacement, adding one of any class that the draw missed."""
        sample = self.labeled[self.rng.randint(len(self.labeled), size=len(self.labeled))]
        missed = np.flatnonzero(np.bincount(self.codes[sample], minlength=self.n_classes) == 0)
        known = self.codes[self.labeled]
        extra = [self.rng.choice(self.labeled[known == code]) for code in missed]
        return np.concatenate([sample, np.array(extra, dtype=np.intp)])

    def pool(self, size: int | None) -> Ints:
        """Draw at most ``size`` unlabeled rows, in their order; None takes all."""
        if size is None or size >= len(self.unlabeled):
            return self.unlabeled
        return np.sort(self.rng.choice(self.unlabeled, size, replace=False))

    @cached_property
    def _encoding(self) -> Encoding:
        return choose_encoding(self.X)

    def weighted(self, lesson: Lesson) -> Lesson:
        """Multiply a lesson's weights by the user's."""
        if self.weights is None:
            return lesson
        return Lesson(lesson.rows, lesson.labels, lesson.row_weights * self.weights[lesson.rows])
