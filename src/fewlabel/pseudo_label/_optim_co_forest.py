"""Optim Co-Forest: Co-Forest on relevant random subspaces, for wide data."""

import math
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from ..core import Floats, Ints, Matrix, Seed, StrOptions, count, fraction
from ..views import draw_subspaces, feature_relevance
from ._classroom import Classroom
from ._co_forest import ForestClassifier, find_out_of_bag
from ._concomitants import Concomitants
from ._learner import Learner
from ._lesson import Lesson
from ._permutation import permutation_losses

# Thousands of columns that look slightly relevant by chance would outweigh the few that are.
_GAIN_POWER = 4
_SMALLEST_SUBSPACE = 50
_IN_BAG = 1 - 1 / math.e
_TESTED_ROWS = 300


class OptimCoForest(ForestClassifier):
    """Co-Forest for thousands of columns and few labels, which also ranks the columns.

    Each tree grows on a bootstrap of the rows and on a subspace of the columns, drawn by their
    relevance. At first that is the information gain on the labels. Trees that are regrown draw
    again, in equal parts by the gain on labels and pseudo-labels and by the permutation importance.
    That is measured on rows that a tree did not see: its out-of-bag labels, and unlabeled rows that
    the other trees are sure of. It helps when few columns matter, and can hurt when all matter a
    little, as words do.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of trees.
    subspace_size : int, default=None
        The columns of each tree. By default twice the root of their number, and at least 50.
    max_features : float, default=0.25
        The share of a tree's columns that are tried at each split.
    splitter : {"random", "best"}, default="random"
        Whether each of those is cut at a random value, or at the best one as in a random forest.
    threshold : float, default=0.6
        The other trees are sure of a row when their mean probability is above this.
    rule : {"balanced", "paper"}, default="balanced"
        ``"paper"`` teaches every sure row. ``"balanced"`` teaches as many, but takes each class's
        surest in proportion to its predicted share; and once the importances are measured, it
        regrows every tree on all labels.
    pool_size : int or None, default=2000
        The most unlabeled rows that take part in teaching; None for all. All are predicted.
    max_iter : int or None, default=3
        The most rounds of teaching.
    n_jobs : int, default=None
        Threads that grow trees.
    random_state : int, RandomState or None, default=None
        Seeds the trees, the samples and the subspaces.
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
    feature_importances_ : ndarray of shape (n_features,)
        The held-out accuracy that the trees lose when a column is permuted, scaled to sum to 1.
        All zeros if no column helps.
    estimators_, views_ : list
        The trees, and the columns of each.
    scales_ : ndarray of shape (n_features,)
        What the columns are divided by: 1, unless their unit is extreme.
    history_ : History
        For each round ``n_added``, ``lesson_sizes`` and ``noise``, as in ``CoForest``.

    Notes
    -----
    This is a reconstruction. The full text was not available, and the abstract names only the
    parts: bagging, relevant random subspaces, Co-Forest, and importance extended to unlabeled rows.
    How they are joined, and all constants, are our own. Subspaces are drawn by the fourth power of
    the gain. They are chosen with all labels, so the out-of-bag figures are somewhat optimistic.

    References
    ----------
    Settouti et al. An optimized semi-supervised learning approach for high dimensional datasets.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(120, 500))
    >>> y = np.where(np.arange(120) < 40, X[:, 7] > 0, -1)
    >>> int(OptimCoForest(n_estimators=20, random_state=0).fit(X, y).feature_importances_.argmax())
    7
    """

    _parameter_constraints: dict[str, list[Any]] = {
        "subspace_size": [count(), None],
        "max_features": [fraction("right")],
        "splitter": [StrOptions({"random", "best"})],
    }

    def __init__(
        self,
        *,
        n_estimators: int = 100,
        subspace_size: int | None = None,
        max_features: float = 0.25,
        splitter: str = "random",
        threshold: float = 0.6,
        rule: str = "balanced",
        pool_size: int | None = 2000,
        max_iter: int | None = 3,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.n_estimators = n_estimators
        self.subspace_size = subspace_size
        self.max_features = max_features
        self.splitter = splitter
        self.threshold = threshold
        self.rule = rule
        self.pool_size = pool_size
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def recruit(self, room: Classroom) -> list[Learner]:
        """Give each tree a bootstrap of the labels and a relevant subspace."""
        bootstraps = [room.bootstrap() for _ in range(self.n_estimators)]
        return self._enroll(room, bootstraps, _gains(room.X, room.codes))

    def _enroll(self, room: Classroom, samples: list[Ints], relevance: Floats) -> list[Learner]:
        width = room.X.shape[1]
        size = self.subspace_size or max(round(2 * math.sqrt(width)), _SMALLEST_SUBSPACE)
        views: list[Any] = [None] * len(samples)
        if size < width:
            views = draw_subspaces(width, len(samples), size, room.rng, relevance)
        tree = DecisionTreeClassifier(splitter=self.splitter, max_features=float(self.max_features))
        return [room.enroll(tree, *parts) for parts in zip(views, samples, strict=True)]

    def _candidates(self, room: Classroom, size: int) -> Ints:
        # The unlabeled rows are bagged too, so that some are left to test the tree on.
        return room.pool(min(size, math.ceil(_IN_BAG * len(room.unlabeled))))

    def _prepare_regrowth(
        self, room: Classroom, lessons: list[Lesson | None], others: Concomitants
    ) -> list[Lesson | None]:
        trees = [tree for tree, lesson in enumerate(lessons) if lesson]
        if trees and room.learners[0].view is not None:
            samples = [room.learners[tree].given.rows for tree in trees]
            relevance = _gains(room.X, _guesses(room, others)) + _importances(room, others)
            learners = self._enroll(room, samples, relevance)
            for tree, learner in zip(trees, learners, strict=True):
                room.learners[tree] = learner
        return lessons

    def _conclude(self, room: Classroom) -> None:
        balanced = self.rule == "balanced"
        others = Concomitants(room, find_out_of_bag(room), self.threshold, balanced)
        self.feature_importances_ = _importances(room, others)
        if balanced:
            # With few labels, a bootstrap that misses a third of them costs accuracy.
            taught = [learner.lesson for learner in room.learners]
            lessons = [Lesson(each.rows, each.labels) for each in taught]
            samples = [room.labeled] * self.n_estimators
            relevance = _gains(room.X, _guesses(room, others)) + self.feature_importances_
            room.learners = self._enroll(room, samples, relevance)
            self._learn(room, lessons)


def _guesses(room: Classroom, others: Concomitants) -> Ints:
    """The labels, with those of the rows that the forest is sure of filled in."""
    codes, sure = room.codes.copy(), others.lesson(0, room.unlabeled)
    codes[sure.rows] = sure.labels
    return codes


def _gains(X: Matrix, codes: Ints) -> Floats:
    return _as_shares(feature_relevance(X, codes) ** _GAIN_POWER)


def _importances(room: Classroom, others: Concomitants) -> Floats:
    """Each column's permutation loss over all trees, on rows that they did not train on."""
    losses = np.zeros(room.X.shape[1])
    for tree, learner in enumerate(room.learners):
        unseen = np.setdiff1d(room.unlabeled, learner.lesson.rows, assume_unique=True)
        labeled, unseen = (
            room.rng.permutation(rows)[:_TESTED_ROWS]
            for rows in (room.labeled[others.out_of_bag[tree]], unseen)
        )
        test = room.weighted(Lesson(labeled, room.codes[labeled]) + others.lesson(tree, unseen))
        if test.row_weights.any():
            donors = room.rng.permutation(len(test))
            columns = slice(None) if learner.view is None else learner.view
            losses[columns] += permutation_losses(
                learner.estimator, learner.X[test.rows], test.labels, test.row_weights, donors
            )
    return _as_shares(np.maximum(losses, 0))


def _as_shares(values: Floats) -> Floats:
    return values / (values.sum() or 1)
