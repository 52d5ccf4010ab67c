"""Ridge regression onto the classes, with every leave-one-out score in closed form."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ..core import Floats, Ints, one_hot

# Prior variances of the noise and of the intercept, where the features' own is 1.
_NOISES = np.array([0.003, 0.01, 0.03, 0.1, 0.3, 1, 3])
_INTERCEPTS = np.array([0, 0.03, 0.3])


class Ridge(NamedTuple):
    """Scores are ``features @ coef + intercept``; ``held_out`` has each row's, had it no label."""

    coef: Floats
    intercept: Floats
    held_out: Floats


def fit_ridge(features: Floats, codes: Ints, n_classes: int) -> Ridge:
    """Fit a Gaussian process to the labeled rows, with variances that the labels make likely.

    The features are centered on all rows, so the intercept alone sets the classes' shares. With no
    variance it holds them even; with much, it follows the labels. The evidence decides.
    """
    targets = one_hot(codes, n_classes) - 1 / n_classes
    size = float(np.vdot(features, features)) / len(features) or 1.0
    values, basis = _spectrum(features)
    values = values / size
    noise, variance = _likely_variances(values, basis, targets)

    # The inverse of the covariance is that of the noise, corrected within the basis.
    correction = 1 / (values + noise) - 1 / noise
    known = np.c_[targets, np.ones(len(targets))]
    solved = known / noise + basis @ (correction[:, None] * (basis.T @ known))
    ones = solved[:, -1]
    pull = variance / (1 + variance * ones.sum())
    intercept = pull * (ones @ targets)
    duals = solved[:, :-1] - np.outer(ones, intercept)
    diagonal = 1 / noise + basis**2 @ correction - pull * ones**2
    coef = features.T @ duals.astype(features.dtype) / size
    return Ridge(coef, intercept.astype(coef.dtype), targets - duals / diagonal[:, None])


def _spectrum(features: Floats) -> tuple[Floats, Floats]:
    """The nonzero eigenpairs of the rows' Gram matrix, through the smaller of the two."""
    features = features.astype(np.float64)
    is_wide = len(features) <= features.shape[1]
    values, vectors = np.linalg.eigh(features @ features.T if is_wide else features.T @ features)
    kept = values > 1e-9 * values[-1] + 1e-30
    values, vectors = values[kept], vectors[:, kept]
    return values, vectors if is_wide else features @ (vectors / np.sqrt(values))


def _likely_variances(values: Floats, basis: Floats, targets: Floats) -> tuple[float, float]:
    """The noise's and the intercept's variance, as geometric means weighted by the evidence."""
    n, n_free = len(targets), targets.shape[1] - 1
    along, ones_along = basis.T @ targets, basis.sum(axis=0)
    noises = _NOISES[:, None]
    correction = 1 / (values + noises) - 1 / noises
    misfit = np.vdot(targets, targets) / _NOISES + correction @ np.sum(along**2, axis=1)
    mass = n / _NOISES + correction @ ones_along**2
    sums = targets.sum(axis=0) / noises + (correction * ones_along) @ along
    log_volume = n * np.log(_NOISES) + np.log1p(values / noises).sum(axis=1)

    spreads = 1 + mass[:, None] * _INTERCEPTS
    misfits = misfit[:, None] - np.sum(sums**2, axis=1)[:, None] * _INTERCEPTS / spreads
    evidence = -(n * np.log(misfits) + log_volume[:, None] + np.log(spreads)) / 2
    # The classes' columns are far from independent, so they count as their square root.
    weights = softmax(evidence * n_free**0.5)
    variance = np.expm1(weights.sum(axis=0) @ np.log1p(n * _INTERCEPTS)) / n
    return float(np.exp(weights.sum(axis=1) @ np.log(_NOISES))), float(variance)
