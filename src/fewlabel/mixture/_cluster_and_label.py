"""Clustering all rows, and letting the labels in each cluster name it."""

from typing import Any

import numpy as np
from scipy.cluster.vq import kmeans, vq
from sklearn.cluster import kmeans_plusplus
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import check_random_state

from ..core import (
    CLASSIFIER,
    UNLABELED,
    Floats,
    HasMethods,
    Ints,
    Seed,
    StrOptions,
    Table,
    WrappingClassifier,
    class_probabilities,
    fit_learner,
    normalize_rows,
    positive,
    seeded_clone,
    take_rows,
)
from ..geometry import fit_reduction, row_blocks, sample_rows, without_openmp

_DIMENSIONS = 30
_LABELS_A_CLUSTER = 3
_MOST_CLUSTERS = 100
_CLUSTERED_ROWS = 10_000
_AUTO_VOTES = 6
_TIE_BREAK = 0.01


class ClusterAndLabel(WrappingClassifier):
    """Cluster all rows, and give each cluster the label of most of its labeled rows.

    A classifier fitted on all labeled rows votes as well. It breaks ties, and decides alone in a
    cluster without labels and for rows that the clusterer calls noise.
    The method helps where clusters hold one class each, and hurts where they cut across classes.

    Parameters
    ----------
    clusterer : clusterer, default=None
        Anything with ``fit_predict``, a pipeline included. If it has no ``predict``, a new row
        joins the cluster of the nearest training row. The default is k-means on up to 30 principal
        components of the standardized columns, with a cluster for every three labels: at most 100,
        but at least two a class.
    estimator : classifier, default=None
        The default is logistic regression on those components. Frames and texts are passed on
        intact if both this and ``clusterer`` are given.
    estimator_votes : float or "auto", default="auto"
        How many labels the classifier's opinion of a row is worth. At 0 the majority always wins.
        "auto" is 0 if a clusterer is given, and 6 for the default, whose clusters are often mixed.
    per_cluster : bool, default=False
        Whether a cluster with labels of several classes gets its own copy of ``estimator``, fitted
        on those labels, in place of the vote.
    random_state : int, RandomState or None, default=None
        Seeds the clusterer and the classifier.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes.
    transduction_ : ndarray of shape (n_samples,)
        The given or predicted label of each training row.
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        Their class probabilities.
    clusters_ : ndarray of shape (n_samples,)
        The cluster of each training row, negative for noise.
    votes_ : ndarray of shape (n_clusters + 1, n_classes)
        The labels in each cluster. The last row, of zeros, serves noise and unseen clusters.
    clusterer_ : estimator or None
        What places new rows, if a clusterer was given.
    centers_ : ndarray of shape (n_clusters, n_dimensions) or None
        The centers of the default k-means.
    reduction_ : Reduction or None
        The map to principal components, if either default is in use.
    estimator_ : classifier
        Fitted on all labeled rows, with classes numbered from 0.
    cluster_estimators_ : dict of int to classifier
        With ``per_cluster``, the classifier of each mixed cluster.

    Examples
    --------
    >>> from sklearn.cluster import DBSCAN
    >>> X = [[0], [1], [2], [3], [4], [5], [7], [8]]
    >>> y = ["a", None, None, None, None, None, "b", None]
    >>> ClusterAndLabel(DBSCAN(eps=1.5, min_samples=2)).fit_predict(X, y).tolist()
    ['a', 'a', 'a', 'a', 'a', 'a', 'b', 'b']
    """

    _parameter_constraints = {
        "clusterer": [HasMethods("fit_predict"), None],
        "estimator": [CLASSIFIER, None],
        "estimator_votes": [positive(or_zero=True), StrOptions({"auto"})],
        "per_cluster": ["boolean"],
    }

    def __init__(
        self,
        clusterer: Any = None,
        estimator: Any = None,
        *,
        estimator_votes: float | str = "auto",
        per_cluster: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.clusterer = clusterer
        self.estimator = estimator
        self.estimator_votes = estimator_votes
        self.per_cluster = per_cluster
        self.random_state = random_state

    def _wraps_own_learner(self) -> bool:
        return self.clusterer is None or self.estimator is None

    def _fit(self, X: Table, codes: Ints, weights: Floats | None = None) -> Floats:
        rng = check_random_state(self.random_state)
        labeled = np.flatnonzero(codes != UNLABELED)
        self.reduction_ = fit_reduction(X, _DIMENSIONS) if self._wraps_own_learner() else None
        to_cluster, to_classify = self._inputs(X)
        self.clusters_ = self._cluster(to_cluster, len(labeled), rng)

        voters = labeled[self.clusters_[labeled] >= 0]
        self.votes_ = np.zeros((max(self.clusters_.max(), 0) + 2, len(self.classes_)))
        ballots = 1 if weights is None else weights[voters] / (weights[labeled].mean() or 1)
        np.add.at(self.votes_, (self.clusters_[voters], codes[voters]), ballots)

        def fit_on(rows: Ints) -> Any:
            learner = LogisticRegression() if self.estimator is None else self.estimator
            row_weights = None if weights is None else weights[rows]
            X_rows = take_rows(to_classify, rows)
            return fit_learner(seeded_clone(learner, rng), X_rows, codes[rows], row_weights)

        self.estimator_ = fit_on(labeled)
        mixed = np.flatnonzero(np.count_nonzero(self.votes_, axis=1) > 1).tolist()
        self.cluster_estimators_ = {
            cluster: fit_on(voters[self.clusters_[voters] == cluster])
            for cluster in (mixed if self.per_cluster else [])
        }
        return self._vote(to_classify, self.clusters_)

    def _predict_proba(self, X: Table) -> Floats:
        to_cluster, to_classify = self._inputs(X)
        if self.clusterer_ is None:
            return self._vote(to_classify, _nearest_center(to_cluster, self.centers_))
        with without_openmp():  # the search for the nearest row uses it
            clusters = self.clusterer_.predict(to_cluster)
        return self._vote(to_classify, clusters)

    def _inputs(self, X: Table) -> list[Table]:
        """What the clusterer and the classifier see: the defaults get principal components."""
        points = self.reduction_ and self.reduction_.transform(X).astype(np.float64)
        return [points if part is None else X for part in (self.clusterer, self.estimator)]

    def _cluster(self, X: Table, n_labeled: int, rng: np.random.RandomState) -> Ints:
        self.clusterer_: Any = None
        self.centers_: Any = None
        if self.clusterer is None:
            sample = sample_rows(X, _CLUSTERED_ROWS)
            size = max(min(n_labeled // _LABELS_A_CLUSTER, _MOST_CLUSTERS), 2 * len(self.classes_))
            seeds, _ = kmeans_plusplus(sample, min(size, len(sample)), random_state=rng)
            # SciPy's k-means drops empty clusters, and starts no OpenMP threads to hang a fork.
            self.centers_, _ = kmeans(sample, seeds, thresh=1e-3 * sample.std())
            return _nearest_center(X, self.centers_)
        self.clusterer_ = seeded_clone(self.clusterer, rng)
        clusters = np.asarray(self.clusterer_.fit_predict(X))
        if not hasattr(self.clusterer_, "predict"):
            self.clusterer_ = _nearest_row_rule(self.clusterer_, X, clusters)
        return clusters

    def _vote(self, X: Table, clusters: Ints) -> Floats:
        n_classes = len(self.classes_)
        is_known = (clusters >= 0) & (clusters < len(self.votes_))
        votes = self.votes_[np.where(is_known, clusters, -1)]
        own = class_probabilities(self.estimator_, X, n_classes)
        say = self.estimator_votes
        if isinstance(say, str):
            say = _AUTO_VOTES if self.clusterer is None else 0
        probabilities = normalize_rows(votes + max(say, _TIE_BREAK) * own)
        for cluster, learner in self.cluster_estimators_.items():
            rows = np.flatnonzero(clusters == cluster)
            probabilities[rows] = class_probabilities(learner, take_rows(X, rows), n_classes)
        return probabilities


def _nearest_center(points: Floats, centers: Floats) -> Ints:
    blocks = row_blocks(len(points), len(centers))
    return np.concatenate([vq(points[rows], centers)[0] for rows in blocks])


def _nearest_row_rule(clusterer: Any, X: Table, clusters: Ints) -> Any:
    """What gives a row its nearest training row's cluster, after a pipeline's other steps."""
    nearest = KNeighborsClassifier(1, algorithm="brute")
    steps = getattr(clusterer, "steps", [])[:-1]
    if not steps:
        return nearest.fit(X, clusters)
    return Pipeline([*steps, ("nearest_row", nearest.fit(clusterer[:-1].transform(X), clusters))])
