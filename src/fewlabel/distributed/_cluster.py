"""Reaching a Dask cluster or starting one, and naming its failures."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from multiprocessing import ProcessError
from multiprocessing.pool import ThreadPool

import dask
from distributed import Client, KilledWorker, LocalCluster

_SECONDS_TO_CONNECT = 5
_SECONDS_FOR_A_WORKER = 60
_LOOPBACK = "127.0.0.1"
# Ctrl-C reaches the workers too, and is for the client to act on. polars sets a handler on import.
_IGNORE_INTERRUPTS = "import polars, signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"


@contextmanager
def connect(scheduler: str | None = None, *, n_workers: int | None = None) -> Iterator[Client]:
    """Run a block of code with a Dask cluster.

    Parameters
    ----------
    scheduler : str, default=None
        The address of a running scheduler, such as "tcp://10.0.0.1:8786". By default a local
        cluster is started, and stopped at the end. It listens on loopback only, and its
        connections need a certificate that is made for this run.
    n_workers : int, default=None
        The worker processes of a local cluster; one for each core by default.

    Yields
    ------
    distributed.Client
        Dask's default client while the block lasts.
    """
    with ExitStack() as stack:
        if scheduler is None:
            client = stack.enter_context(Client(stack.enter_context(_local_cluster(n_workers))))
        else:
            client = stack.enter_context(_reach(scheduler))
            _require_ready_workers(client, scheduler)
        try:
            yield client
        except KilledWorker as error:
            raise MemoryError(
                f"{error.allowed_failures + 1} workers died on the same task ({error.task}), most "
                "likely for lack of memory. Use smaller parts, or fewer and larger workers."
            ) from error
        except CancelledError as error:
            raise ConnectionError("The Dask scheduler was lost, or it ended the work.") from error


def _local_cluster(n_workers: int | None) -> LocalCluster:
    # Dask has freed memory go straight back to the system, which doubles the time to label a part.
    with dask.config.set({"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}):
        return LocalCluster(
            n_workers=n_workers,
            threads_per_worker=1,
            host=_LOOPBACK,
            security=True,  # or any user of this machine could run code on the workers
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},  # else it takes a fixed port
            env={"POLARS_MAX_THREADS": "1", "TQDM_DISABLE": "1"},
            preload=[_IGNORE_INTERRUPTS],
            silence_logs=logging.CRITICAL,
        )


def _reach(scheduler: str) -> Client:
    try:
        # Dask's own timeout does not cover a port that accepts the call and then stays silent.
        with ThreadPool(1) as thread:
            call = thread.apply_async(Client, [scheduler], {"timeout": _SECONDS_TO_CONNECT})
            return call.get(1.5 * _SECONDS_TO_CONNECT)
    except (OSError, ValueError, TypeError, ProcessError) as error:
        raise ConnectionError(
            f"Cannot reach a Dask scheduler at {scheduler} ({str(error) or 'no answer'}). Check "
            "that one is running there; its address looks like tcp://HOST:8786."
        ) from error


def _require_ready_workers(client: Client, scheduler: str) -> None:
    _demand = client.submit(int, pure=False)  # a cluster that scales itself waits for a task
    try:
        client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
    except TimeoutError:
        raise ConnectionError(
            f"The Dask scheduler at {scheduler} has no workers. Start one with "
            f"`dask worker {scheduler}`."
        ) from None
    ours = version("fewlabel")
    for worker, theirs in client.run(version, "fewlabel", on_error="return").items():
        if theirs != ours:
            raise ImportError(f"The Dask worker at {worker} needs fewlabel[dask]=={ours}.")
