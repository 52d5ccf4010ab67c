"""A column of labels as people type them."""

import difflib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import polars as pl

from ._cells import MISSING, as_text, read_numbers, tidy
from ._sheet import counted, listed

# These could mark a row without a label, or be a class: North America, a negative, no damage.
_DOUBTFUL_MARKS = {"na", "-", "-1", "none", "nil", "unknown"}
_MARKS = {*MISSING, *_DOUBTFUL_MARKS, "??", "???", "tbd", "todo", "unlabeled", "unlabelled"} - {""}
_MANY_CLASSES = 20


@dataclass
class LabelRule:
    """Which spellings in a target column are one class, and which mean no label.

    It is learned from counts, which can be summed over the parts of a table.

    Attributes
    ----------
    classes : dict
        The class of each spelling that is a label.
    counts : Counter
        The number of labels of each class.
    notes : list of str
        What was merged, and what was taken for a blank.

    Examples
    --------
    >>> cells = pl.Series("kind", ["Spam", "spam ", "spam", "ham", "?", None])
    >>> rule = LabelRule.learn("kind", count_spellings(cells))
    >>> rule.apply(cells).to_list()
    ['spam', 'spam', 'spam', 'ham', None, None]
    """

    classes: dict[str, str]
    counts: Counter[str]
    notes: list[str]

    @classmethod
    def learn(
        cls, name: str, spellings: Counter[str], unlabeled: Sequence[str] | None = None
    ) -> Self:
        """Group spellings into classes; ``unlabeled`` lists all the marks that mean no label."""
        written = list(spellings)
        groups: dict[str, Counter[str]] = {}
        for spelling, key in zip(written, _keys(written), strict=True):
            groups.setdefault(key, Counter())[spelling] = spellings[spelling]
        n_blank = groups.pop("", Counter()).total()
        if unlabeled is None:
            marks, notes = _find_marks(name, groups, n_blank)
        else:
            marks, notes = set(_keys(list(unlabeled))), []
        rule = cls({}, Counter(), notes)
        for key in sorted(groups.keys() - marks):
            label = _usual_spelling(groups[key])
            rule.classes |= dict.fromkeys(groups[key], label)
            rule.counts[label] = groups[key].total()
            if len(groups[key]) > 1:
                notes.append(f"{listed(sorted(groups[key]))} were read as one class, {label!r}.")
        notes += _possible_typos(rule.counts)
        return rule

    def apply(self, cells: pl.Series) -> pl.Series:
        """Each row's class or null: whole numbers and booleans as they are, all else as text."""
        labels = as_text(cells).replace_strict(self.classes, default=None, return_dtype=pl.String)
        if cells.dtype == pl.Boolean:
            return labels == "true"
        is_whole = all(label.lstrip("-").isdigit() for label in self.counts)
        return labels.cast(pl.Int64) if cells.dtype.is_numeric() and is_whole else labels

    def require_two_classes(self, name: str) -> None:
        """Refuse labels that leave nothing to tell apart."""
        if not self.counts:
            raise ValueError(
                f"The column {name!r} has no labels. Label a few rows of each class; "
                "`fewlabel suggest` picks good ones to start with."
            )
        if len(self.counts) == 1:
            raise ValueError(
                f"The column {name!r} holds only one class, {next(iter(self.counts))!r}. "
                "Label a few rows of another."
            )

    def require_class_like(self, name: str, n_rows: int) -> None:
        """Refuse a column whose values look like measurements or identifiers."""
        values = pl.Series(list(self.counts), dtype=pl.String)
        n_values, n_labels = len(values), self.counts.total()
        numbers = read_numbers(values).values
        if n_values > _MANY_CLASSES and n_values > 0.9 * n_labels > 0.45 * n_rows:
            is_fractional = (numbers != numbers.round()).any()
            looks = "a measurement" if is_fractional else "an identifier"
        elif (
            n_values > 2
            and numbers.null_count() <= n_values / 10
            and _is_measured(numbers, n_labels)
        ):
            looks = "a measurement"
        elif n_values > max(_MANY_CLASSES, 0.9 * n_labels) and values.str.contains(r"\d{3}").all():
            looks = "an identifier"
        else:
            return
        raise ValueError(
            f"The column {name!r} looks like {looks}, not classes: its {n_labels:,} filled cells "
            f"hold {n_values:,} different values, such as {listed(values[:3].to_list())}. Choose "
            "another --target, or pass --trust-target if each value is a class."
        )


def count_spellings(cells: pl.Series) -> Counter[str]:
    """How often each spelling occurs in a column, a blank being ""."""
    return Counter(dict(as_text(cells).fill_null("").alias("spelling").value_counts().iter_rows()))


def spell_as(labels: pl.Series, classes: pl.Series) -> pl.Series:
    """Labels as text, each spelled as the one of ``classes`` that it stands for, if any."""
    text, known = as_text(labels), as_text(classes).to_list()
    by_key = dict(zip(_keys(known), known, strict=True))
    others = [label for label in text.drop_nulls().unique() if label not in known]
    pairs = zip(others, _keys(others), strict=True)
    return text.replace({label: by_key.get(key, label) for label, key in pairs})


def _keys(spellings: list[str]) -> list[str]:
    return tidy(pl.Series(spellings, dtype=pl.String)).to_list()


def _usual_spelling(spellings: Counter[str]) -> str:
    stripped: Counter[str] = Counter()
    for spelling, count in spellings.items():
        stripped[spelling.strip()] += count
    return min(stripped, key=lambda spelling: (-stripped[spelling], len(spelling), spelling))


def _find_marks(
    name: str, groups: dict[str, Counter[str]], n_blank: int
) -> tuple[set[str], list[str]]:
    """Decide for each value such as NA, ? or -1 whether it is a class, and say so."""
    suspects = groups.keys() & set(_keys(list(_MARKS)))
    others = groups.keys() - suspects
    n_blank += sum(groups[key].total() for key in suspects - _DOUBTFUL_MARKS)
    marks, notes = set(), []
    for key in sorted(suspects):
        shown, count = _usual_spelling(groups[key]), groups[key].total()
        found = f"{shown!r} in {name!r} ({counted(count, 'row')})"
        is_odd_number = key == "-1" and not all(other.lstrip("+-").isdigit() for other in others)
        if key not in _DOUBTFUL_MARKS or (not n_blank and (len(others) != 1 or is_odd_number)):
            marks.add(key)
            notes.append(f'{found} was read as no label. If it is a class, pass --unlabeled "".')
        elif (len(others) > 1 and (key in ("na", "-") or count > n_blank)) or is_odd_number:
            raise ValueError(
                f"{found} could be a class or mean no label, since other rows are blank. Pass "
                f'--unlabeled={shown} if it means no label, or --unlabeled "" if it is a class.'
            )
        else:
            notes.append(
                f"{found} was read as a class. If it means no label, pass --unlabeled={shown}."
            )
    return marks, notes


def _possible_typos(counts: Counter[str]) -> list[str]:
    common = [label for label, count in counts.items() if count > 2]
    lone = [label for label, count in counts.items() if count == 1 and label[:1].isalpha()]
    return [
        f"{label!r} occurs once, and counts as a class of its own. Is it a slip for {close[0]!r}?"
        for label in lone[:_MANY_CLASSES]
        if (close := difflib.get_close_matches(label, common[:1000], n=1, cutoff=0.74))
    ]


def _is_measured(numbers: pl.Series, n_labels: int) -> bool:
    """Classes repeat; and where they are many, they are numbered without wide gaps."""
    values = numbers.drop_nulls().to_numpy()
    if (values != values.round()).any():
        return len(values) > min(_MANY_CLASSES, n_labels / 2)
    has_gaps = values.max() - values.min() > 1.2 * len(values)
    return bool(has_gaps and len(values) > max(10, 0.4 * n_labels))
