"""The few rows that the map and the study of columns use, whatever the table's size."""

from dataclasses import dataclass

import numpy as np

from ..auto import AssessedClassifier
from ..core import Ints, Matrix, Table, take_rows
from ..geometry import sample_rows

_MOST_ROWS, _MOST_GIVEN, _MOST_DOUBTED = 1200, 300, 50
GIVEN, FILLED = ("given", "doubted"), ("predicted", "unsure")


@dataclass
class Sample:
    """Positions in X, those rows as the model reads them, and their classes from 0."""

    rows: Ints
    encoded: Matrix
    codes: Ints


def draw_sample(model: AssessedClassifier, X: Table) -> Sample:
    """Given rows are few and matter most, so they have places of their own."""
    is_given = np.isin(model.status_, GIVEN)
    filled = sample_rows(np.flatnonzero(~is_given), _MOST_ROWS - min(is_given.sum(), _MOST_GIVEN))
    doubted = sample_rows(np.flatnonzero(model.status_ == "doubted"), _MOST_DOUBTED)
    room = _MOST_ROWS - len(filled) - len(doubted)
    rows = np.r_[filled, sample_rows(np.flatnonzero(model.status_ == "given"), room), doubted]
    return Sample(rows, model.encode(take_rows(X, rows)), codes_of(model, rows))


def codes_of(model: AssessedClassifier, rows: Ints) -> Ints:
    """The given or filled class of some rows, as its place in ``classes_``."""
    return np.searchsorted(model.classes_, model.transduction_[rows])
