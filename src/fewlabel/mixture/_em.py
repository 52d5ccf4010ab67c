"""The EM loop that every mixture shares.

Arrays of scores and responsibilities have one row a component and one column a data row, since
numpy reduces over a short first axis many times faster than over a short last one.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils import check_random_state

from ..core import (
    UNLABELED,
    Floats,
    History,
    Ints,
    Matrix,
    SemiSupervisedClassifier,
    StrOptions,
    Table,
    class_shares,
    count,
    fraction,
    n_rows,
    one_hot,
    positive,
    progress,
)
from ..geometry import row_blocks
from ._parts import BLOCK_ROWS, Blocks, Parts, in_pilot
from ._shares import Shares, estimate_shares, posteriors

_FOLDS = 5
_ROWS_A_FOLD = 400


@dataclass(frozen=True)
class Statistics:
    """Sums over rows: all that the M step needs to know of them."""

    weight: float
    log_likelihood: float
    masses: Floats
    moments: tuple[Floats, ...]

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(
            self.weight + other.weight,
            self.log_likelihood + other.log_likelihood,
            self.masses + other.masses,
            tuple(map(np.add, self.moments, other.moments)),
        )


class Trust(NamedTuple):
    """How far the automatic settings rely on the unlabeled rows."""

    ratio: float = 1.0  # their total weight, for each labeled row
    slack: float = 1.0  # the standard errors by which a class's share may stray from its estimate


class MixtureClassifier(SemiSupervisedClassifier):
    """Base of the mixtures: each component belongs to a class, and EM fits them to all rows.

    A method supplies its features, their moments, the M step and the log densities. Whatever is
    not a sum over rows (features, the start, class shares) is learned from a pilot: the labeled
    rows and a bounded sample of the others. The remaining rows are seen only as ``Statistics``.
    """

    _parameter_constraints = {
        "n_components": [count(), dict],
        "unlabeled_weight": [fraction(), StrOptions({"auto"})],
        "class_shares": [StrOptions({"auto", "labeled", "free"}), dict],
        "max_iter": [count(0)],
        "tol": [positive(or_zero=True)],
    }

    n_components: int | dict[Any, int]
    unlabeled_weight: float | str
    class_shares: str | dict[Any, float]
    max_iter: int
    tol: float
    random_state: Any
    verbose: bool

    def fit_parts(self, X: Table, y: Any, rest: Parts) -> Self:
        """Learn from a table that is held in parts, as ``fit`` would from the whole.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_pilot_rows, n_features)
            The rows that ``fewlabel.mixture.in_pilot`` marks, in the table's order.
        y : array-like of shape (n_pilot_rows,)
            Their labels and blanks.
        rest : Parts
            All other rows, as dense or CSR matrices of finite floats.

        Returns
        -------
        self
            The fitted estimator. Its ``transduction_`` covers the rows of X.
        """
        X, codes = self._begin_fit(X, y)
        Z, _ = self._learn(X, codes, rest)
        return self._finish_fit(codes, self._class_probabilities(Z))

    @abstractmethod
    def _learn_features(self, X: Matrix, rng: np.random.RandomState) -> Matrix:
        """Learn from the pilot what ``_features`` and the prior need, and return its features."""

    @abstractmethod
    def _features(self, X: Matrix) -> Matrix:
        """The rows as the components see them."""

    @abstractmethod
    def _deal(self, Z: Matrix, n_components: int, rng: np.random.RandomState) -> Ints:
        """The component in which each labeled row of one class starts."""

    @abstractmethod
    def _moments(self, Z: Matrix, responsibilities: Floats) -> tuple[Floats, ...]:
        """The sufficient statistics of the components, as weighted sums over rows."""

    @abstractmethod
    def _estimate(self, masses: Floats, *moments: Floats) -> float:
        """Set the components' parameters, and return their log prior."""

    @abstractmethod
    def _log_densities(self, Z: Matrix) -> Floats:
        """The log density of each row under each component."""

    def _fit(self, X: Matrix, codes: Ints) -> Floats:
        pilot = in_pilot(codes, 0, len(codes))
        rest = Blocks.of(X, np.flatnonzero(~pilot))
        Z, rest = self._learn(X if pilot.all() else X[pilot], codes[pilot], rest)
        distributions = np.empty((len(codes), len(self.classes_)))
        distributions[np.argsort(~pilot, kind="stable")] = np.vstack(
            [self._class_probabilities(block) for block in [Z, *rest.blocks]]
        )
        return distributions

    def _predict_proba(self, X: Matrix) -> Floats:
        blocks = (self._features(X[rows]) for rows in row_blocks(X.shape[0], 1, BLOCK_ROWS))
        return np.vstack([self._class_probabilities(block) for block in blocks])

    def _class_probabilities(self, Z: Matrix) -> Floats:
        scores = self._class_scores(self._log_joint(Z))
        return posteriors(scores + self.class_offsets_[:, None])[0].T

    def _learn(self, X: Matrix, codes: Ints, rest: Parts) -> tuple[Matrix, Any]:
        """Run EM, and return the features of the pilot and of the rest."""
        rng = check_random_state(self.random_state)
        Z, labeled = self._learn_features(X, rng), codes != UNLABELED
        known, unknown, codes = Z[labeled], Z[~labeled], codes[labeled]
        rest = rest.map(self._features)
        n_unlabeled = rest.sum(n_rows, unknown.shape[0])
        self.unlabeled_weight_ = self._weight(len(codes), n_unlabeled)
        start = self._start(known, codes, rng)
        shares = self._shares_to_hold(known, codes, start, unknown)
        log_prior = self._initialize(known, start)
        self.class_offsets_, self.history_ = np.zeros(len(self.classes_)), History()
        for _ in progress(range(self.max_iter), type(self).__name__, self.verbose):
            total = self._expect_labeled(known, codes) + self._expect(unknown, shares)
            total = rest.sum(self._expect, total)
            price = shares.price(self.class_offsets_) if shares else 0
            objective = total.log_likelihood + log_prior + price * (total.weight - len(codes))
            self.history_.record(objective=float(objective / total.weight))
            log_prior = self._maximize(total)
            if np.abs(np.diff(self.history_["objective"][-2:])).min(initial=np.inf) <= self.tol:
                self.history_.stop_reason = "the objective leveled off"
                break
        self.n_iter_ = len(self.history_)
        if shares:
            self._hold(self._log_joint(unknown), shares)
        return Z, rest

    def _trust(self) -> Trust:
        return Trust()

    def _weight(self, n_labeled: int, n_unlabeled: int) -> float:
        if isinstance(self.unlabeled_weight, str):
            return min(1.0, self._trust().ratio * n_labeled / max(n_unlabeled, 1))
        return float(self.unlabeled_weight)

    def _start(self, Z: Matrix, codes: Ints, rng: np.random.RandomState) -> Floats:
        """Give each class its components, and return the labeled rows' responsibilities."""
        wanted = self.n_components
        sizes = self._by_class("n_components", 1) if isinstance(wanted, dict) else wanted
        components = np.empty_like(codes)
        owners: list[int] = []
        for code, most in enumerate(np.broadcast_to(sizes, self.classes_.shape)):
            rows = np.flatnonzero(codes == code)
            size = min(len(rows), int(most))
            dealt = self._deal(Z[rows], size, rng) if size > 1 else np.zeros_like(rows)
            used, dealt = np.unique(dealt, return_inverse=True)
            components[rows] = len(owners) + dealt
            owners += [code] * len(used)
        self.component_classes_ = np.array(owners)
        return one_hot(components, len(owners)).T

    def _by_class(self, parameter: str, default: float) -> Floats:
        """Read a dict from class to positive number."""
        given, classes = getattr(self, parameter), self.classes_.tolist()
        values = np.array([given.get(name, default) for name in classes])
        if set(given) - set(classes) or values.dtype.kind not in "if" or not (values > 0).all():
            raise ValueError(
                f"{parameter} must map the classes {classes} to positive numbers; got {given}."
            )
        return values

    def _shares_to_hold(
        self, known: Matrix, codes: Ints, start: Floats, unknown: Matrix
    ) -> Shares | None:
        if isinstance(self.class_shares, dict):
            shares = self._by_class("class_shares", 0)
        else:
            shares = class_shares(codes, len(self.classes_))
        if self.class_shares == "free" or unknown.shape[0] * self.unlabeled_weight_ == 0:
            return None
        if self.class_shares == "auto":
            held_out, unlabeled = self._cross_scores(known, codes, start, unknown)
            shares, errors = estimate_shares(held_out, codes, unlabeled)
            return Shares(shares, np.minimum(self._trust().slack * errors, shares / 2))
        return Shares(shares / shares.sum(), np.zeros(len(shares)))

    def _cross_scores(
        self, known: Matrix, codes: Ints, start: Floats, unknown: Matrix
    ) -> tuple[Floats, Floats]:
        """Class scores of held-out labeled rows, and of some unlabeled rows by the same models."""
        folds = np.argsort(np.argsort(codes, kind="stable")) % _FOLDS
        is_only_label = np.bincount(codes)[codes] == 1
        sample = np.random.RandomState(0).permutation(unknown.shape[0])[: _FOLDS * _ROWS_A_FOLD]
        held_out, unlabeled = np.empty((len(self.classes_), len(codes))), []
        for fold in range(_FOLDS):
            self._initialize(known, start * ((folds != fold) | is_only_label))
            held_out[:, folds == fold] = self._class_scores(self._log_joint(known[folds == fold]))
            unlabeled.append(self._class_scores(self._log_joint(unknown[sample[fold::_FOLDS]])))
        return held_out, np.hstack(unlabeled)

    def _expect_labeled(self, Z: Matrix, codes: Ints) -> Statistics:
        own = self.component_classes_[:, None] == codes
        responsibilities, log_likelihoods = posteriors(np.where(own, self._log_joint(Z), -np.inf))
        return self._summarize(Z, responsibilities, log_likelihoods.sum())

    def _expect(self, Z: Matrix, shares: Shares | None = None) -> Statistics:
        """The E step on unlabeled rows; on the pilot's, it first holds the class shares."""
        scores = self._log_joint(Z)
        if shares is not None:
            self._hold(scores, shares)
        scores += self.class_offsets_[self.component_classes_, None]
        responsibilities, log_likelihoods = posteriors(scores)
        weight = self.unlabeled_weight_
        return self._summarize(Z, weight * responsibilities, weight * log_likelihoods.sum())

    def _hold(self, log_joint: Floats, shares: Shares) -> None:
        scores = self._class_scores(log_joint)
        self.class_offsets_ = shares.offsets(scores, self.class_offsets_)

    def _summarize(
        self, Z: Matrix, responsibilities: Floats, log_likelihood: float = 0.0
    ) -> Statistics:
        masses = responsibilities.sum(axis=1)
        return Statistics(masses.sum(), log_likelihood, masses, self._moments(Z, responsibilities))

    def _initialize(self, Z: Matrix, responsibilities: Floats) -> float:
        """Fit the labeled rows alone, and return the log prior."""
        return self._maximize(self._summarize(Z, responsibilities))

    def _maximize(self, total: Statistics) -> float:
        """The M step. It returns the log prior of the new parameters."""
        self.weights_ = (total.masses + 1) / (total.masses + 1).sum()
        return self._estimate(total.masses, *total.moments) + np.log(self.weights_).sum()

    def _log_joint(self, Z: Matrix) -> Floats:
        return np.add(self._log_densities(Z), np.log(self.weights_)[:, None], order="C")

    def _class_scores(self, log_joint: Floats) -> Floats:
        if len(log_joint) == len(self.classes_):
            return log_joint
        owners = self.component_classes_
        return np.array([posteriors(log_joint[owners == c])[1] for c in range(len(self.classes_))])
