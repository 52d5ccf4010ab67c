"""Write the stored files of the current format: ``python tests/storage/make_files.py``.

Once a release has written a version of the format, its folder never changes again.
"""

import json
import warnings
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import scipy.sparse as sp

import fewlabel
from fewlabel.auto import Assessed
from fewlabel.storage._state import MIGRATIONS

NAMES = [n for n in sorted(fewlabel.__all__) if hasattr(getattr(fewlabel, n), "fit_predict")]
# Fewer trees keep the files small.
SMALL = {"random_state": 0, "n_estimators": 4}
N_NEW = 6


def make_rows(kind, n=48, seed=0):
    """Rows of three classes, and labels for a quarter of them."""
    rng, truth = np.random.RandomState(seed), np.arange(n) % 3  # its stream never changes
    y = [["ash", "elm", "oak"][code] if row < n // 4 else None for row, code in enumerate(truth)]
    counts = rng.poisson(np.where(np.arange(6) % 3 == truth[:, None], 3.0, 0.4)).astype(float)
    if kind == "dense":
        return counts, y
    if kind == "sparse":
        return sp.csr_array(np.hstack([counts, rng.rand(n, 150) < 0.02])), y
    words = np.array(["gray bud key seed pale", "rough leaf wing vase tall", "acorn lobe gall a b"])
    texts = [" ".join(rng.choice([*words[c].split(), "tree", "bark"], 7)) for c in truth]
    if kind == "texts":
        return texts, y
    columns = {
        "height": np.where(rng.rand(n) < 0.1, np.nan, counts[:, 0] + rng.rand(n)),
        "soil": [["clay", "sand", "loam"][c] for c in (truth + (rng.rand(n) < 0.2)) % 3],
        "planted": [date(2001, 1, 1) + timedelta(int(days)) for days in rng.randint(999, size=n)],
        "note": texts,
    }
    return pl.DataFrame(columns), y


def make_model(name):
    model = getattr(fewlabel, name)()
    return model.set_params(**{key: SMALL[key] for key in SMALL.keys() & model.get_params()})


def make_models():
    """By the name of its file, each unfitted model and the kind of rows that it takes."""
    cases = [(name, "dense") for name in NAMES]
    cases += [(name, "sparse") for name in ("DemocraticCoLearning", "NaiveBayesEM", "S3VM")]
    cases += [("AutoClassifier", "table"), ("Yarowsky", "texts")]
    return {f"{name}-{kind}": (make_model(name), kind) for name, kind in cases} | {
        "Assessed-table": (Assessed(fewlabel.SelfTraining(), random_state=0), "table"),
        "LabelSpreading-kernel": (fewlabel.LabelSpreading(affinity="rbf"), "dense"),
    }


def new_rows(kind):
    return make_rows(kind, N_NEW, seed=1)[0]


def main():
    folder = Path(__file__).with_name(f"version_{len(MIGRATIONS) + 1}")
    folder.mkdir(exist_ok=True)
    for path in folder.iterdir():
        path.unlink()
    lines = []
    for name, (model, kind) in make_models().items():
        fewlabel.save(model.fit(*make_rows(kind)), folder / f"{name}.fewlabel")
        probabilities = model.predict_proba(new_rows(kind)).astype(float).round(5).tolist()
        lines.append(f'"{name}": {json.dumps({"rows": kind, "probabilities": probabilities})}')
    (folder / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
