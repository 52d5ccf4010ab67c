"""Random groups of columns, for committees of many learners."""

import numpy as np

from ..core import Floats, Ints

# The share of chance that is spread evenly, since few labels can overlook a useful column.
_EVEN_SHARE = 0.1


def draw_subspaces(
    n_features: int,
    n_subspaces: int,
    size: int,
    rng: np.random.RandomState,
    relevance: Floats | None = None,
) -> list[Ints]:
    """Draw groups of columns, evenly (RASCO) or in proportion to relevance (Rel-RASCO).

    Unlike in Rel-RASCO, a tenth of the chance is spread evenly, so that any column can be drawn.

    Parameters
    ----------
    n_features : int
        The number of columns to draw from.
    n_subspaces : int
        The number of groups. They may overlap.
    size : int
        The number of distinct columns in a group, from 1 to ``n_features``.
    rng : RandomState
        The source of chance.
    relevance : ndarray of shape (n_features,), default=None
        Non-negative, such as ``feature_relevance`` gives. If None or all zero, draws are even.

    Returns
    -------
    list of ndarray
        Sorted column positions, which serve as ``views``.

    Examples
    --------
    >>> relevance = np.array([0, 9, 0, 0, 9, 0])
    >>> draw_subspaces(6, 2, 2, np.random.RandomState(0), relevance)
    [array([1, 4]), array([1, 4])]
    """
    if not 1 <= size <= n_features:
        raise ValueError(f"A subspace holds from 1 to {n_features} columns, not {size}.")
    chances = np.full(n_features, _EVEN_SHARE / n_features)
    if relevance is not None and relevance.any():
        chances += (1 - _EVEN_SHARE) * relevance / relevance.sum()
    # The first to arrive in a race of exponential clocks are a draw without replacement.
    races = (rng.standard_exponential(n_features) / chances for _ in range(n_subspaces))
    return [np.sort(np.argpartition(times, size - 1)[:size]) for times in races]
