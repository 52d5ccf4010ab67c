"""Scoring and tuning with few labels."""

from ._folds import LabeledKFold, rows_to_hold_out
from ._scorer import labeled_scorer

__all__ = ["LabeledKFold", "labeled_scorer", "rows_to_hold_out"]
