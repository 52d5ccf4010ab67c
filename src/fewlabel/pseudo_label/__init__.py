"""Methods that train on their own predictions: learners that differ teach each other."""

from ._classroom import Classroom, Teaching
from ._combine import average, majority, product
from ._learner import Learner
from ._lesson import Lesson
from ._loop import PseudoLabelClassifier
from ._surest import share_surest

__all__ = [
    "Classroom",
    "Learner",
    "Lesson",
    "PseudoLabelClassifier",
    "Teaching",
    "average",
    "majority",
    "product",
    "share_surest",
]
