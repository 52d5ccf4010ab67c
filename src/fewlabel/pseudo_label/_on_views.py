"""Learners that differ by the columns they see."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import validate_data

from ..core import CLASSIFIER, Floats, Table, is_frame
from ..views import VIEWS, View, resolve_views
from ._classroom import Classroom
from ._combine import product
from ._learner import Learner
from ._loop import PseudoLabelClassifier
from ._sources import on_views


class ViewClassifier(PseudoLabelClassifier):
    """Base of the methods with one learner for each view."""

    _parameter_constraints: dict[str, list[Any]] = {
        "estimator": [CLASSIFIER, list, tuple, None],
        "views": VIEWS,
    }

    estimator: Any
    views: Any

    def recruit(self, room: Classroom) -> list[Learner]:
        """One learner for each view."""
        return on_views(room, self.estimator, self._find_views(room))

    def combine(self, learners: Iterable[Learner]) -> Floats:
        """Multiply the views' probabilities."""
        return product(learners)

    def predict_proba_views(self, X: Table) -> Floats:
        """Estimate the probability of each class by each view alone.

        Parameters
        ----------
        X : array-like, sparse matrix or frame of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_views, n_samples, n_classes)
            Probabilities, in the order of ``classes_``.
        """
        learners = self._learners_on(self._check_new_rows(X))
        return np.array([learner.probabilities() for learner in learners])

    def predict_views(self, X: Table) -> NDArray[Any]:
        """Predict the most probable class by each view alone.

        Parameters
        ----------
        X : array-like, sparse matrix or frame of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_views, n_samples)
            Values from ``classes_``.
        """
        best = self.predict_proba_views(X).argmax(axis=2)
        return self.classes_[best]

    def _find_views(self, room: Classroom) -> list[View]:
        names = getattr(self, "feature_names_in_", None)
        return resolve_views(self.views, room.X, room.codes, room.rng, names)

    def _check_X(self, X: Table, *, reset: bool) -> Table:
        if is_frame(X) and not isinstance(self.views, str):
            # A view may be a column of text, and columns outside the views may hold anything.
            return validate_data(self, X, reset=reset, skip_check_array=True)
        return super()._check_X(X, reset=reset)
