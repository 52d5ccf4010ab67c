"""Will co-training work on these views?"""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MaxAbsScaler, StandardScaler, normalize
from sklearn.utils import check_array, check_consistent_length, check_random_state

from ..core import (
    UNLABELED,
    Floats,
    Ints,
    Matrix,
    Seed,
    Table,
    class_probabilities,
    read_labels,
    seeded_clone,
    take_rows,
)
from . import _measures as measures
from ._diagnosis import Estimate, ViewDiagnosis, ViewPair, judge
from ._selectors import resolve_views, take_view

_FOLDS = 10
_UNLABELED_ROWS = 5000
_DIMENSIONS = 50


def diagnose_views(
    X: Table,
    y: Any,
    views: str | Sequence[Any] = "random",
    *,
    estimator: Any = None,
    random_state: Seed = 0,
) -> ViewDiagnosis:
    """Tell whether co-training is likely to work, or that the labels are too few to tell.

    Co-training needs two views that each predict the class and that err on different rows. Both
    are measured by cross-validation on the labeled rows. A sample of unlabeled rows adds the
    views' disagreement, their expansion and the bound that agreement puts on their errors.

    Parameters
    ----------
    X : matrix or frame of shape (n_samples, n_features)
        All rows, labeled or not.
    y : array-like of shape (n_samples,)
        Labels and blanks.
    views : list or str, default="random"
        The columns of each view (slices, positions, masks or names), or the name of a splitter. A
        splitter that reads the labels makes its views look better than they are.
    estimator : classifier or list of classifiers, default=None
        The learner of every view, or one for each. The default is logistic regression, on scaled
        numbers, or on 50 singular vectors of a sparse view or of a lone text column's tf-idf.
    random_state : int, RandomState or None, default=0
        Seeds the folds, the splitter and the learners.

    Returns
    -------
    ViewDiagnosis
        Its ``verdict``, ``explanation``, ``sufficiency`` and ``pairs``. Print it to read it.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> truth = np.arange(500) % 2
    >>> X = rng.normal(size=(500, 4)) + 2 * truth[:, None]
    >>> y = np.where(np.arange(500) < 60, truth, -1)
    >>> diagnose_views(X, y, [[0, 1], [2, 3]]).verdict
    'promising'
    >>> diagnose_views(X, y, [[0, 1], [0, 1]]).verdict
    'unpromising'
    """
    X = X.tocsr() if sp.issparse(X) else X if hasattr(X, "shape") else np.asarray(X)
    (classes, codes), rng = read_labels(y), check_random_state(random_state)
    check_consistent_length(X, codes)
    resolved = resolve_views(views, X, codes, rng)
    learners = estimator if isinstance(estimator, list | tuple) else [estimator] * len(resolved)
    if len(learners) != len(resolved):
        raise ValueError(f"estimator lists {len(learners)} learners for {len(resolved)} views.")
    labeled = rng.permutation(np.flatnonzero(codes != UNLABELED))
    unlabeled = rng.permutation(np.flatnonzero(codes == UNLABELED))[:_UNLABELED_ROWS]
    X, codes = take_rows(X, np.r_[labeled, unlabeled]), codes[labeled]
    if (sizes := np.bincount(codes)).min() < 2:
        reason = (
            f"Class {classes.tolist()[sizes.argmin()]!r} has one label, so none can be held out."
        )
        return ViewDiagnosis("too few labels", f"{reason} Label more rows.", [], [])
    scores = []
    for number, (view, learner) in enumerate(zip(resolved, learners, strict=True)):
        part = take_view(X, view)
        if learner is None:
            part = _as_features(part, number)
            learner = LogisticRegression(class_weight="balanced", tol=1e-3, max_iter=300)
        scores.append(_score(seeded_clone(learner, rng), part, codes, len(unlabeled)))
    sufficiency = [Estimate(*measures.balanced_accuracy(known, codes)) for known, _ in scores]
    pairs = [_compare(scores, i, j, codes) for i, j in combinations(range(len(scores)), 2)]
    return ViewDiagnosis(*judge(sufficiency, pairs, sizes), sufficiency, pairs)


def _as_features(view: Table, number: int) -> Matrix:
    if isinstance(view, list):
        view = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\w+").fit_transform(view)
    try:
        view = check_array(view, accept_sparse="csr", dtype=np.float64)
    except ValueError as error:
        raise ValueError(
            f"views[{number}] is neither numbers without missing cells nor a lone text column. "
            f"Pass an estimator that can read it, such as a pipeline with a TableEncoder. {error}"
        ) from error
    if not sp.issparse(view) or view.shape[1] <= _DIMENSIONS:
        return StandardScaler().fit_transform(view.toarray() if sp.issparse(view) else view)
    # A few labeled texts share hardly a word, but they do share topics.
    rows = normalize(MaxAbsScaler().fit_transform(view))
    topics = TruncatedSVD(_DIMENSIONS, n_iter=3, random_state=0).fit_transform(rows)
    return np.sqrt(_DIMENSIONS) * normalize(topics - topics.mean(axis=0))


def _score(learner: Any, X: Table, codes: Ints, n_unlabeled: int) -> tuple[Floats, Floats]:
    """Class probabilities of the held-out labeled rows, which come first in X, and of the rest."""
    n_classes, rows = codes.max() + 1, np.arange(len(codes))

    def fit_and_ask(train: Ints, test: Ints) -> Floats:
        learner.fit(take_rows(X, train), codes[train])
        return class_probabilities(learner, take_rows(X, test), n_classes)

    folds = np.argsort(np.argsort(codes, kind="stable")) % _FOLDS
    held_out = np.empty((len(codes), n_classes))
    for fold in np.unique(folds):
        held_out[folds == fold] = fit_and_ask(rows[folds != fold], rows[folds == fold])
    if n_unlabeled == 0:
        return held_out, held_out[:0]
    return held_out, fit_and_ask(rows, len(codes) + np.arange(n_unlabeled))


def _compare(scores: list[tuple[Floats, Floats]], i: int, j: int, codes: Ints) -> ViewPair:
    (first_known, first), (second_known, second) = scores[i], scores[j]
    votes, n_classes = (first.argmax(axis=1), second.argmax(axis=1)), first.shape[1]
    return ViewPair(
        (i, j),
        Estimate(*measures.dependence(first_known, second_known, codes)),
        float(np.mean(votes[0] != votes[1])) if len(first) else None,
        measures.expansion(first, second),
        (
            measures.agreement_bound(votes[0], votes[1], n_classes),
            measures.agreement_bound(votes[1], votes[0], n_classes),
        ),
    )
