"""Manifold regularization: a kernel machine on the deformed kernel."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from sklearn.linear_model import Ridge
from sklearn.svm import SVC, LinearSVC

from ..core import (
    UNLABELED,
    Floats,
    Ints,
    Mask,
    Matrix,
    StrOptions,
    class_shares,
    count,
    one_hot,
    positive,
    require_memory,
)
from ..geometry import (
    KernelMap,
    contrast,
    deform_kernel,
    fit_reduction,
    landmark_map,
    laplacian,
    manifold_rows,
    margin_probabilities,
    neighbor_graph,
)
from ._affinity import NeighborLinker, point_gamma
from ._base import GraphClassifier, find_unreached, warn_unreached

_MOST_SUPPORT = 3000

_PARAMETERS = """
    Parameters
    ----------
    regularizer : {"laplacian", "hessian"}, default="laplacian"
        Penalize the slope along the manifold, or its curvature (Kim, Steinke and Hein, 2009).
    smoothness : float, default=None
        The weight of the manifold against the kernel's norm: the paper's gamma_I / (gamma_A n²).
        0 is supervised. By default, the value under which the labels are most likely.
    alpha : float, default=None
        The weight of both penalties against the summed loss: the paper's gamma_A l. By default 0.3
        times the variance of the deformed kernel.
    balance : bool, default=True
        Whether to spread out nearly flat margins around the class shares. The paper does not.
    affinity : {"knn", "precomputed"}, default="knn"
        With "precomputed", X is an adjacency matrix. With no features for an RBF kernel, the
        identity is deformed in its place, always by the Laplacian, and the default smoothness
        grows with the rows for each label.
    n_neighbors : int, default=10
        Neighbors of each row in the graph.
    gamma : float, default=None
        The RBF kernel's inverse squared width; by default one over the total variance.
    n_landmarks : int, default=400
        The solution is exact up to this many rows. Beyond, the kernel is centered on this many, and
        the manifold is estimated from 20 times as many.
    manifold_dim : int, default=2
        The dimension of the manifold, for the Hessian.
    n_components : int or None, default=50
        Distances are taken among this many principal components; None keeps every column.
    scale : bool, default=True
        Whether to free the columns of their units first.
    n_jobs : int, default=None
        Threads for the neighbor search.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes.
    transduction_, label_distributions_ : ndarray
        The class of each training row, and its probabilities: a softmax of the margins.
    unreached_ : ndarray of shape (n_samples,)
        True for rows with no path to a label, which only the kernel decides.
    smoothness_ : float
        The smoothness that was used.
    margins_, intercept_ : KernelMap, ndarray of shape (n_classes,)
        Their sum is each class's margin against the rest.
"""


class ManifoldClassifier(GraphClassifier):
    """Base of LapRLS and LapSVM, which differ only in their loss."""

    _parameter_constraints = {
        "regularizer": [StrOptions({"laplacian", "hessian"})],
        "smoothness": [positive(or_zero=True), None],
        "alpha": [positive(), None],
        "balance": ["boolean"],
        "affinity": [StrOptions({"knn", "precomputed"})],
        "n_landmarks": [count(2)],
        "manifold_dim": [count()],
    }

    def __init__(
        self,
        *,
        regularizer: str = "laplacian",
        smoothness: float | None = None,
        alpha: float | None = None,
        balance: bool = True,
        affinity: str = "knn",
        n_neighbors: int = 10,
        gamma: float | None = None,
        n_landmarks: int = 400,
        manifold_dim: int = 2,
        n_components: int | None = 50,
        scale: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.regularizer = regularizer
        self.smoothness = smoothness
        self.alpha = alpha
        self.balance = balance
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.gamma = gamma
        self.n_landmarks = n_landmarks
        self.manifold_dim = manifold_dim
        self.n_components = n_components
        self.scale = scale
        self.n_jobs = n_jobs

    @abstractmethod
    def _fit_linear(self, features: Floats, signs: Floats, alpha: float) -> tuple[Floats, Floats]:
        """Return coefficients and intercepts, for targets of -1 and 1 with a column a class."""

    def _fit(self, X: Matrix, codes: Ints) -> Floats:
        if self.affinity == "precomputed":
            return super()._fit(X, codes)
        self.class_shares_ = class_shares(codes, len(self.classes_), smoothing=1)
        reduction = fit_reduction(X, self.n_components, self.scale)
        points, rows = reduction.transform(X), manifold_rows(codes, self.n_landmarks)
        graph = neighbor_graph(points[rows], self.n_neighbors, self.n_jobs)
        self.linker_ = NeighborLinker(reduction, graph.neighborhoods)
        self._flag_rows(find_unreached(graph.weights, codes[rows]), rows, points, codes)
        sample = points[rows].astype(np.float64)
        gamma = point_gamma(self.gamma, self.scale, reduction, points)
        kernel = landmark_map(sample, self.n_landmarks, gamma)
        deformed = deform_kernel(
            kernel, sample, graph, codes[rows], self.regularizer, self.smoothness, self.manifold_dim
        )
        self.smoothness_, self.n_iter_ = deformed.smoothness, 1  # the solution is direct
        labeled = codes != UNLABELED
        what = f"The features of {labeled.sum():,} labeled rows"
        require_memory(24 * labeled.sum() * len(kernel.landmarks), what, "Lower n_landmarks.")
        features = deformed.features.transform(points[labeled])
        coefficients, intercept = self._fit_labels(features, codes[labeled], deformed.alpha)
        self.margins_ = KernelMap(kernel.landmarks, gamma, deformed.features.weights @ coefficients)
        margins = self.margins_.transform(points)
        gain, self.intercept_ = self._balanced(margins, intercept)
        self.margins_.weights *= gain
        return margin_probabilities(gain * margins + self.intercept_)

    def _flag_rows(self, unreached: Mask, rows: Ints, points: Floats, codes: Ints) -> None:
        """Extend ``unreached`` from the rows of the graph to all, by their edges to those."""
        assert isinstance(self.linker_, NeighborLinker)
        self.reached_nodes_ = ~unreached
        self.unreached_ = np.zeros(len(codes), dtype=bool)
        self.unreached_[rows] = unreached
        others = np.setdiff1d(np.flatnonzero(codes == UNLABELED), rows, assume_unique=True)
        if len(others):
            links = self.linker_.neighborhoods.link(points[others], self.n_jobs)
            self.unreached_[others] = links @ self.reached_nodes_ == 0
        warn_unreached(self.unreached_, "unreached_")

    def _fit_labels(self, features: Floats, codes: Ints, alpha: float) -> tuple[Floats, Floats]:
        signs = 2 * one_hot(codes, len(self.classes_)) - 1
        return self._fit_linear(features, signs, self.alpha or alpha)

    def _balanced(self, margins: Floats, intercept: Floats) -> tuple[float, Floats]:
        """The gain for margins without their intercept, and the intercept that goes with it."""
        if not self.balance:
            return 1.0, intercept
        gain, offsets = contrast(margins + intercept, self.class_shares_)
        return gain, gain * intercept + offsets

    def _propagate(self, weights: sp.csr_array, codes: Ints) -> Floats:
        labeled = np.flatnonzero(codes != UNLABELED)
        what = f"The graph's kernel between {len(codes):,} rows and {len(labeled):,} labeled ones"
        require_memory(64 * len(codes) * len(labeled), what, "Use LabelSpreading.")
        matrix = laplacian(weights)
        degree = float(matrix.diagonal().mean()) or 1
        reach = 10 * len(codes) / len(labeled) / degree  # well past the next labeled row
        self.smoothness_ = reach if self.smoothness is None else self.smoothness
        matrix = sp.eye_array(len(codes), format="csr") + self.smoothness_ * matrix
        columns = self._solve(matrix, np.arange(len(codes))[:, None] == labeled).astype(np.float64)
        values, vectors = np.linalg.eigh(columns[labeled])
        roots = np.sqrt(np.maximum(values, 1e-6 * values[-1]))
        alpha = 0.3 * values.mean()
        coefficients, intercept = self._fit_labels(vectors * roots, codes[labeled], alpha)
        margins = columns @ (vectors / roots @ coefficients)
        gain, intercept = self._balanced(margins, intercept)
        return self._fill_faint(weights, margins, margin_probabilities(gain * margins + intercept))

    def _predict_proba(self, X: Matrix) -> Floats:
        if not isinstance(self.linker_, NeighborLinker):
            return super()._predict_proba(X)
        # One more output sums the kernel, which finds far rows without a neighbor search.
        weights = np.pad(self.margins_.weights, [(0, 0), (0, 1)], constant_values=1)
        points = self.linker_.reduction.transform(X)
        outputs = replace(self.margins_, weights=weights).transform(points)
        warn_unreached(outputs[:, -1] < 1e-12, "find_unreached(X)")
        return margin_probabilities(outputs[:, :-1] + self.intercept_)


class LapRLS(ManifoldClassifier):
    __doc__ = f"""Kernel ridge regression that is also smooth along the data's manifold.

    Laplacian regularized least squares (Belkin, Niyogi and Sindhwani, 2006), one class against the
    rest, through the deformed kernel. Unlike the methods that only propagate labels, it yields a
    function of the features, and falls back on the kernel alone where the graph does not help.
    {_PARAMETERS}
    Examples
    --------
    >>> X = [[0], [1], [2], [10], [11], [12]]
    >>> LapRLS().fit_predict(X, ["a", None, None, None, None, "b"]).tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """

    def _fit_linear(self, features: Floats, signs: Floats, alpha: float) -> tuple[Floats, Floats]:
        ridge = Ridge(alpha, fit_intercept=False, solver="cholesky").fit(features, signs)
        return ridge.coef_.T, np.zeros(signs.shape[1])


class LapSVM(ManifoldClassifier):
    __doc__ = f"""A support vector machine that is also smooth along the data's manifold.

    The Laplacian SVM (Belkin, Niyogi and Sindhwani, 2006), one class against the rest, through the
    deformed kernel. Its cost C is ``1 / (2 alpha)``. Beyond 3,000 labeled rows the hinge loss is
    squared, which a faster solver needs.
    {_PARAMETERS}
    Examples
    --------
    >>> X = [[0], [1], [2], [10], [11], [12]]
    >>> LapSVM().fit_predict(X, ["a", None, None, None, None, "b"]).tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """

    def _fit_linear(self, features: Floats, signs: Floats, alpha: float) -> tuple[Floats, Floats]:
        # The intercept is free, so centering and rescaling change only how well the solvers work.
        center = features.mean(axis=0)
        features = (features - center) / np.sqrt(2 * alpha)
        targets = signs.T[1:] if signs.shape[1] == 2 else signs.T
        if len(signs) > _MOST_SUPPORT:
            fits = [LinearSVC(dual=False).fit(features, target) for target in targets]
            coefficients = np.vstack([fit.coef_ for fit in fits])
        else:
            gram = features @ features.T
            fits = [SVC(kernel="precomputed").fit(gram, target) for target in targets]
            coefficients = np.vstack([fit.dual_coef_ @ features[fit.support_] for fit in fits])
        coefficients /= np.sqrt(2 * alpha)
        intercept = np.hstack([fit.intercept_ for fit in fits]) - coefficients @ center
        if len(targets) == 1:
            return np.vstack([-coefficients, coefficients]).T, np.r_[-intercept, intercept]
        return coefficients.T, intercept
