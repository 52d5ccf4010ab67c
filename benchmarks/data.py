"""Inputs for the benchmarks: stored sets, synthetic ones, and the hiding of their labels."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp
from sklearn.preprocessing import normalize

BUDGETS = (5, 10, 20)
SIZES = {"small": 500, "middling": 10_000, "large": 100_000}


@dataclass(frozen=True)
class Task:
    """All rows, their labels with -1 for a hidden one, and the true labels."""

    name: str
    X: Any
    y: np.ndarray
    truth: np.ndarray
    budget: int = 0
    draw: int = 0

    @property
    def labeled(self) -> np.ndarray:
        return np.flatnonzero(self.y != -1)

    @property
    def hidden(self) -> np.ndarray:
        return np.flatnonzero(self.y == -1)

    @property
    def halves(self) -> list[slice]:
        """The columns as two views."""
        width = self.X.shape[1]
        return [slice(0, width // 2), slice(width // 2, width)]

    def error(self, predicted: np.ndarray) -> float:
        """The share of hidden labels that are wrong, given a prediction for every row."""
        return float(np.mean((np.asarray(predicted) != self.truth)[self.hidden]))


def load(path: Path) -> tuple[Any, np.ndarray]:
    """Read a matrix from .npz or a polars frame from .parquet, and classes numbered from 0."""
    if path.suffix == ".parquet":
        frame = pl.read_parquet(path)
        return frame.drop("label"), np.unique(frame["label"].to_numpy(), return_inverse=True)[1]
    with np.load(path) as stored:
        if "X" in stored:
            return stored["X"], stored["y"]
        arrays = tuple(stored[f"X_{part}"] for part in ("data", "indices", "indptr"))
        return sp.csr_matrix(arrays, shape=stored["X_shape"]), stored["y"]


def keep_labels(truth: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Hide every label but those of ``rows``."""
    return np.where(np.isin(np.arange(len(truth)), rows), truth, -1)


def hide_labels(truth: np.ndarray, n_labeled: int, seed: int) -> np.ndarray:
    """Keep ``n_labeled`` random labels, two of each class among them.

    With one seed, the labels of a smaller budget are part of a larger one's.
    """
    shuffled = np.random.default_rng(seed).permutation(len(truth))
    can_wait = np.ones(len(truth), dtype=bool)
    for label in np.unique(truth):
        can_wait[np.flatnonzero(truth[shuffled] == label)[:2]] = False
    return keep_labels(truth, shuffled[np.argsort(can_wait, kind="stable")[:n_labeled]])


def tasks(folder: Path, budgets: Iterable[int] = BUDGETS, draws: int = 3) -> Iterator[Task]:
    """The scorecard's tasks: each set of a folder, at each budget of labels a class."""
    paths = sorted(folder.glob("*.npz"))
    if not paths:
        raise FileNotFoundError(f"{folder} holds no .npz files.")
    for path in paths:
        X, truth = load(path)
        for draw in range(draws):
            seed = zlib.crc32(f"{path.stem}/{draw}".encode())
            for budget in budgets:
                y = hide_labels(truth, budget * len(np.unique(truth)), seed)
                yield Task(path.stem, X, y, truth, budget, draw)


def official_tasks(path: Path, n_labeled: int) -> Iterator[Task]:
    """The splits that a set's authors published."""
    X, truth = load(path)
    with np.load(path) as stored:
        splits = stored[f"splits_{n_labeled}"]
    for draw, rows in enumerate(splits):
        yield Task(path.stem, X, keep_labels(truth, rows), truth, draw=draw)


def synthetic(kind: str, n_rows: int, n_classes: int = 4, seed: int = 0) -> Task:
    """Fresh rows of a kind in ``KINDS``, with 1% of them labeled, and at least 10 a class.

    One seed gives the same classes at every size, and either half of the columns is a view.
    """
    truth = np.random.default_rng([seed, 1]).integers(n_classes, size=n_rows)
    X = KINDS[kind](truth, n_classes, np.random.default_rng(seed))
    y = hide_labels(truth, max(10 * n_classes, n_rows // 100), seed)
    return Task(kind, X, y, truth)


def _dense(truth: np.ndarray, n_classes: int, rng: np.random.Generator) -> np.ndarray:
    """32 columns: two overlapping clusters a class, in 8 hidden dimensions for each view."""
    centers = 0.7 * (rng.normal(size=(n_classes, 1, 16)) + rng.normal(size=(n_classes, 2, 16)) / 2)
    mixing = np.kron(np.eye(2), rng.normal(size=(8, 16)) / np.sqrt(8))
    hidden = centers[truth, rng.integers(2, size=len(truth))] + rng.normal(size=(len(truth), 16))
    return hidden @ mixing + 0.2 * rng.normal(size=(len(truth), 32))


def _wide(truth: np.ndarray, n_classes: int, rng: np.random.Generator) -> np.ndarray:
    """1,000 columns of noise, with the class means apart in every 25th."""
    means = 0.6 * rng.normal(size=(n_classes, 40))
    X = rng.standard_normal((len(truth), 1000), dtype=np.float32)
    X[:, ::25] += means[truth]
    return X


def _counts(truth: np.ndarray, n_classes: int, rng: np.random.Generator) -> sp.csr_matrix:
    """Texts of 50 words out of 10,000, by Zipf's law, which each class bends its own way."""
    n_words, length = 10_000, 50
    rates = rng.lognormal(sigma=0.7, size=(n_classes, n_words)) / (10 + rng.permutation(n_words))
    words = np.empty((len(truth), length), dtype=np.int32)
    for label, rate in enumerate(rates):
        rows = truth == label
        words[rows] = rng.choice(n_words, size=(rows.sum(), length), p=rate / rate.sum())
    starts = np.arange(0, words.size + 1, length, dtype=np.int32)
    X = sp.csr_matrix((np.ones(words.size), words.ravel(), starts), shape=(len(truth), n_words))
    X.sum_duplicates()
    return X


def _sparse(truth: np.ndarray, n_classes: int, rng: np.random.Generator) -> sp.csr_matrix:
    """The same texts, each of unit length."""
    return normalize(_counts(truth, n_classes, rng))


KINDS = {"dense": _dense, "wide": _wide, "counts": _counts, "sparse": _sparse}
