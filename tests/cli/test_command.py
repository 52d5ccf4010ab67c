"""Each command from start to end, as a new user would run it."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest

import fewlabel
from fewlabel.cli import main
from fewlabel.cli._label import describe

N_ROWS, N_LABELED = 90, 16
TRUTH = ["spam", "ham"] * (N_ROWS // 2)
ADDED = ["kind_filled", "kind_confidence", "kind_status"]


def make_mail():
    rng = np.random.default_rng(0)
    words = {"spam": ["win", "cash", "free", "now"], "ham": ["see", "you", "lunch", "now"]}
    return pl.DataFrame(
        {
            "id": [f"{row:05d}" for row in range(N_ROWS)],
            "links": [f"{rng.normal(6 if kind == 'spam' else 2):.2f}" for kind in TRUTH],
            "sender": [
                rng.choice(["new", "new", "known"]) if k == "spam" else "known" for k in TRUTH
            ],
            "body": [" ".join(rng.choice(words[kind], 6)) for kind in TRUTH],
            "kind": TRUTH[:N_LABELED] + [None] * (N_ROWS - N_LABELED),
        }
    )


MAIL = make_mail()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    MAIL.write_csv("mail.csv")
    return tmp_path


@pytest.fixture
def run(capsys):
    def run(line):
        assert main(shlex.split(line)) == 0, capsys.readouterr().err
        printed = capsys.readouterr()
        assert printed.err == ""  # no bars in a pipe
        return json.loads(printed.out) if "--json" in line else printed.out

    return run


def read(path, **options):
    return pl.read_csv(path, infer_schema=False, **options)


def accuracy(frame):
    return (frame["kind_filled"] == pl.Series(TRUTH)).mean()


def test_label_fills_the_blanks_and_keeps_every_cell(run):
    before = Path("mail.csv").read_bytes()
    said = run("label mail.csv --target kind")
    output = read("mail.labeled.csv")
    assert output.columns == MAIL.columns + ADDED and output.drop(ADDED).equals(MAIL)
    assert accuracy(output) > 0.95
    assert set(output["kind_status"][:N_LABELED]) == {"given"}
    assert set(output["kind_status"][N_LABELED:]) <= {"predicted", "unsure"}
    assert output["kind_confidence"].cast(float).is_between(0, 1).all()
    for fact in (
        "90 rows, 16 with a label",
        "'id' (an identifier)",
        "90% interval",
        "labels alone",
    ):
        assert fact in said
    assert Path("mail.csv").read_bytes() == before


def test_an_untidy_file_gives_the_labels_of_the_clean_one(run):
    clean = run("label mail.csv --target kind --json")
    untidy = MAIL.with_columns(
        pl.col("links").str.replace(".", ",", literal=True),
        pl.col("sender") + " ",
        MAIL["kind"].fill_null("?").scatter(0, "Spam "),
    ).select(reversed(MAIL.columns))
    Path("untidy.csv").write_text("Mail é\n\n" + untidy.write_csv(separator=";"), "cp1252")
    facts = run("label untidy.csv --target KIND --json")
    output = read("untidy.labeled.csv", separator=";", skip_lines=2, encoding="cp1252")
    expected = read(clean["output"]).with_columns(pl.col(ADDED[1]).str.replace(r"\.", ","))
    assert output[ADDED].equals(expected[ADDED])
    assert facts["accuracy"] == clean["accuracy"]
    notes = " ".join(facts["notes"])
    assert "one class, 'spam'" in notes and "'?'" in notes and "row 3" in notes


def test_the_loop_from_no_labels_to_corrected_ones(run):
    MAIL.drop("kind").write_csv("raw.csv")
    picked = run("suggest raw.csv --target kind -n 12 -o todo.xlsx --json")["rows"]
    workbook = openpyxl.load_workbook("todo.xlsx")
    for rank, row in enumerate(picked, start=1):
        cells = workbook.active[row["row"]]
        assert (cells[0].value, cells[5].value) == (row["cells"]["id"], rank)
        cells[4].value = TRUTH[row["position"]]
    workbook.save("todo.xlsx")
    assert run("label todo.xlsx --target kind -o first.csv --json")["n_labeled"] == 12

    first = read("first.csv")
    more = first["kind"].is_null().arg_true()[:4].to_list()
    corrected = first["kind"].scatter(more, [TRUTH[row] for row in more])
    first.with_columns(corrected, kind_filled=pl.lit("ham")).write_csv("first.csv")
    facts = run("label first.csv --target kind --json")
    second = read(facts["output"])
    assert facts["n_labeled"] == 16 and set(facts["columns"]) == {"links", "sender", "body"}
    assert second.columns == first.columns and accuracy(second) > 0.95

    again = run(f"suggest {facts['output']} --target kind -n 5 --json")["rows"]
    assert [second["kind"][row["position"]] for row in again] == [None] * 5


def test_suggest_works_with_one_class(run):
    MAIL.with_columns(pl.col("kind").replace("ham", None)).write_csv("mail.csv")
    lines = run("suggest mail.csv --target kind -n 500").splitlines()
    listed = {int(line.split()[0]) for line in lines if line[2:3].isdigit()}
    assert listed == set(range(2, N_ROWS + 2)) - set(range(2, N_LABELED + 2, 2))


def test_a_saved_model_labels_another_file(run, capsys):
    run("label mail.csv --target kind --save mail.model")
    MAIL.select("body", "sender", Links="links").write_ndjson("new.jsonl")
    run("predict mail.model new.jsonl")
    output = pl.read_ndjson("new.labeled.jsonl")
    assert output.columns[3:] == ADDED and accuracy(output) > 0.95

    MAIL.with_columns(MAIL["kind"].clone().scatter(0, "HAM")).write_csv("checked.csv")
    assert run("predict mail.model checked.csv --json")["n_agreed"] == N_LABELED - 1
    assert read("checked.labeled.csv")[ADDED].row(0)[::2] == ("ham", "given")

    MAIL.drop("links", "body").write_csv("lacking.csv")
    assert main(["predict", "mail.model", "lacking.csv"]) == 1
    assert "'body', 'links'" in capsys.readouterr().err


def test_the_report_numbers_rows_as_the_file_does_and_omits_ignored_columns(run):
    lines = MAIL.with_columns(patient=pl.lit("Ann Lee")).write_csv().splitlines()
    Path("mail.csv").write_text("\n".join([*lines[:30], "", *lines[30:]]))
    facts = run(
        "label mail.csv -t kind --ignore patient --method NaiveBayesEM --min-confidence 1 "
        "--report report.html --json"
    )
    page = Path("report.html").read_text(encoding="utf-8")
    assert facts["verdict"] in page and "Ann Lee" not in page and "(empty): row 31" in page
    assert f"<b>{facts['status']['unsure']}</b> filled but unsure" in page
    quoted = re.findall(r'<tr><td>(\d+)</td>.*\n\s*<td class="cell">(\d+)<', page)
    in_file = Path("mail.csv").read_text().splitlines()
    assert len(quoted) >= 10 and all(in_file[int(row) - 1][:5] == key for row, key in quoted)


def test_predict_takes_a_model_from_python(run):
    X = MAIL.select(pl.col("links").cast(float))
    fewlabel.save(fewlabel.GaussianMixtureEM().fit(X, MAIL["kind"]), "plain.model")
    run("predict plain.model mail.csv --target kind")
    assert accuracy(read("mail.labeled.csv")) > 0.9


def test_options_reach_the_model(run):
    MAIL.with_columns(reason=pl.col("kind")).write_csv("mail.csv")
    facts = run(
        "label mail.csv --target kind --ignore id,sender --view links --view body --json "
        "--method 'co-training(LogisticRegression(C=0.1), max_iter=2)' --min-confidence 99.9% "
        "--save model"
    )
    assert facts["columns"] == {"body": "text", "links": "numbers"}
    assert facts["left_out"] == {"reason": "filled on labeled rows only"}
    output = read(facts["output"])[N_LABELED:]
    doubtful = output.filter(pl.col("kind_confidence").cast(float) < 0.999)
    assert set(doubtful["kind_status"]) == {"unsure"}
    estimator = fewlabel.load("model").estimator
    assert (estimator.max_iter, estimator.estimator.C) == (2, 0.1)


@pytest.mark.parametrize(("spam", "ham"), [("spam", "ham"), (10, 9), ("10", "9")])
def test_parameters_name_classes_as_the_file_does(run, spam, ham):
    kinds = MAIL["kind"].replace_strict({"spam": spam, "ham": ham}, default=None)
    MAIL.with_columns(kinds).write_parquet("mail.parquet")
    method = f"LogisticRegression(class_weight={{{spam}: 1000000, {ham}: 0.000001}})"
    facts = run(f"label mail.parquet -t kind --method '{method}' --json")
    assert set(pl.read_parquet(facts["output"])["kind_filled"][N_LABELED:]) == {spam}


def test_a_method_with_views_learns_from_those_alone(run):
    facts = run("label mail.csv -t kind --method CoEM --view links --view body --json")
    assert set(facts["columns"]) == {"links", "body"}


def test_a_report_cannot_replace_a_table(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["label", "mail.csv", "-t", "kind", "--report", "other.csv"])
    assert "ends in .html" in capsys.readouterr().err


def test_number_labels_keep_their_type_and_one_a_class_is_enough(run):
    labels = pl.Series([7, -1] + [None] * (N_ROWS - 2), dtype=pl.Int8)
    MAIL.with_columns(kind=labels).write_parquet("mail.parquet")
    facts = run("label mail.parquet --target kind --json")
    assert set(pl.read_parquet(facts["output"])["kind_filled"]) == {7, -1}
    assert facts["accuracy"] is None and "estimate" in facts["verdict"]


def test_compare_lists_each_method(run):
    methods = run("compare mail.csv --target kind --method NaiveBayesEM --json")["methods"]
    (ours,) = [row for row in methods if row["method"] == "NaiveBayesEM"]
    assert ours["low"] <= ours["accuracy"] <= ours["high"] and len(methods) == 2
    said = run("compare mail.csv --target kind --method NaiveBayesEM")
    assert f"{ours['low']:.0%} to" in said and "labels only" in said


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("label nowhere/absent.csv -t kind", "No such file"),
        ("label mail.csv -t knid", "Did you mean 'kind'?"),
        ("label mail.csv -t kind --ignore bdoy", "Did you mean 'body'?"),
        ("label mail.csv -t kind --unlabeled spam --unlabeled ham", "no labels"),
        ("label mail.csv -t kind --unlabeled spam", "only one class, 'ham'"),
        ("label mail.csv -t links", "a measurement"),
        ("label mail.csv -t id", "an identifier"),
        ("label mail.csv -t kind -o ./mail.csv", "never overwritten"),
        ("label mail.csv -t kind --save mail.csv", "never overwritten"),
        ("label mail.csv -t kind -o nowhere/out.csv", "no folder"),
        ("label mail.csv -t kind --report .", "is a folder"),
        ("label mail.csv -t kind -o out.csv --save out.csv", "same name"),
        ("label mail.csv -t kind --save out.xlsx", "use -o out.xlsx"),
        ("label mail.csv -t kind -o out.doc", "which format"),
        ("label mail.csv -t kind --method SelfTrainig", "Did you mean SelfTraining?"),
        ("label mail.csv -t kind --method 'SelfTraining(treshold=1)'", "Did you mean threshold?"),
        ("label mail.csv -t kind --method 'SelfTraining(threshold=7)'", "threshold"),
        ("label mail.csv -t kind --method 'SelfTraining(os.getcwd())'", "not os.getcwd()"),
        ("label mail.csv -t kind --method S3VM --view links --view body", "does not use views"),
        ("label mail.csv -t kind --method 'CoEM(MLPClassifier())' --save m", "Cannot save"),
        ("label mail.csv -t kind --method 'S3VM(shares={0: 1, 1: 1})'", "are 'ham', 'spam'"),
        ("label mail.csv -t kind --method GaussianNB", "cannot learn from free text"),
        ("compare . -t kind", "takes one file"),
        ("suggest mail.csv -t kinds", "Did you mean 'kind'?"),
        ("predict mail.csv mail.csv", "model"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(folder, capsys, line, cause):
    assert main(shlex.split(line)) == 1
    printed = capsys.readouterr()
    assert cause in printed.err and printed.err.count("\n") == 1 and not printed.out
    assert [path.name for path in folder.iterdir()] == ["mail.csv"]


def test_a_column_of_the_users_own_is_not_replaced(capsys):
    MAIL.with_columns(kind_confidence=pl.lit("high")).write_csv("mail.csv")
    assert main(["label", "mail.csv", "-t", "kind"]) == 1
    assert "'kind_confidence', which the results would replace" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("failure", "status"), [(KeyboardInterrupt, 130), (OSError(28, "Full"), 1)]
)
def test_a_failure_in_the_last_output_leaves_all_as_they_were(folder, monkeypatch, failure, status):
    def fail(model, path):
        raise failure

    monkeypatch.setattr(fewlabel, "save", fail)
    Path("out.csv").write_text("earlier")
    line = "label mail.csv -t kind -o out.csv --save model --method NaiveBayesEM"
    assert main(line.split()) == status
    assert Path("out.csv").read_text() == "earlier"
    assert sorted(path.name for path in folder.iterdir()) == ["mail.csv", "out.csv"]


def test_an_earlier_output_is_kept_and_a_terminal_gets_bars(capsys, monkeypatch):
    Path("mail.labeled.csv").write_text("typed by hand")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["label", "mail.csv", "-t", "kind"]) == 0
    assert "%|" in capsys.readouterr().err
    assert Path("mail.labeled.csv").read_text() == "typed by hand"
    assert len(read("mail.labeled-2.csv")) == N_ROWS


def test_help_has_examples_and_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "fewlabel", "label", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "fewlabel label mail.csv --target kind" in done.stdout
    assert "fewlabel.cli" in done.stderr
    assert not any(name in done.stderr for name in ("numpy", "polars", "sklearn"))


@pytest.mark.parametrize(
    ("learned", "given"), [(["1.0", "2.0"], [1, 2]), (["a_b", "a b"], ["a_b", "a b"])]
)
def test_predict_matches_labels_to_classes_as_label_merges_them(run, learned, given):
    def spelled(classes):
        return MAIL.with_columns(MAIL["kind"].replace_strict(["spam", "ham"], classes))

    spelled(learned).write_csv("mail.csv")
    spelled(given).write_parquet("new.parquet")
    run("label mail.csv -t kind --method NaiveBayesEM --save model")
    facts = run("predict model new.parquet --json")
    assert facts["n_agreed"] == N_LABELED and len(facts["classes"]) == 2


def test_the_advice_speaks_of_a_folder_for_parts(run):
    facts = run("label mail.csv -t kind --method NaiveBayesEM --json")
    assert "label that file" in describe(facts)
    assert "label that folder" in describe(facts | {"n_parts": 2})


def test_predict_tells_of_emptied_and_recoded_columns(run):
    run("label mail.csv -t kind --method NaiveBayesEM --save model")
    assert run("predict model mail.csv --json")["notes"] == []
    MAIL.with_columns(pl.col("sender").str.head(1), links=pl.lit("n/a")).write_csv("new.csv")
    recoded, emptied = run("predict model new.csv --json")["notes"]
    assert "'sender'" in recoded and "90 rows" in recoded and "'links'" in emptied


def test_earlier_results_are_not_learned_from_in_another_letter_case(run):
    first = run("label mail.csv -t kind --method NaiveBayesEM --json")
    read(first["output"]).rename(str.upper).write_csv("export.csv")
    facts = run("label export.csv -t kind --method NaiveBayesEM --json")
    assert set(facts["columns"]) == {"LINKS", "SENDER", "BODY"}


def test_a_filled_copy_of_the_labels_gets_a_note(run):
    MAIL.with_columns(final=pl.Series(TRUTH).str.to_uppercase()).write_csv("mail.csv")
    (note,) = run("label mail.csv -t kind --method NaiveBayesEM --json")["notes"]
    assert "repeated in 'final'" in note
