"""Raw tables as matrices."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted

from ..core import Ints, Matrix, StrOptions, Table, find_unlabeled, is_frame
from ._embedding import EmbeddingCoder
from ._frames import is_list_of_texts, to_polars
from ._kinds import IDENTIFIER, Coder, Column, interpret, learn_coder, reason_to_leave_out
from ._sheet import listed

_KINDS = ("number", "category", "date", "text")


class LeftOutWarning(UserWarning):
    """Some columns are not learned from."""


@dataclass
class Block:
    """The output columns that one input column became.

    Attributes
    ----------
    column : str
        The name of the input column.
    start, stop : int
        The output columns, as in a slice.
    coder : object
        What turns cells into those columns.
    """

    column: str
    start: int
    stop: int
    coder: Coder

    @property
    def kind(self) -> str:
        """One of "number", "category", "date", "words" and "embedding"."""
        return self.coder.kind

    @property
    def span(self) -> slice:
        """The output columns."""
        return slice(self.start, self.stop)


class TableEncoder(TransformerMixin, BaseEstimator):
    """Turn a table of numbers, categories, dates, free text and missing cells into a matrix.

    A missing number becomes the median, with a flag if 1% or more are missing. A category becomes
    one column for each common value, whatever its letter case; a rare or unseen value is all
    zeros. A date becomes its place in time, and in the year, week and day. Text becomes sublinear
    tf-idf at unit length, of words, numbers and their first four letters, or of characters and
    their pairs in scripts without spaces. Numbers and dates written as text are read as such.

    Empty, constant and identifier columns are left out with a warning, and so is a column that is
    filled on the labeled rows only, since it may give their labels away.

    The output is float32: a CSR matrix if there is free text, and an array otherwise.

    Parameters
    ----------
    kinds : dict, default=None
        "number", "category", "date" or "text" by column name, where the guess is wrong. Such a
        column is never taken for an identifier.
    scale : "auto" or bool, default="auto"
        Whether numbers are shifted to start at 0 and divided by two standard deviations, so that
        they weigh about as much as a category or a text. "auto" does so unless the table has only
        numbers, whose units may then mean something.
    embedding : str or path, default=None
        A sentence model in ONNX form, which adds its vectors beside the words of each text
        column: a folder, or a name on the Hugging Face hub such as "Xenova/all-MiniLM-L6-v2",
        which is then downloaded. It needs the ``text`` extra.
    verbose : bool, default=False
        Whether to show progress while embedding.

    Attributes
    ----------
    blocks_ : list of Block
        In output order, each with the input ``column``, its ``kind`` ("number", "category",
        "date", "words" or "embedding") and the ``span`` of output columns.
    left_out_ : dict
        The reason for each column that is not used, by name.
    columns_ : list of str
        The names of all input columns; "x0", "x1" and so on if they had none.
    n_features_in_ : int
        The number of input columns.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X was a frame.

    Examples
    --------
    >>> import polars as pl
    >>> table = pl.DataFrame({"age": [20, None, 60], "town": ["Oslo", "Rome", "oslo "]})
    >>> encoder = TableEncoder().fit(table)
    >>> encoder.get_feature_names_out().tolist()
    ['age', 'age: missing', 'town: rome']
    >>> encoder.transform(table).tolist()
    [[0.0, 0.0, 0.0], [0.5, 1.0, 1.0], [1.0, 0.0, 0.0]]
    >>> encoder.output_columns(["town"]).tolist()
    [2]
    """

    _parameter_constraints: dict[str, list[Any]] = {
        "kinds": [dict, None],
        "scale": [StrOptions({"auto"}), "boolean"],
        "embedding": [str, os.PathLike, None],
        "verbose": ["verbose"],
    }

    def __init__(
        self,
        kinds: dict[str, str] | None = None,
        *,
        scale: str | bool = "auto",
        embedding: str | os.PathLike[str] | None = None,
        verbose: bool = False,
    ) -> None:
        self.kinds = kinds
        self.scale = scale
        self.embedding = embedding
        self.verbose = verbose

    def fit(self, X: Table, y: Any = None) -> Self:
        """Decide what each column is, and how to encode it.

        Parameters
        ----------
        X : frame, array-like of shape (n_samples, n_features) or list of texts
            The table.
        y : array-like of shape (n_samples,), default=None
            Labels and blanks. Only which rows are blank is used, never the classes.

        Returns
        -------
        self
            The fitted encoder.
        """
        self._validate_params()
        frame = to_polars(X)
        if len(frame) < 2 or not frame.width:
            raise ValueError(
                f"A table needs a column and two rows, and has n_samples={len(frame)}."
            )
        kinds = {"x0": "text"} if is_list_of_texts(X, frame) else {}
        kinds |= self._checked_kinds(frame.columns)
        unlabeled = _blank_rows(frame, y)
        columns, left_out = [], {}
        for cells in frame:
            column = interpret(cells, kinds.get(cells.name))
            if reason := reason_to_leave_out(column, unlabeled):
                left_out[cells.name] = reason
            else:
                columns.append(column)
        blocks = self._learn_blocks(columns)
        used = {block.column for block in blocks}
        left_out |= {column.name: IDENTIFIER for column in columns if column.name not in used}
        if not blocks:
            raise ValueError(f"No column is left to learn from: {describe_left_out(left_out)}.")
        if left_out:
            warnings.warn(f"Left out: {describe_left_out(left_out)}.", LeftOutWarning, stacklevel=2)
        self.blocks_, self.left_out_ = blocks, left_out
        self.columns_, self.n_features_in_ = frame.columns, frame.width
        if is_frame(X):
            self.feature_names_in_ = np.array(frame.columns, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def transform(self, X: Table) -> Matrix:
        """Encode a table.

        Parameters
        ----------
        X : frame, array-like of shape (n_samples, n_features) or list of texts
            A frame's columns are matched by name, and any others are ignored.

        Returns
        -------
        ndarray or CSR matrix of shape (n_samples, n_features_out)
            Finite float32 values.
        """
        check_is_fitted(self, "blocks_")
        frame = self._match_columns(X)
        shape = len(frame), self.blocks_[-1].stop
        is_sparse = any(block.kind == "words" for block in self.blocks_)
        if frame.is_empty():
            return (sp.csr_matrix if is_sparse else np.zeros)(shape, dtype=np.float32)
        parts = (block.coder.encode(frame[block.column]) for block in self.blocks_)
        if is_sparse:
            return sp.hstack([sp.csr_matrix(part, dtype=np.float32) for part in parts], "csr")
        encoded = np.empty(shape, dtype=np.float32, order="F")  # filled a column at a time
        for block, part in zip(self.blocks_, parts, strict=True):
            encoded[:, block.span] = part
        return np.ascontiguousarray(encoded)

    def output_columns(
        self, columns: Iterable[str] | None = None, kinds: Iterable[str] | None = None
    ) -> Ints:
        """Find the output columns that came from some input columns, or are of some kinds.

        Parameters
        ----------
        columns : list of str, default=None
            Names of input columns; all by default. One that was left out has no output.
        kinds : list of str, default=None
            Out of "number", "category", "date", "words" and "embedding"; all by default.

        Returns
        -------
        ndarray of int
            Positions in the output, in rising order.
        """
        check_is_fitted(self, "blocks_")
        names = self.columns_ if columns is None else _as_list(columns)
        _require_columns(names, self.columns_, "The table had no column")
        wanted = set(names)
        chosen = np.zeros(self.blocks_[-1].stop, dtype=bool)
        for block in self.blocks_:
            is_of_kind = kinds is None or block.kind in _as_list(kinds)
            chosen[block.span] = is_of_kind and block.column in wanted
        return np.flatnonzero(chosen)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """Name the output columns, as in "age", "town: rome" and "message: free".

        Parameters
        ----------
        input_features : array-like of str, default=None
            Names for the input columns, in place of ``columns_``.

        Returns
        -------
        ndarray of str
            One name for each output column.
        """
        check_is_fitted(self, "blocks_")
        given = self.columns_ if input_features is None else input_features
        renamed = dict(zip(self.columns_, given, strict=True))
        names = [
            f"{renamed[block.column]}: {part}" if part else renamed[block.column]
            for block in self.blocks_
            for part in block.coder.names()
        ]
        return np.array(names, dtype=object)

    def _checked_kinds(self, names: list[str]) -> dict[str, str]:
        kinds = self.kinds or {}
        _require_columns(kinds, names, "kinds names a column that the table lacks:")
        if unknown := [kind for kind in kinds.values() if kind not in _KINDS]:
            raise ValueError(f"kinds holds {unknown[0]!r}. Choose among {', '.join(_KINDS)}.")
        return kinds

    def _learn_blocks(self, columns: list[Column]) -> list[Block]:
        is_mixed = any(column.kind != "number" for column in columns)
        rescale = is_mixed if self.scale == "auto" else bool(self.scale)
        blocks: list[Block] = []
        for column in columns:
            coders = [learn_coder(column, rescale)]
            if not coders[0].names():  # no value or word comes often enough to learn from
                continue
            if column.kind == "text" and self.embedding is not None:
                coders.append(EmbeddingCoder.learn(os.fspath(self.embedding), bool(self.verbose)))
            for coder in coders:
                start = blocks[-1].stop if blocks else 0
                blocks.append(Block(column.name, start, start + len(coder.names()), coder))
        return blocks

    def _match_columns(self, X: Table) -> pl.DataFrame:
        frame = to_polars(X)
        has_names = is_frame(X) or frame.columns[:1] != ["x0"]
        if has_names and (hasattr(self, "feature_names_in_") or self.columns_[0] != "x0"):
            needed = dict.fromkeys(block.column for block in self.blocks_)
            _require_columns(needed, frame.columns, "The model needs columns that the table lacks:")
            return frame
        if frame.width != self.n_features_in_:
            raise ValueError(
                f"X has {frame.width} features, but TableEncoder is expecting "
                f"{self.n_features_in_} features as input."
            )
        return frame.rename(dict(zip(frame.columns, self.columns_, strict=True)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def describe_left_out(left_out: dict[str, str]) -> str:
    """List columns by their reason, as in "'a', 'b' (empty); 'id' (an identifier)"."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in left_out.items():
        by_reason.setdefault(reason, []).append(name)
    return "; ".join(f"{listed(names)} ({reason})" for reason, names in by_reason.items())


def _as_list(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


def _require_columns(needed: Iterable[str], present: list[str], complaint: str) -> None:
    known = set(present)
    if missing := [name for name in needed if name not in known]:
        raise ValueError(f"{complaint} {listed(missing, 30)}. It has {listed(present)}.")


def _blank_rows(frame: pl.DataFrame, y: Any) -> pl.Series | None:
    if y is None:
        return None
    try:
        unlabeled = find_unlabeled(y)
    except ValueError:  # whether y can be learned from is for the estimator to say
        return None
    check_consistent_length(frame, unlabeled)
    return pl.Series(unlabeled)
