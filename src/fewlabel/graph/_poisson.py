"""Poisson learning, and its refinement by volume-constrained MBO steps."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.special import softmax

from ..core import UNLABELED, Floats, Ints, StrOptions, normalize_rows, one_hot, positive, progress
from ..geometry import laplacian
from ._base import GRAPH_DOC, GraphClassifier, components

_MBO_ROUNDS = 20
_DIFFUSION_STEPS = 40


class PoissonLearning(GraphClassifier):
    __doc__ = f"""Treat labels as sources and sinks of heat (Calder et al., 2020).

    It solves ``L F = B``, where B holds the centered labels, in each part of the graph. Unlike the
    harmonic function, F does not go flat with one or two labels a class. It leans toward classes of
    equal size, so it hurts when one is rare. Probabilities are a softmax of F, and not calibrated.

    Parameters
    ----------
    decay : float or "auto", default="auto"
        Adds ``decay`` times the degrees to L, so that a label counts most near itself. "auto" is
        the share of rows that are labeled. The paper has 0.
    mbo : bool, default=False
        Whether to refine the result by PoissonMBO, a graph cut that holds the classes to their
        shares. It pays only if those are right.
    priors : array-like of shape (n_classes,), default=None
        The true share of each class, in the order of ``classes_``. By default the labels' shares.
    {GRAPH_DOC}
    Examples
    --------
    >>> X = [[0], [1], [2], [10], [11], [12]]
    >>> PoissonLearning().fit_predict(X, ["a", None, None, None, None, "b"]).tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """

    _parameter_constraints = {
        "decay": [positive(or_zero=True), StrOptions({"auto"})],
        "mbo": ["boolean"],
        "priors": ["array-like", None],
    }

    def __init__(
        self,
        *,
        decay: float | str = "auto",
        mbo: bool = False,
        priors: Any = None,
        affinity: Any = "knn",
        n_neighbors: int = 10,
        gamma: float | None = None,
        n_components: int | None = 50,
        scale: bool = True,
        tol: float = 1e-3,
        max_iter: int = 1000,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.decay = decay
        self.mbo = mbo
        self.priors = priors
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.gamma = gamma
        self.n_components = n_components
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _propagate(self, weights: sp.csr_array, codes: Ints) -> Floats:
        given, labeled = one_hot(codes, len(self.classes_)), codes != UNLABELED
        label_shares = given[labeled].mean(axis=0)
        priors = label_shares if self.priors is None else self._checked_priors()
        parts = components(weights)
        # A solution exists only if the sources cancel within each part.
        part_shares = _part_means(given, parts, labeled)
        sources = given - part_shares * labeled[:, None]
        scores = self._potential(weights, sources, parts, labeled.mean()) * priors / label_shares
        spread = np.sqrt(np.mean(scores[~labeled] ** 2)) if not labeled.all() else 0
        logits = np.where(part_shares > 0, 2 * scores / (spread or 1), -np.inf)
        probabilities = softmax(logits, axis=1)
        if self.decay:
            probabilities = self._fill_faint(weights, scores, probabilities)
        if self.mbo:
            return self._refine(weights, sources, probabilities.argmax(axis=1), priors)
        return probabilities

    def _checked_priors(self) -> Floats:
        priors = np.asarray(self.priors, dtype=np.float64)
        if priors.shape != self.classes_.shape or not (np.isfinite(priors) & (priors > 0)).all():
            raise ValueError(f"priors needs a positive share for each of {self.classes_.tolist()}.")
        return priors / priors.sum()

    def _potential(
        self, weights: sp.csr_array, sources: Floats, parts: Ints, labeled_share: float
    ) -> Floats:
        matrix = laplacian(
            weights, shift=labeled_share if self.decay == "auto" else float(self.decay)
        )
        scores = self._solve(matrix, sources[:, 1:]).astype(np.float64)
        if not self.decay:
            scores -= _part_means(scores, parts, matrix.diagonal())
        return np.c_[-scores.sum(axis=1), scores]  # rows sum to 0, so one class comes free

    def _refine(
        self, weights: sp.csr_array, sources: Floats, codes: Ints, priors: Floats
    ) -> Floats:
        matrix = laplacian(weights)
        step = 1 / (float(matrix.diagonal().max()) or 1)
        diffusion = sp.eye_array(len(codes), dtype=weights.dtype, format="csr") - step * matrix
        sources, factors = (step * sources).astype(weights.dtype), np.ones(len(priors))
        for _ in progress(range(_MBO_ROUNDS), "PoissonMBO", self.verbose):
            heat = one_hot(codes, len(priors)).astype(weights.dtype)
            for _ in range(_DIFFUSION_STEPS):
                heat = diffusion @ heat + sources
            heat -= min(heat.min(), 0)
            factors = _volume_factors(heat, priors, factors)
            codes, before = (heat * factors).argmax(axis=1), codes
            if np.array_equal(codes, before):
                break
        return (one_hot(codes, len(priors)) * 4 + normalize_rows(heat * factors)) / 5


def _part_means(values: Floats, parts: Ints, weights: Any) -> Floats:
    """For each row, the weighted mean of ``values`` over its part of the graph."""
    totals = np.column_stack([np.bincount(parts, weights * column) for column in values.T])
    return (totals / np.maximum(np.bincount(parts, weights), 1e-300)[:, None])[parts]


def _volume_factors(heat: Floats, priors: Floats, factors: Floats) -> Floats:
    """Factors by class under which each class is the hottest in its share of the rows."""
    rate, previous = 0.5, np.zeros(len(priors))
    for _ in range(200):
        winners = (heat * factors.astype(heat.dtype)).argmax(axis=1)
        excess = np.bincount(winners, minlength=len(priors)) / len(heat) - priors
        if np.abs(excess).max() <= max(1e-3, 1 / len(heat)):
            break
        rate *= 0.5 if excess @ previous < 0 else 1.1  # halved after each overshoot
        factors, previous = factors * np.exp(-min(rate, 1) * excess), excess
    return factors
