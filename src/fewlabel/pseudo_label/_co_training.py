"""Views that teach each other their surest rows."""

from collections.abc import Iterable
from typing import Any

from sklearn.base import BaseEstimator

from ..core import Floats, Seed, StrOptions, check_matrix, count, fraction
from ..views import VIEWS, View, draw_subspaces, feature_relevance
from ._classroom import Classroom, Teaching
from ._combine import average
from ._guards import deferring_to_labels, until_alike
from ._learner import Learner
from ._on_views import ViewClassifier
from ._settings import PER_CLASS, SAFEGUARD, is_guarded, read_per_class
from ._surest import share_surest

_SUBSPACES = ("rasco", "rel_rasco")


class CoTraining(ViewClassifier):
    """Learners on different views label rows for each other (Blum and Mitchell, 1998).

    It helps most when each view alone could tell the classes apart, and the views' mistakes are
    independent: ``diagnose_views`` checks both. Views that are split from one table seldom are so,
    and the gain is then smaller. The views' probabilities are multiplied.

    The paper's setting is ``CoTraining(MultinomialNB(), views=[a, b], per_class={0: 3, 1: 1},
    pool_size=75, max_iter=30)``. Unlike there, a row that two views pick for different classes
    stays in the pool, and the pool is topped up to its size.

    Parameters
    ----------
    estimator : classifier or list of classifiers, default=None
        Any classifier or pipeline, or one for each view. By default, naive Bayes on a view of text
        or word counts, and otherwise a shrunken linear discriminant on standardized columns.
    views : list or str, default="entropy"
        For each view a slice, positions or names. A text column that is named on its own reaches
        its learner as a list of texts. Or a splitter: "random", "entropy", "entropy_hill" or
        "random_restarts". Or "rasco" or "rel_rasco": ``n_subspaces`` random halves of the columns,
        drawn evenly or by relevance, whose learners pick and predict by their mean probability.
    per_class : int or dict, default=None
        The rows of each class that a view labels in a round. By default they follow the estimated
        class shares and grow, so that six rounds take up most of the unlabeled rows; and three or
        more views pick together, so that a weak one cannot mislead the rest.
    pool_size : int, default=None
        Pick among this many random unlabeled rows; by default among all.
    n_subspaces : int, default=10
        The number of learners for "rasco" and "rel_rasco".
    min_disagreement : float, default=None
        Stop when the learners differ on a smaller share of the rows: see
        ``pseudo_label.until_alike``.
    safeguard : bool or "auto", default="auto"
        Whether to weaken pseudo-labels that outvote the given labels: see
        ``pseudo_label.deferring_to_labels``. "auto" does so unless ``per_class`` is set.
    max_iter : int or None, default=30
        The most rounds. With 0 only the labels are used.
    n_jobs : int, default=None
        Threads on which to fit the learners.
    random_state : int, RandomState or None, default=None
        Seeds the splitter, the pool and the classifiers.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    estimators_, views_ : list
        Each view's classifier and column positions. ``pseudo_label.PseudoLabelClassifier`` lists
        the other attributes.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({
    ...     "page": ["exam syllabus", "my hobbies", "syllabus homework", "hobbies photos"],
    ...     "links": ["class", "home", "class notes", "home page"],
    ... })
    >>> model = CoTraining(views=["page", "links"], random_state=0)
    >>> model.fit_predict(X, ["course", "person", None, None]).tolist()
    ['course', 'person', 'course', 'person']
    >>> model.predict_views(X).shape
    (2, 4)
    """

    _parameter_constraints: dict[str, list[Any]] = {
        "views": [*VIEWS, StrOptions(set(_SUBSPACES))],
        "per_class": PER_CLASS,
        "pool_size": [count(), None],
        "n_subspaces": [count(2)],
        "min_disagreement": [fraction(), None],
        "safeguard": SAFEGUARD,
    }

    def __init__(
        self,
        estimator: Any = None,
        views: Any = "entropy",
        *,
        per_class: int | dict[Any, int] | None = None,
        pool_size: int | None = None,
        n_subspaces: int = 10,
        min_disagreement: float | None = None,
        safeguard: bool | str = "auto",
        max_iter: int | None = 30,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.per_class = per_class
        self.pool_size = pool_size
        self.n_subspaces = n_subspaces
        self.min_disagreement = min_disagreement
        self.safeguard = safeguard
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def teach(self, room: Classroom) -> Teaching:
        """Each view labels its surest rows of each class for all."""
        per_class = read_per_class(self.per_class, self.classes_)
        combine = average if self.views in _SUBSPACES else None
        rule = share_surest(room, per_class, self.pool_size, combine=combine)
        rule = until_alike(room, rule, self.min_disagreement)
        is_default = per_class is None
        return deferring_to_labels(room, rule) if is_guarded(self.safeguard, is_default) else rule

    def combine(self, learners: Iterable[Learner]) -> Floats:
        """Multiply the views' probabilities, or average those of subspaces, which overlap."""
        return average(learners) if self.views in _SUBSPACES else super().combine(learners)

    def _find_views(self, room: Classroom) -> list[View]:
        if self.views not in _SUBSPACES:
            return super()._find_views(room)
        X = check_matrix(BaseEstimator(), room.X, reset=True)
        relevance = feature_relevance(X, room.codes) if self.views == "rel_rasco" else None
        width = X.shape[1]
        return [*draw_subspaces(width, self.n_subspaces, (width + 1) // 2, room.rng, relevance)]
