"""The mean error of every method with its defaults, beside its own supervised base.

The error is on the unlabeled rows, at 5, 10 and 20 labels a class. The margin of a change is its
standard error over the draws of labels. A set counts as better or worse if its mean error moves by
more than half a point.
"""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import fewlabel
from benchmarks import data
from benchmarks.markdown import print_header, print_row
from fewlabel.geometry import fit_reduction

# From a task to a class for each of its rows.
Method = Callable[[data.Task], np.ndarray]

_NOTABLE = 0.5


def ours(name: str, task: data.Task, **settings: Any) -> np.ndarray:
    """Label all rows with one of the library's estimators."""
    model = getattr(fewlabel, name)(**settings)
    if "random_state" in model.get_params():
        model.set_params(random_state=task.draw)
    return model.fit_predict(task.X, task.y)


def supervised(model: Any, task: data.Task) -> np.ndarray:
    """Label all rows with a classifier that sees the labeled ones alone."""
    return clone(model).fit(task.X[task.labeled], task.y[task.labeled]).predict(task.X)


def _on_components(model: Any, task: data.Task) -> np.ndarray:
    points = fit_reduction(task.X).transform(task.X)
    return supervised(model, data.Task(task.name, points, task.y, task.truth))


_NEAREST = "1-NN", partial(_on_components, KNeighborsClassifier(1))
_LOGISTIC = "Logistic regression", partial(_on_components, LogisticRegression(max_iter=1000))
_UNTAUGHT = {"max_iter": 0}

# A base is another classifier on the same components, or the settings that stop the method's use
# of unlabeled rows.
BASES: dict[str, tuple[str, Method] | dict[str, Any]] = {
    "SelfTraining": _UNTAUGHT,
    "PropagatingNeighbor": _NEAREST,
    "CoTraining": _UNTAUGHT,
    "CoEM": _UNTAUGHT,
    "PseudoMultiView": _UNTAUGHT,
    "TriTraining": _UNTAUGHT,
    "StatisticalCoLearning": _UNTAUGHT,
    "DemocraticCoLearning": _UNTAUGHT,
    "ManifoldCoTraining": {"max_iter": 0, "smoothness": 0},
    "Yarowsky": _UNTAUGHT,
    "GreedyAgreement": _UNTAUGHT,
    "RoteLearner": _LOGISTIC,
    "CoForest": _UNTAUGHT,
    "OptimCoForest": _UNTAUGHT,
    "NaiveBayesEM": {"unlabeled_weight": 0},
    "GaussianMixtureEM": {"unlabeled_weight": 0},
    "ClusterAndLabel": _LOGISTIC,
    "HarmonicFunction": _NEAREST,
    "LabelSpreading": _NEAREST,
    "PoissonLearning": _NEAREST,
    "GraphMincut": _NEAREST,
    "LapRLS": {"smoothness": 0},
    "LapSVM": {"smoothness": 0},
    "S3VM": {"unlabeled_weight": 0, "n_components": 0},
    "GraphBoost": {"graph_weight": 0},
    "Assemble": {"unlabeled_weight": 0, "balance": False},
}


def base_of(name: str) -> tuple[str, Method]:
    """The title of a method's supervised base, and the base."""
    if isinstance(base := BASES[name], tuple):
        return base
    title = ", ".join(f"{key}={value}" for key, value in base.items())
    return f"`{title}`", partial(ours, name, **base)


def errors(method: Method, tasks: list[data.Task]) -> np.ndarray:
    """The percent error on each task."""
    with warnings.catch_warnings(action="ignore"):
        return 100 * np.array([task.error(method(task)) for task in tasks])


def change(differences: np.ndarray) -> str:
    """The mean and its standard error, for differences by set and draw."""
    n_sets, n_draws = differences.shape
    if n_draws == 1:
        return f"{differences.mean():+z.1f}"
    margin = np.sqrt(differences.var(axis=1, ddof=1).mean() / (n_sets * n_draws))
    return f"{differences.mean():+z.1f} ± {margin:.1f}"


def by_set_and_draw(values: np.ndarray, n_draws: int) -> np.ndarray:
    """Average a figure of each of ``data.tasks`` over the budgets."""
    return values.reshape(-1, n_draws, len(data.BUDGETS)).mean(axis=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds score/")
    parser.add_argument("--only", nargs="+", choices=BASES, default=list(BASES), metavar="METHOD")
    parser.add_argument("--draws", type=int, default=3, help="draws of labels for each set")
    parser.add_argument("--by-set", action="store_true", help="add each set's change")
    args = parser.parse_args()
    tasks = list(data.tasks(args.data / "score", draws=args.draws))
    sets = list(dict.fromkeys(task.name for task in tasks))
    columns = "Error %", "Base", "Its error %", "Change", "Sets better / worse"
    print_header("Method", *columns, *sets * args.by_set)
    known: dict[Method, np.ndarray] = {}
    for name in args.only:
        title, base = base_of(name)
        if base not in known:
            known[base] = errors(base, tasks)
        error = errors(partial(ours, name), tasks)
        differences = by_set_and_draw(error - known[base], args.draws)
        by_set = differences.mean(axis=1)
        print_row(
            f"`{name}`",
            f"{error.mean():.1f}",
            title,
            f"{known[base].mean():.1f}",
            change(differences),
            f"{(by_set < -_NOTABLE).sum()} / {(by_set > _NOTABLE).sum()}",
            *[f"{value:+.1f}" for value in by_set] * args.by_set,
        )


if __name__ == "__main__":
    main()
