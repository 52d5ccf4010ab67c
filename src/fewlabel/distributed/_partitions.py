"""Running a function on every part of a table.

All that a worker needs is put in the task graph and never scattered, so Dask can redo whatever a
dead worker held.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, Self

import dask
from dask.delayed import Delayed, delayed
from distributed import as_completed, default_client
from joblib import parallel_config
from joblib.parallel import ThreadingBackend

_ADDED_AT_ONCE = 8
_JOBS_IN_FLIGHT = 16


def _unchanged(part: Any) -> Any:
    return part


@dataclass
class Partitions:
    """The parts of a table, as ``fewlabel.mixture.Parts`` describes them.

    Attributes
    ----------
    sources : list
        For each part, what ``read`` takes: a plain value, or a ``Delayed`` that gives one.
    read : callable
        Loads a part. It runs in the same task as the work, so no part waits in memory.
    """

    sources: list[Any]
    read: Callable[[Any], Any] = _unchanged

    def tasks(self, work: Callable[..., Any], *arguments: Iterable[Any]) -> list[Delayed]:
        """Plan ``work(part, *its_arguments)`` for each part; a worker fetches ``work`` once."""
        shared = delayed(partial(_read_and_work, self.read, work))
        each_part = zip(self.sources, *arguments, strict=True)
        return [delayed(operator.call)(shared, *each) for each in each_part]

    def map(self, function: Callable[[Any], Any]) -> Self:
        """Apply a function to each part, and keep the results on the workers."""
        with _large_graphs_allowed():
            return type(self)(list(dask.persist(*self.tasks(function))))

    def sum(self, function: Callable[[Any], Any], start: Any) -> Any:
        """Add up a function of each part, on the workers and in a fixed order."""
        terms = self.tasks(function)
        while len(terms) > 1:
            starts = range(0, len(terms), _ADDED_AT_ONCE)
            groups = [terms[start : start + _ADDED_AT_ONCE] for start in starts]
            terms = [delayed(reduce)(operator.add, group) for group in groups]
        return sum(compute(terms), start)


def compute(tasks: list[Delayed]) -> list[Any]:
    """The results in order, or the first error."""
    with _large_graphs_allowed():
        return list(dask.compute(*tasks))


def completed(tasks: list[Delayed]) -> Iterator[tuple[int, Any]]:
    """Each task's position and result, as soon as the cluster has it.

    The cluster then forgets the task, and so does not run it again if its worker dies.
    """
    with _large_graphs_allowed():
        positions = {future: at for at, future in enumerate(default_client().compute(tasks))}
    for future in as_completed(list(positions)):
        yield positions[future], future.result()
        future.release()


@contextmanager
def joblib_on_dask() -> Iterator[None]:
    """Within this context, a parallel loop of joblib's runs its tasks on Dask."""
    with _large_graphs_allowed(), parallel_config(backend=_DaskBackend()):
        yield


class _DaskBackend(ThreadingBackend):
    """joblib's own backend for Dask waits forever for a task that was lost with its workers."""

    uses_threads = supports_sharedmem = False

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        return 1 if n_jobs in (None, 1) else _JOBS_IN_FLIGHT

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Any:
        return super().submit(lambda: delayed(func)().compute(), callback)


def _read_and_work(read: Callable, work: Callable, source: Any, *arguments: Any) -> Any:
    with parallel_config(backend="sequential"):  # the other cores belong to other workers
        return work(read(source), *arguments)


def _large_graphs_allowed() -> AbstractContextManager:
    """Dask would advise scattering a model of over 10 MB."""
    return dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"})
