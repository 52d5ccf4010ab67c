"""What is measured of one fit, and how it is printed."""

import time
from typing import Any

import numpy as np
import polars as pl

from benchmarks.data import Task
from benchmarks.markdown import print_header, print_row
from fewlabel import AutoClassifier
from fewlabel.core import take_rows


def fit(task: Task, **options: Any) -> tuple[AutoClassifier, dict[str, float]]:
    """The model, with its true error and the faults of its own figures."""
    start = time.process_time()
    model = AutoClassifier(random_state=0, **options).fit(task.X, task.y)
    seconds = time.process_time() - start
    said, error = model.assessment_, task.error(model.transduction_)
    right = (model.transduction_ == task.truth)[task.hidden]
    return model, {
        "error": error,
        "bias": said.accuracy - (1 - error),
        "covered": float(said.low <= 1 - error <= said.high),
        "width": said.high - said.low,
        "calibration": calibration_error(model.confidence_[task.hidden], right),
        "seconds": seconds,
    }


def supervised_error(learner: Any, task: Task) -> float:
    """The error of a learner that is shown the labeled rows alone."""
    learner.fit(take_rows(task.X, task.labeled), task.y[task.labeled])
    return task.error(learner.predict(task.X))


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The gap between confidence and accuracy in ten bins, weighted by their rows."""
    bins = np.digitize(confidence, np.arange(1, 10) / 10)
    return float(sum(abs(np.sum((confidence - right)[bins == b])) for b in range(10)) / len(right))


def percent(*names: str) -> list[pl.Expr]:
    """The means of some columns, in percent."""
    return [(100 * pl.col(name).fill_nan(None).mean()).round(1).alias(name) for name in names]


def show(table: pl.DataFrame) -> None:
    """Print a Markdown table."""
    print_header(*table.columns)
    for cells in table.rows():
        print_row(*("" if cell is None else str(cell) for cell in cells))
