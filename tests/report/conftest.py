from typing import NamedTuple

import numpy as np
import polars as pl
import pytest

from fewlabel import AutoClassifier, Report

MARKUP = '<img src=x onerror="top.ran=1">'
CLOSER = "</title></style><b id=in>{{7*7}}_"


class Case(NamedTuple):
    model: AutoClassifier
    X: pl.DataFrame
    page: str
    report: Report
    hostile: tuple[str, str] = (MARKUP, CLOSER)


@pytest.fixture(scope="session")
def case():
    """Size and note tell two classes apart. Markup is everywhere, and row 0 is mislabeled."""
    rng = np.random.default_rng(0)
    truth = np.arange(240) % 2
    words = [["refund", "money", "please", "now"], ["parcel", "late", "please", "now"]]
    X = pl.DataFrame(
        {
            "id": [f"A{row:04d}" for row in range(240)],
            "size": 6 * truth + rng.normal(size=240),
            MARKUP: rng.normal(size=240),
            "note": [CLOSER + " " + " ".join(rng.choice(words[code], 8)) for code in truth],
        }
    )
    y = np.array([MARKUP, CLOSER], dtype=object)[truth]
    y[0], y[60:] = CLOSER, None
    with pytest.warns(UserWarning, match="'id'"):
        model = AutoClassifier(random_state=0).fit(X, y)
    report = Report(model, X, target=CLOSER, notes=[MARKUP], row_names=np.arange(240) + 2)
    return Case(model, X, report.to_html(), report)
