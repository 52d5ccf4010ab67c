"""Rows as dots on a plane, near where their columns are alike."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from ..core import Floats

_COLORS = (
    *("#2a6fbb", "#e08a1e", "#1a9e77", "#c9508f", "#7a5cc5"),
    *("#5bb7e0", "#9a6238", "#a8b020", "#c93c32", "#55626f"),
)
_GOLDEN_ANGLE = 137.508
_FEWEST_FOR_TSNE = 30


def class_color(rank: int) -> str:
    """The color of the largest class, the second largest, and so on."""
    if rank < len(_COLORS):
        return _COLORS[rank]
    return f"hsl({rank * _GOLDEN_ANGLE % 360:.0f},55%,{(38, 52, 66)[rank % 3]}%)"


def place_on_plane(points: Floats) -> Floats:
    """Two coordinates from 0 to 1 for each point, by t-SNE. Labels play no part."""
    # The noise parts equal rows, and gives a single column its second direction.
    moved = np.pad(points, ((0, 0), (0, 1)))
    noise = np.random.default_rng(0).normal(size=moved.shape)
    moved = moved + noise * (points.std() or 1) / 100
    if len(points) >= _FEWEST_FOR_TSNE:
        perplexity = min(25, len(points) / 4)
        tsne = TSNE(perplexity=perplexity, max_iter=400, angle=0.9, random_state=0)
        moved = tsne.fit_transform(moved)
    plane = PCA(2, random_state=0).fit_transform(moved)  # the long way lies along the page
    return (plane - plane.min(axis=0)) / (np.ptp(plane, axis=0) + 1e-12)
