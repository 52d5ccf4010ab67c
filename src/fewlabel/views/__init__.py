"""Views: groups of columns that each describe a row. Selecting, making and judging them."""

from ._relevance import feature_relevance
from ._selectors import VIEWS, View, resolve_views, take_view
from ._subspaces import draw_subspaces

__all__ = ["VIEWS", "View", "draw_subspaces", "feature_relevance", "resolve_views", "take_view"]
