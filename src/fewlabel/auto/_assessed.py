"""One method of the user's choice, with the same account of itself as the blend gives."""

from functools import partial
from os import PathLike
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import check_array

from ..core import (
    CLASSIFIER,
    Floats,
    Ints,
    Mask,
    Matrix,
    Seed,
    Table,
    class_probabilities,
    progress,
)
from ..geometry import row_blocks
from ..mixture import Parts
from ._assessment import CandidateResult
from ._base import LIKENESS, AssessedClassifier, Outcome, as_probabilities
from ._candidates import CANDIDATES
from ._estimate import matching_gain
from ._panel import consult
from ._sample import Sample
from ._spaces import Points
from ._trial import fit_partly_labeled, held_out_probabilities, seeded


class Assessed(AssessedClassifier):
    """Run one estimator on a raw table, and assess it as ``AutoClassifier`` does its blend.

    The accuracy is that of five folds, each with its labels hidden and its rows kept.

    Parameters
    ----------
    estimator : classifier
        It is given the encoded table.
    views : list, default=None
        Groups of input columns, which become the estimator's ``views``.
    embedding : str or path, default=None
        A sentence model for the text columns, as for ``TableEncoder``.
    random_state : int, RandomState or None, default=None
        The seed of the folds, and of the estimator if it has none.
    verbose : bool, default=False
        Whether to show progress.

    Attributes
    ----------
    estimator_ : classifier
        Fitted on all rows, with classes numbered from 0. The other attributes are those of
        ``AutoClassifier``.

    Examples
    --------
    >>> from fewlabel import LabelSpreading
    >>> from sklearn.datasets import load_wine
    >>> X, truth = load_wine(return_X_y=True)
    >>> y = np.where(np.arange(len(X)) % 10 == 0, truth, -1)
    >>> Assessed(LabelSpreading(), random_state=0).fit(X, y).assessment_.accuracy > 0.8
    True
    """

    _parameter_constraints = {"estimator": [CLASSIFIER]}
    _rest: Parts | None = None  # only during fit_parts

    def __init__(
        self,
        estimator: Any,
        views: Any = None,
        *,
        embedding: str | PathLike[str] | None = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.embedding = embedding
        self.random_state = random_state
        self.verbose = verbose

    def fit_parts(self, X: Table, y: Any, rest: Parts) -> Self:
        """Fit a mixture on a table that is held in parts, and assess it on the pilot.

        Parameters
        ----------
        X, y : table and labels
            The rows that ``fewlabel.mixture.in_pilot`` marks.
        rest : Parts
            All other rows, in the same form as X.

        Returns
        -------
        self
            The fitted estimator. Its results by row cover X.
        """
        self._rest = rest
        try:
            return self.fit(X, y)
        finally:
            del self._rest

    def _fit_estimator(self, estimator: Any, X: Matrix, codes: Ints, seed: int) -> Any:
        if self._rest is None:
            return fit_partly_labeled(estimator, X, codes, seed)
        as_floats = partial(check_array, accept_sparse="csr", dtype=X.dtype, ensure_min_samples=0)
        rest = self._rest.map(self.encoder_.transform if self.encoder_ else as_floats)
        return seeded(estimator, seed).fit_parts(X, codes, rest)

    def _learn(
        self, X: Matrix, codes: Ints, sample: Sample, groups: dict[str, Points], seed: int
    ) -> Outcome:
        estimator, name = clone(self.estimator), type(self.estimator).__name__
        if self.view_columns_:
            estimator.set_params(views=self.view_columns_)
        self.estimator_ = self._fit_estimator(estimator, X, codes, seed)
        folds = sample.folds(np.random.RandomState(seed))
        steps = progress(folds, f"{name}: testing", self.verbose)
        held_out = held_out_probabilities(estimator, sample.X, codes[sample.rows], steps, seed)
        held_out = _logits(held_out[np.argsort(np.concatenate([sample.judged[:0], *folds]))])
        n_judged = len(held_out)
        hits = int(np.sum(held_out.argmax(axis=1) == sample.codes[sample.judged]))
        accuracy = (hits + 0.5) / (n_judged + 1)

        rows = (
            sample.rows[len(sample.codes) :]
            if len(sample.rows) > len(sample.codes)
            else sample.rows
        )
        known = getattr(self.estimator_, "label_distributions_", None)
        logits = self._raw_logits(X[rows]) if known is None else _logits(known[rows])
        is_clamped = len(sample.rows) == len(sample.codes) and n_judged
        self.gain_ = matching_gain(held_out if is_clamped else logits, accuracy)
        supervised = {key: each for key, each in CANDIDATES.items() if each.supervised}
        panel = consult(sample, groups, supervised, seed)[0]
        candidates = {name: CandidateResult(hits / (n_judged or np.nan), 1.0)}
        logits, held_out = self.gain_ * logits, self.gain_ * held_out
        return Outcome(logits, held_out, accuracy, n_judged + 1, candidates, panel)

    def _raw_logits(self, X: Matrix) -> Floats:
        return _logits(class_probabilities(self.estimator_, X, len(self.classes_)))

    def _weigh_rows(self, X: Matrix) -> tuple[Floats, Mask]:
        blocks = row_blocks(X.shape[0], self.spaces_.width, 2**22)
        points = (Points(self.spaces_, X[rows])[LIKENESS] for rows in blocks)
        strange = np.concatenate([self.familiarity_.find_strangers(each) for each in points])
        return as_probabilities(self.gain_ * self._raw_logits(X), strange), strange


def _logits(probabilities: Floats) -> Floats:
    """Squeezed, so that a model that is all but certain of every row can still rank them."""
    logs = np.log(np.maximum(probabilities, 1e-300, dtype=np.float64))
    return -np.log1p(logs.max(axis=1, keepdims=True) - logs)
