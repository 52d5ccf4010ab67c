"""Blum and Mitchell's rote learner."""

from bisect import bisect_left
from collections.abc import Sequence
from hashlib import blake2b
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from scipy.special import gammaln
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ..core import (
    CLASSIFIER,
    UNLABELED,
    Floats,
    Ints,
    Mask,
    Seed,
    Table,
    WrappingClassifier,
    class_probabilities,
    fit_learner,
    fraction,
    normalize_rows,
    seeded_clone,
    take_rows,
)
from ..geometry import fit_reduction, row_blocks
from ..views import VIEWS, resolve_views, take_view


class RoteLearner(WrappingClassifier):
    """Co-training by memory alone: rows that share a value in any view share a label.

    The distinct values of the views are the nodes of a graph, and each row joins its values. A
    connected component takes the label of its labeled rows. This suits views whose values recur
    exactly and each belong to one class, such as a sender's address and a mailing list. The learner
    also says how many labels it would need, through ``labels_needed``.

    In the paper's setting labels never conflict, and the learner abstains where no label reaches.
    Here it also abstains where they conflict too much, and then ``estimator`` answers.

    Parameters
    ----------
    estimator : classifier, default=None
        Answers where rote learning abstains. It is fitted on the given labels, and sees all of X
        as it is. The default, logistic regression on up to 50 principal components, needs
        numbers; for columns of text, pass a pipeline or ``DummyClassifier()``.
    views : list or str, default="random"
        The columns of each view (slices, positions, masks or names), or the name of a splitter.
    min_purity : float, default=0.9
        The share of a component's labels that must agree. At 0 the majority always wins.
    random_state : int, RandomState or None, default=None
        Seeds the splitter and the classifier.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes.
    transduction_ : ndarray of shape (n_samples,)
        The given or predicted label of each training row.
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        Their class probabilities.
    unreached_ : ndarray of shape (n_samples,)
        True for the unlabeled rows on which rote learning abstained.
    views_ : list
        The columns of each view.
    values_, value_components_ : list of ndarray
        For each view, the sorted 64-bit hashes of its values, and the component of each.
    component_sizes_ : ndarray of shape (n_components,)
        The rows in each component. Freely chosen, one label for each would be enough.
    votes_ : ndarray of shape (n_components, n_classes)
        The labels in each component, or zeros where they conflict too much.
    estimator_ : classifier
        The fitted fallback, with classes numbered from 0.
    reduction_ : Reduction or None
        The map to principal components, for the default fallback.

    References
    ----------
    Blum and Mitchell (1998). Combining labeled and unlabeled data with co-training. COLT 11.

    Examples
    --------
    The second row shares a value with the first, and the third with the second.

    >>> X = [[1, 10], [1, 20], [9, 20], [8, 30], [2, 30]]
    >>> model = RoteLearner(views=[0, 1]).fit(X, ["a", None, None, "b", None])
    >>> model.transduction_.tolist(), model.labels_needed(0.05)
    (['a', 'a', 'a', 'b', 'b'], 4)
    """

    _parameter_constraints = {
        "estimator": [CLASSIFIER, None],
        "views": VIEWS,
        "min_purity": [fraction()],
    }

    def __init__(
        self,
        estimator: Any = None,
        views: str | Sequence[Any] = "random",
        *,
        min_purity: float = 0.9,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.min_purity = min_purity
        self.random_state = random_state

    def abstains(self, X: Table) -> Mask:
        """Mark the new rows that rote learning leaves to the fallback.

        Parameters
        ----------
        X : matrix or frame of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_samples,)
            True where no value of the row is tied to a label.
        """
        return self._recall(self._check_new_rows(X)).sum(axis=1) == 0

    def abstention_rate(self, n_labels: int) -> float:
        """The chance that a training row's component holds none of some other, random, labels.

        Parameters
        ----------
        n_labels : int
            How many rows are labeled: fewer than there are training rows.

        Returns
        -------
        float
            The expected share of unlabeled rows that no label reaches.
        """
        check_is_fitted(self, "component_sizes_")
        sizes, repeats = np.unique(self.component_sizes_, return_counts=True)
        n = sizes @ repeats
        if not 0 <= n_labels < n:
            raise ValueError(f"n_labels must be from 0 to {n - 1}, not {n_labels}.")
        # The log of binom(n - size, n_labels) / binom(n - 1, n_labels); gammaln(0) is infinite.
        outside = gammaln(n - sizes + 1) - gammaln(np.maximum(n - sizes + 1 - n_labels, 0))
        misses = np.exp(outside - gammaln(n) + gammaln(n - n_labels))
        return float(sizes * repeats @ misses / n)

    def labels_needed(self, rate: float = 0.05) -> int | None:
        """The fewest random labels that bring ``abstention_rate`` down to a target.

        Parameters
        ----------
        rate : float, default=0.05
            The share of unlabeled rows that may stay unreached.

        Returns
        -------
        int or None
            None if no number is enough, because too many rows share no value with any other.
        """
        check_is_fitted(self, "component_sizes_")
        if not 0 <= rate <= 1:
            raise ValueError(f"rate must be from 0 to 1, not {rate}.")
        n = int(self.component_sizes_.sum())
        needed = bisect_left(range(n), True, key=lambda m: self.abstention_rate(m) <= rate + 1e-9)
        return needed if needed < n else None

    def _fit(self, X: Table, codes: Ints, weights: Floats | None = None) -> Floats:
        rng, names = check_random_state(self.random_state), getattr(self, "feature_names_in_", None)
        self.views_ = resolve_views(self.views, X, codes, rng, names)
        components = self._connect(X)
        labeled = np.flatnonzero(codes != UNLABELED)
        weights = None if weights is None else weights[labeled]
        votes = np.zeros((len(self.component_sizes_), len(self.classes_)))
        np.add.at(votes, (components[labeled], codes[labeled]), 1 if weights is None else weights)
        self.votes_ = votes * (votes.max(axis=1) >= self.min_purity * votes.sum(axis=1))[:, None]
        self.unreached_ = ~self.votes_.any(axis=1)[components] & (codes == UNLABELED)

        self.reduction_ = fit_reduction(X) if self._wraps_own_learner() else None
        learner = seeded_clone(
            LogisticRegression() if self.estimator is None else self.estimator, rng
        )
        self.estimator_ = fit_learner(
            learner, self._for_fallback(X, labeled), codes[labeled], weights
        )
        return self._answer(X, self.votes_[components])

    def _predict_proba(self, X: Table) -> Floats:
        return self._answer(X, self._recall(X))

    def _connect(self, X: Table) -> Ints:
        """Find the graph's components, and return that of each row."""
        found = [np.unique(_hash_rows(take_view(X, v)), return_inverse=True) for v in self.views_]
        self.values_ = [values for values, _ in found]
        starts = np.cumsum([0, *map(len, self.values_)])
        nodes = np.array([inverse for _, inverse in found]) + starts[:-1, None]
        ends = nodes[:-1].ravel(), nodes[1:].ravel()
        graph = sp.coo_array((np.ones(len(ends[0])), ends), shape=(starts[-1], starts[-1]))
        _, components = connected_components(graph, directed=False)
        self.value_components_ = np.split(components, starts[1:-1])
        self.component_sizes_ = np.bincount(components[nodes[0]])
        return components[nodes[0]]

    def _recall(self, X: Table) -> Floats:
        """The votes of the components that each row's values belong to."""
        votes = np.zeros((X.shape[0], len(self.classes_)))
        for view, values, components in zip(
            self.views_, self.values_, self.value_components_, strict=True
        ):
            hashes = _hash_rows(take_view(X, view))
            places = np.searchsorted(values, hashes) % len(values)
            votes += self.votes_[components[places]] * (values[places] == hashes)[:, None]
        return votes

    def _answer(self, X: Table, votes: Floats) -> Floats:
        rows = np.flatnonzero(~votes.any(axis=1))
        probabilities = normalize_rows(votes)
        probabilities[rows] = class_probabilities(
            self.estimator_, self._for_fallback(X, rows), votes.shape[1]
        )
        return probabilities

    def _for_fallback(self, X: Table, rows: Ints) -> Table:
        X = take_rows(X, rows)
        return X if self.reduction_ is None else self.reduction_.transform(X).astype(np.float64)


def _hash_rows(view: Table) -> Ints:
    """64 bits for each row, the same whether it is dense or sparse."""
    cells: Any = (
        view
        if sp.issparse(view)
        else np.asarray(view, dtype=object if isinstance(view, list) else None)
    )
    if cells.dtype.kind not in "biuf":
        digests = (blake2b(repr(row).encode(), digest_size=8).digest() for row in cells.tolist())
        return np.frombuffer(b"".join(digests), dtype="<u8")
    keys = _scramble(np.arange(1.0, cells.shape[1] + 1)) | np.uint64(1)
    if sp.issparse(cells):
        terms = _scramble(cells.data), cells.indices, cells.indptr
        return sp.csr_array(terms, shape=cells.shape) @ keys
    return np.concatenate(
        [_scramble(cells[rows]) @ keys for rows in row_blocks(len(cells), len(keys), 2**15)]
    )


def _scramble(numbers: Floats) -> Ints:
    """Mix the bits of each number, by MurmurHash3's last step. Zero stays zero."""
    bits = np.add(numbers, 0.0, dtype=np.float64).view(np.uint64)  # adding 0 turns -0 into 0
    for factor in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
        bits ^= bits >> np.uint64(33)
        bits *= np.uint64(factor)
    return bits ^ (bits >> np.uint64(33))
