"""Semi-supervised additive logistic regression: boosting with a graph term."""

from typing import Any

import numpy as np

from ..core import Seed, Table, count, positive
from ..geometry import laplacian, neighbor_graph
from ._boosting import BoostingClassifier, Round, Rounds
from ._margins import CostAlong, Margins
from ._weak_learners import Trainer

# The share of the margin cost's fall that the graph term may take away.
_CONCESSION = 0.5
# When a learner does not lower the margin cost, the next try gives the graph less say.
_RETRIES = (1, 1 / 4, 1 / 16, 1 / 64, 1 / 256, 0)
_NEWTON_STEPS = 20
_LONGEST_STEP = 20


class GraphBoost(BoostingClassifier):
    """Boosting that also keeps the combined vote smooth over a graph of neighbors.

    The objective is AdaBoost's exponential margin cost plus ``graph_weight * Fᵀ Δ F / 2``, where F
    is the vote on all rows and Δ the graph's Laplacian over the sum of its weights. Each learner is
    fitted to the objective's gradient, in which an unlabeled row has two pseudo-classes: the
    ensemble's own vote, and the class toward which its neighbors pull. Its step is found by Newton
    and Raphson's method. Only the learners are needed to predict.

    The graph helps when neighbors share a class, and hurts when distances are mostly noise. The
    defaults use it lightly. For classes that are thin, connected shapes, try ``graph_weight=30,
    max_step=2, sample_size=None``.

    Parameters
    ----------
    estimator : classifier, default=None
        The base learner; by default an extremely randomized tree of depth 12. It has to be
        flexible to follow the graph. One that takes no sample weights gets resampled rows.
    n_estimators : int, default=200
        The most rounds.
    graph_weight : float, default=0.1
        The weight of the graph term. With this and ``unlabeled_weight`` at 0, and no ``max_step``
        or ``sample_size``, this is AdaBoost.
    adaptive : bool, default=True
        Whether to lower the graph's weight in any round where it would raise the margin cost.
    unlabeled_weight : float or None, default=0.0
        The weight of all unlabeled rows in the margin cost, as a multiple of all labeled ones.
        With None every row weighs the same.
    n_neighbors : int, default=10
        The neighbors of each row in the graph.
    encoder : transformer, default=None
        Makes numbers for the graph, when X is text or a mixed frame that ``estimator`` reads.
    max_step : float or None, default=0.01
        The most weight that one learner gets. A small one averages many learners, as a forest does.
    sample_size : int or None, default=100
        Each learner sees as many rows as there are labels and this many more, drawn by weight.
        With None it sees all.
    n_jobs : int, default=None
        Threads that find neighbors.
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
        For each round the ``step``, the ``graph_weight`` in force and the ``margin_cost``, which
        never rises if ``adaptive``.

    Notes
    -----
    This is a reconstruction: the paper's full text was not available. The rule that adapts the
    graph's weight, the constants, and the form for more than two classes (that of SAMME, with one
    learner a round) are our own.

    References
    ----------
    Song, Cai, Nie and Zhang (2007), on semi-supervised additive logistic regression.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, truth = make_moons(300, noise=0.05, random_state=0)
    >>> y = np.where(np.arange(300) < 10, truth, -1)
    >>> model = GraphBoost(graph_weight=30, max_step=2, sample_size=None, random_state=0)
    >>> model.fit(X, y).score(X, truth) > 0.9
    True
    """

    _parameter_constraints: dict[str, list[Any]] = {
        "graph_weight": [positive(or_zero=True)],
        "adaptive": ["boolean"],
        "n_neighbors": [count()],
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 200,
        graph_weight: float = 0.1,
        adaptive: bool = True,
        unlabeled_weight: float | None = 0.0,
        n_neighbors: int = 10,
        encoder: Any = None,
        max_step: float | None = 0.01,
        sample_size: int | None = 100,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.graph_weight = graph_weight
        self.adaptive = adaptive
        self.unlabeled_weight = unlabeled_weight
        self.n_neighbors = n_neighbors
        self.encoder = encoder
        self.max_step = max_step
        self.sample_size = sample_size
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _rounds(self, X: Table, trainer: Trainer, margins: Margins) -> Rounds:
        edges = neighbor_graph(self._points(X, trainer.rng), self.n_neighbors, self.n_jobs).weights
        operator = laplacian(edges.astype(np.float64)) * (2 / (edges.sum(dtype=np.float64) or 1))
        pull = np.zeros_like(margins.scores)  # the graph term's negative gradient
        rows, units = np.arange(len(pull)), np.eye(margins.n_classes)
        while True:
            descent = margins.descent()
            fall, opposition = float(np.vdot(descent, descent)), -float(np.vdot(descent, pull))
            most = self._cap(self.graph_weight, fall, opposition)
            for weight in np.multiply(most, _RETRIES):
                gradient = descent + weight * pull
                targets = gradient.argmax(axis=1)
                learner = trainer.fit(targets, gradient[rows, targets].clip(0))
                votes = trainer.votes(learner)
                cost, gain = margins.along(votes), pull[rows, votes].sum()
                if cost.falls if self.adaptive else weight * gain > cost.derivative(0):
                    break
            else:
                return
            bend = operator @ units.take(votes, axis=0)
            step, weight = self._step(cost, weight, gain, bend[rows, votes].sum())
            pull -= step * bend
            yield Round(learner, votes, step, {"graph_weight": float(weight)})

    def _cap(self, weight: float, fall: float, opposition: float) -> float:
        """Lower the graph's weight until it cancels only a part of the margin cost's fall."""
        if self.adaptive and weight * opposition > _CONCESSION * fall and opposition > 0:
            return max(_CONCESSION * fall / opposition, 0)
        return weight

    def _step(
        self, cost: CostAlong, weight: float, gain: float, curvature: float
    ) -> tuple[float, float]:
        """The step and graph weight, for a graph term of ``curvature * c² / 2 - gain * c``."""
        longest = 2 * cost.best_step if self.adaptive else _LONGEST_STEP
        weight = self._cap(weight, -cost.derivative(0), -gain)
        weight = self._cap(weight, cost.derivative(longest), gain - longest * curvature)
        step, limit = 0.0, min(longest, self.max_step or np.inf)
        for _ in range(_NEWTON_STEPS):
            slope = cost.derivative(step) + weight * (curvature * step - gain)
            move = slope / (cost.derivative(step, 2) + weight * curvature)
            step, before = min(max(step - move, 0), limit), step
            if abs(step - before) <= 1e-10 * step:
                break
        return float(step), weight
