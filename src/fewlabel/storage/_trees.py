"""scikit-learn's trees as plain arrays. Its compiled code follows their indices unchecked."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.tree._tree import NODE_DTYPE, TREE_LEAF, Tree


class CheckedTree(Tree):
    """A loaded tree, whose width is only the file's word."""

    def apply(self, X: Any) -> NDArray[Any]:
        return super().apply(self._checked(X))

    def decision_path(self, X: Any) -> Any:
        return super().decision_path(self._checked(X))

    def _checked(self, X: Any) -> Any:
        if X.shape[1] != self.n_features:
            raise ValueError(f"A tree takes {self.n_features} columns, not {X.shape[1]}.")
        return X


def describe_tree(tree: Tree) -> dict[str, Any]:
    """One array for each field of the nodes, since their layout varies between releases."""
    state = tree.__getstate__()
    nodes = {name: state["nodes"][name].copy() for name in NODE_DTYPE.names}
    sizes = {"n_features": tree.n_features, "n_classes": tree.n_classes.copy()}
    return {**sizes, "nodes": nodes, "values": state["values"]}


def build_tree(
    n_features: int, n_classes: NDArray[Any], nodes: dict[str, Any], values: NDArray[Any]
) -> Tree:
    """The inverse of ``describe_tree``, for nodes that do form a tree."""
    packed = np.zeros(len(values), dtype=NODE_DTYPE)
    for name in nodes.keys() & NODE_DTYPE.names:
        packed[name] = nodes[name]
    depth = _checked_depth(packed, n_features)
    if values.shape[1:] != (len(n_classes), n_classes.max()) or n_classes.min() < 1:
        raise ValueError("a tree's values do not match its classes")
    tree = CheckedTree(n_features, n_classes.astype(np.intp), len(n_classes))
    tree.__setstate__(
        {"max_depth": depth, "node_count": len(packed), "nodes": packed, "values": values}
    )
    return tree


def _checked_depth(nodes: NDArray[Any], n_features: int) -> int:
    children = np.column_stack([nodes["left_child"], nodes["right_child"]])
    splits = (children != TREE_LEAF).any(axis=1)
    features = nodes["feature"][splits]
    # If each node but the root is a child exactly once, no path from the root loops or strays.
    is_tree = np.array_equal(np.sort(children[splits], axis=None), np.arange(1, len(nodes)))
    if not (len(nodes) and is_tree and np.all((features >= 0) & (features < n_features))):
        raise ValueError("a tree points outside itself")
    depth, level = 0, np.array([0])
    while len(level := children[level[splits[level]]].ravel()):
        depth += 1
    return depth
