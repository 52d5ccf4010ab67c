"""The exponential margin cost of a boosted vote, for any number of classes."""

from dataclasses import dataclass

import numpy as np

from ..core import UNLABELED, Floats, Ints

# A learner that makes no mistake is taken to have this error, so that its step is finite.
_LEAST_ERROR = 1e-12


@dataclass(frozen=True)
class CostAlong:
    """The margin cost as a function of the step given to one new learner.

    ``right`` and ``wrong`` are the costs so far of the rows that it gets right and wrong.
    """

    right: float
    wrong: float
    n_classes: int

    @property
    def best_step(self) -> float:
        """AdaBoost's step. Any step below twice this lowers the cost."""
        wrong = max(self.wrong, _LEAST_ERROR * self.right)
        return float(np.log((self.n_classes - 1) * self.right / wrong) / 2)

    @property
    def falls(self) -> bool:
        """Whether the learner is better than chance."""
        return (self.n_classes - 1) * self.right > (1 + _LEAST_ERROR) * self.wrong

    def derivative(self, step: float, order: int = 1) -> float:
        loss = 2 / self.n_classes
        gain = loss - 2
        rates = np.array([gain, loss])
        return float(rates**order * np.exp(rates * step) @ [self.right, self.wrong])


class Margins:
    """The vote so far on the training rows, and what each row costs.

    A row's margin is twice the lead of its class's score over the mean score. On two classes that
    is the usual ``y F``, and on more it gives SAMME. An unlabeled row's class is the leading one.
    """

    def __init__(self, codes: Ints, n_classes: int, row_weights: Floats) -> None:
        self.n_classes = n_classes
        self.unlabeled = np.flatnonzero(codes == UNLABELED)
        self.row_weights = row_weights
        self.scores = np.zeros((len(codes), n_classes))
        self.total_step = 0.0
        self.classes = np.maximum(codes, 0)
        self.costs = np.where(codes == UNLABELED, 0, row_weights)  # no class leads yet
        self._rows = np.arange(len(codes))

    def add(self, votes: Ints, step: float) -> None:
        """Count one more learner."""
        self.scores[self._rows, votes] += step
        self.total_step += step
        rows = self.unlabeled
        overtakes = self.scores[rows, votes[rows]] > self.scores[rows, self.classes[rows]]
        self.classes[rows[overtakes]] = votes[rows[overtakes]]
        leads = self.scores[self._rows, self.classes] - self.total_step / self.n_classes
        self.costs = self.row_weights * np.exp(-2 * leads)

    def along(self, votes: Ints) -> CostAlong:
        """The cost along a new learner's votes, with the present classes."""
        right = votes == self.classes
        return CostAlong(self.costs @ right, self.costs @ ~right, self.n_classes)

    def descent(self) -> Floats:
        """The cost's negative gradient by the scores."""
        gradient = np.repeat(-2 / self.n_classes * self.costs[:, None], self.n_classes, axis=1)
        gradient[self._rows, self.classes] += 2 * self.costs
        return gradient
