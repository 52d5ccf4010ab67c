"""`fewlabel label` on a folder of parts, on local Dask workers with a cap on their memory.

Each run has a fresh cluster, and is timed from the command's start to its exit. Peak memory is the
resident size as Linux reports it. The rows have 32 numbers and four classes, and 200 have a label.
"""

import argparse
import json
import logging
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from distributed import LocalCluster

from benchmarks.markdown import print_header, print_row

N_CLASSES, N_COLUMNS, N_LABELS = 4, 32, 200
MEMORY_CAP = "2GB"
# As docs/dask.md starts a worker.
WORKER_ENVIRONMENT = {
    "POLARS_MAX_THREADS": "1",
    "MALLOC_TRIM_THRESHOLD_": "268435456",
    "MALLOC_MMAP_THRESHOLD_": "33554432",
}


class Run(NamedTuple):
    """What is labeled, and by what."""

    n_parts: int
    n_workers: int = 2
    suffix: str = "parquet"
    method: str = "auto"


class Figures(NamedTuple):
    """Seconds, peak bytes, and the true and estimated accuracy."""

    seconds: float
    cpu_seconds: float
    client: int
    worker: int
    n_restarts: int
    accuracy: float
    estimate: float


def make_part(number: int, n_rows: int) -> pl.DataFrame:
    """Two overlapping clusters a class, in 16 hidden dimensions. The first part has the labels."""
    world, rng = np.random.default_rng(0), np.random.default_rng([1, number])
    centers = (
        0.7 * world.normal(size=(N_CLASSES, 1, 16)) + world.normal(size=(N_CLASSES, 2, 16)) / 3
    )
    truth = rng.integers(N_CLASSES, size=n_rows)
    hidden = centers[truth, rng.integers(2, size=n_rows)] + rng.normal(size=(n_rows, 16))
    X = hidden @ world.normal(size=(16, N_COLUMNS)) / 4 + rng.normal(0, 0.2, (n_rows, N_COLUMNS))
    is_labeled = pl.int_range(n_rows) < (0 if number else N_LABELS)
    table = pl.DataFrame(X.astype(np.float32)).with_columns(truth=truth)
    return table.with_columns(label=pl.when(is_labeled).then("truth"))


def gather_parts(run: Run, part_rows: int, store: Path, folder: Path) -> None:
    """Link a run's parts into a folder; each is made once."""
    folder.mkdir()
    for number in range(run.n_parts):
        path = store / f"{number:05}.{run.suffix}"
        if not path.exists():
            getattr(make_part(number, part_rows), f"write_{run.suffix}")(path)
        (folder / path.name).hardlink_to(path)


def peak_memory(pid: int) -> int:
    """The most that a process has held, or 0 if it has ended."""
    with suppress(OSError, IndexError):
        return 1024 * int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
    return 0


def measure(run: Run, parts: Path, output: Path) -> Figures:
    """Run the command, and check that every row came back once."""
    before = sum(os.times()[:4])
    with LocalCluster(
        n_workers=run.n_workers,
        threads_per_worker=1,
        memory_limit=MEMORY_CAP,
        dashboard_address=None,
        silence_logs=logging.ERROR,
    ) as cluster:
        words = ["label", parts, "--target", "label", "--ignore", "truth", "-o", output, "--json"]
        words += ["--method", run.method, "--scheduler", cluster.scheduler_address]
        start, peaks = time.perf_counter(), {}
        command = subprocess.Popen(
            [sys.executable, "-m", "fewlabel", *words], stdout=subprocess.PIPE
        )
        said = None
        while said is None:
            for pid in filter(
                None, [command.pid, *(each.pid for each in cluster.workers.values())]
            ):
                peaks[pid] = max(peaks.get(pid, 0), peak_memory(pid))
            with suppress(subprocess.TimeoutExpired):
                said = command.communicate(timeout=0.1)[0]
        seconds = time.perf_counter() - start
    cpu_seconds = sum(os.times()[:4]) - before  # with the workers', now that they have ended
    if command.returncode:
        raise SystemExit(f"The command failed on {run}.")
    summary, scan = json.loads(said), getattr(pl, f"scan_{run.suffix}")
    given, written = (scan(folder / f"*.{run.suffix}") for folder in (parts, output))
    truth = given.select("truth").collect()
    if not written.select("truth").collect().equals(truth) or summary["n_rows"] != len(truth):
        raise SystemExit(f"Rows were lost, doubled or moved in {run}.")
    accuracy = written.select(pl.col("label_filled").eq_missing(pl.col("truth")).mean()).collect()
    memory = peaks.pop(command.pid), max(peaks.values())
    n_restarts = len(peaks) - run.n_workers
    return Figures(seconds, cpu_seconds, *memory, n_restarts, accuracy.item(), summary["accuracy"])


def print_findings(found: dict[Run, Figures], sizes: list[int], part_rows: int) -> None:
    """Growth with the rows, the gain from a second worker, and a line drawn on to a billion."""
    small, middle, large = (found[Run(size)] for size in sizes)
    millions = np.array(sizes) * part_rows / 1e6
    slopes = np.diff([small.seconds, middle.seconds, large.seconds]) / np.diff(millions)
    slope, fixed = np.polyfit(millions, [small.seconds, middle.seconds, large.seconds], 1)
    growth, alone = sizes[-1] / sizes[0], found[Run(sizes[0], n_workers=1)]
    print(
        f"\n- At {growth:.3g} times the rows: {large.seconds / small.seconds:.1f} times the time, "
        f"and {large.client / small.client:.2f} times the client's memory.\n"
        f"- Each further million rows took {slopes[0]:.1f} s between the first two sizes, and "
        f"{slopes[1]:.1f} s between the last two. The fixed cost is {fixed:.0f} s.\n"
        f"- Two workers were {alone.seconds / small.seconds:.2f} times as fast as one, from start "
        "to exit, on the smallest table.\n"
        f"- By that line, a billion rows would take {1000 * slope / 3600:.1f} hours on two "
        f"workers, or {2000 * slope / 3600:.1f} worker-hours. This is extrapolated."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="the largest table")
    parser.add_argument("--part-rows", type=int, default=100_000, help="the rows of one part")
    args = parser.parse_args()
    os.environ |= WORKER_ENVIRONMENT
    most = args.rows // args.part_rows
    if most < 10:
        parser.error("--rows must make at least ten parts")
    sizes = [most // 10, most // 5, most]
    runs = [*map(Run, sizes), Run(sizes[0], n_workers=1), Run(sizes[0], suffix="csv")]
    runs.append(Run(sizes[1], method="GaussianMixtureEM"))
    print_header(
        *("Rows", "Format", "Method", "Workers", "Seconds", "CPU s", "Client MB"),
        *("Worker MB", "Restarts", "Accuracy", "Estimate"),
    )
    found = {}
    with tempfile.TemporaryDirectory() as store:
        for run in runs:
            with tempfile.TemporaryDirectory() as folder:
                gather_parts(run, args.part_rows, Path(store), Path(folder, "parts"))
                found[run] = figures = measure(run, Path(folder, "parts"), Path(folder, "out"))
            print_row(
                *(f"{run.n_parts * args.part_rows:,}", run.suffix, run.method, str(run.n_workers)),
                *(
                    f"{figures.seconds:.1f}",
                    f"{figures.cpu_seconds:.0f}",
                    f"{figures.client / 1e6:,.0f}",
                ),
                *(f"{figures.worker / 1e6:,.0f}", str(figures.n_restarts)),
                *(f"{figures.accuracy:.1%}", f"{figures.estimate:.1%}"),
            )
    print_findings(found, sizes, args.part_rows)


if __name__ == "__main__":
    main()
