"""Three learners, each taught where the other two agree."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ..core import CLASSIFIER, Floats, Ints, Seed
from ._classroom import Classroom, Teaching
from ._combine import majority
from ._guards import safeguarded
from ._learner import Learner
from ._lesson import Lesson
from ._loop import PseudoLabelClassifier
from ._settings import POOL_SIZE, draw_pool
from ._sources import on_bootstraps


class TriTraining(PseudoLabelClassifier):
    """Three bootstrapped learners, each taught where the other two agree (Zhou and Li, 2005).

    It needs no views and no probabilities. A learner takes a lesson only if the lesson is larger
    than its last and is expected to hold fewer mistakes. It helps unstable learners, such as trees;
    copies of a stable one hardly differ, and teach each other little. They predict by majority.

    The paper's setting is ``TriTraining(estimator, safeguard=False, pool_size=None)``. Unlike
    there, a bootstrap that misses a class gets one row of it.

    Parameters
    ----------
    estimator : classifier, default=None
        Any classifier or pipeline. By default, naive Bayes on words and otherwise a shrunken linear
        discriminant on standardized columns.
    safeguard : bool, default=True
        Whether to apply ``pseudo_label.keeping_shares`` and ``deferring_to_labels``.
    pool_size : int, "auto" or None, default="auto"
        The most unlabeled rows to teach with. "auto" is 150 times the root of the number of labels,
        and at least 2,000; None is all.
    max_iter : int or None, default=30
        The most rounds. With 0 only the labels are used.
    n_jobs : int, default=None
        Threads on which to fit the learners.
    random_state : int, RandomState or None, default=None
        Seeds the bootstraps, the pool and the classifiers.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    estimators_ : list of three classifiers
        ``pseudo_label.PseudoLabelClassifier`` lists the other attributes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X, truth = load_iris(return_X_y=True)
    >>> y = np.where(np.arange(150) % 5 == 0, truth, -1)
    >>> TriTraining(DecisionTreeClassifier(), random_state=0).fit(X, y).score(X, truth) > 0.85
    True
    """

    _parameter_constraints: dict[str, list[Any]] = {
        "estimator": [CLASSIFIER, None],
        "safeguard": ["boolean"],
        "pool_size": POOL_SIZE,
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        safeguard: bool = True,
        pool_size: int | str | None = "auto",
        max_iter: int | None = 30,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.safeguard = safeguard
        self.pool_size = pool_size
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def recruit(self, room: Classroom) -> list[Learner]:
        """Three copies of the classifier, on bootstraps of the labels."""
        return on_bootstraps(room, self.estimator, 3)

    def teach(self, room: Classroom) -> Teaching:
        """Two learners label the rows on which they agree for the third."""
        rule = _two_teach_one(room, draw_pool(room, self.pool_size))
        return safeguarded(room, rule) if self.safeguard else rule

    def combine(self, learners: Iterable[Learner]) -> Floats:
        """Take the majority."""
        return majority(learners)


@dataclass
class NoiseRecord:
    """The estimated error and the size of the last lesson that a learner took."""

    error: Fraction = Fraction(1, 2)
    size: int = 0

    def admit(self, error: Fraction, offered: int) -> int:
        """How many of the offered rows to take: more than last time, with fewer mistakes; or 0."""
        if error >= self.error:
            return 0
        self.size = self.size or math.floor(error / (self.error - error) + 1)
        mistakes = self.error * self.size
        size = min(offered, math.ceil(mistakes / error - 1)) if error else offered
        if size <= self.size:
            return 0
        self.error, self.size = error, size
        return size


def _two_teach_one(room: Classroom, pool: Ints) -> Teaching:
    records = [NoiseRecord() for _ in room.learners]
    while True:
        checks = [learner.votes(room.labeled) for learner in room.learners]
        lessons = [
            _offer(room, pool, record, [i - 1, i - 2], checks) for i, record in enumerate(records)
        ]
        if not any(lessons):
            return "no learner would gain from another lesson"
        for i in np.flatnonzero([bool(lesson) for lesson in lessons]):
            # The bootstrap only starts a learner off: from here on it has all the labels.
            room.learners[i].give(room.weighted(Lesson(room.labeled, room.codes[room.labeled])))
        yield lessons


def _offer(
    room: Classroom, pool: Ints, record: NoiseRecord, teachers: list[int], checks: list[Ints]
) -> Lesson | None:
    one, other = (checks[i] for i in teachers)
    agree = one == other
    if not agree.any():
        return None
    error = Fraction(int((one != room.codes[room.labeled])[agree].sum()), int(agree.sum()))
    if error >= record.error:
        return None
    one, other = (room.learners[i].votes(pool) for i in teachers)
    lesson = Lesson(pool, one)[one == other]
    size = record.admit(error, len(lesson))
    return lesson[np.sort(room.rng.permutation(len(lesson))[:size])] if size else None
