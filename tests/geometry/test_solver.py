import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse.linalg import spsolve

from fewlabel.core import History
from fewlabel.geometry import _solver, laplacian, neighbor_graph, solve


def system(n, shift=0.0):
    rng = np.random.default_rng(0)
    weights = neighbor_graph(rng.uniform(size=(n, 2))).weights.astype(np.float64)
    return laplacian(weights, shift=shift), rng.normal(size=(n, 3))


@pytest.mark.parametrize("n", [50, 4000])
def test_each_column_has_its_own_held_rows(n):
    matrix, targets = system(n)
    free = np.random.default_rng(1).uniform(size=targets.shape) > 0.1
    solution = solve(matrix, targets, free, tol=1e-10)
    assert not solution[~free].any()
    for column, rows in enumerate(free.T):
        expected = spsolve(matrix[rows][:, rows].tocsc(), targets[rows, column])
        assert_allclose(solution[rows, column], expected, atol=1e-6)


@pytest.mark.parametrize("n", [50, 4000])
def test_singular_system_in_float32_with_an_empty_column(n):
    matrix, targets = system(n)
    targets = ((targets - targets.mean(axis=0)) * [1, 1e-6, 0]).astype(np.float32)
    solution = solve(matrix, targets)
    assert solution.dtype == np.float32
    errors = np.linalg.norm(matrix @ solution - targets, axis=0)
    assert (errors <= 0.01 * np.linalg.norm(targets, axis=0)).all()


def test_patches_save_most_steps(monkeypatch):
    matrix, targets = system(4000, shift=1e-4)
    patched, plain = History(), History()
    solve(matrix, targets, history=patched)
    monkeypatch.setattr(_solver, "_FEW_ROWS", 10**9)
    solve(matrix, targets, history=plain)
    assert patched.stop_reason == plain.stop_reason == "converged"
    assert len(patched) < len(plain) / 2
