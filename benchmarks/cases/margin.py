"""The semi-supervised SVM and the boosters."""

from sklearn.ensemble import AdaBoostClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import ExtraTreeClassifier

import fewlabel
from benchmarks.cases import Case
from benchmarks.lamda import Lamda

_TREE = ExtraTreeClassifier(max_depth=12, random_state=0)

CASES = [
    Case(
        "S3VM",
        ours=lambda task: fewlabel.S3VM(),
        peers={"LAMDA-SSL": lambda task: Lamda("TSVM", probability=False)},
        n_classes=2,
    ),
    # The peer takes neither sparse rows nor more than two classes.
    Case(
        "S3VM, linear",
        ours=lambda task: fewlabel.S3VM(),
        base=lambda task: LinearSVC(),
        inputs=("sparse", "large/secstr.npz"),
    ),
    Case(
        "GraphBoost",
        ours=lambda task: fewlabel.GraphBoost(random_state=0),
        base=lambda task: AdaBoostClassifier(_TREE, n_estimators=200, random_state=0),
    ),
    # The peer stops once a learner's error passes a half: on 500 rows, with most seeds early.
    Case(
        "Assemble",
        ours=lambda task: fewlabel.Assemble(random_state=0),
        peers={"LAMDA-SSL": lambda task: Lamda("Assemble", base_estimator=_TREE, T=50)},
        n_classes=2,  # on more, that is after one round
    ),
]
