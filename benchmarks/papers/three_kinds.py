"""Liu et al. (2015): co-training on views, on classifiers and on manifolds, side by side."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from benchmarks.data import Task, hide_labels, load
from benchmarks.markdown import print_header, print_row
from benchmarks.papers.text_views import SPLITS
from fewlabel import CoTraining, DemocraticCoLearning, ManifoldCoTraining

SETS = ("mfeat", "bbcsport", "reuters5", "cora")
BUDGETS = (2, 5, 10)
# A split draws this many rows, and the kernels take this many landmarks, to keep the run short.
N_ROWS = 600
N_LANDMARKS = 100

# Each kind, and the settings that leave its learners with the labels alone.
KINDS: dict[str, tuple[Callable[[list[slice]], Any], dict[str, Any]]] = {
    "Views": (lambda views: CoTraining(views=views), {"max_iter": 0}),
    "Classifiers": (lambda views: DemocraticCoLearning(), {"max_iter": 0}),
    "Manifolds": (
        lambda views: ManifoldCoTraining(views, n_landmarks=N_LANDMARKS),
        {"max_iter": 0, "smoothness": 0},
    ),
}


def load_views(path: Path) -> tuple[Any, np.ndarray, list[slice]]:
    """A set's views side by side. Where it has a graph, each row's links are a second view."""
    X, truth = load(path)
    with np.load(path) as stored:
        if "edges" in stored:
            edges, n = stored["edges"], len(truth)
            links = sp.csr_matrix((np.ones(len(edges)), tuple(edges.T)), shape=(n, n))
            sizes = [X.shape[1], n]
            X = sp.hstack([X, links + links.T + sp.eye(n)], format="csr")
        else:
            sizes = stored["view_sizes"]
    return X, truth, list(map(slice, np.cumsum(sizes) - sizes, np.cumsum(sizes)))


def errors(X: Any, truth: np.ndarray, views: list[slice], budget: int, seed: int) -> np.ndarray:
    """Percent error on the unlabeled rows of one split, by kind: labels only, and co-trained."""
    rows = np.random.default_rng([seed, 1]).permutation(len(truth))[:N_ROWS]
    y = hide_labels(truth[rows], budget * (truth.max() + 1), seed)
    task = Task("", X[rows], y, truth[rows])
    models = [
        [make(views).set_params(random_state=seed, **settings) for settings in (supervised, {})]
        for make, supervised in KINDS.values()
    ]
    return 100 * np.array([[task.error(m.fit_predict(task.X, y)) for m in pair] for pair in models])


def _print_row(name: str, budget: object, results: np.ndarray) -> None:
    """``results`` is by split, kind and side. The margin is the standard error of the change."""
    changes = results[..., 1] - results[..., 0]
    margins = changes.std(axis=0, ddof=1) / np.sqrt(len(changes))
    pairs = zip(results.mean(axis=0), margins, strict=True)
    cells = [f"{before:.1f} → {after:.1f} (±{margin:.1f})" for (before, after), margin in pairs]
    print_row(name, str(budget), *cells)


def main(data: Path) -> None:
    """Print the table, from the sets in ``data / "views"``."""
    print_header("Set", "Labels a class", *KINDS)
    every = []
    for name in SETS:
        X, truth, views = load_views(data / "views" / f"{name}.npz")
        for budget in BUDGETS:
            every.append(np.array([errors(X, truth, views, budget, s) for s in range(SPLITS)]))
            _print_row(name, budget, every[-1])
    _print_row("Mean", "all", np.mean(every, axis=0))
