"""Rules that watch over another rule."""

import itertools
import math

import numpy as np

from ..core import Ints, accepts_weights
from ._classroom import Classroom, Teaching
from ._learner import Learner
from ._lesson import Lesson

_TOLERATED_MISFIT = 0.01
_BACK_OFF = 4
_SHARE_SLACK = 1.5


def until_alike(
    room: Classroom,
    rule: Teaching,
    min_disagreement: float | None = 0.01,
    patience: int = 5,
    rows: Ints | None = None,
) -> Teaching:
    """Follow a rule until the learners no longer differ (Wang and Zhou, 2007).

    Learners gain from each other only where they differ, and teaching wears the difference away.
    The stop is reconstructed from that finding; the paper's full text was not available. Each round
    of ``history_`` gets the ``disagreement`` that it began with.

    Parameters
    ----------
    room : Classroom
        The learners and their data.
    rule : Teaching
        The rule to follow.
    min_disagreement : float or None, default=0.01
        Stop when two learners differ on a smaller share of the rows, on average over the pairs.
        None follows the rule to its end.
    patience : int, default=5
        Stop too when the disagreement has reached no new low for this many rounds.
    rows : ndarray, default=None
        Where to measure it; by default on up to 2,000 unlabeled rows.

    Yields
    ------
    list of Lesson or None
        What the rule yields.
    """
    if min_disagreement is None:
        return (yield from rule)
    rows = room.pool(2000) if rows is None else rows
    seen: list[float] = []
    while True:
        pairs = itertools.combinations([learner.votes(rows) for learner in room.learners], 2)
        seen.append(float(np.mean([np.mean(one != other) for one, other in pairs])))
        room.notes["disagreement"] = seen[-1]
        if seen[-1] < min_disagreement:
            return "the learners no longer differ"
        if len(seen) - 1 - np.argmin(seen) >= patience:
            return "the learners have stopped converging"
        try:
            yield next(rule)
        except StopIteration as stop:
            return stop.value


def deferring_to_labels(room: Classroom, rule: Teaching) -> Teaching:
    """Follow a rule, but weaken its lessons whenever they outvote the given labels.

    Pseudo-labels that drift make the learners misclassify labeled rows which they used to fit.
    Whenever the share of such rows is over a point higher than at the start, a round is spent on
    cutting the weight of all pseudo-labels to a quarter. A learner that takes no weights keeps only
    that share of its lesson. Each round of ``history_`` gets the weight as ``trust``. This is not
    from any paper.

    Parameters
    ----------
    room : Classroom
        The learners and their data.
    rule : Teaching
        The rule to follow.

    Yields
    ------
    list of Lesson or None
        What the rule yields, weakened.
    """
    limit = _misfit(room) + _TOLERATED_MISFIT
    trust = room.notes["trust"] = 1.0
    held = [Lesson()] * len(room.learners)
    while True:
        if trust * max(map(len, held)) > 1 and _misfit(room) > limit:
            trust = room.notes["trust"] = trust / _BACK_OFF
            lessons: list[Lesson | None] = list(held)
        else:
            try:
                lessons = list(next(rule))
            except StopIteration as stop:
                return stop.value
        held = [old if new is None else new for old, new in zip(held, lessons, strict=True)]
        yield [
            _weakened(lesson, trust, learner) if lesson and trust < 1 else lesson
            for lesson, learner in zip(lessons, room.learners, strict=True)
        ]


def keeping_shares(room: Classroom, rule: Teaching) -> Teaching:
    """Follow a rule, but thin its lessons so that no class swamps the others.

    A rule without quotas can teach a thousand rows of one class and none of another, which shifts
    the pupil's boundary though every label is right. Here no class may grow more than 1.5 times as
    much as the one that grows least. This is not from any paper.

    Parameters
    ----------
    room : Classroom
        The learners and their data.
    rule : Teaching
        The rule to follow, with hard labels.

    Yields
    ------
    list of Lesson or None
        What the rule yields, thinned at random.
    """
    given, luck = np.bincount(room.codes[room.labeled]), room.rng.random_sample(len(room.codes))

    def thinned(lesson: Lesson) -> Lesson:
        sizes = np.bincount(lesson.labels, minlength=room.n_classes)
        allowed = given * (_SHARE_SLACK * (1 + sizes / given).min() - 1)
        return lesson[luck[lesson.rows] * sizes[lesson.labels] < allowed[lesson.labels]]

    while True:
        try:
            yield [lesson and thinned(lesson) for lesson in next(rule)]
        except StopIteration as stop:
            return stop.value


def safeguarded(room: Classroom, rule: Teaching) -> Teaching:
    """Both guards, for a rule without class quotas."""
    return deferring_to_labels(room, keeping_shares(room, rule))


def _misfit(room: Classroom) -> float:
    logs = sum(learner.log_probabilities(room.labeled) for learner in room.learners)
    return float(np.mean(np.argmax(logs, axis=1) != room.codes[room.labeled]))


def _weakened(lesson: Lesson, trust: float, learner: Learner) -> Lesson:
    if accepts_weights(learner.estimator):
        return Lesson(lesson.rows, lesson.labels, trust * lesson.row_weights)
    return lesson[: math.floor(trust * len(lesson))]
