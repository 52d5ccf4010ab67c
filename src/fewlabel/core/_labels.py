"""The one place that reads y."""

import warnings
from numbers import Real
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from sklearn.utils import column_or_1d

from ._types import Ints, Mask

UNLABELED = -1


class Labels(NamedTuple):
    """The classes as the user wrote them, and each row's index into them or ``UNLABELED``."""

    classes: NDArray[Any]
    codes: Ints


def read_labels(y: Any, classes: NDArray[Any] | None = None, *, for_fit: bool = True) -> Labels:
    """Find the unlabeled rows of y and number the classes of the others.

    None, NaN, nulls and empty text mark a row as unlabeled. Where y holds none of these, -1 does,
    provided that two other classes remain.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        Labels and blanks.
    classes : ndarray, default=None
        The classes of a fitted model, when y is being scored. They settle whether -1 is a class,
        which a few test rows cannot, and y may then hold any number of classes.
    for_fit : bool, default=True
        False while the first labels are being gathered: y may hold any number of classes, and -1
        marks a blank wherever nothing else does.

    Returns
    -------
    Labels
        The classes found in y, and a code for each row.
    """
    given, blank = _split_blanks(y)
    minus_one = _is_minus_one(given)
    if classes is not None:
        is_mark = not _is_minus_one(classes).any()
    elif not for_fit:
        is_mark = not blank.any()
    else:
        is_mark = bool(minus_one.any()) and _minus_one_is_mark(given[~minus_one], bool(blank.any()))
    if is_mark:
        blank[np.flatnonzero(~blank)[minus_one]] = True
        given = given[~minus_one]
    found, inverse = np.unique(_as_classes(given), return_inverse=True)
    if classes is None and for_fit:
        _require_two_classes(found)
    codes = np.full(len(blank), UNLABELED, dtype=np.intp)
    codes[~blank] = inverse
    return Labels(found, codes)


def find_unlabeled(y: Any) -> Mask:
    """Mark the rows of y that have no label, by the rules of ``read_labels``."""
    return read_labels(y).codes == UNLABELED


def labels_to_score(y: Any, classes: NDArray[Any]) -> tuple[Mask, NDArray[Any]]:
    """Which rows of y have a label, and those labels, for a model with these classes."""
    found, codes = read_labels(y, classes)
    if not len(found):
        raise ValueError("y has no labels to score against. Split rows with LabeledKFold.")
    if isinstance(found[0], str) != isinstance(classes[0], str):
        raise ValueError(
            f"y holds labels like {found.tolist()[0]!r}, and the model's classes are like "
            f"{classes.tolist()[0]!r}. Write them as they were in fit."
        )
    labeled = codes != UNLABELED
    return labeled, found[codes[labeled]]


def _split_blanks(y: Any) -> tuple[NDArray[Any], Mask]:
    """Return the values that are not blank, and the mask of those that are."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    if np.ma.isMaskedArray(y):
        y = y.tolist()  # masked cells become None
    series = nw.from_native(y, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        # Nulls go first: converting them would turn integer classes into floats.
        blank = series.is_null().to_numpy().astype(bool)
        values = series.drop_nulls().to_numpy()
    else:
        # Left to itself, numpy would turn a NaN among texts into the text "nan".
        values = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
        values = values if values.ndim == 1 else column_or_1d(values, warn=True)
        blank = np.zeros(len(values), dtype=bool)
    empty = _is_blank(values)
    blank[np.flatnonzero(~blank)[empty]] = True
    return values[~empty], blank


def _is_blank(values: NDArray[Any]) -> Mask:
    if values.dtype.kind in "iub":
        return np.zeros(len(values), dtype=bool)
    if values.dtype.kind == "f":
        return np.isnan(values)
    return np.fromiter(map(_is_blank_cell, values.tolist()), dtype=bool, count=len(values))


def _is_blank_cell(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip() in ("", "nan")  # "nan" is what an array of texts makes of NaN
    if isinstance(value, bytes):
        return not value.strip()
    # NaN and NaT differ from themselves, and pandas' NA answers neither True nor False.
    same = value == value
    return value is None or not isinstance(same, bool | np.bool_) or not same


def _is_minus_one(values: NDArray[Any]) -> Mask:
    if values.dtype.kind in "if":
        return values == -1
    cells = values.astype(object)
    return (cells == -1) | (cells == "-1")


def _minus_one_is_mark(others: NDArray[Any], has_blanks: bool) -> bool:
    distinct = set(others.tolist())
    if has_blanks:
        if any(isinstance(value, str) and not value.lstrip("+-").isdigit() for value in distinct):
            raise ValueError(
                "y holds both blanks and -1 among text labels. If -1 marks unlabeled rows, make "
                "those rows blank too; if it is a class, give it another name."
            )
        return False
    if len(distinct) == 1:
        warnings.warn(
            "No row is unlabeled: -1 was read as a class, since y has only one other. "
            "Mark unlabeled rows with None or NaN.",
            stacklevel=4,
        )
        return False
    return True


def _as_classes(given: NDArray[Any]) -> NDArray[Any]:
    """Give the labels one sortable type, and refuse measurements."""
    if given.dtype == object:
        kinds = set(map(type, given))
        if all(issubclass(kind, Real | np.bool_) for kind in kinds):
            given = np.array(given.tolist())
        elif not all(issubclass(kind, str) for kind in kinds):
            names = ", ".join(sorted(kind.__name__ for kind in kinds))
            raise ValueError(f"Unknown label type: y holds {names}. Use only text or only numbers.")
    if given.dtype.kind == "f" and not (np.isfinite(given) & (given == np.round(given))).all():
        raise ValueError(
            "Unknown label type: y is continuous, with fractions or infinity. "
            "Classes are whole numbers or text."
        )
    return given


def _require_two_classes(classes: NDArray[Any]) -> None:
    if len(classes) == 0:
        raise ValueError("y has no labels. Label at least one row of each class.")
    if len(classes) == 1:
        raise ValueError(
            f"The labels hold only one class, {classes.tolist()[0]!r}. "
            "Label at least one row of another class."
        )
