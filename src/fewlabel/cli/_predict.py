"""``fewlabel predict``: label another file with a saved model."""

from argparse import Namespace
from typing import Any

import numpy as np
import polars as pl

import fewlabel

from ..core import Ints
from ..tables import (
    Block,
    CategoryCoder,
    Sheet,
    as_text,
    check_table_output,
    counted,
    listed,
    read_features,
    require_free_names,
    result_columns,
    spell_as,
    tally,
    tidy_or_missing,
    write_sheet,
)
from ._inputs import Problem, open_sheet, read_labels, read_options
from ._outputs import check_outputs, default_output, write_all
from ._summary import (
    Summary,
    count_results,
    describe_classes,
    describe_input,
    describe_notes,
    paragraphs,
)

_MOST_UNKNOWN = 0.1


def run(args: Namespace) -> Summary:
    """Predict, write the file, and return the facts."""
    output = args.output or default_output(args.file)
    check_outputs([output], [args.model, args.file])
    model = fewlabel.load(args.model)
    kinds = needed_columns(model)
    sheet, rows = open_sheet(args, list(kinds))
    target = args.target or getattr(model, "target_name_", "label")
    target = sheet.find(target) or target
    require_free_names(sheet, target)
    check_table_output(output, sheet)
    X = _read_columns(sheet, rows, kinds, args)
    sheet.notes += _unfamiliar_columns(model, X)
    problem = Problem(sheet, target, rows, X, *read_labels(sheet, rows, target, args.unlabeled))
    predictions = result_columns(target, *judge(model, X), args.min_confidence)
    results, n_agreed = keep_given(predictions, problem.y, model.classes_)
    added = problem.added_columns(results)
    write_all({output: lambda path: write_sheet(sheet, added, path)})
    facts = {"n_agreed": n_agreed, "model": str(args.model), "output": str(output)}
    return problem.summary() | count_results(tally(results)) | facts


def describe(summary: Summary) -> str:
    """The facts in words."""
    agreement = (
        f"The file's own labels were kept. The model agrees with {summary['n_agreed']:,} of those "
        f"{summary['n_labeled']:,}, which is a fair test only if it never saw them."
    )
    return paragraphs(
        [describe_input(summary), *describe_notes(summary)],
        [f"Filled {counted(summary['n_unlabeled'], 'row')}:", *describe_classes(summary)],
        [*([agreement] if summary["n_labeled"] else []), f"Wrote {summary['output']}"],
    )


def needed_columns(model: Any) -> dict[str, str | None]:
    """The kind of each column that a model reads, by name."""
    if blocks := _named_blocks(model):
        return {block.column: block.kind for block in blocks}
    if not hasattr(model, "feature_names_in_") or not hasattr(model, "predict_proba"):
        raise ValueError(
            "This model is not a classifier fitted on named columns, so a file cannot be matched "
            "to it. Fit it on a data frame, or save one with `fewlabel label --save`."
        )
    return dict.fromkeys(model.feature_names_in_)


def _named_blocks(model: Any) -> list[Block]:
    first = model[0] if hasattr(model, "steps") else getattr(model, "encoder_", None)
    if isinstance(first, fewlabel.TableEncoder) and hasattr(first, "feature_names_in_"):
        return first.blocks_
    return []


def _unfamiliar_columns(model: Any, X: pl.DataFrame) -> list[str]:
    """A column that was emptied or recoded since the fit would weaken the labels in silence."""
    notes, blank = [], set()
    for block in _named_blocks(model):
        cells = X[block.column]
        if block.kind == "category":
            cells = tidy_or_missing(cells)
        if not cells.count():
            blank.add(block.column)
        elif isinstance(block.coder, CategoryCoder):
            unknown = cells.filter(~cells.is_in(block.coder.categories))
            if len(unknown) > _MOST_UNKNOWN * len(cells):
                notes.append(
                    f"In column {block.column!r}, the model does not know the value of "
                    f"{counted(len(unknown), 'row')}, such as {unknown[0]!r}."
                )
    if blank:
        notes.append(f"Blank in every row, though the model reads it: {listed(sorted(blank))}.")
    return notes


def keep_given(
    predictions: pl.DataFrame, given: pl.Series, classes: Any
) -> tuple[pl.DataFrame, int]:
    """Put a file's own labels in place of their predictions, and count those that agree."""
    filled, confidence, status = predictions
    if not given.count():
        return predictions, 0
    if filled.dtype != given.dtype or given.dtype == pl.String:
        filled, given = as_text(filled), spell_as(given, pl.Series(classes.tolist()))
    is_blank = given.is_null()
    results = predictions.select(
        pl.when(is_blank).then(filled).otherwise(given).alias(filled.name),
        pl.when(is_blank).then(confidence).otherwise(1.0).alias(confidence.name),
        pl.when(is_blank).then(status).otherwise(pl.lit("given")).alias(status.name),
    )
    return results, int((filled == given).sum())


def match_columns(sheet: Sheet, kinds: dict[str, str | None]) -> dict[str, str | None]:
    """The file's name for each column that a model needs."""
    found = {name: sheet.find(name) for name in kinds}
    if missing := [name for name, column in found.items() if column is None]:
        raise ValueError(
            f"{sheet.path} lacks {counted(len(missing), 'column')} that the model needs: "
            f"{listed(missing, 30)}."
        )
    return found


def _read_columns(
    sheet: Sheet, rows: Ints, kinds: dict[str, str | None], args: Namespace
) -> pl.DataFrame:
    found = match_columns(sheet, kinds)
    X = read_features(sheet, rows, {str(found[n]): kinds[n] for n in kinds}, read_options(args))
    return pl.DataFrame({name: X[str(found[name])] for name in kinds})


def judge(model: Any, X: pl.DataFrame) -> tuple[Any, Any, Any]:
    """Each row's label, confidence and status, from any classifier."""
    if hasattr(model, "judge"):
        return model.judge(X)
    probabilities = model.predict_proba(X)
    best = probabilities.argmax(axis=1)
    return model.classes_[best], probabilities.max(axis=1), np.full(len(X), "predicted")
