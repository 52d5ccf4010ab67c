import numpy as np
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from fewlabel.auto._clusters import _maximize, _monomials, fit_mixtures


def test_coefficients_give_the_gaussian_log_density():
    points = np.random.default_rng(0).normal(size=(500, 3)) @ [[1, 2, 0], [0, 1, 0], [1, 0, 3]] + 4
    terms = _monomials(points)
    coefficients = _maximize(terms.sum(axis=0)[None], 3, floor=0, pooling=0)[0]
    density = multivariate_normal(points.mean(axis=0), np.cov(points.T, bias=True))
    constant = np.log(500) + 1.5 * np.log(2 * np.pi)
    assert_allclose(terms @ coefficients, density.logpdf(points) + constant, atol=1e-2)


def test_clouds_with_one_center_are_told_apart_by_their_spread():
    rng = np.random.default_rng(0)
    is_wide = np.arange(1000) % 2 == 0
    points = (rng.normal(size=(1000, 10)) * np.where(is_wide, 3, 1)[:, None]).astype(np.float32)
    members = fit_mixtures(points, [2], [10], 0.005, 1, rng).transform(points)
    assert_allclose(members.sum(axis=1), 1, rtol=1e-5)
    assert abs(np.mean(members.argmax(axis=1) == is_wide) - 0.5) > 0.45
