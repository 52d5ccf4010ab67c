"""Gathering what the page says."""

import html
import math
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from ..auto import LIKENESS, AssessedClassifier, Points
from ..core import Ints, Table, n_rows
from ..tables import (
    IDENTIFIER,
    STATUSES,
    Tally,
    counts_by_class,
    describe_left_out,
    result_columns,
    staged,
    tally,
)
from ._columns import find_traits, weigh_columns
from ._map import class_color, place_on_plane
from ._page import render
from ._rows import doubted_rows, excerpt, rows_to_label
from ._sample import Sample, codes_of, draw_sample
from ._trust import confuse, trade_off

Facts = dict[str, Any]


class Report:
    """One self-contained page on a fitted model: how far to trust it, and what to do next.

    A notebook shows it in place. It quotes cells of a few dozen rows, so share it as you would
    the data.

    Parameters
    ----------
    model : AutoClassifier or Assessed
        Fitted. To report on any other estimator, wrap it in ``fewlabel.auto.Assessed``.
    X : array-like, sparse matrix, frame or list of texts
        The rows that it was fitted on, in the same order.
    target : str, default=None
        The name of the label column, for the title.
    min_confidence : float, default=0.0
        Predictions below this count as unsure.
    cells : frame, default=None
        What to quote of each row, in place of X.
    row_names : array-like of shape (n_samples,), default=None
        What to call each row; by default its position from 0.
    totals : Counter, default=None
        If X is a sample of a larger table: the sum of ``fewlabel.tables.tally`` over all of it.
        The counts of rows and of confidences then come from this.
    notes : list of str, default=()
        Remarks on how the table was read, for the end of the page.

    Examples
    --------
    >>> from fewlabel import AutoClassifier
    >>> X, y = [[0], [1], [2], [7], [8], [9]], ["low", None, None, None, None, "high"]
    >>> report = Report(AutoClassifier().fit(X, y), X, target="level")
    >>> "Accuracy cannot be estimated" in report.to_html()
    True
    """

    def __init__(
        self,
        model: AssessedClassifier,
        X: Table,
        *,
        target: str | None = None,
        min_confidence: float = 0.0,
        cells: Table | None = None,
        row_names: Any = None,
        totals: Tally | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        _check_rows(model, {"X": X, "cells": cells, "row_names": row_names})
        check_scalar(min_confidence, "min_confidence", (int, float), min_val=0, max_val=1)
        X = X.tocsr() if sp.issparse(X) else X
        results = result_columns(
            "", model.transduction_, model.confidence_, model.status_, min_confidence
        )
        totals = tally(results) if totals is None else totals
        names = np.arange(len(results)) if row_names is None else np.asarray(row_names)
        sample = draw_sample(model, X)
        columns = _column_facts(model, X, sample)
        quoted = columns["identifiers"][:1] + [each.column for each in columns["influences"]]
        self._page = render(
            {
                "target": target or getattr(model, "target_name_", None),
                "notes": notes,
                "assessment": model.assessment_,
                "dots": _dots(model, sample, names, results["_status"].gather(sample.rows)),
                **columns,
                **_class_facts(model, sample, totals),
                **_test_facts(model, totals),
                **_row_facts(model, X, X if cells is None else cells, quoted, names),
            }
        )

    def to_html(self) -> str:
        """Return the page, which has no scripts and loads nothing.

        Returns
        -------
        str
            A whole HTML document.
        """
        return self._page

    def save(self, path: str | PathLike[str]) -> None:
        """Write the page to a file, whole or not at all.

        Parameters
        ----------
        path : str or path
            The file, such as "report.html".
        """
        with staged(Path(path)) as draft:
            draft.write_text(self._page, encoding="utf-8")

    def _repr_html_(self) -> str:
        """In a frame, so that the notebook neither restyles it nor typesets a cell's $ signs."""
        return (
            f'<iframe sandbox title="fewlabel report" srcdoc="{html.escape(self._page)}" '
            'style="width:100%;height:820px;border:1px solid #d9dee4"></iframe>'
        )


def _check_rows(model: Any, tables: dict[str, Any]) -> None:
    if not isinstance(model, AssessedClassifier):
        raise TypeError(
            f"A report needs a fitted AutoClassifier, not {type(model).__name__}. For another "
            "estimator, fit fewlabel.auto.Assessed(estimator)."
        )
    check_is_fitted(model, "transduction_")
    if not len(model.status_):
        raise ValueError(
            "This model was saved without its results for each row. Fit it again, or save it "
            "with row_results=True."
        )
    for name, table in tables.items():
        if table is not None and n_rows(table) != len(model.status_):
            raise ValueError(
                f"{name} has {n_rows(table):,} rows, and the model was fitted on "
                f"{len(model.status_):,}. A report is about those same rows."
            )


def _dots(model: AssessedClassifier, sample: Sample, names: Any, statuses: Any) -> list[Any]:
    plane = place_on_plane(Points(model.spaces_, sample.encoded)[LIKENESS])
    columns = (*(0.03 + 0.94 * plane.T), sample.codes, statuses, names[sample.rows])
    return list(zip(*columns, strict=True))


def _column_facts(model: AssessedClassifier, X: Table, sample: Sample) -> Facts:
    encoder = model.encoder_
    left_out = {} if encoder is None else encoder.left_out_
    return {
        "influences": weigh_columns(model, X, sample),
        "n_columns": model.n_features_in_ - len(left_out),
        "left_out": describe_left_out(left_out),
        "identifiers": [name for name, reason in left_out.items() if reason == IDENTIFIER],
    }


def _class_facts(model: AssessedClassifier, sample: Sample, totals: Tally) -> Facts:
    counts, traits = counts_by_class(totals), find_traits(model, sample)
    classes = []
    for code, label in enumerate(model.classes_.tolist()):
        row = counts.get(label, dict.fromkeys(STATUSES, 0))
        classes.append(
            {
                "code": code,
                "name": label,
                "given": row["given"] + row["doubted"],
                "filled": row["predicted"] + row["unsure"],
                "unsure": row["unsure"],
                "doubted": row["doubted"],
                "recall": model.assessment_.recall.get(label, math.nan),
                "traits": traits[code],
            }
        )
    by_size = sorted(classes, key=lambda row: -row["given"] - row["filled"])
    for rank, each in enumerate(by_size):
        each["color"] = class_color(rank)
    kinds = ("given", "filled", "unsure", "doubted")
    total = {kind: sum(row[kind] for row in classes) for kind in kinds}
    return {"classes": classes, "by_size": by_size, "total": total}


def _test_facts(model: AssessedClassifier, totals: Tally) -> Facts:
    """Without an estimate the confidences rest on nothing, and no figure is drawn from them."""
    if math.isnan(model.assessment_.accuracy):
        return {"n_tested": 0}
    given, chances = codes_of(model, model.held_out_rows_), model.held_out_distributions_
    found = chances.argmax(axis=1)
    return {
        "n_tested": len(given),
        "confusion": confuse(given, found, len(model.classes_)),
        "tradeoff": trade_off(totals, chances.max(axis=1), found == given),
    }


def _row_facts(
    model: AssessedClassifier, X: Table, cells: Table, quoted: list[str], names: Any
) -> Facts:
    def listing(rows: Ints, guesses: Any) -> Facts:
        quotes = excerpt(cells, rows, quoted)
        columns = (names[rows], codes_of(model, rows), guesses.argmax(axis=1), guesses.max(axis=1))
        return {"columns": quotes.columns, "rows": list(zip(*columns, quotes.rows(), strict=True))}

    doubted, places = doubted_rows(model)
    suggested = rows_to_label(model, X)
    return {
        "doubted": listing(doubted, model.held_out_distributions_[places]),
        "suggested": listing(suggested, model.label_distributions_[suggested]),
    }
