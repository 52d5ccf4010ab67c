"""The log-loss of a linear model, for the solvers that start from the last round's answer."""

import numpy as np

from ..core import Floats, Matrix
from ._discriminant import linear_scores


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
