"""Cross-validation that tests on labeled rows only."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length, check_random_state, check_scalar

from ..core import UNLABELED, Ints, Seed, read_labels


class LabeledKFold(BaseCrossValidator):
    """Folds that test on labeled rows only, and always train on every unlabeled row.

    Each class is spread evenly over the folds. A class with a single label is never tested,
    because no model could learn it while that row is held out.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds.
    shuffle : bool, default=False
        Whether to shuffle each class's rows before dealing them to the folds.
    random_state : int, RandomState or None, default=None
        The seed of the shuffle.

    Examples
    --------
    >>> from fewlabel import LabeledKFold
    >>> y = ["a", "a", None, "b", "b", None]
    >>> for train, test in LabeledKFold(2).split(range(6), y):
    ...     print(train, test)
    [1 2 4 5] [0 3]
    [0 2 3 5] [1 4]
    """

    def __init__(self, n_splits: int = 5, *, shuffle: bool = False, random_state: Seed = None):
        self.n_splits = check_scalar(n_splits, "n_splits", (int, np.integer), min_val=2)
        self.shuffle = shuffle
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds, whatever the arguments."""
        return self.n_splits

    def _iter_test_indices(
        self, X: Any = None, y: Any = None, groups: Any = None
    ) -> Iterator[Ints]:
        check_consistent_length(X, y)
        rng = check_random_state(self.random_state) if self.shuffle else None
        rows = rows_to_hold_out(read_labels(y).codes, rng)
        if len(rows) < self.n_splits:
            raise ValueError(
                f"Too few labels for {self.n_splits} folds: {len(rows)} can be held out. "
                "Lower n_splits, or label at least two rows of each class."
            )
        return (rows[fold :: self.n_splits] for fold in range(self.n_splits))


def rows_to_hold_out(codes: Ints, rng: np.random.RandomState | None = None) -> Ints:
    """The labeled rows whose class has another label, grouped by class, ready to be dealt out."""
    rows = np.flatnonzero(codes != UNLABELED)
    rows = rows[np.bincount(codes[rows])[codes[rows]] > 1]
    if rng is not None:
        rows = rng.permutation(rows)
    return rows[np.argsort(codes[rows], kind="stable")]
