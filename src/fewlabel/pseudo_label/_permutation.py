"""The permutation importance of every column of one tree, in a single pass."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core import Floats, Ints, Matrix

_LEAF = -1


def permutation_losses(tree: Any, X: Matrix, labels: Ints, weights: Floats, donors: Ints) -> Floats:
    """The weighted accuracy lost when row i takes one column's value from row ``donors[i]``.

    A row can only change its leaf if the donor's value turns the other way somewhere on its path,
    so only those rows are sent down again, and only from that fork. X is float32.
    """
    nodes = tree.tree_
    used, columns = np.unique(np.maximum(nodes.feature, 0), return_inverse=True)
    values = X[:, used].toarray() if sp.issparse(X) else X[:, used]
    children = np.c_[nodes.children_left, nodes.children_right]
    thresholds, is_fork = nodes.threshold, nodes.children_left != _LEAF

    def step(at: Ints, sources: Ints) -> Ints:
        return children[at, (values[sources, columns[at]] > thresholds[at]).astype(np.intp)]

    paths = nodes.decision_path(X)
    rows, at = np.repeat(np.arange(X.shape[0]), np.diff(paths.indptr)), paths.indices
    leaves = at[~is_fork[at]]
    turns = is_fork[at] & (step(at, rows) != step(at, donors[rows]))
    rows, at = rows[turns], at[turns]
    firsts = np.unique(rows * len(used) + columns[at], return_index=True)[1]
    rows, at = rows[firsts], at[firsts]
    permuted = columns[at]
    moving = np.arange(len(rows))
    while len(moving):
        here, own = at[moving], rows[moving]
        at[moving] = step(here, np.where(columns[here] == permuted[moving], donors[own], own))
        moving = moving[is_fork[at[moving]]]

    votes = tree.classes_[nodes.value[:, 0].argmax(axis=1)]
    lost = (votes[leaves[rows]] == labels[rows]).astype(float) - (votes[at] == labels[rows])
    return np.bincount(used[permuted], lost * weights[rows], X.shape[1]) / weights.sum()
