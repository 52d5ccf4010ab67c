"""How much each column tells about the class."""

import numpy as np
import scipy.sparse as sp
from scipy.special import xlogy

from ..core import UNLABELED, Floats, Ints, Matrix, one_hot

# The quartiles of a normal column, in standard deviations from its mean.
_CUTS = (-0.6745, 0.0, 0.6745)


def feature_relevance(X: Matrix, codes: Ints) -> Floats:
    """The information gain of each column, in nats, on the labeled rows.

    A column is cut in two at its mean, or two thirds of a standard deviation to either side,
    whichever tells most about the class. That takes a few passes over the stored values and no
    sorting, and does not depend on the column's unit.

    Parameters
    ----------
    X : dense or CSR matrix of shape (n_samples, n_features)
        Numbers.
    codes : ndarray of shape (n_samples,)
        Classes numbered from 0. Rows with -1 are skipped.

    Returns
    -------
    ndarray of shape (n_features,)
        Zero for a column that tells nothing.

    Examples
    --------
    >>> X = np.array([[0.0, 5.0], [0.0, 7.0], [1.0, 5.0], [1.0, 7.0]])
    >>> feature_relevance(X, np.array([0, 0, 1, 1])).round(3)
    array([0.693, 0.   ])
    """
    labeled = np.flatnonzero(codes != UNLABELED)
    X, members = X[labeled].astype(np.float64), one_hot(codes[labeled], codes.max() + 1)
    sizes = members.sum(axis=0)[:, None]
    mean = column_means(X)
    spread = np.sqrt(np.maximum(column_means(X.power(2) if sp.issparse(X) else X**2) - mean**2, 0))
    counts = [_count_above(X, mean + cut * spread, members) for cut in _CUTS]
    remaining = np.min([_entropy(above) + _entropy(sizes - above) for above in counts], axis=0)
    # Rounding gives an exact zero to a useless column, and exact ties to equal ones.
    return np.maximum((_entropy(sizes) - remaining) / len(labeled), 0).round(12)


def column_means(X: Matrix) -> Floats:
    """The mean of each column of a dense or sparse matrix."""
    return np.asarray(X.sum(axis=0, dtype=np.float64)).ravel() / X.shape[0]


def _count_above(X: Matrix, cuts: Floats, members: Floats) -> Floats:
    """For each class and column, the rows whose value is above the column's cut."""
    if not sp.issparse(X):
        return members.T @ (cuts < X)
    zero_is_above = (cuts < 0).astype(np.float64)
    changes = (X.data > cuts[X.indices]) - zero_is_above[X.indices]
    stored = sp.csr_array((changes, X.indices, X.indptr), shape=X.shape)
    return members.T @ stored + np.outer(members.sum(axis=0), zero_is_above)


def _entropy(counts: Floats) -> Floats:
    """The entropy of each column of class counts, times its total."""
    totals = counts.sum(axis=0)
    return xlogy(totals, totals) - xlogy(counts, counts).sum(axis=0)
