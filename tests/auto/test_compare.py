import numpy as np
import polars as pl
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.semi_supervised import SelfTrainingClassifier

from fewlabel import GaussianMixtureEM, compare


def test_methods_are_paired_with_the_baseline():
    rng, truth = np.random.default_rng(0), np.arange(400) % 2
    X = rng.normal(size=(400, 2)) + 3 * truth[:, None]
    table = pl.DataFrame({"a": X[:, 0], "b": X[:, 1], "town": rng.choice(["x", "y"], 400)})
    y = ["ab"[label] if row < 30 else None for row, label in enumerate(truth)]
    methods = [GaussianMixtureEM(), DummyClassifier(), SelfTrainingClassifier(DummyClassifier())]
    found = compare(methods, table, y, random_state=0)
    rows = {row["method"]: row for row in found.iter_rows(named=True)}
    assert found["accuracy"].is_sorted(descending=True)
    assert found.select(pl.col("accuracy").is_between("low", "high").all()).item()
    dummy, baseline = rows["DummyClassifier"], rows["labels only"]
    assert dummy["accuracy"] == 0.5  # it would be 0 if blanks were taken for a class
    assert dummy["difference"] == pytest.approx(0.5 - baseline["accuracy"])
    assert dummy["difference_high"] < 0
    assert (
        rows["GaussianMixtureEM"]["difference_low"]
        < 0
        < rows["GaussianMixtureEM"]["difference_high"]
    )


def test_a_pipeline_gets_the_raw_texts():
    texts = [f"{word} number{i}" for i in range(12) for word in ("goal", "vote")]
    model = make_pipeline(CountVectorizer(), MultinomialNB())
    found = compare({"bayes": model}, texts, [0, 1] * 3 + [-1] * 18, random_state=0)
    assert found.filter(method="bayes")["accuracy"].item() == 1


def test_one_label_a_class_is_refused():
    with pytest.raises(ValueError, match="Too few labels"):
        compare(None, np.eye(4), [0, 1, -1, -1])
