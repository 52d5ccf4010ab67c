"""Working on some of the rows at a time."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController, threadpool_limits

from ..core import Matrix


def row_blocks(n_rows: int, width: int, cells: int = 2**19) -> list[slice]:
    """Slices of rows, so that a temporary of ``width`` columns has about ``cells`` entries."""
    step = max(cells // max(width, 1), 1)
    return [slice(start, start + step) for start in range(0, n_rows, step)]


def sample_rows(X: Matrix, size: int) -> Matrix:
    """At most ``size`` rows, spread as if at random but always the same ones."""
    if X.shape[0] <= size:
        return X
    return X[np.sort(np.random.default_rng(0).choice(X.shape[0], size, replace=False))]


def map_threads(work: Callable[[Any], Any], parts: Sequence[Any], n_jobs: int | None) -> list[Any]:
    """Apply ``work`` to each part on ``n_jobs`` threads, which then leave BLAS one thread each."""
    n_threads = min(effective_n_jobs(n_jobs), len(parts))
    if n_threads <= 1:
        return [work(part) for part in parts]
    with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(work, parts))


def without_openmp() -> AbstractContextManager[Any]:
    """Keep this thread from using OpenMP's workers, for which a forked child waits forever."""
    return ThreadpoolController().select(user_api="openmp").limit(limits=1)
