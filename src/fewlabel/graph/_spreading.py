"""Learning with local and global consistency."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core import Floats, Ints, fraction, normalize_rows, one_hot
from ..geometry import laplacian
from ._base import GRAPH_DOC, GraphClassifier


class LabelSpreading(GraphClassifier):
    __doc__ = f"""Let labels spread over the graph, fading with each edge (Zhou et al., 2004).

    It solves ``(I - alpha S) F = (1 - alpha) Y``, where S is the normalized adjacency matrix.
    Labeled rows are not held, so it tolerates wrong labels: ``label_distributions_`` shows where
    the graph contradicts one, though ``transduction_`` keeps it. Rows so far from every label that
    F is lost in the solver's error get the harmonic extension of the others.

    Parameters
    ----------
    alpha : float, default=0.8
        How much of a row's score comes from its neighbors. The paper uses 0.99.
    {GRAPH_DOC}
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
