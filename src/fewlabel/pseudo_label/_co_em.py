"""Views that take turns to give each other soft labels."""

import itertools
from typing import Any

import numpy as np

from ..core import Floats, Seed, match_shares, normalize_rows, positive
from ._classroom import Classroom, Teaching
from ._combine import product
from ._guards import deferring_to_labels
from ._lesson import Lesson
from ._on_views import ViewClassifier
from ._surest import estimate_shares


class CoEM(ViewClassifier):
    """Each view in turn learns from the others' soft labels of all rows (Nigam and Ghani, 2000).

    Unlike in co-training no label is final, so an early mistake can be undone. It needs the same
    independent views, and learners whose probabilities mean something. A classifier that takes no
    sample weights gets the likeliest class in place of the soft label. With more than two views the
    teachers' probabilities are multiplied, as all views' are in predicting.

    The paper's setting is ``CoEM(MultinomialNB(), views=[a, b], safeguard=False)``.

    Parameters
    ----------
    estimator : classifier or list of classifiers, default=None
        Any classifier or pipeline, or one for each view. By default, naive Bayes on a view of text
        or word counts, and otherwise a shrunken linear discriminant on standardized columns.
    views : list or str, default="entropy"
        For each view a slice, positions or names. Or a splitter: "random", "entropy",
        "entropy_hill" or "random_restarts".
    safeguard : bool, default=True
        Whether to sharpen the soft labels to the fourth power, since those of a calibrated learner
        fade with each turn; to hold them to the estimated class shares; and to weaken them if they
        outvote the given labels: see ``pseudo_label.deferring_to_labels``.
    tol : float, default=1e-3
        Stop when a view's soft labels differ from its last ones by less than this, on average.
    max_iter : int or None, default=30
        The most rounds; one view learns in each. With 0 only the labels are used.
    random_state : int, RandomState or None, default=None
        Seeds the splitter and the classifiers.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    estimators_, views_ : list
        Each view's classifier and column positions. ``pseudo_label.PseudoLabelClassifier`` lists
        the other attributes.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, truth = load_wine(return_X_y=True)
    >>> y = np.where(np.arange(178) % 15 == 0, truth, -1)
    >>> CoEM(views=[slice(0, 7), slice(7, 13)]).fit(X, y).score(X, truth) > 0.85
    True
    """

    _parameter_constraints: dict[str, list[Any]] = {
        "safeguard": ["boolean"],
        "tol": [positive(or_zero=True)],
    }

    def __init__(
        self,
        estimator: Any = None,
        views: Any = "entropy",
        *,
        safeguard: bool = True,
        tol: float = 1e-3,
        max_iter: int | None = 30,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.safeguard = safeguard
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def teach(self, room: Classroom) -> Teaching:
        """The other views give soft labels to one view at a time, the second first."""
        if not self.safeguard:
            return self._take_turns(room, None)
        return deferring_to_labels(room, self._take_turns(room, estimate_shares(room)))

    def _take_turns(self, room: Classroom, shares: Floats | None) -> Teaching:
        last: dict[int, Floats] = {}
        for turn in itertools.count(1):
            pupil = room.learners[turn % len(room.learners)]
            soft = product([each for each in room.learners if each is not pupil], room.unlabeled)
            if shares is not None:
                soft = normalize_rows(np.square(np.square(soft)))
                soft = normalize_rows(soft * match_shares(soft, shares))
            room.notes["change"] = float(np.abs(soft - last.get(id(pupil), 0)).mean())
            if id(pupil) in last and room.notes["change"] <= self.tol:
                break
            last[id(pupil)] = soft
            yield [
                Lesson(room.unlabeled, soft) if each is pupil else None for each in room.learners
            ]
        return "the soft labels have settled"
