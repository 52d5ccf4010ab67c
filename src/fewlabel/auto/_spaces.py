"""Several pictures of the same rows, none of which depends on labels or on units."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from scipy.stats import rankdata
from sklearn.preprocessing import normalize

from ..core import Floats, Ints, Mask, Matrix, column_scales
from ..geometry import Reduction, build_index, fit_reduction, sample_rows
from ..views import take_view

_KNOTS = 65
# A uniform column spans about this many standard deviations.
_SPREADS_IN_UNIFORM = 3.5
_LEAST_COMPONENTS, _MOST_COMPONENTS = 50, 150
_LEAST_TOPICS, _MOST_TOPICS = 100, 300
_EXACT_WIDTH = 400
_LARGEST_WORD = 10
# A category makes several flags, which together can drown the measurements.
_FLAG_WEIGHTS = {"ranked": 1.0, "soft flags": 0.45}
_FLATNESS = {"words": 0.0, "flat words": 0.5}
_LOCAL_ROWS, _LOCAL_NEIGHBORS = 3000, 6
# Farther out than this, float32 squares lose the other columns.
_FARTHEST = 1e3


@dataclass
class Numbers:
    """Columns of measurements and flags."""

    columns: Ints
    center: Floats
    scales: Floats
    knots: Floats
    ranks: Floats

    @classmethod
    def fit(cls, X: Matrix, columns: Ints) -> "Numbers":
        cells = _dense(take_view(sample_rows(X, 5000), columns)).astype(np.float64)
        center, scales = cells.mean(axis=0), column_scales(cells)
        places = ((np.arange(_KNOTS) + 0.5) * len(cells) / _KNOTS).astype(int)
        cells = (cells - center) / scales
        knots = np.sort(cells, axis=0)[places]
        ranks = rankdata(knots, axis=0)
        ranks -= ranks.mean(axis=0)
        ranks /= np.maximum(ranks.std(axis=0), np.ptp(ranks, axis=0) / _SPREADS_IN_UNIFORM) + 1e-9
        return cls(columns, center, scales, knots.T.astype(np.float32), ranks.T.astype(np.float32))

    def plain(self, X: Matrix) -> Floats:
        points = (_dense(take_view(X, self.columns)) - self.center) / self.scales
        return points.clip(-_FARTHEST, _FARTHEST).astype(np.float32)

    def ranked(self, plain: Floats) -> Floats:
        """Halfway between values and their ranks, which tames a skewed column."""
        ranks = [np.interp(*each) for each in zip(plain.T, self.knots, self.ranks, strict=True)]
        return (np.array(ranks, dtype=np.float32).T + plain / 2) / 1.5

    @property
    def is_flag(self) -> Mask:
        return (np.diff(self.knots, axis=1) > 0).sum(axis=1) < 3


@dataclass
class Words:
    """Many columns that are mostly zero, such as the words of a text."""

    columns: Ints
    are_counts: bool
    weights: Floats
    rarity: Floats
    topics: Reduction | None = None
    center: Floats | None = None

    @classmethod
    def fit(cls, X: Matrix, columns: Ints, n_classes: int) -> "Words":
        cells = sp.csr_array(take_view(X, columns), dtype=np.float64)
        uses = (cells != 0).sum(axis=0)
        rarity = 1 + np.log((1 + X.shape[0]) / (1 + uses))
        are_counts = bool((cells.data == cells.data.round()).all())
        # Fractions are weights already, such as tf-idf, but no column may drown the others.
        sizes = abs(cells).sum(axis=0) / np.maximum(uses, 1)
        largest = _LARGEST_WORD * np.median(sizes[uses > 0]) if uses.any() else 1.0
        weights = rarity if are_counts else 1 / np.maximum(sizes, largest)
        # A word of one row links no two rows, and would only lengthen that one.
        words = cls(columns, are_counts, weights * np.where(uses > 1, 1, 0.1), rarity)
        n_topics = int(np.clip(4 * n_classes, _LEAST_TOPICS, _MOST_TOPICS))
        words.topics = fit_reduction(words.weighted(X), n_topics, scale=False)
        words.center = words.plain(X).mean(axis=0)
        return words

    def weighted(self, X: Matrix, flatness: float = 0.0) -> Matrix:
        """Sublinear tf-idf at unit length, with the idf lowered by the power ``flatness``."""
        cells = sp.csr_array(take_view(X, self.columns), dtype=np.float64)
        sizes = np.sign(cells.data) * np.log1p(abs(cells.data)) if self.are_counts else cells.data
        entries = sizes * (self.weights / self.rarity**flatness)[cells.indices]
        parts = entries.astype(np.float32), cells.indices, cells.indptr
        return normalize(sp.csr_array(parts, cells.shape))

    def plain(self, X: Matrix) -> Floats:
        assert self.topics is not None
        points = normalize(self.topics.transform(self.weighted(X)))
        return points if self.center is None else points - self.center

    def ranked(self, plain: Floats) -> Floats:
        """The leading topics, at unit length again."""
        return normalize(plain[:, : max(plain.shape[1] // 3, 2)])

    @property
    def is_flag(self) -> Mask:
        return np.zeros(1, dtype=bool)


@dataclass
class Projection:
    """A linear map from the space named ``base``."""

    base: str
    center: Floats
    axes: Floats


@dataclass
class Spaces:
    """Maps rows to each space, from one group of columns or from several at equal weight."""

    sources: list[Numbers | Words]
    gains: Floats
    n_components: int
    projections: dict[str, Projection]

    @property
    def width(self) -> int:
        """About the length of a plain point."""
        return sum(_MOST_TOPICS if isinstance(s, Words) else len(s.columns) for s in self.sources)


class Points:
    """Some rows in every space, each computed when it is first asked for.

    The spaces are "columns", "plain", "directions", and those of ``_FLAG_WEIGHTS``, ``_FLATNESS``
    and ``_PROJECTIONS``. A projection that ``spaces`` lacks is learned from these rows.
    """

    def __init__(self, spaces: Spaces, X: Matrix) -> None:
        self.spaces, self.X = spaces, X
        self._known: dict[str, Matrix] = {}

    def __getitem__(self, name: str) -> Matrix:
        if name not in self._known:
            self._known[name] = self._compute(name)
        return self._known[name]

    @cached_property
    def parts(self) -> list[Floats]:
        """Each source's plain points."""
        return [source.plain(self.X) for source in self.spaces.sources]

    @cached_property
    def ranked_parts(self) -> list[Floats]:
        """Each source's ranked points, which several spaces share."""
        pairs = zip(self.spaces.sources, self.parts, strict=True)
        return [source.ranked(part) for source, part in pairs]

    def _compute(self, name: str) -> Matrix:
        sources, gains = self.spaces.sources, self.spaces.gains
        if name == "plain":
            return np.hstack([p * gain for p, gain in zip(self.parts, gains[0], strict=True)])
        if name in _FLAG_WEIGHTS:
            weights = [np.where(s.is_flag, _FLAG_WEIGHTS[name], np.float32(1)) for s in sources]
            parts = zip(self.ranked_parts, gains[1], weights, strict=True)
            return np.hstack([part * (gain * weight) for part, gain, weight in parts])
        if name == "directions":
            return normalize(self["principal"])
        if name == "columns":
            return self.X
        if name in _FLATNESS:
            texts = (source for source in sources if isinstance(source, Words))
            return sp.hstack([text.weighted(self.X, _FLATNESS[name]) for text in texts], "csr")
        if name not in self.spaces.projections:
            base, learn = _PROJECTIONS[name]
            center = self[base].mean(axis=0)
            options = [self.spaces.n_components] if learn is _principal else []
            axes = learn(self[base] - center, *options).astype(np.float32)
            self.spaces.projections[name] = Projection(base, center, axes)
        projection = self.spaces.projections[name]
        return (self[projection.base] - projection.center) @ projection.axes


def fit_points(sources: list[Numbers | Words], X: Matrix, n_classes: int) -> Points:
    """Give the sources equal variance, and return the rows of X in the resulting spaces."""
    n_components = int(np.clip(2 * n_classes, _LEAST_COMPONENTS, _MOST_COMPONENTS))
    gains = np.ones((2, len(sources)), dtype=np.float32)
    points = Points(Spaces(sources, gains, n_components, {}), X)
    for place, (source, part) in enumerate(zip(sources, points.parts, strict=True)):
        some = sample_rows(part, 500)
        variances = [each.var(axis=0).sum() * len(sources) for each in (some, source.ranked(some))]
        gains[:, place] = [v**-0.5 if v > 1e-12 else 1 for v in variances]
    return points


def _dense(X: Matrix) -> Floats:
    return X.toarray() if sp.issparse(X) else X


def _principal(points: Floats, n_components: int) -> Floats:
    """The widest directions, in order."""
    rough = fit_reduction(points, None if points.shape[1] <= _EXACT_WIDTH else n_components, False)
    inner = points if rough.axes is None else points @ rough.axes
    variances, axes = np.linalg.eigh((inner.T @ inner).astype(np.float64))
    n_kept = np.clip(np.sum(variances > 1e-6 * variances[-1]), 1, n_components)
    axes = axes[:, ::-1][:, :n_kept]
    return axes if rough.axes is None else rough.axes @ axes


def _whitening(components: Floats) -> Floats:
    variances = components.var(axis=0)
    return np.diag((variances + 0.02 * variances.mean() + 1e-12) ** -0.5)


def _leading(components: Floats) -> Floats:
    """Fade the narrow directions: among many noisy columns, only the widest hold structure."""
    variances = components.var(axis=0)[:8] + 1e-12
    return np.eye(components.shape[1], len(variances)) * (variances / variances[0]) ** 2


def _local(components: Floats) -> Floats:
    """Shrink the directions in which neighbors differ, since neighbors mostly share a class."""
    points = sample_rows(components, _LOCAL_ROWS)
    axes = np.eye(points.shape[1], dtype=np.float32)
    for _ in range(2):
        moved = points @ axes
        gaps = moved[:, None] - moved[build_index(moved).neighbors(_LOCAL_NEIGHBORS).indices]
        axes = axes @ _principal_axes(gaps.reshape(-1, len(axes)), -0.5, floor=0.05)
    return axes @ _principal_axes(points @ axes, 0)


def _sharpening(components: Floats) -> Floats:
    return np.diag(components.var(axis=0) ** 0.25)


def _principal_axes(points: Floats, power: float, floor: float = 0.0) -> Floats:
    """Eigenvectors of the second moments, widest first, times a power of their eigenvalues."""
    values, axes = np.linalg.eigh((points.T @ points).astype(np.float64) / len(points))
    lengths = (values.clip(0) + floor * values.mean() + 1e-12) ** power
    return (axes * lengths)[:, ::-1].astype(np.float32)


_PROJECTIONS: dict[str, tuple[str, Callable[..., Floats]]] = {
    "principal": ("plain", _principal),
    "ranked principal": ("ranked", _principal),
    "white": ("principal", _whitening),
    "leading": ("ranked principal", _leading),
    "local": ("principal", _local),
    "sharp local": ("local", _sharpening),
}
