"""Abney's greedy agreement."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.special import softmax
from sklearn.utils import check_random_state

from ..core import (
    UNLABELED,
    Floats,
    History,
    Ints,
    Matrix,
    Seed,
    SemiSupervisedClassifier,
    class_shares,
    count,
    progress,
)
from ..geometry import sample_rows
from ..views import VIEWS, resolve_views
from ._agreement import Contest, Voter, play_side_by_side, seed_votes
from ._conditions import Conditions, Rule

_SAMPLE_ROWS = 2000
_CANDIDATES = 300


class GreedyAgreement(SemiSupervisedClassifier):
    """Two sets of voting rules, one for each view, grown so that they agree on unlabeled rows.

    If the views are independent given the class, their disagreement bounds the error of each. The
    views take turns to add the one rule that most lowers that bound, counting a tie as an error.
    It helps on sparse features with truly separate views. Where the views agree too little for
    the bound to say anything, the search stops at once and the starting rules remain.

    The paper has two classes and starts from given rules. Here the starting rules are learned from
    the labels, and each of several classes is set against the rest. Candidates are each view's 300
    commonest conditions and its starting ones, and agreement is counted on at most 2,000 rows.
    Probabilities are a softmax of the votes of both views, and are not calibrated.

    Parameters
    ----------
    views : list or str, default="random"
        The columns of the two views (slices, positions, masks or names), or a splitter's name.
    n_seeds : int, default=10
        The starting rules in each view for a class, and as many against it.
    heed_labels : bool, default=True
        Whether to pass over a rule that raises its view's error on the labeled rows and, among
        several classes, to end a class's search before it raises their joint error. The paper does
        not, which lets the views drift into agreeing on something other than the class.
    max_iter : int, default=20
        The most rounds; each view adds a rule a class in each. At 0 only the starting rules vote.
    random_state : int, RandomState or None, default=None
        Seeds the splitter.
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
    rules_ : list of Rule
        The rules, to be read. With two classes, all are for or against the second.
    conditions_, votes_ : Conditions, and ndarray of shape (n_conditions, n_classes)
        The same, as arrays.
    views_ : list of ndarray
        The columns of each view.
    class_shares_ : ndarray of shape (n_classes,)
        The labels' shares, which break ties.
    history_ : History
        The ``cost`` after each round, as a share of the rows.
    n_iter_ : int
        The number of rounds.

    References
    ----------
    Abney (2002). Bootstrapping. ACL 40.

    Examples
    --------
    >>> X = [[1, 0, 1, 0], [0, 1, 0, 1], [1, 0, 0, 0], [0, 0, 0, 1]]
    >>> model = GreedyAgreement([[0, 1], [2, 3]]).fit(X, ["a", "b", None, None])
    >>> model.transduction_.tolist()
    ['a', 'b', 'a', 'b']
    >>> print(*model.rules_[:2], sep="; ")
    x0 -> b (-1); x1 -> b (1)
    """

    _parameter_constraints = {
        "views": VIEWS,
        "n_seeds": [count()],
        "heed_labels": ["boolean"],
        "max_iter": [count(0)],
    }

    def __init__(
        self,
        views: str | Sequence[Any] = "random",
        *,
        n_seeds: int = 10,
        heed_labels: bool = True,
        max_iter: int = 20,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.views = views
        self.n_seeds = n_seeds
        self.heed_labels = heed_labels
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    @property
    def rules_(self) -> list[Rule]:
        """The rules, those with most votes first."""
        names = getattr(self, "feature_names_in_", None)
        rules = [
            Rule(self.conditions_.describe(c, names), label, int(votes[c]))
            for label, votes in zip(self.classes_.tolist(), self.votes_.T, strict=True)
            for c in np.flatnonzero(votes).tolist()
        ]
        return sorted(rules, key=lambda rule: -abs(rule.weight))

    def _fit(self, X: Matrix, codes: Ints) -> Floats:
        rng, names = check_random_state(self.random_state), getattr(self, "feature_names_in_", None)
        self.views_ = resolve_views(self.views, X, codes, rng, names)
        if len(self.views_) != 2:
            raise ValueError(f"GreedyAgreement takes exactly two views, not {len(self.views_)}.")
        self.conditions_ = Conditions.learn(X)
        holds, n_classes = self.conditions_.check(X), len(self.classes_)
        self.class_shares_ = class_shares(codes, n_classes, smoothing=1)
        self.votes_ = self._search(holds, codes)
        self.n_iter_ = len(self.history_)
        return self._probabilities(holds)

    def _search(self, holds: sp.csr_array, codes: Ints) -> Floats:
        """The votes of each condition for each class; with two classes, for the second alone."""
        n_classes, labeled = len(self.classes_), np.flatnonzero(codes != UNLABELED)
        opposed = np.arange(1 if n_classes == 2 else 0, n_classes)
        signs = [np.where(codes[labeled] == code, 1, -1) for code in opposed]
        known, sample = holds[labeled], sample_rows(holds, _SAMPLE_ROWS)
        sides = [np.flatnonzero(np.isin(self.conditions_.columns, view)) for view in self.views_]
        teams = [_recruit(sample[:, side], known[:, side], signs, self.n_seeds) for side in sides]
        pairs = zip(*(voters for _, voters in teams), strict=True)
        active = contests = [Contest(list(pair), self.heed_labels) for pair in pairs]
        self.history_ = History()
        for _ in progress(range(self.max_iter), type(self).__name__, self.verbose):
            if self.heed_labels and n_classes > 2:
                active = play_side_by_side(contests, active, codes[labeled])
            else:
                active = [contest for contest in active if contest.play_round()]
            self.history_.record(cost=float(np.mean([contest.cost for contest in contests])))
            if not active:
                self.history_.stop_reason = "no rule lowers the cost"
                break
        votes = np.zeros((holds.shape[1], n_classes))
        for view, (side, (candidates, _)) in enumerate(zip(sides, teams, strict=True)):
            found = [contest.voters[view].votes for contest in contests]
            votes[np.ix_(side[candidates], opposed)] += np.transpose(found)
        return votes

    def _predict_proba(self, X: Matrix) -> Floats:
        return self._probabilities(self.conditions_.check(X))

    def _probabilities(self, holds: sp.csr_array) -> Floats:
        # The shares are too slight to outweigh a vote: they only break ties.
        return softmax(holds @ self.votes_ + self.class_shares_ / 2, axis=1)


def _recruit(
    sample: sp.csr_array, known: sp.csr_array, signs: list[Ints], n_seeds: int
) -> tuple[Ints, list[Voter]]:
    """One view's candidate conditions, and its voter for each class."""
    seeds = np.array([seed_votes(known, class_signs, n_seeds) for class_signs in signs])
    frequencies = np.bincount(sample.indices, minlength=sample.shape[1])
    common = np.argsort(-frequencies, kind="stable")[:_CANDIDATES]
    candidates = np.union1d(common, np.flatnonzero(seeds.any(axis=0)))
    holds, known = (part[:, candidates].toarray().astype(np.float32) for part in (sample, known))
    starts = zip(signs, seeds[:, candidates], strict=True)
    return candidates, [Voter(holds, known, class_signs, votes) for class_signs, votes in starts]
