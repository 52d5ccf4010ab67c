"""Choosing the rows to label next."""

from ._suggest import STRATEGIES, suggest

__all__ = ["STRATEGIES", "suggest"]
