"""The methods that are blended. Adding one is one entry of ``CANDIDATES``."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from ..mixture import GaussianMixtureEM, NaiveBayesEM
from ..pseudo_label import CoTraining
from ._fold_learners import forest, refitted
from ._kernel_learners import clusters, graph, linear, radial, smoothed
from ._opinion import Opinion, Problem

_SIZES = (2, 2, 3, 3, 4, 4, 6, 6, 8, 12, 16, 24, 32, 48)


@dataclass(frozen=True)
class Candidate:
    """A learner, and the space that it works in.

    Attributes
    ----------
    learn : callable
        From a ``Problem`` to an ``Opinion``.
    space : str
        A name that ``Points`` knows.
    supervised : bool
        Whether unlabeled rows only scale and center its columns. These make the baseline.
    per_view : bool
        Whether it also runs on each view alone.
    needs : "flags", "words", "views" or None
        What the data must have.
    most_labels : int or None
        With more labels than this it is not worth its time.
    """

    learn: Callable[[Problem], Opinion]
    space: str
    supervised: bool = False
    per_view: bool = False
    needs: Literal["flags", "words", "views"] | None = None
    most_labels: int | None = None


def _naive_bayes(problem: Problem) -> Opinion:
    return refitted(problem, NaiveBayesEM(max_iter=15))


def _gaussian(problem: Problem) -> Opinion:
    return refitted(problem, GaussianMixtureEM(covariance_type="tied", max_iter=6), 1500)


def _co_training(problem: Problem) -> Opinion:
    return refitted(problem, CoTraining(views=problem.views), n_unlabeled=2000)


CANDIDATES = {
    "linear": Candidate(linear, "ranked", supervised=True, per_view=True),
    "linear on words": Candidate(linear, "words", supervised=True, per_view=True, needs="words"),
    "kernel": Candidate(radial, "plain", supervised=True, per_view=True),
    "kernel, soft flags": Candidate(
        radial, "soft flags", supervised=True, per_view=True, needs="flags"
    ),
    "extra trees": Candidate(partial(forest, extra=True), "ranked", supervised=True),
    "random forest": Candidate(
        partial(forest, extra=False), "plain", supervised=True, per_view=True
    ),
    "whitened kernel": Candidate(radial, "white"),
    "local kernel": Candidate(partial(radial, narrowness=2), "local"),
    "graph": Candidate(graph, "ranked principal", per_view=True, most_labels=1000),
    "local graph": Candidate(partial(graph, shift=0.02), "sharp local", most_labels=1000),
    "smoothed kernel": Candidate(smoothed, "directions", per_view=True),
    "rotated forest": Candidate(partial(forest, extra=True, n_repeats=8), "local"),
    "clusters": Candidate(
        partial(clusters, sizes=_SIZES + _SIZES[:6], widths=(20, 6, 20, 12, 30), floor=0.005),
        "principal",
    ),
    "clusters of ranks": Candidate(
        partial(clusters, sizes=_SIZES[:-1], widths=(30, 15), floor=0.05),
        "ranked principal",
        per_view=True,
    ),
    "clusters of one shape": Candidate(
        partial(clusters, sizes=_SIZES[1:], widths=(20, 10), floor=0.02, pooling=1e3),
        "ranked principal",
    ),
    "leading clusters": Candidate(
        partial(clusters, sizes=(2, *_SIZES[:9]), widths=(8,), floor=0.1, pooling=1e3), "leading"
    ),
    "local clusters": Candidate(
        partial(clusters, sizes=(*_SIZES[7:], 64, 96), widths=(15,), floor=0.02, pooling=2),
        "sharp local",
    ),
    "Gaussian EM": Candidate(_gaussian, "ranked principal", per_view=True, most_labels=5000),
    "naive Bayes EM": Candidate(
        _naive_bayes, "flat words", per_view=True, needs="words", most_labels=5000
    ),
    "co-training": Candidate(_co_training, "columns", needs="views", most_labels=1000),
}
