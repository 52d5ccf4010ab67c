"""Parameters that several methods share."""

import math
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import Ints, StrOptions, count
from ._classroom import Classroom

PER_CLASS = [count(), dict, None]
POOL_SIZE = [count(), StrOptions({"auto"}), None]
SAFEGUARD = ["boolean", StrOptions({"auto"})]

_SMALLEST_POOL = 2000
_POOL_FACTOR = 150


def read_per_class(per_class: int | dict[Any, int] | None, classes: NDArray[Any]) -> Ints | None:
    """The quota of each class, in the order of ``classes``."""
    if not isinstance(per_class, dict):
        return None if per_class is None else np.full(len(classes), per_class)
    names = classes.tolist()
    if set(per_class) != set(names):
        raise ValueError(
            f"per_class has the keys {list(per_class)}. Give one for each class: {names}."
        )
    sizes = [per_class[name] for name in names]
    if not all(isinstance(size, Integral) and int(size) >= 0 for size in sizes) or not any(sizes):
        raise ValueError(f"per_class must hold numbers of rows, not all 0. It has {per_class}.")
    return np.array(sizes, dtype=np.intp)


def draw_pool(room: Classroom, pool_size: int | str | None) -> Ints:
    """The rows to teach with. Beyond some thousands, more of them add mostly time."""
    if isinstance(pool_size, str):
        return room.pool(max(_SMALLEST_POOL, round(_POOL_FACTOR * math.sqrt(len(room.labeled)))))
    return room.pool(pool_size)


def is_guarded(safeguard: bool | str, is_default: bool) -> bool:
    """Settle "auto": a paper's own settings get the paper's procedure."""
    return is_default if safeguard == "auto" else bool(safeguard)
