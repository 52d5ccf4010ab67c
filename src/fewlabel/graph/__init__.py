"""Methods that assume that neighboring rows share their class."""

from ._base import UnreachedWarning
from ._harmonic import HarmonicFunction
from ._manifold import LapRLS, LapSVM
from ._mincut import GraphMincut
from ._poisson import PoissonLearning
from ._propagating import PropagatingNeighbor
from ._spreading import LabelSpreading

__all__ = [
    "GraphMincut",
    "HarmonicFunction",
    "LabelSpreading",
    "LapRLS",
    "LapSVM",
    "PoissonLearning",
    "PropagatingNeighbor",
    "UnreachedWarning",
]
