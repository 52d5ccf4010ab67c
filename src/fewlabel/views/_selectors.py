"""Turning the user's ``views`` into column positions, and taking those columns."""

from collections.abc import Sequence
from difflib import get_close_matches
from numbers import Integral
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np

from ..core import Ints, StrOptions, Table, is_frame
from ._splitters import SPLITTERS

# Column positions; or one position, for a column of text that is handed over as a list.
View: TypeAlias = Ints | int

VIEWS = [list, tuple, StrOptions(set(SPLITTERS))]


def resolve_views(
    views: str | Sequence[Any],
    X: Table,
    codes: Ints,
    rng: np.random.RandomState,
    names: Sequence[Any] | None = None,
) -> list[View]:
    """Find the columns of each view.

    Parameters
    ----------
    views : list or str
        Two or more selectors, each a slice, a boolean mask, a position, a name, or a list of
        positions or names. Or a splitter: "random", "entropy", "entropy_hill" or "random_restarts".
    X : matrix or frame of shape (n_samples, n_features)
        All rows.
    codes : ndarray of shape (n_samples,)
        Classes numbered from 0, with -1 for a blank. Only splitters read them.
    rng : RandomState
        The splitters' source of chance.
    names : sequence, default=None
        The names of the columns, if X was a frame and has since become a matrix.

    Returns
    -------
    list of ndarray or int
        The positions of each view's columns, for ``take_view``. A text column that was selected
        on its own, not in a list, is a plain int.

    Examples
    --------
    >>> X, codes, rng = np.eye(4), np.array([0, 1, -1, -1]), np.random.RandomState(0)
    >>> resolve_views([slice(0, 2), ["d", "c"]], X, codes, rng, names=["a", "b", "c", "d"])
    [array([0, 1]), array([3, 2])]
    """
    if len(getattr(X, "shape", ())) != 2:
        raise ValueError(
            "Views are groups of columns, and X has no columns. Pass a matrix or a frame; for one "
            "list of texts, put a vectorizer before this estimator."
        )
    if isinstance(views, str):
        if views not in SPLITTERS:
            raise ValueError(
                f"views={views!r} is not a splitter. Use one of {', '.join(SPLITTERS)}, or a list "
                "with the columns of each view."
            )
        if X.shape[1] == 1:  # nothing to split, so the learners share the column
            return [np.arange(1), np.arange(1)]
        in_second = SPLITTERS[views](X, codes, rng)
        return [np.flatnonzero(~in_second), np.flatnonzero(in_second)]
    if len(views) < 2:
        raise ValueError(f"views needs at least two views, and has {len(views)}.")
    if is_frame(X):
        names = nw.from_native(X, eager_only=True).columns
    positions = {} if names is None else {name: j for j, name in enumerate(names)}
    return [_resolve(view, f"views[{i}]", X, positions) for i, view in enumerate(views)]


def take_view(X: Table, view: View) -> Table:
    """Select a resolved view's columns, keeping the type of X; a lone text column is a list.

    Parameters
    ----------
    X : matrix or frame of shape (n_samples, n_features)
        Dense, CSR, pandas or polars.
    view : ndarray or int
        One item from ``resolve_views``.

    Returns
    -------
    matrix, frame or list of str
        It may share memory with X. A missing text is empty.

    Examples
    --------
    >>> take_view(np.array([[1, 2, 3]]), np.array([0, 2]))
    array([[1, 3]])
    """
    if isinstance(view, int):
        return [cell if isinstance(cell, str) else "" for cell in _cells(X, view)]
    if is_frame(X):
        return nw.from_native(X, eager_only=True)[:, view.tolist()].to_native()
    if (np.diff(view) == 1).all():  # a slice copies nothing if dense, and is quicker if sparse
        return X[:, view[0] : view[-1] + 1]
    return X[:, view]


def _cells(X: Table, column: int) -> list[Any]:
    if is_frame(X):
        return nw.from_native(X, eager_only=True)[:, column].to_list()
    return X[:, column].tolist()


def _holds_text(X: Table, column: int) -> bool:
    may_hold_text = is_frame(X) or X.dtype.kind in "OUT"
    return may_hold_text and any(isinstance(cell, str) for cell in _cells(X, column))


def _resolve(selector: Any, title: str, X: Table, positions: dict[Any, int]) -> View:
    width = X.shape[1]
    if isinstance(selector, slice):
        columns = _from_slice(selector, title, width, positions)
    elif isinstance(selector, str) or not np.iterable(selector):
        column = _position(selector, title, width, positions)
        return column if _holds_text(X, column) else np.array([column])
    else:
        columns = _from_items(list(selector), title, width, positions)
    if len(columns) == 0:
        raise ValueError(f"{title} is empty: it selects none of the {width} columns of X.")
    return columns


def _from_slice(selector: slice, title: str, width: int, positions: dict[Any, int]) -> Ints:
    start, stop = selector.start, selector.stop
    for end in (start, stop):
        if isinstance(end, int | np.integer) and abs(int(end)) > width:
            raise ValueError(f"{title}, {selector}, is out of range: X has {width} columns.")
    if isinstance(start, str):
        start = _position(start, title, width, positions)
    if isinstance(stop, str):  # as in pandas, a slice of names includes its end
        stop = _position(stop, title, width, positions) + 1
    try:
        return np.arange(width)[start : stop : selector.step]
    except (TypeError, ValueError) as error:
        raise ValueError(f"{title}, {selector}, is not a slice of columns: {error}.") from error


def _from_items(items: list[Any], title: str, width: int, positions: dict[Any, int]) -> Ints:
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != width:
            raise ValueError(f"{title} is a mask of {len(items)} values; X has {width} columns.")
        return np.flatnonzero(items)
    columns = np.array([_position(item, title, width, positions) for item in items], dtype=np.intp)
    if len(np.unique(columns)) < len(columns):
        raise ValueError(
            f"{title} lists a column twice. List each once; a mask must hold True and False."
        )
    return columns


def _position(item: Any, title: str, width: int, positions: dict[Any, int]) -> int:
    if isinstance(item, Integral) and not isinstance(item, bool):
        if not -width <= int(item) < width:
            raise ValueError(f"{title} is out of range: it has column {item}, and X has {width}.")
        return int(item) % width
    if not isinstance(item, str):
        raise ValueError(f"{title} holds {item!r}, which is no column's position or name.")
    if item in positions:
        return positions[item]
    if not positions:
        raise ValueError(
            f"{title} names the column {item!r}, but X has no column names. Pass a frame, or "
            "select by position."
        )
    nearest = get_close_matches(item, list(map(str, positions)), n=1, cutoff=0)[0]
    raise ValueError(f"{title} names the unknown column {item!r}. The nearest is {nearest!r}.")
