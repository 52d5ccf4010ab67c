"""The boosters beside AdaBoost on the scorecard, and S3VM beside an SVM on the official splits."""

import argparse
from functools import partial
from pathlib import Path

from sklearn.ensemble import AdaBoostClassifier
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier

from benchmarks import data
from benchmarks.markdown import print_header, print_row
from benchmarks.methods import by_set_and_draw, change, errors, ours, supervised
from fewlabel import GraphBoost

_DRAWS = 3
_TREE = ExtraTreeClassifier(max_depth=12)
_PAPER = {
    "n_estimators": 25,
    "unlabeled_weight": None,
    "balance": False,
    "max_step": None,
    "sample_size": 0,
}


def boosters(folder: Path) -> None:
    """All have the same base learner, and AdaBoost as many rounds as ``GraphBoost``."""
    tasks = list(data.tasks(folder, draws=_DRAWS))
    rounds = GraphBoost().n_estimators
    rivals = {
        "AdaBoost": partial(
            supervised, AdaBoostClassifier(_TREE, n_estimators=rounds, random_state=0)
        ),
        "`Assemble()`": partial(ours, "Assemble"),
        "`Assemble`, the paper's setting": partial(ours, "Assemble", **_PAPER),
        "`Assemble`, with `GraphBoost`'s rounds and step": partial(
            ours, "Assemble", n_estimators=rounds, max_step=GraphBoost().max_step
        ),
    }
    print_header("Booster", "Error %", "`GraphBoost` less this")
    graph_boost = errors(partial(ours, "GraphBoost"), tasks)
    print_row("`GraphBoost()`", f"{graph_boost.mean():.1f}", "")
    for name, rival in rivals.items():
        error = errors(rival, tasks)
        print_row(name, f"{error.mean():.1f}", change(by_set_and_draw(graph_boost - error, _DRAWS)))


def svms(folder: Path) -> None:
    """The supervised SVM is given its best kernel and cost for each set, in hindsight."""
    grid = [SVC(kernel=kernel, C=C) for kernel in ("linear", "rbf") for C in (0.01, 1, 100)]
    print_header("Set", "Labels", "`S3VM`", "Best supervised SVM", "Change")
    for name in ("g241c", "text", "digit1", "usps"):
        for n_labeled in (10, 100):
            tasks = list(data.official_tasks(folder / f"{name}.npz", n_labeled))
            error = errors(partial(ours, "S3VM"), tasks)
            best = min((errors(partial(supervised, svm), tasks) for svm in grid), key=sum)
            means = (f"{each.mean():.1f}" for each in (error, best))
            print_row(name, str(n_labeled), *means, change((error - best)[None]))


def main() -> None:
    parts = {"boosters": boosters, "svms": svms}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds score/")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    for name in args.only:
        parts[name](args.data / "score")


if __name__ == "__main__":
    main()
