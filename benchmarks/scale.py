"""AutoClassifier on large inputs, with its defaults and all cores, each in a new process."""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from string import ascii_lowercase

import numpy as np
import polars as pl

from benchmarks.data import Task, hide_labels, synthetic
from benchmarks.markdown import print_header, print_row
from fewlabel import AutoClassifier


def numbers(n_rows: int, n_labeled: int, n_classes: int, seed: int) -> Task:
    task = synthetic("dense", n_rows, n_classes, seed)
    return replace(task, y=hide_labels(task.truth, n_labeled, seed))


def texts(n_rows: int, n_labeled: int, n_classes: int, seed: int) -> Task:
    """Raw texts of 15 words out of 30,000, by Zipf's law, which each class bends its own way."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(n_classes, size=n_rows)
    words = pl.Series(["".join(word) for word in rng.choice(list(ascii_lowercase), (30_000, 6))])
    rates = rng.lognormal(size=(n_classes, len(words))) / np.arange(10, 10 + len(words))
    drawn = np.empty((n_rows, 15), dtype=int)
    for label, rate in enumerate(rates):
        rows = truth == label
        drawn[rows] = rng.choice(len(words), (rows.sum(), 15), p=rate / rate.sum())
    frame = words.gather(drawn.ravel()).reshape(drawn.shape).arr.join(" ").to_frame("text")
    return Task("texts", frame, hide_labels(truth, n_labeled, seed), truth)


# What makes the input; its rows, labels and classes.
INPUTS = {
    "tenth": (numbers, 100_000, 200, 4),
    "million": (numbers, 1_000_000, 200, 4),
    "texts": (texts, 200_000, 200, 10),
    "labels": (numbers, 100_000, 20_000, 4),
    "classes": (numbers, 100_000, 1000, 100),
}


def measure(name: str, seed: int) -> list[str]:
    make, *sizes = INPUTS[name]
    task, start = make(*sizes, seed), time.perf_counter()
    model = AutoClassifier(random_state=0).fit(task.X, task.y)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    errors = task.error(model.transduction_), 1 - model.assessment_.accuracy
    figures = seconds, peak / 1e9, *(100 * error for error in errors)
    return [make.__name__, *(f"{size:,}" for size in sizes), *(f"{x:.1f}" for x in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=INPUTS, default=list(INPUTS))
    parser.add_argument("--seed", type=int, default=0, help="makes fresh inputs")
    args = parser.parse_args()
    print_header("Input", "Rows", "Labels", "Classes", "Seconds", "Peak GB", "Error %", "Estimated")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name in args.only:
            print_row(*pool.submit(measure, name, args.seed).result())


if __name__ == "__main__":
    main()
