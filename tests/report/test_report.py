import html
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import fewlabel
from fewlabel import AutoClassifier, NaiveBayesEM, Report
from fewlabel.auto import Assessed


def section(page, name):
    return re.search(f'<section id="{name}">(.*?)</section>', page, re.DOTALL)[1]


def text(markup):
    return " ".join(html.unescape(re.sub("<.*?>", " ", markup.replace("<wbr>", ""))).split())


def table(page, name):
    rows = re.findall("<tr>(.*?)</tr>", section(page, name), re.DOTALL)
    cells = [re.findall("<td.*?>(.*?)</td>", row) for row in rows]
    return [[text(cell) for cell in row] for row in cells if len(row) > 1]


def test_the_page_gives_the_models_own_figures(case):
    said, status = case.model.assessment_, Counter(case.model.status_)
    assert re.findall('<section id="(.*?)"', case.page) == [
        *("verdict", "map", "classes", "confusion", "confidence"),
        *("methods", "columns", "doubted", "next", "notes"),
    ]
    opening = text(section(case.page, "verdict"))
    assert said.verdict in opening
    assert f"60 labels given 180 labels filled {status['unsure']} filled but unsure" in opening
    assert section(case.page, "map").count("<circle") == 240
    name, result = next(iter(said.candidates.items()))
    assert table(case.page, "methods")[0] == [name, f"{result.weight:.0%}", f"{result.score:.0%}"]
    assert table(case.page, "confusion") == [["30", "1"], ["0", "29"]]


def test_the_columns_that_tell_the_class_come_first(case):
    assert [row[0] for row in table(case.page, "columns")][2] == case.hostile[0]
    traits = {row[0]: row[-1] for row in table(case.page, "classes")}
    assert "low size" in traits[case.hostile[0]] and "high size" in traits[case.hostile[1]]
    assert "\u201crefund\u201d" in traits[case.hostile[0]]


def test_rows_are_named_and_quoted(case):
    (doubted,) = table(case.page, "doubted")
    assert doubted[:3] == ["2", case.hostile[1], case.hostile[0]] and doubted[4] == "A0000"
    y = np.where(np.arange(240) < 60, case.model.transduction_, None)
    picks = fewlabel.suggest(case.X, y, 10, model=case.model, random_state=0)
    assert [(row[0], row[3]) for row in table(case.page, "next")] == [
        (str(at + 2), f"A{at:04d}") for at in picks
    ]


def test_totals_of_a_larger_table_replace_the_samples(case):
    one, other = case.hostile
    totals = Counter(
        {(one, "given", 100): 60, (one, "predicted", 99): 3_000_000, (other, "unsure", 50): 10**6}
    )
    page = Report(case.model, case.X, totals=totals).to_html()
    assert "4,000,000 labels filled 1,000,000 filled but unsure" in text(section(page, "verdict"))
    assert "240 are shown" in page
    assert [row[1:3] for row in table(page, "confidence")[:2]] == [
        ["4,000,000", "87%"],
        ["3,000,000", "99%"],
    ]


def test_size_does_not_grow_with_rows_classes_or_long_names():
    rng = np.random.default_rng(0)
    truth = np.arange(2000) % 210
    X = rng.poisson(5 * rng.random((210, 3))[truth]).astype(float)
    y = [f"{code}" + "&" * 300 if row < 420 else None for row, code in enumerate(truth)]
    model = Assessed(NaiveBayesEM(max_iter=1), random_state=0).fit(X, y)
    page = Report(model, X, row_names=['"' * 300] * 2000).to_html()
    assert len(page.encode()) < 1_000_000
    assert "12 most confused classes" in page and len(table(page, "next")) == 10


@pytest.mark.parametrize(
    ("form", "n_labeled"),
    [(np.asarray, 2), (sp.coo_array, 12), (pd.DataFrame, 24), (lambda X: X[:, :1].tolist(), 12)],
    ids=["one label a class", "sparse", "no blanks", "one column"],
)
def test_any_input_gets_a_page(form, n_labeled):
    truth = np.arange(24) % 2
    X = np.random.default_rng(0).poisson(1 + 9 * (truth[:, None] == np.arange(3))).astype(float)
    y = np.where(np.arange(24) < n_labeled, truth, np.nan)
    page = Report(Assessed(NaiveBayesEM()).fit(form(X), y), form(X)).to_html()
    assert not re.search(r"\bnan\b", page)
    assert ('id="confusion"' in page) == (n_labeled > 2)
    assert len(table(page, "next")) == min(10, 24 - n_labeled)
    assert len(table(page, "columns")) == np.shape(form(X))[1]


def test_save_and_mistakes(case, tmp_path):
    case.report.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text("utf-8") == case.page
    with pytest.raises(ValueError, match="X has 5 rows, and the model was fitted on 240"):
        Report(case.model, case.X[:5])
    with pytest.raises(TypeError, match="Assessed"):
        Report(NaiveBayesEM(), case.X)
    with pytest.raises(ValueError, match="not fitted"):
        Report(AutoClassifier(), case.X)
    fewlabel.save(case.model, tmp_path / "model")
    with pytest.raises(ValueError, match="row_results=True"):
        Report(fewlabel.load(tmp_path / "model"), case.X)
