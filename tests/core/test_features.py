import numpy as np
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from fewlabel.core import column_scales, scale_columns


@given(st.integers(0, 1000))
def test_scaled_columns_are_free_of_units_and_of_sparsity(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(30, 4)) * (rng.random((30, 4)) < 0.5)
    other = sp.csr_matrix(X * 10.0 ** rng.integers(-6, 6, size=4))
    expected = scale_columns(X, column_scales(X))
    assert_allclose(scale_columns(other, column_scales(other)).toarray(), expected)


def test_rare_and_constant_columns():
    X = np.c_[np.arange(1000) == 0, np.full(1000, 5.0)]
    assert_allclose(column_scales(X), [1 / 6, 1])
