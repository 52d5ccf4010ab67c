"""Harmonic functions, with class mass normalization."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.special import softmax

from ..core import UNLABELED, Floats, Ints, StrOptions, class_shares, normalize_rows
from ._base import GRAPH_DOC, GraphClassifier


class HarmonicFunction(GraphClassifier):
    __doc__ = f"""Give each unlabeled row the weighted mean of its neighbors' class probabilities.

    These are the chances that a random walk from the row meets each class first (Zhu, Ghahramani
    and Lafferty, 2003). It helps when classes are clusters or manifolds with little between them.
    With very few labels the function is nearly flat, and one class takes all rows unless
    ``class_mass`` corrects it.

    Parameters
    ----------
    class_mass : {{"sharpened", "paper"}} or None, default="sharpened"
        "paper" scales each class so that its mass on the unlabeled rows is its share of the labels,
        plus one each. That lets the commonest class take all of a flat function. "sharpened" is our
        variant: it takes the mass over all rows, adds five to each count, and first raises a
        flat function to a power.
    {GRAPH_DOC}
    Examples
    --------
    >>> X = [[0], [1], [2], [10], [11], [12]]
    >>> HarmonicFunction().fit_predict(X, ["a", None, None, None, None, "b"]).tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """

    _parameter_constraints = {"class_mass": [StrOptions({"sharpened", "paper"}), None]}

    def __init__(
        self,
        *,
        class_mass: str | None = "sharpened",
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
        self.class_mass = class_mass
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
        values, unlabeled = self._harmonic(weights, codes), codes == UNLABELED
        if self.class_mass == "sharpened":
            return sharpen(values, codes)
        if self.class_mass == "paper":
            masses = values[unlabeled].sum(axis=0)
            values[unlabeled] *= self.class_shares_ / np.where(masses > 0, masses, np.inf)
        return values


def sharpen(values: Floats, codes: Ints) -> Floats:
    """Class mass normalization, with the ratios to each class's mean raised to a power if flat."""
    unlabeled, n_classes = codes == UNLABELED, values.shape[1]
    if not unlabeled.any():
        return values
    ratios = values / values.mean(axis=0, dtype=np.float64)
    shares = class_shares(codes, n_classes, smoothing=5)
    spread = np.sqrt(np.mean((ratios[unlabeled] - 1) ** 2) / (n_classes - 1))  # 1 for 0s and 1s
    # A few rows can lie near the mean by chance; only many make a function flat.
    power = 2 / (spread + 2 / unlabeled.sum()) - 3
    if power <= 1:
        return normalize_rows(ratios * shares)
    return softmax(power * np.log(np.maximum(ratios, 1e-30)) + np.log(shares), axis=1)
