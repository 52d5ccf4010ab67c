"""Two algorithms that teach each other region by region."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from ..core import Floats, Ints, Mask, Seed, count, fraction
from ._classroom import Classroom, Teaching
from ._guards import safeguarded, until_alike
from ._judging import Bounds, cross_validate, worth
from ._learner import Learner
from ._lesson import Lesson
from ._loop import PseudoLabelClassifier
from ._settings import POOL_SIZE, draw_pool
from ._sources import on_algorithms


class Standing(NamedTuple):
    """A learner's cross-validated accuracy, over all and in each of its cells."""

    overall: Bounds
    by_cell: Bounds

    @classmethod
    def of(cls, learner: Learner, rows: Ints, hits: Mask) -> "Standing":
        """Group the hits on some labeled rows by the learner's cells."""
        tree, cells = getattr(learner.estimator, "tree_", None), _cells(learner, rows)
        size = learner.n_classes if tree is None else tree.node_count
        by_cell = Bounds.of(np.bincount(cells, hits, size), np.bincount(cells, minlength=size))
        return cls(Bounds.of(hits.sum(), len(hits)), by_cell)


class StatisticalCoLearning(PseudoLabelClassifier):
    """Two algorithms teach each other where they are reliable (Goldman and Zhou, 2000).

    Each learner divides the rows into cells: a tree's leaves, or else its predicted classes. It
    labels a cell for the other if cross-validation shows that it may be the more accurate there,
    and, in the paper, if the new rows outweigh the noise that they bring. A row is predicted by the
    learner that is more accurate, over all or in the row's cell. The method is reconstructed: the
    paper's full text was not available.

    Parameters
    ----------
    estimators : list of two classifiers, default=None
        Different algorithms. By default a decision tree, and naive Bayes on words or else a
        shrunken linear discriminant.
    cv : int, default=10
        The folds in which the labels test each learner.
    safeguard : bool, default=True
        The paper tests the learners in every round, and lets a cell be taught if the teacher may be
        better there than the pupil is over all. But pseudo-labels carry the held-out labels into
        later tests, the weaker learner spoils the stronger, and a few taught cells skew the pupil.
        With the safeguard they are tested once, and each takes one lesson: its own predictions,
        corrected in the cells where the other was more often right, if that one is no worse over
        all. It also applies ``pseudo_label.keeping_shares`` and ``deferring_to_labels``.
    pool_size : int, "auto" or None, default="auto"
        The most unlabeled rows to teach with. "auto" is 150 times the root of the number of labels,
        and at least 2,000; None is all.
    min_disagreement : float or None, default=0.01
        Stop when the learners differ on a smaller share of the rows: see
        ``pseudo_label.until_alike``. The paper has no such stop.
    max_iter : int or None, default=30
        The most rounds. With 0 only the labels are used.
    random_state : int, RandomState or None, default=None
        Seeds the folds, the pool and the classifiers.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    held_out_ : tuple of ndarray
        The labeled rows that were tested, and for each learner which of them it got right.
    reliabilities_ : list of ndarray
        For each learner and cell, the better of its accuracy there and over all.
        ``pseudo_label.PseudoLabelClassifier`` lists the other attributes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, truth = load_iris(return_X_y=True)
    >>> y = np.where(np.arange(150) % 5 == 0, truth, -1)
    >>> StatisticalCoLearning(random_state=0).fit(X, y).score(X, truth) > 0.85
    True
    """

    _parameter_constraints: dict[str, list[Any]] = {
        "estimators": [list, tuple, None],
        "cv": [count(2)],
        "safeguard": ["boolean"],
        "pool_size": POOL_SIZE,
        "min_disagreement": [fraction(), None],
    }

    def __init__(
        self,
        estimators: list[Any] | None = None,
        *,
        cv: int = 10,
        safeguard: bool = True,
        pool_size: int | str | None = "auto",
        min_disagreement: float | None = 0.01,
        max_iter: int | None = 30,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.estimators = estimators
        self.cv = cv
        self.safeguard = safeguard
        self.pool_size = pool_size
        self.min_disagreement = min_disagreement
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def recruit(self, room: Classroom) -> list[Learner]:
        """One learner for each algorithm."""
        if self.estimators is None:
            return [room.enroll(None), room.enroll(DecisionTreeClassifier(), encode=True)]
        if len(self.estimators) != 2:
            raise ValueError(
                f"estimators must list two classifiers, not {len(self.estimators)}. "
                "DemocraticCoLearning takes more."
            )
        return on_algorithms(room, self.estimators)

    def teach(self, room: Classroom) -> Teaching:
        """Each learner labels for the other the cells that pass the tests."""
        pool = draw_pool(room, self.pool_size)
        swap = self._correct_cells if self.safeguard else self._swap_cells
        rule = until_alike(room, swap(room, pool), self.min_disagreement, rows=pool)
        return safeguarded(room, rule) if self.safeguard else rule

    def combine(self, learners: Iterable[Learner]) -> Floats:
        """Follow the learner that is more reliable for the row."""
        one, other = pair = list(learners)
        first, second = (
            by_cell[_cells(learner, None)]
            for learner, by_cell in zip(pair, self.reliabilities_, strict=True)
        )
        return np.where((first >= second)[:, None], one.probabilities(), other.probabilities())

    def _correct_cells(self, room: Classroom, pool: Ints) -> Teaching:
        tested, hits = self._test(room)
        lessons = []
        for pupil, teacher in enumerate(reversed(room.learners)):
            own, pupils = (Standing.of(teacher, tested, hits[i]) for i in (1 - pupil, pupil))
            is_better = own.by_cell.middle > pupils.by_cell.middle
            is_better &= own.overall.middle >= pupils.overall.middle
            corrected = is_better[_cells(teacher, pool)]
            labels = np.where(corrected, teacher.votes(pool), room.learners[pupil].votes(pool))
            lessons.append(Lesson(pool, labels))
        yield lessons
        return "each learner has had its lesson"

    def _swap_cells(self, room: Classroom, pool: Ints) -> Teaching:
        lessons, n_wrong = [Lesson(), Lesson()], [0.0, 0.0]
        while True:
            tested, hits = self._test(room)
            taught: list[Lesson | None] = [None, None]
            for pupil, teacher in enumerate(reversed(room.learners)):
                own, pupils = (Standing.of(teacher, tested, hits[i]) for i in (1 - pupil, pupil))
                may_teach = own.by_cell.high > pupils.overall.low
                rows = pool[~np.isin(pool, lessons[pupil].rows)]
                cells, n_held = _cells(teacher, rows), len(room.labeled) + len(lessons[pupil])
                sizes = np.bincount(cells, minlength=len(may_teach)) * may_teach
                chosen, n_wrong[pupil] = choose_cells(
                    sizes, own.by_cell.low, n_held, n_wrong[pupil]
                )
                if len(rows := rows[chosen[cells]]):
                    taught[pupil] = lessons[pupil] = lessons[pupil] + Lesson(
                        rows, teacher.votes(rows)
                    )
            if not any(taught):
                return "no cell passes the tests"
            yield taught

    def _test(self, room: Classroom) -> tuple[Ints, Mask]:
        if not (self.safeguard and hasattr(self, "held_out_")):
            self.held_out_ = cross_validate(room, self.cv)
        return self.held_out_

    def _conclude(self, room: Classroom) -> None:
        tested, hits = self._test(room)
        standings = map(Standing.of, room.learners, [tested] * 2, hits)
        self.reliabilities_ = [np.maximum(s.by_cell.middle, s.overall.middle) for s in standings]

    def _wraps_own_learner(self) -> bool:
        return self.estimators is None


def choose_cells(sizes: Ints, accuracy: Floats, n_held: int, n_wrong: float) -> tuple[Mask, float]:
    """The cells that add to a pupil's worth, best first; and the mistakes that it then holds."""
    chosen, candidates = np.zeros(len(sizes), dtype=bool), np.flatnonzero(sizes)
    for cell in candidates[np.argsort(-accuracy[candidates], kind="stable")]:
        after = n_held + sizes[cell], n_wrong + (1 - accuracy[cell]) * sizes[cell]
        if worth(*after) > worth(n_held, n_wrong):
            chosen[cell], (n_held, n_wrong) = True, after
    return chosen, n_wrong


def _cells(learner: Learner, rows: Ints | None) -> Ints:
    if hasattr(learner.estimator, "tree_") and (rows is None or len(rows)):
        return learner.estimator.apply(learner.take(rows))
    return learner.votes(rows)
