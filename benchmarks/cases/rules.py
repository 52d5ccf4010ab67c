"""Rule learners, which have no peers, beside the same rules learned from all labels."""

from sklearn.linear_model import LogisticRegression

import fewlabel
from benchmarks.cases import Case

CASES = [
    Case(
        "Yarowsky",
        lambda task: fewlabel.Yarowsky(),
        base=lambda task: fewlabel.Yarowsky(max_iter=0),
        inputs=("counts", "dense"),
    ),
    Case(
        "GreedyAgreement",
        lambda task: fewlabel.GreedyAgreement(task.halves),
        base=lambda task: fewlabel.GreedyAgreement(task.halves, max_iter=0),
        inputs=("counts", "dense"),
    ),
    # No value recurs in these inputs, so the base is the classifier that answers in its place.
    Case(
        "RoteLearner",
        lambda task: fewlabel.RoteLearner(views=task.halves),
        base=lambda task: LogisticRegression(),
        inputs=("dense", "sparse"),
    ),
]
