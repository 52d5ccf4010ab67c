"""How far a learner can be trusted, and whether noisy labels are worth taking."""

import copy
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from ..core import Floats, Ints, Mask
from ._classroom import Classroom
from ._learner import Learner

_Z = 1.959964  # for 95% intervals


class Bounds(NamedTuple):
    """Wilson's 95% interval of an accuracy; from 0 to 1 if there was no trial."""

    low: Floats
    high: Floats

    @classmethod
    def of(cls, hits: Floats, trials: Floats | int) -> "Bounds":
        center = hits + _Z**2 / 2
        reach = _Z * np.sqrt(hits * (trials - hits) / np.maximum(trials, 1) + _Z**2 / 4)
        return cls((center - reach) / (trials + _Z**2), (center + reach) / (trials + _Z**2))

    @property
    def middle(self) -> Floats:
        return (self.low + self.high) / 2


def worth(n_rows: float, n_wrong: float) -> float:
    """The clean rows that noisy ones are worth (Angluin and Laird, 1988)."""
    return n_rows * max(1 - 2 * n_wrong / n_rows, 0) ** 2


def deal_folds(room: Classroom, n_folds: int) -> Ints:
    """A fold for each labeled row, even by class; -1 for a class's only row, which must train."""
    known = room.codes[room.labeled]
    order = np.lexsort((room.rng.permutation(len(known)), known))
    return np.where(np.bincount(known)[known] > 1, np.argsort(order) % n_folds, -1)


def held_out_hits(learner: Learner, folds: Ints) -> Mask:
    """For each given row, whether the learner with its lesson gets it right without that fold."""
    given, twin = learner.given, copy.copy(learner)
    twin.estimator, twin.has_learned = clone(learner.estimator), False
    hits = np.zeros(len(given), dtype=bool)
    for fold in np.unique(folds[folds >= 0]):
        held = folds == fold
        twin.give(given[~held])
        twin.learn(learner.lesson)
        hits[held] = twin.votes(given.rows[held]) == given.labels[held]
    return hits
