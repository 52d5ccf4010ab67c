"""ASSEMBLE: boosting in which an unlabeled row's class is the ensemble's own vote."""

from typing import Any

import numpy as np

from ..core import Seed, Table, fraction
from ..geometry import build_index
from ._boosting import BoostingClassifier, Round, Rounds
from ._margins import Margins
from ._weak_learners import Trainer


class Assemble(BoostingClassifier):
    """Boosting in which each unlabeled row is given the class that the ensemble votes for.

    Those rows then count in AdaBoost's margin cost, so that the next learner attends to the ones
    on which the vote is close. They start with the class of their nearest labeled row. It helps
    when classes are well apart, and hurts when early mistakes are many, since it confirms them.

    Parameters
    ----------
    estimator : classifier, default=None
        The base learner; by default an extremely randomized tree of depth 12. One that takes no
        sample weights gets resampled rows.
    n_estimators : int, default=50
        The most rounds.
    unlabeled_weight : float or None, default=0.03
        The weight of all unlabeled rows in the margin cost, as a multiple of all labeled ones.
        With None every row weighs the same.
    labeled_share : float, default=0.9
        The labeled rows' share of the weight in the first round. With 1 the first learner sees
        only them, and no neighbors are needed.
    balance : bool, default=True
        Whether to shift the final vote, so that each class's mean part of it is its share of the
        labels. The ensemble's own pseudo-classes let one class grow at the others' expense.
    encoder : transformer, default=None
        Makes numbers for the neighbors, when X is text or a mixed frame that ``estimator`` reads.
    max_step : float or None, default=0.02
        The most weight that one learner gets. A small one averages many learners, as a forest does.
    sample_size : int or None, default=100
        Each learner sees as many rows as there are labels and this many more, drawn by weight.
        With None it sees all.
    random_state : int, RandomState or None, default=None
        Seeds the learners and their samples.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes.
    transduction_ : ndarray of shape (n_samples,)
        The given or predicted label of each row.
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        Their probabilities, which are not calibrated.
    estimators_, estimator_weights_ : list, ndarray
        The learners, whose classes are positions in ``classes_``, and the step of each.
    scales_ : ndarray of shape (n_features,)
        What the default trees' columns are divided by: 1, unless their unit is extreme.
    history_ : History
        For each round the learner's weighted ``error``, its ``step`` and the ``margin_cost``.

    Notes
    -----
    The paper's setting is ``n_estimators=25, unlabeled_weight=None, balance=False, max_step=None,
    sample_size=0``. Unlike there, rows are drawn at even spacing along their weights, and more than
    two classes take SAMME's step.

    References
    ----------
    Bennett, Demiriz and Maclin (2002). Exploiting unlabeled data in ensemble methods. KDD.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, truth = load_iris(return_X_y=True)
    >>> y = np.where(np.arange(150) % 10 == 0, truth, -1)
    >>> model = Assemble(n_estimators=20, random_state=0).fit(X, y)
    >>> model.score(X, truth) > 0.85, len(list(model.staged_predict(X)))
    (True, 20)
    """

    _parameter_constraints: dict[str, list[Any]] = {
        "labeled_share": [fraction("right")],
        "balance": ["boolean"],
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        unlabeled_weight: float | None = 0.03,
        labeled_share: float = 0.9,
        balance: bool = True,
        encoder: Any = None,
        max_step: float | None = 0.02,
        sample_size: int | None = 100,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.unlabeled_weight = unlabeled_weight
        self.labeled_share = labeled_share
        self.balance = balance
        self.encoder = encoder
        self.max_step = max_step
        self.sample_size = sample_size
        self.random_state = random_state
        self.verbose = verbose

    def _rounds(self, X: Table, trainer: Trainer, margins: Margins) -> Rounds:
        if self.labeled_share < 1 and margins.row_weights[margins.unlabeled].any():
            self._start_from_neighbors(X, trainer, margins)
        while True:
            learner = trainer.fit(margins.classes, margins.costs)
            votes = trainer.votes(learner)
            cost = margins.along(votes)
            if not cost.falls:
                return
            error = float(cost.wrong / (cost.right + cost.wrong))
            yield Round(
                learner, votes, min(cost.best_step, self.max_step or np.inf), {"error": error}
            )

    def _start_from_neighbors(self, X: Table, trainer: Trainer, margins: Margins) -> None:
        points, unlabeled = self._points(X, trainer.rng), margins.unlabeled
        labeled = np.flatnonzero(margins.costs)
        nearest = build_index(points[labeled]).query(points[unlabeled], 1).indices[:, 0]
        margins.classes[unlabeled] = margins.classes[labeled[nearest]]
        weights = margins.row_weights[unlabeled]
        margins.costs *= self.labeled_share
        margins.costs[unlabeled] = (1 - self.labeled_share) * weights / weights.sum()
