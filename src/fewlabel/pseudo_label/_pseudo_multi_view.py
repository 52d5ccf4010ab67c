"""Co-training on two views that are learned along with their classifiers."""

from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.optimize import minimize
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from ..core import Floats, Ints, Matrix, Seed, fraction, positive
from ._classroom import Classroom, Teaching
from ._encoding import WordWeighting
from ._guards import deferring_to_labels
from ._learner import Learner
from ._lesson import Lesson
from ._logistic import log_loss, logits_of, model_gradient
from ._loop import PseudoLabelClassifier
from ._settings import PER_CLASS, SAFEGUARD, is_guarded, read_per_class
from ._surest import accumulate, quotas, surest

_MOST_PSEUDO_LABELS = 1000
_MOST_UNLABELED = 500
_STEEPNESS = 20
_PENALTIES = (0.1, 1.0, 10.0)
_STEPS = 10


class PseudoMultiView(PseudoLabelClassifier):
    """Split one view in two while co-training on the halves (Chen, Weinberger and Chen, 2011).

    Two logistic models are fitted together so that both fit the labels, no column serves both, and
    each is sure of rows that the other is not. They label their surest rows, and the split is made
    afresh. One logistic model on all columns learns from those labels and predicts. It suits many
    redundant columns, as in text.

    The method is reconstructed: the paper's full text was not available. For speed, the split sees
    a sample of the pseudo-labeled and unlabeled rows, and takes a fixed number of solver steps.

    Parameters
    ----------
    C : float, default=None
        The inverse strength of the ridge penalty: by default 1 on standardized columns, and 30 on
        weighted words, whose rows are shorter.
    expansion : float, default=0.1
        The rows that just one model is sure of must number at least this share of those that both
        are sure of, or of those that neither is, whichever are fewer.
    threshold : float, default=0.8
        The probability from which a model counts as sure.
    per_class : int or dict, default=None
        The rows of each class that a model labels in a round, if it is sure of them. By default
        they follow the estimated class shares and grow, sure or not, so that six rounds take up
        most of the unlabeled rows.
    safeguard : bool or "auto", default="auto"
        Whether to weaken pseudo-labels that outvote the given labels: see
        ``pseudo_label.deferring_to_labels``. "auto" does so unless ``per_class`` is set.
    max_iter : int or None, default=30
        The most rounds. With 0 only the labels are used.
    random_state : int, RandomState or None, default=None
        Seeds the first split and the samples.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    split_ : list of ndarray
        The columns of the two views in the last round; empty if there was none.
        ``pseudo_label.PseudoLabelClassifier`` lists the other attributes.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, truth = load_breast_cancer(return_X_y=True)
    >>> y = np.where(np.arange(569) % 20 == 0, truth, -1)
    >>> model = PseudoMultiView(random_state=0).fit(X, y)
    >>> model.score(X, truth) > 0.9, sum(map(len, model.split_))
    (True, 30)
    """

    _parameter_constraints: dict[str, list[Any]] = {
        "C": [positive(), None],
        "expansion": [positive(or_zero=True)],
        "threshold": [fraction()],
        "per_class": PER_CLASS,
        "safeguard": SAFEGUARD,
    }

    def __init__(
        self,
        *,
        C: float | None = None,
        expansion: float = 0.1,
        threshold: float = 0.8,
        per_class: int | dict[Any, int] | None = None,
        safeguard: bool | str = "auto",
        max_iter: int | None = 30,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.expansion = expansion
        self.threshold = threshold
        self.per_class = per_class
        self.safeguard = safeguard
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def recruit(self, room: Classroom) -> list[Learner]:
        """The model on all columns; its two teachers are made anew in each round."""
        self.split_: list[Ints] = []
        learner = room.enroll(LogisticRegression(tol=1e-3), encode=True)
        learner.estimator.C = self.C or (30 if isinstance(learner.encoding, WordWeighting) else 1)
        return [learner]

    def teach(self, room: Classroom) -> Teaching:
        """The models on the two halves label their surest rows."""
        per_class = read_per_class(self.per_class, self.classes_)
        width = room.learners[0].X.shape[1]
        # Equal models are a saddle point, which the solver could not leave.
        pair = room.rng.normal(scale=0.1 / width**0.5, size=(2, room.n_classes, width + 1))
        schedule = quotas(room, per_class, n_pickers=2)
        rule = accumulate(room, (partial(self._pick, room, pair, quota) for quota in schedule))
        is_default = per_class is None
        return deferring_to_labels(room, rule) if is_guarded(self.safeguard, is_default) else rule

    def _pick(self, room: Classroom, pair: Floats, quota: Ints, pool: Ints, _: Lesson) -> Lesson:
        """Split the columns again, updating ``pair``, and let both models pick."""
        learner = room.learners[0]
        sample = learner.lesson[room.rng.permutation(len(learner.lesson))[:_MOST_PSEUDO_LABELS]]
        training = learner.given + sample
        X = learner.take(np.concatenate([training.rows, pool[:_MOST_UNLABELED]]))
        members = np.ascontiguousarray(training.class_weights(room.n_classes).T)
        free = np.arange(pair.shape[2])
        if sp.issparse(X):  # a sample of texts holds a small part of the vocabulary
            free = np.append(np.unique(X.indices), free[-1])
            X = X[:, free[:-1]]
        problem = SplitProblem(X, members, learner.estimator.C, self.expansion, self.threshold)
        pair[..., free] = problem.solve(pair[..., free])

        in_second = np.diff(np.square(pair[:, :, :-1]).sum(axis=1), axis=0)[0] > 0
        self.split_ = [np.flatnonzero(~in_second), np.flatnonzero(in_second)]
        halves = pair.copy()
        halves[0][:, self.split_[1]] = halves[1][:, self.split_[0]] = 0
        opinions = [logits_of(learner.X, half).take(pool, axis=1).T for half in halves]
        picks = surest(opinions, quota)
        if self.per_class is None:
            return picks
        sure = [
            softmax(logs, axis=1)[picks.rows, picks.labels] > self.threshold for logs in opinions
        ]
        return picks[sure[0] | sure[1]]


class SplitProblem:
    """Two logistic models that fit the first rows of X, share no column, and expand on the rest.

    A pair of models has the shape (2, n_classes, n_features + 1), with the intercepts last.
    """

    def __init__(
        self, X: Matrix, members: Floats, C: float, expansion: float, threshold: float
    ) -> None:
        self.X, self.members = X, members
        self.C, self.expansion, self.threshold = C, expansion, threshold

    def solve(self, pair: Floats) -> Floats:
        """Run the augmented Lagrangian method from a starting pair."""
        flat, multiplier = pair.ravel(), 0.0
        for penalty in _PENALTIES:
            settings, options = (penalty, multiplier), {"maxiter": _STEPS, "maxcor": 3}
            flat = minimize(self.cost, flat, settings, "L-BFGS-B", jac=True, options=options).x
            shortfall = self._shortfall(self._logits(flat)[..., self.members.shape[1] :])[0]
            multiplier = max(multiplier + penalty * shortfall, 0)
        return flat.reshape(pair.shape)

    def cost(self, flat: Floats, penalty: float, multiplier: float) -> tuple[float, Floats]:
        """The soft maximum of the two losses, plus the penalties; and its gradient."""
        n_classes, n_labeled = self.members.shape
        coef = flat.reshape(2, n_classes, -1)[..., :-1]
        logits, norms, total = self._logits(flat), np.square(coef).sum(axis=1), self.members.sum()
        fits = [log_loss(half[:, :n_labeled], self.members) for half in logits]
        losses = (np.array([loss for loss, _ in fits]) + norms.sum(axis=1) / (2 * self.C)) / total
        worse = np.logaddexp(*losses)
        shares = np.exp(losses - worse)[:, None, None] / total

        shortfall, by_unlabeled = self._shortfall(logits[..., n_labeled:])
        pull = max(multiplier + penalty * shortfall, 0)
        by_labeled = shares * np.array([by_logit for _, by_logit in fits])
        by_logit = np.concatenate([by_labeled, pull * by_unlabeled], axis=2)
        gradient = model_gradient(self.X, by_logit.reshape(2 * n_classes, -1))
        by_coef = coef * (shares / self.C + 2 * penalty * norms[::-1, None])
        gradient[:, :-1] += by_coef.reshape(2 * n_classes, -1)
        return worse + penalty * norms[0] @ norms[1] + pull**2 / (2 * penalty), gradient.ravel()

    def _logits(self, flat: Floats) -> Floats:
        n_classes = len(self.members)
        return logits_of(self.X, flat.reshape(2 * n_classes, -1)).reshape(2, n_classes, -1)

    def _shortfall(self, logits: Floats) -> tuple[float, Floats]:
        """How far the models are from expanding, as a share of the rows; and its gradient."""
        highest = logits.max(axis=1, keepdims=True)
        odds = np.exp(logits - highest)
        best = 1 / odds.sum(axis=1, keepdims=True)
        sure = expit(_STEEPNESS * (best - self.threshold))
        both, neither = np.mean(sure[0] * sure[1]), np.mean((1 - sure[0]) * (1 - sure[1]))
        other = sure[::-1]
        by_sure = self.expansion * (other if both < neither else other - 1) - (1 - 2 * other)
        by_best = by_sure * _STEEPNESS * sure * (1 - sure) / logits.shape[2]
        gradient = by_best * best * ((logits == highest) - odds * best)
        return float(self.expansion * min(both, neither) - (1 - both - neither)), gradient
