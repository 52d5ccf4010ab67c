"""The one loop: learners that were made to differ teach each other."""

import itertools
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.utils import check_random_state
from sklearn.utils.parallel import Parallel, delayed

from ..core import (
    UNLABELED,
    Floats,
    History,
    Ints,
    Seed,
    Table,
    WrappingClassifier,
    count,
    progress,
)
from ._classroom import Classroom, Teaching
from ._combine import average
from ._learner import Learner
from ._lesson import Lesson
from ._rows import Rows


class PseudoLabelClassifier(WrappingClassifier):
    """Base of the methods that train on their own predictions (Liu et al., 2015).

    A method says who learns (``recruit``) and who teaches what to whom (``teach``), and may say
    how the learners predict together (``combine``). It has the parameters ``max_iter`` and
    ``random_state``, and may have ``n_jobs`` and ``verbose``.

    Attributes
    ----------
    estimators_ : list of classifiers
        The fitted learners. Their classes are positions in ``classes_``.
    views_ : list
        The columns of each learner, or None for all.
    encodings_ : list
        What frees those columns of their units for a default learner, or None.
    labeled_iter_ : ndarray of shape (n_samples,)
        The round in which each row was first taught: 0 for a given label, -1 for never.
    history_ : History
        For each round ``n_added``, the rows taught for the first time, and ``lesson_sizes``, the
        pseudo-labeled rows that each learner then holds; and why the fit stopped.
    n_iter_ : int
        The number of rounds, with a last one in which nothing was left to teach.
    """

    _parameter_constraints: dict[str, list[Any]] = {"max_iter": [count(0), None]}

    max_iter: int | None
    random_state: Seed
    n_jobs: int | None = None
    verbose: bool | int = False

    @abstractmethod
    def recruit(self, room: Classroom) -> list[Learner]:
        """Make learners that differ, with ``room.enroll``."""

    @abstractmethod
    def teach(self, room: Classroom) -> Teaching:
        """Yield a lesson or None for each learner, round by round; return why it stopped."""

    def combine(self, learners: Iterable[Learner]) -> Floats:
        """Turn the learners' opinions on all their rows into probabilities."""
        return average(learners)

    def _fit(self, X: Table, codes: Ints, weights: Floats | None = None) -> Floats:
        room = Classroom(X, codes, weights, check_random_state(self.random_state))
        self.history_ = History()
        self.labeled_iter_ = np.where(codes == UNLABELED, -1, 0)
        with config_context(assume_finite=room.rows.is_finite):
            room.learners = self.recruit(room)
            self._learn(room, [Lesson()] * len(room.learners))
            self._run_rounds(room)
            self._conclude(room)
            self.estimators_ = [learner.estimator for learner in room.learners]
            self.views_ = [learner.view for learner in room.learners]
            self.encodings_ = [learner.encoding for learner in room.learners]
            return self.combine(room.learners)

    def _run_rounds(self, room: Classroom) -> None:
        rule = self.teach(room) if len(room.unlabeled) else None
        rounds = itertools.islice(itertools.count(), self.max_iter)
        for _ in progress(rounds, type(self).__name__, self.verbose, self.max_iter):
            try:
                if rule is None:
                    raise StopIteration("no row is unlabeled")
                lessons = next(rule)
            except StopIteration as stop:
                self.history_.stop_reason = stop.value or "the rule had nothing more to teach"
                self._record(room, [])
                break
            self._learn(room, lessons)
            self._record(room, lessons)
        self.n_iter_ = len(self.history_)
        if not any(self.history_["n_added"]):
            self.history_.stop_reason += "; no row was added, so this is the labels-only model"

    def _learn(self, room: Classroom, lessons: Sequence[Lesson | None]) -> None:
        pairs = zip(room.learners, lessons, strict=True)
        work = [(each, room.weighted(lesson)) for each, lesson in pairs if lesson is not None]
        if self.n_jobs in (None, 1):  # a round can take less time than setting up Parallel
            for learner, lesson in work:
                learner.learn(lesson)
        else:
            threads = Parallel(self.n_jobs, require="sharedmem")
            threads(delayed(learner.learn)(lesson) for learner, lesson in work)

    def _record(self, room: Classroom, lessons: Sequence[Lesson | None]) -> None:
        n_added = 0
        for lesson in filter(None, lessons):
            new = lesson.rows[self.labeled_iter_[lesson.rows] < 0]
            self.labeled_iter_[new] = len(self.history_) + 1
            n_added += len(new)
        sizes = [len(learner.lesson) for learner in room.learners]
        self.history_.record(n_added=n_added, lesson_sizes=sizes, **room.notes)

    def _conclude(self, room: Classroom) -> None:
        """Keep what else ``combine`` needs, after the last round."""

    def _learners_on(self, X: Table) -> Iterator[Learner]:
        """The fitted learners, facing new rows."""
        rows = Rows(X, len(self.classes_))
        return map(rows.learner, self.estimators_, self.views_, self.encodings_)

    def _predict_proba(self, X: Table) -> Floats:
        return self.combine(self._learners_on(X))
