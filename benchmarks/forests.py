"""The forests on wide data: their errors, the finding of planted columns, and the time of a fit."""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from benchmarks import data
from benchmarks.markdown import print_header, print_row
from benchmarks.methods import change, errors, ours, supervised
from fewlabel import OptimCoForest

_PLANTED = 5
_METHODS = {
    "`OptimCoForest`": partial(ours, "OptimCoForest"),
    "`OptimCoForest(max_iter=0)`": partial(ours, "OptimCoForest", max_iter=0),
    "`CoForest`": partial(ours, "CoForest"),
    "Random forest": partial(supervised, RandomForestClassifier(random_state=0)),
    "Extra trees": partial(supervised, ExtraTreesClassifier(random_state=0)),
}


def a_fifth_labeled(name: str, X: np.ndarray, truth: np.ndarray, draw: int) -> data.Task:
    return data.Task(name, X, data.hide_labels(truth, len(truth) // 5, draw), truth, draw=draw)


def compare(folder: Path, n_draws: int) -> None:
    """Each method's error on the unlabeled rows of each set."""
    print_header("Set", "Rows x columns", *_METHODS)
    by_set = []
    for path in sorted(folder.glob("*.npz")):
        X, truth = data.load(path)
        tasks = [a_fifth_labeled(path.stem, X, truth, draw) for draw in range(n_draws)]
        by_set.append([errors(method, tasks) for method in _METHODS.values()])
        shape = "{:,} x {:,}".format(*X.shape)
        print_row(path.stem, shape, *(f"{each.mean():.1f}" for each in by_set[-1]))
    by_method = np.swapaxes(by_set, 0, 1)
    print_row("Mean", "", *(f"{each.mean():.1f}" for each in by_method))
    print_row("Above the first", "", "", *(change(each - by_method[0]) for each in by_method[1:]))


def planted(n_noise: int, shift: float, draw: int) -> data.Task:
    """200 rows of normal noise. In the first few columns, the class means are ``shift`` apart."""
    X, truth = (
        np.random.default_rng(draw).normal(size=(200, _PLANTED + n_noise)),
        np.arange(200) % 2,
    )
    X[:, :_PLANTED] += shift * truth[:, None]
    return a_fifth_labeled("planted", X, truth, draw)


def find_planted(n_draws: int) -> None:
    """How many of the five most important columns are planted ones."""
    print_header("Noise columns", "Shift", "`OptimCoForest`", "Random forest", "CPU s of our fit")
    for n_noise, shift in [(2000, 2), (2000, 1.5), (2000, 1), (20_000, 2)]:
        results = []
        for task in (planted(n_noise, shift, draw) for draw in range(n_draws)):
            forest = RandomForestClassifier(random_state=0)
            forest.fit(task.X[task.labeled], task.y[task.labeled])
            start = time.process_time()
            models = OptimCoForest(random_state=0).fit(task.X, task.y), forest
            tops = [np.argsort(model.feature_importances_)[-_PLANTED:] for model in models]
            results.append([*np.less(tops, _PLANTED).sum(axis=1), time.process_time() - start])
        print_row(f"{n_noise:,}", f"{shift}", *(f"{x:.1f}" for x in np.mean(results, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds highdim/")
    parser.add_argument("--draws", type=int, default=10, help="draws of labels for each set")
    args = parser.parse_args()
    compare(args.data / "highdim", args.draws)
    find_planted(args.draws)


if __name__ == "__main__":
    main()
