"""What the default learners see: columns freed of their units, by all rows and no label."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from ..core import Floats, Matrix, Table, check_matrix, column_scales, is_frame, scale_columns

_FEW_TEXTS = 50
_FEWEST_WORDS = 500
_HIGHEST_WORD_DENSITY = 0.1


@dataclass
class Standardizing:
    """Columns in units of their spread, and centered unless they were sparse in the fit."""

    center: Floats
    scales: Floats

    def apply(self, X: Table) -> Matrix:
        X = _as_matrix(X)
        if sp.issparse(X):
            if not self.center.any():
                return scale_columns(X, self.scales)
            X = X.toarray()  # the learner was fitted on dense, centered rows
        X = X - self.center.astype(X.dtype)
        X /= self.scales.astype(X.dtype)
        return X


@dataclass
class WordWeighting:
    """The words present in a row, the rare ones counting more, at unit length."""

    rarity: Floats
    vocabulary: list[str] | None

    def apply(self, X: Table) -> Matrix:
        if self.vocabulary is not None:
            X = _word_counter(self.vocabulary).transform(X)
        X = sp.csr_array(_as_matrix(X))
        weights = (X.data > 0) * self.rarity[X.indices]
        return normalize(sp.csr_array((weights, X.indices, X.indptr), shape=X.shape), copy=False)


Encoding: TypeAlias = Standardizing | WordWeighting


def choose_encoding(X: Table) -> Encoding:
    """Weigh words for texts and for wide, non-negative rows that are nearly all zeros."""
    vocabulary = None
    if isinstance(X, list):
        X, vocabulary = _count_shared_words(X)
    X = _as_matrix(X)
    n, width = X.shape
    if vocabulary or (width >= _FEWEST_WORDS and X.min() >= 0):
        rows_with = np.asarray((X > 0).sum(axis=0)).ravel()
        if vocabulary or rows_with.mean() < _HIGHEST_WORD_DENSITY * n:
            return WordWeighting(1 + np.log((1 + n) / (1 + rows_with)), vocabulary)
    center = np.zeros(width) if sp.issparse(X) else X.mean(axis=0, dtype=np.float64)
    return Standardizing(center, column_scales(X))


def _count_shared_words(texts: list[str]) -> tuple[Matrix, list[str]]:
    """Among many texts, a word of just one carries no label to another, and dilutes the rest."""
    counter = _word_counter(None)
    counts = counter.fit_transform(texts)
    rows_with = counts.getnnz(axis=0)
    kept = rows_with >= min(2 if len(texts) > _FEW_TEXTS else 1, rows_with.max())
    return counts[:, kept], counter.get_feature_names_out()[kept].tolist()


def _word_counter(vocabulary: list[str] | None) -> CountVectorizer:
    # Digits apart from letters: "cs501" then shares a word with "cs211".
    return CountVectorizer(token_pattern=r"[^\W\d_]+|\d", vocabulary=vocabulary, dtype=np.float64)


def _as_matrix(X: Table) -> Matrix:
    is_checked = not is_frame(X) and X.dtype in (np.float32, np.float64)
    return X if is_checked else check_matrix(BaseEstimator(), X, reset=True)
