"""Timing one model on one input, in a process of its own. Memory is read as Linux reports it."""

import contextlib
import multiprocessing
import resource
import signal
import time
import warnings
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from threadpoolctl import threadpool_limits

from benchmarks import cases
from benchmarks.data import Task

OURS, BASE = "ours", "base on all rows"
_PREDICTED_ROWS = 10_000
_WARM_UP_ROWS = 200
_WARM_UP_SECONDS = 120
_MEMORY_CAP = 10 * 2**30

# The fork server imports these once, and passes over any that is missing.
_PRELOADED = [
    "__main__",
    *(f"fewlabel.{name}" for name in ("auto", "graph", "margin", "mixture", "pseudo_label")),
    *("sklearn.ensemble", "sklearn.semi_supervised", "faiss", "numba"),
    *("sslearn.wrapper", "mvlearn.semi_supervised", "graphlearning"),
]


@dataclass(frozen=True)
class Settings:
    """What is the same for every side."""

    threads: int
    cpu_time: bool


@dataclass(frozen=True)
class Timing:
    """Seconds, error and bytes. If ``cut_off``, ``fit`` is the time limit that was reached."""

    fit: float = np.nan
    predict: float = np.nan
    error: float = np.nan
    memory: float = np.nan
    cut_off: bool = False
    failure: str = ""


def measure(case: str, side: str, task: Task, settings: Settings, limit: float) -> Timing:
    """Run one side of a case, allowing ``limit`` seconds to fit and as many to predict."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_report, args=(sender, case, side, task, settings, limit))
    process.start()
    sender.close()
    timing = Timing(failure="did not finish its warm-up")
    with contextlib.suppress(EOFError):
        while True:
            timing = receiver.recv()
    process.join()
    if timing is None and process.exitcode in (-signal.SIGALRM, -signal.SIGPROF):
        return Timing(fit=limit, cut_off=True)
    return timing or Timing(failure=f"exit code {process.exitcode}")


def _report(
    sender: Connection, name: str, side: str, task: Task, settings: Settings, limit: float
) -> None:
    warnings.simplefilter("ignore")
    cap = _status("VmSize") + _MEMORY_CAP
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    try:
        case = cases.collect()[name]
        maker = {OURS: case.ours, BASE: case.base, **case.peers}[side]
        with contextlib.redirect_stdout(None), threadpool_limits(settings.threads):
            _run(sender, maker, side == BASE, task, settings, limit)
    except Exception as error:
        sender.send(Timing(failure=f"{type(error).__name__}: {error}".splitlines()[0][:80]))


def _run(
    sender: Connection,
    maker: cases.Maker,
    supervised: bool,
    task: Task,
    settings: Settings,
    limit: float,
) -> None:
    def fit(task: Task) -> Any:
        model = maker(task)
        if settings.threads > 1 and hasattr(model, "n_jobs"):
            model.n_jobs = settings.threads
        model.fit(task.X, (task.truth if supervised else task.y).copy())
        return model

    sample = _warm_up_task(task)
    signal.alarm(_WARM_UP_SECONDS)
    model = fit(sample)
    if hasattr(model, "predict"):
        model.predict(sample.X)
    signal.alarm(0)
    sender.send(None)  # from here on, the time limit is what ends the process

    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = _status("VmRSS")
    model, seconds = _time(lambda: fit(task), settings, limit)
    timing = Timing(fit=seconds, memory=_status("VmHWM") - before + _size(task.X))
    rows = np.random.default_rng(0).permutation(task.hidden)[:_PREDICTED_ROWS]
    filled = getattr(model, "transduction_", None)
    if filled is not None and (filled != -1).all():
        timing = replace(timing, error=float(np.mean(filled[rows] != task.truth[rows])))
    sender.send(timing)  # stands if there is no predict, or it runs out of time

    if hasattr(model, "predict"):
        X = task.X[rows]
        predicted, seconds = _time(lambda: model.predict(X), settings, limit)
        error = np.nan if supervised else float(np.mean(predicted != task.truth[rows]))
        sender.send(replace(timing, predict=seconds, error=error))


def _warm_up_task(task: Task) -> Task:
    firsts = [np.flatnonzero(task.y == label)[:10] for label in range(task.y.max() + 1)]
    rows = np.concatenate([*firsts, task.hidden[:_WARM_UP_ROWS]])
    return replace(task, X=task.X[rows], y=task.y[rows], truth=task.truth[rows])


def _time(work: Any, settings: Settings, limit: float) -> tuple[Any, float]:
    """The result and the best time of up to three runs; slow work is run once."""
    clock = _cpu_seconds if settings.cpu_time else time.perf_counter
    timer = signal.ITIMER_PROF if settings.cpu_time else signal.ITIMER_REAL
    times: list[float] = []
    while len(times) < 3 and sum(times) < 0.3:
        result = None  # or two results would count toward the peak
        signal.setitimer(timer, limit)  # unhandled, so it ends the process even in compiled code
        start = clock()
        result = work()
        times.append(clock() - start)
        signal.setitimer(timer, 0)
    return result, min(times)


def _cpu_seconds() -> float:
    """While a CPU timer is set, ``time.process_time`` moves only in steps of milliseconds."""
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime


def _status(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(1024 * int(line.split()[1]) for line in lines if line.startswith(field))


def _size(X: Any) -> int:
    return X.data.nbytes + X.indices.nbytes + X.indptr.nbytes if sp.issparse(X) else X.nbytes
