"""Making two views out of one, after Du, Ling and Zhou (2011).

The methods are reconstructed from the paper's abstract and from accounts of it. Each splitter
returns the mask of the columns in the second view.
"""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from sklearn.utils import check_array

from ..core import UNLABELED, Floats, Ints, Mask, Matrix, Table, one_hot
from ._relevance import column_means, feature_relevance

_RESTARTS = 20
_MOVABLE_COLUMNS = 100
_JUDGING_LABELS = 500
_JUDGING_ROWS = 2000


def split_randomly(X: Table, codes: Ints, rng: np.random.RandomState) -> Mask:
    """Deal the columns into random halves."""
    return rng.permutation(X.shape[1]) % 2 == 1


def split_by_entropy(X: Table, codes: Ints, rng: np.random.RandomState) -> Mask:
    """Sort the columns by information gain, and deal them alternately."""
    return _deal(_by_relevance(_as_numbers(X), codes))


def split_by_climbing(X: Table, codes: Ints, rng: np.random.RandomState) -> Mask:
    """Start from the entropy split, and move columns across while that makes better views."""
    return _climb(X, codes, rng, lambda width: [np.arange(width) % 2 == 1])


def split_by_restarts(X: Table, codes: Ints, rng: np.random.RandomState) -> Mask:
    """Climb from 20 random splits, and keep the best."""
    return _climb(
        X, codes, rng, lambda width: [rng.permutation(width) % 2 == 1 for _ in range(_RESTARTS)]
    )


SPLITTERS = {
    "random": split_randomly,
    "entropy": split_by_entropy,
    "entropy_hill": split_by_climbing,
    "random_restarts": split_by_restarts,
}


def _as_numbers(X: Table) -> Matrix:
    try:
        return check_array(X, accept_sparse="csr", dtype=[np.float64, np.float32])
    except ValueError as error:
        raise ValueError(
            "This splitter needs numeric columns with no missing cells. Encode X first, list the "
            f"views' columns, or use views='random'. {error}"
        ) from error


def _by_relevance(X: Matrix, codes: Ints) -> Ints:
    return np.argsort(-feature_relevance(X, codes), kind="stable")


def _deal(order: Ints) -> Mask:
    return np.argsort(order) % 2 == 1


def _climb(
    X: Table, codes: Ints, rng: np.random.RandomState, starts: Callable[[int], list[Mask]]
) -> Mask:
    """Search over the most relevant columns; the others stay where the entropy split has them."""
    X = _as_numbers(X)
    order = _by_relevance(X, codes)
    in_second, movable = _deal(order), order[:_MOVABLE_COLUMNS]
    labeled = rng.permutation(np.flatnonzero(codes != UNLABELED))[:_JUDGING_LABELS]
    rows = np.r_[labeled, rng.permutation(np.flatnonzero(codes == UNLABELED))[:_JUDGING_ROWS]]
    sample = X[rows][:, movable]
    sample = sample.toarray() if sp.issparse(sample) else sample
    judge = SplitJudge(sample > column_means(sample), codes[labeled])
    ends = [judge.climb(start) for start in starts(len(movable))]
    in_second[movable] = min(ends, key=judge.cost)
    return in_second


class SplitJudge:
    """The cost of a split of binary columns: its views' insufficiency plus their dependence.

    Insufficiency is the error of the worse view. Dependence is how much better a column is
    predicted from the other view than by its commonest value. The paper cross-validates decision
    trees for both, which takes a fit for each pair of columns at every step. Here the error is
    naive Bayes's, leaving one label out, and a column is predicted from the best single column of
    the other view, so that all moves are costed at once. Dependence is averaged over columns, as
    the largest would leave most moves tied, and is measured on unlabeled rows too.

    The labeled rows come first in ``bits``, and ``codes`` holds their classes.
    """

    def __init__(self, bits: Mask, codes: Ints) -> None:
        self.codes = codes
        self.evidence = _held_out_evidence(bits[: len(codes)], codes)
        self.gains = _prediction_gains(bits)

    def cost(self, in_second: Mask) -> float:
        """Lower is better."""
        error = max(self._error(self.evidence[side].sum(0)) for side in (in_second, ~in_second))
        across = np.where(in_second[:, None] != in_second, self.gains, 0)
        return float(error + across.max(axis=1).mean())

    def costs_after_moves(self, in_second: Mask) -> Floats:
        """For each column, the cost if it changed sides; infinite if that would empty a view."""
        errors = []
        for side in (in_second, ~in_second):
            changes = np.where(side, -1, 1)[:, None, None] * self.evidence
            errors.append(self._error(self.evidence[side].sum(axis=0) + changes))
        apart = in_second[:, None] != in_second
        across = np.where(apart, self.gains, 0)
        runner_up, best = np.hsplit(np.partition(across, -2, axis=1)[:, -2:], 2)
        # Row i, column j: how well i is predicted once j has left or joined the other view.
        gains = np.where(
            apart, np.where(across == best, runner_up, best), np.maximum(best, self.gains)
        )
        np.fill_diagonal(gains, np.where(apart, 0, self.gains).max(axis=1))
        is_last = (~apart).sum(axis=1) == 1
        return np.where(is_last, np.inf, np.maximum(*errors) + gains.mean(axis=0))

    def climb(self, start: Mask) -> Mask:
        """Make the best move until none lowers the cost."""
        in_second, cost = start.copy(), self.cost(start)
        while (costs := self.costs_after_moves(in_second)).min() < cost - 1e-9:
            in_second[costs.argmin()] ^= True
            cost = costs.min()
        return in_second

    def _error(self, scores: Floats) -> Floats:
        return (scores.argmax(axis=-1) != self.codes).mean(axis=-1)


def _held_out_evidence(bits: Mask, codes: Ints) -> Floats:
    """By column, row and class: the log chance of the row's value, learned from the other rows."""
    members = one_hot(codes, codes.max() + 1)
    sizes, ones = members.sum(axis=0), (bits.T @ members)[:, None, :]
    alike = np.where(bits.T[:, :, None], ones, sizes - ones) - members
    # In whole numbers, sums do not depend on their order, and so neither do ties.
    return np.rint(1e4 * np.log((alike + 1) / (sizes - members + 2))).astype(np.int32)


def _prediction_gains(bits: Mask) -> Floats:
    """Row i, column j: the accuracy that j adds to guessing the commonest value of i."""
    values = bits.astype(np.float64)
    n, ones, both = len(values), values.sum(axis=0), values.T @ values
    only_i, only_j = ones[:, None] - both, ones - both
    hits = np.maximum(both, only_j) + np.maximum(only_i, n - both - only_i - only_j)
    gains = (hits - np.maximum(ones, n - ones)[:, None]) / n
    np.fill_diagonal(gains, 0)
    return gains
