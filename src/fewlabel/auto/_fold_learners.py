"""Candidates whose held-out scores take a fit for each fold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from ..core import UNLABELED, Floats, Matrix, class_probabilities, normalize_rows, seeded_clone
from ._opinion import Opinion, Problem
from ._sample import deal_folds

# Bounds the leaves times the classes of one tree, and so a forest's memory.
_CELLS_A_TREE = 100_000


@dataclass
class ForestScorer:
    """The mean vote of some trees."""

    trees: list[Any]

    def scores(self, points: Floats) -> Floats:
        points = np.ascontiguousarray(points)
        votes = _votes(self.trees[0], points)
        for tree in self.trees[1:]:
            votes += _votes(tree, points)
        return votes / len(self.trees) - 1 / votes.shape[1]


@dataclass
class ModelScorer:
    """The probabilities of any classifier, softened: generative models are far too sure."""

    model: Any
    n_classes: int

    def scores(self, points: Matrix) -> Floats:
        probabilities = class_probabilities(self.model, points, self.n_classes)
        logs = np.log(np.maximum(probabilities, 1e-30))
        gaps = logs.max(axis=1, keepdims=True) - logs
        softened = normalize_rows((1 + gaps) ** -(1 + np.log(self.n_classes / 2) / 2))
        return (softened - 1 / self.n_classes).astype(np.float32)


def forest(problem: Problem, extra: bool, n_repeats: int = 16) -> Opinion:
    """A forest in which each tree leaves out one fold, so that held-out votes come free.

    Extra trees look at half the columns. The others are a random forest's, and weigh their rows at
    random in place of a bootstrap, which could lose a class.
    """
    rng = np.random.RandomState(problem.seed)
    labeled, codes = np.ascontiguousarray(problem.labeled), problem.codes
    root = labeled.shape[1] ** 0.5
    settings = {
        "max_features": max(round(min(root**2 / 2, 8 * root) if extra else root), 1),
        "min_samples_leaf": 1 + len(codes) * problem.n_classes // _CELLS_A_TREE,
        "random_state": rng,
    }
    trees, held_out = [], np.zeros((len(codes), problem.n_classes))
    with config_context(skip_parameter_validation=True):
        for _ in range(n_repeats):
            for rows in deal_folds(codes, rng) or [codes[:0]]:
                weights = np.ones(len(codes)) if extra else rng.exponential(size=len(codes))
                weights[rows] = 0
                tree = (ExtraTreeClassifier if extra else DecisionTreeClassifier)(**settings)
                trees.append(_grow(tree, labeled, codes, weights))
                held_out[rows] += _votes(tree, labeled[rows])
    scorer = ForestScorer(trees)
    held_out = held_out / n_repeats - 1 / problem.n_classes
    return Opinion(scorer, scorer.scores(problem.points), held_out)


def refitted(problem: Problem, estimator: Any, n_unlabeled: int | None = None) -> Opinion:
    """Any estimator of this library, fitted anew with each fold's labels hidden."""
    rng = np.random.RandomState(problem.seed)
    used = slice(None if n_unlabeled is None else len(problem.codes) + n_unlabeled)
    points, codes = problem.points[used], problem.padded_codes()[used]

    def fit(hidden: Any) -> ModelScorer:
        visible = codes.copy()
        visible[hidden] = UNLABELED
        return ModelScorer(seeded_clone(estimator, rng).fit(points, visible), problem.n_classes)

    held_out = np.zeros((len(problem.codes), problem.n_classes))
    for rows in deal_folds(problem.codes, rng):
        held_out[rows] = fit(rows).scores(points[rows])
    scorer = fit([])
    return Opinion(scorer, scorer.scores(problem.points), held_out)


def _grow(tree: Any, points: Floats, codes: Any, weights: Floats) -> Any:
    tree.fit(points, codes, sample_weight=weights, check_input=False)
    return tree.set_params(random_state=None)


def _votes(tree: Any, points: Floats) -> Floats:
    return tree.tree_.value[:, 0].astype(np.float32).take(tree.tree_.apply(points), axis=0)
