"""Graph regularization under the 0-1 loss: a minimum cut."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from ..core import UNLABELED, Floats, Ints, Mask, one_hot, positive, progress
from ._base import GRAPH_DOC, GraphClassifier
from ._harmonic import sharpen


class GraphMincut(GraphClassifier):
    __doc__ = f"""Part the classes by cutting the least weight of edges (Blum and Chawla, 2001).

    The bare cut often just snips out the labeled rows of one class. So by default each row also
    pays for disagreeing with ``HarmonicFunction``, and the cut makes that labeling piecewise
    constant. With more than two classes each is cut from the rest, and a row that no class claims
    follows the harmonic function. A cut has no probabilities: its vote is averaged with that
    function's.

    Parameters
    ----------
    guidance : float, default=1.0
        A row's pull toward the harmonic function, as a multiple of its degree. The paper has 0.
    {GRAPH_DOC}
    Examples
    --------
    >>> X = [[0], [1], [2], [10], [11], [12]]
    >>> GraphMincut().fit_predict(X, ["a", None, None, None, None, "b"]).tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """

    _parameter_constraints = {"guidance": [positive(or_zero=True)]}

    def __init__(
        self,
        *,
        guidance: float = 1.0,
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
        self.guidance = guidance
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
        n_classes, free = len(self.classes_), codes == UNLABELED
        guide = sharpen(self._harmonic(weights, codes), codes)
        if not free.any():
            return guide
        # The labeled rows merge into the terminals, and leave only their pull on the others.
        edges = weights[free]
        contacts = edges @ one_hot(codes, n_classes)
        advice = self.guidance * edges.sum(axis=1)[:, None] * guide[free]
        among, claims = edges[:, free], np.zeros((free.sum(), n_classes))
        for code in progress(range(n_classes == 2, n_classes), "GraphMincut", self.verbose):
            rivals = np.delete(contacts, code, 1).sum(axis=1) + np.delete(advice, code, 1).max(
                axis=1
            )
            claims[:, code] = source_side(among, contacts[:, code] + advice[:, code] - rivals)
        if n_classes == 2:
            claims[:, 0] = 1 - claims[:, 1]
        guide[free] = claims + 0.9 * guide[free]
        return guide


def source_side(weights: sp.csr_array, pull: Floats) -> Mask:
    """The smallest source side of a minimum cut; a positive pull is an edge from the source."""
    n = len(pull)
    source, sink = n, n + 1
    # scipy takes 32-bit integers, and a residual capacity can be twice the given one.
    unit = max(np.abs(pull).max(), weights.data.max(initial=0), 1e-300) / 2**29
    edges, rows = weights.tocoo(), np.arange(n)
    tails = np.r_[edges.row, np.where(pull > 0, source, rows)].astype(np.int32)
    heads = np.r_[edges.col, np.where(pull > 0, rows, sink)].astype(np.int32)
    capacities = np.rint(np.r_[edges.data, np.abs(pull)] / unit).astype(np.int32)
    network = sp.csr_array((capacities, (tails, heads)), shape=(n + 2, n + 2))
    residual = network - maximum_flow(network, source, sink).flow
    residual.eliminate_zeros()
    side = np.zeros(n + 2, dtype=bool)
    side[breadth_first_order(residual, source, return_predecessors=False)] = True
    return side[:n]
