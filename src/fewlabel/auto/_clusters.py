"""Many label-free Gaussian mixtures, whose memberships serve as features."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from ..core import Floats

_LLOYD_STEPS, _EM_STEPS = 4, 8
_LEAST_ROWS, _ROWS_A_CLUSTER = 1000, 25
# Soft memberships say how near a row is to its other clusters, too.
_TEMPERATURE = 6


@dataclass
class Mixtures:
    """Each mixture's log densities are its ``coefficients`` times the points' monomials."""

    width: int
    scale: float
    coefficients: list[Floats]

    def transform(self, points: Floats) -> Floats:
        """The membership of each point in every cluster of every mixture."""
        terms = _monomials(points[:, : self.width] / self.scale).T
        parts = [_softmax(c @ terms[: c.shape[1]] / _TEMPERATURE) for c in self.coefficients]
        return np.vstack(parts).T


def fit_mixtures(
    points: Floats,
    sizes: Sequence[int],
    widths: Sequence[int],
    floor: float,
    pooling: float,
    rng: np.random.Generator,
) -> Mixtures:
    """Fit a mixture of each size, to as many leading coordinates as ``widths`` gives in turn.

    Each covariance is drawn toward the pooled one by ``pooling`` rows a dimension, and ``floor``
    is added to its diagonal. The mixtures of ``GaussianMixtureEM`` are tied to labels and classes;
    these share one table of monomials, which makes each step two matrix products.
    """
    points = points[:, : max(widths)]
    scale = float(np.sqrt(points.var(axis=0).mean())) or 1.0
    terms = _monomials(points / scale)
    sizes = [size for size in sizes if 8 * size <= len(points)] or [2]
    coefficients = []
    for size, width in zip(sizes, cycle(widths), strict=False):
        width = min(width, points.shape[1])
        rows = rng.permutation(len(points))[: max(_LEAST_ROWS, _ROWS_A_CLUSTER * size)]
        some = terms[rows, : (width + 1) * (width + 2) // 2]
        members = _k_means(points[rows, :width] / scale, size)
        for _ in range(_EM_STEPS):
            fitted = _maximize(members @ some, width, floor, pooling)
            members = _softmax(fitted @ some.T)
        coefficients.append(fitted)
    return Mixtures(points.shape[1], scale, coefficients)


def _monomials(points: Floats) -> Floats:
    """Products of pairs from (1, x), ordered so that fewer coordinates give a prefix."""
    factors = np.vstack([np.ones(len(points), dtype=points.dtype), points.T])
    return np.vstack([factors[: i + 1] * factor for i, factor in enumerate(factors)]).T.copy()


def _softmax(logits: Floats) -> Floats:
    """Down each column, in place. The floor keeps clear of slow subnormal numbers."""
    logits -= logits.max(axis=0)
    np.exp(np.maximum(logits, -25, out=logits), out=logits)
    logits /= logits.sum(axis=0)
    return logits


def _k_means(points: Floats, size: int) -> Floats:
    """Hard memberships, from the first points as centers."""
    centers = points[:size]
    for _ in range(_LLOYD_STEPS):
        nearest = (points @ centers.T - np.sum(centers**2, axis=1) / 2).argmax(axis=1)
        members = (nearest == np.arange(len(centers))[:, None]).astype(points.dtype)
        centers = members @ points / (members.sum(axis=1, keepdims=True) + 1e-3)
    return members


def _maximize(sums: Floats, width: int, floor: float, pooling: float) -> Floats:
    """From each cluster's sums of monomials to the coefficients of its log density."""
    rows, columns = np.tril_indices(width + 1)
    moments = np.empty((len(sums), width + 1, width + 1))
    moments[:, rows, columns] = moments[:, columns, rows] = sums
    counts = moments[:, :1, :1] + 1e-3
    means = moments[:, 1:, :1] / counts
    scatters = moments[:, 1:, 1:] - counts * means * means.mT
    pooled = scatters.sum(axis=0) / counts.sum() + floor * np.eye(width)
    covariances = (scatters + pooling * width * pooled) / (counts + pooling * width)
    precisions = np.linalg.inv(covariances)

    form = np.empty_like(moments)
    form[:, 1:, 1:] = -precisions
    form[:, 1:, :1] = precisions @ means
    form[:, :1, :1] = 2 * np.log(counts) - means.mT @ form[:, 1:, :1]
    form[:, 0, 0] -= np.linalg.slogdet(covariances)[1]
    return (form[:, rows, columns] * np.where(rows == columns, 0.5, 1)).astype(sums.dtype)
