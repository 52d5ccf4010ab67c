"""Ways to make one prediction from several learners."""

from collections.abc import Iterable

import numpy as np
from scipy.special import softmax

from ..core import Floats, Ints, normalize_rows, one_hot
from ._learner import Learner


def average(learners: Iterable[Learner], rows: Ints | None = None) -> Floats:
    """The mean of the learners' probabilities, for some rows or all."""
    return normalize_rows(np.asarray(sum(learner.probabilities(rows) for learner in learners)))


def product(learners: Iterable[Learner], rows: Ints | None = None) -> Floats:
    """The normalized product of the learners' probabilities, which suits independent views."""
    return softmax(sum(learner.log_probabilities(rows) for learner in learners), axis=1)


def majority(learners: Iterable[Learner], rows: Ints | None = None) -> Floats:
    """The share of the votes, with the learners' probabilities together worth under one vote."""
    learners = list(learners)
    tie_break = 0.9 * average(learners, rows)
    votes = sum(one_hot(learner.votes(rows), learner.n_classes) for learner in learners)
    return (votes + tie_break) / (len(learners) + 0.9)
