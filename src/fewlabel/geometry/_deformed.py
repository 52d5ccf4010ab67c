"""The RBF kernel deformed by the data's manifold (Sindhwani, Niyogi and Belkin, 2005)."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import softmax

from ..core import UNLABELED, Floats, Ints, one_hot, require_memory
from ._blocks import row_blocks, sample_rows
from ._graph import NeighborGraph, laplacian
from ._hessian import hessian_energy
from ._kernels import KernelMap

# The noise of a label, as a share of the deformed kernel's variance.
_NOISE = 0.3
_STRENGTHS = 10.0 ** np.array([1, 3, 5, 8, 12])
_ROWS_WEIGHED = 150
_LEAST_CONTRAST = 0.8


@dataclass
class DeformedKernel:
    """The result of ``deform_kernel``.

    Attributes
    ----------
    features : KernelMap
        Their inner products are the deformed kernel. Ridge regression on them is LapRLS, and a
        linear SVM is LapSVM.
    smoothness : float
        The weight that the manifold got.
    alpha : float
        A ridge penalty that suits the size of the features.
    """

    features: KernelMap
    smoothness: float
    alpha: float


def deform_kernel(
    kernel: KernelMap,
    points: Floats,
    graph: NeighborGraph,
    codes: Ints,
    regularizer: str = "laplacian",
    smoothness: float | None = None,
    n_dims: int = 2,
) -> DeformedKernel:
    """Add ``smoothness * f'Mf`` to a kernel's norm, where M measures roughness on the manifold.

    Parameters
    ----------
    kernel : KernelMap
        From ``landmark_map``, in float64. The result is exact if every point is a landmark.
    points : ndarray of shape (n_points, n_dimensions)
        Labeled and unlabeled points.
    graph : NeighborGraph
        Their graph.
    codes : ndarray of shape (n_points,)
        Classes numbered from 0, and -1 for no label. They serve only to choose ``smoothness``.
    regularizer : {"laplacian", "hessian"}, default="laplacian"
        M is the graph's Laplacian, or the Hessian energy scaled to a mean diagonal of 1.
    smoothness : float, default=None
        If None, the value under which a Gaussian process finds the labels most likely.
    n_dims : int, default=2
        The dimension of the manifold, for the Hessian.

    Returns
    -------
    DeformedKernel
        Features for these points and for new ones.

    Examples
    --------
    >>> from fewlabel.geometry import landmark_map, neighbor_graph
    >>> points = np.array([[0.0], [1.0], [2.0], [4.0], [5.0]])
    >>> kernel, graph = landmark_map(points), neighbor_graph(points, 1)
    >>> deformed = deform_kernel(kernel, points, graph, np.array([0, -1, -1, -1, 1]))
    >>> features = deformed.features.transform(points)
    >>> bool(np.linalg.norm(features[0] - features[2]) < np.linalg.norm(features[2] - features[3]))
    True
    """
    _require_kernel(len(points), len(kernel.landmarks))
    features = kernel.transform(points)
    if regularizer == "hessian":
        energy = _bending(features, graph, n_dims)
    else:
        energy = features.T @ (laplacian(graph.weights.astype(np.float64)) @ features)
    labeled = sample_rows(np.flatnonzero(codes != UNLABELED), _ROWS_WEIGHED)
    typical = sample_rows(features, _ROWS_WEIGHED)
    probes = np.vstack([features[labeled], typical]) - features.mean(axis=0)

    def attempt(strength: float) -> tuple[float, float, float, Floats]:
        # The second term keeps the matrix positive definite where rounding would not.
        norm = strength * energy
        norm[np.diag_indices_from(norm)] += 1 + 1e-15 * np.trace(norm)
        root = cholesky(norm.T, lower=True, overwrite_a=True, check_finite=False)
        deformed = solve_triangular(root, probes.T, lower=True, check_finite=False)
        known, others = np.split(deformed, [len(labeled)], axis=1)
        variance = float(np.square(others).sum()) / len(typical) + 1e-20
        return _evidence(known.T @ known / variance, codes[labeled]), strength, variance, root

    options = (_STRENGTHS / len(points)).tolist() if smoothness is None else [smoothness]
    _, smoothness, variance, root = max(map(attempt, options), key=lambda result: result[0])
    weights = solve_triangular(root, kernel.weights.T, lower=True, check_finite=False).T
    deformed = KernelMap(kernel.landmarks, kernel.gamma, weights)
    return DeformedKernel(deformed, smoothness, _NOISE * variance)


def manifold_rows(codes: Ints, n_landmarks: int) -> Ints:
    """Enough rows to estimate the roughness of so many kernel functions, some of them labeled."""
    labeled = sample_rows(np.flatnonzero(codes != UNLABELED), 2 * n_landmarks)
    rows = np.union1d(labeled, sample_rows(np.arange(len(codes)), 20 * n_landmarks))
    _require_kernel(len(rows), min(n_landmarks, len(rows)))  # before the graph is paid for
    return rows


def _require_kernel(n_rows: int, n_landmarks: int) -> None:
    what = f"A kernel of {n_rows:,} rows by {n_landmarks:,} landmarks"
    require_memory(16 * n_rows * n_landmarks, what, "Lower n_landmarks.")


def _bending(features: Floats, graph: NeighborGraph, n_dims: int) -> Floats:
    """The Hessian energy of each pair of features."""
    around = graph.neighborhoods
    n_neighbors = max(around.n_neighbors, 2 * n_dims * (n_dims + 3))
    hessian = hessian_energy(around.index, n_neighbors, n_dims)
    hessian.data /= np.linalg.norm(hessian.data) / hessian.shape[1] ** 0.5 or 1
    distinct = features if len(around.rows) == len(features) else features[around.rows]
    energy = np.zeros((features.shape[1],) * 2)
    for rows in row_blocks(hessian.shape[0], features.shape[1], 2**21):
        bends = hessian[rows] @ distinct
        energy += bends.T @ bends
    return energy


def _evidence(kernel: Floats, codes: Ints) -> float:
    """The log marginal likelihood of the labels, with an intercept and at the best scale."""
    n_classes = max(codes.max() + 1, 2)
    targets = one_hot(codes, n_classes) - 1 / n_classes
    covariance = kernel + 1 + _NOISE * np.eye(len(codes))
    misfit = np.vdot(targets, np.linalg.solve(covariance, targets))
    return -len(codes) * np.log(misfit) - np.linalg.slogdet(covariance)[1]


def contrast(margins: Floats, shares: Floats) -> tuple[float, Floats]:
    """A gain and offsets that spread flat one-against-rest margins around the class shares.

    Few labels and a strong penalty leave the margins nearly constant, and then one class takes all
    rows. Margins that already vary about as much as labels of -1 and 1 do are left alone.
    """
    mean, expected = margins.mean(axis=0), 2 * shares - 1
    spread = np.sqrt(margins.var(axis=0).mean()) + 1e-9
    gain = max(_LEAST_CONTRAST * float(np.sqrt(np.mean(1 - expected**2)) / spread), 1.0)
    return gain, (1 - gain) * mean + (1 - 1 / gain) * (expected - mean)


def margin_probabilities(margins: Floats) -> Floats:
    """A softmax under which a margin of 1 for one class and -1 for the others is 95% sure."""
    return softmax(margins * np.log(19 * (margins.shape[1] - 1)) / 2, axis=1)
