"""What the experiments on two views of text share: words, splits and tables."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from benchmarks.markdown import print_header, print_row

SPLITS = 20


class Split(NamedTuple):
    """Training rows with -1 for a hidden label, test rows, and the columns of the two views."""

    X: sp.csr_matrix
    y: np.ndarray
    truth: np.ndarray
    X_test: sp.csr_matrix
    y_test: np.ndarray
    views: list[slice]
    seed: int

    def error(self, model) -> float:
        """The test error of a fitted model, in percent."""
        return 100 * np.mean(model.predict(self.X_test) != self.y_test)


def count_words(texts: Iterable[str], stop_words: str | None = None) -> sp.csr_matrix:
    """Runs of letters, and of digits by their length alone: "CS501" is "cs" and "000"."""
    shapes = (re.sub(r"\d", "0", text) for text in texts)
    return CountVectorizer(token_pattern="[a-z]+|0+", stop_words=stop_words).fit_transform(shapes)


def make_split(
    views: Sequence[sp.csr_matrix],
    truth: np.ndarray,
    n_train: int,
    labels_by_class: Sequence[int],
    seed: int,
    least_rows: int = 1,
    damped: bool = False,
) -> Split:
    """Draw a split, keep the words of ``least_rows`` training rows, and even out the lengths."""
    train, test = np.split(np.random.default_rng(seed).permutation(len(truth)), [n_train])
    y = np.full(n_train, -1)
    for label, size in enumerate(labels_by_class):
        y[np.flatnonzero(truth[train] == label)[:size]] = label
    kept = [counts[:, counts[train].getnnz(axis=0) >= least_rows] for counts in views]
    X = sp.hstack([_even_out(part, train, damped) for part in kept], "csr")
    border = kept[0].shape[1]
    columns = [slice(0, border), slice(border, None)]
    return Split(X[train], y, truth[train], X[test], truth[test], columns, seed)


def _even_out(counts: sp.csr_matrix, train: np.ndarray, damped: bool) -> sp.csr_matrix:
    """One length for all rows; if ``damped``, the Euclidean length of 1 + log(count)."""
    counts = counts.astype(float)
    if damped:
        counts.data = 1 + np.log(counts.data)
    even = normalize(counts, "l2" if damped else "l1")
    return even * (counts[train].sum() / even[train].sum())


def print_table(errors: dict[str, Sequence[float]], published: dict[str, float]) -> None:
    """Each method's mean error over the splits, with its standard error."""
    print_header("Error %", "Published", "Ours", "Median")
    for name, values in errors.items():
        print_row(name, str(published.get(name, "")), summarize(values), f"{np.median(values):.1f}")


def summarize(values: Sequence[float]) -> str:
    """The mean and its standard error."""
    return f"{np.mean(values):.1f} ± {np.std(values, ddof=1) / np.sqrt(len(values)):.1f}"
