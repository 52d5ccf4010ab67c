"""How far to trust a result, in figures and in words."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ..core import Floats, Ints
from ..tables import counted, listed
from ._estimate import Estimate

Helped = Literal["yes", "no", "unclear"]

_LEAST_JUDGED = 4
# A gain below this is not worth a word.
_LEAST_GAIN = 0.01


@dataclass
class CandidateResult:
    """A method's accuracy on held-out labels, and its share of the blend."""

    score: float
    weight: float


@dataclass
class Assessment:
    """What ``assessment_`` holds. A figure is NaN where the labels are too few to estimate it.

    Attributes
    ----------
    accuracy, low, high : float
        The estimated accuracy on the unlabeled rows, and its 90% interval.
    baseline_accuracy : float
        The same for a blend of supervised methods, which learns from the labeled rows alone.
    helped : {"yes", "no", "unclear"}
        Whether the unlabeled rows raised the accuracy.
    balanced_accuracy : float
        The mean of ``recall``.
    recall : dict
        For each class, the share of its labeled rows that were found with their label hidden.
    candidates : dict
        The ``score`` and ``weight`` of each method, by name, the heaviest first.
    verdict : str
        The main findings in plain words.
    cautions : list of str
        Reasons why the figures may mislead.
    """

    accuracy: float = math.nan
    low: float = math.nan
    high: float = math.nan
    baseline_accuracy: float = math.nan
    helped: Helped = "unclear"
    balanced_accuracy: float = math.nan
    recall: dict[Any, float] = field(default_factory=dict)
    candidates: dict[str, CandidateResult] = field(default_factory=dict)
    verdict: str = (
        "Accuracy cannot be estimated from so few labels. Label at least two rows of each class, "
        "and ten if you can."
    )
    cautions: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n".join([self.verdict, *(f"Caution: {text}" for text in self.cautions)])


def can_estimate(n_judged: int, n_labeled: int) -> bool:
    """Whether enough of the labeled rows can be held out."""
    return n_judged >= max(_LEAST_JUDGED, n_labeled / 2)


def judge_help(gain: float, disagreement: float, worth: float) -> Helped:
    """Whether a gain over the baseline is real.

    Two models differ only on the rows where they disagree, so that share sets the gain's noise.
    """
    noise = math.sqrt(disagreement / worth)
    if gain > max(noise / 2, _LEAST_GAIN):
        return "yes"
    return "no" if min(gain + noise / 2, disagreement) < _LEAST_GAIN else "unclear"


def write_verdict(found: Estimate, baseline: float, helped: Helped, n_unlabeled: int) -> str:
    """The estimate, and what the unlabeled rows did for it."""
    rows = "the filled labels are" if n_unlabeled else "new rows would be labeled"
    accuracy, low, high, alone = (f"{figure:.0%}" for figure in (*found, baseline))
    first = f"About {accuracy} of {rows} right; probably between {low} and {high}."
    second = {
        "yes": f"The unlabeled rows helped: the labels alone would give about {alone}.",
        "no": f"The unlabeled rows did not help: the labels alone would give about {alone}.",
        "unclear": "It is unclear whether the unlabeled rows helped: the labels alone would give "
        f"about {alone}.",
    }[helped]
    return f"{first} {second if n_unlabeled else 'There were no unlabeled rows to learn from.'}"


def recall_by_class(votes: Ints, codes: Ints, n_classes: int) -> Floats:
    """The share of each class's held-out rows that were found; NaN if it has none."""
    counts = np.bincount(codes, minlength=n_classes)
    return np.bincount(codes, votes == codes, n_classes) / np.where(counts > 0, counts, np.nan)


def class_cautions(
    classes: list[Any], recall: Floats, shares: Floats, found: Estimate
) -> list[str]:
    """Warn of classes that a good overall figure would hide. ``shares`` are the labels'."""
    cautions = []
    if untested := [c for c, r in zip(classes, recall, strict=True) if np.isnan(r)]:
        cautions.append(
            f"The estimate leaves out {listed(untested)}: a class needs two labels to be tested."
        )
    least = min(0.5, found.accuracy / 2 + 0.1)
    if missed := [c for c, r in zip(classes, recall, strict=True) if r < least]:
        cautions.append(f"Most rows of {listed(missed)} are missed. Label more of them.")
    if found.low < shares.max():
        modal = "would" if found.accuracy < shares.max() + 0.02 else "might"
        cautions.append(
            f"Always answering {classes[shares.argmax()]!r} {modal} be about as accurate "
            f"({shares.max():.0%} of the labels)."
        )
    return cautions


def sampling_cautions(is_shifted: bool, strangers: float, n_repeats: int) -> list[str]:
    """Warn that the labeled rows are no fair sample. ``strangers`` is 0 if chance explains them."""
    cautions = []
    if strangers:
        cautions.append(
            f"{strangers:.0%} of the unlabeled rows are unlike any labeled one, and are marked "
            "unsure. A class may be missing, and the estimate may not hold: label some of them."
        )
    if is_shifted:
        cautions.append(
            "The labeled rows differ from the others, so the estimate may not hold. Label some "
            "rows chosen at random."
        )
    if n_repeats:
        cautions.append(f"Left out {counted(n_repeats, 'labeled row')} as copies of other ones.")
    return cautions
