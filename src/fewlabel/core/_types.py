"""Names for the kinds of array that pass between layers."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[Any]  # float32 or float64
Ints: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Any  # a two-dimensional array of floats, dense or CSR
Table: TypeAlias = Any  # what the user passed as X: a matrix, a frame or a list of texts
Seed: TypeAlias = int | np.random.RandomState | None
