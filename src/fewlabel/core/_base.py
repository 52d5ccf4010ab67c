"""The estimator contract."""

from abc import ABC, abstractmethod
from numbers import Real
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from ._balance import one_hot
from ._features import canonical_csr, check_matrix, n_rows
from ._labels import UNLABELED, labels_to_score, read_labels
from ._learners import for_codes
from ._memory import require_memory
from ._parameters import COMMON
from ._types import Floats, Ints, Table

# Even the leanest fit holds about three arrays with a score for each row and class.
_BYTES_A_SCORE = 24


class SemiSupervisedClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Base of every estimator: it checks the input, and a method only computes.

    A method supplies ``_fit`` and ``_predict_proba``. Both see a checked X and classes numbered
    from 0, with ``UNLABELED`` for a blank.
    """

    _parameter_constraints: dict[str, list[Any]] = {}

    # False for a method whose paper lets the scores of labeled rows move.
    _clamps_distributions = True

    def fit(self, X: Table, y: Any) -> Self:
        """Learn from labeled and unlabeled rows together.

        Parameters
        ----------
        X : array-like, sparse matrix or frame of shape (n_samples, n_features)
            All rows, labeled or not.
        y : array-like of shape (n_samples,)
            Labels. None, NaN, nulls and ``""`` mark unlabeled rows. Where y holds none of these,
            -1 does, provided that two other classes remain.

        Returns
        -------
        self
            The fitted estimator.
        """
        X, codes = self._begin_fit(X, y)
        return self._finish_fit(codes, self._fit(X, codes))

    def fit_predict(self, X: Table, y: Any, **fit_params: Any) -> NDArray[Any]:
        """Fit, and return y with its blanks filled.

        This is ``transduction_``. It can differ from ``predict(X)``, which treats every row as new
        and so does not keep the given labels.

        Parameters
        ----------
        X : array-like, sparse matrix or frame of shape (n_samples, n_features)
            All rows, labeled or not.
        y : array-like of shape (n_samples,)
            Labels and blanks.
        **fit_params
            Passed to ``fit``.

        Returns
        -------
        ndarray of shape (n_samples,)
            The given label of each row, or else the predicted one.
        """
        return self.fit(X, y, **fit_params).transduction_

    def predict_proba(self, X: Table) -> Floats:
        """Estimate the probability of each class for new rows.

        Parameters
        ----------
        X : array-like, sparse matrix or frame of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Probabilities, in the order of ``classes_``.
        """
        return self._predict_proba(self._check_new_rows(X))

    def predict(self, X: Table) -> NDArray[Any]:
        """Predict the most probable class of new rows.

        Parameters
        ----------
        X : array-like, sparse matrix or frame of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_samples,)
            Values from ``classes_``.
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Table, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on the labeled rows of X.

        Parameters
        ----------
        X : array-like, sparse matrix or frame of shape (n_samples, n_features)
            Test rows.
        y : array-like of shape (n_samples,)
            Their labels. Unlabeled rows are skipped.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight for each row.

        Returns
        -------
        float
            The share of labeled rows that are predicted correctly.
        """
        predicted = self.predict(X)
        labeled, labels = labels_to_score(y, self.classes_)
        check_consistent_length(predicted, labeled, sample_weight)
        weights = None if sample_weight is None else np.asarray(sample_weight)[labeled]
        return float(np.average(predicted[labeled] == labels, weights=weights))

    @abstractmethod
    def _fit(self, X: Table, codes: Ints) -> Floats:
        """Learn, and return the class probabilities of every row of X."""

    @abstractmethod
    def _predict_proba(self, X: Table) -> Floats:
        """Return the class probabilities of new rows."""

    def _check_X(self, X: Table, *, reset: bool) -> Table:
        return check_matrix(self, X, reset=reset)

    def _check_new_rows(self, X: Table) -> Table:
        check_is_fitted(self, "transduction_")
        return self._check_X(X, reset=False)

    def _begin_fit(self, X: Table, y: Any) -> tuple[Table, Ints]:
        # A fit that fails must not leave old results beside new classes.
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        self._validate_params()
        X = self._check_X(X, reset=True)
        self.classes_, codes = read_labels(y)
        if n_rows(X) != len(codes):
            raise ValueError(
                f"X has {n_rows(X)} rows and y has {len(codes)}. Give y a blank for each "
                "unlabeled row."
            )
        require_memory(
            _BYTES_A_SCORE * len(codes) * len(self.classes_),
            f"Scoring {len(codes):,} rows for {len(self.classes_):,} classes",
            "Check that y is no identifier, merge rare classes, or fit on a sample and predict "
            "the rest in parts.",
        )
        return X, codes

    def _finish_fit(self, codes: Ints, distributions: Floats) -> Self:
        labeled = codes != UNLABELED
        if self._clamps_distributions:
            distributions = distributions.astype(np.float64)
            distributions[labeled] = one_hot(codes[labeled], len(self.classes_))
        self.label_distributions_ = distributions
        self.transduction_ = self.classes_[np.where(labeled, codes, distributions.argmax(axis=1))]
        return self

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        inherited = [vars(base).get("_parameter_constraints", {}) for base in reversed(cls.__mro__)]
        cls._parameter_constraints = COMMON | {k: v for part in inherited for k, v in part.items()}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class WrappingClassifier(SemiSupervisedClassifier):
    """Base of the methods that train other classifiers, and hand them frames and text intact."""

    def fit(self, X: Table, y: Any, **fit_params: Any) -> Self:
        """Learn from labeled and unlabeled rows together.

        Parameters
        ----------
        X : array-like, sparse matrix, frame or list of texts of length n_samples
            All rows, labeled or not, in any form that the wrapped classifier takes.
        y : array-like of shape (n_samples,)
            Labels. None, NaN, nulls and ``""`` mark unlabeled rows. Where y holds none of these,
            -1 does, provided that two other classes remain.
        **fit_params
            ``sample_weight``, with a weight for every row, goes to the wrapped classifier
            whenever that row does.

        Returns
        -------
        self
            The fitted estimator.
        """
        weights = fit_params.pop("sample_weight", None)
        if fit_params:
            raise TypeError(f"fit takes sample_weight only, not {', '.join(fit_params)}.")
        X, codes = self._begin_fit(X, y)
        if weights is not None:
            weights = check_array(
                weights, ensure_2d=False, dtype=np.float64, ensure_non_negative=True
            )
            if weights.shape != codes.shape:
                raise ValueError(f"sample_weight needs one weight for each of {len(codes)} rows.")
        # The method sees the classifiers made ready for codes; the user's are put back after it.
        given = {k: v for k, v in vars(self).items() if k in ("estimator", "estimators")}
        self.__dict__.update({k: for_codes(v, self.classes_) for k, v in given.items()})
        try:
            return self._finish_fit(codes, self._fit(X, codes, weights))
        finally:
            self.__dict__.update(given)

    @abstractmethod
    def _fit(self, X: Table, codes: Ints, weights: Floats | None = None) -> Floats:
        """Learn, and return the class probabilities of every row of X."""

    def _wraps_own_learner(self) -> bool:
        """Whether the default learner is in use, which needs a numeric matrix."""
        return getattr(self, "estimator", None) is None

    def _check_X(self, X: Table, *, reset: bool) -> Table:
        if self._wraps_own_learner():
            return check_matrix(self, X, reset=reset)
        # The user's learner knows what it accepts; here rows only need to be selectable.
        if sp.issparse(X):
            X = canonical_csr(X)
        elif not hasattr(X, "shape") and not (len(X) and isinstance(X[0], str | dict)):
            # Left to itself, numpy refuses lists of tokens, and makes text of numbers beside text.
            cells = np.asarray(X, dtype=object)
            are_numbers = all(issubclass(k, Real | np.bool_) for k in set(map(type, cells.flat)))
            X = np.asarray(X) if are_numbers else cells
        if len(getattr(X, "shape", ())) == 2:
            validate_data(self, X, reset=reset, skip_check_array=True)
        return X
