"""One page that says what was filled in, and how far to trust it."""

from ._report import Report

__all__ = ["Report"]
