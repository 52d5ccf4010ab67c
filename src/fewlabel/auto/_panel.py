"""Asking every candidate that suits the data."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed

from ..core import Floats, Ints, progress
from ._candidates import CANDIDATES, Candidate
from ._opinion import Problem, Scorer
from ._sample import Sample
from ._spaces import Points, Words


@dataclass
class Seat:
    """One candidate on one group of columns.

    Attributes
    ----------
    candidate, view : str
        A key of ``CANDIDATES``, and the view's name; "" stands for all columns.
    flags, words : float
        The share of the view that is two-valued columns, and that is words.
    """

    candidate: str
    view: str
    flags: float
    words: float

    @property
    def name(self) -> str:
        return f"{self.candidate}, on {self.view}" if self.view else self.candidate

    @property
    def supervised(self) -> bool:
        return CANDIDATES[self.candidate].supervised


@dataclass
class Panel:
    """What the candidates said, with one leading entry for each seat.

    Attributes
    ----------
    seats : list of Seat
        Who spoke.
    scores : ndarray of shape (n_seats, n_unlabeled, n_classes)
        For the sample's unlabeled rows; for its labeled ones, held out, if it has no others.
    held_out : ndarray of shape (n_seats, n_judged, n_classes)
        For labeled rows, each with its label hidden.
    codes : ndarray of shape (n_judged,)
        Those labels.
    counts : ndarray of shape (n_classes,)
        The number of labels of each class.
    """

    seats: list[Seat]
    scores: Floats
    held_out: Floats
    codes: Ints
    counts: Ints

    def supervised(self) -> "Panel":
        """The part of the panel that learned from labels alone."""
        kept = [i for i, seat in enumerate(self.seats) if seat.supervised]
        seats = [self.seats[i] for i in kept]
        return Panel(seats, self.scores[kept], self.held_out[kept], self.codes, self.counts)


def consult(
    sample: Sample,
    groups: dict[str, Points],
    candidates: dict[str, Candidate],
    seed: int,
    n_jobs: int | None = None,
    title: str = "",
) -> tuple[Panel, list[Scorer]]:
    """Fit each candidate, and return their opinions and the means to score new rows."""
    views = [
        np.concatenate([source.columns for source in points.spaces.sources])
        for name, points in groups.items()
        if name
    ]
    seats = list(_seats(groups, candidates, len(sample.codes)))

    def task(seat: Seat) -> tuple:
        candidate = candidates[seat.candidate]
        points = groups[seat.view][candidate.space]
        return delayed(candidate.learn)(
            Problem(points, sample.codes, sample.n_classes, seed, views)
        )

    run = Parallel(n_jobs, prefer="threads", return_as="generator")
    opinions = list(progress(run(map(task, seats)), title, bool(title), len(seats)))
    judged, n_labeled = sample.judged, len(sample.codes)
    held_out = np.array([each.held_out[judged] for each in opinions], dtype=np.float32)
    has_unlabeled = len(sample.rows) > n_labeled
    scores = [each.scores[n_labeled:] if has_unlabeled else each.held_out for each in opinions]
    counts = np.bincount(sample.codes, minlength=sample.n_classes)
    panel = Panel(seats, np.array(scores, dtype=np.float32), held_out, sample.codes[judged], counts)
    return panel, [opinion.scorer for opinion in opinions]


def _seats(
    groups: dict[str, Points], candidates: dict[str, Candidate], n_labeled: int
) -> Iterator[Seat]:
    for view, points in groups.items():
        sources = points.spaces.sources
        flags = float(np.mean([source.is_flag.mean() for source in sources]))
        words = float(np.mean([isinstance(source, Words) for source in sources]))
        has = {None: True, "flags": 0.1 < flags < 1, "words": words > 0, "views": len(groups) > 1}
        for name, candidate in candidates.items():
            is_worth_it = n_labeled <= (candidate.most_labels or n_labeled)
            if has[candidate.needs] and is_worth_it and (candidate.per_view or not view):
                yield Seat(name, view, flags, words)
