"""Saving fitted models in files that hold data and no code."""

from ._files import load, require_savable, save

__all__ = ["load", "require_savable", "save"]
