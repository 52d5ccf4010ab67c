"""A mixture of Gaussians with EM."""

from typing import Any

import numpy as np
from scipy.cluster.vq import vq
from sklearn.cluster import kmeans_plusplus

from ..core import Floats, Ints, Matrix, Seed, StrOptions, count, positive, require_memory
from ..geometry import fit_reduction
from ._em import MixtureClassifier

# Keeps a covariance invertible where a column is constant and nothing is shrunk.
_JITTER = 1e-6


class GaussianMixtureEM(MixtureClassifier):
    """Gaussian clusters, one or more a class, fitted to labeled and unlabeled rows by EM.

    It helps most where each class is a compact cloud, or a few. Where the clouds are not the
    classes, unlabeled rows pull the model away from the labels; the defaults limit that by their
    weight and by holding the class shares.

    Columns are standardized first. The textbook procedure is ``shrinkage=0, n_dimensions=None,
    unlabeled_weight=1, class_shares="free"``. It is reconstructed from accounts of the papers, and
    starts from covariances that lie halfway between each class's own and their mean.

    Parameters
    ----------
    n_components : int or dict, default=1
        Gaussians a class, or a dict from class to their number. A class has no more of them than
        distinct labeled rows.
    covariance_type : {"full", "tied", "diag", "spherical"}, default="full"
        A matrix for each Gaussian; one matrix for all; a variance for each Gaussian and
        dimension; or one variance for each Gaussian.
    shrinkage : float, default=0.25
        Pulls each covariance toward a sphere, by adding this share of the data's mean variance to
        its diagonal. The model is that of the rows blurred by noise of that variance.
    n_dimensions : int or None, default=30
        A wider X is reduced to this many principal components, without being made dense. None
        keeps every column, in dense form.
    unlabeled_weight : float or "auto", default="auto"
        What an unlabeled row counts for, from 0 (discriminant analysis) to 1 (a labeled row).
        With "auto" they together count for at most as much as the labeled rows.
    class_shares : {"auto", "labeled", "free"} or dict, default="auto"
        The share of the unlabeled rows that each class is held to: estimated from labeled and
        unlabeled rows; as among the labels; not held, as in plain EM; or a dict by class.
    max_iter : int, default=30
        The most rounds of EM.
    tol : float, default=1e-3
        EM stops when a round raises the objective by no more than this for each row.
    random_state : int, RandomState or None, default=None
        Chooses where several Gaussians of a class start.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes.
    transduction_ : ndarray of shape (n_samples,)
        The given or predicted label of each training row.
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        Their class probabilities.
    reduction_ : Reduction
        Its ``transform`` takes rows to the space in which the Gaussians lie.
    component_classes_, weights_ : ndarray of shape (n_all_components,)
        Each Gaussian's index into ``classes_``, and its prior probability.
    means_ : ndarray of shape (n_all_components, n_dimensions)
        Their centers.
    covariances_, whitenings_ : ndarray
        A matrix for each Gaussian ("full"), a stack of one ("tied"), or a diagonal for each; and
        the inverses of their Cholesky factors.
    class_offsets_ : ndarray of shape (n_classes,)
        What is added to each class's log probability to hold the shares.
    added_variance_, unlabeled_weight_ : float
        The shrinkage, as a variance, and the weight in use.
    history_ : History
        The ``objective`` of each round: the log posterior, divided by the rows' total weight.
    n_iter_ : int
        The number of rounds.

    References
    ----------
    Miller and Uyar (1997). A mixture of experts classifier with learning based on both labelled
    and unlabelled data. NIPS 9.

    Examples
    --------
    >>> X = [[0.0], [0.5], [1.0], [9.0], [9.5], [10.0]]
    >>> GaussianMixtureEM().fit_predict(X, ["low", None, None, None, None, "high"]).tolist()
    ['low', 'low', 'low', 'high', 'high', 'high']
    """

    _parameter_constraints = {
        "covariance_type": [StrOptions({"full", "tied", "diag", "spherical"})],
        "shrinkage": [positive(or_zero=True)],
        "n_dimensions": [count(), None],
    }

    def __init__(
        self,
        n_components: int | dict[Any, int] = 1,
        *,
        covariance_type: str = "full",
        shrinkage: float = 0.25,
        n_dimensions: int | None = 30,
        unlabeled_weight: float | str = "auto",
        class_shares: str | dict[Any, float] = "auto",
        max_iter: int = 30,
        tol: float = 1e-3,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.shrinkage = shrinkage
        self.n_dimensions = n_dimensions
        self.unlabeled_weight = unlabeled_weight
        self.class_shares = class_shares
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def _learn_features(self, X: Matrix, rng: np.random.RandomState) -> Floats:
        width = min(X.shape[1], self.n_dimensions or X.shape[1])
        n_matrices = {"full": len(self.classes_), "tied": 1}.get(self.covariance_type, 0)
        require_memory(
            8 * width * (3 * X.shape[0] + 5 * n_matrices * width),
            f"A Gaussian mixture in {width:,} dimensions",
            "Lower n_dimensions.",
        )
        self.reduction_ = fit_reduction(X, self.n_dimensions)
        Z = self._features(X)
        self.added_variance_ = (self.shrinkage + _JITTER) * (float(Z.var(axis=0).mean()) or 1.0)
        return Z

    def _features(self, X: Matrix) -> Floats:
        return self.reduction_.transform(X).astype(np.float64)

    def _deal(self, Z: Floats, n_components: int, rng: np.random.RandomState) -> Ints:
        return vq(Z, kmeans_plusplus(Z, n_components, random_state=rng)[0])[0]

    def _moments(self, Z: Floats, responsibilities: Floats) -> tuple[Floats, ...]:
        if self.covariance_type == "full":
            squares = np.array([_weighted_gram(Z, weights) for weights in responsibilities])
        elif self.covariance_type == "tied":
            squares = _weighted_gram(Z, responsibilities.sum(axis=0))[None]
        else:
            squares = responsibilities @ np.square(Z)
        return responsibilities @ Z, squares

    def _estimate(self, masses: Floats, *moments: Floats) -> float:
        sums, squares = moments
        masses = masses[:, None] + 1e-12  # a component can lose all its rows
        self.means_ = sums / masses
        width = sums.shape[1]
        identity = np.eye(width) if squares.ndim == 3 else np.ones(width)
        if self.covariance_type == "full":
            scatter, masses = squares - sums[:, :, None] * self.means_[:, None], masses[:, None]
        elif self.covariance_type == "tied":
            scatter, masses = squares - sums.T @ self.means_, masses.sum()
        elif self.covariance_type == "diag":
            scatter = squares - sums * self.means_
        else:
            scatter = (squares - sums * self.means_).mean(axis=1, keepdims=True)
        self._set_covariances(scatter / masses + self.added_variance_ * identity)
        return 0.0

    def _initialize(self, Z: Floats, responsibilities: Floats) -> float:
        # From a few rows each, the class with the most labels would look widest and take all.
        super()._initialize(Z, responsibilities)
        self._set_covariances((self.covariances_ + self.covariances_.mean(axis=0)) / 2)
        return 0.0

    def _set_covariances(self, covariances: Floats) -> None:
        self.covariances_: Floats = covariances
        if covariances.ndim == 3:
            self.whitenings_ = np.linalg.inv(np.linalg.cholesky(covariances))
        else:
            self.whitenings_ = covariances**-0.5

    def _log_densities(self, Z: Floats) -> Floats:
        means, whitenings = self.means_, self.whitenings_
        if self.covariance_type == "full":
            pairs = zip(means, whitenings, strict=True)
            distances = np.array([_squared_norms((Z - mean) @ white.T) for mean, white in pairs])
        else:
            if self.covariance_type == "tied":
                pulls = means @ whitenings[0].T @ whitenings[0]
                lengths = _squared_norms(Z @ whitenings[0].T)
            else:
                pulls = means / self.covariances_
                lengths = (1 / self.covariances_) @ np.square(Z).T
            distances = lengths - 2 * pulls @ Z.T + (pulls * means).sum(axis=1, keepdims=True)
        return self._log_constants()[:, None] - distances / 2

    def _log_constants(self) -> Floats:
        whitenings = self.whitenings_
        diagonals = whitenings.diagonal(axis1=1, axis2=2) if whitenings.ndim == 3 else whitenings
        # The mean squared distance that noise of the added variance would add to any row. With
        # it, the shrunk covariances maximize the objective, which therefore never falls.
        blur = self.added_variance_ * _squared_norms(whitenings.reshape(len(whitenings), -1))
        return np.log(diagonals / np.sqrt(2 * np.pi)).sum(axis=1) - blur / 2


def _squared_norms(Z: Floats) -> Floats:
    return np.einsum("ij,ij->i", Z, Z)


def _weighted_gram(Z: Floats, weights: Floats) -> Floats:
    scaled = Z * np.sqrt(weights)[:, None]
    return scaled.T @ scaled
