import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

from fewlabel.geometry import fit_reduction


def low_rank(seed=0, n=120, width=40):
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(n, 3)) * [5, 3, 2] @ rng.normal(size=(3, width))
    return 2 + signal + 0.1 * rng.normal(size=(n, width))


def test_finds_the_principal_components():
    X = low_rank()
    points = fit_reduction(X, 3, scale=False).transform(X) * np.ptp(X)
    assert_allclose(np.abs(points), np.abs(PCA(3).fit_transform(X)), atol=0.01)


@given(st.integers(0, 99), st.sampled_from([3, 50]))
def test_distances_depend_on_neither_units_nor_storage(seed, n_components):
    X = low_rank(seed)
    units = 10.0 ** np.random.default_rng(seed).uniform(-20, 20, X.shape[1])
    expected = pdist(fit_reduction(X, n_components).transform(X))
    for other in (X * units, X + 1.7e9, sp.csr_array(X * units)):
        points = fit_reduction(other, n_components).transform(other)
        assert points.dtype == np.float32
        assert_allclose(pdist(points), expected, atol=1e-3)


def test_weighted_words_keep_their_weights_and_counts_do_not():
    counts = np.random.default_rng(0).binomial(1, 0.02, size=(400, 300)) * np.tile([1, 3, 3], 100)
    for form in (np.array, sp.csr_array):
        assert np.ptp(fit_reduction(form(counts / 7), 5).scales) == 0
        scales = fit_reduction(form(counts / 1), 5).scales
        assert np.median(scales[1::3] / scales[::3]) == pytest.approx(3)


def test_bytes_give_the_same_points_as_floats():
    X = np.random.default_rng(0).integers(256, size=(30, 8), dtype=np.uint8)
    for scale in (True, False):
        points = [fit_reduction(each, 4, scale).transform(each) for each in (X, X.astype(float))]
        assert_allclose(pdist(points[0]), pdist(points[1]), atol=1e-4)


def test_fewer_rows_than_components_keep_all_their_distances():
    X = low_rank(n=6, width=200)
    points = fit_reduction(X, scale=False).transform(X)
    assert_allclose(pdist(points) * np.ptp(X), pdist(X), rtol=1e-3)


def test_constant_table_gives_one_point():
    X = np.full((5, 80), 7.0)
    assert not fit_reduction(X).transform(X).any()


def test_a_dense_copy_that_cannot_fit_is_refused():
    X = sp.eye_array(10**6, format="csr")
    with pytest.raises(MemoryError, match=r"4,000\.0 GB.*n_components"):
        fit_reduction(X, None).transform(X)
