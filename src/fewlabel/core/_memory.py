"""Refusing a request that cannot fit, before any of it is allocated."""

from pathlib import Path

import psutil

_ALWAYS_FITS = 2**26
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def require_memory(n_bytes: float, what: str, alternative: str) -> None:
    """Raise a MemoryError that gives the size of ``what`` and an alternative, if it cannot fit."""
    if n_bytes > _ALWAYS_FITS and n_bytes > (free := _free_bytes()):
        raise MemoryError(
            f"{what} needs {n_bytes / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. "
            f"{alternative}"
        )


def _free_bytes() -> int:
    process = psutil.Process()
    used = process.memory_info()
    free = [psutil.virtual_memory().available]
    if psutil.LINUX:
        if (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            free.append(cap - used.vms)
        if _CONTAINER_LIMIT.exists() and (limit := _CONTAINER_LIMIT.read_text().strip()).isdigit():
            free.append(int(limit) - used.rss)
    return max(min(free), 0)
