"""Learners that differ by the manifold along which they are smooth."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from ..core import (
    UNLABELED,
    Floats,
    Ints,
    Matrix,
    Seed,
    StrOptions,
    Table,
    check_matrix,
    count,
    one_hot,
    positive,
)
from ..geometry import (
    KernelMap,
    Reduction,
    deform_kernel,
    fit_reduction,
    landmark_map,
    manifold_rows,
    margin_probabilities,
    neighbor_graph,
    row_blocks,
)
from ..views import VIEWS, View, take_view
from ._classroom import Classroom, Teaching
from ._combine import average
from ._guards import deferring_to_labels
from ._learner import Learner
from ._on_views import ViewClassifier
from ._settings import PER_CLASS, SAFEGUARD, is_guarded, read_per_class
from ._surest import share_surest


@dataclass
class Manifold:
    """The way from X to one learner's features: those of a deformed kernel on one view."""

    view: View
    regularizer: str
    smoothness: float
    reduction: Reduction
    kernel: KernelMap

    def features(self, X: Matrix) -> Floats:
        return self.kernel.transform(self.reduction.transform(take_view(X, self.view)))


class MarginRidge(ClassifierMixin, BaseEstimator):
    """``RidgeClassifier`` without its checks, which would take most of a round."""

    def __init__(self, alpha: float) -> None:
        self.alpha = alpha

    def fit(self, X: Floats, y: Ints, sample_weight: Floats | None = None) -> Self:
        self.classes_ = np.arange(y.max() + 1)
        signs = 2 * one_hot(y, len(self.classes_)) - 1
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        center, roots = weights @ X / weights.sum(), np.sqrt(weights)[:, None]
        scaled = (X - center) * roots
        gram = scaled.T @ scaled + self.alpha * np.eye(X.shape[1])
        self.coef_ = np.linalg.solve(gram, scaled.T @ (signs * roots))
        self.intercept_ = weights @ signs / weights.sum() - center @ self.coef_
        return self

    def predict_proba(self, X: Floats) -> Floats:
        return margin_probabilities(X @ self.coef_ + self.intercept_)


class ManifoldCoTraining(ViewClassifier):
    """Manifold-regularized learners label rows for each other (Liu et al., 2015).

    Each learner is a kernel ridge classifier whose kernel is deformed by a graph Laplacian or a
    Hessian energy, as in ``LapRLS`` but with an intercept. They teach each other by the rule of
    ``CoTraining``, and their probabilities are averaged. With one view, a Laplacian learner is
    paired with a Hessian one; these differ little, so real views gain more. The loop is
    reconstructed: the paper's full text was not available.

    Parameters
    ----------
    views : list, str or None, default=None
        For each view a slice, positions or names; or the name of a splitter. None is one view.
    regularizer : {"auto", "laplacian", "hessian", "both"}, default="auto"
        The learners of each view. "auto" is "both" for one view and "laplacian" for several.
    smoothness : float, default=None
        The weight of the manifold, as in ``LapRLS``. By default the labels choose each learner's.
    n_neighbors : int, default=10
        Neighbors of each row in the graphs.
    n_landmarks : int, default=250
        The kernels are exact up to this many rows. At most about 20 times as many unlabeled rows
        take part in the teaching.
    manifold_dim : int, default=2
        The dimension of the manifold, for the Hessian.
    per_class : int or dict, default=None
        The rows of each class that a learner labels in a round, as in ``CoTraining``.
    pool_size : int, default=None
        Pick among this many random unlabeled rows; by default among all.
    safeguard : bool or "auto", default="auto"
        Whether to weaken pseudo-labels that outvote the given labels, as in ``CoTraining``.
    max_iter : int or None, default=30
        The most rounds. With 0, and a ``smoothness`` of 0, the learners are supervised.
    n_jobs : int, default=None
        Threads.
    random_state : int, RandomState or None, default=None
        Seeds the splitter and the pool.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    manifolds_ : list of Manifold
        Each learner's ``view``, ``regularizer`` and ``smoothness``.
        ``pseudo_label.PseudoLabelClassifier`` lists the other attributes.

    Examples
    --------
    >>> X = [[0], [1], [2], [10], [11], [12]]
    >>> model = ManifoldCoTraining(random_state=0)
    >>> model.fit_predict(X, ["a", None, None, None, None, "b"]).tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    >>> [manifold.regularizer for manifold in model.manifolds_]
    ['laplacian', 'hessian']
    """

    _parameter_constraints: dict[str, list[Any]] = {
        "views": [*VIEWS, None],
        "regularizer": [StrOptions({"auto", "laplacian", "hessian", "both"})],
        "smoothness": [positive(or_zero=True), None],
        "n_neighbors": [count()],
        "n_landmarks": [count(2)],
        "manifold_dim": [count()],
        "per_class": PER_CLASS,
        "pool_size": [count(), None],
        "safeguard": SAFEGUARD,
    }

    def __init__(
        self,
        views: Any = None,
        *,
        regularizer: str = "auto",
        smoothness: float | None = None,
        n_neighbors: int = 10,
        n_landmarks: int = 250,
        manifold_dim: int = 2,
        per_class: int | dict[Any, int] | None = None,
        pool_size: int | None = None,
        safeguard: bool | str = "auto",
        max_iter: int | None = 30,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.views = views
        self.regularizer = regularizer
        self.smoothness = smoothness
        self.n_neighbors = n_neighbors
        self.n_landmarks = n_landmarks
        self.manifold_dim = manifold_dim
        self.per_class = per_class
        self.pool_size = pool_size
        self.safeguard = safeguard
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def recruit(self, room: Classroom) -> list[Learner]:
        """One learner for each view and regularizer."""
        views = [np.arange(room.X.shape[1])] if self.views is None else self._find_views(room)
        is_pair = self.regularizer == "both" or (self.regularizer == "auto" and len(views) == 1)
        single = "laplacian" if self.regularizer == "auto" else self.regularizer
        regularizers = ["laplacian", "hessian"] if is_pair else [single]
        self.manifolds_: list[Manifold] = []
        return [each for view in views for each in self._enroll(room, view, regularizers)]

    def teach(self, room: Classroom) -> Teaching:
        """Each learner labels its surest rows of each class for all."""
        per_class = read_per_class(self.per_class, self.classes_)
        rule = share_surest(room, per_class, self.pool_size)
        is_safe = is_guarded(self.safeguard, per_class is None)
        return deferring_to_labels(room, rule) if is_safe else rule

    def combine(self, learners: Iterable[Learner]) -> Floats:
        """Average the learners' probabilities."""
        return average(learners)

    def _enroll(self, room: Classroom, view: View, regularizers: list[str]) -> Iterator[Learner]:
        columns = take_view(room.X, view)
        reduction = fit_reduction(columns)
        points = reduction.transform(columns).astype(np.float64)
        rows = manifold_rows(room.codes, self.n_landmarks)
        sample, codes = points[rows], room.codes[rows]
        graph = neighbor_graph(sample, self.n_neighbors, self.n_jobs)
        kernel = landmark_map(sample, self.n_landmarks)
        for name in regularizers:
            deformed = deform_kernel(
                kernel, sample, graph, codes, name, self.smoothness, self.manifold_dim
            )
            features = deformed.features
            self.manifolds_.append(Manifold(view, name, deformed.smoothness, reduction, features))
            yield room.enroll(MarginRidge(deformed.alpha), features=features.transform(points))

    def _fit(self, X: Matrix, codes: Ints, weights: Floats | None = None) -> Floats:
        rows = np.union1d(
            manifold_rows(codes, self.n_landmarks), np.flatnonzero(codes != UNLABELED)
        )
        if len(rows) == len(codes):
            return super()._fit(X, codes, weights)
        super()._fit(X[rows], codes[rows], None if weights is None else weights[rows])
        taught, self.labeled_iter_ = self.labeled_iter_, np.full(len(codes), -1)
        self.labeled_iter_[rows] = taught
        return self._predict_proba(X)

    def _predict_proba(self, X: Matrix) -> Floats:
        blocks = row_blocks(X.shape[0], self.n_landmarks, 2**22)
        return np.vstack([self.combine(self._learners_on(X[rows])) for rows in blocks])

    def _learners_on(self, X: Matrix) -> Iterator[Learner]:
        for estimator, manifold in zip(self.estimators_, self.manifolds_, strict=True):
            yield Learner(estimator, manifold.features(X), len(self.classes_))

    def _check_X(self, X: Table, *, reset: bool) -> Matrix:
        return check_matrix(self, X, reset=reset)
