import numpy as np
import pytest
from sklearn.datasets import load_iris

from fewlabel import Assemble, GraphBoost


@pytest.mark.parametrize("method", [Assemble, GraphBoost])
@pytest.mark.parametrize("unit", [1e-12, 1e40])
def test_boosters_split_columns_of_any_size(method, unit):
    X, truth = load_iris(return_X_y=True)
    y = np.where(np.arange(150) % 5 == 0, truth, -1)
    model = method(n_estimators=10, random_state=0).fit(X * unit, y)
    assert model.score(X * unit, truth) > 0.85
