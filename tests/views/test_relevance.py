import numpy as np
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import mutual_info_score

from fewlabel.views import feature_relevance


@given(st.integers(0, 1000), st.sampled_from([1.0, -3.0, 1e4]))
def test_relevance_of_two_valued_columns_is_mutual_information(seed, unit):
    rng = np.random.default_rng(seed)
    bits, codes = rng.random((40, 6)) < rng.random(6), np.arange(40) % 4 - 1
    expected = [mutual_info_score(codes[codes >= 0], column[codes >= 0]) for column in bits.T]
    assert_allclose(feature_relevance(unit * bits, codes), expected, atol=1e-9)
    assert_allclose(feature_relevance(sp.csr_array(unit * bits), codes), expected, atol=1e-9)
