"""Columns in units that a decision tree can split."""

import numpy as np

from ..core import Table, WrappingClassifier, column_scales, scale_columns
from ._blocks import sample_rows

# scikit-learn's trees work in float32, and take values within 1e-7 for equal.
_SAFE_SCALES = 1e-4, 1e30
_SCALE_ROWS = 2000


class TreeEnsemble(WrappingClassifier):
    """Base of the methods whose default learner is a tree: it rescales tiny and huge columns."""

    def _check_X(self, X: Table, *, reset: bool) -> Table:
        X = super()._check_X(X, reset=reset)
        if not self._wraps_own_learner():
            return X
        if reset:
            scales = column_scales(sample_rows(X, _SCALE_ROWS))
            self.scales_ = np.where(scales.clip(*_SAFE_SCALES) == scales, 1, scales)
        return X if (self.scales_ == 1).all() else scale_columns(X, self.scales_)
