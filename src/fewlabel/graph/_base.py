"""What graph methods share: the graph, rows that no label reaches, and new rows."""

import warnings
from abc import abstractmethod
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags

from ..core import (
    UNLABELED,
    Floats,
    History,
    Ints,
    Mask,
    Matrix,
    SemiSupervisedClassifier,
    StrOptions,
    Table,
    check_matrix,
    class_shares,
    count,
    normalize_rows,
    one_hot,
    positive,
)
from ..geometry import fit_reduction, laplacian, neighbor_graph, solve
from ._affinity import (
    FunctionLinker,
    GivenLinker,
    KernelLinker,
    Linker,
    NeighborLinker,
    point_gamma,
    undirected,
)

# A graph of so few rows is solved to full precision, which costs next to nothing.
_TINY_GRAPH = 200
# A score below this many times tol times the typical one may be all solver error.
_NOISE_FACTOR = 30

# The parameters and attributes that the propagating methods share, for their docstrings.
GRAPH_DOC = """affinity : {"knn", "rbf", "precomputed"} or callable, default="knn"
        The graph: nearest neighbors; the RBF kernel between all pairs; X itself, a dense or sparse
        adjacency matrix; or a function of two sets of rows that returns one.
    n_neighbors : int, default=10
        Neighbors of each row, for "knn".
    gamma : float, default=None
        The inverse squared width, for "rbf"; by default 10 over the total variance.
    n_components : int or None, default=50
        Distances are taken among this many principal components; None keeps every column.
    scale : bool, default=True
        Whether to free the columns of their units first.
    tol : float
        The fraction to which the solver's residual must fall. A graph of up to 200 rows, or one
        with some very feeble edges, is solved to 1e-10.
    max_iter : int, default=1000
        The most steps of the solver.
    n_jobs : int, default=None
        Threads for the neighbor search.
    verbose : bool, default=False
        Whether to show the solver's progress.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes.
    transduction_, label_distributions_ : ndarray
        The class of each training row, and its probabilities.
    unreached_ : ndarray of shape (n_samples,)
        True for rows with no path to a label. They copy the nearest row that has one, or take the
        class shares if the graph is not "knn".
    history_ : History
        The solver's residual at each step, and why it stopped.
"""


class UnreachedWarning(UserWarning):
    """Some rows have no path to a label, so their class is a guess."""


class PointClassifier(SemiSupervisedClassifier):
    """Base of the methods that measure distances among the top components of X."""

    _parameter_constraints: dict[str, list[Any]] = {
        "n_components": [count(), None],
        "scale": ["boolean"],
    }

    affinity: Any
    n_components: int | None
    scale: bool
    n_jobs: int | None

    def _check_X(self, X: Table, *, reset: bool) -> Matrix:
        # Dense bytes are converted a block at a time: as float64, images take eight times the room.
        dtypes = [np.float64, np.float32] + [np.uint8] * (not sp.issparse(X))
        return check_matrix(self, X, reset=reset, dtype=dtypes)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.affinity == "precomputed"
        return tags


class GraphClassifier(PointClassifier):
    """Base of the methods that carry labels along edges. A method supplies ``_propagate``."""

    _parameter_constraints: dict[str, list[Any]] = {
        "affinity": [StrOptions({"knn", "rbf", "precomputed"}), callable],
        "n_neighbors": [count()],
        "gamma": [positive(), None],
        "tol": [positive()],
        "max_iter": [count()],
    }

    n_neighbors: int
    gamma: float | None
    tol: float = 1e-4
    max_iter: int = 1000
    verbose: bool | int = False
    linker_: Linker

    def find_unreached(self, X: Table) -> Mask:
        """Mark the new rows that have no edge to a row which a label reaches.

        Parameters
        ----------
        X : array-like, sparse matrix or frame of shape (n_samples, n_features)
            Rows as for ``predict``.

        Returns
        -------
        ndarray of shape (n_samples,)
            True where the prediction is only a guess.
        """
        X = self._check_new_rows(X)
        return self.linker_.link(X, self.n_jobs) @ self.reached_nodes_ == 0

    @abstractmethod
    def _propagate(self, weights: sp.csr_array, codes: Ints) -> Floats:
        """Return class probabilities, on a graph in which every component holds a label."""

    def _fit(self, X: Matrix, codes: Ints) -> Floats:
        self.history_ = History()
        self.class_shares_ = class_shares(codes, len(self.classes_), smoothing=1)
        weights = self._build_graph(X)
        self.tol_ = self.tol
        if len(codes) <= _TINY_GRAPH or _has_feeble_edges(weights):
            weights, self.tol_ = weights.astype(np.float64), min(self.tol, 1e-10)
        self.unreached_ = find_unreached(weights, codes)
        self.reached_nodes_ = reached = ~self.unreached_
        warn_unreached(self.unreached_, "unreached_")
        if self.unreached_.any():
            distributions = np.tile(self.class_shares_, (len(codes), 1))
            distributions[reached] = self._propagate(weights[reached][:, reached], codes[reached])
            if isinstance(self.linker_, NeighborLinker):
                distributions[~reached] = distributions[self.linker_.nearest(X[~reached], reached)]
        else:
            distributions = self._propagate(weights, codes).astype(np.float64)
        self.n_iter_ = len(self.history_)
        return normalize_rows(distributions)

    def _build_graph(self, X: Matrix) -> sp.csr_array:
        if self.affinity == "precomputed":
            self.linker_ = GivenLinker()
        elif callable(self.affinity):
            self.linker_ = FunctionLinker(self.affinity, X.astype(np.float64))
        else:
            reduction = fit_reduction(X, self.n_components, self.scale)
            points = reduction.transform(X)
            if self.affinity == "knn":
                graph = neighbor_graph(points, self.n_neighbors, self.n_jobs)
                self.linker_ = NeighborLinker(reduction, graph.neighborhoods)
                return graph.weights
            gamma = point_gamma(self.gamma, self.scale, reduction, points)
            # By default as narrow as a neighborhood: a wide kernel links everything alike.
            self.linker_ = KernelLinker(reduction, points, gamma * (1 if self.gamma else 10))
        return undirected(self.linker_.link(X, self.n_jobs))

    def _predict_proba(self, X: Matrix) -> Floats:
        links = self.linker_.link(X, self.n_jobs)
        warn_unreached(links @ self.reached_nodes_ == 0, "find_unreached(X)")
        scores = links @ self.label_distributions_
        alone = np.diff(links.indptr) == 0
        if alone.any() and isinstance(self.linker_, NeighborLinker):
            scores[alone] = self.label_distributions_[self.linker_.nearest(X[alone])]
        return normalize_rows(scores, self.class_shares_)

    def _solve(self, matrix: sp.csr_array, targets: Floats, free: Mask | None = None) -> Floats:
        history, title = History(), type(self).__name__ * bool(self.verbose)
        targets = targets.astype(np.float64 if self.tol_ < 1e-5 else matrix.dtype)
        solution = solve(matrix, targets, free, self.tol_, self.max_iter, history, title)
        self.history_.rounds += history.rounds
        if len(self.history_) == len(history) or history.stop_reason != "converged":
            self.history_.stop_reason = history.stop_reason
        if history.stop_reason != "converged":
            message = f"The solver stopped early, at max_iter={self.max_iter}. Raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return solution

    def _harmonic(self, weights: sp.csr_array, codes: Ints) -> Floats:
        """Hold the labeled rows, and make each other row the weighted mean of its neighbors."""
        free, even = (codes == UNLABELED)[:, None], 1 / len(self.classes_)
        # Starting from even odds keeps the solver's error from favoring a class.
        given = np.where(free, 0, one_hot(codes, len(self.classes_))[:, 1:] - even)
        values = even + given + self._solve(laplacian(weights), weights @ given, free)
        # Rows sum to 1, so one class comes free.
        return np.maximum(np.c_[1 - values.sum(axis=1), values], 0)

    def _fill_faint(self, weights: sp.csr_array, scores: Floats, probabilities: Floats) -> Floats:
        """Where scores have decayed into the solver's error, extend the labels from around."""
        sizes = np.sqrt(np.einsum("ij,ij->i", scores, scores))
        faint = sizes < _NOISE_FACTOR * self.tol_ * np.sqrt(np.mean(sizes**2))
        if faint.any():
            codes = np.where(faint, UNLABELED, probabilities.argmax(axis=1))
            faint &= ~find_unreached(weights, codes)
            codes = np.where(faint, UNLABELED, probabilities.argmax(axis=1))
            probabilities[faint] = self._harmonic(weights, codes)[faint]
        return probabilities


def _has_feeble_edges(weights: sp.csr_array) -> bool:
    """Whether a loose tolerance could hide all that passes along some edges."""
    return bool(weights.nnz and weights.data.min() < 1e-4 * weights.data.max())


def components(weights: sp.csr_array) -> Ints:
    """Number the connected parts of a symmetric graph."""
    # On a symmetric graph the strong parts are the same, and finding them needs no transpose.
    return connected_components(weights, connection="strong")[1]


def find_unreached(weights: sp.csr_array, codes: Ints) -> Mask:
    """Mark the rows whose part of the graph holds no label."""
    parts = components(weights)
    return np.bincount(parts, weights=codes != UNLABELED)[parts] == 0


def warn_unreached(unreached: Mask, where: str) -> None:
    """Tell the user of rows whose class is a guess."""
    if unreached.any():
        warnings.warn(
            f"No label reaches {unreached.sum():,} of {len(unreached):,} rows, so their class is a "
            f"guess; {where} marks them. Label some of them, or raise n_neighbors.",
            UnreachedWarning,
            stacklevel=4,
        )
