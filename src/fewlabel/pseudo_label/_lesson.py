"""Labeled rows, as one learner hands them to another."""

from dataclasses import dataclass, field

import numpy as np

from ..core import Floats, Ints, one_hot

# A class with less of a soft label than this is not worth a copy of the row.
_NEGLIGIBLE_SHARE = 1e-3


def _nothing() -> Ints:
    return np.empty(0, dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Lesson:
    """Rows of X with the labels to train them on. Lessons are joined with ``+``.

    Attributes
    ----------
    rows : ndarray of shape (n,)
        Positions in X.
    labels : ndarray of shape (n,) or (n, n_classes)
        Classes numbered from 0, or soft labels: a probability for each class.
    weights : ndarray of shape (n,), default=None
        How much each row counts.

    Examples
    --------
    >>> lesson = Lesson(np.array([4, 7]), np.array([0, 1])) + Lesson(np.array([5]), np.array([1]))
    >>> len(lesson), lesson.rows, len(Lesson())
    (3, array([4, 7, 5]), 0)
    """

    rows: Ints = field(default_factory=_nothing)
    labels: Ints | Floats = field(default_factory=_nothing)
    weights: Floats | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Ints | slice) -> "Lesson":
        weights = None if self.weights is None else self.weights[which]
        return Lesson(self.rows[which], self.labels[which], weights)

    def __add__(self, other: "Lesson") -> "Lesson":
        if not (self and other):
            return self or other
        parts = (self, other)
        labels = [part.labels for part in parts]
        if labels[0].ndim != labels[1].ndim:
            n_classes = max(labels, key=np.ndim).shape[1]
            labels = [part if part.ndim == 2 else one_hot(part, n_classes) for part in labels]
        weighted = self.weights is not None or other.weights is not None
        weights = np.concatenate([part.row_weights for part in parts]) if weighted else None
        return Lesson(np.concatenate([self.rows, other.rows]), np.concatenate(labels), weights)

    @property
    def row_weights(self) -> Floats:
        """The weights, or ones."""
        return np.ones(len(self)) if self.weights is None else self.weights

    def class_weights(self, n_classes: int) -> Floats:
        """How much each row counts toward each class."""
        shares = self.labels if self.labels.ndim == 2 else one_hot(self.labels, n_classes)
        return shares if self.weights is None else shares * self.weights[:, None]

    def hardened(self, *, by_weights: bool) -> "Lesson":
        """Replace soft labels by a weighted copy of the row for each class, or by the likeliest."""
        if self.labels.ndim == 1:
            return self
        if not by_weights:
            return Lesson(self.rows, self.labels.argmax(axis=1), self.weights)
        which, labels = np.nonzero(self.labels > _NEGLIGIBLE_SHARE)
        weights = self.row_weights[which] * self.labels[which, labels]
        return Lesson(self.rows[which], labels, weights)

    def since(self, earlier: "Lesson") -> "Lesson | None":
        """What this lesson adds at the end of an earlier one; None if it changes that one."""
        start = self[: len(earlier)]
        kept = not earlier or (
            np.array_equal(start.rows, earlier.rows)
            and np.array_equal(start.labels, earlier.labels)
            and np.array_equal(start.row_weights, earlier.row_weights)
        )
        return self[len(earlier) :] if kept else None
