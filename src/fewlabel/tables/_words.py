"""Free text as weighted words."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import polars as pl
import scipy.sparse as sp
from sklearn.preprocessing import normalize

from ..core import Floats, Matrix
from ._cells import sample, tidy_or_missing

# Scripts that put no spaces between words: their characters and pairs of characters stand in.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"

_TOKEN = rf"[\p{{L}}\p{{M}}--{UNSPACED}]+|\d+|{UNSPACED}|[\p{{Sc}}\p{{So}}]"
_STEM = 4
_MAX_WORDS = 50_000
_FITTED_TEXTS = 200_000
_FEW_TEXTS = 50
_BLOCK = 5_000


@dataclass
class WordCoder:
    """Sublinear tf-idf, with each text scaled to unit length."""

    kind: ClassVar[str] = "words"
    words: list[str]
    idf: Floats

    @classmethod
    def learn(cls, cells: pl.Series) -> Self:
        """Keep the commonest words that some texts share and others lack."""
        cells = sample(cells, _FITTED_TEXTS)
        found = pl.concat(
            _tokens(block).list.unique().explode().drop_nulls().alias("word").value_counts()
            for block in _blocks(cells)
        )
        counts = found.group_by("word").sum()
        least = 2 if len(cells) > _FEW_TEXTS else 1
        counts = counts.filter(pl.col("count").is_between(least, len(cells) - 1))
        counts = counts.sort("count", "word", descending=[True, False]).head(_MAX_WORDS)
        idf = 1 + np.log((1 + len(cells)) / (1 + counts["count"].to_numpy()))
        return cls(counts["word"].to_list(), idf.astype(np.float32))

    def names(self) -> list[str]:
        return self.words

    def encode(self, cells: pl.Series) -> Matrix:
        vocabulary = pl.Enum(self.words)
        X = sp.vstack([self._count(block, vocabulary) for block in _blocks(cells)], format="csr")
        X.data = (1 + np.log(X.data)) * self.idf[X.indices]
        return normalize(X, copy=False)

    def _count(self, cells: pl.Series, vocabulary: pl.Enum) -> Matrix:
        tokens = pl.DataFrame({"word": _tokens(cells)}).with_row_index().explode("word")
        known = tokens.cast({"word": vocabulary}, strict=False).drop_nulls()
        places = known["index"].to_numpy(), known["word"].to_physical().to_numpy()
        ones = np.ones(len(known), dtype=np.float32)
        return sp.csr_matrix((ones, places), shape=(len(cells), len(self.words)))


def _blocks(cells: pl.Series) -> list[pl.Series]:
    return [cells.slice(start, _BLOCK) for start in range(0, len(cells), _BLOCK)]


def _tokens(cells: pl.Series) -> pl.Series:
    """Words and numbers; their stems ("deli*"); and the lengths of long numbers ("#####")."""
    text = tidy_or_missing(cells).fill_null("")
    words = text.str.extract_all(_TOKEN)
    # A few labeled texts seldom hold the very form of a word, or the very number, that others do.
    word = pl.element()
    stems = words.list.eval(word.filter(word.str.len_chars() >= _STEM).str.slice(0, _STEM) + "*")
    shapes = text.str.extract_all(r"\d{3,}").list.eval(word.str.replace_all(r"\d", "#"))
    tokens = words.list.concat([stems, shapes])
    if text.str.contains(UNSPACED).any():
        # Matches cannot overlap, so every other pair comes from runs less their first character.
        shifted = text.str.replace_all(f"{UNSPACED}({UNSPACED}*)", " ${1}")
        tokens = tokens.list.concat((text + " " + shifted).str.extract_all(UNSPACED + "{2}"))
    return tokens
