"""What the commands print: facts that ``--json`` gives as they are, and the same in words."""

import math
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from ..tables import STATUSES, Tally, counted, counts_by_class

Summary: TypeAlias = dict[str, Any]

_MOST_CLASSES = 25
_WIDEST = 100


def count_results(counts: Tally) -> Summary:
    """The rows of each status, in all and by class, from ``tables.tally``."""
    classes = [{"class": label} | row for label, row in counts_by_class(counts).items()]
    totals = {status: sum(row[status] for row in classes) for status in STATUSES}
    return {"status": totals, "classes": classes}


def finite(number: Any) -> float | None:
    """A figure for JSON, which has no NaN."""
    return round(float(number), 4) if number is not None and math.isfinite(number) else None


def percent(share: float | None) -> str:
    """A share in whole percent."""
    return "-" if share is None else f"{share:.0%}"


def describe_input(summary: Summary) -> str:
    """The first line of every command."""
    return (
        f"Read {summary['file']}: {counted(summary['n_rows'], 'row')}, {summary['n_labeled']:,} "
        f"with a label in {summary['target']!r} and {summary['n_unlabeled']:,} without."
    )


def describe_notes(summary: Summary) -> list[str]:
    """One paragraph for each note."""
    return [f"Note: {note}" for note in summary["notes"]]


def describe_classes(summary: Summary) -> list[str]:
    """A table of the rows by class, the largest classes only if there are many."""
    classes = summary["classes"]
    if len(classes) > _MOST_CLASSES:
        classes = sorted(classes, key=lambda row: -sum(row[status] for status in STATUSES))
    has_recall = any(row.get("recall") is not None for row in classes)
    rows = [
        [
            str(row["class"]),
            f"{row['given'] + row['doubted']:,}",
            f"{row['predicted'] + row['unsure']:,}",
            f"{row['unsure']:,}",
            *([percent(row["recall"])] if has_recall else []),
        ]
        for row in classes[:_MOST_CLASSES]
    ]
    names = ["class", "given", "filled", "of them unsure", *(["found in tests"] * has_recall)]
    more = len(classes) - _MOST_CLASSES
    return table(names, rows) + ([f"  and {more:,} more; --json lists all"] if more > 0 else [])


def table(names: Sequence[str], rows: Sequence[Sequence[str]], n_left: int = 1) -> list[str]:
    """Indented lines, with the first ``n_left`` columns set left and the others right."""
    cells = [[printable(cell) for cell in row] for row in (names, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  "
        + "  ".join(
            cell.ljust(width) if at < n_left else cell.rjust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]


def printable(text: str) -> str:
    """A cell on one line, without the control codes that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def line_width() -> int:
    """The width of the terminal, but no more than is easy to read."""
    return min(shutil.get_terminal_size((_WIDEST, 24)).columns, _WIDEST)


def paragraphs(*sections: Iterable[str]) -> str:
    """Join sections with empty lines. On a terminal, lines that are not indented are wrapped."""
    wrapper = textwrap.TextWrapper(
        line_width(), subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    is_terminal = sys.stdout.isatty()
    blocks = [
        "\n".join(
            wrapper.fill(line) if is_terminal and not line.startswith(" ") else line
            for line in map(printable, section)
        )
        for section in sections
    ]
    return "\n\n".join(filter(None, blocks))
