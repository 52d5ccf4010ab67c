"""Draw the picture of docs/choosing.md: each family's decision boundary on three made-up sets."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from sklearn.datasets import make_moons
from sklearn.svm import SVC

import fewlabel
from benchmarks.data import Task, keep_labels

_ROWS = 400
_COLORS = ListedColormap(["#0072b2", "#d55e00"])
_METHODS = (
    "SelfTraining",
    "CoTraining",
    "CoForest",
    "GaussianMixtureEM",
    "HarmonicFunction",
    "LapSVM",
    "S3VM",
)


def _task(name: str, X: np.ndarray, truth: np.ndarray, spots: list[tuple[float, float]]) -> Task:
    """The rows nearest to ``spots`` keep their labels."""
    rows = [np.linalg.norm(X - spot, axis=1).argmin() for spot in spots]
    return Task(name, X, keep_labels(truth, np.array(rows)), truth)


def sets() -> list[Task]:
    """Classes that are thin shapes, that are clouds, and that cut across the clusters."""
    rng, halves = np.random.default_rng(0), np.arange(_ROWS) % 2
    moons = make_moons(_ROWS, noise=0.07, random_state=0)
    blobs = rng.normal(size=(_ROWS, 2)) * 0.55 + np.outer(2 * halves - 1, [1.3, 0.5])
    bands = rng.normal(size=(_ROWS, 2)) * [1, 0.12] + np.outer(2 * halves - 1, [0, 0.6])
    across = (bands[:, 0] > 0).astype(int)
    return [
        _task("Moons", *moons, [(-1, 0.3), (0, 1), (1, -0.5), (2, 0.2)]),
        _task("Blobs", blobs, halves, [(-1, 0.7), (-0.7, 0.1), (1.3, -0.6), (2.2, 0)]),
        _task("The gap misleads", bands, across, [(-2, 0.6), (-1, 0.6), (1, -0.6), (2, -0.6)]),
    ]


def draw(axes: Axes, model: Any, task: Task) -> None:
    """Regions in the predicted class's color, and rows in their true one's."""
    low, high = task.X.min(axis=0), task.X.max(axis=0)
    margin = 0.08 * (high - low)
    xs, ys = np.meshgrid(*np.linspace(low - margin, high + margin, 150).T)
    regions = model.predict(np.c_[xs.ravel(), ys.ravel()]).reshape(xs.shape)
    axes.contourf(xs, ys, regions, [-0.5, 0.5, 1.5], cmap=_COLORS, alpha=0.18)
    axes.scatter(*task.X.T, c=task.truth, cmap=_COLORS, s=4, linewidths=0)
    given = task.labeled
    axes.scatter(*task.X[given].T, c=task.y[given], cmap=_COLORS, s=70, edgecolors="black")
    error = task.error(model.predict(task.X))
    axes.set(xticks=[], yticks=[], xlabel=f"{error:.0%} wrong")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path("docs/images/boundaries.png"))
    figure = Figure(figsize=(14.5, 6), layout="constrained")
    grid = figure.subplots(3, 1 + len(_METHODS))
    for row, task in zip(grid, sets(), strict=True):
        draw(row[0], SVC().fit(task.X[task.labeled], task.y[task.labeled]), task)
        row[0].set_ylabel(task.name, size="large")
        for axes, name in zip(row[1:], _METHODS, strict=True):
            model = getattr(fewlabel, name)()
            if "random_state" in model.get_params():
                model.set_params(random_state=0)
            draw(axes, model.fit(task.X, task.y), task)
    for axes, title in zip(grid[0], ["SVM, labels only", *_METHODS], strict=True):
        axes.set_title(title)
    figure.savefig(parser.parse_args().output, dpi=90)


if __name__ == "__main__":
    main()
