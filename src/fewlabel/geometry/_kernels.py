"""The RBF kernel, and features that stand in for it."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpstrf, dtrtri

from ..core import Floats, require_memory
from ._blocks import row_blocks, sample_rows


def rbf_gamma(points: Floats) -> float:
    """One over the points' total variance: scikit-learn's ``gamma="scale"``, once centered."""
    return 1 / (float(sample_rows(points, 20_000).var(axis=0, dtype=np.float64).sum()) or 1.0)


def rbf_kernel(left: Floats, right: Floats, gamma: float) -> Floats:
    """Return ``exp(-gamma |x - z|²)`` for each pair of dense points, in their precision."""
    kernel = left @ (2 * gamma * right).T
    kernel -= gamma * np.einsum("ij,ij->i", left, left)[:, None]
    kernel -= gamma * np.einsum("ij,ij->i", right, right)
    # The floor keeps clear of subnormal numbers, which slow every later product.
    return np.exp(np.clip(kernel, -40, 0, out=kernel), out=kernel)


@dataclass
class KernelMap:
    """The function ``x -> k(x, landmarks) @ weights``.

    Attributes
    ----------
    landmarks : ndarray of shape (n_landmarks, n_dimensions)
        The points that the kernel is centered on.
    gamma : float
        The RBF kernel's inverse squared width.
    weights : ndarray of shape (n_landmarks, n_outputs)
        They also set the precision of the work.
    """

    landmarks: Floats
    gamma: float
    weights: Floats

    def transform(self, points: Floats) -> Floats:
        """Evaluate the function at dense points, a block at a time."""
        dtype = self.weights.dtype
        landmarks = self.landmarks.astype(dtype, copy=False)
        values = np.empty((len(points), self.weights.shape[1]), dtype=dtype)
        for rows in row_blocks(len(points), len(landmarks)):
            block = points[rows].astype(dtype, copy=False)
            values[rows] = rbf_kernel(block, landmarks, self.gamma) @ self.weights
        return values


def landmark_map(points: Floats, n_landmarks: int = 500, gamma: float | None = None) -> KernelMap:
    """Make Nystroem features, whose inner products approximate the RBF kernel.

    Parameters
    ----------
    points : ndarray of shape (n_points, n_dimensions)
        Dense points, best from ``fit_reduction``. The features have their precision.
    n_landmarks : int, default=500
        How many points to take, always the same ones. With all of them the kernel is exact.
    gamma : float, default=None
        The kernel's inverse squared width; ``rbf_gamma(points)`` if None.

    Returns
    -------
    KernelMap
        Its ``transform`` gives at most ``n_landmarks`` features.

    Examples
    --------
    >>> points = np.array([[0.0], [1.0], [3.0]])
    >>> features = landmark_map(points, gamma=1.0).transform(points)
    >>> np.allclose(features @ features.T, rbf_kernel(points, points, 1.0))
    True
    """
    gamma = rbf_gamma(points) if gamma is None else float(gamma)
    landmarks = sample_rows(points, n_landmarks)
    what = f"The kernel of {len(landmarks):,} landmarks"
    require_memory(32 * len(landmarks) ** 2, what, "Lower n_landmarks.")
    precise = landmarks.astype(np.float64)
    # Cholesky's method with pivoting drops each landmark that the others all but explain.
    # Keeping it would take weights so large that their rounding shows in the result.
    tolerance = max(1000 * np.finfo(points.dtype).eps, 2e-7)
    factor, pivots, rank, _ = dpstrf(rbf_kernel(precise, precise, gamma), tolerance)
    weights = dtrtri(np.triu(factor[:rank, :rank]))[0]
    return KernelMap(landmarks[pivots[:rank] - 1], gamma, weights.astype(points.dtype))
