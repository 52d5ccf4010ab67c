"""The findings of ``diagnose_views``, and the verdict drawn from them."""

from dataclasses import dataclass, replace

from ..core import Ints

# A view is of use once its accuracy has come this share of the way from chance to perfection.
_USEFUL = 0.2
# With fewer labels in a class, a good view can look useless for want of training.
_LABELS_TO_REJECT = 10
# Views whose scores are correlated beyond this have little to teach each other.
_DEPENDENT = 0.6
# Without some leeway, no number of labels would settle a figure that lies on its bar.
_ACCURACY_LEEWAY = 0.02
_DEPENDENCE_LEEWAY = 0.04


@dataclass(frozen=True)
class Estimate:
    """A figure and its 90% interval."""

    value: float
    low: float
    high: float

    def narrowed(self, leeway: float) -> "Estimate":
        """Move both ends toward the value."""
        return Estimate(
            self.value, min(self.low + leeway, self.value), max(self.high - leeway, self.value)
        )

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


@dataclass(frozen=True)
class ViewPair:
    """How two views bear on each other.

    Attributes
    ----------
    views : tuple of int
        Their positions in ``views``.
    dependence : Estimate
        The rank correlation of their held-out scores within a class: near 0 if they are
        independent given the class, and 1 for copies.
    disagreement : float or None
        The share of unlabeled rows on which they differ.
    expansion : float or None
        After Balcan, Blum and Yang: 0 if they are sure of the same unlabeled rows, and about 2 if
        one's being sure says nothing of the other's.
    error_bounds : tuple of float or None
        For each, the most that it errs on any class, by their agreement on unlabeled rows. This
        assumes independence. None where they agree too little for a bound.
    """

    views: tuple[int, int]
    dependence: Estimate
    disagreement: float | None
    expansion: float | None
    error_bounds: tuple[float | None, float | None]

    def __str__(self) -> str:
        figures = (self.disagreement, self.expansion, *self.error_bounds)
        differ, expand, *bounds = ("none" if x is None else f"{x:.2f}" for x in figures)
        return (
            f"Views {self.views[0]} and {self.views[1]}: dependence {self.dependence}, "
            f"disagreement {differ}, expansion {expand}, error bounds {' and '.join(bounds)}"
        )


@dataclass(frozen=True)
class ViewDiagnosis:
    """Whether co-training is likely to work on some views. Print it to read it.

    Attributes
    ----------
    verdict : {"promising", "unpromising", "too few labels"}
        The answer.
    explanation : str
        Its reason, and what to do.
    sufficiency : list of Estimate
        Each view's cross-validated accuracy on its own, averaged over the classes. This and
        ``pairs`` are empty if a class has just one label.
    pairs : list of ViewPair
        The figures for every two views.
    """

    verdict: str
    explanation: str
    sufficiency: list[Estimate]
    pairs: list[ViewPair]

    def __str__(self) -> str:
        views = [f"View {i}: balanced accuracy {score}" for i, score in enumerate(self.sufficiency)]
        head = f"{self.verdict.capitalize()}. {self.explanation}"
        return "\n".join([head, *views, *map(str, self.pairs)])


def judge(sufficiency: list[Estimate], pairs: list[ViewPair], class_sizes: Ints) -> tuple[str, str]:
    """Give a verdict only if it holds at both ends of every interval that it rests on."""
    bar = (1 + _USEFUL * (len(class_sizes) - 1)) / len(class_sizes)
    sufficiency = [score.narrowed(_ACCURACY_LEEWAY) for score in sufficiency]
    pairs = [replace(p, dependence=p.dependence.narrowed(_DEPENDENCE_LEEWAY)) for p in pairs]
    may_serve = [pair for pair in pairs if min(sufficiency[i].high for i in pair.views) > bar]
    may_work = [pair for pair in may_serve if pair.dependence.low < _DEPENDENT]
    serve = [pair for pair in may_work if min(sufficiency[i].low for i in pair.views) > bar]
    if work := [pair for pair in serve if pair.dependence.high < _DEPENDENT]:
        first, second = min(work, key=lambda pair: pair.dependence.value).views
        return "promising", (
            f"Views {first} and {second} each tell the classes apart, and find different rows "
            "hard, so each has something to teach the other."
        )
    if not may_serve and class_sizes.min() >= _LABELS_TO_REJECT:
        weak = ", ".join(f"view {i}" for i, score in enumerate(sufficiency) if score.high <= bar)
        return "unpromising", (
            f"Co-training needs two views that each predict the class, and with these labels "
            f"these fall short of an accuracy of {bar:.2f}: {weak}. Try a one-view method."
        )
    if may_serve and not may_work:
        return "unpromising", (
            "The useful views find the same rows hard, so they have little to teach each other. "
            "Co-training may still gain what self-training would; try a one-view method."
        )
    doubt = "the views are independent enough" if serve else "two views each predict the class"
    return "too few labels", f"The labels cannot tell whether {doubt}. Label more rows."
