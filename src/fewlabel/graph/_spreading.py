"""Learning with local and global consistency."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core import Floats, Ints, fraction, normalize_rows, one_hot
from ..geometry import laplacian
from ._base import GraphClassifier


class LabelSpreading(GraphClassifier):
    """Let labels spread over the graph, fading with each edge (Zhou et al., 2004).

    It solves ``(I - alpha S) F = (1 - alpha) Y``, where S is the normalized adjacency matrix.
    Labeled rows are not held, so it tolerates wrong labels: ``label_distributions_`` shows where
    the graph contradicts one, though ``transduction_`` keeps it. Rows so far from every label that
    F is lost in the solver's error get the harmonic extension of the others.

    Parameters
    ----------
    alpha : float, default=0.8
        How much of a row's score comes from its neighbors. The paper uses 0.99.
    affinity : {"knn", "rbf", "precomputed"} or callable, default="knn"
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
    tol : float, default=1e-4
        The fraction to which the solver's residual must fall.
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

    Examples
    --------
    >>> X = [[0], [1], [2], [10], [11], [12]]
    >>> LabelSpreading().fit_predict(X, ["a", None, None, None, None, "b"]).tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """

    _parameter_constraints = {"alpha": [fraction("neither")]}
    _clamps_distributions = False

    def __init__(
        self,
        *,
        alpha: float = 0.8,
        affinity: Any = "knn",
        n_neighbors: int = 10,
        gamma: float | None = None,
        n_components: int | None = 50,
        scale: bool = True,
        tol: float = 1e-4,
        max_iter: int = 1000,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.alpha = alpha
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
        # I - alpha S is this matrix, but for factors by row that the probabilities do not show.
        matrix = laplacian(weights, shift=(1 - self.alpha) / self.alpha)
        given, roots = one_hot(codes, len(self.classes_)), np.sqrt(matrix.diagonal())[:, None]
        scores = np.where(roots > 0, np.maximum(self._solve(matrix, roots * given), 0), given)
        return self._fill_faint(weights, scores, normalize_rows(scores))
