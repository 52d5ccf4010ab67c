"""``fewlabel label``: fill the blanks of a table."""

from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

import fewlabel

from ..storage import require_savable
from ..tables import (
    Tally,
    check_table_output,
    counted,
    describe_left_out,
    listed,
    require_free_names,
    result_columns,
    tally,
    write_sheet,
)
from ._inputs import Problem, read_problem
from ._methods import build_model
from ._outputs import check_model_name, check_outputs, default_output, write_all
from ._summary import (
    Summary,
    count_results,
    describe_classes,
    describe_input,
    describe_notes,
    finite,
    paragraphs,
    percent,
)

_FIGURES = ("accuracy", "low", "high", "baseline_accuracy", "balanced_accuracy")
_KIND_WORDS = {"number": "numbers", "category": "categories", "date": "dates", "words": "text"}


def run(args: Namespace) -> Summary:
    """Fit, write the files, and return the facts."""
    output = args.output or default_output(args.file)
    check_outputs([output, args.report, args.save], [args.file])
    check_model_name(args.save)
    problem = read_problem(args)
    sheet = problem.sheet
    require_free_names(sheet, problem.target)
    check_table_output(output, sheet)
    model = build_model(args.method, problem, args)
    if args.save:
        require_savable(model)
    model.fit(problem.X, problem.y)
    model.target_name_ = problem.target
    results = result_columns(
        problem.target, model.transduction_, model.confidence_, model.status_, args.min_confidence
    )
    added = problem.added_columns(results)
    totals = tally(results)
    write_all(
        {
            output: lambda path: write_sheet(sheet, added, path),
            args.save: lambda path: fewlabel.save(model, path),
            args.report: lambda path: _write_report(model, problem, totals, path),
        }
    )
    paths = {"output": output, "report": args.report, "model": args.save}
    return (
        problem.summary()
        | assessed(model, count_results(totals))
        | {"doubted_rows": problem.row_numbers(np.flatnonzero(model.status_ == "doubted"))}
        | {name: path and str(path) for name, path in paths.items()}
    )


def assessed(model: Any, counts: Summary) -> Summary:
    """The facts about a fitted model, around the counts of its results."""
    assessment, encoder = model.assessment_, model.encoder_
    for row in counts["classes"]:
        row["recall"] = finite(assessment.recall.get(row["class"]))
    blocks = [block for block in encoder.blocks_ if block.kind in _KIND_WORDS]
    if model.view_columns_ and not isinstance(model, fewlabel.AutoClassifier):
        viewed = np.concatenate(model.view_columns_)  # only the blend uses the other columns too
        blocks = [block for block in blocks if block.start in viewed]
    return {
        "columns": {block.column: _KIND_WORDS[block.kind] for block in blocks},
        "left_out": encoder.left_out_,
        **counts,
        **{name: finite(getattr(assessment, name)) for name in _FIGURES},
        "helped": assessment.helped,
        "verdict": assessment.verdict,
        "cautions": list(assessment.cautions),
        "methods": {
            name: {"score": finite(candidate.score), "weight": finite(candidate.weight)}
            for name, candidate in assessment.candidates.items()
        },
    }


def describe(summary: Summary) -> str:
    """The facts in words."""
    kinds = Counter(summary["columns"].values())
    used = ", ".join(f"{counted(count, 'column')} of {kind}" for kind, count in kinds.most_common())
    left_out = summary["left_out"]
    filled = f"Filled {counted(summary['n_unlabeled'], 'row')}:"
    return paragraphs(
        [
            describe_input(summary),
            f"Learned from {used}.",
            *([f"Left out: {describe_left_out(left_out)}."] if left_out else []),
            *describe_notes(summary),
        ],
        [
            filled
            if summary["n_unlabeled"]
            else "No row was blank, so the labels were only checked:",
            *describe_classes(summary),
        ],
        _describe_accuracy(summary),
        _describe_next_steps(summary),
    )


def _describe_accuracy(summary: Summary) -> list[str]:
    lines = []
    if summary["accuracy"] is not None:
        accuracy, low, high, baseline, balanced = (percent(summary[name]) for name in _FIGURES)
        lines = [
            f"  Estimated accuracy     {accuracy:>4}  (90% interval: {low} to {high})",
            f"  From the labels alone  {baseline:>4}",
            f"  Balanced accuracy      {balanced:>4}  (in tests, with each class counted equally)",
        ]
    return [summary["verdict"], *lines, *(f"Caution: {text}" for text in summary["cautions"])]


def _describe_next_steps(summary: Summary) -> list[str]:
    lines = [f"Wrote {summary[name]}" for name in ("output", "report", "model") if summary[name]]
    if doubted := summary["doubted_rows"]:
        lines.append(
            f"Check {counted(len(doubted), 'label')} that the other rows contradict (status "
            f"'doubted'): row {listed(doubted, 10)} of the input."
        )
    if summary["n_unlabeled"]:
        is_folder = "n_parts" in summary
        lines.append(
            f"To do better, add labels to {summary['target']!r} in {summary['output']} and label "
            f"that {'folder' if is_folder else 'file'}, with the same --ignore if you gave one. "
            f"`fewlabel suggest` picks the rows{' of a part' if is_folder else ''}."
        )
    return lines


def _write_report(model: Any, problem: Problem, totals: Tally, path: Path) -> None:
    report = fewlabel.Report(
        model,
        problem.X,
        cells=problem.written_cells(),
        row_names=problem.rows + problem.sheet.first_row,
        totals=totals,
        notes=problem.summary()["notes"],
    )
    path.write_text(report.to_html(), encoding="utf-8")
