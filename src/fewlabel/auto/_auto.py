"""The blend of many methods."""

from os import PathLike
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..core import Floats, Ints, Mask, Matrix, Seed, Table, progress
from ..geometry import map_threads, row_blocks
from ._assessment import CandidateResult
from ._base import LIKENESS, AssessedClassifier, Outcome, as_probabilities
from ._blend import blend
from ._candidates import CANDIDATES
from ._committee import Committee
from ._estimate import gather_evidence, matching_gain, posterior, worth_of
from ._panel import consult
from ._priors import stored_priors
from ._sample import Sample
from ._spaces import Points


class AutoClassifier(AssessedClassifier):
    """Fill the blanks of any table with a blend of methods, and say how far to trust the result.

    Supervised and semi-supervised candidates each score every labeled row with its label hidden.
    Those scores, and each candidate's record on other data sets, set the weights of the blend.
    So the unlabeled rows count where the labels show that they help.

    It learns from the labeled rows and a uniform sample of 20,000 others, and predicts the rest.

    Parameters
    ----------
    views : list or str, default=None
        Groups of columns that each describe a row, as for ``CoTraining``. Each gets candidates of
        its own, and co-training joins in. By default each column of free text is a view.
    embedding : str or path, default=None
        A sentence model for the text columns, as for ``TableEncoder``.
    n_jobs : int, default=-1
        Threads; -1 is one for each core. The result does not depend on it.
    random_state : int, RandomState or None, default=None
        The seed of the sample, the folds, the forests and the clusters.
    verbose : bool, default=False
        Whether to show progress.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes.
    transduction_ : ndarray of shape (n_samples,)
        The given or predicted label of each row.
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        Calibrated class probabilities.
    confidence_ : ndarray of shape (n_samples,)
        The chance that each label is right. It is 1 for a given label, unless that is doubted.
    status_ : ndarray of shape (n_samples,)
        "given"; "doubted", a given label that the other rows firmly contradict; "predicted"; or
        "unsure", if the confidence is below 0.6 or the row is unlike any labeled one.
    assessment_ : Assessment
        The estimated accuracy with its interval, the labels-only figure, recall by class, each
        candidate's score and weight, and cautions.
    held_out_rows_ : ndarray of shape (n_held_out,)
        The labeled rows that were tested: not copies of others, nor the only one of their class.
    held_out_distributions_ : ndarray of shape (n_held_out, n_classes)
        Their class probabilities, each with its own label hidden.
    encoder_ : TableEncoder or None
        None if X was a matrix of numbers.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, truth = load_wine(return_X_y=True)
    >>> y = np.where(np.arange(len(X)) % 10 == 0, truth, -1)
    >>> model = AutoClassifier(random_state=0).fit(X, y)
    >>> bool(np.mean(model.transduction_ == truth) > 0.9)
    True
    >>> print(model.assessment_.verdict)
    About ...% of the filled labels are right; probably between ...
    """

    def __init__(
        self,
        views: Any = None,
        *,
        embedding: str | PathLike[str] | None = None,
        n_jobs: int | None = -1,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.views = views
        self.embedding = embedding
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _fit(self, X: Table, codes: Ints) -> Floats:
        # The work is shared out by candidate and by block, and rounding stays the same.
        with threadpool_limits(1, user_api="blas"):
            return super()._fit(X, codes)

    def _learn(
        self, X: Matrix, codes: Ints, sample: Sample, groups: dict[str, Points], seed: int
    ) -> Outcome:
        title = "AutoClassifier: trying methods" if self.verbose else ""
        panel, scorers = consult(sample, groups, CANDIDATES, seed, self.n_jobs, title)
        blended = blend(panel, stored_priors())
        evidence = gather_evidence(blended, panel.codes)
        mean = posterior(evidence, stored_priors())
        accuracy, worth = float(mean), float(worth_of(evidence, mean, stored_priors()))
        gain = matching_gain(blended.logits, accuracy)
        self.committee_ = Committee.of(panel, scorers, blended, groups).sharpened(gain)
        hits = np.sum(panel.held_out.argmax(axis=2) == panel.codes, axis=1)
        scores = hits / (len(panel.codes) or np.nan)
        candidates = {
            seat.name: CandidateResult(float(score), float(weight))
            for seat, score, weight in zip(panel.seats, scores, blended.weights, strict=True)
        }
        logits, held_out = gain * blended.logits, gain * blended.held_out
        return Outcome(logits, held_out, accuracy, worth, candidates, panel.supervised())

    def _weigh_rows(self, X: Matrix) -> tuple[Floats, Mask]:
        probabilities = np.empty((X.shape[0], len(self.classes_)))
        strange = np.empty(X.shape[0], dtype=bool)

        def weigh(rows: slice) -> None:
            points = Points(self.spaces_, X[rows])
            strange[rows] = self.familiarity_.find_strangers(points[LIKENESS])
            logits = self.committee_.logits(self.committee_.scores(points))
            probabilities[rows] = as_probabilities(logits, strange[rows])

        width = self.spaces_.width + len(self.committee_.members) * len(self.classes_)
        blocks = row_blocks(X.shape[0], max(width, 256), 2**22)
        batches = [blocks[start : start + 16] for start in range(0, len(blocks), 16)]
        for batch in progress(
            batches, "AutoClassifier: labeling", self.verbose and len(batches) > 1
        ):
            map_threads(weigh, batch, self.n_jobs)
        return probabilities, strange
