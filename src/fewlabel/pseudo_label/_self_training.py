"""One learner that teaches itself."""

import itertools
import math
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax

from ..core import CLASSIFIER, Floats, Ints, Seed, StrOptions, count, fraction
from ._classroom import Classroom, Teaching
from ._editing import cut_edge_screen
from ._guards import deferring_to_labels
from ._learner import Learner
from ._lesson import Lesson
from ._loop import PseudoLabelClassifier
from ._settings import PER_CLASS, SAFEGUARD, is_guarded, read_per_class
from ._surest import Screen, accumulate, class_leads, quotas, surest, top


class SelfTraining(PseudoLabelClassifier):
    """Train a classifier on its own surest predictions, round by round.

    It helps when classes form clusters that the classifier can already roughly tell apart. It hurts
    when the first model is wrong with confidence, since its mistakes then teach it more of them.
    The defaults guard against that with class quotas and ``safeguard``.

    Parameters
    ----------
    estimator : classifier, default=None
        Any classifier or pipeline. By default, naive Bayes on words and otherwise a shrunken linear
        discriminant on standardized columns.
    criterion : {"auto", "balanced", "threshold", "k_best", "curriculum"}, default="auto"
        Which rows join in a round: the surest of each class; all above ``threshold``; the
        ``k_best`` surest; or a growing share of all rows, chosen afresh each time (Cascante-Bonilla
        et al., 2021). "auto" follows whichever of ``per_class``, ``k_best`` and ``threshold`` is
        set, in that order, and is otherwise "balanced".
    threshold : float, default=None
        The probability that a row must exceed, under any criterion. By default 0.75 for
        "threshold", and none for the others.
    k_best : int, default=None
        Rows a round for "k_best"; 10 by default.
    per_class : int or dict, default=None
        Rows a round of each class for "balanced". By default they follow the estimated class shares
        and grow, so that six rounds take up about four fifths of the unlabeled rows.
    step : float, default=0.2
        The share of the unlabeled rows that "curriculum" adds in a round.
    editing : float, default=None
        SETRED's test (Li and Zhou, 2005): a row joins only if its neighbors contradict its label
        less than chance would, at this significance level, such as 0.1. It needs numeric columns.
        The relative neighborhood graph is sought among each row's 15 nearest labeled rows.
    pool_size : int, default=None
        Choose among this many random unlabeled rows; by default among all.
    safeguard : bool or "auto", default="auto"
        Whether to weaken pseudo-labels that outvote the given labels: see
        ``pseudo_label.deferring_to_labels``. "auto" does so for the default, growing quotas.
    max_iter : int or None, default=30
        The most rounds. With 0 only the labels are used.
    random_state : int, RandomState or None, default=None
        Seeds the pool, the breaking of ties and the classifier.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    estimators_ : list of one classifier
        The last fit. ``pseudo_label.PseudoLabelClassifier`` lists the other attributes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, truth = load_iris(return_X_y=True)
    >>> y = np.where(np.arange(150) % 50 < 5, truth, -1)
    >>> SelfTraining(random_state=0).fit(X, y).score(X, truth) > 0.85
    True
    """

    _parameter_constraints: dict[str, list[Any]] = {
        "estimator": [CLASSIFIER, None],
        "criterion": [StrOptions({"auto", "balanced", "threshold", "k_best", "curriculum"})],
        "threshold": [fraction(), None],
        "k_best": [count(), None],
        "per_class": PER_CLASS,
        "step": [fraction("right")],
        "editing": [fraction("neither"), None],
        "pool_size": [count(), None],
        "safeguard": SAFEGUARD,
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        criterion: str = "auto",
        threshold: float | None = None,
        k_best: int | None = None,
        per_class: int | dict[Any, int] | None = None,
        step: float = 0.2,
        editing: float | None = None,
        pool_size: int | None = None,
        safeguard: bool | str = "auto",
        max_iter: int | None = 30,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.criterion = criterion
        self.threshold = threshold
        self.k_best = k_best
        self.per_class = per_class
        self.step = step
        self.editing = editing
        self.pool_size = pool_size
        self.safeguard = safeguard
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def recruit(self, room: Classroom) -> list[Learner]:
        """One learner."""
        return [room.enroll(self.estimator)]

    def teach(self, room: Classroom) -> Teaching:
        """The learner labels the rows that meet the criterion."""
        criterion, per_class = self._criterion(), read_per_class(self.per_class, self.classes_)
        screen = None if self.editing is None else cut_edge_screen(room, self.editing)
        if criterion == "curriculum":
            rule = self._curriculum(room, screen)
        else:
            sizes: Any = itertools.repeat((self.k_best or 10) if criterion == "k_best" else None)
            if criterion == "balanced":
                sizes = quotas(room, per_class, self.pool_size)
            pickers = (partial(self._pick, room.learners[0], size) for size in sizes)
            rule = accumulate(room, pickers, self.pool_size, screen)
        is_default = criterion == "balanced" and per_class is None
        return deferring_to_labels(room, rule) if is_guarded(self.safeguard, is_default) else rule

    def _criterion(self) -> str:
        if self.criterion != "auto":
            return self.criterion
        implied = {"balanced": self.per_class, "k_best": self.k_best, "threshold": self.threshold}
        return next((name for name, setting in implied.items() if setting is not None), "balanced")

    def _pick(self, learner: Learner, size: Ints | int | None, pool: Ints, _: Lesson) -> Lesson:
        """The surest rows: so many of each class, so many in all, or any number."""
        logs = learner.log_probabilities(pool)
        if isinstance(size, np.ndarray):
            picks = surest([logs], size)
        elif size is None:
            picks = Lesson(np.arange(len(pool)), logs.argmax(axis=1))
        else:
            rows = top(_log_odds(logs), size)
            picks = Lesson(rows, logs[rows].argmax(axis=1))
        threshold = 0.75 if self.threshold is None and size is None else self.threshold
        if threshold is None:
            return picks
        return picks[softmax(logs, axis=1)[picks.rows, picks.labels] > threshold]

    def _curriculum(self, room: Classroom, screen: Screen | None) -> Teaching:
        pool = room.rng.permutation(room.unlabeled)[: self.pool_size]
        for stage in range(1, math.ceil(1 / self.step) + 1):
            picks = self._pick(
                room.learners[0], round(stage * self.step * len(pool)), pool, Lesson()
            )
            lesson = Lesson(pool[picks.rows], picks.labels)
            yield [lesson[screen(Lesson(), lesson)] if screen and lesson else lesson]
        return "the schedule is complete"


def _log_odds(logs: Floats) -> Floats:
    """The log-odds of each row's best class against all others, exact where probabilities are 1."""
    lead = class_leads(logs).max(axis=0)
    behind = logs.T - logs.max(axis=1) + lead  # the runner-up is at 0, and the best at its lead
    return lead - np.log(np.exp(np.minimum(behind, 0)).sum(axis=0) - 1)
