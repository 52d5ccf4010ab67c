import numpy as np
import pytest
from numpy.testing import assert_allclose

from fewlabel import geometry


@pytest.mark.parametrize("regularizer", ["laplacian", "hessian"])
def test_features_give_the_papers_kernel_on_new_points_too(regularizer):
    rng = np.random.default_rng(0)
    points, new = rng.normal(size=(40, 4)), rng.normal(size=(5, 4))
    graph = geometry.neighbor_graph(points)
    if regularizer == "laplacian":
        M = geometry.laplacian(graph.weights.astype(float)).toarray()
    else:
        H = geometry.hessian_energy(graph.neighborhoods.index).toarray()
        M = H.T @ H / np.mean(np.diag(H.T @ H))
    K, K_new = (geometry.rbf_kernel(each, points, 0.5) for each in (points, new))
    expected = K_new - 3 * K_new @ np.linalg.solve(np.eye(40) + 3 * M @ K, M @ K)

    kernel = geometry.landmark_map(points, gamma=0.5)
    deformed = geometry.deform_kernel(kernel, points, graph, np.arange(40) % 2, regularizer, 3.0)
    transform = deformed.features.transform
    assert_allclose(transform(new) @ transform(points).T, expected, atol=1e-8)


def test_contrast_spreads_flat_margins_and_leaves_clear_ones():
    clear, shares = np.array([[1.0, -1], [-1, 1]]), np.array([0.5, 0.5])
    gain, offsets = geometry.contrast(clear, shares)
    assert gain == 1
    assert not offsets.any()
    flat = 0.01 * clear + [0.3, -0.3]
    gain, offsets = geometry.contrast(flat, shares)
    assert_allclose(gain * flat + offsets, 0.8 * clear, atol=0.01)
