"""SETRED's test of new labels against their neighbors (Li and Zhou, 2005)."""

import numpy as np
from scipy.special import ndtri
from sklearn.base import BaseEstimator

from ..core import Floats, Ints, Mask, check_matrix
from ..geometry import build_index, fit_reduction, row_blocks
from ._classroom import Classroom
from ._lesson import Lesson
from ._surest import Screen

_N_NEIGHBORS = 15


def cut_edge_screen(room: Classroom, level: float) -> Screen:
    """Pass the rows whose edges to other classes weigh significantly less than by chance."""
    try:
        X = check_matrix(BaseEstimator(), room.X, reset=True)
    except ValueError as error:
        raise ValueError(f"editing measures distances, so X must be numeric. {error}") from error
    points = fit_reduction(X).transform(X)
    given = Lesson(room.labeled, room.codes[room.labeled])

    def screen(lesson: Lesson, news: Lesson) -> Mask:
        known = news + lesson + given
        neighbors, weights = relative_neighbors(points[known.rows], len(news))
        cut = (weights * (known.labels[neighbors] != news.labels[:, None])).sum(axis=1)
        share = room.shares[news.labels]
        expected = (1 - share) * weights.sum(axis=1)
        spread = np.sqrt(share * (1 - share) * np.square(weights).sum(axis=1))
        return cut - expected < ndtri(level) * spread

    return screen


def relative_neighbors(points: Floats, n_first: int) -> tuple[Ints, Floats]:
    """Near points of the first ones, weighted 0 if a third point is nearer to both ends."""
    distances, indices = build_index(points).query(points[:n_first], _N_NEIGHBORS + 1)
    is_other = indices != np.arange(n_first)[:, None]
    weights = is_other / (1 + distances)
    for rows in row_blocks(n_first, indices.shape[1] * max(indices.shape[1], points.shape[1])):
        offsets = points[indices[rows]] - points[:n_first][rows, None]
        products = offsets @ offsets.transpose(0, 2, 1)
        reach = products.diagonal(axis1=1, axis2=2)[:, None, :]
        # With the row at the origin, |k - j| < |j| is |k|² < 2 k·j.
        between = (reach < reach.transpose(0, 2, 1)) & (reach < 2 * products)
        weights[rows] *= ~between.any(axis=2)
    return indices, weights
