"""Points, neighbors, graphs, kernels and solvers: the work that does not depend on labels."""

from ._blocks import map_threads, row_blocks, sample_rows, without_openmp
from ._deformed import DeformedKernel, contrast, deform_kernel, manifold_rows, margin_probabilities
from ._graph import NeighborGraph, Neighborhoods, first_equal_rows, laplacian, neighbor_graph
from ._hessian import hessian_energy
from ._kernels import KernelMap, landmark_map, rbf_gamma, rbf_kernel
from ._neighbors import NeighborIndex, Neighbors, build_index, index_with_neighbors
from ._reduction import Reduction, fit_reduction, pool_units
from ._solver import solve
from ._tree_units import TreeEnsemble

__all__ = [
    "DeformedKernel",
    "KernelMap",
    "NeighborGraph",
    "NeighborIndex",
    "Neighborhoods",
    "Neighbors",
    "Reduction",
    "TreeEnsemble",
    "build_index",
    "contrast",
    "deform_kernel",
    "first_equal_rows",
    "fit_reduction",
    "hessian_energy",
    "index_with_neighbors",
    "landmark_map",
    "laplacian",
    "manifold_rows",
    "map_threads",
    "margin_probabilities",
    "neighbor_graph",
    "pool_units",
    "rbf_gamma",
    "rbf_kernel",
    "row_blocks",
    "sample_rows",
    "solve",
    "without_openmp",
]
