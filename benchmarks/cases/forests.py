"""The forests. Both sides have the same kind and number of trees."""

from sklearn.ensemble import ExtraTreesClassifier
from sklearn.tree import ExtraTreeClassifier

import fewlabel
from benchmarks.cases import Case


def _sslearn(n_trees: int):
    from sslearn.wrapper import CoForest

    return CoForest(ExtraTreeClassifier(), n_estimators=n_trees, threshold=0.75, random_state=0)


CASES = [
    Case(
        "CoForest",
        ours=lambda task: fewlabel.CoForest(random_state=0),
        peers={"sslearn": lambda task: _sslearn(100)},
    ),
    Case(
        "CoForest, 6 trees",
        ours=lambda task: fewlabel.CoForest(n_estimators=6, random_state=0),
        peers={"sslearn": lambda task: _sslearn(6)},
        inputs=("dense", "large/penbased.npz"),
    ),
    Case(
        "OptimCoForest",
        ours=lambda task: fewlabel.OptimCoForest(random_state=0),
        base=lambda task: ExtraTreesClassifier(random_state=0),
        inputs=("dense", "highdim/arcene.npz"),
    ),
]
