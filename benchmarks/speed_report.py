"""The speed results as Markdown: how they stand against the targets, and then every figure."""

import os
import platform
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
import psutil
from sklearn.base import ClassifierMixin

import fewlabel
from benchmarks.markdown import print_header, print_row
from benchmarks.results import Result
from benchmarks.timing import BASE, Timing

_IMAGES = "fashion_mnist"
_ON_IMAGES = {"graphlearning": 8, "scikit-learn": 40}
_OVER_PEERS, _MEAN_OVER_PEERS, _TIMES_BASE = 2, 10, 20
_GROWTH = {"fit": ("time", 15), "memory": ("memory", 12)}


class Pair(NamedTuple):
    """One of our results beside one rival."""

    result: Result
    side: str
    theirs: Timing

    @property
    def speedup(self) -> float:
        return np.nan if self.result.ours.cut_off else self.theirs.fit / self.result.ours.fit

    @property
    def name(self) -> str:
        return f"{self.result.case} on {self.result.input}"


class Check(NamedTuple):
    """One figure against its target."""

    name: str
    figure: str
    is_met: bool


def target(side: str, source: str, size: str) -> float:
    """The least speedup in fit that we aim for over a rival."""
    if side == BASE:
        return 1 / _TIMES_BASE
    if source == _IMAGES and side in _ON_IMAGES:
        return _ON_IMAGES[side]
    return 1 if size == "small" else _OVER_PEERS


def print_report(results: list[Result], threads: int, cpu_time: bool) -> None:
    """Print everything."""
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(
        f"{(processor or [platform.machine()])[0]}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB; Python {platform.python_version()}; "
        f"threads: {threads}; {'CPU' if cpu_time else 'wall'} time."
    )
    print_header("Target", "Measured", "Met", "Missed by")
    for title, measured, checks in _targets(results):
        if checks:
            misses = [f"{check.name} ({check.figure})" for check in checks if not check.is_met]
            met = f"{len(checks) - len(misses)} of {len(checks)}"
            print_row(title, measured, met, "; ".join(misses))
    if untimed := _untimed(results):
        print(f"\nNot timed: {', '.join(untimed)}.")
    _print_growth(results)
    columns = "Fit s", "Speedup", "Predict s", "Speedup", "Error %", "Memory MB"
    print_header("Estimator", "Input", "Rival", *columns)
    for result in results:
        for side, theirs in (result.rivals or {"-": Timing()}).items():
            _print_pair(Pair(result, side, theirs))


def _targets(results: list[Result]) -> Iterator[tuple[str, str, list[Check]]]:
    pairs = [Pair(result, *rival) for result in results for rival in result.rivals.items()]
    pairs = [pair for pair in pairs if not pair.theirs.failure]
    peers = [pair for pair in pairs if pair.side != BASE and _is_fastest(pair, pairs)]
    larger = [pair for pair in peers if pair.result.size != "small"]
    yield _at_least(f"{_OVER_PEERS}x the fastest peer, middling and large", larger, _OVER_PEERS)
    yield _no_worse(larger)
    yield _on_average(larger)
    yield _at_least("Never slower, small", [p for p in peers if p.result.size == "small"], 1)
    for side, least in _ON_IMAGES.items():
        on_images = [p for p in pairs if (p.result.source, p.side) == (_IMAGES, side)]
        yield _at_least(f"{least}x {side} on {_IMAGES}", on_images, least)
    costs = {pair.name: 1 / pair.speedup for pair in pairs if pair.side == BASE}
    yield _at_most(f"No peer: at most {_TIMES_BASE}x the base's time", costs, _TIMES_BASE)
    for field, (word, most) in _GROWTH.items():
        yield _at_most(f"Ten times the rows: {most}x the {word}", _growth(results, field), most)


def _is_fastest(pair: Pair, pairs: list[Pair]) -> bool:
    return pair is min((p for p in pairs if p.result is pair.result), key=lambda p: p.theirs.fit)


def _at_least(title: str, pairs: list[Pair], least: float) -> tuple[str, str, list[Check]]:
    checks = [Check(pair.name, _speedup(pair), pair.speedup >= least) for pair in pairs]
    worst = min(pairs, key=lambda pair: pair.speedup, default=None)
    return title, f"lowest {_speedup(worst)}" if worst else "", checks


def _at_most(title: str, ratios: dict[str, float], most: float) -> tuple[str, str, list[Check]]:
    checks = [Check(name, _number(ratio, "x"), ratio <= most) for name, ratio in ratios.items()]
    return title, f"highest {_number(max(ratios.values(), default=np.nan), 'x')}", checks


def _no_worse(pairs: list[Pair]) -> tuple[str, str, list[Check]]:
    """A peer that ran out of time has no error to compare."""
    errors = {p.name: (p.result.ours.error, p.theirs.error) for p in pairs}
    errors = {name: both for name, both in errors.items() if not np.isnan(both[1])}
    checks = [
        Check(name, f"{ours:.2%} / {theirs:.2%}", ours <= theirs)
        for name, (ours, theirs) in errors.items()
    ]
    gap = max((ours - theirs for ours, theirs in errors.values()), default=np.nan)
    return "At no worse error, where the peer finished", f"worst {100 * gap:+.2f} points", checks


def _on_average(pairs: list[Pair]) -> tuple[str, str, list[Check]]:
    title = f"Geometric mean of those speedups at least {_MEAN_OVER_PEERS}x"
    if not pairs:
        return title, "", []
    mean = geometric_mean(pair.speedup for pair in pairs)
    figure = "more than " * any(pair.theirs.cut_off for pair in pairs) + _number(mean, "x")
    return title, figure, [Check("the mean", figure, mean >= _MEAN_OVER_PEERS)]


def _growth(results: list[Result], field: str) -> dict[str, float]:
    """Our figure on each large input, as a multiple of that on the middling one."""
    middling = {(r.case, r.source): r.ours for r in results if r.size == "middling"}
    return {
        r.case: getattr(r.ours, field) / getattr(middling[r.case, r.source], field)
        for r in results
        if r.size == "large" and (r.case, r.source) in middling
    }


def _untimed(results: list[Result]) -> list[str]:
    public = {name: getattr(fewlabel, name) for name in fewlabel.__all__}
    names = {
        n for n, it in public.items() if isinstance(it, type) and issubclass(it, ClassifierMixin)
    }
    return sorted(names - {result.case.split(",")[0] for result in results})


def _print_growth(results: list[Result]) -> None:
    times, memories = _growth(results, "fit"), _growth(results, "memory")
    if times:
        print_header("At ten times the rows", "Time", "Memory")
    for name in times:
        print_row(name, _number(times[name], "x"), _number(memories[name], "x"))


def _print_pair(pair: Pair) -> None:
    ours, theirs = pair.result.ours, pair.theirs
    print_row(
        pair.result.case,
        pair.result.input,
        pair.side,
        f"{_fit_time(ours)} / {_fit_time(theirs)}",
        _speedup(pair),
        f"{_number(ours.predict)} / {_number(theirs.predict)}",
        _number(theirs.predict / ours.predict, "x"),
        f"{_number(100 * ours.error)} / {_number(100 * theirs.error)}",
        f"{_number(ours.memory / 1e6)} / {_number(theirs.memory / 1e6)}",
    )


def _speedup(pair: Pair) -> str:
    return "more than " * pair.theirs.cut_off + _number(pair.speedup, "x")


def _fit_time(timing: Timing) -> str:
    if timing.failure:
        return f"failed ({timing.failure})"
    return "more than " * timing.cut_off + _number(timing.fit)


def _number(value: float, unit: str = "") -> str:
    if np.isnan(value):
        return "-"
    return (f"{value:,.0f}" if value >= 100 else f"{value:.3g}") + unit
