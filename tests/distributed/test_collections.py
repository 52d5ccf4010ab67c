"""Dask frames and arrays, with real worker processes."""

import os
import signal
from collections import Counter

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from fewlabel import AutoClassifier, GaussianMixtureEM, NaiveBayesEM, distributed
from fewlabel.distributed import Partitions, plan_sample

N_ROWS = 26_000  # more than the sample
CHUNKS = (3000, 0, 15_000, 7999, 1)


def make_counts(n=N_ROWS):
    """The third class is labeled in one chunk only, and another chunk has no label."""
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=n)
    X = rng.poisson(np.array([[4, 1, 1, 2], [1, 4, 1, 2], [1, 1, 4, 2]])[truth]).astype(float)
    rows = np.arange(n)
    is_labeled = np.where(truth == 2, rows >= n - 60, rows < 60)
    return X, np.where(is_labeled, truth, -1), truth


def as_dask_frame(parts):
    return dd.from_map(
        lambda at: parts[at], range(len(parts)), meta=parts[0][:0], enforce_metadata=False
    )


@pytest.mark.parametrize(
    ("model", "form", "learned"),
    [
        (NaiveBayesEM(2, n_bins=None), sp.csr_array, "feature_log_prob_"),
        (GaussianMixtureEM(), np.asarray, "covariances_"),
    ],
)
def test_mixtures_match_the_fit_on_one_machine(client, model, form, learned):
    X, y, _ = make_counts()
    model = clone(model).set_params(unlabeled_weight=1, max_iter=4, tol=0, random_state=0)
    whole = clone(model).fit(X, y)
    chunked = da.from_array(X, chunks=(CHUNKS, 4)).map_blocks(form)
    distributed.fit(model, chunked, da.from_array(y, chunks=5000))

    assert len(model.transduction_) < 21_000
    assert_allclose(model.history_["objective"], whole.history_["objective"], rtol=1e-12)
    assert_allclose(getattr(model, learned), getattr(whole, learned), rtol=1e-9)
    found = distributed.predict_proba(model, chunked).compute()
    assert_allclose(found, whole.predict_proba(X), atol=1e-9)


def test_sums_survive_the_death_of_a_worker_that_held_parts(client, tmp_path):
    def die_once(number):
        if number == 49 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return Counter([number])

    squares = Partitions(list(range(20))).map(lambda number: number**2)
    assert squares.sum(die_once, Counter()) == Counter(number**2 for number in range(20))
    assert (tmp_path / "died").exists()


def test_a_frame_is_labeled_as_on_one_machine(client):
    X, y, _ = make_counts(200)
    frame = pd.DataFrame(X, index=np.arange(200) + 7).add_prefix("x")
    frame["kind"] = np.array(["a", "b", "c", None])[y]
    frame["town"] = np.where(np.arange(200) < 150, "Rome", "Oslo")
    parts = [frame[:100], frame[:0], frame[100:]]
    parts = [part.astype({"town": "category"}) for part in parts]
    table, model = distributed.label(as_dask_frame(parts), "kind", AutoClassifier(random_state=0))

    whole = AutoClassifier(random_state=0).fit(frame.drop(columns="kind"), frame["kind"])
    found = table.compute()
    assert found.index.equals(frame.index)
    assert list(found) == list(table.columns) == [*frame, *found.filter(like="kind_")]
    assert_array_equal(found["kind_filled"], whole.transduction_)
    assert_array_equal(found["kind_status"], whole.status_)
    assert_allclose(found["kind_confidence"], whole.confidence_, atol=6e-4)
    assert_array_equal(distributed.predict(model, as_dask_frame(parts)), whole.predict(frame))


def test_an_array_is_labeled_beyond_the_sample_despite_one_missing_cell(client):
    X, y, truth = make_counts()
    outside = np.flatnonzero(~plan_sample(None, [Counter(y.tolist())]).marks(None, y, 0))
    X[outside[0], 0] = np.nan
    chunked = da.from_array(X, chunks=(CHUNKS, 2)), da.from_array(y)
    table, model = distributed.label(*chunked, GaussianMixtureEM(max_iter=2))

    found = table.compute()
    assert_array_equal(found.index, np.arange(N_ROWS))
    assert_array_equal(found["label_filled"][y >= 0], y[y >= 0])
    assert_array_equal(found["label_status"].isin(["given", "doubted"]), y >= 0)
    assert_array_equal(found["label_filled"][outside], model.predict(X[outside]))
    assert np.mean(found["label_filled"] == truth) > 0.8


def test_columns_of_one_parquet_table_stay_in_step(tmp_path):
    """Dask would merge more files for the narrow y than for X."""
    X, y, _ = make_counts(200)
    frame = pd.DataFrame(X).add_prefix("x").assign(kind=y)
    dd.from_pandas(frame, npartitions=6).to_parquet(tmp_path)
    rows = dd.read_parquet(tmp_path, calculate_divisions=True)
    X = rows[["x0", "x1", "x2"]]
    table, model = distributed.label(X, rows["kind"], GaussianMixtureEM())
    assert_array_equal(table.loc[150:]["kind_filled"].compute(), model.transduction_[150:])
    assert distributed.predict(model, X).npartitions == 6


def test_rows_that_move_after_the_fit_are_refused(tmp_path):
    X, y, _ = make_counts(200)
    frame = pd.DataFrame(X).add_prefix("x").assign(kind=y)
    frame.to_parquet(tmp_path / "rows.parquet")
    rows = dd.from_map(pd.read_parquet, [tmp_path / "rows.parquet"])
    table, _ = distributed.label(rows, "kind", GaussianMixtureEM())
    frame[::-1].to_parquet(tmp_path / "rows.parquet")
    with pytest.raises(ValueError, match="changed or moved"):
        table.compute()


def test_errors_name_their_cause():
    X, y, _ = make_counts(200)
    frame = pd.DataFrame(X).add_prefix("x").assign(kind=y)
    rows = as_dask_frame([frame, frame])
    for X, y, words in [
        (as_dask_frame([frame, frame.drop(columns="x1"), frame]), "kind", "Partition 1 has the"),
        (rows, "sort", "no column 'sort'"),
        (rows, as_dask_frame([frame])["kind"], "2 partitions and y has 1"),
        (rows, as_dask_frame([frame, frame[:9]])["kind"], "200 rows and y has 9"),
        (rows.assign(kind_filled=1), "kind", "would replace"),
        (frame, "kind", "must be a Dask"),
    ]:
        with pytest.raises((ValueError, TypeError), match=words):
            distributed.label(X, y)


def draw(y, cuts, estimator=None):
    """The plan, and the positions of the sample, for labels that are cut into parts."""
    parts = np.split(y, sorted(cuts))
    plan = plan_sample(estimator, [Counter(part.tolist()) for part in parts])
    pairs = zip(parts, plan.starts, strict=True)
    return plan, np.concatenate([plan.draw((part, part), at).rows + at for part, at in pairs])


@given(st.lists(st.integers(0, 100_000), max_size=5))
def test_the_sample_is_even_and_the_same_however_rows_are_cut(cuts):
    y = np.full(100_000, -1)
    y[:7], y[-1] = 0, 1
    rows = draw(y, cuts)[1]
    assert_array_equal(rows, draw(y, [])[1])
    assert set(np.flatnonzero(y >= 0)) <= set(rows)
    assert_allclose(np.bincount(rows // 10_000), 2000, atol=15)
    assert_allclose(np.bincount(rows % 10), 2000, atol=15)


def test_many_labels_are_thinned_but_not_those_of_a_rare_class_or_for_a_mixture():
    y = np.arange(400_000) % 2
    y[:5], y[-1000:] = 2, -1
    assert_allclose(np.bincount(y[draw(y, [9])[1]] + 1), [1000, 50_000, 50_000, 5], rtol=0.02)
    assert np.sum(y[draw(y, [9], NaiveBayesEM())[1]] >= 0) == 399_000


def test_minus_one_is_read_by_the_whole_table():
    """Alone, the first part would take it for a class, and the last for a mark."""
    assert plan_sample(None, [Counter([0, -1]), Counter([1])]).classes.tolist() == [0, 1]
    plan = plan_sample(None, [Counter([None]), Counter([-1, 0, 1])])
    assert plan.codes([1, -1, 0]).tolist() == [2, 0, 1]
