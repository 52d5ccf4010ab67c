"""LAMDA-SSL's classic methods as peers.

As released they import torch, which they never call, and read an attribute that scikit-learn has
removed. Both are supplied here, in the measured process only; the algorithms are untouched.
"""

import importlib
import sys
from typing import Any, Self
from unittest.mock import MagicMock

import numpy as np
from sklearn.base import ClassifierMixin

_TORCH_PARTS = ("nn", "nn.utils", "nn.utils.rnn", "utils", "utils.data", "utils.data.dataset")


class Lamda:
    """One of "TSVM", "Assemble", "LapSVM" and "SSGMM", with scikit-learn's ``fit``."""

    def __init__(self, name: str, **parameters: Any) -> None:
        torch = MagicMock(Tensor=type("Tensor", (), {}))
        torch.nn.Module = object
        sys.modules.update({"torch": torch} | {f"torch.{part}": torch for part in _TORCH_PARTS})
        ClassifierMixin._estimator_type = "classifier"
        module = importlib.import_module(f"LAMDA_SSL.Algorithm.Classification.{name}")
        self.model = getattr(module, name)(**parameters)
        self.options = {"Transductive": False} if name == "TSVM" else {}

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        np.random.seed(0)  # noqa: NPY002 (the peer draws from the global generator)
        self.model.fit(X[y != -1], y[y != -1], X[y == -1])
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.model.predict(X, **self.options)
