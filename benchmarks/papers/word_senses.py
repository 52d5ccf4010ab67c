"""Yarowsky's bootstrapping on the senses of "line" and "interest"."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.data import Task, hide_labels
from benchmarks.markdown import print_header, print_row
from benchmarks.papers.text_views import SPLITS, summarize
from fewlabel import Yarowsky

LABELS_A_SENSE = 10
WINDOW = 10
METHODS = {
    "Decision list on the start alone": {"max_iter": 0},
    "Yarowsky, defaults": {},
    "Yarowsky, paper's procedure": {"threshold": 0.95, "unlabeled_weight": 1, "max_iter": 100},
}

# Written from the senses' definitions before any run. "_" is the ambiguous word, and a word
# without it may stand anywhere in the window.
SEEDS = {
    "line": {
        "cord": ["rope", "fishing"],
        "division": ["_ between", "fine _"],
        "formation": ["waiting", "long _"],
        "phone": ["telephone", "phone"],
        "product": ["product _", "products"],
        "text": ["speech", "read"],
    },
    "interest": {
        "interest_1": ["expressed", "investor _"],  # readiness to give attention
        "interest_2": ["great _"],  # the quality of causing attention
        "interest_3": ["pursue", "other _"],  # a pursuit
        "interest_4": ["best _", "public _"],  # advantage
        "interest_5": ["% _", "controlling _"],  # a share in a company
        "interest_6": ["_ rate", "_ rates"],  # money paid for the use of money
    },
}


def collocations(row: dict[str, Any]) -> list[str]:
    """The paper's kinds: a word in the window, a word on either side, and pairs of those."""
    words, at = row["text"].lower().split(), row["target_index"]
    near = words[max(at - WINDOW, 0) : at] + words[at + 1 : at + 1 + WINDOW]
    padded = ["", "", *words[:at], "_", *words[at + 1 :], "", ""]
    spans = [(1, 3), (2, 4), (0, 3), (1, 4), (2, 5)]
    return near + [" ".join(padded[at + start : at + stop]) for start, stop in spans]


def read(data: Path, word: str) -> tuple[Any, np.ndarray, np.ndarray]:
    """The collocations of each use of a word, their names, and the true senses."""
    frame = pl.read_parquet(data / "papers" / f"wsd_{word}.parquet")
    vectorizer = CountVectorizer(analyzer=collocations, binary=True)
    X = vectorizer.fit_transform(frame.iter_rows(named=True))
    return X, vectorizer.get_feature_names_out(), frame["label"].to_numpy()


def from_seeds(word: str, X: Any, names: np.ndarray, senses: np.ndarray) -> list[float]:
    """The error of each method on all uses, given the seed collocations and no label."""
    seeds = {seed: sense for sense, listed in SEEDS[word].items() for seed in listed}
    models = (Yarowsky(seeds, **parameters) for parameters in METHODS.values())
    return [np.mean(m.fit(X, feature_names=names).transduction_ != senses) for m in models]


def from_labels(X: Any, senses: np.ndarray, split: int) -> list[float]:
    """The error of each method on the unlabeled uses, given a few random labels."""
    truth = np.unique(senses, return_inverse=True)[1]
    task = Task("senses", X, hide_labels(truth, LABELS_A_SENSE * (truth.max() + 1), split), truth)
    return [task.error(Yarowsky(**p).fit_predict(X, task.y)) for p in METHODS.values()]


def main(data: Path) -> None:
    """Print the errors, in percent, as a Markdown table."""
    print_header("Word", "Start", "Commonest sense", *METHODS)
    for word in SEEDS:
        X, names, senses = read(data, word)
        guess = 100 * (1 - np.unique(senses, return_counts=True)[1].max() / len(senses))
        seeded = [f"{100 * error:.1f}" for error in from_seeds(word, X, names, senses)]
        errors = 100 * np.array([from_labels(X, senses, split) for split in range(SPLITS)])
        labeled = list(map(summarize, errors.T))
        for start, cells in [
            (f"{sum(map(len, SEEDS[word].values()))} seed collocations", seeded),
            (f"{LABELS_A_SENSE * len(SEEDS[word])} random labels", labeled),
        ]:
            print_row(word, start, f"{guess:.1f}", *cells)
