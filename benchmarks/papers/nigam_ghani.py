"""Nigam and Ghani (2000): co-training beside EM, on real views and on independent ones."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.naive_bayes import MultinomialNB

from benchmarks.papers.blum_mitchell import webkb_splits
from benchmarks.papers.text_views import SPLITS, Split, count_words, make_split, print_table
from fewlabel import CoEM, CoTraining, NaiveBayesEM, SelfTraining
from fewlabel.views import feature_relevance

# By view, the newsgroup of each class.
GROUPS = (
    ("comp.sys.ibm.pc.hardware", "comp.os.ms-windows.misc"),
    ("talk.politics.guns", "talk.politics.misc"),
)
WORDS_A_VIEW = 2000
PUBLISHED_ROWS = ("Naive Bayes, all labels", "Naive Bayes, few labels", "EM", "Co-training")


def news_splits(data: Path, damped: bool) -> Iterator[Split]:
    """Rows of two posts that share nothing but the class: 6 labeled, 1,000 not, the rest test."""
    news = pl.read_parquet(data / "papers" / "news20.parquet")
    views = [_posts(news, groups) for groups in GROUPS]
    sizes = np.min([np.bincount(labels) for _, labels in views], axis=0)
    truth = np.repeat([0, 1], sizes)
    for seed in range(SPLITS):
        rng = np.random.default_rng([seed, 1])
        paired = []
        for counts, labels in views:
            rows = [rng.permutation(np.flatnonzero(labels == c))[: sizes[c]] for c in (0, 1)]
            paired.append(counts[np.concatenate(rows)])
        yield make_split(paired, truth, 1006, (3, 3), seed, damped=damped)


def _posts(news: pl.DataFrame, groups: tuple[str, str]):
    """Counts of the most telling words. As in the paper, all the labels choose them."""
    posts = news.filter(pl.col("label").is_in(groups))
    labels = (posts["label"] == groups[1]).to_numpy().astype(int)
    counts = count_words(posts["body"], stop_words="english")
    relevance = feature_relevance(counts > 0, labels)
    return counts[:, np.sort(np.argsort(-relevance, kind="stable")[:WORDS_A_VIEW])], labels


def errors(split: Split, per_class: dict[int, int]) -> dict[str, float]:
    """Each method's test error. Co-training and self-training go on until no row is left."""
    bayes, known, seed = MultinomialNB(), split.y != -1, split.seed
    to_the_end = {"per_class": per_class, "max_iter": None, "random_state": seed}
    models = {
        "EM": NaiveBayesEM(
            unlabeled_weight=1, class_shares="free", alpha=1, length=None, n_bins=None
        ),
        "Co-training": CoTraining(bayes, split.views, **to_the_end),
        "Co-EM": CoEM(bayes, split.views, safeguard=False),
        "Self-training": SelfTraining(bayes, **to_the_end),
        "Co-training, random split": CoTraining(bayes, "random", **to_the_end),
        "Co-training, default schedule": CoTraining(bayes, split.views, random_state=seed),
        "Co-training, all defaults": CoTraining(views=split.views, random_state=seed),
    }
    return {
        "Naive Bayes, all labels": split.error(bayes.fit(split.X, split.truth)),
        "Naive Bayes, few labels": split.error(bayes.fit(split.X[known], split.y[known])),
        **{name: split.error(model.fit(split.X, split.y)) for name, model in models.items()},
    }


def report(splits: Iterable[Split], per_class: dict[int, int], published: Iterable[float]) -> None:
    """Print one of the paper's tables."""
    results = [errors(split, per_class) for split in splits]
    by_method = {name: [result[name] for result in results] for name in results[0]}
    print_table(by_method, dict(zip(PUBLISHED_ROWS, published, strict=True)))


def main(data: Path) -> None:
    """Print the tables for WebKB and for News 2x2."""
    print("\nWebKB course")
    report(webkb_splits(data), {0: 3, 1: 1}, (3.3, 13.0, 4.3, 5.4))
    # A post repeats its own words, which naive Bayes mistakes for fresh evidence.
    for title, damped in (("plain counts", False), ("damped counts", True)):
        print(f"\nNews 2x2, {title}")
        report(news_splits(data, damped), {0: 1, 1: 1}, (3.9, 34.0, 8.9, 3.7))
