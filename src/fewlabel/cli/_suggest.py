"""``fewlabel suggest``: pick the rows to label next."""

from argparse import Namespace
from pathlib import Path

import numpy as np
import polars as pl

import fewlabel

from ..core import Ints
from ..tables import (
    SUGGESTED,
    as_text,
    check_table_output,
    counted,
    earlier_results,
    spread_rows,
    write_sheet,
)
from ._inputs import Problem, read_problem
from ._methods import build_model
from ._outputs import check_outputs, write_all
from ._summary import Summary, describe_input, describe_notes, line_width, paragraphs, table

_NARROWEST_TEXT = 24
_DENSE_KINDS = ("number", "category", "date", "embedding")


def run(args: Namespace) -> Summary:
    """Choose the rows, write a copy with them numbered if asked, and return the facts."""
    check_outputs([args.output], [args.file])
    problem = read_problem(args, needs_labels=False)
    if not problem.y.null_count():
        raise ValueError(f"Every row has a label in {problem.target!r}: there is none to suggest.")
    if args.output:
        check_table_output(args.output, problem.sheet)
    cases = _choose(problem, args)
    write_all({args.output: lambda path: _write_numbered(problem, cases, path)})
    sheet = problem.sheet
    hidden = {problem.target, *earlier_results(sheet, problem.target)}
    shown = pl.DataFrame(
        [as_text(c.gather(problem.rows[cases])) for c in sheet.cells if c.name not in hidden]
    )
    rows = zip(
        problem.row_numbers(cases), problem.rows[cases].tolist(), shown.to_dicts(), strict=True
    )
    return problem.summary() | {
        "rows": [{"row": row, "position": at, "cells": cells} for row, at, cells in rows],
        "output": args.output and str(args.output),
    }


def describe(summary: Summary) -> str:
    """The facts in words."""
    target, output = summary["target"], summary["output"]
    n_rows = counted(len(summary["rows"]), "row")
    if output:
        advice = f"Wrote {output}, where {target + SUGGESTED!r} numbers these rows. Type"
    else:
        advice = "Rows are numbered as in a spreadsheet. Type"
    return paragraphs(
        [describe_input(summary), *describe_notes(summary)],
        [
            f"{n_rows} of {summary['file']} to label next, best first:",
            *_show(summary["rows"]),
        ],
        [f"{advice} their labels into {target!r}, then run `fewlabel label`."],
    )


def _choose(problem: Problem, args: Namespace) -> Ints:
    X, model = problem.X, None
    if args.strategy in ("committee", "margin"):
        problem.rule.require_two_classes(problem.target)
    if len(problem.rule.counts) > 1 and args.strategy not in ("random", "representative"):
        model = build_model("auto", problem, args).fit(X, problem.y)
    elif args.embedding and args.strategy != "random":
        encoder = fewlabel.TableEncoder(embedding=args.embedding, verbose=args.verbose)
        X = encoder.fit_transform(X)
        if len(encoder.output_columns(kinds="words")):  # the embeddings stand in for them
            X = X[:, encoder.output_columns(kinds=_DENSE_KINDS)].toarray()
    return fewlabel.suggest(
        X, problem.y, n=args.n, strategy=args.strategy, model=model, random_state=args.seed
    )


def _write_numbered(problem: Problem, cases: Ints, path: Path) -> None:
    sheet, target = problem.sheet, problem.target
    ranks = pl.DataFrame({target + SUGGESTED: np.arange(1, len(cases) + 1)})
    added = spread_rows(ranks, problem.rows[cases], len(sheet.cells))
    if target not in sheet.cells:
        added.insert_column(0, pl.lit(None, dtype=pl.String).alias(target))
    write_sheet(sheet, added, path)


def _show(rows: list[Summary]) -> list[str]:
    """As many of the columns as fit on a line, with long texts cut short."""
    columns = [["row", *(str(row["row"]) for row in rows)]]
    room = line_width() - 2 - max(map(len, columns[0]))
    names = list(rows[0]["cells"])
    for at, name in enumerate(names):
        cells = [name, *(" ".join((row["cells"][name] or "").split()) for row in rows)]
        width = min(max(map(len, cells)), max(_NARROWEST_TEXT, room // (len(names) - at) - 2))
        if width + 2 > room and at:
            break
        columns.append(
            [cell if len(cell) <= width else cell[: width - 3] + "..." for cell in cells]
        )
        room -= width + 2
    header, *body = zip(*columns, strict=True)
    return table(header, body, n_left=len(header))
