"""Views: groups of columns that each describe a row. Selecting, making and judging them."""

from ._diagnose import diagnose_views
from ._diagnosis import ViewDiagnosis
from ._relevance import feature_relevance
from ._selectors import VIEWS, View, resolve_views, take_view
from ._subspaces import draw_subspaces

__all__ = [
    "VIEWS",
    "View",
    "ViewDiagnosis",
    "diagnose_views",
    "draw_subspaces",
    "feature_relevance",
    "resolve_views",
    "take_view",
]
