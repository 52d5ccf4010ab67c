"""Where the rows of a mixture's fit are kept: a pilot at hand, and the rest in parts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from ..core import UNLABELED, Ints, Mask, Matrix

_PILOT_SIZE = 20_000
BLOCK_ROWS = 8192
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # its fraction, in units of 2**-64


def in_pilot(codes: Ints, first_row: int, n_rows: int) -> Mask:
    """Mark the labeled rows, and an even sample of about 20,000 rows from the whole table.

    A row's fate depends on its position in the table alone, so any partitioning gives one pilot.

    Parameters
    ----------
    codes : ndarray of shape (n_part_rows,)
        The classes of one part's rows, with -1 for a blank.
    first_row : int
        The position in the whole table of the part's first row.
    n_rows : int
        The length of the whole table.

    Returns
    -------
    ndarray of shape (n_part_rows,)
        True for the rows of the pilot.

    Examples
    --------
    >>> int(in_pilot(np.full(1000, -1), first_row=5000, n_rows=200_000).sum())
    100
    """
    # Multiples of the golden ratio fill [0, 1) evenly, and fall in step with no period of the rows.
    # Whole numbers that wrap around stay exact where floats would run out of digits.
    phases = np.arange(first_row, first_row + len(codes), dtype=np.uint64) * _GOLDEN_RATIO / 2**64
    return (codes != UNLABELED) | (phases < _PILOT_SIZE / n_rows)


class Parts(Protocol):
    """Unlabeled rows in parts, wherever they are kept. A part may be empty."""

    def map(self, function: Callable[[Any], Any]) -> Self:
        """Apply a function to each part now, and keep the results beside the parts."""

    def sum(self, function: Callable[[Any], Any], start: Any) -> Any:
        """Apply a function to each part now, and add the results to ``start``."""


@dataclass
class Blocks:
    """Parts in memory."""

    blocks: list[Any]

    @classmethod
    def of(cls, X: Matrix, rows: Ints) -> Self:
        """Cut the given rows of X into blocks whose temporaries stay small."""
        return cls([X[rows[at : at + BLOCK_ROWS]] for at in range(0, len(rows), BLOCK_ROWS)])

    def map(self, function: Callable[[Any], Any]) -> Self:
        return type(self)([function(block) for block in self.blocks])

    def sum(self, function: Callable[[Any], Any], start: Any) -> Any:
        return sum(map(function, self.blocks), start)
