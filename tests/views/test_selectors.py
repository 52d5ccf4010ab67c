import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal

from fewlabel.views import resolve_views, take_view

X = np.arange(12.0).reshape(3, 4)
NAMES = ["age", "height", "weight", "income"]


def resolve(views, X=X, names=NAMES):
    return resolve_views(views, X, np.array([0, 1, -1]), np.random.RandomState(0), names)


@pytest.mark.parametrize(
    ("selector", "columns"),
    [
        (slice(1, None), [1, 2, 3]),
        (slice(None, None, 2), [0, 2]),
        (slice("height", "weight"), [1, 2]),
        (range(2), [0, 1]),
        (np.array([-1, 0]), [3, 0]),
        ([True, False, False, True], [0, 3]),
        (["income", 1], [3, 1]),
        ("weight", [2]),
        (2, [2]),
    ],
)
def test_selector_takes_the_same_columns_of_any_table(selector, columns, frames):
    frame = frames.DataFrame(dict(zip(NAMES, X.T, strict=True)))
    view = resolve([selector, 0])[0]
    assert_array_equal(view, columns)
    assert_array_equal(resolve([selector, 0], frame, None)[0], columns)
    assert_array_equal(take_view(X, view), X[:, columns])
    assert_array_equal(take_view(sp.csr_array(X), view).toarray(), X[:, columns])
    assert isinstance(take_view(frame, view), frames.DataFrame)
    assert list(take_view(frame, view).columns) == [NAMES[j] for j in columns]


def test_lone_text_column_gives_raw_texts(frames):
    frame = frames.DataFrame({"size": [1, 2, 3], "page": ["a b", None, "c"]})
    lone, listed = resolve(["page", ["page"]], frame)
    assert take_view(frame, lone) == ["a b", "", "c"]
    assert take_view(frame, listed).shape == (3, 1)
    cells = np.array([["a", "b"], ["c", "d"], ["e", "f"]])
    assert take_view(cells, resolve([0, 1], cells)[1]) == ["b", "d", "f"]


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        ([], "is empty"),
        (slice(2, 2), "is empty"),
        ([False] * 4, "is empty"),
        ([4], "out of range"),
        (slice(2, 9), "out of range"),
        (slice(0.5, 2), "not a slice of columns"),
        ([True, False], "mask of 2"),
        ([0, 1, 1, 0], "twice"),
        ([0.5], "0.5"),
        (None, "None"),
        ("wieght", "'wieght'. The nearest is 'weight'"),
    ],
)
def test_bad_view_is_named(selector, message):
    with pytest.raises(ValueError, match=rf"views\[1\].*{message}"):
        resolve([0, selector])


def test_views_that_cannot_apply():
    with pytest.raises(ValueError, match="no column names"):
        resolve(["age", "height"], names=None)
    with pytest.raises(ValueError, match="at least two"):
        resolve([[0, 1]])
    with pytest.raises(ValueError, match="not a splitter"):
        resolve("age")
    with pytest.raises(ValueError, match="no columns"):
        resolve("random", ["a", "b", "c"])
