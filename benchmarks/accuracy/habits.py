"""What becomes of the result when labels are not a clean, random sample."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import RandomForestClassifier

from benchmarks.accuracy.figures import fit, percent, show, supervised_error
from benchmarks.corpus import even_labels
from benchmarks.data import Task, hide_labels, keep_labels, load
from fewlabel import AutoClassifier

_SETS = ("australian", "penbased", "phoneme", "segment", "spambase", "usps", "vehicle", "wdbc")
_BUDGET, _MOST_ROWS = 15, 1500
Rng = np.random.Generator


def _at_random(task: Task, rng: Rng) -> Task:
    return task


def _evenly(task: Task, rng: Rng) -> Task:
    return replace(task, y=even_labels(task.truth, _BUDGET, task.draw))


def _from_the_top(task: Task, rng: Rng) -> Task:
    """The first rows by a column of many values, among those that put two classes on top."""
    distinct = np.array([len(np.unique(column)) for column in task.X.T])
    for column in rng.permutation(np.flatnonzero(distinct >= np.median(distinct))):
        top = np.argsort(-task.X[:, column], kind="stable")[: len(task.labeled)]
        if np.sum(np.bincount(task.truth[top]) > 1) > 1:
            return replace(task, y=keep_labels(task.truth, top))
    raise ValueError(f"No column of {task.name} puts two classes on top.")


def _with_mistakes(task: Task, rng: Rng) -> Task:
    y, n_classes = task.y.copy(), task.truth.max() + 1
    wrong = rng.choice(task.labeled, len(task.labeled) // 15, replace=False)
    y[wrong] = (y[wrong] + rng.integers(1, n_classes, len(wrong))) % n_classes
    return replace(task, y=y)


def _with_repeats(task: Task, rng: Rng) -> Task:
    rows = np.r_[np.arange(len(task.y)), task.labeled, task.labeled]
    return replace(task, X=task.X[rows], y=task.y[rows], truth=task.truth[rows])


def _missing_a_class(task: Task, rng: Rng) -> Task | None:
    missed = rng.integers(task.truth.max() + 1)
    return replace(task, y=np.where(task.y == missed, -1, task.y)) if task.y.max() > 1 else None


HABITS: dict[str, Callable[[Task, Rng], Task | None]] = {
    "at random": _at_random,
    "the same number of each class": _evenly,
    "the top of a sorted file": _from_the_top,
    "one in 15 wrong": _with_mistakes,
    "each three times": _with_repeats,
    "none of one class": _missing_a_class,
}


def _observe(task: Task) -> tuple[AutoClassifier, dict[str, float]]:
    model, figures = fit(task)
    doubted = model.status_[task.labeled] == "doubted"
    is_wrong = (task.y != task.truth)[task.labeled]
    unsure = model.status_[task.hidden] == "unsure"
    is_unknown = ~np.isin(task.truth[task.hidden], model.classes_)
    return model, figures | {
        "forest": supervised_error(RandomForestClassifier(random_state=0), task),
        "warned": float("may not hold" in str(model.assessment_)),
        "unsure": unsure[~is_unknown].mean(),
        "unsure, of a missing class": unsure[is_unknown].mean(),
        "doubted, of right labels": doubted[~is_wrong].mean(),
        "doubted, of wrong labels": doubted[is_wrong].mean(),
    }


def _rare_class(task: Task, rng: Rng) -> dict[str, float]:
    """One class against the rest at 5:95, with 100 random labels."""
    is_rare = task.truth == np.bincount(task.truth).argmin()
    common = np.flatnonzero(~is_rare)
    rows = np.r_[common, rng.permutation(np.flatnonzero(is_rare))[: len(common) // 19]]
    truth = is_rare[rows].astype(int)
    task = Task(task.name, task.X[rows], hide_labels(truth, 100, task.draw), truth)
    model, figures = fit(task)
    forest = RandomForestClassifier(random_state=0).fit(task.X[task.labeled], task.y[task.labeled])
    rare, predicted = task.hidden[truth[task.hidden] == 1], forest.predict(task.X)
    return {
        "error": figures["error"],
        "recall": model.transduction_[rare].mean(),
        "estimated recall": model.assessment_.recall[1],
        "forest's error": task.error(predicted),
        "forest's recall": predicted[rare].mean(),
    }


def run(data: Path, draws: int) -> None:
    found, rare, new = [], [], []
    for name in _SETS:
        X, truth = load(data / "score" / f"{name}.npz")
        for draw in range(draws):
            rng = np.random.default_rng(draw)
            rows = rng.permutation(len(truth))
            rows, later = np.split(rows, [min(3 * len(rows) // 4, _MOST_ROWS)])
            y = hide_labels(truth[rows], _BUDGET * (truth.max() + 1), draw)
            task = Task(name, X[rows], y, truth[rows], draw=draw)
            for habit, change in HABITS.items():
                if changed := change(task, rng):
                    model, figures = _observe(changed)
                    found.append({"labels": habit} | figures)
                    if changed is task:
                        error = 1 - model.score(X[later], truth[later])
                        new.append({"filled rows": figures["error"], "new rows": error})
            rare.append(_rare_class(task, rng))
    by_habit = pl.DataFrame(found).group_by("labels", maintain_order=True)
    show(by_habit.agg(percent("error", "forest", "bias", "covered", "warned")))
    show(by_habit.agg(percent(*(key for key in found[0] if key.startswith(("unsure", "doubted"))))))
    for rows in (rare, new):
        show(pl.DataFrame(rows).select(percent(*rows[0])))
