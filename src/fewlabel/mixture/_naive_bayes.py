"""Naive Bayes with EM."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.utils import Tags

from ..core import Floats, Ints, Matrix, Seed, StrOptions, count, positive
from ._em import MixtureClassifier, Trust

_TEXT_LENGTH = 10.0
# The automatic prior gives the average word this share of one row's counts,
_PRIOR_ROWS_A_WORD = 1.5e-3
# but amounts to no less than this many rows.
_LEAST_PRIOR_ROWS = 2
# The share of that prior that is spread evenly; the rest follows the words' frequencies.
_EVEN_SHARE = 0.2


class NaiveBayesEM(MixtureClassifier):
    """Multinomial naive Bayes that learns from unlabeled rows by EM.

    It starts from the labeled rows, gives each unlabeled row a probability for each class, counts
    its words accordingly, and repeats. It helps most on texts whose classes are topics, and hurts
    where the strongest clusters are not the classes.

    The paper's procedure is ``unlabeled_weight=1, class_shares="free", alpha=1, length="mean",
    n_bins=None``. The defaults depart from it in all five, for a lower error.

    Parameters
    ----------
    n_components : int or dict, default=1
        Components (subtopics) a class, or a dict from class to their number. A class has no more
        components than labeled rows.
    unlabeled_weight : float or "auto", default="auto"
        What an unlabeled row counts for, from 0 (the supervised model) to 1 (a labeled row).
        With "auto" they together count for at most ten times the labeled rows, or just as much
        as those if most columns are measurements.
    class_shares : {"auto", "labeled", "free"} or dict, default="auto"
        The share of the unlabeled rows that each class is held to: estimated from labeled and
        unlabeled rows; as among the labels; not held, as in plain EM; or a dict by class.
    alpha : float or "auto", default="auto"
        The count added to each word in each component. "auto" adds more to common words than to
        rare ones, so that no class wins the common words just by being large.
    length : float, "auto", "mean" or None, default="auto"
        The total to which each row's counts are scaled; "mean" is the mean total, and None leaves
        rows as they are. "auto" is "mean" if most columns are measurements, and otherwise 10:
        words are not independent, so a short length gives truer probabilities.
    n_bins : int or None, default=8
        A column of measurements is cut into this many bins of equal frequency, and a row's bin
        counts as one word. Measurements are columns with negative values; also those that are
        mostly not zero or have a mean above 1, if these together outweigh the other columns.
        None reads every column as counts, and refuses negative values.
    max_iter : int, default=30
        The most rounds of EM.
    tol : float, default=1e-3
        EM stops when a round raises the objective by no more than this for each row.
    random_state : int, RandomState or None, default=None
        Deals the labeled rows among several components.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes.
    transduction_ : ndarray of shape (n_samples,)
        The given or predicted label of each training row.
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        Their class probabilities.
    component_classes_, weights_ : ndarray of shape (n_all_components,)
        Each component's index into ``classes_``, and its prior probability.
    class_offsets_ : ndarray of shape (n_classes,)
        What is added to each class's log probability to hold the shares.
    feature_log_prob_ : ndarray of shape (n_all_components, n_words)
        The log probability of each word: the columns of X, then the bins.
    binned_columns_, bin_edges_ : ndarray of shapes (n_binned,) and (n_binned, n_bins - 1)
        The columns that were read as measurements, and where they were cut.
    alpha_ : ndarray of shape (n_words,)
        The smoothing in use.
    length_, unlabeled_weight_ : float
        The row total (or None) and the weight in use.
    history_ : History
        The ``objective`` of each round: the log posterior, divided by the rows' total weight.
    n_iter_ : int
        The number of rounds.

    References
    ----------
    Nigam, McCallum, Thrun and Mitchell (2000). Text classification from labeled and unlabeled
    documents using EM. Machine Learning 39.

    Examples
    --------
    No labeled text has the word "keeper", but an unlabeled one links it to "goal".

    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> texts = ["goal", "vote", "goal keeper", "vote senate", "keeper", "senate"]
    >>> X = CountVectorizer().fit_transform(texts)
    >>> NaiveBayesEM().fit_predict(X, ["sport", "politics", None, None, None, None])[4:].tolist()
    ['sport', 'politics']
    """

    _parameter_constraints = {
        "alpha": [positive(), StrOptions({"auto"})],
        "length": [positive(), StrOptions({"auto", "mean"}), None],
        "n_bins": [count(2), None],
    }

    def __init__(
        self,
        n_components: int | dict[Any, int] = 1,
        *,
        unlabeled_weight: float | str = "auto",
        class_shares: str | dict[Any, float] = "auto",
        alpha: float | str = "auto",
        length: float | str | None = "auto",
        n_bins: int | None = 8,
        max_iter: int = 30,
        tol: float = 1e-3,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.unlabeled_weight = unlabeled_weight
        self.class_shares = class_shares
        self.alpha = alpha
        self.length = length
        self.n_bins = n_bins
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def _learn_features(self, X: Matrix, rng: np.random.RandomState) -> Matrix:
        X = sp.csr_array(X)
        n_bins = self.n_bins or 1
        self.binned_columns_ = _find_measurements(X) if self.n_bins else np.empty(0, dtype=np.intp)
        ordered = np.sort(X[:, self.binned_columns_].toarray(), axis=0)
        self.bin_edges_ = ordered[np.arange(1, n_bins) * len(ordered) // n_bins].T
        words = self._words(X)
        mean_length = float(words.sum() / words.shape[0]) or 1.0
        self.length_ = mean_length if isinstance(self.length, str) else self.length
        if self.length == "auto" and self._is_text():
            self.length_ = _TEXT_LENGTH
        Z = self._scale(words)
        if isinstance(self.alpha, str):
            self.alpha_ = (self.length_ or mean_length) * _prior_rows(Z.sum(axis=0))
        else:
            self.alpha_ = np.full(Z.shape[1], float(self.alpha))
        return Z

    def _is_text(self) -> bool:
        """Whether most columns are read as counts."""
        return 2 * len(self.binned_columns_) < self.n_features_in_

    def _trust(self) -> Trust:
        # The model fits topics in text far better than it fits classes in a table.
        return Trust(ratio=10, slack=0.5) if self._is_text() else Trust()

    def _features(self, X: Matrix) -> Matrix:
        return self._scale(self._words(X))

    def _words(self, X: Matrix) -> Matrix:
        counts = sp.csr_array(X, dtype=np.float64, copy=True)
        if self.n_bins is None and (counts.data < 0).any():
            raise ValueError(
                "Negative values in data cannot be counts. Leave n_bins at its default, which "
                "cuts such columns into bins, or use GaussianMixtureEM."
            )
        np.maximum(counts.data, 0, out=counts.data)
        if len(self.binned_columns_) == 0:
            return counts
        bins = _bin_words(X[:, self.binned_columns_], self.bin_edges_)
        counts.data[np.isin(counts.indices, self.binned_columns_, kind="table")] = 0
        counts.eliminate_zeros()
        return sp.hstack([counts, bins], format="csr")

    def _scale(self, words: Matrix) -> Matrix:
        if self.length_ is not None:
            totals = words @ np.ones(words.shape[1])
            factors = self.length_ / np.where(totals > 0, totals, 1)
            words.data *= np.repeat(factors, np.diff(words.indptr))
        return words

    def _deal(self, Z: Matrix, n_components: int, rng: np.random.RandomState) -> Ints:
        return rng.permutation(Z.shape[0]) % n_components

    def _moments(self, Z: Matrix, responsibilities: Floats) -> tuple[Floats, ...]:
        return (responsibilities @ Z,)

    def _estimate(self, masses: Floats, *moments: Floats) -> float:
        counts = np.add(moments[0], self.alpha_, order="C")
        self.feature_log_prob_ = np.log(counts / counts.sum(axis=1, keepdims=True))
        return (self.feature_log_prob_ @ self.alpha_).sum()

    def _log_densities(self, Z: Matrix) -> Floats:
        return self.feature_log_prob_ @ Z.T

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self.n_bins is None
        return tags


def _find_measurements(X: sp.csr_array) -> Ints:
    """The columns that do not look like a word's counts, which are small and mostly zero."""
    n_rows, width = X.shape
    is_filled = np.bincount(X.indices[X.data != 0], minlength=width) > n_rows / 2
    totals = np.ones(n_rows) @ abs(X)
    is_signed = np.bincount(X.indices[X.data < 0], minlength=width) > 0
    is_odd = is_filled | (totals > n_rows) | is_signed
    # The commonest words of a text look odd too, but do not outweigh all the others.
    return np.flatnonzero(is_odd if totals[is_odd].sum() > totals.sum() / 2 else is_signed)


def _bin_words(values: Matrix, edges: Floats) -> sp.csr_array:
    """One column for each bin of each column, with a 1 in the bin where the row falls."""
    values = values.toarray() if sp.issparse(values) else values
    (n_rows, width), n_bins = values.shape, edges.shape[1] + 1
    bins = np.tile(n_bins * np.arange(width, dtype=np.int32), (n_rows, 1))
    for edge in edges.T:
        bins += values > edge
    starts = width * np.arange(n_rows + 1)
    return sp.csr_array((np.ones(bins.size), bins.ravel(), starts), shape=(n_rows, width * n_bins))


def _prior_rows(totals: Floats) -> Floats:
    """The automatic prior of each word, in rows, given the words' totals over all rows."""
    n_used = int(np.count_nonzero(totals)) or 1
    shares = _EVEN_SHARE / n_used + (1 - _EVEN_SHARE) * totals / (totals.sum() or 1)
    return max(_PRIOR_ROWS_A_WORD * n_used, _LEAST_PRIOR_ROWS) * shares
