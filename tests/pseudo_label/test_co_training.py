import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from fewlabel import CoTraining
from fewlabel.core import normalize_rows

HALVES = [slice(0, 20), slice(20, 40)]


def naive_co_training(X, y, waiting, rounds):
    """Blum and Mitchell's procedure, with nothing saved between rounds."""
    y = y.copy()
    for _ in range(rounds):
        pool, picks = waiting[:75], {}
        for view in HALVES:
            bayes = MultinomialNB().fit(X[y != -1, view], y[y != -1])
            ranked = pool[np.argsort(bayes.predict_joint_log_proba(X[pool, view]) @ [-1, 1])]
            for row, label in zip([*ranked[:3], ranked[-1]], [0, 0, 0, 1], strict=True):
                picks.setdefault(row, set()).add(label)
        for row, labels in picks.items():
            y[row] = labels.pop() if len(labels) == 1 else -1
        waiting = waiting[y[waiting] == -1]
    return y


@pytest.mark.parametrize("form", [np.asarray, sp.csr_matrix])
def test_the_papers_setting_matches_a_naive_implementation(topics, form):
    X, y, _ = topics(n=500)
    model = CoTraining(
        MultinomialNB(), HALVES, per_class={0: 3, 1: 1}, pool_size=75, max_iter=30, random_state=0
    ).fit(form(X), y)
    expected = naive_co_training(X, y, np.random.RandomState(0).permutation(np.arange(8, 500)), 30)
    known = expected != -1
    assert_array_equal(model.labeled_iter_ >= 0, known)
    assert known.sum() <= 8 + 30 * 8
    by_view = [
        MultinomialNB().fit(X[known, view], expected[known]).predict_proba(X[:, view])
        for view in HALVES
    ]
    assert_allclose(model.predict_proba_views(form(X)), by_view, atol=1e-9)
    assert_allclose(model.predict_proba(form(X)), normalize_rows(np.prod(by_view, 0)), atol=1e-9)
    assert_array_equal(model.predict_views(form(X)), np.argmax(by_view, axis=2))


@pytest.mark.parametrize("views", [HALVES, [slice(0, 13), slice(13, 26), slice(26, 40)], "rasco"])
def test_defaults_put_most_unlabeled_rows_to_use(topics, views):
    X, y, truth = topics(3, n=3000, labels_a_class=2)
    model = CoTraining(MultinomialNB(), views, random_state=0).fit(X, y)
    assert np.mean(model.labeled_iter_ > 0) > 0.6
    error = 1 - model.score(X, truth)
    assert error < 0.5 * (1 - model.set_params(max_iter=0).fit(X, y).score(X, truth))


def test_a_small_pool_spreads_the_default_schedule_over_more_rounds(topics):
    X, y, _ = topics()
    history = CoTraining(views=HALVES, pool_size=40, max_iter=None).fit(X, y).history_
    assert max(history["n_added"]) <= 12
    assert sum(history["n_added"]) > 150


def test_relevant_subspaces_hold_the_telling_column():
    truth = np.arange(100) % 2
    X = np.random.default_rng(0).normal(size=(100, 20))
    X[:, 7] += 6 * truth
    model = CoTraining(views="rel_rasco", n_subspaces=8, random_state=0)
    model.fit(X, np.where(np.arange(100) < 40, truth, -1))
    assert [(len(view), 7 in view) for view in model.views_] == [(10, True)] * 8


@pytest.mark.parametrize(
    "estimator", [None, [make_pipeline(CountVectorizer(), MultinomialNB()), LogisticRegression()]]
)
def test_a_view_of_text_teaches_a_view_of_numbers(frames, estimator):
    frame = frames.DataFrame(
        {
            "note": ["cheap pills", "team lunch", "cheap pills now", "team lunch now", None, None],
            "links": [9.0, 0, 8, 1, 9, 0],
            "unused": list("abcdef"),
        }
    )
    model = CoTraining(estimator, ["note", ["links"]], per_class=1, random_state=0)
    assert model.fit_predict(frame, ["spam", "ham"] + [None] * 4).tolist() == ["spam", "ham"] * 3
    assert model.predict_views(frame)[0, :4].tolist() == ["spam", "ham"] * 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"views": [slice(0, 0), slice(1, 3)]}, r"views\[0\] is empty"),
        ({"views": [[0], [40]]}, r"views\[1\] is out of range"),
        ({"views": ["page", [1]]}, "'page'"),
        ({"views": HALVES, "estimator": [MultinomialNB()] * 3}, "3 classifiers for 2 views"),
        ({"views": HALVES, "estimator": [MultinomialNB(), "nb"]}, "'nb', which is not"),
    ],
)
def test_bad_views_are_named(topics, settings, message):
    with pytest.raises(ValueError, match=message):
        CoTraining(**settings).fit(*topics()[:2])


def test_a_missing_cell_in_a_view_is_named(frames):
    frame = frames.DataFrame({"a": [0.0, 1, 0], "b": [0.0, 1, None]})
    with pytest.raises(ValueError, match="'b' has missing cells"):
        CoTraining(views=["a", "b"]).fit(frame, [0, 1, -1])


def test_a_useless_view_among_several_does_not_mislead_the_rest():
    rng, truth = np.random.default_rng(0), np.arange(600) % 3
    telling = [3 * np.eye(3)[truth] + rng.normal(size=(600, 3)) for _ in range(2)]
    X = np.hstack([*telling, rng.normal(size=(600, 3))])
    y = np.where(np.arange(600) < 15, truth, -1)
    model = CoTraining(views=[slice(0, 3), slice(3, 6), slice(6, 9)], random_state=0).fit(X, y)
    # Wrong pseudo-labels would blur the class means, and so the probabilities.
    assert model.predict_proba_views(X)[0, np.arange(600), truth].mean() > 0.9
