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


def cross_validate(room: Classroom, n_folds: int) -> tuple[Ints, Mask]:
    """The labeled rows that can be held out, and by learner and row whether it then is right."""
    known = room.codes[room.labeled]
    order = np.lexsort((room.rng.permutation(len(known)), known))
    tested = np.bincount(known)[known] > 1  # a class's only row must stay in training
    folds = np.where(tested, np.argsort(order) % n_folds, -1)
    hits = np.array([_held_out_hits(learner, folds) for learner in room.learners])
    return room.labeled[tested], hits[:, tested]


def _held_out_hits(learner: Learner, folds: Ints) -> Mask:
    """For each given row, whether the learner with its lesson gets it right without that fold."""
    given, twin = learner.given, copy.copy(learner)
    twin.estimator = clone(learner.estimator)
    hits = np.zeros(len(given), dtype=bool)
    for fold in np.unique(folds[folds >= 0]):
        held = folds == fold
        twin.give(given[~held])
        twin.learn(learner.lesson)
        hits[held] = twin.votes(given.rows[held]) == given.labels[held]
    return hits
