"""The one boosting loop."""

from abc import abstractmethod
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.tree import ExtraTreeClassifier
from sklearn.utils import check_random_state

from ..core import (
    CLASSIFIER,
    UNLABELED,
    Floats,
    History,
    Ints,
    Seed,
    Table,
    check_matrix,
    count,
    n_rows,
    positive,
    progress,
    seeded_clone,
)
from ..geometry import TreeEnsemble, fit_reduction
from ._margins import Margins
from ._weak_learners import Ballot, Trainer

# Below this the rows' costs can no longer be told from zero.
_LEAST_COST = 1e-200
_PRIOR_LABELS = 2


class Round(NamedTuple):
    """A new learner, its votes on the training rows, its step, and figures for the history."""

    learner: Any
    votes: Ints
    step: float
    notes: dict[str, float]


Rounds: TypeAlias = Generator[Round, None, None]


class BoostingClassifier(TreeEnsemble):
    """Base of the boosters: a weighted vote of learners, each of which lowers a margin cost.

    A method supplies ``_rounds``, which says what each learner is fitted to and how far to step.
    """

    _parameter_constraints: dict[str, list[Any]] = {
        "estimator": [CLASSIFIER, None],
        "encoder": [BaseEstimator, None],
        "n_estimators": [count()],
        "unlabeled_weight": [positive(or_zero=True), None],
        "max_step": [positive(), None],
        "sample_size": [count(0), None],
    }

    estimator: Any
    encoder: Any
    n_estimators: int
    unlabeled_weight: float | None
    max_step: float | None
    sample_size: int | None
    random_state: Seed
    verbose: bool
    balance: bool = False

    def staged_predict_proba(self, X: Table) -> Iterator[Floats]:
        """Estimate probabilities for new rows after each round.

        Parameters
        ----------
        X : array-like, sparse matrix or frame of length n_samples
            Rows like those seen in ``fit``.

        Yields
        ------
        ndarray of shape (n_samples, n_classes)
            What ``predict_proba`` would give, had the fit stopped there.
        """
        yield from map(_probabilities, self._staged_scores(self._check_new_rows(X)))

    def staged_predict(self, X: Table) -> Iterator[NDArray[Any]]:
        """Predict the class of new rows after each round.

        Parameters
        ----------
        X : array-like, sparse matrix or frame of length n_samples
            Rows like those seen in ``fit``.

        Yields
        ------
        ndarray of shape (n_samples,)
            What ``predict`` would give, had the fit stopped there.
        """
        for probabilities in self.staged_predict_proba(X):
            yield self.classes_[probabilities.argmax(axis=1)]

    @abstractmethod
    def _rounds(self, X: Table, trainer: Trainer, margins: Margins) -> Rounds:
        """Yield rounds while a learner beats chance. Each is added to ``margins`` in between."""

    def _fit(self, X: Table, codes: Ints, weights: Floats | None = None) -> Floats:
        estimator = ExtraTreeClassifier(max_depth=12) if self.estimator is None else self.estimator
        trainer = Trainer(
            estimator, X, codes, self.sample_size, check_random_state(self.random_state)
        )
        margins = Margins(codes, len(self.classes_), self._row_weights(codes, weights))
        self.estimators_: list[Any] = []
        shares, offsets = self._shares(codes, margins.row_weights), []
        self.history_ = History(stop_reason="reached n_estimators")
        rounds = self._rounds(X, trainer, margins)
        for _ in progress(range(self.n_estimators), type(self).__name__, self.verbose):
            if (latest := next(rounds, None)) is None:
                self.history_.stop_reason = "no learner was better than chance"
                break
            margins.add(latest.votes, latest.step)
            cost = float(margins.costs.sum())
            self.estimators_.append(latest.learner)
            voted = np.bincount(latest.votes, minlength=len(shares)) / len(codes)
            offsets.append(self.balance * latest.step * (shares - voted))
            self.history_.record(step=latest.step, margin_cost=cost, **latest.notes)
            if cost < _LEAST_COST:
                self.history_.stop_reason = "the margin cost vanished"
                break
        self.estimator_weights_ = np.array(self.history_["step"])
        self.offsets_ = np.reshape(offsets, (-1, len(shares)))
        return _probabilities(margins.scores + self.offsets_.sum(axis=0))

    def _shares(self, codes: Ints, row_weights: Floats) -> Floats:
        """The share of each class among all rows, as the weighted labels suggest."""
        labeled = codes != UNLABELED
        counts = labeled.sum() * np.bincount(codes[labeled], row_weights[labeled])
        guess = (counts + _PRIOR_LABELS) / (counts + _PRIOR_LABELS).sum()
        return (counts + (~labeled).sum() * guess) / len(codes)

    def _row_weights(self, codes: Ints, given: Floats | None) -> Floats:
        """The labeled rows share a weight of 1, and the others ``unlabeled_weight``."""
        labeled = codes != UNLABELED
        weights = np.ones(len(codes)) if given is None else given.copy()
        if not weights[labeled].any():
            raise ValueError("sample_weight is zero for every labeled row. Give some a weight.")
        weights /= weights[labeled].sum()
        if self.unlabeled_weight is not None and weights[~labeled].any():
            weights[~labeled] *= self.unlabeled_weight / weights[~labeled].sum()
        return weights

    def _points(self, X: Table, rng: np.random.RandomState) -> Floats:
        """The rows as points, among which to find neighbors."""
        if self.encoder is not None:
            X = seeded_clone(self.encoder, rng).fit_transform(X)
        try:
            X = check_matrix(BaseEstimator(), X, reset=True)
        except ValueError as error:
            raise ValueError(
                f"{type(self).__name__} needs numbers for neighbors. Pass encoder=TableEncoder(), "
                f"or another transformer that makes them from X. {error}"
            ) from error
        return fit_reduction(X).transform(X)

    def _staged_scores(self, X: Table) -> Iterator[Floats]:
        scores, rows = np.zeros((n_rows(X), len(self.classes_))), np.arange(n_rows(X))
        ballot = Ballot(next(iter(self.estimators_), None), X)
        stages = zip(self.estimators_, self.estimator_weights_, self.offsets_, strict=True)
        for learner, step, offsets in stages:
            scores[rows, ballot.votes(learner)] += step
            scores += offsets
            yield scores

    def _predict_proba(self, X: Table) -> Floats:
        *_, scores = np.zeros((n_rows(X), len(self.classes_))), *self._staged_scores(X)
        return _probabilities(scores)


def _probabilities(scores: Floats) -> Floats:
    """The probabilities at which these scores minimize the expected margin cost."""
    return softmax(2 * scores, axis=1)
