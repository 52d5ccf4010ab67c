"""Fitting on the sample, and labeling a part with the result."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..auto import AutoClassifier
from ..core import UNLABELED, Floats, Ints, Table, take_rows
from ._partitions import Partitions, joblib_on_dask
from ._sample import Piece, Plan, learns_from_every_row


class Verdicts(NamedTuple):
    """What the fit found for a part's rows in the sample."""

    rows: Ints
    labels: NDArray[Any]
    confidence: Floats
    status: NDArray[Any]


def fit_sample(
    estimator: Any, X: Table, y: Any, plan: Plan, parts: Partitions, prepare: Callable
) -> Any:
    """Fit on the sample X, y. A mixture also learns from the other rows, after ``prepare``."""
    if learns_from_every_row(estimator):
        rest = Partitions(parts.tasks(partial(_prepared_rest, plan, prepare), plan.starts))
        return estimator.fit_parts(X, y, rest)
    if isinstance(estimator, AutoClassifier):
        with joblib_on_dask():
            return estimator.fit(X, y)
    return estimator.fit(X, y)


def split_verdicts(model: Any, pieces: list[Piece]) -> list[Verdicts]:
    """Hand each part the results of its rows in the sample."""
    results = model.transduction_, model.confidence_, model.status_
    bounds = pairwise(np.cumsum([0, *(len(piece.rows) for piece in pieces)]))
    return [
        Verdicts(piece.rows, *(column[start:stop] for column in results))
        for piece, (start, stop) in zip(pieces, bounds, strict=True)
    ]


def judge_part(
    model: Any, X: Table, codes: Ints, known: Verdicts
) -> tuple[NDArray[Any], Floats, NDArray[Any]]:
    """Each row's label, confidence and status, as a fit on the whole table would give them."""
    results = (
        model.classes_[codes],
        np.ones(len(codes)),
        np.full(len(codes), "given", dtype=model.status_.dtype),
    )
    new = np.setdiff1d(np.flatnonzero(codes == UNLABELED), known.rows, assume_unique=True)
    for column, values in zip(results, known[1:], strict=True):
        column[known.rows] = values
    if len(new):
        for column, values in zip(results, model.judge(take_rows(X, new)), strict=True):
            column[new] = values
    return results


def _prepared_rest(plan: Plan, prepare: Callable, part: tuple[Table, Any], start: int) -> Table:
    return prepare(plan.leave(part, start))
