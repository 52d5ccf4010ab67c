"""Ways to make learners differ: by view, by algorithm or by sample."""

from collections.abc import Sequence
from typing import Any

from ..core import CLASSIFIER
from ..views import View
from ._classroom import Classroom
from ._learner import Learner


def on_views(room: Classroom, estimator: Any, views: Sequence[View | None]) -> list[Learner]:
    """One learner for each view.

    Parameters
    ----------
    room : Classroom
        The data.
    estimator : classifier, list of classifiers or None
        The one for all views, or one for each; None is the default learner.
    views : list
        Column positions, as ``fewlabel.views`` makes them.

    Returns
    -------
    list of Learner
        Not fitted yet.
    """
    if not isinstance(estimator, list | tuple):
        return [room.enroll(estimator, view) for view in views]
    if len(estimator) != len(views):
        raise ValueError(
            f"estimator lists {len(estimator)} classifiers for {len(views)} views. Give one for "
            "each view, or a single one for all."
        )
    for each in estimator:
        if not CLASSIFIER.is_satisfied_by(each):
            raise ValueError(f"The list of estimators holds {each!r}, which is not a classifier.")
    return list(map(room.enroll, estimator, views))


def on_algorithms(room: Classroom, estimators: Sequence[Any]) -> list[Learner]:
    """One learner for each classifier, all on every column.

    Parameters
    ----------
    room : Classroom
        The data.
    estimators : list of classifiers
        Algorithms that differ.

    Returns
    -------
    list of Learner
        Not fitted yet.
    """
    return on_views(room, list(estimators), [None] * len(estimators))


def on_bootstraps(room: Classroom, estimator: Any, n_learners: int) -> list[Learner]:
    """Copies of one classifier, each on its own draw of the labeled rows.

    Parameters
    ----------
    room : Classroom
        The data.
    estimator : classifier or None
        None is the default learner.
    n_learners : int
        The number of copies.

    Returns
    -------
    list of Learner
        Not fitted yet.
    """
    return [room.enroll(estimator, sample=room.bootstrap()) for _ in range(n_learners)]
