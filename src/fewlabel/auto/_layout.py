"""Which columns belong together: each text, each view, and all of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core import Ints, Matrix
from ..geometry import sample_rows
from ..tables import TableEncoder
from ..views import resolve_views, take_view
from ._spaces import Numbers, Points, Words, fit_points

# In a plain matrix, so many columns with so few nonzero cells are read as words.
_LEAST_WORDS, _MOST_DENSITY = 500, 0.1
# Wider than this, sparse columns are not made dense, even if some are negative.
_MOST_DENSE_COLUMNS = 5000


@dataclass
class Part:
    """Columns that are of one kind and in one view."""

    name: str
    columns: Ints
    kind: str


def view_columns(
    views: Any, X: Matrix, encoder: TableEncoder | None, codes: Ints, rng: np.random.RandomState
) -> list[Ints]:
    """The columns of the encoded X that each of the user's views stands for."""
    if encoder is None or isinstance(views, str):
        return [np.atleast_1d(view) for view in resolve_views(views, X, codes, rng)]
    names = encoder.columns_
    chosen = resolve_views(views, np.empty((0, len(names))), codes, rng, names)
    found = [encoder.output_columns([names[j] for j in np.atleast_1d(view)]) for view in chosen]
    for place, columns in enumerate(found):
        if not len(columns):
            raise ValueError(f"views[{place}] is empty: all of its columns were left out.")
    return found


def find_views(X: Matrix, encoder: TableEncoder | None, given: list[Ints]) -> dict[str, list[Part]]:
    """The parts of each view, by name. Without given views, each text is one."""
    if given:
        others = np.setdiff1d(np.arange(X.shape[1]), np.concatenate(given))
        named = {f"view {place + 1}": columns for place, columns in enumerate(given)}
        named |= {"the other columns": others} if len(others) else {}
        return {name: _parts(X, encoder, columns) for name, columns in named.items()}
    return {part.name: [part] for part in _parts(X, encoder, np.arange(X.shape[1]))}


def fit_views(X: Matrix, views: dict[str, list[Part]], n_classes: int) -> dict[str, Points]:
    """The rows as all columns show them, under the name "", and as each of several views does."""
    sources = {
        name: [_fit_source(X, part, n_classes) for part in parts] for name, parts in views.items()
    }
    groups = {"": [source for group in sources.values() for source in group]}
    groups |= sources if len(views) > 1 else {}
    return {name: fit_points(group, X, n_classes) for name, group in groups.items()}


def _fit_source(X: Matrix, part: Part, n_classes: int) -> Numbers | Words:
    if part.kind == "words":
        return Words.fit(X, part.columns, n_classes)
    return Numbers.fit(X, part.columns)


def _parts(X: Matrix, encoder: TableEncoder | None, columns: Ints) -> list[Part]:
    parts = []
    for block in [] if encoder is None else encoder.blocks_:
        inside = (block.start <= columns) & (columns < block.stop)
        if block.kind in ("words", "embedding") and inside.any():
            parts.append(Part(f"the {block.kind} of {block.column!r}", columns[inside], block.kind))
            columns = columns[~inside]
    if len(columns):
        kind = "words" if _look_like_words(take_view(sample_rows(X, 2000), columns)) else "numbers"
        parts.append(Part("the other columns", columns, kind))
    return parts


def _look_like_words(X: Matrix) -> bool:
    n_cells = X.count_nonzero() if sp.issparse(X) else np.count_nonzero(X)
    is_sparse = X.shape[1] > _LEAST_WORDS and n_cells < _MOST_DENSITY * np.prod(X.shape)
    return is_sparse and (X.shape[1] > _MOST_DENSE_COLUMNS or X.min() >= 0)
