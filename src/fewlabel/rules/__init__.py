"""Methods whose models are rules that a person can read."""

from ._conditions import Rule
from ._greedy_agreement import GreedyAgreement
from ._rote import RoteLearner
from ._yarowsky import Yarowsky

__all__ = ["GreedyAgreement", "RoteLearner", "Rule", "Yarowsky"]
