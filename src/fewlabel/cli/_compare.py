"""``fewlabel compare``: test several methods on the user's own labels."""

from argparse import Namespace

import fewlabel

from ._inputs import read_problem
from ._methods import build_model
from ._summary import Summary, describe_input, describe_notes, finite, paragraphs, percent, table


def run(args: Namespace) -> Summary:
    """Cross-validate each method, and return the facts."""
    if (args.view or args.embedding) and not args.method:
        raise ValueError("--view and --embedding apply to each --method: name at least one.")
    problem = read_problem(args)
    models = args.method and {method: build_model(method, problem, args) for method in args.method}
    scores = fewlabel.compare(models, problem.X, problem.y, random_state=args.seed)
    methods = [
        {name: value if name == "method" else finite(value) for name, value in row.items()}
        for row in scores.iter_rows(named=True)
    ]
    return problem.summary() | {"methods": methods}


def describe(summary: Summary) -> str:
    """The facts in words."""
    names = ["method", "accuracy", "90% interval", "gain", "90% interval", "seconds"]
    rows = [
        [
            row["method"],
            percent(row["accuracy"]),
            f"{percent(row['low'])} to {percent(row['high'])}",
            _points(row["difference"]),
            f"{_points(row['difference_low'])} to {_points(row['difference_high'])}",
            f"{row['seconds']:.1f}",
        ]
        for row in summary["methods"]
    ]
    explanation = (
        "The gain is in points of accuracy over learning from the labels alone. If its interval "
        "spans 0, these labels are too few to tell. The best of many scores is partly luck, so "
        "`fewlabel label` blends methods unless you give it --method."
    )
    return paragraphs(
        [describe_input(summary), *describe_notes(summary)], table(names, rows), [explanation]
    )


def _points(difference: float | None) -> str:
    return "-" if difference is None else f"{round(100 * difference):+d}"
