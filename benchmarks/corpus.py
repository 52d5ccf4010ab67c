"""The data sets on which AutoClassifier's priors are learned: stored, derived and synthetic."""

import itertools
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.datasets import make_circles, make_classification, make_moons

from benchmarks.data import hide_labels, keep_labels, load
from fewlabel.core import take_rows

_ROWS = 1500
EMBEDDING = "Xenova/all-MiniLM-L6-v2"


@dataclass
class DataSet:
    """Sets of one ``family`` share rows, so they are left out together."""

    name: str
    family: str
    X: Any
    truth: np.ndarray
    views: list[slice] | None = None
    embedding: str | None = None

    def draws(self, n_draws: int) -> Iterator[tuple[str, int, np.ndarray]]:
        """The kind of draw, the labels a class, and y. None is a draw of the scorecard's."""
        n_classes = self.truth.max() + 1
        wanted = [("random", budget, draw) for draw in range(n_draws) for budget in (5, 10, 20)]
        for kind, budget, draw in [*wanted, ("random", 60, 0), ("even", 10, 0)]:
            seed = zlib.crc32(f"{self.name}/{kind}/{budget}/{draw}".encode())
            if budget * n_classes > min(0.7 * len(self.truth), 1000):
                continue
            if kind == "random":
                yield kind, budget, hide_labels(self.truth, budget * n_classes, seed)
            else:
                yield kind, budget, even_labels(self.truth, budget, seed)


def even_labels(truth: np.ndarray, budget: int, seed: int) -> np.ndarray:
    """Keep the same number of labels of each class, whatever its share."""
    order = np.random.default_rng(seed).permutation(len(truth))
    rows = [order[truth[order] == label][:budget] for label in np.unique(truth)]
    return keep_labels(truth, np.concatenate(rows))


def view_slices(path: Path) -> list[slice]:
    """The columns of a stored set's views."""
    with np.load(path) as stored:
        ends = np.r_[0, np.cumsum(stored["view_sizes"])].tolist()
    return [slice(*pair) for pair in itertools.pairwise(ends)]


def data_sets(data: Path) -> Iterator[DataSet]:
    """Every set. Those beyond ``score/`` are cut to 1,500 rows, or 80 a class."""
    for path in sorted((data / "score").glob("*.npz")):
        yield DataSet(path.stem, path.stem, *load(path))
    made = (DataSet(name, name, *each) for name, each in _synthetic().items())
    for each in itertools.chain(_stored(data), made):
        rows = np.random.default_rng(0).permutation(len(each.truth))[
            : max(_ROWS, 80 * len(np.unique(each.truth)))
        ]
        each.X = take_rows(each.X, rows)
        each.truth = np.unique(each.truth[rows], return_inverse=True)[1]
        each.name = f"+{each.name}"
        yield each


def _stored(data: Path) -> Iterator[DataSet]:
    for name in ("colon", "leukemia", "prostate_ge", "tox_171", "arcene", "madelon"):
        yield DataSet(name, name, *load(data / "highdim" / f"{name}.npz"))
    for name in ("adult", "titanic", "penguins", "telco_churn", "sms_spam"):
        yield DataSet(name, name, *load(data / "tables" / f"{name}.parquet"))
    for name in ("large/fashion_mnist", "large/secstr", "views/cora"):
        yield DataSet(Path(name).name, name, *load(data / f"{name}.npz"))
    for name in ("bbcsport", "reuters5"):
        path = data / "views" / f"{name}.npz"
        yield DataSet(name, name, *load(path), view_slices(path)[:2])
    X, truth = load(data / "views" / "mfeat.npz")
    views = view_slices(data / "views" / "mfeat.npz")
    for place in (0, 3, 4, 5):
        yield DataSet(f"mfeat {place}", "mfeat", X[:, views[place]], truth)
    yield DataSet("mfeat views", "mfeat", X[:, :356], truth, [views[0], slice(76, 356)])
    yield DataSet(
        "webkb", "webkb", *_texts(data / "papers/webkb_course.parquet", ["page", "links"])
    )
    news = _texts(data / "papers/news20.parquet", ["subject", "body"], range(1, 20, 4))
    yield DataSet("news", "news", *news)
    yield DataSet(
        "news bodies", "news", *_texts(data / "papers/news20.parquet", ["body"], range(8))
    )
    banking = _texts(data / "tables/banking77.parquet", ["text"], range(0, 77, 7))
    yield DataSet("banking", "banking", *banking)
    yield DataSet("banking embedded", "banking", *banking, embedding=EMBEDDING)
    intents = _texts(data / "tables/banking77.parquet", ["text"], range(1, 77, 2))
    yield DataSet("many intents", "banking", *intents)
    yield DataSet("many intents embedded", "banking", *intents, embedding=EMBEDDING)
    X, truth = load(data / "large" / "letter.npz")
    five = np.isin(truth, [1, 3, 7, 10, 17])
    yield DataSet("five letters", "letter", X[five], truth[five])
    yield DataSet("odd letters", "letter", X, truth % 2)
    X, truth = load(data / "large" / "penbased.npz")
    yield DataSet("one digit", "penbased", X, truth == 3)
    X, truth = load(data / "score" / "segment.npz")
    yield DataSet("merged segments", "segment", X, np.array([0, 0, 1, 0, 2, 0, 1])[truth])
    # Labels that mean nothing, which the estimate has to see through.
    for name in ("australian", "ionosphere", "vehicle", "wdbc"):
        X, truth = load(data / "score" / f"{name}.npz")
        yield DataSet(f"shuffled {name}", name, X, np.random.default_rng(0).permutation(truth))


def _texts(path: Path, columns: list[str], classes: Any = None) -> tuple[pl.DataFrame, np.ndarray]:
    frame, truth = load(path)
    rows = np.arange(len(truth)) if classes is None else np.flatnonzero(np.isin(truth, classes))
    return frame[rows, columns], truth[rows]


def _synthetic() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Kinds of problem that the stored sets lack, mostly ones where clusters mislead."""
    rng, n, made = np.random.default_rng(0), _ROWS, {}

    peaks = np.maximum(6 - abs(np.arange(21) - np.array([[6], [14], [10]])), 0)
    y, mix = rng.integers(3, size=n), rng.random((n, 1))
    made["waves"] = mix * peaks[y] + (1 - mix) * peaks[(y + 1) % 3] + rng.normal(size=(n, 21)), y

    X, y = rng.normal(size=(n, 200)), rng.integers(2, size=n)
    X[:, :2] += np.c_[3 * rng.choice([-1, 1], n), 2.5 * y]
    made["decoy clusters"] = X @ np.linalg.qr(rng.normal(size=(200, 200)))[0], y

    X = np.array(list(itertools.product(range(1, 6), repeat=4)))
    made["grid"] = X, np.sign(X[:, 0] * X[:, 1] - X[:, 2] * X[:, 3])

    X = rng.integers(3, size=(800, 7))
    y = ((X[:, 0] == 0) & (X[:, 1] < 2)) | ((X[:, 2] == 1) & (X[:, 3] > 0))
    made["rule"] = np.eye(3)[X].reshape(800, -1), y

    X, y = rng.integers(4, size=(n, 50)), rng.choice(3, n, p=[0.5, 0.25, 0.25])
    for label, (place, chance) in itertools.product((1, 2), enumerate([1, 0.95, 0.7, 0.6, 0.4])):
        X[(y == label) & (rng.random(n) < chance), 3 * label + place] = rng.integers(4)
    made["motifs"] = np.eye(4)[X].reshape(n, -1), y

    X = rng.normal(size=(700, 9)) @ (np.eye(9) + 0.3 * rng.normal(size=(9, 9)))
    risk = X[:, :5] @ (rng.normal(size=5) * [2, 1, 0.5, 0.5, 0.3])
    X[:, ::2] = np.exp(X[:, ::2] / 2)
    made["risk"] = X, 1.8 * risk / risk.std() + rng.logistic(size=700) > 1

    X = np.c_[rng.normal(size=(n, 2)), rng.lognormal(size=(n, 4)), rng.random((n, 8)) < 0.15]
    made["thresholds"] = X, np.where(X[:, 2] > 3, 1, 2 * ((X[:, 0] > 0.8) & (X[:, 6] == 0)))

    X = rng.normal(size=(500, 12)) @ rng.normal(size=(12, 12))
    narrow = X @ np.linalg.eigh(np.cov(X.T))[1][:, 2]
    made["narrow axis"] = X, narrow / narrow.std() + 0.4 * rng.normal(size=500) > 0

    X = rng.normal(size=(600, 8))
    made["weak signal"] = X, 0.6 * X[:, 0] + X[:, 1] * X[:, 2] / 2 + rng.normal(size=600) > 0.7
    made["no signal"] = rng.normal(size=(600, 3)) + 4 * np.eye(3)[np.arange(600) % 3], X[:, 7] > 0
    made["moons"] = make_moons(800, noise=0.1, random_state=1)
    made["circles"] = make_circles(800, noise=0.08, factor=0.5, random_state=1)
    made["blobs"] = make_classification(
        n, 20, n_informative=5, n_classes=3, class_sep=1.3, weights=[0.55, 0.3], random_state=1
    )
    return made
