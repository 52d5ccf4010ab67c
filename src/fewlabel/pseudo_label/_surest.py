"""Blum and Mitchell's rule: each learner labels the rows that it is surest of, for everyone."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..core import UNLABELED, Floats, Ints
from ._classroom import Classroom, Teaching
from ._lesson import Lesson


def share_surest(
    room: Classroom,
    per_class: Ints | None = None,
    pool_size: int | None = None,
    n_rounds: int = 10,
) -> Teaching:
    """Let each learner add its surest rows of each class to one shared lesson, for good.

    A row that is picked for two classes stays in the pool.

    Parameters
    ----------
    room : Classroom
        The learners and their data.
    per_class : ndarray of shape (n_classes,), default=None
        The rows that a learner picks in a round. By default they follow the labels' class shares,
        and grow by a constant factor so as to take up most unlabeled rows in ``n_rounds``.
    pool_size : int, default=None
        Pick among this many random rows, topped up after each round; by default among all.
    n_rounds : int, default=10
        The length of the default schedule.

    Yields
    ------
    list of Lesson
        The same lesson for every learner.
    """
    waiting = room.rng.permutation(room.unlabeled)
    lesson = Lesson()
    quotas = growing_quotas(room, n_rounds) if per_class is None else itertools.repeat(per_class)
    for quota in quotas:
        pool = waiting[:pool_size]
        if not len(pool):
            return "every row is labeled"
        picks = [surest(each.log_probabilities(pool), quota) for each in room.learners]
        labels = uncontested(picks, len(pool))
        chosen = np.flatnonzero(labels != UNLABELED)
        if not len(chosen):
            return "the learners agree on no row to add"
        lesson += Lesson(pool[chosen], labels[chosen])
        waiting = np.delete(waiting, chosen)
        yield [lesson] * len(room.learners)
    return "the schedule is complete"


def growing_quotas(room: Classroom, n_rounds: int, reach: float = 0.8) -> Iterator[Ints]:
    """Rows a class for each learner, such that the labeled set grows by a constant factor."""
    start = len(room.labeled)
    sizes = np.geomspace(start, start + reach * len(room.unlabeled), n_rounds + 1)
    for step in np.diff(sizes):
        yield np.ceil(room.shares * step / len(room.learners)).astype(np.intp)


def surest(logs: Floats, quota: Ints) -> Lesson:
    """For each class, the ``quota`` rows of ``logs`` in which it leads by most or trails by least."""
    if quota.sum() > len(logs):
        quota = np.ceil(quota * len(logs) / quota.sum()).astype(np.intp)
    chosen = [top(leads, size) for leads, size in zip(class_leads(logs), quota, strict=True)]
    return Lesson(np.concatenate(chosen), np.repeat(np.arange(len(quota)), list(map(len, chosen))))


def class_leads(logs: Floats) -> Floats:
    """By class and row, the log-odds against the best other class. Probabilities would saturate."""
    logs = np.ascontiguousarray(logs.T)  # with few classes, numpy is much faster this way round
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


def uncontested(picks: list[Lesson], n_rows: int) -> Ints:
    """The label of each row that was picked for one class only, and -1 for the others."""
    every = sum(picks, Lesson())
    labels = np.full(n_rows, UNLABELED)
    labels[every.rows] = every.labels
    labels[every.rows[labels[every.rows] != every.labels]] = UNLABELED
    return labels
