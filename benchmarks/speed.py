"""Time each estimator beside its peers, or else beside its supervised base fitted on all rows.

Each side runs in its own process, with the same threads, after a warm-up. Pairs of figures read
"ours / theirs". A speedup is their time over ours. The error is on up to 10,000 unlabeled rows,
the same for every side, by predict where there is one. Memory is the input plus the most that the
fit added to it. A rival that runs out of time gives a speedup of "more than", and is not run on
more rows. Our fits include labeling every row, which most peers leave to predict.
"""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from benchmarks import cases, data, speed_report
from benchmarks.results import STORED, Result, append_result, read_results
from benchmarks.timing import BASE, OURS, Settings, measure

_OUR_LIMIT = 300
_BASE_LIMIT = 3


def inputs(case: cases.Case, args: argparse.Namespace) -> Iterator[tuple[str, data.Task]]:
    """The size and task of each input that the case and the command line both ask for."""
    for source in case.inputs:
        if source in data.KINDS:
            for size in case.sizes if source == case.inputs[0] else ["middling"]:
                if size in args.sizes:
                    yield size, data.synthetic(source, data.SIZES[size], case.n_classes, args.seed)
        elif args.data and STORED in args.sizes:
            X, truth = data.load(args.data / source)
            y = data.hide_labels(truth, max(100, 10 * (truth.max() + 1)), args.seed)
            yield STORED, data.Task(Path(source).stem, X, y, truth)


def run(case: cases.Case, args: argparse.Namespace) -> Iterator[Result]:
    """Measure every side of a case on each of its inputs."""
    settings = Settings(args.threads, args.cpu_time)
    sides = list(case.peers) or [BASE] * bool(case.base)
    sides = [side for side in sides if not args.ours_only and side not in args.skip]
    too_slow: set[tuple[str, str]] = set()
    for size, task in inputs(case, args):
        ours = measure(case.name, OURS, task, settings, _OUR_LIMIT)
        rivals = {}
        for side in sides:
            if (side, task.name) not in too_slow:
                # Long enough to settle whether the target is met.
                settling = 1.2 * speed_report.target(side, task.name, size) * ours.fit
                limit = float(np.fmax(_BASE_LIMIT if side == BASE else args.limit, settling))
                rivals[side] = measure(case.name, side, task, settings, limit)
        too_slow |= {(side, task.name) for side, rival in rivals.items() if rival.cut_off}
        yield Result(case.name, task.name, len(task.y), size, ours, rivals)


def parse_arguments() -> argparse.Namespace:
    sizes = [*data.SIZES, STORED]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="folder of stored sets; without it, synthetic")
    parser.add_argument("--only", nargs="*", default=[""], help="cases whose names start so")
    parser.add_argument("--sizes", nargs="+", choices=sizes, default=sizes)
    parser.add_argument("--seed", type=int, default=0, help="makes fresh synthetic inputs")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--limit", type=float, default=10, help="seconds for a peer's fit")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    parser.add_argument("--ours-only", action="store_true", help="skip the rivals")
    parser.add_argument("--skip", nargs="+", default=[], help="rivals to skip")
    parser.add_argument(
        "--log",
        type=Path,
        help="adds each result to this file as it comes; the tables then show the latest of each "
        "in it, and --only with no names prints them without measuring",
    )
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    # For thread pools that are loaded later, in the measured processes.
    for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ[f"{pool}_NUM_THREADS"] = str(args.threads)
    chosen = [case for name, case in cases.collect().items() if name.startswith(tuple(args.only))]
    if args.only and not chosen:
        raise SystemExit(f"No such case. There are: {', '.join(cases.collect())}.")
    results = []
    for case in tqdm(chosen, unit="case", disable=None):
        for result in run(case, args):
            results.append(result)
            if args.log:
                append_result(args.log, result)
    results = read_results(args.log) if args.log else results
    speed_report.print_report(results, args.threads, args.cpu_time)
    if any(result.ours.failure or result.ours.cut_off for result in results):
        raise SystemExit("One of our estimators failed or ran out of time.")


if __name__ == "__main__":
    main()
