"""The search for voting rules that make two views agree, for one class against the rest."""

import copy

import numpy as np
import scipy.sparse as sp

from ..core import Floats, Ints, Mask

_SIGNS = np.array([1, -1])
# Keeps a condition that one or two labeled rows meet from looking strong.
_SMOOTHING = 0.1


def agreement_cost(table: Floats) -> Floats:
    """Abney's bound on the errors of two classifiers, averaged, with an abstention as an error.

    The first two axes of ``table`` count the rows by each one's verdict: against, none, for.
    """
    (both_against, _, only_second), _, (only_first, _, both_for) = table
    disagreements = only_first + only_second
    total, costs = table.sum(axis=(0, 1)), []
    for against, in_favor, silent in [
        (both_against + only_second, both_for + only_first, table[1].sum(axis=0)),
        (both_against + only_first, both_for + only_second, table[:, 1].sum(axis=0)),
    ]:
        room = np.minimum(against, in_favor) - disagreements
        error = np.where(room > disagreements, disagreements / np.maximum(room, 1), 1)
        costs.append(error * (total - silent) + silent)
    return (costs[0] + costs[1]) / (2 * total)


class Voter:
    """One view's rules, and their margin on each row.

    ``holds`` and ``known`` say which of the view's candidate conditions the sampled and the labeled
    rows meet. ``signs`` is 1 for a labeled row of the class, and -1 for the others.
    """

    def __init__(self, holds: Floats, known: Floats, signs: Ints, votes: Floats) -> None:
        self.holds, self.known, self.votes = holds, known, votes
        self.balanced_signs = _balance(signs)
        self.margins = holds @ votes

    def __copy__(self) -> "Voter":
        twin = object.__new__(Voter)
        vars(twin).update(vars(self), votes=self.votes.copy(), margins=self.margins.copy())
        return twin

    def harms_labels(self) -> Mask:
        """By sign and condition: whether one more vote raises the error on the labeled rows."""
        margins = self.known @ self.votes
        changes = np.sign(margins + _SIGNS[:, None]) - np.sign(margins)
        return (changes * self.balanced_signs).astype(np.float32) @ self.known < -1e-5


def seed_votes(known: sp.csr_array, signs: Ints, n_seeds: int) -> Floats:
    """A vote for each of the conditions that best mark the class, and against for the reverse."""
    weights = _balance(signs)
    scores = ((weights @ known) / np.sqrt(np.abs(weights) @ known + _SMOOTHING)).round(9)
    votes = np.zeros(len(scores), dtype=np.float32)
    for sign in _SIGNS:
        best = np.argsort(-sign * scores, kind="stable")[:n_seeds]
        votes[best[sign * scores[best] > 0]] = sign
    return votes


def _balance(signs: Ints) -> Floats:
    return signs / np.where(signs > 0, np.sum(signs > 0), np.sum(signs < 0))


class Contest:
    """Two voters that take turns to add the rule which most lowers their joint cost."""

    def __init__(self, voters: list[Voter], heed_labels: bool) -> None:
        self.voters, self.heed_labels = voters, heed_labels
        self.cost = float(agreement_cost(self._table(*voters)))

    def play_round(self) -> bool:
        """Let each view add its best rule, if any lowers the cost. Return whether one did."""
        first, second = self.voters
        return self._add_rule(first, second) | self._add_rule(second, first)

    @property
    def label_margins(self) -> Floats:
        """Both voters' summed margin on each labeled row."""
        return np.add(*(voter.known @ voter.votes for voter in self.voters))

    def _table(self, own: Voter, other: Voter) -> Floats:
        cells = 3 * np.sign(own.margins) + np.sign(other.margins) + 4
        return np.bincount(cells.astype(np.intp), minlength=9).reshape(3, 3)

    def _add_rule(self, own: Voter, other: Voter) -> bool:
        # One more vote changes the verdict only where the margin is -1, 0 or 1.
        cells = 3 * own.margins + np.sign(other.margins) + 4
        members = (np.arange(9)[:, None] == cells).astype(np.float32)
        below, tied, above = (members @ own.holds).reshape(3, 3, -1)
        changes = np.stack([[-below, below - tied, tied], [tied, above - tied, -above]], axis=2)
        costs = agreement_cost(self._table(own, other)[:, :, None, None] + changes)
        if self.heed_labels:
            costs[own.harms_labels()] = np.inf
        direction, rule = np.unravel_index(costs.argmin(), costs.shape)
        if costs[direction, rule] >= self.cost - 1e-12:
            return False
        self.cost = float(costs[direction, rule])
        own.votes[rule] += _SIGNS[direction]
        own.margins += _SIGNS[direction] * own.holds[:, rule]
        return True


def play_side_by_side(contests: list[Contest], active: list[Contest], codes: Ints) -> list[Contest]:
    """Play a round of each class's contest, and return the contests that go on.

    Votes that suit one class against the rest can still outbid another class on its rows. A contest
    whose round thus misclassifies more labels takes that round back, and ends.
    """
    margins, going_on = np.array([contest.label_margins for contest in contests]), []
    for contest in active:
        code, n_wrong = contests.index(contest), np.sum(margins.argmax(axis=0) != codes)
        before = list(map(copy.copy, contest.voters)), contest.cost, margins[code].copy()
        if not contest.play_round():
            continue
        margins[code] = contest.label_margins
        if np.sum(margins.argmax(axis=0) != codes) > n_wrong:
            contest.voters, contest.cost, margins[code] = before
        else:
            going_on.append(contest)
    return going_on
