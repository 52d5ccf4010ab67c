"""The bounded sample that the client learns from."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..auto import MOST_LABELED, Assessed
from ..core import UNLABELED, Floats, Ints, Mask, Table, read_labels, take_rows
from ..mixture import in_pilot

_LEAST_OF_A_CLASS = 30


class Piece(NamedTuple):
    """One part's share of the sample: positions in the part, those rows, and their classes."""

    rows: Ints
    X: Table
    codes: Ints


@dataclass
class Plan:
    """Which rows are in the sample, in a form that each part can work out alone.

    Attributes
    ----------
    classes : ndarray of shape (n_classes,)
        The classes of the whole table.
    starts : list of int
        The position in the table of each part's first row.
    n_rows : int
        About 20,000 of this many unlabeled rows are taken.
    rates : ndarray of shape (n_classes,)
        The share of each class's labeled rows that is taken.
    """

    classes: NDArray[Any]
    starts: list[int]
    n_rows: int
    rates: Floats

    def codes(self, y: Any) -> Ints:
        """Number a part's labels by the classes of the whole table."""
        found, codes = read_labels(y, self.classes)
        known = {label: code for code, label in enumerate(self.classes.tolist())}
        return np.array([*(known[label] for label in found.tolist()), UNLABELED])[codes]

    def labels(self, pieces: list[Piece]) -> NDArray[Any]:
        """The y of the whole sample."""
        codes = np.concatenate([piece.codes for piece in pieces])
        return np.array([*self.classes.tolist(), None], dtype=object)[codes]

    def marks(self, X: Table, codes: Ints, start: int) -> Mask:
        """Mark the rows of a part that are in the sample."""
        marks = in_pilot(codes, start, self.n_rows)
        labeled = np.flatnonzero(codes != UNLABELED)
        draws = np.random.default_rng(start).random(len(labeled))
        marks[labeled] = draws < self.rates[codes[labeled]]
        if isinstance(X, np.ndarray) and X.dtype.kind == "f":
            # A model takes missing cells only if it was fitted on some.
            marks[np.flatnonzero(np.isnan(X).any(axis=1))[:1]] = True
        return marks

    def draw(self, part: tuple[Table, Any], start: int) -> Piece:
        """Take a part's share of the sample."""
        X, codes = part[0], self.codes(part[1])
        rows = np.flatnonzero(self.marks(X, codes, start))
        return Piece(rows, take_rows(X, rows), codes[rows])

    def leave(self, part: tuple[Table, Any], start: int) -> Table:
        """The rows of a part that are not in the sample."""
        X, codes = part[0], self.codes(part[1])
        return take_rows(X, np.flatnonzero(~self.marks(X, codes, start)))


def learns_from_every_row(estimator: Any) -> bool:
    """Whether an estimator is a mixture, or assesses one."""
    inner = estimator.estimator if isinstance(estimator, Assessed) else estimator
    return hasattr(inner, "fit_parts")


def plan_sample(estimator: Any, counts: list[Counter]) -> Plan:
    """Plan an estimator's sample, from how often each part has each label, or None for a blank."""
    totals = sum(counts, Counter())
    classes, codes = read_labels(list(totals))
    sizes = np.bincount(codes + 1, list(totals.values()))
    n_unlabeled, by_class = int(sizes[0]), sizes[1:]
    *starts, n_rows = accumulate((each.total() for each in counts), initial=0)
    if learns_from_every_row(estimator):
        return Plan(classes, starts, n_rows, np.ones(len(classes)))
    rates = np.maximum(MOST_LABELED / by_class.sum(), _LEAST_OF_A_CLASS / by_class)
    return Plan(classes, starts, max(n_unlabeled, 1), rates)
