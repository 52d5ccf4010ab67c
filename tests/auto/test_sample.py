import numpy as np
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fewlabel.auto._sample import draw_sample, fingerprints


@given(st.integers(0, 1000))
def test_only_equal_rows_share_a_fingerprint(seed):
    X = np.random.default_rng(seed).integers(-2, 3, size=(300, 4)) / 2
    prints = fingerprints(X)
    assert_array_equal(prints[:, None] == prints, (X[:, None] == X).all(axis=2))
    assert_array_equal(fingerprints(sp.csr_array(X)), prints)


def test_copies_are_left_out_unless_equal_rows_are_natural():
    rng = np.random.RandomState(0)
    codes = np.r_[np.tile([0, 1], 30), np.full(200, -1)]
    copied = np.vstack([np.tile(rng.normal(size=(20, 2)), (3, 1)), rng.normal(size=(200, 2))])
    sample = draw_sample(copied, codes, rng)
    assert (len(sample.codes), sample.n_repeats) == (20, 40)
    categories = np.c_[np.arange(260) % 2, np.arange(260) % 3].astype(float)
    assert draw_sample(categories, codes, rng).n_repeats == 0
