"""Graph methods beside scikit-learn, graphlearning and LAMDA-SSL, all on ten neighbors."""

from typing import Any, Self

import numpy as np
from sklearn import semi_supervised
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import fewlabel
from benchmarks.cases import Case
from benchmarks.lamda import Lamda

_WITH_IMAGES = ("dense", "large/fashion_mnist.npz")


class GraphLearning:
    """One of graphlearning's models, from raw rows. It finds neighbors with annoy."""

    def __init__(self, name: str) -> None:
        self.name = name

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        import graphlearning

        weights = graphlearning.weightmatrix.knn(X.astype(np.float64, copy=False), 10)
        labeled = np.flatnonzero(y != -1)
        model = getattr(graphlearning.ssl, self.name)(weights)
        self.transduction_ = model.fit_predict(labeled, y[labeled])
        return self


class NearestNeighbor(KNeighborsClassifier):
    """Its fit only stores the rows, so labeling them is counted too, as for a graph method."""

    def fit(self, X: Any, y: np.ndarray) -> Self:
        super().fit(X, y).predict(X)
        return self


def _scikit_learn(name: str, **parameters: Any) -> Any:
    return getattr(semi_supervised, name)(kernel="knn", n_neighbors=10, **parameters)


CASES = [
    Case(
        "HarmonicFunction",
        lambda task: fewlabel.HarmonicFunction(),
        peers={
            "scikit-learn": lambda task: _scikit_learn("LabelPropagation"),
            "graphlearning": lambda task: GraphLearning("laplace"),
        },
        inputs=_WITH_IMAGES,
    ),
    Case(
        "LabelSpreading",
        lambda task: fewlabel.LabelSpreading(alpha=0.8),
        peers={"scikit-learn": lambda task: _scikit_learn("LabelSpreading", alpha=0.8)},
        inputs=("dense", "sparse"),
    ),
    Case(
        "PoissonLearning",
        lambda task: fewlabel.PoissonLearning(),
        peers={"graphlearning": lambda task: GraphLearning("poisson")},
        inputs=(*_WITH_IMAGES, "wide"),
    ),
    Case("GraphMincut", lambda task: fewlabel.GraphMincut(), base=lambda task: NearestNeighbor(1)),
    Case(
        "PropagatingNeighbor",
        lambda task: fewlabel.PropagatingNeighbor(),
        base=lambda task: NearestNeighbor(1),
    ),
    Case("LapRLS", lambda task: fewlabel.LapRLS(), base=lambda task: SVC(), inputs=_WITH_IMAGES),
    Case(
        "LapSVM",
        lambda task: fewlabel.LapSVM(),
        peers={"LAMDA-SSL": lambda task: Lamda("LapSVM", gamma_d=0.03, gamma_k=0.03)},
        n_classes=2,
    ),
    # The peer takes neither ten classes nor so many rows.
    Case("LapSVM, images", lambda task: fewlabel.LapSVM(), inputs=_WITH_IMAGES[1:]),
    Case(
        "ManifoldCoTraining",
        lambda task: fewlabel.ManifoldCoTraining(task.halves, random_state=0),
        base=lambda task: SVC(),
    ),
]
