"""AutoClassifier beside the peers, and the labels that they need to match it."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import scipy.sparse as sp
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC

from benchmarks.accuracy.figures import fit, percent, show, supervised_error
from benchmarks.data import BUDGETS, Task, tasks

_FOREST = "random forest"
_HONESTY = ("bias", "covered", "width", "calibration")


def peer_errors(task: Task) -> Iterator[tuple[str, float, float]]:
    """Each peer's name, error and seconds, on the columns as they are and standardized."""
    forest, start = RandomForestClassifier(random_state=0), time.process_time()
    yield _FOREST, supervised_error(forest, task), time.process_time() - start
    scaled = replace(task, X=scale(task.X, with_mean=not sp.issparse(task.X)))
    for suffix, each in {"": task, ", standardized": scaled}.items():
        yield f"logistic{suffix}", supervised_error(LogisticRegression(), each), np.nan
        yield f"SVC{suffix}", supervised_error(SVC(), each), np.nan
        spreading = LabelSpreading(kernel="knn", n_neighbors=10).fit(each.X, each.y)
        yield f"label spreading{suffix}", each.error(spreading.transduction_), np.nan
    teacher = SelfTrainingClassifier(LogisticRegression()).fit(scaled.X, scaled.y)
    yield "self-training, standardized", scaled.error(teacher.predict(scaled.X)), np.nan


def labels_needed(budgets: np.ndarray, errors: np.ndarray, error: float) -> float:
    """Where the peers' curve, straight between budgets in log(labels) and beyond, has the error."""
    last = min(max(int(np.sum(errors > error)), 1), len(errors) - 1)
    slope = np.log(budgets[last] / budgets[last - 1]) / (errors[last] - errors[last - 1])
    return float(budgets[last] * np.exp(slope * (error - errors[last])))


def run(data: Path, draws: int) -> None:
    found, rivals = [], []
    for task in tasks(data / "score", (*BUDGETS, 40), draws):
        facts = {"set": task.name, "labels": task.budget}
        for peer, error, seconds in peer_errors(task):
            rivals.append(facts | {"peer": peer, "error": error, "seconds": seconds})
        if task.budget in BUDGETS:
            model, figures = fit(task)
            found.append(facts | figures | {"helped": model.assessment_.helped})
    ours, peers = pl.DataFrame(found), pl.DataFrame(rivals)
    _show_budgets(ours, peers)
    peers = peers.filter(pl.col("labels").is_in(BUDGETS))
    _show_sets(ours, peers)
    show(ours.select(percent(*_HONESTY)))
    ratio = ours["seconds"].sum() / peers.filter(peer=_FOREST)["seconds"].sum()
    print(f"\nA fit takes {ratio:.1f} times the CPU time of a random forest's fit and prediction.")


def _best(peers: pl.DataFrame, key: str) -> pl.DataFrame:
    means = peers.group_by(key, "peer").agg(pl.col("error").mean()).sort("error")
    return means.group_by(key).first().sort(key).rename({"error": "best peer"})


def _show_budgets(ours: pl.DataFrame, peers: pl.DataFrame) -> None:
    best = _best(peers, "labels")
    curve = best["labels"].to_numpy(), best["best peer"].to_numpy()
    means = ours.group_by("labels").agg(pl.col("error").mean()).sort("labels")
    gains = np.array([labels_needed(*curve, error) / budget for budget, error in means.rows()])
    table = best.join(means.with_columns(efficiency=gains.round(2)), "labels", how="left")
    columns = (*percent("error", "best peer"), pl.first("peer", "efficiency"))
    show(table.group_by("labels").agg(*columns).sort("labels"))
    print(f"\nLabel efficiency: {np.exp(np.log(gains).mean()):.2f}")


def _show_sets(ours: pl.DataFrame, peers: pl.DataFrame) -> None:
    forest = peers.filter(peer=_FOREST).group_by("set").agg(pl.col("error").mean().alias(_FOREST))
    table = ours.join(forest, "set").join(_best(peers, "set"), "set")
    show(table.group_by("set").agg(percent("error", _FOREST, "best peer", "bias")).sort("set"))
