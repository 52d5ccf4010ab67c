"""The semi-supervised support vector machine."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.linalg import solve_triangular
from scipy.special import softmax
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from ..core import (
    UNLABELED,
    Floats,
    History,
    Ints,
    Matrix,
    SemiSupervisedClassifier,
    StrOptions,
    Table,
    class_shares,
    count,
    positive,
    progress,
    require_memory,
    scale_columns,
)
from ..geometry import KernelMap, fit_reduction, landmark_map, pool_units, row_blocks, sample_rows
from ._low_density import LowDensityObjective

_WIDEST_FOR_RBF = 200
# The variance that the leading components gain, as a share of the total.
_EMPHASIS = 0.5
_FEW_ROWS = 1000
_FIRST_STAGE = 1 / 256
_PRIOR_LABELS = 2
# A row on the margin of two classes gets a probability of 0.88.
_SHARPNESS = 2


class S3VM(SemiSupervisedClassifier):
    """A support vector machine whose boundary also keeps away from the unlabeled rows.

    It helps when the classes are clusters with a gap between them, as topics of texts are. It hurts
    when the widest gap runs through a class, or when the labels misstate the class shares.

    The unlabeled rows' loss is not convex, so its weight is raised in stages, starting from the
    supervised solution. A balance constraint keeps those rows from all falling into one class: the
    mean score of each class over all rows is held at that class's share.

    Parameters
    ----------
    C : float, default=10.0
        The cost of a labeled row inside the margin.
    unlabeled_weight : float, default=1.0
        What all unlabeled rows together weigh in the last stage, as a multiple of all labeled ones.
        With 0 they only set the intercept.
    kernel : {"auto", "linear", "rbf"}, default="auto"
        ``"rbf"`` is approximated by Nystroem features, of the top 200 principal components if X is
        wider. ``"auto"`` is linear above 200 columns, where the approximation loses too much.
    gamma : float, default=None
        The RBF kernel's inverse squared width, on the columns as ``scale`` leaves them. By default
        one over their total variance.
    n_landmarks : int, default=300
        The rows from which the RBF kernel is approximated.
    n_components : int, default=30
        With the linear kernel on over 200 columns, weights along this many top principal components
        are penalized less. With 0 all are alike, and the model can fit each text by its rare words.
    shares : dict, default=None
        The share of each class among the unlabeled rows, if known. By default that among the
        labels, after adding two to each count.
    scale : bool, default=True
        Whether to free the columns of their units, and give the features a total variance of 1.
        With the linear kernel, over 200 mostly-zero columns are taken for words: they keep their
        relative weights, such as tf-idf gave them, up to ten times the typical one's.
    n_stages : int, default=5
        Stages in which the unlabeled weight grows geometrically from 1/256 of its last value.
    max_iter : int, default=20
        The most L-BFGS steps in a stage.
    tol : float, default=1e-4
        A stage ends when a step lowers the objective by less than this share.
    pool_size : int or None, default=50_000
        The most unlabeled rows that take part in the fit; None for all. All are predicted.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes.
    transduction_ : ndarray of shape (n_samples,)
        The given or predicted label of each row.
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        A softmax of the scores. It ranks rows, but is not calibrated.
    coef_ : ndarray of shape (n_classes, n_features)
        With the linear kernel, each class's weights, in the units of X.
    intercept_ : ndarray of shape (n_classes,)
        What is added to each class's score.
    reduction_, expansion_ : Reduction, KernelMap
        With the RBF kernel, the maps from rows to points and from points to scores.
    history_ : History
        The ``unlabeled_weight`` and final ``objective`` of each stage; the first is supervised.
    n_iter_ : int
        The number of those stages.

    Notes
    -----
    On two classes the objective is Chapelle and Zien's, with a squared hinge loss and
    ``exp(-3 f²)`` on the unlabeled rows. Its form for more classes is our own: one joint model,
    in which f is the gap between a row's two highest scores. So is ``n_components``.

    References
    ----------
    Chapelle and Zien (2005). Semi-supervised classification by low density separation. AISTATS.

    Examples
    --------
    >>> X = [[0.0], [1.0], [2.0], [3.0], [4.0], [9.0], [10.0], [11.0], [12.0], [13.0]]
    >>> y = ["a", None, None, None, None, "b", None, None, None, None]
    >>> "".join(S3VM().fit_predict(X, y))
    'aaaaabbbbb'
    """

    _parameter_constraints: dict[str, list[Any]] = {
        "C": [positive()],
        "unlabeled_weight": [positive(or_zero=True)],
        "kernel": [StrOptions({"auto", "linear", "rbf"})],
        "gamma": [positive(), None],
        "n_landmarks": [count()],
        "n_components": [count(0)],
        "shares": [Mapping, None],
        "scale": ["boolean"],
        "n_stages": [count()],
        "max_iter": [count()],
        "tol": [positive(or_zero=True)],
        "pool_size": [count(), None],
    }

    def __init__(
        self,
        *,
        C: float = 10.0,
        unlabeled_weight: float = 1.0,
        kernel: str = "auto",
        gamma: float | None = None,
        n_landmarks: int = 300,
        n_components: int = 30,
        shares: Mapping[Any, float] | None = None,
        scale: bool = True,
        n_stages: int = 5,
        max_iter: int = 20,
        tol: float = 1e-4,
        pool_size: int | None = 50_000,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.unlabeled_weight = unlabeled_weight
        self.kernel = kernel
        self.gamma = gamma
        self.n_landmarks = n_landmarks
        self.n_components = n_components
        self.shares = shares
        self.scale = scale
        self.n_stages = n_stages
        self.max_iter = max_iter
        self.tol = tol
        self.pool_size = pool_size
        self.verbose = verbose

    def decision_function(self, X: Table) -> Floats:
        """Score new rows.

        Parameters
        ----------
        X : array-like, sparse matrix or frame of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_samples, n_classes) or (n_samples,)
            Each class's score; for two classes, the second's less the first's. A difference of 1
            is the margin.
        """
        scores = self._scores(self._check_new_rows(X))
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _fit(self, X: Matrix, codes: Ints) -> Floats:
        labeled, unlabeled = np.flatnonzero(codes != UNLABELED), np.flatnonzero(codes == UNLABELED)
        rows = np.r_[labeled, sample_rows(unlabeled, self.pool_size or len(codes))]
        narrow = X.shape[1] <= _WIDEST_FOR_RBF
        is_rbf = self.kernel == "rbf" or (self.kernel == "auto" and narrow)
        (self._fit_rbf if is_rbf else self._fit_linear)(X[rows], codes[labeled])
        return self._predict_proba(X)

    def _fit_linear(self, X: Matrix, codes: Ints) -> None:
        columns = fit_reduction(X, None)
        columns.scales = pool_units(X, columns.scales) if self.scale else np.ones(X.shape[1])
        if sp.issparse(X):
            # The solver's time grows with the columns, and most of a hashed text's are empty.
            used, origin = np.union1d(X.indices, [0]), np.zeros(X.shape[1])
            features = scale_columns(X, columns.scales)[:, used].astype(np.float32)
        else:
            used, origin = np.arange(X.shape[1]), columns.center
            features = columns.transform(X)
        n_components = self.n_components if X.shape[1] > _WIDEST_FOR_RBF else 0
        if features.shape[0] <= min(_FEW_ROWS, len(used) / 2):
            # The weights lie in the span of the rows, which has far fewer dimensions.
            root = _gram_root(features)
            weights, intercept = self._anneal(root.astype(np.float32), codes, n_components)
            weights = features.T @ solve_triangular(root, weights, trans="T", lower=True)
        else:
            weights, intercept = self._anneal(features, codes, n_components)
        self.coef_ = np.zeros((len(self.classes_), X.shape[1]))
        self.coef_[:, used] = weights.T / columns.scales[used]
        self.intercept_ = intercept - self.coef_ @ origin

    def _fit_rbf(self, X: Matrix, codes: Ints) -> None:
        n_landmarks = min(self.n_landmarks, X.shape[0])
        require_memory(
            4 * n_landmarks * (X.shape[0] + 8 * n_landmarks),
            f"A kernel of {X.shape[0]:,} rows and {n_landmarks:,} landmarks",
            "Lower n_landmarks or pool_size.",
        )
        self.reduction_ = fit_reduction(X, _WIDEST_FOR_RBF, self.scale)
        points = self.reduction_.transform(X)
        gamma = self.gamma
        if gamma and not self.scale:
            gamma *= self.reduction_.scales[0] ** 2  # the points have one unit for all columns
        kernel = landmark_map(points, n_landmarks, gamma)
        weights, self.intercept_ = self._anneal(kernel.transform(points), codes, 0)
        expansion = (kernel.weights @ weights).astype(np.float64)
        self.expansion_ = KernelMap(kernel.landmarks, kernel.gamma, expansion)

    def _anneal(self, features: Matrix, codes: Ints, n_components: int) -> tuple[Floats, Floats]:
        """Weights and intercept for features whose labeled rows come first. They are rescaled."""
        n_unlabeled = features.shape[0] - len(codes)
        unit = _spread(features) if self.scale else 1.0
        features /= unit
        # Over all rows: a handful of unlabeled ones need not have the shares at all.
        counts = np.bincount(codes) + n_unlabeled * self._shares(codes)
        center, stretch = _mean(features).astype(np.float32), _stretch(features, n_components)
        objective = LowDensityObjective(
            features, codes, center, counts / counts.sum(), self.C, stretch
        )
        stages = [0.0]
        self.history_ = History(stop_reason="no unlabeled row has any weight")
        if n_unlabeled and self.unlabeled_weight:
            parts = np.geomspace(1, _FIRST_STAGE, self.n_stages)[::-1]
            stages += (self.unlabeled_weight * parts).tolist()
            self.history_.stop_reason = "the unlabeled rows reached their full weight"
        variables = np.zeros(objective.n_variables)
        for weight in progress(stages, type(self).__name__, self.verbose):
            cost = weight * self.C * len(codes) / max(n_unlabeled, 1)
            variables, value = objective.minimize(variables, cost, self.max_iter, self.tol)
            self.history_.record(unlabeled_weight=weight, objective=value)
        self.n_iter_ = len(stages)
        weights, intercept = objective.model(variables)
        return weights / unit, intercept

    def _shares(self, codes: Ints) -> Floats:
        if self.shares is None:
            return class_shares(codes, len(self.classes_), _PRIOR_LABELS)
        classes = self.classes_.tolist()
        shares = np.array([self.shares.get(label, np.nan) for label in classes], dtype=float)
        if len(self.shares) != len(classes) or not (np.isfinite(shares) & (shares > 0)).all():
            raise ValueError(f"shares needs one positive number for each of the classes {classes}.")
        return shares / shares.sum()

    def _scores(self, X: Matrix) -> Floats:
        if hasattr(self, "expansion_"):
            return self.expansion_.transform(self.reduction_.transform(X)) + self.intercept_
        if sp.issparse(X):
            return X @ self.coef_.T + self.intercept_
        # In blocks, since float32 rows are widened first.
        return (
            np.vstack([X[rows] @ self.coef_.T for rows in row_blocks(*X.shape)]) + self.intercept_
        )

    def _predict_proba(self, X: Matrix) -> Floats:
        return softmax(_SHARPNESS * self._scores(X), axis=1)


def _gram_root(features: Matrix) -> Floats:
    """A triangular matrix whose rows have the inner products of the given ones."""
    precise = features.astype(np.float64)
    gram = safe_sparse_dot(precise, precise.T, dense_output=True)
    ridge = 1e-7 * gram.diagonal().mean() or 1.0  # for equal rows
    return np.linalg.cholesky(gram + ridge * np.eye(len(gram)))


def _stretch(features: Matrix, n_components: int) -> Floats:
    """The S for which ``features (I + S Sᵀ)`` varies more along the top principal axes."""
    axes = fit_reduction(features, n_components, scale=False).axes if n_components else None
    if axes is None:
        return np.empty((features.shape[1], 0), dtype=features.dtype)
    share = (_spread(features @ axes) / _spread(features)) ** 2
    return axes * float(np.sqrt(np.sqrt(1 + _EMPHASIS / share) - 1))


def _mean(features: Matrix) -> Floats:
    return np.asarray(features.sum(axis=0, dtype=np.float64)).ravel() / features.shape[0]


def _spread(features: Matrix) -> float:
    """The root of the total variance, or 1 if that is lost in rounding."""
    mean, square = _mean(features), row_norms(features, squared=True).mean(dtype=np.float64)
    variance = square - mean @ mean
    return float(np.sqrt(variance)) if variance > 1e-6 * square else 1.0
