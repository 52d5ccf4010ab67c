import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from fewlabel import diagnose_views
from fewlabel.views._measures import agreement_bound, balanced_accuracy, dependence, expansion

VIEWS = [[0, 1], [2, 3]]


def make_views(n_labels, n=2000):
    truth = np.arange(n) % 2
    X = np.random.default_rng(0).normal(size=(n, 4)) + 2 * truth[:, None]
    return X, np.where(np.arange(n) < n_labels, truth, -1), truth


def test_independent_views_are_promising_and_their_bound_holds():
    X, y, truth = make_views(100)
    diagnosis = diagnose_views(X, y, VIEWS, estimator=GaussianNB())
    (pair,) = diagnosis.pairs
    assert diagnosis.verdict == "promising"
    assert pair.dependence.low < 0 < pair.dependence.high
    assert pair.expansion == pytest.approx(2, abs=0.3)
    for view, bound in zip(VIEWS, pair.error_bounds, strict=True):
        wrong = GaussianNB().fit(X[:100, view], truth[:100]).predict(X[:, view]) != truth
        assert max(wrong[::2].mean(), wrong[1::2].mean()) < bound < 0.5


def test_a_copied_view_is_unpromising():
    X, y, _ = make_views(40)
    diagnosis = diagnose_views(X, y, [[0, 1], [0, 1]])
    (pair,) = diagnosis.pairs
    assert (diagnosis.verdict, pair.disagreement, pair.expansion) == ("unpromising", 0, 0)
    assert pair.dependence.value == pytest.approx(1)
    assert "same rows hard" in str(diagnosis)


def test_a_view_of_noise_is_named():
    X, y, truth = make_views(200)
    X[:, 2:] -= 2 * truth[:, None]
    diagnosis = diagnose_views(X, y, VIEWS)
    assert diagnosis.verdict == "unpromising"
    assert ": view 1." in diagnosis.explanation
    assert diagnosis.pairs[0].error_bounds == (None, None)


@pytest.mark.parametrize("n_labels", [2, 4, 6])
def test_few_labels_are_admitted(n_labels):
    assert diagnose_views(*make_views(n_labels)[:2], VIEWS).verdict == "too few labels"


def test_text_columns_without_unlabeled_rows(frames):
    frame = frames.DataFrame({"page": ["exam", "hobby"] * 9, "link": ["class", "home"] * 9})
    diagnosis = diagnose_views(frame, ["a", "b"] * 9, ["page", "link"])
    assert [score.value for score in diagnosis.sufficiency] == [1, 1]
    assert "disagreement none" in str(diagnosis)
    with pytest.raises(ValueError, match=r"views\[1\] is neither numbers"):
        diagnose_views(frame, ["a", "b"] * 9, ["page", ["page", "link"]])


def test_intervals_cover_nine_times_in_ten():
    rng, codes = np.random.default_rng(0), np.repeat([0, 1], [10, 30])
    covered = []
    for _ in range(300):
        votes = np.where(rng.random(40) < 0.8, codes, 1 - codes)
        _, low, high = balanced_accuracy(np.eye(2)[votes], codes)
        _, least, most = dependence(*rng.random((2, 40, 2)), codes)
        covered.append([low < 0.8 < high, least < 0 < most])
    assert np.mean(covered, axis=0) == pytest.approx([0.9, 0.9], abs=0.05)


def test_bound_and_expansion_by_hand():
    second = np.repeat([0, 1], 200)
    first = np.where(np.arange(400) < 10, 1, second)
    worst = 10 / 200 + np.sqrt(np.log(40) / 400)
    assert agreement_bound(first, second, 2) == pytest.approx(worst / (1 - 2 * worst))
    sure = np.array([[0.9, 0.9, 0.6, 0.6], [0.9, 0.6, 0.9, 0.6]])
    assert expansion(*np.dstack([sure, 1 - sure])) == 2
