"""Texts, mixed tables, wide data and natural views, beside the best supervised baseline."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import ComplementNB
from sklearn.preprocessing import scale

from benchmarks.accuracy.figures import fit, percent, show, supervised_error
from benchmarks.corpus import EMBEDDING, view_slices
from benchmarks.data import Task, hide_labels, load

# The file, the labels a class, and AutoClassifier's options.
_TEXTS: list[tuple[str, int, dict]] = [
    ("papers/news20.parquet", 10, {}),
    ("tables/banking77.parquet", 5, {}),
    ("tables/banking77.parquet", 5, {"embedding": EMBEDDING}),
    ("tables/sms_spam.parquet", 20, {}),
    ("papers/webkb_course.parquet", 10, {}),
]


def measure(path: Path, budget: int, options: dict, draws: int) -> dict[str, Any]:
    """One row of the table. The baseline is the best on this set, chosen in hindsight."""
    X, truth = load(path)
    name = path.stem + ", embedded" * ("embedding" in options)
    rows = []
    for draw in range(draws):
        seed = zlib.crc32(f"kinds/{path.stem}/{draw}".encode())
        task = Task(name, X, hide_labels(truth, budget * (truth.max() + 1), seed), truth)
        model, figures = fit(task, **options)
        errors = dict(_baseline_errors(replace(task, X=model.encode(X))))
        rows.append(figures | errors | {"estimate": 1 - model.assessment_.accuracy})
    means = pl.DataFrame(rows).select(percent("error", "estimate", *errors)).row(0, named=True)
    best = min(errors, key=means.__getitem__)
    facts = {"set": name, "labels": budget, "error": means["error"]}
    return facts | {"estimated": means["estimate"], "labels only": means[best], "by": best}


def _baseline_errors(task: Task) -> Iterator[tuple[str, float]]:
    yield "forest", supervised_error(RandomForestClassifier(random_state=0), task)
    yield "logistic", supervised_error(LogisticRegression(C=10), task)
    scaled = replace(task, X=scale(task.X, with_mean=not sp.issparse(task.X)))
    yield "logistic, standardized", supervised_error(LogisticRegression(), scaled)
    if task.X.min() >= 0:
        yield "naive Bayes", supervised_error(ComplementNB(), task)


def run_text(data: Path, draws: int) -> None:
    show(pl.DataFrame([measure(data / file, *settings, draws) for file, *settings in _TEXTS]))


def run(data: Path, draws: int) -> None:
    tables = ("adult", "penguins", "telco_churn", "titanic")
    groups = [
        [(data / "tables" / f"{name}.parquet", 10, {}) for name in tables],
        [(path, 5, {}) for path in sorted((data / "highdim").glob("*.npz"))],
        [(path, 5, _views(path)) for path in sorted((data / "views").glob("*.npz"))],
    ]
    for group in groups:
        table = pl.DataFrame([measure(*settings, draws) for settings in group])
        means = table.select(pl.col(pl.Float64).mean().round(1), set=pl.lit("mean"))
        show(pl.concat([table, means], how="diagonal"))


def _views(path: Path) -> dict[str, Any]:
    with np.load(path) as stored:
        return {"views": view_slices(path)} if "view_sizes" in stored else {}
