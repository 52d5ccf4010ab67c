"""What a candidate is given, and what it returns."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ..core import UNLABELED, Floats, Ints, Matrix, n_rows


class Scorer(Protocol):
    """What a fitted model keeps of a candidate."""

    def scores(self, points: Matrix) -> Floats:
        """A score for each class, on the scale of a probability less its mean."""


class Opinion(NamedTuple):
    """A candidate's scores for all rows, and for each labeled row with its label hidden."""

    scorer: Scorer
    scores: Floats
    held_out: Floats


@dataclass
class Problem:
    """Rows in one space, of which the first ``len(codes)`` are labeled."""

    points: Matrix
    codes: Ints
    n_classes: int
    seed: int
    views: list[Ints]

    @property
    def labeled(self) -> Matrix:
        return self.points[: len(self.codes)]

    def padded_codes(self) -> Ints:
        """A code for every row."""
        return np.r_[self.codes, np.full(n_rows(self.points) - len(self.codes), UNLABELED)]
