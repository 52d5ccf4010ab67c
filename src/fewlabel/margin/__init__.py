from ._assemble import Assemble
from ._graph_boost import GraphBoost
from ._s3vm import S3VM

__all__ = ["S3VM", "Assemble", "GraphBoost"]
