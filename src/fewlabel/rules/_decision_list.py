"""Decision lists, and the ways in which Yarowsky's rounds choose the rows to label."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from scipy.special import softmax

from ..core import UNLABELED, Floats, Ints, Mask, one_hot

# The lead in log odds that settles a discourse: 19 to 1.
_DISCOURSE_MARGIN = np.log(19)
# The log odds of a given label, which no number of predictions outweighs.
_CERTAINTY = 1e9


@dataclass(frozen=True)
class DecisionList:
    """Conditions, strongest first, and the class probabilities of each and of meeting none."""

    conditions: Ints
    probabilities: Floats

    @classmethod
    def learn(cls, counts: Floats, alpha: float, shares: Floats, threshold: float = 0) -> Self:
        """Rank the conditions by the smoothed share of their commonest class, if above threshold.

        ``counts`` has one row a class and one column a condition.
        """
        seen = np.flatnonzero(counts.any(axis=0))
        probabilities = counts.take(seen, axis=1) + alpha
        probabilities /= probabilities.sum(axis=0)
        strengths = probabilities.max(axis=0)
        order = np.argsort(-strengths, kind="stable")[: np.sum(strengths > threshold)]
        return cls(seen[order], np.vstack([probabilities[:, order].T, shares]))

    def first_match(self, holds: sp.csr_array) -> Ints:
        """For each row, the place of the first rule that it meets; past the end if none."""
        end = len(self.conditions)
        places = np.full(holds.shape[1], end, dtype=np.int32)
        places[self.conditions] = np.arange(end)
        first, filled = np.full(holds.shape[0], end), np.diff(holds.indptr) > 0
        first[filled] = np.minimum.reduceat(places.take(holds.indices), holds.indptr[:-1][filled])
        return first

    def labels(self, first: Ints) -> Ints:
        """The class of each row's first rule, or ``UNLABELED``."""
        return np.r_[self.probabilities[:-1].argmax(axis=1), UNLABELED][first]


def within_quotas(labels: Ints, first: Ints, quotas: Ints) -> Ints:
    """Keep the labels of each class's strongest rules, as far as their rows fit in its quota."""
    labels = labels.copy()
    for code, quota in enumerate(quotas):
        rows = np.flatnonzero(labels == code)
        if len(rows) > quota:
            labels[rows[first[rows] >= np.partition(first[rows], quota)[quota]]] = UNLABELED
    return labels


class Discourses:
    """Groups of rows that tend to share one class."""

    def __init__(self, groups: Any, codes: Ints, n_classes: int) -> None:
        if np.shape(groups) != codes.shape:
            raise ValueError(f"groups needs one value for each of {len(codes)} rows.")
        numbers: dict[Any, int] = {}
        keys = [object() if _is_missing(cell) else cell for cell in groups]
        self.numbers = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        self.members = sp.csr_array((np.ones(len(codes)), (self.numbers, np.arange(len(codes)))))
        self.given = _CERTAINTY * one_hot(codes, n_classes)

    def relabel(self, labels: Ints, probabilities: Floats) -> Ints:
        """Give a settled discourse its leading class, and take the labels of a contested one."""
        evidence, is_settled = self._weigh(labels, probabilities)
        n_senses = np.count_nonzero(self.members @ one_hot(labels, evidence.shape[1]), axis=1)
        others = np.where(n_senses[self.numbers] > 1, UNLABELED, labels)
        return np.where(is_settled, evidence.argmax(axis=1), others)

    def conclude(self, labels: Ints, probabilities: Floats) -> Floats:
        """Give the rows of a settled discourse its probabilities, and leave the others."""
        evidence, is_settled = self._weigh(labels, probabilities)
        return np.where(is_settled[:, None], softmax(evidence, axis=1), probabilities)

    def _weigh(self, labels: Ints, probabilities: Floats) -> tuple[Floats, Mask]:
        """For each row, its discourse's summed log probabilities, and whether one class leads."""
        own = np.log(probabilities) * (labels != UNLABELED)[:, None] + self.given
        evidence = (self.members @ own)[self.numbers]
        runner_up, leader = np.sort(evidence, axis=1)[:, -2:].T
        return evidence, leader - runner_up >= _DISCOURSE_MARGIN


def _is_missing(cell: Any) -> bool:
    # NaN and NaT differ from themselves, and pandas' NA answers neither True nor False.
    return cell is None or str(cell == cell) != "True" or cell == ""
