"""Saving fitted models in files that hold data and no code."""

from ._files import load, save

__all__ = ["load", "save"]
