"""The blend, which has no peer."""

from sklearn.ensemble import RandomForestClassifier

import fewlabel
from benchmarks.cases import Case

CASES = [
    Case(
        "AutoClassifier",
        lambda task: fewlabel.AutoClassifier(n_jobs=1, random_state=0),
        base=lambda task: RandomForestClassifier(random_state=0),
    )
]
