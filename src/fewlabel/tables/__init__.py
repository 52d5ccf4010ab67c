"""Files and frames as matrices."""

from ._encoder import Block, LeftOutWarning, TableEncoder, describe_left_out

__all__ = ["Block", "LeftOutWarning", "TableEncoder", "describe_left_out"]
