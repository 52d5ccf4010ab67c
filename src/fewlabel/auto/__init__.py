"""Choosing and blending methods, and saying how far to trust them."""

from ._assessed import Assessed
from ._assessment import Assessment
from ._auto import AutoClassifier
from ._base import LIKENESS, AssessedClassifier
from ._compare import compare
from ._inputs import as_matrix
from ._layout import find_views, fit_views
from ._sample import MOST_LABELED
from ._spaces import Points

__all__ = [
    "LIKENESS",
    "MOST_LABELED",
    "Assessed",
    "AssessedClassifier",
    "Assessment",
    "AutoClassifier",
    "Points",
    "as_matrix",
    "compare",
    "find_views",
    "fit_views",
]
