"""The rows that are learned from."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from ..core import UNLABELED, Ints, Matrix
from ..evaluation import rows_to_hold_out
from ..geometry import row_blocks

MOST_LABELED, MOST_UNLABELED = 100_000, 20_000
_N_FOLDS = 5


@dataclass
class Sample:
    """Labeled rows first, then a uniform sample of the others.

    Attributes
    ----------
    rows : ndarray of int
        Positions in the user's X.
    X : matrix
        Those rows.
    codes : ndarray of int
        The classes of the labeled ones.
    n_classes : int
        The number of classes.
    n_repeats : int
        How many labeled rows were left out as copies of others.
    """

    rows: Ints
    X: Matrix
    codes: Ints
    n_classes: int
    n_repeats: int

    @property
    def judged(self) -> Ints:
        """The labeled rows that a model can be tested on: their class has another label."""
        return np.sort(rows_to_hold_out(self.codes))

    def folds(self, rng: np.random.RandomState) -> list[Ints]:
        """The labeled rows that each fold holds out."""
        return deal_folds(self.codes, rng)


def deal_folds(codes: Ints, rng: np.random.RandomState) -> list[Ints]:
    """Five stratified folds of the rows that can be held out; fewer if those are too few."""
    rows = rows_to_hold_out(codes, rng)
    return [rows[fold::_N_FOLDS] for fold in range(min(_N_FOLDS, len(rows)))]


def draw_sample(X: Matrix, codes: Ints, rng: np.random.RandomState) -> Sample:
    """Choose the rows. The unlabeled ones come shuffled, so any first few are a fair sample."""
    labeled = np.flatnonzero(codes != UNLABELED)
    unlabeled = rng.permutation(np.flatnonzero(codes == UNLABELED))[:MOST_UNLABELED]
    if len(labeled) > MOST_LABELED:
        firsts = labeled[np.unique(codes[labeled], return_index=True)[1]]
        labeled = np.union1d(firsts, rng.choice(labeled, MOST_LABELED, replace=False))
    is_repeat = _repeats(fingerprints(X[labeled]), codes[labeled], fingerprints(X[unlabeled]))
    labeled = labeled[~is_repeat]
    rows = np.r_[labeled, unlabeled]
    return Sample(rows, X[rows], codes[labeled], int(codes.max()) + 1, int(is_repeat.sum()))


def fingerprints(X: Matrix) -> Ints:
    """A number for each row, which only an equal row shares."""
    salts = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) * 2 + 1
    found = [np.empty(0, dtype=np.uint64)]
    for rows in row_blocks(X.shape[0], 1 if sp.issparse(X) else X.shape[1]):
        cells = sp.csr_array(X[rows], dtype=np.float64)
        bits = cells.data.view(np.uint64)
        # Whole numbers differ in their high bits only, which a product would push out.
        found.append(
            sp.csr_array((bits ^ bits >> 32, cells.indices, cells.indptr), cells.shape) @ salts
        )
    return np.concatenate(found)


def _repeats(prints: Ints, codes: Ints, unlabeled_prints: Ints) -> Ints:
    """Mark the labeled rows that only repeat another, and would let a held-out row copy its label.

    Where unlabeled rows match a labeled one just as often, as in a table of a few categories, equal
    rows are separate cases, and their number is evidence. So it is where their labels differ.
    """
    _, firsts, groups, sizes = np.unique(
        prints, return_index=True, return_inverse=True, return_counts=True
    )
    natural = np.isin(unlabeled_prints, prints).mean() if len(unlabeled_prints) else 0
    disputed = np.bincount(groups, codes != codes[firsts[groups]]) > 0
    is_copy = (np.arange(len(codes)) != firsts[groups]) & ~disputed[groups]
    return is_copy & (np.mean(sizes[groups] > 1) > 1.2 * natural)
