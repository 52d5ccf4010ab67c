"""Labels bought in batches through ``suggest``, beside random ones."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.accuracy.figures import fit, percent, show
from benchmarks.data import Task, keep_labels, tasks
from fewlabel import suggest

# Labels a class after each batch.
_STEPS = (3, 5, 7, 9, 11, 13)


def buy(task: Task) -> Iterator[tuple[int, dict[str, float]]]:
    """Start with no labels, and measure the fit after each batch."""
    task, model = replace(task, y=np.full(len(task.y), -1)), None
    for step in _STEPS:
        n = step * (task.truth.max() + 1) - len(task.labeled)
        rows = suggest(task.X, task.y, n, model=model, random_state=task.draw)
        task = replace(task, y=keep_labels(task.truth, np.r_[task.labeled, rows]))
        if len(np.unique(task.y[task.labeled])) > 1:
            model, figures = fit(task)
            yield step, figures


def run(data: Path, draws: int) -> None:
    found = []
    for task in tasks(data / "score", [20], draws):
        found += [{"labels": f"{step}, suggested"} | figures for step, figures in buy(task)]
        found.append({"labels": "20, random"} | fit(task)[1])
    by_labels = pl.DataFrame(found).group_by("labels", maintain_order=True)
    show(by_labels.agg(percent("error", "bias", "covered", "width")))
