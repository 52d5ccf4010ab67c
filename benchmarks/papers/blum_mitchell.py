"""Blum and Mitchell (1998): course pages, by their own words and by those of links to them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from sklearn.naive_bayes import MultinomialNB

from benchmarks.papers.text_views import SPLITS, Split, count_words, make_split, print_table
from fewlabel import CoTraining

ROUNDS = 30
CLASSIFIERS = ("page", "links", "combined")
PUBLISHED = {"Supervised": (12.9, 12.4, 11.1), "Co-trained": (6.2, 11.6, 5.0)}


def webkb_splits(data: Path) -> Iterator[Split]:
    """263 test pages; of the other 788, 9 that are not course pages and 3 that are have labels."""
    pages = pl.read_parquet(data / "papers" / "webkb_course.parquet")
    views = [count_words(pages[column]) for column in ("page", "links")]
    truth = (pages["label"] == "course").to_numpy().astype(int)
    return (make_split(views, truth, 788, (9, 3), seed, least_rows=10) for seed in range(SPLITS))


def errors_after(split: Split, rounds: int) -> list[float]:
    """The test error of each view's classifier and of both together."""
    model = CoTraining(
        MultinomialNB(),
        views=split.views,
        per_class={0: 3, 1: 1},
        pool_size=75,
        max_iter=rounds,
        random_state=split.seed,
    ).fit(split.X, split.y)
    by_view = 100 * np.mean(model.predict_views(split.X_test) != split.y_test, axis=1)
    return [*by_view, split.error(model)]


def draw(rounds: range, errors: np.ndarray, path: Path) -> None:
    """Plot the mean error by round, with the published end points."""
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, curve, *ends in zip(CLASSIFIERS, errors.T, *PUBLISHED.values(), strict=True):
        (line,) = axes.plot(rounds, curve, label=name)
        axes.plot([0, ROUNDS], ends, "o", color=line.get_color(), fillstyle="none")
    axes.plot([], "o", color="gray", fillstyle="none", label="published")
    axes.set(xlabel="Round of co-training", ylabel="Test error %", ylim=(0, None))
    axes.set_title(f"WebKB course pages, 12 labels, mean of {SPLITS} splits")
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main(data: Path, plot: Path) -> None:
    """Print the paper's table, and save the plot of error by round."""
    rounds = range(0, ROUNDS + 1, 3)
    errors = np.array([[errors_after(split, n) for n in rounds] for split in webkb_splits(data)])
    names = [f"{stage}, {name}" for stage in PUBLISHED for name in CLASSIFIERS]
    ours = np.hstack([errors[:, 0], errors[:, -1]]).T
    published = np.ravel(list(PUBLISHED.values()))
    print_table(dict(zip(names, ours, strict=True)), dict(zip(names, published, strict=True)))
    draw(rounds, errors.mean(axis=0), plot)
    print(f"\nThe error by round is plotted in {plot}.")
