"""The command as a user meets it: its start, its reading and writing, and its honesty.

python -m benchmarks.command [--only start large tables] [--rows 1000000] [--data DIR]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from unittest import mock

import numpy as np
import polars as pl

from benchmarks.data import hide_labels, synthetic
from benchmarks.markdown import print_header, print_row
from fewlabel import AutoClassifier, Report
from fewlabel.cli import main as fewlabel

LABELS_A_CLASS = 10


def run(*words: object, **variables: str) -> tuple[str, float, float]:
    """Run the command in a new process: its output, and its seconds by the clock and of CPU."""
    start, before = time.perf_counter(), os.times()
    command = [sys.executable, "-m", "fewlabel", *map(str, words)]
    output = subprocess.check_output(command, text=True, env=os.environ | variables)
    return output, time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def save_partly_labeled(frame: pl.DataFrame, labels: pl.Series, y: np.ndarray, path: Path) -> Path:
    frame.with_columns(label=labels.set(pl.Series(y == -1), None)).write_csv(path)
    return path


def save_synthetic(n_rows: int, folder: Path) -> Path:
    task = synthetic("dense", n_rows)
    frame = pl.DataFrame(task.X.round(4))
    return save_partly_labeled(frame, pl.Series(task.truth), task.y, folder / f"{n_rows}.csv")


def time_start(folder: Path) -> None:
    path = save_synthetic(2000, folder)
    print_header("Start to exit, best of 3", "Seconds", "CPU seconds")
    for name, words in {
        "--help": ["--help"],
        "label, 2,000 x 32": ["label", path, "--target", "label"],
        "the same with a report": ["label", path, "-t", "label", "--report", folder / "r.html"],
    }.items():
        clock, cpu = np.min([run(*words)[1:] for _ in range(3)], axis=0)
        print_row(name, f"{clock:.2f}", f"{cpu:.2f}")
    _, clock, cpu = run("label", path, "-t", "label", PYTHONPYCACHEPREFIX=str(folder / "empty"))
    print_row("label, once, with no module compiled yet", f"{clock:.2f}", f"{cpu:.2f}")


def time_reading_and_writing(folder: Path, n_rows: int) -> None:
    """Time one run in this process, with a stopwatch around the fit; then a report."""
    path = save_synthetic(n_rows, folder)
    marks, fitted = [], []
    fit = AutoClassifier.fit

    def mark() -> None:
        marks.append((time.perf_counter(), time.process_time()))

    def timed_fit(*args: object) -> AutoClassifier:
        mark()
        model = fit(*args)
        fitted.extend(args[:2])
        mark()
        return model

    with mock.patch.object(AutoClassifier, "fit", timed_fit), redirect_stdout(StringIO()):
        mark()
        if fewlabel(["label", str(path), "--target", "label"]):
            raise SystemExit(1)
        mark()
    page = Report(*fitted).to_html()
    mark()
    reading, fitting, writing, reporting = np.diff(marks, axis=0)
    print_header(f"label, {n_rows:,} x 32", "Seconds", "CPU seconds")
    for name, (clock, cpu) in {
        "reading": reading,
        "fitting": fitting,
        "writing": writing,
        "reading and writing, over fitting": (reading + writing) / fitting,
        f"a report, of {len(page.encode()) / 1e6:.2f} MB": reporting,
    }.items():
        print_row(name, f"{clock:.2f}", f"{cpu:.2f}")


def check_tables(folder: Path, data: Path) -> None:
    print_header(
        "Table", "Rows", "Labels", "True accuracy", "Estimate", "90% interval", "Labels alone"
    )
    for source in sorted((data / "tables").glob("*.parquet")):
        frame = pl.read_parquet(source)
        truth = frame["label"].cast(pl.String)
        codes = truth.rank("dense").to_numpy().astype(int) - 1
        y = hide_labels(codes, LABELS_A_CLASS * truth.n_unique(), seed=0)
        path = save_partly_labeled(frame, truth, y, folder / f"{source.stem}.csv")
        said = json.loads(run("label", path, "--target", "label", "--json")[0])
        filled = pl.read_csv(said["output"], infer_schema=False)["label_filled"]
        accuracy = (filled == truth).filter(y == -1).mean()
        print_row(
            source.stem,
            f"{len(y):,}",
            str(said["n_labeled"]),
            f"{accuracy:.1%}",
            f"{said['accuracy']:.1%}",
            f"{said['low']:.0%} to {said['high']:.0%}",
            f"{said['baseline_accuracy']:.1%}",
        )


def main() -> None:
    parts = ["start", "large", "tables"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--rows", type=int, default=1_000_000, help="the size of the large table")
    parser.add_argument("--data", type=Path, help="a folder with tables/*.parquet, fully labeled")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if "start" in args.only:
            time_start(Path(name))
        if "large" in args.only:
            time_reading_and_writing(Path(name), args.rows)
        if "tables" in args.only and args.data:
            check_tables(Path(name), args.data)


if __name__ == "__main__":
    main()
