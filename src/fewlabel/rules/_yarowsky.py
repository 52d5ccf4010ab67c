"""Yarowsky's bootstrapped decision list."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import CountVectorizer

from ..core import (
    UNLABELED,
    Floats,
    History,
    Ints,
    Mask,
    Matrix,
    SemiSupervisedClassifier,
    StrOptions,
    Table,
    class_shares,
    count,
    fraction,
    n_rows,
    positive,
    progress,
    read_labels,
)
from ._conditions import Conditions, Rule, count_by_group
from ._decision_list import DecisionList, Discourses, within_quotas

_COMMON_SHARE = 0.1
_FEWEST_COMMON = 50


class Yarowsky(SemiSupervisedClassifier):
    """A decision list that labels rows, learns new rules from them, and repeats.

    A rule ties one feature to a class, and a row gets the class of the single strongest rule that
    it meets. It suits sparse features of which one is enough to decide, as the words around an
    ambiguous word are. It is easy to read, and weak on tables of measurements, where a feature is
    a column's lying above or below a quantile.

    The paper's procedure is ``threshold=0.95, unlabeled_weight=1, max_iter=100``, with the
    smoothing and threshold of Collins and Singer (1999). With uneven classes it tends to give every
    row to the largest, so the defaults are more cautious. The paper names no margin for settling a
    discourse; ours is odds of 19 to 1. Labels from seeds can be revoked, but given ones cannot.

    Parameters
    ----------
    seeds : dict, default=None
        Starting rules, from a feature (a word, a pair of words, or a column's name or position) to
        a class. They may replace y or add to it.
    threshold : float or None, default=None
        Each round labels the rows that meet a rule stronger than this. With None, the share of
        rows that may be labeled grows each round, up to all in the last. Each class then takes
        its part of them, as at the start, by its strongest rules.
    unlabeled_weight : float or "auto", default="auto"
        What a label made by a round counts for, from 0 to 1. With "auto" they together count for
        at most as much as the rows labeled at the start. They count for nothing in the rules that
        they make worse: those on measurements, and on features of over 50 rows and a tenth of all.
        So a table of measurements alone gets the supervised list.
    alpha : float, default=0.1
        Added to a feature's count in each class.
    max_iter : int, default=5
        The most rounds. At 0 the list is learned from the labeled and seeded rows alone.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes.
    transduction_ : ndarray of shape (n_samples,)
        The given or predicted label of each training row. Unlike ``predict``, it uses ``groups``.
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        Their class probabilities.
    rules_ : list of Rule
        The list, to be read. Its last rule is for rows that meet no other.
    decision_list_, conditions_ : DecisionList and Conditions
        The same, as arrays.
    vectorizer_ : CountVectorizer or None
        What reads texts.
    feature_names_ : ndarray or None
        The features' names, if known.
    history_ : History
        ``n_labeled`` and ``n_changed`` for each round.
    n_iter_ : int
        The number of rounds.

    References
    ----------
    Yarowsky (1995). Unsupervised word sense disambiguation rivaling supervised methods. ACL 33.

    Examples
    --------
    >>> texts = ["life leaf", "life leaf", "leaf", "power steel", "power steel", "steel"]
    >>> model = Yarowsky({"life": "flora", "power": "factory"}).fit(texts)
    >>> model.transduction_[[2, 5]].tolist()
    ['flora', 'factory']
    >>> print(model.rules_[0])
    leaf -> flora (0.9688)
    """

    _parameter_constraints = {
        "seeds": [dict, None],
        "threshold": [fraction("left"), None],
        "unlabeled_weight": [fraction(), StrOptions({"auto"})],
        "alpha": [positive()],
        "max_iter": [count(0)],
    }

    def __init__(
        self,
        seeds: dict[str | int, Any] | None = None,
        *,
        threshold: float | None = None,
        unlabeled_weight: float | str = "auto",
        alpha: float = 0.1,
        max_iter: int = 5,
        verbose: bool = False,
    ) -> None:
        self.seeds = seeds
        self.threshold = threshold
        self.unlabeled_weight = unlabeled_weight
        self.alpha = alpha
        self.max_iter = max_iter
        self.verbose = verbose

    def fit(
        self,
        X: Table,
        y: Any = None,
        groups: Any = None,
        feature_names: Sequence[str] | None = None,
    ) -> Self:
        """Learn a decision list from labels, seeds or both.

        Parameters
        ----------
        X : matrix or frame of shape (n_samples, n_features), or list of n_samples texts
            All rows. The features of a text are its words and pairs of adjacent words.
        y : array-like of shape (n_samples,), default=None
            Labels and blanks. It may be left out if there are seeds.
        groups : array-like of shape (n_samples,), default=None
            Each row's discourse: a document, say, within which a word keeps one sense. A missing
            value is no discourse.
        feature_names : sequence of str, default=None
            Names for the columns of a matrix, for seeds and ``rules_``.

        Returns
        -------
        self
            The fitted estimator.
        """
        if isinstance(self.seeds, dict) and self.seeds:
            X, codes = self._begin_seeded_fit(
                X, y, np.array(list(self.seeds.values()), dtype=object)
            )
        else:
            X, codes = self._begin_fit(X, y)
        if feature_names is not None:
            if len(feature_names) != X.shape[1]:
                raise ValueError(f"feature_names needs a name for each of {X.shape[1]} columns.")
            self.feature_names_: Any = np.asarray(feature_names, dtype=object)
        discourses = None if groups is None else Discourses(groups, codes, len(self.classes_))
        return self._finish_fit(codes, self._fit(X, codes, discourses))

    @property
    def rules_(self) -> list[Rule]:
        """The decision list, strongest rule first."""
        rules = self.decision_list_
        labels = self.classes_[rules.probabilities.argmax(axis=1)].tolist()
        strengths = rules.probabilities.max(axis=1).tolist()
        texts = [self.conditions_.describe(c, self.feature_names_) for c in rules.conditions]
        return list(map(Rule, [*texts, "otherwise"], labels, strengths))

    def _check_X(self, X: Table, *, reset: bool) -> Matrix:
        if reset:
            self.vectorizer_ = (
                CountVectorizer(ngram_range=(1, 2), token_pattern=r"\w+") if _is_texts(X) else None
            )
        if self.vectorizer_ is None:
            X = super()._check_X(X, reset=reset)
            if reset:
                self.feature_names_ = getattr(self, "feature_names_in_", None)
            return X
        if not _is_texts(X):
            raise ValueError("This model was fitted on texts, so X must be a list of texts.")
        texts = [text if isinstance(text, str) else "" for text in X]
        if not reset:
            return self.vectorizer_.transform(texts) > 0
        X = self.vectorizer_.fit_transform(texts) > 0
        self.feature_names_ = self.vectorizer_.get_feature_names_out()
        return X

    def _begin_seeded_fit(self, X: Table, y: Any, seed_labels: Any) -> tuple[Matrix, Ints]:
        """The classes are those of y and of the seeds together, so y alone may have none."""
        n = n_rows(X)
        X, _ = self._begin_fit(X, np.arange(n) % 2)
        given, codes = read_labels([None] * n if y is None else y, seed_labels)
        if len(codes) != n:
            raise ValueError(f"X has {n} rows and y has {len(codes)}. Give y a blank for each.")
        self.classes_, renumbered = read_labels([*given.tolist(), *seed_labels, None])
        return X, np.r_[renumbered[: len(given)], UNLABELED][codes]

    def _start(self, X: Matrix, codes: Ints) -> Ints:
        """The given labels, and those of the rows that match the seeds of just one class."""
        if not self.seeds:
            return codes
        names = [] if self.feature_names_ is None else self.feature_names_.tolist()
        positions: dict[Any, int] = {name: j for j, name in enumerate(names)}
        votes = np.zeros((X.shape[1], len(self.classes_)))
        for seed, label in self.seeds.items():
            column = positions.get(seed, seed)
            if not (isinstance(column, int | np.integer) and 0 <= column < X.shape[1]):
                nearest = get_close_matches(str(seed), list(map(str, names)), n=1)
                hint = f"The nearest is {nearest[0]!r}." if nearest else "Use a name or position."
                raise ValueError(f"The seed {seed!r} is no feature of X. {hint}")
            votes[column, self.classes_.tolist().index(label)] = 1
        matches = (X > 0) @ votes > 0
        is_seeded = (codes == UNLABELED) & (matches.sum(axis=1) == 1)
        start = np.where(is_seeded, matches.argmax(axis=1), codes)
        if missing := np.delete(self.classes_, start[start != UNLABELED]).tolist():
            raise ValueError(
                f"No row is labeled {missing[0]!r} or matches only its seeds. Add a seed for it."
            )
        return start

    def _fit(self, X: Matrix, codes: Ints, discourses: Discourses | None = None) -> Floats:
        self.conditions_ = Conditions.learn(X)
        holds = self.conditions_.check(X)
        start = self._start(X, codes)
        tally = _Tally(holds, start, len(self.classes_), self._weights(holds, start))
        self.history_ = History()
        for number in progress(range(1, self.max_iter + 1), type(self).__name__, self.verbose):
            labels, probabilities = self._relabel(tally, codes, number)
            if discourses:
                labels = discourses.relabel(labels, probabilities)
            labels = np.where(codes == UNLABELED, labels, codes)
            n_changed = tally.update(labels)
            self.history_.record(n_labeled=int(np.sum(labels != UNLABELED)), n_changed=n_changed)
            if n_changed == 0 and self.threshold is not None:
                self.history_.stop_reason = "no label changed"
                break
        self.n_iter_ = len(self.history_)
        rules = self.decision_list_ = DecisionList.learn(tally.counts, self.alpha, tally.shares)
        first = rules.first_match(holds)
        if discourses:
            return discourses.conclude(rules.labels(first), rules.probabilities[first])
        return rules.probabilities[first]

    def _weights(self, holds: sp.csr_array, start: Ints) -> Floats:
        """For each condition, what a label made by a round counts for."""
        n_conditions, share = len(self.conditions_.columns), np.mean(start != UNLABELED)
        if not isinstance(self.unlabeled_weight, str):
            return np.full(n_conditions, float(self.unlabeled_weight))
        # A cut in a column would confirm itself, and its neighbors, through the rows it labels.
        is_presence = np.arange(n_conditions) < self.conditions_.n_columns
        # So would a common word or flag, on which the labels already have most to say.
        frequencies = np.bincount(holds.indices, minlength=n_conditions)
        is_rare = frequencies <= max(_COMMON_SHARE * len(start), _FEWEST_COMMON)
        return (is_presence & is_rare) * share / max(share, 1 - share)

    def _relabel(self, tally: "_Tally", codes: Ints, round_number: int) -> tuple[Ints, Floats]:
        """One round's labels, and the probabilities of each row's strongest rule."""
        if self.threshold is not None:
            rules = DecisionList.learn(tally.counts, self.alpha, tally.shares, self.threshold)
            first = rules.first_match(tally.holds)
            return rules.labels(first), rules.probabilities[first]
        # Left as they are, the largest class would win every common word, and so every row.
        balance = (tally.shares * len(tally.shares))[:, None] ** -0.5
        rules = DecisionList.learn(tally.counts * balance, self.alpha, tally.shares)
        first = rules.first_match(tally.holds)
        reach = len(codes) * tally.start_share ** (1 - round_number / self.max_iter)
        proposed = np.where(codes == UNLABELED, rules.labels(first), UNLABELED)
        quotas = np.ceil(reach * tally.shares).astype(np.intp)
        return within_quotas(proposed, first, quotas), rules.probabilities[first]

    def _predict_proba(self, X: Matrix) -> Floats:
        rules = self.decision_list_
        return rules.probabilities[rules.first_match(self.conditions_.check(X))]


class _Tally:
    """The rows that meet each condition, by their current label, kept up to date by changes."""

    def __init__(self, holds: sp.csr_array, start: Ints, n_classes: int, weights: Floats) -> None:
        self.holds, self.labels, self.weights = holds, start, weights
        self.shares = class_shares(start, n_classes, smoothing=1)
        self.start_share = float(np.mean(start != UNLABELED))
        self.at_start = self._count(start, start != UNLABELED)
        self.change = np.zeros_like(self.at_start)

    @property
    def counts(self) -> Floats:
        return self.at_start + self.weights * self.change

    def update(self, labels: Ints) -> int:
        """Adopt new labels, and return how many differ from the last."""
        changed = labels != self.labels
        self.change += self._count(labels, changed) - self._count(self.labels, changed)
        self.labels = labels
        return int(changed.sum())

    def _count(self, labels: Ints, among: Mask) -> Ints:
        rows = np.flatnonzero(among & (labels != UNLABELED))
        return count_by_group(self.holds, rows, labels[rows], len(self.shares))


def _is_texts(X: Table) -> bool:
    is_flat = isinstance(X, list | tuple) or len(getattr(X, "shape", ())) == 1
    return is_flat and any(isinstance(item, str) for item in X)
