"""Objects as JSON and a list of arrays.

None, booleans, integers, finite floats and strings stand for themselves. Any other value is a
list: its kind, and then its contents. Arrays and objects are numbered, and are stored once
however often they are used.
"""

import math
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from ._classes import name_of
from ._state import rebuild, state_of

# Booleans, numbers, fixed-width strings and times: those whose bytes hold no pointers.
PLAIN_KINDS = "biufSUMm"

_COLLECTIONS = {cls.__name__: cls for cls in (list, tuple, set, frozenset)}
_SPANS = {cls.__name__: cls for cls in (slice, range)}
_SPARSE = {cls.__name__: cls for cls in (sp.csr_array, sp.csr_matrix, sp.csc_array, sp.csc_matrix)}
_FROM_TEXT: dict[str, Callable[[str], Any]] = {
    "float": float,
    "Decimal": Decimal,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "path": Path,
    "dtype": np.dtype,
    "scalar type": lambda text: np.dtype(text).type,
}


class Packer:
    """Turns a model into ``objects`` and ``arrays``. An object refers to earlier ones only."""

    def __init__(self, row_results: bool) -> None:
        self.row_results = row_results
        self.objects: list[list[Any]] = []
        self.arrays: list[NDArray[Any]] = []
        # The value is kept with its reference, so that no other can take its id.
        self._seen: dict[int, tuple[Any, list[Any]]] = {}

    def pack(self, value: Any, where: str) -> Any:
        """The JSON for a value. ``where`` is how an error should name it."""
        cls = type(value)
        if value is None or cls in (bool, int, str) or (cls is float and math.isfinite(value)):
            return value
        if cls in _COLLECTIONS.values():
            return [cls.__name__, *(self.pack(item, where) for item in value)]
        if cls is dict:
            return ["dict", self.pack(list(value), where), self.pack(list(value.values()), where)]
        if cls in _SPANS.values():
            ends = value.start, value.stop, value.step
            return [cls.__name__, *(self.pack(end, where) for end in ends)]
        if isinstance(value, np.generic):
            return ["scalar", self.pack(np.array(value), where)]
        if spelled := _spell(value):
            return spelled
        if id(value) not in self._seen:
            self._seen[id(value)] = value, self._store(value, where)
        return self._seen[id(value)][1]

    def _store(self, value: Any, where: str) -> list[Any]:
        if isinstance(value, np.ndarray) and value.dtype.kind in PLAIN_KINDS:
            self.arrays.append(value)
            return ["array", len(self.arrays) - 1]
        name, state = self._describe(value, where)
        packed = {key: self.pack(item, f"{where}.{key}") for key, item in state.items()}
        self.objects.append([name, packed])
        return ["object", len(self.objects) - 1]

    def _describe(self, value: Any, where: str) -> tuple[str, dict[str, Any]]:
        cls = type(value)
        if name := name_of(cls):
            return name, state_of(name, value, self.row_results)
        if cls in _SPARSE.values():
            names = ("data", "indices", "indptr", "shape")
            return cls.__name__, {name: getattr(value, name) for name in names}
        if cls is np.random.RandomState:
            return "RandomState", {"state": value.get_state()}
        if hasattr(cls, "__array__"):  # also the columns of a frame, when given as a view
            cells = np.asarray(value, dtype=object)
            return "cells", {"cells": cells.ravel().tolist(), "shape": cells.shape}
        if cls.__name__ in ("Tree", "CheckedTree"):
            from ._trees import Tree, describe_tree  # slow to import, and few models need it

            if isinstance(value, Tree):
                return "tree", describe_tree(value)
        what = getattr(value, "__name__", f"of type {cls.__name__}")
        raise ValueError(f"{where} is {what}, which a model file cannot hold")


def _spell(value: Any) -> list[str] | None:
    """The kind and text of a value that ``_FROM_TEXT`` reads."""
    if type(value) in (float, Decimal, date, datetime):
        return [type(value).__name__, str(value)]
    if isinstance(value, PurePath):
        return ["path", value.as_posix()]
    if isinstance(value, np.dtype):
        return ["dtype", value.str]
    if value is float or (isinstance(value, type) and issubclass(value, np.generic)):
        return ["scalar type", np.dtype(value).str]
    return None


def unpack_model(objects: list[list[Any]], arrays: list[NDArray[Any]], version: int) -> Any:
    """Build each object from those before it, and return the last."""
    stored: dict[str, list[Any]] = {"array": arrays, "object": []}
    for name, packed in objects:
        state = {key: _unpack(item, stored) for key, item in packed.items()}
        stored["object"].append(_build(name, state, version))
    return stored["object"][-1]


def _unpack(packed: Any, stored: dict[str, list[Any]]) -> Any:
    if not isinstance(packed, list):
        return packed
    kind, items = packed[0], [_unpack(item, stored) for item in packed[1:]]
    if kind in stored:
        return stored[kind][items[0]]
    if kind in _COLLECTIONS:
        return _COLLECTIONS[kind](items)
    if kind in _SPANS:
        return _SPANS[kind](*items)
    if kind == "dict":
        return dict(zip(*items, strict=True))
    if kind == "scalar":
        return items[0][()]
    return _FROM_TEXT[kind](*items)


def _build(name: str, state: dict[str, Any], version: int) -> Any:
    if name in _SPARSE:
        matrix = _SPARSE[name]((state["data"], state["indices"], state["indptr"]), state["shape"])
        matrix.check_format(full_check=True)
        if np.any(np.diff(matrix.indptr) < 0):  # scipy skips this for a matrix with no entries
            raise ValueError("a sparse matrix points outside itself")
        return matrix
    if name == "RandomState":
        _, keys, position, *_ = state["state"]
        if not 0 <= position <= len(keys) == 624:
            raise ValueError("a random generator points outside itself")
        generator = np.random.RandomState()
        generator.set_state(state["state"])
        return generator
    if name == "cells":
        return np.fromiter(state["cells"], dtype=object).reshape(state["shape"])
    if name == "tree":
        from ._trees import build_tree

        return build_tree(**state)
    return rebuild(name, state, version)
