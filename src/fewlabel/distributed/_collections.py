"""Fitting on Dask frames and arrays, and labeling them."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import scipy.sparse as sp
from dask.delayed import Delayed
from sklearn.base import clone

from ..auto import Assessed, AssessedClassifier, AutoClassifier
from ..core import Table, check_matrix, n_rows, read_labels
from ..tables import listed, result_columns, result_names
from ._fitting import Verdicts, fit_sample, judge_part, split_verdicts
from ._partitions import Partitions, compute
from ._sample import Piece, Plan, plan_sample

_ROWS_COMPARED = 20


def fit(estimator: Any, X: Any, y: Any) -> Any:
    """Fit an estimator on a Dask frame or array.

    ``NaiveBayesEM`` and ``GaussianMixtureEM`` learn from every row. Any other estimator learns
    from the labeled rows, up to about 100,000, and an even sample of about 20,000 others.

    Parameters
    ----------
    estimator : estimator of this library
        It is fitted in place.
    X : dask frame, or dask array of dense or sparse chunks
        All rows, labeled or not.
    y : str, dask series or dask array
        The name of a column of X, or labels and blanks in the same partitions as X.

    Returns
    -------
    estimator
        Its ``transduction_`` and other results by row cover the sample only.

    Examples
    --------
    >>> from fewlabel import GaussianMixtureEM
    >>> X = da.from_array(np.array([[0.0], [0.5], [1.0], [9.0], [9.5], [10.0]]), chunks=2)
    >>> y = da.from_array(np.array([0, -1, -1, -1, -1, 1]), chunks=2)
    >>> predict(fit(GaussianMixtureEM(), X, y), X).compute().tolist()
    [0, 0, 0, 1, 1, 1]
    """
    _fit(estimator, _labeled_parts(X, y))
    return estimator


def label(X: Any, y: Any, estimator: Any = None, *, min_confidence: float = 0.0) -> tuple[Any, Any]:
    """Fill the blank labels of a Dask frame or array, as ``fewlabel label`` does for files.

    Parameters
    ----------
    X : dask frame, or dask array of dense or sparse chunks
        All rows. They are read several times, and must come in the same order each time.
    y : str, dask series or dask array
        The name of a column of X, or labels and blanks in the same partitions as X.
    estimator : classifier, default=None
        A copy is fitted, as by ``fit``. The default is ``AutoClassifier()``.
    min_confidence : float, default=0.0
        A prediction below this is called "unsure".

    Returns
    -------
    table : dask frame
        Not yet computed: the columns of X if it is a frame, then NAME_filled, NAME_confidence and
        NAME_status. NAME is that of y, or else "label".
    model : AutoClassifier or Assessed
        The fitted model, with its ``assessment_``.
    """
    model = AutoClassifier() if estimator is None else clone(estimator)
    model = model if isinstance(model, AssessedClassifier) else Assessed(model)
    name = y if isinstance(y, str) else y.name if isinstance(y, dd.Series) else None
    target = "label" if name is None else str(name)
    if taken := [column for column in result_names(target) if column in getattr(X, "columns", [])]:
        raise ValueError(f"X has {listed(taken)}, which the results would replace. Drop it first.")
    parts = _labeled_parts(X, y)
    plan, pieces = _fit(model, parts)
    model.target_name_ = target
    work = partial(_label_part, model, plan, parts.read, min_confidence)
    glimpses = [_glimpse(piece.X) for piece in pieces]
    tasks = Partitions(parts.sources).tasks(
        work, plan.starts, split_verdicts(model, pieces), glimpses
    )
    nothing = model.classes_[:0], np.empty(0), model.status_[:0]
    is_frame = isinstance(X, dd.DataFrame)
    meta = _with_results(X._meta if is_frame else pd.DataFrame(), target, nothing, 0)
    divisions = X.divisions if is_frame else None
    return dd.from_delayed(tasks, meta, divisions, verify_meta=False), model


def predict(model: Any, X: Any) -> da.Array:
    """Predict the class of each row of a Dask frame or array.

    Parameters
    ----------
    model : fitted classifier
        From ``fit``, or fitted on one machine.
    X : dask frame or array
        Rows with the columns that the model was fitted on.

    Returns
    -------
    dask array of shape (n_samples,)
        Not yet computed, with a chunk for each partition.
    """
    return _by_part(model.predict, X, model.classes_[:0])


def predict_proba(model: Any, X: Any) -> da.Array:
    """Estimate the class probabilities of each row of a Dask frame or array.

    Parameters
    ----------
    model : fitted classifier
        From ``fit``, or fitted on one machine.
    X : dask frame or array
        Rows with the columns that the model was fitted on.

    Returns
    -------
    dask array of shape (n_samples, n_classes)
        Not yet computed, with a chunk for each partition.
    """
    return _by_part(model.predict_proba, X, np.empty((0, len(model.classes_))))


def _fit(estimator: Any, parts: Partitions) -> tuple[Plan, list[Piece]]:
    numbers = range(len(parts.sources))
    columns, counts = zip(*compute(parts.tasks(_survey, numbers)), strict=True)
    usual = Counter(columns).most_common(1)[0][0]
    if odd := [number for number in numbers if columns[number] != usual]:
        raise ValueError(
            f"Partition {odd[0]} has the columns {listed(columns[odd[0]])}, and most have "
            f"{listed(usual)}."
        )
    plan = plan_sample(estimator, list(counts))
    pieces = compute(parts.tasks(plan.draw, plan.starts))
    X = _stack([piece.X for piece in pieces if len(piece.rows)])
    prepare = partial(_as_matrix, clone(estimator))
    fit_sample(estimator, X, plan.labels(pieces), plan, parts, prepare)
    return plan, pieces


def _blocks(data: Any, name: str) -> list[Delayed]:
    if isinstance(data, da.Array):
        return list(data.rechunk(dict.fromkeys(range(1, data.ndim), -1)).to_delayed().ravel())
    if isinstance(data, dd.DataFrame | dd.Series):
        # Full optimization merges files by the columns read, and so would cut X and y differently.
        return data.simplify().to_delayed(optimize_graph=False)
    raise TypeError(f"{name} must be a Dask frame, series or array, not {type(data).__name__}.")


def _labeled_parts(X: Any, y: Any) -> Partitions:
    """Parts whose sources are pairs of rows and labels; a named y is read along with its rows."""
    blocks = _blocks(X, "X")
    if isinstance(y, str):
        if y not in getattr(X, "columns", []):
            raise ValueError(f"X has no column {y!r}.")
        return Partitions([(block, y) for block in blocks], _split_off_labels)
    if isinstance(X, da.Array) and isinstance(y, da.Array) and X.shape[:1] == y.shape:
        y = y.rechunk(X.chunks[:1])
    labels = _blocks(y, "y")
    if len(labels) != len(blocks):
        raise ValueError(
            f"X has {len(blocks)} partitions and y has {len(labels)}. Divide them alike."
        )
    return Partitions(list(zip(blocks, labels, strict=True)))


def _split_off_labels(source: tuple[pd.DataFrame, str]) -> tuple[Table, Any]:
    frame, target = source
    return frame.drop(columns=target), frame[target]


def _survey(part: tuple[Table, Any], number: int) -> tuple[tuple, Counter]:
    """A part's columns, and the count of each label."""
    X, y = part
    # Whether -1 marks a blank depends on all parts, so here it counts as a class.
    found, codes = read_labels(y, classes=np.array([-1]))
    if n_rows(X) != len(codes):
        raise ValueError(f"In partition {number}, X has {n_rows(X)} rows and y has {len(codes)}.")
    counts = zip([None, *found.tolist()], np.bincount(codes + 1).tolist(), strict=False)
    return tuple(getattr(X, "columns", ())), Counter(dict(counts))


def _stack(blocks: list[Table]) -> Table:
    if isinstance(blocks[0], pd.DataFrame | pd.Series):
        # As Dask does, this unites categories, which pandas would turn into plain objects.
        return dd.methods.concat(blocks, ignore_index=True)
    return sp.vstack(blocks, "csr") if sp.issparse(blocks[0]) else np.concatenate(blocks)


def _as_matrix(estimator: Any, X: Table) -> Table:
    if isinstance(estimator, AssessedClassifier):  # it encodes the rows itself
        return X
    return check_matrix(clone(estimator), X, reset=True, ensure_min_samples=0)


def _glimpse(X: Table) -> str:
    """The first rows of a frame as text. Arrays never change their order."""
    return X.head(_ROWS_COMPARED).to_csv(index=False) if isinstance(X, pd.DataFrame) else ""


def _label_part(
    model: Any,
    plan: Plan,
    read: Callable,
    min_confidence: float,
    source: tuple,
    start: int,
    known: Verdicts,
    glimpse: str,
) -> pd.DataFrame:
    X, y = read(source)
    frame = source[0]
    if not isinstance(frame, pd.DataFrame):
        frame = pd.DataFrame(index=pd.RangeIndex(start, start + n_rows(X)))
    elif (known.rows >= len(X)).any() or _glimpse(X.iloc[known.rows]) != glimpse:
        raise ValueError(
            "The rows of X have changed or moved since the fit, as after a shuffle or a merge. "
            "Call X.persist() first."
        )
    results = judge_part(model, X, plan.codes(y), known)
    return _with_results(frame, model.target_name_, results, min_confidence)


def _with_results(
    frame: pd.DataFrame, target: str, results: tuple[Any, Any, Any], min_confidence: float
) -> pd.DataFrame:
    labels = results[0]
    filled, confidence, status = result_columns(target, *results, min_confidence)
    columns = {
        filled.name: pd.array(labels, dtype="string") if labels.dtype.kind in "OU" else labels,
        confidence.name: confidence.to_numpy(),
        status.name: pd.array(status.to_list(), dtype="string"),
    }
    return frame.assign(**columns)


def _by_part(method: Callable, X: Any, empty: np.ndarray) -> da.Array:
    tasks = Partitions(_blocks(X, "X")).tasks(partial(_unless_empty, method, empty))
    lengths = X.chunks[0] if isinstance(X, da.Array) else [np.nan] * len(tasks)
    chunks = [
        da.from_delayed(task, (length, *empty.shape[1:]), empty.dtype)
        for task, length in zip(tasks, lengths, strict=True)
    ]
    return da.concatenate(chunks)


def _unless_empty(method: Callable, empty: np.ndarray, X: Table) -> np.ndarray:
    return method(X).astype(empty.dtype, copy=False) if n_rows(X) else empty
