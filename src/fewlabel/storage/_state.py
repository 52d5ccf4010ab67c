"""What is kept of an object, and how it is put back together."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator

from ._classes import class_named

State = dict[str, Any]

# Entry i turns the class name and state of an object in version i + 1 into those of the next
# version. Add one whenever a stored class or attribute is renamed or changes its meaning.
MIGRATIONS: list[Callable[[str, State], tuple[str, State]]] = []

# Results with one entry for each training row, which predictions do not need.
_ROW_RESULTS = {
    "clusters_",
    "confidence_",
    "held_out_distributions_",
    "held_out_rows_",
    "label_distributions_",
    "labeled_iter_",
    "status_",
    "transduction_",
    "unreached_",
}
# These methods give a new row the probabilities of its neighbors.
_NEED_DISTRIBUTIONS = {
    "fewlabel.GraphMincut",
    "fewlabel.HarmonicFunction",
    "fewlabel.LabelSpreading",
    "fewlabel.PoissonLearning",
    "fewlabel.PropagatingNeighbor",
}


def state_of(name: str, part: Any, row_results: bool) -> State:
    """The attributes to store."""
    if is_dataclass(part):
        return {field.name: getattr(part, field.name) for field in fields(part)}
    state = dict(vars(part))
    if name.startswith("fewlabel.") and not row_results:
        needed = {"label_distributions_"} if name in _NEED_DISTRIBUTIONS else set()
        state |= {key: state[key][:0] for key in state.keys() & _ROW_RESULTS - needed}
    if name == "sklearn.KNeighborsClassifier":
        state.pop("_tree", None)
    if name == "sklearn.Pipeline":
        state["memory"] = None  # a folder of pickles, which a later fit would load
    _check(name, state)
    return state


def rebuild(name: str, state: State, version: int) -> Any:
    """The object that had this state in a file of this version."""
    for migrate in MIGRATIONS[version - 1 :]:
        name, state = migrate(name, state)
    cls = class_named(name)
    if not issubclass(cls, BaseEstimator):
        return cls(**state)
    # A parameter that is newer than the file takes its default.
    parameters = inspect.signature(cls).parameters.values()
    state = {p.name: p.default for p in parameters if p.default is not p.empty} | state
    _check(name, state)
    part: Any = object.__new__(cls)
    vars(part).update(state)
    if name == "sklearn.KNeighborsClassifier" and "_fit_X" in state:
        part.fit(part._fit_X, part.classes_[part._y])  # builds the search tree afresh
        vars(part).update(state | {"_tree": part._tree, "_fit_method": part._fit_method})
    return part


def _check(name: str, state: State) -> None:
    """Refuse a state that would make scikit-learn open files, or read past an array's end."""
    if name.endswith("Vectorizer") and state["input"] != "content":
        raise ValueError("a vectorizer that reads files cannot be stored")
    if name == "sklearn.Pipeline" and state["memory"] is not None:
        raise ValueError("a pipeline that reads a cache cannot be stored")
    if name == "sklearn.SVC" and state["kernel"] == "precomputed":
        raise ValueError("an SVC with a precomputed kernel cannot be stored")
    if name == "sklearn.SVC" and "support_" in state and not _is_whole_svc(state):
        raise ValueError("the arrays of an SVC do not match")
    centers = state.get("cluster_centers_") if name == "sklearn.KMeans" else None
    if centers is not None and (not len(centers) or centers.shape[1] != state["n_features_in_"]):
        raise ValueError("the centers of a KMeans do not match its columns")


def _is_whole_svc(state: State) -> bool:
    counts, coefficients = state["_n_support"], state["_dual_coef_"]
    n_vectors, n_pairs = counts.sum(), len(counts) * (len(counts) - 1) // 2
    n_stored = coefficients.nnz if sp.issparse(coefficients) else coefficients.size
    return bool(
        len(counts) > 1
        and np.all(counts >= 0)
        and state["support_"].shape == (n_vectors,)
        and state["support_vectors_"].shape == (n_vectors, state["n_features_in_"])
        and coefficients.shape == (len(counts) - 1, n_vectors)
        and n_stored == (len(counts) - 1) * n_vectors
        and state["_intercept_"].shape == (n_pairs,)
        and state["_probA"].shape == state["_probB"].shape
        and state["_probA"].shape in [(0,), (n_pairs,)]
    )
