"""What ``AutoClassifier`` and ``Assessed`` share: raw tables in, judged labels out."""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.utils import Tags, check_random_state

from ..core import (
    UNLABELED,
    Floats,
    Ints,
    Mask,
    Matrix,
    Seed,
    SemiSupervisedClassifier,
    Table,
    check_matrix,
)
from ..tables import TableEncoder
from ..views import VIEWS
from ._assessment import (
    Assessment,
    CandidateResult,
    can_estimate,
    class_cautions,
    judge_help,
    recall_by_class,
    sampling_cautions,
    write_verdict,
)
from ._blend import blend
from ._estimate import estimate, gather_evidence, posterior
from ._familiarity import Familiarity, labels_are_unlike_the_rest
from ._inputs import as_matrix, fill_gaps, is_table
from ._layout import find_views, fit_views, view_columns
from ._panel import Panel
from ._priors import stored_priors
from ._sample import Sample, draw_sample
from ._spaces import Points

MOST_CLASSES, MOST_COLUMNS = 1000, 5_000_000
# The space in which rows are like or unlike one another.
LIKENESS = "ranked principal"
_LEAST_CONFIDENCE = 0.6
# A label is doubted if, with it hidden, another class is given more than this.
_DOUBTED_ABOVE = 0.9


class Outcome(NamedTuple):
    """What a method found on the sample: calibrated logits, and how accurate they are."""

    logits: Floats
    held_out: Floats
    accuracy: float
    worth: float
    candidates: dict[str, CandidateResult]
    supervised: Panel


class Judgment(NamedTuple):
    """For each row: the class, the chance that it is right, and "predicted" or "unsure"."""

    labels: NDArray[Any]
    confidence: Floats
    status: NDArray[Any]


class AssessedClassifier(SemiSupervisedClassifier):
    """A classifier of raw tables that says how far to trust it."""

    _parameter_constraints = {
        "views": [*VIEWS, None],
        "embedding": TableEncoder._parameter_constraints["embedding"],
    }

    views: Any
    embedding: Any
    random_state: Seed
    verbose: bool

    def judge(self, X: Table) -> Judgment:
        """Label new rows, and say which of the labels to trust.

        Parameters
        ----------
        X : array-like, sparse matrix, frame or list of texts
            Rows with the columns seen in ``fit``.

        Returns
        -------
        labels, confidence, status : ndarray of shape (n_samples,)
            As in ``transduction_``, ``confidence_`` and ``status_``.
        """
        probabilities, strange = self._weigh_rows(self.encode(X))
        labels = self.classes_[probabilities.argmax(axis=1)]
        return Judgment(labels, probabilities.max(axis=1), _status(probabilities, strange))

    def encode(self, X: Table) -> Matrix:
        """Turn rows into the matrix that the model reads.

        Parameters
        ----------
        X : array-like, sparse matrix, frame or list of texts
            Rows with the columns seen in ``fit``.

        Returns
        -------
        ndarray or CSR matrix
            The output of ``encoder_``, or X itself if there is none.
        """
        return self._encode(self._check_new_rows(X))

    @abstractmethod
    def _learn(
        self, X: Matrix, codes: Ints, sample: Sample, groups: dict[str, Points], seed: int
    ) -> Outcome:
        """Fit the method, given all rows, the sample of them, and that sample's spaces."""

    @abstractmethod
    def _weigh_rows(self, X: Matrix) -> tuple[Floats, Mask]:
        """The class probabilities of encoded rows, and which rows are strangers."""

    def _fit(self, X: Table, codes: Ints) -> Floats:
        if len(self.classes_) > MOST_CLASSES:
            raise ValueError(
                f"y has {len(self.classes_):,} classes, and the limit is {MOST_CLASSES:,}. Is it "
                "an identifier or a measurement?"
            )
        rng = check_random_state(self.random_state)
        self.encoder_, X = as_matrix(X, codes, self.embedding, self.verbose)
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self.encoder_, name):
                setattr(self, name, getattr(self.encoder_, name))
        given = [] if self.views is None else view_columns(self.views, X, self.encoder_, codes, rng)
        sample = draw_sample(X, codes, rng)
        self.means_ = None if self.encoder_ or sp.issparse(X) else sample.X.mean(axis=0)
        groups = fit_views(sample.X, find_views(sample.X, self.encoder_, given), sample.n_classes)
        self.view_columns_, self.spaces_ = given, groups[""].spaces
        points = groups[""][LIKENESS]
        self.familiarity_ = Familiarity.fit(points, len(sample.codes))
        outcome = self._learn(X, codes, sample, groups, rng.randint(2**31 - 1))
        strange = self.familiarity_.find_strangers(points[len(sample.codes) :])
        self.held_out_rows_ = sample.rows[sample.judged]
        self.held_out_distributions_ = softmax(outcome.held_out, axis=1)
        self._assess(outcome, sample, points, strange, int(np.sum(codes == UNLABELED)))
        return self._fill(X, codes, sample, outcome.logits, strange)

    def _fill(
        self, X: Matrix, codes: Ints, sample: Sample, logits: Floats, strange: Mask
    ) -> Floats:
        """Give every row its probabilities, confidence and status."""
        probabilities = np.zeros((len(codes), sample.n_classes))
        strangers, is_new = np.zeros(len(codes), dtype=bool), codes == UNLABELED
        if len(seen := sample.rows[len(sample.codes) :]):
            probabilities[seen], strangers[seen] = as_probabilities(logits, strange), strange
            is_new[seen] = False
        if is_new.any():
            probabilities[is_new], strangers[is_new] = self._weigh_rows(X[is_new])
        self.status_ = np.where(codes == UNLABELED, _status(probabilities, strangers), "given")
        self.confidence_ = np.where(codes == UNLABELED, probabilities.max(axis=1), 1)
        rows, held_out = self.held_out_rows_, self.held_out_distributions_
        own = held_out[np.arange(len(rows)), codes[rows]]
        doubted = (held_out.max(axis=1) > _DOUBTED_ABOVE) & (own < 1 - _DOUBTED_ABOVE)
        if not np.isnan(self.assessment_.accuracy):
            self.status_[rows[doubted]], self.confidence_[rows[doubted]] = "doubted", own[doubted]
        return probabilities

    def _assess(
        self, outcome: Outcome, sample: Sample, points: Floats, strange: Mask, n_unlabeled: int
    ) -> None:
        classes, n_labeled = self.classes_.tolist(), len(sample.codes)
        codes = sample.codes[sample.judged]
        recall = recall_by_class(outcome.held_out.argmax(axis=1), codes, len(classes))
        ranked = sorted(outcome.candidates.items(), key=lambda item: -item[1].weight)
        said = Assessment(
            recall=dict(zip(classes, recall.tolist(), strict=True)), candidates=dict(ranked)
        )
        self.assessment_ = said
        if not can_estimate(len(codes), n_labeled):
            return
        # By chance alone, a few rows are farther from the labels than these are from each other.
        share = strange.mean() if n_unlabeled else 0.0
        share *= share > 0.03 + 3 / n_labeled
        found = estimate(outcome.accuracy, outcome.worth, n_unlabeled)
        found = found._replace(
            accuracy=found.accuracy * (1 - share / 2), low=found.low * (1 - share)
        )
        alone = blend(outcome.supervised, stored_priors())
        baseline = float(posterior(gather_evidence(alone, codes), stored_priors(), "baseline"))
        differ = np.mean(alone.logits.argmax(axis=1) != outcome.logits.argmax(axis=1))
        helped = judge_help(outcome.accuracy - baseline, differ, outcome.worth)
        said.accuracy, said.low, said.high = map(float, found)
        said.baseline_accuracy = float(baseline * (1 - share / 2)) if n_unlabeled else said.accuracy
        said.helped = helped if n_unlabeled else "no"
        said.balanced_accuracy = float(np.nanmean(recall))
        said.verdict = write_verdict(found, said.baseline_accuracy, said.helped, n_unlabeled)
        is_shifted = labels_are_unlike_the_rest(points, n_labeled)
        said.cautions = [
            *sampling_cautions(is_shifted, share, sample.n_repeats),
            *class_cautions(classes, recall, outcome.supervised.counts / n_labeled, found),
        ]

    def _predict_proba(self, X: Table) -> Floats:
        return self._weigh_rows(self._encode(X))[0]

    def _encode(self, X: Table) -> Matrix:
        return fill_gaps(X, self.means_) if self.encoder_ is None else self.encoder_.transform(X)

    def _check_X(self, X: Table, *, reset: bool) -> Table:
        if is_table(X) if reset else self.encoder_ is not None:
            return X
        X = check_matrix(self, X, reset=reset, ensure_all_finite="allow-nan")
        if X.shape[1] > MOST_COLUMNS:
            raise ValueError(f"X has {X.shape[1]:,} columns, and the limit is {MOST_COLUMNS:,}.")
        return X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def as_probabilities(logits: Floats, strange: Mask) -> Floats:
    """Strangers go halfway to knowing nothing: no held-out row vouches for them."""
    probabilities = softmax(logits.astype(np.float64), axis=1)
    probabilities[strange] = (probabilities[strange] + 1 / logits.shape[1]) / 2
    return probabilities


def _status(probabilities: Floats, strange: Mask) -> NDArray[Any]:
    unsure = strange | (probabilities.max(axis=1) < _LEAST_CONFIDENCE)
    return np.where(unsure, "unsure", "predicted")
