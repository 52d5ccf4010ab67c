"""The command on a folder of parts, with real worker processes."""

import json
import os
import shlex
import signal
import socket
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from distributed import get_task_stream
from numpy.testing import assert_allclose
from polars.testing import assert_frame_equal

import fewlabel
from fewlabel import distributed
from fewlabel.cli import main
from fewlabel.mixture import _parts

ADDED = ["kind_filled", "kind_confidence", "kind_status"]
CUTS = [0, 40, 40, 100, 150, 200]


def make_table(n=200, n_labeled=40):
    """Only the first part has labels of ham and spam, and only the last has those of news."""
    rng = np.random.default_rng(0)
    rows = np.arange(n)
    truth = np.where(rows >= n - 20, 2, rows % 2)
    names = np.array(["ham", "spam", "news"])[truth].tolist()
    names[2] = "Ham "
    is_labeled = (rows < n_labeled) | (rows >= n - 6)
    table = pl.DataFrame(
        {
            "id": [f"{row:05d}" for row in rows],
            "size": rng.normal(4 * truth).round(2),
            "links": rng.poisson(1 + 3 * truth),
            "town": np.where(truth == 2, "Oslo", rng.choice(["Rome", "Bonn"], n)),
            "kind": pl.Series(names).set(pl.Series(~is_labeled), None),
        }
    )
    is_gap = pl.int_range(n).is_between(100, 149)
    return table.with_columns(pl.when(~is_gap).then(pl.col("links", "town")))


def split(table):
    return [table[start:stop] for start, stop in pairwise(CUTS)]


def save_parts(parts, suffix="csv", **style):
    Path("parts").mkdir()
    for number, part in enumerate(parts):
        getattr(part, f"write_{suffix}")(f"parts/{number}.{suffix}", **style)


def names_in(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(cluster, capsys):
    """Run a command, on the cluster unless it reads one file; return its facts or its error."""

    def run(line, status=0):
        words = shlex.split(line)
        is_local = any(word.startswith(("whole.", "--scheduler")) for word in words)
        words += ["--json"] + ["--scheduler", cluster.scheduler_address] * (not is_local)
        found, said = main(words), capsys.readouterr()
        assert found == status, said.err
        return said.err if status else json.loads(said.out)

    return run


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    table, path = make_table(), tmp_path_factory.mktemp("model") / "mail.model"
    y = table["kind"].str.strip_chars().str.to_lowercase()
    fewlabel.save(fewlabel.GaussianMixtureEM().fit(table[["size"]], y), path)
    return path


def test_odd_parquet_parts_give_the_result_of_one_file(run, client):
    table = make_table()
    table.write_parquet("whole.parquet")
    parts = split(table)
    parts[2] = (
        parts[2].drop("kind").select(pl.col("town").cast(pl.Categorical), "size", "links", "id")
    )
    parts[3] = parts[3].with_columns(links=None, town=float("nan"), kind=pl.lit(None, pl.Int8))
    parts[4] = parts[4].cast({"links": pl.Float32})
    save_parts(parts, "parquet")
    Path("parts/_SUCCESS").touch()
    expected = run("label whole.parquet -t kind -o one.parquet")

    with get_task_stream(client) as stream:
        said = run("label parts -t kind --report r.html --save m.model")

    assert said["output"].endswith("parts.labeled")
    assert names_in("parts.labeled") == [f"{number}.parquet" for number in range(5)]
    written = [pl.read_parquet(f"parts.labeled/{number}.parquet") for number in range(5)]
    for part, copy in zip(parts, written, strict=True):
        assert_frame_equal(copy.drop(ADDED), part)
    results = pl.concat(copy[ADDED] for copy in written)
    assert_frame_equal(results, pl.read_parquet("one.parquet")[ADDED])
    for key in expected.keys() - {"file", "output", "report", "model", "doubted_rows"}:
        assert said[key] == expected[key], key
    assert "4.parquet:" in Path("r.html").read_text("utf-8")
    assert fewlabel.load("m.model").target_name_ == "kind"
    candidates = [task for task in stream.data if "BatchedCalls" in str(task["key"])]
    assert len(candidates) >= len(said["methods"])
    assert len({task["worker"] for task in candidates}) == 2


def test_csv_parts_follow_the_conventions_of_the_whole(run):
    """No part but the first shows that days come first, and that the comma marks decimals."""
    rows = np.arange(200)
    table = make_table().with_columns(
        day=pl.Series(
            [f"{1 + (28 - r if r < 9 else r % 12):02}/{1 + r % 2:02}/2024" for r in rows]
        ),
        size=pl.format(
            "{},{}", pl.col("size").cast(int) + 9, pl.Series(np.where(rows < 9, 5, 250))
        ),
    )
    table.write_csv("whole.csv", separator=";")
    save_parts(split(table), separator=";")
    Path("parts/1.csv").write_text("")
    method = "--method GaussianMixtureEM --min-confidence 0.9"
    run(f"label whole.csv -t kind {method} -o one.csv")
    run(f"label parts -t kind {method} -o out --save m.model")

    def lines(folder):
        texts = [Path(folder, name).read_text().splitlines() for name in names_in(folder)]
        assert len({text[0] for text in texts}) == 1
        return texts[0][:1] + [line for text in texts for line in text[1:]]

    assert lines("out") == Path("one.csv").read_text().splitlines()
    run(f"label out -t kind {method} -o again")
    assert lines("again") == lines("out")

    expected = run("predict m.model whole.csv -o one.csv")
    said = run("predict m.model 'par*/*.csv' -o predicted")
    assert lines("predicted/parts") == Path("one.csv").read_text().splitlines()
    for key in ("n_rows", "n_labeled", "n_agreed", "classes"):
        assert said[key] == expected[key]


def test_rows_outside_the_sample_are_learned_from_and_counted(run):
    n = _parts._PILOT_SIZE + 4000
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=n)
    table = pl.DataFrame(rng.normal(2 * truth[:, None], size=(n, 2)))
    table = table.with_columns(kind=pl.Series(truth).set(pl.Series(np.arange(n) % 600 > 0), None))
    save_parts([table[:9000], table[9000:].cast({"kind": float})], "parquet")
    method = "GaussianMixtureEM(unlabeled_weight=1, max_iter=3)"
    said = run(f"label parts -t kind --method '{method}' -o out --save m.model")

    model = fewlabel.load("m.model")
    results = pl.concat(pl.read_parquet(f"out/{number}.parquet")[ADDED] for number in range(2))
    assert len(model.transduction_) < n - 3000
    assert said["n_rows"] == sum(said["status"].values()) == len(results) == n
    assert np.mean(results["kind_filled"].to_numpy() == truth) > 0.9
    alone = fewlabel.GaussianMixtureEM(unlabeled_weight=1, max_iter=3)
    alone.fit(model.encode(table), table["kind"])
    assert_allclose(model.estimator_.means_, alone.means_, rtol=1e-9)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda part: part.rename({"size": "mass"}), "lacks 'size' and has 'mass'"),
        (lambda part: part.with_columns(size=pl.struct("size")), "is of the type Struct"),
        (lambda part: part.with_columns(kind_status=1), "the results would replace"),
    ],
)
def test_a_part_that_does_not_fit_is_named_before_the_fit(run, change, words, monkeypatch):
    monkeypatch.setattr(fewlabel.AutoClassifier, "fit", None)
    parts = split(make_table())
    save_parts([*parts[:4], change(parts[4])], "parquet")
    error = run("label parts -t kind", status=1)
    assert "4.parquet" in error
    assert words in error
    assert names_in() == ["parts"]


def test_predict_names_a_part_that_lacks_a_column(run, model):
    save_parts([make_table(), make_table().drop("size")])
    assert "1.csv lacks 1 column" in run(f"predict {model} parts", status=1)


def test_subfolders_are_kept_and_other_files_are_named(run, model):
    for name in ("day=1/0.csv", "day=2/0.csv", "_temporary/0.csv", "day=2/1.csv.gz"):
        Path("parts", name).parent.mkdir(parents=True, exist_ok=True)
        make_table().write_csv(Path("parts", name).with_suffix(".tmp"))
        Path("parts", name).with_suffix(".tmp").rename(Path("parts", name))
    Path("out").mkdir()
    said = run(f"predict {model} parts -o out")
    assert sorted(Path("out").rglob("*.*")) == [Path("out/day=1/0.csv"), Path("out/day=2/0.csv")]
    assert said["n_rows"] == 400
    assert "day=2/1.csv.gz" in said["notes"][0]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("parts -o parts", "within the input"),
        ("parts -o parts/out", "within the input"),
        ("parts -o kept", "not an empty folder"),
        ("parts -o no/out", "there is no folder"),
        ("parts -o out --report out/r.html", "for the parts alone"),
        ("parts --save parts/0.csv", "never overwritten"),
        ("parts/*.csv", "with -o"),
        ("parts/*.parquet -o out", "no CSV, TSV or Parquet files"),
        ("parts/0.csv --scheduler anywhere", "is one file"),
    ],
)
def test_paths_are_refused_before_a_cluster_starts(line, words, capsys, monkeypatch):
    monkeypatch.setattr("fewlabel.distributed.connect", None)
    save_parts([make_table()])
    Path("kept").mkdir()
    Path("kept/notes.txt").write_text("mine")
    assert main(["label", "-t", "kind", *line.split()]) == 1
    assert words in capsys.readouterr().err
    assert (names_in(), names_in("kept"), names_in("parts")) == (
        ["kept", "parts"],
        ["notes.txt"],
        ["0.csv"],
    )


def test_a_part_that_changes_during_the_run_is_named(run, monkeypatch):
    save_parts(split(make_table()))
    split_verdicts = distributed.split_verdicts

    def after_the_fit(*arguments):
        make_table().write_csv("parts/3.csv")
        return split_verdicts(*arguments)

    monkeypatch.setattr(distributed, "split_verdicts", after_the_fit)
    error = run("label parts -t kind -o out --method 'NaiveBayesEM(max_iter=0)'", status=1)
    assert "3.csv changed during the run" in error
    assert not Path("out").exists()


def test_boolean_labels_keep_their_type_in_every_part(run):
    table = make_table().select("size", kind=pl.col("kind") == "spam")
    save_parts([table[:50], pl.DataFrame(), table[50:99].cast({"kind": pl.String})], "parquet")
    run("label parts -t kind -o out --method 'NaiveBayesEM(max_iter=0)' --save m.model")
    run("predict m.model parts -o predicted")
    for path in [*Path("out").iterdir(), *Path("predicted").iterdir()]:
        assert pl.read_parquet(path)[ADDED].dtypes == [pl.Boolean, pl.Float64, pl.String]


@pytest.fixture
def while_writing(client, tmp_path_factory):
    """Have a worker send a signal, once, when it has written half of the third part."""
    marker = tmp_path_factory.mktemp("fault") / "sent"

    def install(signal_number, pid=None):
        from fewlabel.cli import _part_table

        write_sheet = _part_table.write_sheet

        def faulty(sheet, added, path):
            if sheet.path.stem == "2" and not marker.exists():
                marker.touch()
                path.write_bytes(sheet.path.read_bytes()[:500])
                os.kill(pid or os.getpid(), signal_number)
            write_sheet(sheet, added, path)

        _part_table.write_sheet = faulty

    yield lambda *arguments: client.run(install, *arguments)
    assert marker.exists()


def test_an_interrupted_run_leaves_nothing(run, model, while_writing):
    save_parts([make_table()] * 30)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell may ignore it
    while_writing(signal.SIGINT, os.getpid())
    try:
        assert "interrupted" in run(f"predict {model} parts -o out", status=130)
    finally:
        signal.signal(signal.SIGINT, before)
    # A worker that is still writing can keep the hidden folder from being removed.
    assert [name for name in names_in() if not name.startswith(".out.incomplete")] == ["parts"]


def test_a_killed_worker_loses_no_row_and_doubles_none(run, model, while_writing):
    table = make_table()
    save_parts(split(table))
    while_writing(signal.SIGKILL)
    said = run(f"predict {model} parts -t kind -o out")
    assert names_in("out") == names_in("parts")
    results = pl.read_csv("out/*.csv", infer_schema=False)
    assert results["id"].equals(table["id"])
    assert results["kind_filled"].count() == said["n_rows"] == len(table)


@pytest.mark.parametrize("is_listening", [False, True], ids=["closed", "silent"])
def test_an_unreachable_scheduler_is_named(model, is_listening, capsys, monkeypatch):
    monkeypatch.setattr("fewlabel.distributed._cluster._SECONDS_TO_CONNECT", 0.3)
    save_parts([make_table()])
    with socket.create_server(("127.0.0.1", 0)) as port:
        address = f"tcp://127.0.0.1:{port.getsockname()[1]}"
        if not is_listening:
            port.close()
        assert main(["predict", str(model), "parts", "--scheduler", address]) == 1
    assert f"Cannot reach a Dask scheduler at {address}" in capsys.readouterr().err
    assert names_in() == ["parts"]


def test_without_dask_the_extra_is_named(capsys, monkeypatch):
    save_parts([make_table()])
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delattr(fewlabel, "distributed", raising=False)
    for name in ("fewlabel.distributed", "fewlabel.cli._partitioned"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    assert main(["label", "parts", "-t", "kind"]) == 1
    assert capsys.readouterr().err.endswith("pip install 'fewlabel[dask]'.\n")
