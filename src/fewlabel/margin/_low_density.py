"""The objective of a linear semi-supervised SVM, and its minimization."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import helmert
from scipy.optimize import minimize

from ..core import Floats, Ints, Matrix

_STEEPNESS = 3
# Beyond this gap the loss is nothing, and computing it would only make slow subnormal numbers.
_FAR_GAP = 3


@dataclass
class LowDensityObjective:
    """``|V|² + Σ_L cost * hinge² + Σ_U unlabeled_cost * exp(-3 gap²)``, for scores ``x W + b``.

    The hinge is taken between a row's own class and each other one, and the gap between its two
    highest scores. The intercept b is no variable: it makes the scores at ``center`` equal to
    ``shares``, which is the balance constraint. The labeled rows come first in ``features``.
    W is ``(I + S Sᵀ) V``, so it is penalized less along the columns of S, which is ``stretch``.
    """

    features: Matrix
    codes: Ints
    center: Floats
    shares: Floats
    cost: float
    stretch: Floats

    @cached_property
    def _contrasts(self) -> Floats:
        """Only differences of scores matter, so K classes need K - 1 columns of variables."""
        return helmert(len(self.shares)).astype(self.features.dtype)

    @property
    def n_variables(self) -> int:
        return self.features.shape[1] * len(self._contrasts)

    def model(self, variables: Floats) -> tuple[Floats, Floats]:
        """W and b."""
        weights = self._stretched(variables) @ self._contrasts
        return weights, self.shares - self.center @ weights

    def minimize(
        self, start: Floats, unlabeled_cost: float, max_iter: int, tol: float
    ) -> tuple[Floats, float]:
        """The variables and the objective at a nearby minimum."""
        options = {"maxiter": max_iter, "ftol": tol, "maxcor": 5}
        result = minimize(self, start, (unlabeled_cost,), "L-BFGS-B", jac=True, options=options)
        return result.x, float(result.fun)

    def __call__(self, variables: Floats, unlabeled_cost: float) -> tuple[float, Floats]:
        """The objective and its gradient."""
        n_labeled = len(self.codes)
        features = self.features if unlabeled_cost else self._labeled_features
        weights = self._stretched(variables)
        scores = np.dot(features @ weights - self.center @ weights, self._contrasts)
        scores += self.shares
        hinges, hinge_slopes = _hinge_loss(scores[:n_labeled], self.codes)
        bumps, bump_slopes = _gap_loss(scores[n_labeled:])
        slopes = np.r_[self.cost * hinge_slopes, unlabeled_cost * bump_slopes] @ self._contrasts.T
        gradient = features.T @ slopes - np.outer(self.center, np.einsum("ij->j", slopes))
        value = variables @ variables + self.cost * hinges + unlabeled_cost * bumps
        return value, 2 * variables + self._stretched(gradient).ravel()

    def _stretched(self, variables: Floats) -> Floats:
        matrix = variables.reshape(-1, len(self._contrasts)).astype(self.features.dtype)
        return matrix + self.stretch @ (self.stretch.T @ matrix)

    @cached_property
    def _labeled_features(self) -> Matrix:
        return self.features[: len(self.codes)]


def _hinge_loss(scores: Floats, codes: Ints) -> tuple[float, Floats]:
    own = np.arange(len(codes)), codes
    shortfalls = np.maximum(1 - scores[own][:, None] + scores, 0)
    shortfalls[own] = 0
    loss = np.square(shortfalls).sum(dtype=np.float64)
    shortfalls[own] = -shortfalls.sum(axis=1)
    return loss, 2 * shortfalls


def _gap_loss(scores: Floats) -> tuple[float, Floats]:
    cells, starts = scores.flatten(), np.arange(0, scores.size, scores.shape[1])
    first = starts + scores.argmax(axis=1)
    highest, cells[first] = cells[first], -np.inf
    second = starts + cells.reshape(scores.shape).argmax(axis=1)
    gaps = np.minimum(highest - cells[second], _FAR_GAP)
    losses = np.exp(-_STEEPNESS * gaps**2)
    pulls = 2 * _STEEPNESS * gaps * losses
    cells[:] = 0
    cells[first], cells[second] = -pulls, pulls
    return losses.sum(dtype=np.float64), cells.reshape(scores.shape)
