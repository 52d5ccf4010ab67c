"""The log-loss of a linear model, for the solvers that start from the last round's answer."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.linalg import block_diag, cholesky, solve_triangular
from scipy.optimize import minimize
from scipy.special import softmax

from ..core import Floats, Matrix
from ._discriminant import TINY, linear_scores

_MOST_WHITENED = 400
_CURVATURE_ROWS = 1000
# Keeps some curvature where a sample holds no row that the model is unsure of.
_DOUBT = 1e-3


def log_loss(logits: Floats, members: Floats) -> tuple[float, Floats]:
    """The summed loss and its gradient by logit. Both arrays have one line for each class."""
    logits = logits - logits.max(axis=0)
    odds = np.exp(logits)
    totals, weights = odds.sum(axis=0), members.sum(axis=0)
    loss = weights @ np.log(totals) - np.vdot(members, logits)
    odds *= weights / totals
    odds -= members
    return float(loss), odds


def logits_of(X: Matrix, model: Floats) -> Floats:
    """By class and row; a line of ``model`` holds coefficients and then an intercept."""
    return linear_scores(X, model[:, :-1], model[:, -1]).T


def model_gradient(X: Matrix, by_logit: Floats) -> Floats:
    """Carry a gradient back through ``logits_of``."""
    gradient = np.empty((len(by_logit), X.shape[1] + 1))
    gradient[:, :-1] = (by_logit.astype(X.dtype) if X.dtype == np.float32 else by_logit) @ X
    gradient[:, -1] = by_logit.sum(axis=1)
    return gradient


@dataclass
class LogisticProblem:
    """Ridge-penalized logistic regression. ``members`` holds weights by class and row."""

    X: Matrix
    members: Floats
    penalty: float

    def cost(self, model: Floats) -> tuple[float, Floats]:
        """The penalized loss for each unit of weight, and its gradient."""
        loss, by_logit = log_loss(logits_of(self.X, model), self.members)
        gradient, total = model_gradient(self.X, by_logit), self.members.sum()
        gradient[:, :-1] += self.penalty * model[:, :-1]
        loss += self.penalty * np.square(model[:, :-1]).sum() / 2
        return loss / total, gradient / total

    def solve(self, start: Floats, tol: float, max_iter: int) -> tuple[Floats, int]:
        """Run L-BFGS until no slope exceeds ``tol``; return the model and the iterations.

        A small model moves along axes on which the curvature at the start is even, which makes up
        for the solver's having forgotten the last round.
        """
        is_small = start.size <= _MOST_WHITENED and not sp.issparse(self.X)
        root = cholesky(self._curvature(start), check_finite=False) if is_small else None
        steepest = np.inf

        def along_axes(flat: Floats, trans: str) -> Floats:
            return flat if root is None else solve_triangular(root, flat, trans, check_finite=False)

        def moved(step: Floats) -> Floats:
            return start + along_axes(step, "N").reshape(start.shape)

        def objective(step: Floats) -> tuple[float, Floats]:
            nonlocal steepest
            loss, gradient = self.cost(moved(step))
            steepest = np.abs(gradient).max()
            return loss, along_axes(gradient.ravel(), "T")

        def stop_if_level(_: Floats) -> None:
            if steepest <= tol:
                raise StopIteration

        best = minimize(
            objective,
            np.zeros(start.size),
            method="L-BFGS-B",
            jac=True,
            callback=stop_if_level,
            options={"maxiter": max_iter, "gtol": 0, "ftol": 1e-14},
        )
        return moved(best.x), best.nit

    def _curvature(self, model: Floats) -> Floats:
        """The Hessian on a sample of the rows, made safely positive definite."""
        rows = slice(None, None, 1 + len(self.X) // _CURVATURE_ROWS)
        X = np.column_stack([self.X[rows], np.ones(len(self.X[rows]))])
        shares = (1 - _DOUBT) * softmax(X @ model.T, axis=1) + _DOUBT / len(model)
        weights = self.members[:, rows].sum(axis=0) + TINY
        X *= np.sqrt(weights / weights.sum())[:, None]
        spread = (shares[:, :, None] * X[:, None, :]).reshape(len(X), -1)
        hessian = block_diag(*np.split(spread.T @ X, len(model))) - spread.T @ spread
        ridge = self.penalty / self.members.sum() + 1e-8 * hessian.diagonal() + 1e-12
        return hessian + np.diag(ridge)
