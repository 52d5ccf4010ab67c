"""What the other trees of a forest, its concomitant ensemble, can tell each tree."""

import numpy as np

from ..core import Floats, Ints, Mask
from ._classroom import Classroom
from ._lesson import Lesson


class Concomitants:
    """The forest's opinions in one round, from which any one tree's can be left out."""

    def __init__(
        self, room: Classroom, out_of_bag: Mask, threshold: float, balanced: bool = False
    ) -> None:
        self.threshold = threshold
        self.opinions = [learner.probabilities() for learner in room.learners]
        self.total = np.asarray(sum(self.opinions))
        self.labeled, self.truth = room.labeled, room.codes[room.labeled]
        self.out_of_bag = out_of_bag
        self.fair_total = sum(map(self._fair_opinion, range(len(self.opinions))))
        self.shares = _expected_shares(self.total) if balanced else None

    def error(self, tree: int) -> float:
        """The others' out-of-bag error on the labels that they are sure of; 1 if there is none."""
        votes, confidence = _verdicts(self.fair_total - self._fair_opinion(tree))
        sure = confidence > self.threshold
        return float(np.mean(votes[sure] != self.truth[sure])) if sure.any() else 1.0

    def lesson(self, tree: int, rows: Ints) -> Lesson:
        """Those of ``rows`` that the others are sure of, weighted by their confidence."""
        others = self.total.take(rows, axis=0) - self.opinions[tree].take(rows, axis=0)
        votes, confidence = _verdicts(others)
        sure = confidence > self.threshold
        if self.shares is not None:
            sure = _surest_by_class(votes, confidence, np.round(sure.sum() * self.shares))
        return Lesson(rows[sure], votes[sure], confidence[sure])

    def _fair_opinion(self, tree: int) -> Floats:
        return self.opinions[tree].take(self.labeled, axis=0) * self.out_of_bag[tree, :, None]


def _verdicts(totals: Floats) -> tuple[Ints, Floats]:
    """The likeliest class of each row and its share of the total; 0 where no tree had a say."""
    votes = totals.argmax(axis=1)
    say = totals @ np.ones(totals.shape[1])
    return votes, totals[np.arange(len(votes)), votes] / np.maximum(say, 0.5)


def _expected_shares(totals: Floats) -> Floats:
    """Votes overstate a large class and mean probabilities understate it, so take both."""
    votes = np.bincount(totals.argmax(axis=1), minlength=totals.shape[1]) / len(totals)
    return (votes + totals.sum(axis=0) / totals.sum()) / 2


def _surest_by_class(votes: Ints, confidence: Floats, quotas: Floats) -> Mask:
    order = np.argsort(2 * votes - confidence, kind="stable")
    ordered = votes[order]
    ranks = np.arange(len(order)) - np.searchsorted(ordered, np.arange(len(quotas)))[ordered]
    chosen = np.empty(len(votes), dtype=bool)
    chosen[order] = ranks < quotas[ordered]
    return chosen
