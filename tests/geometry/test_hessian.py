import numpy as np
import pytest

from fewlabel.geometry import build_index, hessian_energy


@pytest.mark.parametrize("width", [3, 30])
def test_energy_on_a_flat_sheet(width):
    rng = np.random.default_rng(0)
    sheet = rng.uniform(size=(200, 2))
    basis = np.linalg.qr(rng.normal(size=(width, 2)))[0]
    hessian = hessian_energy(build_index(sheet @ basis.T))
    s, t = sheet.T
    for values, expected in [(1 + 2 * s - t, 0), (s**2, 4), (s * t, 2)]:
        assert np.sum((hessian @ values) ** 2) / 200 == pytest.approx(expected, abs=1e-3)


def test_too_few_or_collinear_neighbors_stay_finite():
    points = np.outer(np.arange(3.0), np.ones(8))
    assert np.isfinite(hessian_energy(build_index(points)).data).all()
