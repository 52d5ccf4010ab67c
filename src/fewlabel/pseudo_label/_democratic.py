"""Several algorithms, whose majority teaches those that dissent."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from ..core import UNLABELED, Floats, Ints, Seed, Table, count, fraction, normalize_rows
from ..geometry import without_openmp
from ._classroom import Classroom, Teaching
from ._guards import safeguarded, until_alike
from ._judging import Bounds, cross_validate, worth
from ._learner import Learner
from ._lesson import Lesson
from ._loop import PseudoLabelClassifier
from ._sources import on_algorithms

_N_FOLDS = 5


class DemocraticCoLearning(PseudoLabelClassifier):
    """The majority of several algorithms teaches those that dissent (Zhou and Goldman, 2004).

    It needs no views: the learners differ by their algorithms. In the paper, a learner takes the
    rows on which it was outvoted if they outweigh the noise that they bring. It helps when the
    learners are about equally good and err on different rows; two weak ones can outvote and spoil
    a strong one.

    The procedure follows public implementations, since the paper's full text was not available.
    Theirs is ``safeguard=False, pool_size=None, min_disagreement=None``, with naive Bayes, a tree
    and three nearest neighbors.

    Parameters
    ----------
    estimators : list of classifiers, default=None
        Three or more different algorithms. By default a decision tree, three nearest neighbors, and
        naive Bayes on words or else a shrunken linear discriminant, all free of the columns' units.
    safeguard : bool, default=True
        The paper judges the learners on the rows that they were trained on, which flatters a tree,
        and teaches disputed rows only, whose labels are the least reliable. With the safeguard they
        are judged by five-fold cross-validation, and all take one lesson: the rows, disputed or
        not, on which the majority includes the best learner. They predict by their probabilities,
        weighted by squared accuracy, since the paper's vote ignores a learner that is right less
        than half the time. It also applies ``pseudo_label.keeping_shares`` and
        ``deferring_to_labels``.
    pool_size : int or None, default=2000
        The most unlabeled rows to teach with. None is all. Nearest neighbors predict in a time that
        grows with it.
    min_disagreement : float or None, default=0.01
        Stop when the learners differ on a smaller share of the rows: see
        ``pseudo_label.until_alike``.
    max_iter : int or None, default=30
        The most rounds. With 0 only the labels are used.
    n_jobs : int, default=None
        Threads on which to fit the learners.
    random_state : int, RandomState or None, default=None
        Seeds the folds, the pool and the classifiers.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    weights_ : ndarray of shape (n_learners,)
        The middle of each learner's interval of accuracy.
        ``pseudo_label.PseudoLabelClassifier`` lists the other attributes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, truth = load_iris(return_X_y=True)
    >>> y = np.where(np.arange(150) % 5 == 0, truth, -1)
    >>> DemocraticCoLearning(random_state=0).fit(X, y).score(X, truth) > 0.85
    True
    """

    _parameter_constraints: dict[str, list[Any]] = {
        "estimators": [list, tuple, None],
        "safeguard": ["boolean"],
        "pool_size": [count(), None],
        "min_disagreement": [fraction(), None],
    }

    def __init__(
        self,
        estimators: list[Any] | None = None,
        *,
        safeguard: bool = True,
        pool_size: int | None = 2000,
        min_disagreement: float | None = 0.01,
        max_iter: int | None = 30,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.estimators = estimators
        self.safeguard = safeguard
        self.pool_size = pool_size
        self.min_disagreement = min_disagreement
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def recruit(self, room: Classroom) -> list[Learner]:
        """One learner for each algorithm."""
        if self.estimators is None:
            if room.weights is not None:
                raise ValueError(
                    "The default nearest neighbors take no sample_weight. Pass estimators that do."
                )
            fewest = int(np.bincount(room.codes[room.labeled]).min())
            defaults = [None, DecisionTreeClassifier(), KNeighborsClassifier(min(3, fewest))]
            return [room.enroll(estimator, encode=True) for estimator in defaults]
        if len(self.estimators) < 3:
            raise ValueError(
                f"estimators must list three or more classifiers, not {len(self.estimators)}. "
                "StatisticalCoLearning takes two."
            )
        return on_algorithms(room, self.estimators)

    def teach(self, room: Classroom) -> Teaching:
        """The majority labels rows for each learner that would gain from them."""
        pool = room.pool(self.pool_size)
        vote = self._follow_best if self.safeguard else self._outvote
        rule = until_alike(room, vote(room, pool), self.min_disagreement, rows=pool)
        return safeguarded(room, rule) if self.safeguard else rule

    def combine(self, learners: Iterable[Learner]) -> Floats:
        """Weigh the probabilities, or score each class by the group that votes for it."""
        if self.safeguard:
            pairs = zip(self.weights_, learners, strict=True)
            return normalize_rows(np.asarray(sum(w**2 * each.probabilities() for w, each in pairs)))
        votes = np.array([learner.votes() for learner in learners])
        return normalize_rows(group_scores(votes, self.weights_, len(self.classes_)))

    def _fit(self, X: Table, codes: Ints, weights: Floats | None = None) -> Floats:
        with without_openmp():  # scikit-learn's nearest neighbors use it
            return super()._fit(X, codes, weights)

    def _predict_proba(self, X: Table) -> Floats:
        with without_openmp():
            return super()._predict_proba(X)

    def _ballot(self, room: Classroom, pool: Ints) -> tuple[Ints, Ints]:
        """Each learner's votes, and the majority's labels."""
        self._conclude(room)
        votes = np.array([learner.votes(pool) for learner in room.learners])
        return votes, confident_majority(votes, self.weights_, room.n_classes)

    def _follow_best(self, room: Classroom, pool: Ints) -> Teaching:
        votes, labels = self._ballot(room, pool)
        suits = (labels == votes[self.weights_.argmax()]) & ((votes == labels).sum(axis=0) > 1)
        yield [Lesson(pool, labels)[suits]] * len(votes)
        return "each learner has had its lesson"

    def _outvote(self, room: Classroom, pool: Ints) -> Teaching:
        lessons, n_wrong = [Lesson()] * len(room.learners), np.zeros(len(room.learners))
        while True:
            votes, labels = self._ballot(room, pool)
            lows = [_fit_to(each, each.given + each.lesson).low for each in room.learners]
            taught: list[Lesson | None] = [None] * len(lessons)
            for i, lesson in enumerate(lessons):
                suits = (labels != UNLABELED) & (labels != votes[i])
                offer = Lesson(pool, labels)[suits & ~np.isin(pool, lesson.rows)]
                held, added = len(room.labeled) + len(lesson), (1 - np.mean(lows)) * len(offer)
                if worth(held + len(offer), n_wrong[i] + added) > worth(held, n_wrong[i]):
                    taught[i] = lessons[i] = lesson + offer
                    n_wrong[i] += added
            if not any(taught):
                return "no learner would gain from another lesson"
            yield taught

    def _conclude(self, room: Classroom) -> None:
        if not self.safeguard:
            self.weights_ = np.array([_fit_to(each, each.given).middle for each in room.learners])
        elif not hasattr(self, "weights_"):
            tested, hits = cross_validate(room, _N_FOLDS)
            self.weights_ = Bounds.of(hits.sum(axis=1), len(tested)).middle

    def _wraps_own_learner(self) -> bool:
        return self.estimators is None


def confident_majority(votes: Ints, weights: Floats, n_classes: int) -> Ints:
    """The class with the most votes, where its voters also outweigh any other's; else -1."""
    sizes, summed = _groups(votes, weights, n_classes)
    labels = (sizes + summed / (len(votes) + 1)).argmax(axis=0)
    is_heaviest = summed >= summed[labels, np.arange(len(labels))]
    return np.where(is_heaviest.sum(axis=0) == 1, labels, UNLABELED)


def group_scores(votes: Ints, weights: Floats, n_classes: int) -> Floats:
    """By row and class, the voters' mean weight, with Laplace's correction for a small group."""
    # Only learners that are mostly right vote, unless none is, as with many classes.
    voters = weights > 0.5 if weights.max() > 0.5 else slice(None)
    sizes, summed = _groups(votes[voters], weights[voters], n_classes)
    return ((sizes + 0.5) / (sizes + 1) * summed / np.maximum(sizes, 1)).T


def _groups(votes: Ints, weights: Floats, n_classes: int) -> tuple[Floats, Floats]:
    """By class and row, the number of votes and their summed weight."""
    sizes, summed = np.zeros((2, n_classes, votes.shape[1]))
    for vote, weight in zip(votes, weights, strict=True):
        chosen = vote == np.arange(n_classes)[:, None]
        sizes += chosen
        summed += weight * chosen
    return sizes, summed


def _fit_to(learner: Learner, lesson: Lesson) -> Bounds:
    return Bounds.of((learner.votes(lesson.rows) == lesson.labels).sum(), len(lesson))
