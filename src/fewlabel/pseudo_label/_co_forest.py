"""Co-Forest: each tree of a random forest is taught by all the others."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
from sklearn.tree import ExtraTreeClassifier
from sklearn.utils import check_random_state

from ..core import (
    CLASSIFIER,
    UNLABELED,
    Floats,
    Ints,
    Mask,
    Seed,
    StrOptions,
    Table,
    count,
    fraction,
    require_memory,
    take_rows,
)
from ..geometry import TreeEnsemble
from ._classroom import Classroom, Teaching
from ._concomitants import Concomitants
from ._learner import Learner
from ._lesson import Lesson
from ._loop import PseudoLabelClassifier


class ForestClassifier(PseudoLabelClassifier, TreeEnsemble):
    """Li and Zhou's rule for who learns what. A forest adds how its trees grow and regrow."""

    _parameter_constraints: dict[str, list[Any]] = {
        "n_estimators": [count(2)],
        "threshold": [fraction("left")],
        "rule": [StrOptions({"balanced", "paper"})],
        "pool_size": [count(), None],
    }

    n_estimators: int
    threshold: float
    rule: str
    pool_size: int | None

    def teach(self, room: Classroom) -> Teaching:
        """Teach a tree whenever the error of the others, times the lesson's weight, has fallen."""
        out_of_bag = find_out_of_bag(room)
        errors = np.full(self.n_estimators, 0.5)
        weights = np.full(self.n_estimators, min(len(room.unlabeled) / 10, 100))
        while True:
            others = Concomitants(room, out_of_bag, self.threshold, self.rule == "balanced")
            lessons: list[Lesson | None] = [None] * self.n_estimators
            for tree in range(self.n_estimators):
                error, noise = others.error(tree), errors[tree] * weights[tree]
                if error >= errors[tree]:
                    continue
                size = math.ceil(noise / error - 1) if error else len(room.unlabeled)
                lesson = others.lesson(tree, self._candidates(room, size))
                weight = lesson.row_weights.sum()
                if len(lesson) > weights[tree] and error * weight < noise:
                    lessons[tree], errors[tree], weights[tree] = lesson, error, weight
            lessons = self._prepare_regrowth(room, lessons, others)
            room.notes["noise"] = float(errors @ weights)
            if all(lesson is None for lesson in lessons):
                return "no tree could be given a less noisy lesson"
            yield lessons

    def _candidates(self, room: Classroom, size: int) -> Ints:
        return room.pool(size)

    @abstractmethod
    def _prepare_regrowth(
        self, room: Classroom, lessons: list[Lesson | None], others: Concomitants
    ) -> list[Lesson | None]:
        """Settle the labeled rows and the columns on which the trees grow next."""

    def _fit(self, X: Table, codes: Ints, weights: Floats | None = None) -> Floats:
        rows = self._take_part(codes)
        require_memory(
            8 * self.n_estimators * len(rows) * len(self.classes_),
            f"The opinions of {self.n_estimators} trees on {len(rows):,} rows",
            "Lower n_estimators or pool_size.",
        )
        if len(rows) == len(codes):
            return super()._fit(X, codes, weights)
        super()._fit(take_rows(X, rows), codes[rows], None if weights is None else weights[rows])
        taught, self.labeled_iter_ = self.labeled_iter_, np.full(len(codes), -1)
        self.labeled_iter_[rows] = taught
        return self._predict_proba(X)

    def _take_part(self, codes: Ints) -> Ints:
        """The labeled rows, and the pool of unlabeled ones."""
        unlabeled = np.flatnonzero(codes == UNLABELED)
        kept = np.ones(len(codes), dtype=bool)
        if self.pool_size is not None and self.pool_size < len(unlabeled):
            shuffled = check_random_state(self.random_state).permutation(unlabeled)
            kept[shuffled[self.pool_size :]] = False
        return np.flatnonzero(kept)


def find_out_of_bag(room: Classroom) -> Mask:
    """For each tree, which of the labeled rows its bootstrap missed."""
    missed = np.ones((len(room.learners), len(room.codes)), dtype=bool)
    for tree, learner in enumerate(room.learners):
        missed[tree, learner.given.rows] = False
    return missed[:, room.labeled]


class CoForest(ForestClassifier):
    """A random forest in which each tree learns from the rows that the others are sure of.

    The trees start on bootstraps of the labels. In each round a tree is regrown on all labels and
    on a fresh sample of pseudo-labeled rows, provided that the estimated number of wrong labels in
    its lesson has fallen. It needs no views and no distances, so it suits mixed and skewed columns.
    It can hurt when the forest is confidently wrong, or the labels misstate the class shares.

    Parameters
    ----------
    estimator : classifier, default=None
        The tree, which must accept sample weights. By default an extremely randomized one.
    n_estimators : int, default=100
        The number of trees.
    threshold : float, default=0.75
        The other trees are sure of a row when their mean probability is above this.
    rule : {"balanced", "paper"}, default="balanced"
        ``"paper"`` teaches every sure row, which lets the easiest class take over. ``"balanced"``
        teaches as many rows, but takes each class's surest in proportion to its predicted share;
        and a tree that gets no lesson is still regrown on all labels.
    pool_size : int or None, default=2000
        The most unlabeled rows that take part in teaching; None for all. All are predicted.
    max_iter : int or None, default=10
        The most rounds. With 0 this is a supervised forest of bagged trees.
    n_jobs : int, default=None
        Threads that grow trees.
    random_state : int, RandomState or None, default=None
        Seeds the trees and the samples.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes.
    transduction_ : ndarray of shape (n_samples,)
        The given or predicted label of each row.
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        Their probabilities.
    estimators_ : list of classifiers
        The trees. Their classes are positions in ``classes_``.
    scales_ : ndarray of shape (n_features,)
        What the default trees' columns are divided by: 1, unless their unit is extreme.
    history_ : History
        For each round ``n_added``, ``lesson_sizes`` and ``noise``, the estimated weight of wrong
        labels in all lessons, which never rises.

    Notes
    -----
    The paper's setting is ``CoForest(DecisionTreeClassifier(max_features=int(log2(d)) + 1),
    n_estimators=6, rule="paper", pool_size=None, max_iter=None)`` for d columns. As there, a tree
    counts as out of bag for the rows that its first bootstrap missed, so the error turns
    optimistic once trees are regrown.

    References
    ----------
    Li and Zhou (2007). Improve computer-aided diagnosis with machine learning techniques using
    undiagnosed samples. IEEE Transactions on Systems, Man, and Cybernetics A, 37(6).

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, truth = load_wine(return_X_y=True)
    >>> y = np.where(np.arange(len(X)) % 10 == 0, truth, -1)
    >>> CoForest(n_estimators=30, random_state=0).fit(X, y).score(X, truth) > 0.9
    True
    """

    _parameter_constraints: dict[str, list[Any]] = {"estimator": [CLASSIFIER, None]}

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 100,
        threshold: float = 0.75,
        rule: str = "balanced",
        pool_size: int | None = 2000,
        max_iter: int | None = 10,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.threshold = threshold
        self.rule = rule
        self.pool_size = pool_size
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def recruit(self, room: Classroom) -> list[Learner]:
        """Give each tree a bootstrap of the labels."""
        tree = ExtraTreeClassifier() if self.estimator is None else self.estimator
        return [room.enroll(tree, sample=room.bootstrap()) for _ in range(self.n_estimators)]

    def _prepare_regrowth(
        self, room: Classroom, lessons: list[Lesson | None], others: Concomitants
    ) -> list[Lesson | None]:
        if self.rule == "balanced" and not self.history_:
            lessons = [lesson or Lesson() for lesson in lessons]
        all_labels = room.weighted(Lesson(room.labeled, room.codes[room.labeled]))
        for learner, lesson in zip(room.learners, lessons, strict=True):
            if lesson is not None:
                learner.give(all_labels)
        return lessons
