"""Blum and Mitchell's rule: each learner labels the rows that it is surest of, for everyone."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np

from ..core import UNLABELED, Floats, Ints, Mask
from ._classroom import Classroom, Teaching
from ._discriminant import TINY
from ._lesson import Lesson

# From a pool of rows and the lesson so far to new labels, whose rows are positions in the pool.
Picker: TypeAlias = Callable[[Ints, Lesson], Lesson]
# From the lesson so far and new labels to the mask of those that may join it.
Screen: TypeAlias = Callable[[Lesson, Lesson], Mask]

_N_ROUNDS = 6
_MOST_OF_POOL = 0.25
# The rows that no learner is sure of are left out to the end.
_REACH = 0.8
_IMAGINED_LABELS = 5
_PREDICTED_SHARE = 0.3


def share_surest(
    room: Classroom,
    per_class: Ints | None = None,
    pool_size: int | None = None,
    combine: Callable[..., Floats] | None = None,
) -> Teaching:
    """Let each learner add its surest rows of each class to one shared lesson, for good.

    A row that is picked for two classes stays in the pool.

    Parameters
    ----------
    room : Classroom
        The learners and their data.
    per_class : ndarray of shape (n_classes,), default=None
        The rows that a learner picks in a round. By default they follow the estimated class
        shares, and grow by a constant factor so as to take up most unlabeled rows in six rounds.
        Three or more learners then pick together, by the product of their probabilities, since the
        weakest of many would otherwise teach its mistakes to all.
    pool_size : int, default=None
        Pick among this many random rows, topped up after each round; by default among all.
    combine : callable, default=None
        If given, such as ``average``, the learners pick as one committee.

    Returns
    -------
    Teaching
        The rule, which gives every learner the same lesson.
    """

    def pick(quota: Ints, pool: Ints, lesson: Lesson) -> Lesson:
        if combine is not None:
            return surest([np.log(combine(room.learners, pool) + TINY)], quota)
        opinions = [learner.log_probabilities(pool) for learner in room.learners]
        return surest([np.asarray(sum(opinions))] if as_one else opinions, quota)

    as_one = combine is not None or (per_class is None and len(room.learners) > 2)
    n_pickers = 1 if as_one else len(room.learners)
    schedule = quotas(room, per_class, pool_size, n_pickers)
    return accumulate(room, (partial(pick, quota) for quota in schedule), pool_size)


def accumulate(
    room: Classroom,
    pickers: Iterable[Picker],
    pool_size: int | None = None,
    screen: Screen | None = None,
) -> Teaching:
    """Move each round's picks from the pool into one shared lesson."""
    waiting = room.rng.permutation(room.unlabeled)
    lesson = Lesson()
    for pick in pickers:
        pool = waiting[:pool_size]
        if not len(pool):
            return "every row is labeled"
        picks = pick(pool, lesson)
        news = Lesson(pool[picks.rows], picks.labels)
        waiting = np.delete(waiting, picks.rows)
        if news and screen is not None:
            passed = screen(lesson, news)
            waiting, news = np.concatenate([waiting, news.rows[~passed]]), news[passed]
        if not news and (not picks or len(pool) == len(waiting)):
            return "no further row qualifies"
        lesson += news
        yield [lesson if news else None] * len(room.learners)
    return "the schedule is complete"


def quotas(
    room: Classroom, per_class: Ints | None, pool_size: int | None = None, n_pickers: int = 1
) -> Iterator[Ints]:
    """Each round's rows a class: as given, or such that the labeled set grows geometrically."""
    if per_class is not None:
        yield from itertools.repeat(per_class)
    start, shares = len(room.labeled), estimate_shares(room)
    for step in np.diff(np.geomspace(start, start + _REACH * len(room.unlabeled), _N_ROUNDS + 1)):
        # A small pool takes several rounds for a step, or there would be nothing to choose from.
        parts = 1 if pool_size is None else math.ceil(step / (_MOST_OF_POOL * pool_size))
        yield from itertools.repeat(np.ceil(shares * step / parts / n_pickers).astype(int), parts)


def estimate_shares(room: Classroom) -> Floats:
    """Few labels give noisy class shares, so smooth them and mix in the learners' predictions."""
    counts = room.shares * len(room.labeled) + _IMAGINED_LABELS
    rows = room.pool(1000)
    votes = sum(learner.log_probabilities(rows) for learner in room.learners)
    predicted = np.bincount(np.argmax(votes, axis=1), minlength=room.n_classes) / len(rows)
    return (1 - _PREDICTED_SHARE) * counts / counts.sum() + _PREDICTED_SHARE * predicted


def surest(opinions: Iterable[Floats], quota: Ints) -> Lesson:
    """By each array of log-probabilities, the ``quota`` rows in which each class stands best."""
    rows: list[Ints] = []
    labels = []
    for logs in opinions:
        leads = class_leads(logs)
        # Among the last few rows every class would pick the same ones, and none would be added.
        sizes = quota if quota.sum() < len(logs) else np.minimum(quota, (leads >= 0).sum(axis=1))
        rows += map(top, leads, sizes)
        labels.append(np.repeat(np.arange(len(quota)), sizes))
    return _uncontested(np.concatenate(rows), np.concatenate(labels))


def class_leads(logs: Floats) -> Floats:
    """By class and row, the log-odds against the best other class. Probabilities would saturate."""
    logs = np.ascontiguousarray(logs.T)
    best, second = logs[0], np.full_like(logs[0], -np.inf)
    for scores in logs[1:]:
        second = np.maximum(second, np.minimum(best, scores))
        best = np.maximum(best, scores)
    return logs - np.where(logs == best, second, best)


def top(scores: Floats, size: int) -> Ints:
    """The positions of the ``size`` highest scores, in no order."""
    if size >= len(scores):
        return np.arange(len(scores))
    return np.argpartition(-scores, size)[:size]


def _uncontested(rows: Ints, labels: Ints) -> Lesson:
    """Each row once, unless it was picked for two classes."""
    agreed = np.full(rows.max(initial=0) + 1, UNLABELED)
    agreed[rows] = labels
    agreed[rows[agreed[rows] != labels]] = UNLABELED
    kept = np.flatnonzero(agreed != UNLABELED)
    return Lesson(kept, agreed[kept])
