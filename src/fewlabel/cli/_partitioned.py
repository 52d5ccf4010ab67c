"""``fewlabel label`` and ``fewlabel predict`` on a folder or a pattern, with Dask."""

import logging
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import fewlabel

from .. import distributed
from ..core import UNLABELED, Ints, progress, require_memory
from ..distributed import Partitions, Piece, Plan, Verdicts, completed
from ..mixture import in_pilot
from ..storage import require_savable
from ..tables import (
    LabelRule,
    Sheet,
    Tally,
    as_text,
    counted,
    listed,
    result_columns,
    result_names,
)
from . import _label, _predict
from ._inputs import Problem, named_columns, read_options
from ._methods import build_model, parse_method
from ._outputs import check_model_name, check_outputs, default_output, write_all
from ._part_files import PartFile, check_output_folder, find_parts, staged_folder
from ._part_survey import Survey, common_type, open_part, shared_columns, survey_part
from ._part_table import Part, PartedTable
from ._summary import Summary, count_results

_MOST_PARTS_NOTED = 5
# The sample's cells, its numbers, and its matrix.
_COPIES_OF_THE_SAMPLE = 3


@dataclass
class Job:
    """A run: its options, its parts, the folder that they are written to, and its notes."""

    args: Namespace
    files: list[PartFile]
    draft: Path
    notes: list[str]

    def stream(self, title: str, read: Callable, work: Callable, *arguments: Iterable) -> Iterable:
        """Work on every part, and yield its position and result when it is done."""
        tasks = Partitions(self.files, read).tasks(work, *arguments)
        return progress(completed(tasks), title, self.args.verbose, len(tasks))

    def each(self, title: str, read: Callable, work: Callable, *arguments: Iterable) -> list[Any]:
        """Work on every part, and return the results in order."""
        return [result for _, result in sorted(self.stream(title, read, work, *arguments))]

    def survey(self, target: str, expected: list[str]) -> list[Survey]:
        """Take a first look at every part."""
        read = partial(open_part, options=read_options(self.args), expected=expected)
        surveys = self.each("Checking parts", read, partial(survey_part, target))
        if not any(survey.spellings.total() for survey in surveys):
            raise ValueError(f"The parts of {self.args.file} have no rows.")
        return surveys

    def table(
        self, surveys: list[Survey], target: str, kinds: dict[str, Any], expected: list[str]
    ) -> PartedTable:
        """Agree on the labels, and on the types of the columns in ``kinds``."""
        heads = [survey.head for survey in surveys]
        spellings = sum((survey.spellings for survey in surveys), Counter())
        rule = LabelRule.learn(target, spellings, self.args.unlabeled)
        self.notes += rule.notes
        types = {name: common_type(heads, name) for name in kinds}
        head, target_type = _typical_head(surveys, target), common_type(heads, target)
        options = read_options(self.args)
        return PartedTable(head, target, target_type, rule, types, kinds, options, expected)

    def write(self, table: PartedTable, judge: Callable, *arguments: Iterable) -> tuple[Tally, int]:
        """Label and write every part; return the tally, and how many given labels were matched."""
        paths = [self.draft / file.name for file in self.files]
        work = partial(table.write, judge)
        totals: Tally = Counter()
        n_agreed, noted = 0, []
        for at, written in self.stream("Labeling parts", table.read, work, paths, *arguments):
            totals.update(written.tally)
            n_agreed += written.n_agreed
            if written.notes:
                noted.append((self.files[at].name, written.notes))
        noted.sort()
        self.notes += [f"{n}: {note}" for n, notes in noted[:_MOST_PARTS_NOTED] for note in notes]
        if more := [name for name, _ in noted[_MOST_PARTS_NOTED:]]:
            self.notes.append(f"There are such notes on {listed(more)} too.")
        return totals, n_agreed

    def summary(self, table: PartedTable, totals: Tally) -> Summary:
        """What both commands say of their input."""
        n_labeled = table.rule.counts.total()
        return {
            "file": str(self.args.file),
            "target": table.target,
            "n_parts": len(self.files),
            "n_rows": totals.total(),
            "n_labeled": n_labeled,
            "n_unlabeled": totals.total() - n_labeled,
            "notes": self.notes,
        }


def run(args: Namespace) -> Summary:
    """Label every part on a cluster, and return the facts."""
    files, others = find_parts(args.file)
    if not args.output and not args.file.is_dir():
        raise ValueError("Name the folder for the results of a pattern, with -o.")
    output = args.output or default_output(args.file.resolve())
    is_label = args.command == "label"
    extras = [args.report, args.save] if is_label else []
    check_output_folder(output, args.file, extras)
    check_outputs(extras, [file.path for file in files])
    if is_label:
        check_model_name(args.save)
        parse_method(args.method)  # a slip in it need not wait for the cluster
        work = _fit_and_label
    else:
        work = partial(_predict_with, fewlabel.load(args.model))
    notes = [f"Not read, being neither CSV nor Parquet: {listed(others)}."] if others else []
    for name in ("distributed", "asyncio"):  # a failure is told once, in one line
        logging.getLogger(name).setLevel(logging.CRITICAL)
    n_workers = args.jobs if args.jobs > 0 else None
    with (
        staged_folder(output, files) as draft,
        distributed.connect(args.scheduler, n_workers=n_workers) as client,
    ):
        for path in (files[0].path, draft):
            if blind := [worker for worker, sees in client.run(path.exists).items() if not sees]:
                raise ValueError(
                    f"The worker at {blind[0]} does not see {path}. Every worker needs the input "
                    "and the output at the same paths, on a shared file system."
                )
        summary = work(Job(args, files, draft, notes))
    return summary | {"output": str(output)}


def describe(summary: Summary) -> str:
    """The facts in words, as for one file."""
    source = f"{counted(summary['n_parts'], 'part')} in {summary['file']}"
    return (_predict if "n_agreed" in summary else _label).describe(summary | {"file": source})


def _fit_and_label(job: Job) -> Summary:
    args = job.args
    surveys = job.survey(args.target, [args.target])
    table = _table_to_learn_from(job, surveys)
    model = _build_model(table, args)
    if args.save:
        require_savable(model)
    plan = distributed.plan_sample(model, [table.label_counts(each.spellings) for each in surveys])
    _require_room_for_sample(plan, table, surveys)
    drawn = job.each("Sampling parts", table.read, partial(_draw, plan), plan.starts)
    pieces = [piece for piece, _ in drawn]
    cells = pl.concat([piece.X for piece in pieces], rechunk=True)
    X, notes = table.settle(cells)
    job.notes += notes
    parts = Partitions(job.files, table.read)
    distributed.fit_sample(model, X, plan.labels(pieces), plan, parts, table.features)
    model.target_name_ = table.target
    table.kinds = {name: table.kinds[name] for name in _predict.needed_columns(model)}

    judge = partial(_judge_by_fit, model, plan, table, args.min_confidence)
    totals, _ = job.write(table, judge, distributed.split_verdicts(model, pieces))
    if len(X) < totals.total():
        job.notes.append(
            f"The estimates come from a sample of {len(X):,} rows, the counts from all."
        )
    names = np.array(
        [f"{f.name}:{n}" for f, (_, numbers) in zip(job.files, drawn, strict=True) for n in numbers]
    )

    def write_report(path: Path) -> None:
        shown = {"cells": cells, "row_names": names, "totals": totals, "notes": job.notes}
        report = fewlabel.Report(model, X, min_confidence=args.min_confidence, **shown)
        path.write_text(report.to_html(), encoding="utf-8")

    write_all({args.save: partial(fewlabel.save, model), args.report: write_report})
    return (
        job.summary(table, totals)
        | _label.assessed(model, count_results(totals))
        | {"doubted_rows": names[model.status_ == "doubted"].tolist()}
        | {"report": args.report and str(args.report), "model": args.save and str(args.save)}
    )


def _table_to_learn_from(job: Job, surveys: list[Survey]) -> PartedTable:
    args = job.args
    head = _typical_head(surveys, args.target)
    target = head.require(args.target)
    everywhere = dict.fromkeys(name for each in surveys for name in each.head.cells.columns)
    ignored = named_columns(Sheet(args.file, pl.DataFrame(schema=everywhere), []), args.ignore)
    names = shared_columns(surveys, {target, *ignored})
    if not names:
        raise ValueError(f"{args.file} has no column to learn from besides {target!r}.")
    table = job.table(surveys, target, dict.fromkeys(names), [args.target])
    table.rule.require_two_classes(target)
    if not args.trust_target:
        table.rule.require_class_like(target, sum(each.spellings.total() for each in surveys))
    if any(result_names(target)[0] in each.earlier for each in surveys):
        job.notes.append(
            f"The columns of an earlier run were not read: only labels in {target!r} count."
        )
    return table


def _typical_head(surveys: list[Survey], target: str) -> Sheet:
    heads = (survey.head for survey in surveys)
    return max(heads, key=lambda head: (head.find(target) is not None, head.cells.width > 0))


def _build_model(table: PartedTable, args: Namespace) -> Any:
    no_rows = pl.DataFrame(schema=table.types)
    problem = Problem(table.head, table.target, np.arange(0), no_rows, pl.Series(), table.rule)
    # Here --jobs counts workers, and the fit is to use all of them.
    return build_model(args.method, problem, Namespace(**vars(args) | {"jobs": -1}))


def _require_room_for_sample(plan: Plan, table: PartedTable, surveys: list[Survey]) -> None:
    n_rows = sum(survey.spellings.total() for survey in surveys)
    n_labeled = table.rule.counts.total() * min(plan.rates.min(), 1)
    require_memory(
        _COPIES_OF_THE_SAMPLE * n_labeled / n_rows * sum(survey.n_bytes for survey in surveys),
        f"Learning from {n_labeled:,.0f} labeled rows",
        "Label fewer parts, or leave out wide columns with --ignore.",
    )


def _draw(plan: Plan, part: Part, start: int) -> tuple[Piece, Ints]:
    """A part's share of the sample, and the numbers that a spreadsheet shows beside its rows."""
    piece = plan.draw((part.cells, part.y), start)
    return piece, part.rows[piece.rows] + part.sheet.first_row


def _judge_by_fit(
    model: Any,
    plan: Plan,
    table: PartedTable,
    min_confidence: float,
    X: pl.DataFrame,
    y: pl.Series,
    known: Verdicts,
) -> tuple[pl.DataFrame, int]:
    verdicts = distributed.judge_part(model, X, plan.codes(y), known)
    dtype = table.filled_type(pl.Series(model.classes_.tolist()))
    return _typed(result_columns(table.target, *verdicts, min_confidence), dtype), 0


def _predict_with(model: Any, job: Job) -> Summary:
    args, kinds = job.args, _predict.needed_columns(model)
    target = args.target or getattr(model, "target_name_", "label")
    surveys = job.survey(target, list(kinds))
    for head in (survey.head for survey in surveys if survey.head.cells.width):
        _predict.match_columns(head, kinds)
    target = _typical_head(surveys, target).find(target) or target
    table = job.table(surveys, target, kinds, list(kinds))
    if any(table.types[n] == pl.String and kinds[n] in ("number", "date", None) for n in kinds):
        *starts, n_rows = accumulate((each.spellings.total() for each in surveys), initial=0)
        pieces = job.each("Sampling parts", table.read, partial(_some_cells, n_rows), starts)
        job.notes += table.settle(pl.concat(pieces))[1]
    classes = pl.Series(model.classes_.tolist())
    judge = partial(_judge_by_model, model, target, table.filled_type(classes), args.min_confidence)
    totals, n_agreed = job.write(table, judge)
    facts = {"n_agreed": n_agreed, "model": str(args.model)}
    return job.summary(table, totals) | count_results(totals) | facts


def _some_cells(n_rows: int, part: Part, start: int) -> pl.DataFrame:
    return part.cells.filter(in_pilot(np.full(len(part.y), UNLABELED), start, n_rows))


def _judge_by_model(
    model: Any,
    target: str,
    dtype: pl.DataType,
    min_confidence: float,
    X: pl.DataFrame,
    y: pl.Series,
) -> tuple[pl.DataFrame, int]:
    nothing: tuple[Any, Any, Any] = np.empty(0), np.empty(0), np.empty(0, dtype=str)
    verdicts = _predict.judge(model, X) if len(X) else nothing
    predictions = result_columns(target, *verdicts, min_confidence)
    results, n_agreed = _predict.keep_given(predictions, y, model.classes_)
    return _typed(results, dtype), n_agreed


def _typed(results: pl.DataFrame, dtype: pl.DataType) -> pl.DataFrame:
    """The same types in every part, even an empty one, so that the output reads as one table."""
    filled, _, status = results
    filled = as_text(filled) if dtype == pl.String else filled.cast(dtype)
    return results.with_columns(filled, status.cast(pl.String))
