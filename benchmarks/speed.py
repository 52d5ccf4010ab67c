"""Time each estimator beside its peers, or else beside its supervised base fitted on all rows.

Each side runs in its own process, with the same threads, after a warm-up. Pairs of figures read
"ours / theirs". A speedup is their time over ours. The error is on the unlabeled rows, of which up
to 10,000 are predicted. Memory is the input plus the most that the fit added to it. A rival that
runs out of time gives a speedup of "more than", and is not run on more rows. Our fits include
labeling every row, which most peers leave to predict.
"""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np

from benchmarks import cases, data
from benchmarks.timing import BASE, OURS, Settings, Timing, measure

_OUR_LIMIT = 300
_STORED = "stored"
_COLUMNS = ("Fit s", "Speedup", "Predict s", "Speedup", "Error %", "Memory MB")


class Result(NamedTuple):
    """Our timing on one input, and each rival's."""

    case: cases.Case
    source: str
    size: str
    ours: Timing
    rivals: dict[str, Timing]

    @property
    def speedup(self) -> float:
        """In fit, over the fastest rival that ran."""
        times = [rival.fit for rival in self.rivals.values() if not rival.failure]
        return min(times) / self.ours.fit if times and not self.ours.cut_off else np.nan


def inputs(case: cases.Case, args: argparse.Namespace) -> Iterator[tuple[str, data.Task]]:
    """The size and task of each input that the case and the command line both ask for."""
    for source in case.inputs:
        if source in data.KINDS:
            for size in case.sizes if source == case.inputs[0] else ["middling"]:
                if size in args.sizes:
                    yield size, data.synthetic(source, data.SIZES[size], case.n_classes, args.seed)
        elif args.data and _STORED in args.sizes:
            X, truth = data.load(args.data / source)
            y = data.hide_labels(truth, max(100, 10 * (truth.max() + 1)), args.seed)
            yield _STORED, data.Task(Path(source).stem, X, y, truth)


def run(case: cases.Case, args: argparse.Namespace) -> Iterator[Result]:
    """Measure every side of a case on each of its inputs."""
    settings = Settings(args.threads, args.cpu_time)
    sides = [] if args.ours_only else list(case.peers) or [BASE] * bool(case.base)
    too_slow: set[tuple[str, str]] = set()
    for size, task in inputs(case, args):
        ours = measure(case.name, OURS, task, settings, _OUR_LIMIT)
        # Long enough to settle whether ours is twice as fast.
        limit = float(np.fmax(args.limit, 2 * ours.fit))
        rivals = {
            side: measure(case.name, side, task, settings, limit)
            for side in sides
            if (side, task.name) not in too_slow
        }
        too_slow |= {(side, task.name) for side, rival in rivals.items() if rival.cut_off}
        yield Result(case, f"{task.name} {len(task.y):,}", size, ours, rivals)


def _number(value: float, unit: str = "") -> str:
    if np.isnan(value):
        return "-"
    return (f"{value:,.0f}" if value >= 100 else f"{value:.3g}") + unit


def _fit_time(timing: Timing) -> str:
    if timing.failure:
        return f"failed ({timing.failure})"
    return "more than " * timing.cut_off + _number(timing.fit)


def _print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def _print_header(*cells: str) -> None:
    _print_row(*cells)
    _print_row(*["---"] * len(cells))


def print_result(result: Result) -> None:
    """One row of the table for each rival."""
    ours = result.ours
    for name, theirs in (result.rivals or {"-": Timing()}).items():
        speedup = np.nan if ours.cut_off else theirs.fit / ours.fit
        _print_row(
            result.case.name,
            result.source,
            name,
            f"{_fit_time(ours)} / {_fit_time(theirs)}",
            "more than " * theirs.cut_off + _number(speedup, "x"),
            f"{_number(ours.predict)} / {_number(theirs.predict)}",
            _number(theirs.predict / ours.predict, "x"),
            f"{_number(100 * ours.error)} / {_number(100 * theirs.error)}",
            f"{_number(ours.memory / 1e6)} / {_number(theirs.memory / 1e6)}",
        )


def print_summary(results: list[Result]) -> None:
    """The mean speedups and the worst cases."""
    timed = [result for result in results if np.isfinite(result.speedup)]
    groups = {
        "the fastest peer, small": [r for r in timed if r.case.peers and r.size == "small"],
        "the fastest peer, larger": [r for r in timed if r.case.peers and r.size != "small"],
        "the supervised base": [r for r in timed if not r.case.peers],
    }
    print()
    for title, group in groups.items():
        if group:
            mean = geometric_mean(result.speedup for result in group)
            worst = min(group, key=lambda result: result.speedup)
            bound = any(rival.cut_off for result in group for rival in result.rivals.values())
            print(
                f"- Speedup in fit over {title}: geometric mean {'at least ' * bound}{mean:.3g}x, "
                f"lowest {worst.speedup:.3g}x ({worst.case.name}, {worst.source})."
            )


def print_growth(results: list[Result]) -> None:
    """Our time and memory on the large input, as multiples of those on the middling one."""
    middling = {r.case.name: r.ours for r in reversed(results) if r.size == "middling"}
    grown = [r for r in results if r.size == "large" and r.case.name in middling]
    if grown:
        print()
        _print_header("At ten times the rows", "Time", "Memory")
    for result in grown:
        before, after = middling[result.case.name], result.ours
        growth = after.fit / before.fit, after.memory / before.memory
        _print_row(result.case.name, *(_number(factor, "x") for factor in growth))


def parse_arguments() -> argparse.Namespace:
    sizes = [*data.SIZES, _STORED]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="folder of stored sets; without it, synthetic")
    parser.add_argument("--only", nargs="+", default=[""], help="cases whose names start so")
    parser.add_argument("--sizes", nargs="+", choices=sizes, default=sizes)
    parser.add_argument("--seed", type=int, default=0, help="makes fresh synthetic inputs")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--limit", type=float, default=10, help="seconds for a rival's fit")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    parser.add_argument("--ours-only", action="store_true", help="skip the rivals")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    # For thread pools that are loaded later, in the measured processes.
    for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ[f"{pool}_NUM_THREADS"] = str(args.threads)
    chosen = [case for name, case in cases.collect().items() if name.startswith(tuple(args.only))]
    if not chosen:
        raise SystemExit(f"No such case. There are: {', '.join(cases.collect())}.")
    _print_header("Estimator", "Input", "Rival", *_COLUMNS)
    results = []
    for case in chosen:
        for result in run(case, args):
            print_result(result)
            results.append(result)
    print_summary(results)
    print_growth(results)
    if any(result.ours.failure or result.ours.cut_off for result in results):
        raise SystemExit("One of our estimators failed or ran out of time.")


if __name__ == "__main__":
    main()
