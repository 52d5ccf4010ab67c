"""Which columns the model leans on, and what is typical of each class."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from ..auto import AssessedClassifier
from ..core import Floats, Ints, Matrix, Table, column_scales, take_rows
from ..geometry import row_blocks, sample_rows
from ..tables import to_polars
from ._sample import Sample

_MOST_SHUFFLED, _FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 30, 20, 200, 2**22
_MOST_TRAITS, _LEAST_USES = 3, 3
# A trait sets a class this many standard deviations from the rest, and is this sure not to be luck.
_LEAST_GAP, _LEAST_Z = 0.3, 3.0


class Influence(NamedTuple):
    """How much probability moves between classes when a column is shuffled, from 0 to 1."""

    column: str
    shift: float


def class_gaps(sample: Sample, n_classes: int) -> Iterator[tuple[Floats, Floats]]:
    """For each class: how far its mean of each encoded column is from the other rows' mean.

    The gap comes in standard deviations of the column, and in standard errors of the gap.
    """
    X, n = sample.encoded, len(sample.codes)
    scales, total = column_scales(X), _column_sums(X)
    for code in range(n_classes):
        members = np.flatnonzero(sample.codes == code)
        inside, outside = max(len(members), 1), max(n - len(members), 1)
        sums = _column_sums(X[members])
        gaps = (sums / inside - (total - sums) / outside) / scales * (0 < len(members) < n)
        yield gaps, gaps * np.sqrt(inside * outside / n)


def find_traits(model: AssessedClassifier, sample: Sample) -> list[list[str]]:
    """For each class, the values and words that set its rows apart."""
    if model.encoder_ is None:
        return [[] for _ in model.classes_]
    wordings = [pair for block in model.encoder_.blocks_ for pair in _wordings(block)]
    can_be_low, can_be_high = np.array([[bool(low), bool(high)] for low, high in wordings]).T
    traits = []
    for code, (gaps, z) in enumerate(class_gaps(sample, len(model.classes_))):
        n_uses = _column_sums(sample.encoded[np.flatnonzero(sample.codes == code)] != 0)
        is_trait = np.where(gaps > 0, can_be_high & (n_uses >= _LEAST_USES), can_be_low)
        found = np.flatnonzero(is_trait & (abs(gaps) > _LEAST_GAP) & (abs(z) > _LEAST_Z))
        best = found[np.argsort(-abs(gaps[found]))[:_MOST_TRAITS]]
        traits.append([wordings[j][int(gaps[j] > 0)] for j in best])
    return traits


def weigh_columns(model: AssessedClassifier, X: Table, sample: Sample) -> list[Influence]:
    """Shuffle each column in turn; of many, those that differ most between the classes."""
    cells_a_row = 1 + sample.encoded.size // len(sample.rows)  # a sparse size counts stored cells
    n_rows = int(np.clip(_MOST_CELLS // cells_a_row, _FEWEST_ROWS, _MOST_ROWS))
    places = sample_rows(np.arange(len(sample.rows)), n_rows)
    if model.encoder_ is None:
        table = sample.encoded[places]
    else:
        table = to_polars(take_rows(X, sample.rows[places]))
    before = model.predict_proba(table)
    order = np.random.default_rng(0).permutation(len(places))
    columns, shifts = _promising_columns(model, sample), []
    # Many copies go into one call, since each call has a fixed cost.
    for batch in row_blocks(len(columns), len(places) * cells_a_row, _MOST_CELLS):
        copies = _stack([_shuffled(table, column, order) for column in columns[batch]])
        after = model.predict_proba(copies).reshape(-1, *before.shape)
        shifts += (abs(after - before).sum(axis=2).mean(axis=1) / 2).tolist()
    names = [column if isinstance(column, str) else f"x{column}" for column in columns]
    return sorted(map(Influence, names, shifts), key=lambda influence: -influence.shift)


def _promising_columns(model: AssessedClassifier, sample: Sample) -> list[Any]:
    """Names of input columns, or positions if X is a matrix."""
    telling = np.zeros(sample.encoded.shape[1])
    for _, z in class_gaps(sample, len(model.classes_)):
        telling += z**2
    if model.encoder_ is None:
        return np.argsort(-telling)[:_MOST_SHUFFLED].tolist()
    blocks = sorted(model.encoder_.blocks_, key=lambda block: -telling[block.span].max())
    return list(dict.fromkeys(block.column for block in blocks))[:_MOST_SHUFFLED]


def _shuffled(table: Table, column: Any, order: Ints) -> Table:
    if isinstance(table, pl.DataFrame):
        return table.with_columns(table[column].gather(order))
    if sp.issparse(table):
        return sp.hstack([table[:, :column], table[order][:, [column]], table[:, column + 1 :]])
    copy = table.copy()
    copy[:, column] = table[order, column]
    return copy


def _stack(tables: list[Table]) -> Table:
    if isinstance(tables[0], pl.DataFrame):
        return pl.concat(tables)
    return sp.vstack(tables, format="csr") if sp.issparse(tables[0]) else np.vstack(tables)


def _column_sums(X: Matrix) -> Floats:
    return np.asarray(X.sum(axis=0, dtype=np.float64)).ravel()


def _wordings(block: Any) -> Iterator[tuple[str, str]]:
    """What a low and a high value of each output column mean; "" if a reader could not use it."""
    column = block.column
    for name in block.coder.names():
        if block.kind == "words":
            yield "", "" if name[-1] in "*#" else f"\u201c{name}\u201d"
        elif block.kind == "category":
            other = block.coder.categories[0] or "missing"
            yield f"{column}: {other}" if block.coder.is_pair else "", f"{column}: {name}"
        elif name:
            yield "", f"{column}: missing" if name == "missing" else ""
        else:
            low, high = ("early", "late") if block.kind == "date" else ("low", "high")
            yield f"{low} {column}", f"{high} {column}"
