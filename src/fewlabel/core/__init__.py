"""What every estimator shares: reading X and y, wrapped learners, class balance, progress."""

from ._balance import class_shares, match_shares, normalize_rows, one_hot
from ._base import SemiSupervisedClassifier, WrappingClassifier
from ._features import check_matrix, column_scales, is_frame, n_rows, scale_columns, take_rows
from ._history import History, progress
from ._labels import UNLABELED, Labels, find_unlabeled, labels_to_score, read_labels
from ._learners import accepts_weights, class_probabilities, fit_learner, seeded_clone, seeded_tree
from ._memory import require_memory
from ._parameters import (
    CLASSIFIER,
    COMMON,
    HasMethods,
    Interval,
    StrOptions,
    count,
    fraction,
    positive,
)
from ._types import Floats, Ints, Mask, Matrix, Seed, Table

__all__ = [
    "CLASSIFIER",
    "COMMON",
    "UNLABELED",
    "Floats",
    "HasMethods",
    "History",
    "Interval",
    "Ints",
    "Labels",
    "Mask",
    "Matrix",
    "Seed",
    "SemiSupervisedClassifier",
    "StrOptions",
    "Table",
    "WrappingClassifier",
    "accepts_weights",
    "check_matrix",
    "class_probabilities",
    "class_shares",
    "column_scales",
    "count",
    "find_unlabeled",
    "fit_learner",
    "fraction",
    "is_frame",
    "labels_to_score",
    "match_shares",
    "n_rows",
    "normalize_rows",
    "one_hot",
    "positive",
    "progress",
    "read_labels",
    "require_memory",
    "scale_columns",
    "seeded_clone",
    "seeded_tree",
    "take_rows",
]
