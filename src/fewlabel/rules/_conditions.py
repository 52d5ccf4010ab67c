"""The yes-or-no questions about a row that rules are made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core import Floats, Ints, Matrix
from ..geometry import sample_rows

_QUANTILES = np.array([0.1, 0.25, 0.5, 0.75, 0.9])
_SAMPLE_ROWS = 5000
# A matrix with more cells filled than this is a table, not a bag of words.
_TABLE_DENSITY = 0.2


@dataclass(frozen=True)
class Rule:
    """If the condition holds for a row, the rule speaks for its label.

    Attributes
    ----------
    condition : str
        A word or column that must be present, or a comparison such as ``age > 40``.
    label : object
        A class.
    weight : float
        In a decision list, the probability of the label. In a vote, the number of votes, negative
        if they are against the label.

    Examples
    --------
    >>> print(Rule("age > 40", "senior", 0.9))
    age > 40 -> senior (0.9)
    """

    condition: str
    label: Any
    weight: float

    def __str__(self) -> str:
        return f"{self.condition} -> {self.label} ({self.weight:.4g})"


@dataclass(frozen=True)
class Conditions:
    """First, for every column, that it is above zero. Then ``> cut``, and then ``<= cut``.

    Only columns of measurements have cuts, and for them the cuts replace the first condition.
    """

    n_columns: int
    cut_columns: Ints
    cuts: Floats

    @classmethod
    def learn(cls, X: Matrix) -> "Conditions":
        """Cut every column at a few quantiles, except flags and the counts of uncommon words."""
        sample = sp.csr_array(sample_rows(X, _SAMPLE_ROWS))
        n_rows, width = sample.shape

        def tally(is_counted: Any) -> Ints:
            return np.bincount(sample.indices[is_counted], minlength=width)

        n_filled = tally(sample.data != 0)
        is_common = (n_filled > n_rows / 2) | (n_filled.mean() > _TABLE_DENSITY * n_rows)
        is_graded = tally(sample.data == 1) < n_filled
        columns = np.flatnonzero((is_common & is_graded) | (tally(sample.data < 0) > 0))
        ordered = np.sort(sample[:, columns].toarray(), axis=0)
        cuts = ordered[(_QUANTILES * (n_rows - 1)).astype(int)].T
        is_new = np.diff(cuts, axis=1, prepend=-np.inf) > 0
        return cls(width, np.repeat(columns, is_new.sum(axis=1)), cuts[is_new])

    @property
    def columns(self) -> Ints:
        """The column that each condition is about."""
        return np.r_[np.arange(self.n_columns), self.cut_columns, self.cut_columns]

    def check(self, X: Matrix) -> sp.csr_array:
        """One column a condition, with a stored True wherever it holds."""
        is_plain = np.ones(self.n_columns, dtype=bool)
        is_plain[self.cut_columns] = False
        if sp.issparse(X):
            holds = sp.csr_array(X > 0)
            holds.data &= is_plain[holds.indices]
            holds.eliminate_zeros()
            if is_plain.all():
                return holds
            above = X[:, self.cut_columns].toarray() > self.cuts
            return sp.hstack([holds, _compress(np.hstack([above, ~above]))], format="csr")
        above = X[:, self.cut_columns] > self.cuts
        return _compress(np.hstack([(X > 0) & is_plain, above, ~above]))

    def describe(self, condition: int, names: Sequence[str] | None) -> str:
        """One condition in words."""
        is_below, cut = divmod(condition - self.n_columns, max(len(self.cuts), 1))
        column = condition if condition < self.n_columns else self.cut_columns[cut]
        name = f"x{column}" if names is None else str(names[column])
        if condition < self.n_columns:
            return name
        return f"{name} {'<=' if is_below else '>'} {self.cuts[cut]:.6g}"


def _compress(holds: Any) -> sp.csr_array:
    """Several times quicker than SciPy's own conversion, which goes through coordinates."""
    indices = np.broadcast_to(np.arange(holds.shape[1], dtype=np.int32), holds.shape)[holds]
    starts = np.r_[0, np.count_nonzero(holds, axis=1).cumsum()]
    return sp.csr_array((np.ones(len(indices), dtype=bool), indices, starts), shape=holds.shape)


def count_by_group(holds: sp.csr_array, rows: Ints, groups: Ints, n_groups: int) -> Ints:
    """For each group and condition, how many of the given rows meet the condition."""
    part, width = holds[rows], holds.shape[1]
    cells = np.repeat(groups * width, np.diff(part.indptr)) + part.indices
    return np.bincount(cells, minlength=n_groups * width).reshape(n_groups, width)
