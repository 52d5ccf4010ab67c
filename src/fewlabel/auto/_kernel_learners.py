"""Candidates that make features without labels, and fit ridge regression to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import normalize

from ..core import Floats, Matrix
from ..geometry import (
    KernelMap,
    Neighborhoods,
    landmark_map,
    laplacian,
    neighbor_graph,
    rbf_gamma,
    row_blocks,
    sample_rows,
    solve,
)
from ._clusters import Mixtures, fit_mixtures
from ._opinion import Opinion, Problem
from ._ridge import Ridge, fit_ridge

# The most features of any candidate: its cost grows with their square.
MOST_FEATURES = 1000
_ROWS_FOR_MEAN = 2000


@dataclass
class LinearScorer:
    """A linear function of the points, or of features made from them."""

    features: KernelMap | Mixtures | None
    coef: Floats | None
    intercept: Floats

    def scores(self, points: Matrix) -> Floats:
        if self.features is None:
            return points @ self.coef + self.intercept
        parts = (self.features.transform(points[b]) for b in row_blocks(len(points), 128))
        scores = [part if self.coef is None else part @ self.coef for part in parts]
        return np.vstack(scores) + self.intercept


@dataclass
class GraphScorer:
    """The mean score of a point's neighbors."""

    neighborhoods: Neighborhoods
    known: Floats

    def scores(self, points: Floats) -> Floats:
        links = self.neighborhoods.link(points)
        return links @ self.known / np.maximum(links.sum(axis=1), 1e-12)[:, None]


def linear(problem: Problem) -> Opinion:
    """Ridge regression on the points themselves, dense or sparse."""
    points = problem.points
    mean = np.asarray(points.mean(axis=0)).ravel()
    if sp.issparse(points) or points.shape[1] > MOST_FEATURES:
        # The solution lies in the span of the labeled rows and the mean.
        anchors = sample_rows(problem.labeled, MOST_FEATURES)
        stack = sp.vstack if sp.issparse(points) else np.vstack
        anchors = stack([anchors, type(anchors)(mean[None]) if sp.issparse(points) else mean])
        values, axes = np.linalg.eigh(_dense(anchors @ anchors.T).astype(np.float64))
        kept = values > 1e-6 * values[-1]
        basis = (axes[:, kept] / np.sqrt(values[kept])).astype(np.float32)
        ridge = _ridge(_dense(problem.labeled @ anchors.T) @ basis, anchors @ mean @ basis, problem)
        coef = anchors.T @ (basis @ ridge.coef)
    else:
        ridge = _ridge(problem.labeled, mean, problem)
        coef = ridge.coef
    return _opinion(LinearScorer(None, coef, ridge.intercept), ridge, problem)


def radial(problem: Problem, narrowness: float = 1.0) -> Opinion:
    """Kernel ridge regression, with an RBF kernel."""
    points = problem.points
    # The extra landmarks let the features express the mean of all rows.
    extra = sample_rows(points[len(problem.codes) :], 60)
    landmarks = np.vstack([sample_rows(problem.labeled, MOST_FEATURES - len(extra)), extra])
    kernel = landmark_map(landmarks, len(landmarks), narrowness * rbf_gamma(points) / 2)
    mean = kernel.transform(sample_rows(points, _ROWS_FOR_MEAN)).mean(axis=0)
    ridge = _ridge(kernel.transform(problem.labeled), mean, problem)
    function = KernelMap(kernel.landmarks, kernel.gamma, kernel.weights @ ridge.coef)
    return _opinion(LinearScorer(function, None, ridge.intercept), ridge, problem)


def clusters(
    problem: Problem,
    sizes: Sequence[int],
    widths: Sequence[int],
    floor: float,
    pooling: float = 1.0,
) -> Opinion:
    """Ridge regression with a cluster kernel: rows are alike if mixtures group them together."""
    rng = np.random.default_rng(problem.seed)
    mixtures = fit_mixtures(problem.points, sizes, widths, floor, pooling, rng)
    members = mixtures.transform(problem.points)
    ridge = _ridge(members[: len(problem.codes)], members.mean(axis=0), problem)
    scores = members @ ridge.coef + ridge.intercept
    return Opinion(LinearScorer(mixtures, ridge.coef, ridge.intercept), scores, ridge.held_out)


def graph(problem: Problem, n_neighbors: int = 10, shift: float = 0.03) -> Opinion:
    """Ridge regression with the kernel ``(L + shift)^-2`` of a neighbor graph."""
    n = len(problem.points)
    found = neighbor_graph(problem.points, n_neighbors)
    system = laplacian(found.weights, shift=shift)
    roots = np.sqrt(system.diagonal())[:, None]
    sources = np.eye(n, len(problem.codes), dtype=np.float32) - np.float32(1 / n)
    blocks = row_blocks(len(problem.codes), n, 2**17)
    features = np.hstack([solve(system, sources[:, b], tol=0.01) for b in blocks]) * roots
    ridge = fit_ridge(features.T, problem.codes, problem.n_classes)
    scores = solve(system, ridge.coef * roots, tol=0.003)
    scores += ridge.intercept - scores.mean(axis=0)
    return Opinion(GraphScorer(found.neighborhoods, scores), scores, ridge.held_out)


def smoothed(problem: Problem, n_neighbors: int = 25, n_steps: int = 8) -> Opinion:
    """Kernel ridge regression on directions that are averaged over a neighbor graph."""
    start = points = problem.points
    found = neighbor_graph(start, min(n_neighbors, 3 + len(start) // (5 * problem.n_classes)))
    walk = normalize(found.weights, "l1")
    for _ in range(n_steps):
        points = normalize(walk @ points + start / 10)
    opinion = radial(replace(problem, points=points))
    return opinion._replace(scorer=GraphScorer(found.neighborhoods, opinion.scores))


def _ridge(labeled: Floats, mean: Floats, problem: Problem) -> Ridge:
    """Center the features on the mean of all rows, and fold that into the intercept."""
    coef, intercept, held_out = fit_ridge(labeled - mean, problem.codes, problem.n_classes)
    return Ridge(coef, intercept - mean @ coef, held_out)


def _opinion(scorer: LinearScorer, ridge: Ridge, problem: Problem) -> Opinion:
    return Opinion(scorer, scorer.scores(problem.points), ridge.held_out)


def _dense(product: Matrix) -> Floats:
    return product.toarray() if sp.issparse(product) else product
