"""Methods that train on their own predictions: learners that differ teach each other."""

from ._classroom import Classroom, Teaching
from ._co_em import CoEM
from ._co_forest import CoForest
from ._co_training import CoTraining
from ._combine import average, majority, product
from ._democratic import DemocraticCoLearning
from ._guards import deferring_to_labels, keeping_shares, until_alike
from ._learner import Learner
from ._lesson import Lesson
from ._loop import PseudoLabelClassifier
from ._manifold import ManifoldCoTraining
from ._optim_co_forest import OptimCoForest
from ._pseudo_multi_view import PseudoMultiView
from ._self_training import SelfTraining
from ._sources import on_algorithms, on_bootstraps, on_views
from ._statistical import StatisticalCoLearning
from ._surest import share_surest
from ._tri_training import TriTraining

__all__ = [
    "Classroom",
    "CoEM",
    "CoForest",
    "CoTraining",
    "DemocraticCoLearning",
    "Learner",
    "Lesson",
    "ManifoldCoTraining",
    "OptimCoForest",
    "PseudoLabelClassifier",
    "PseudoMultiView",
    "SelfTraining",
    "StatisticalCoLearning",
    "Teaching",
    "TriTraining",
    "average",
    "deferring_to_labels",
    "keeping_shares",
    "majority",
    "on_algorithms",
    "on_bootstraps",
    "on_views",
    "product",
    "share_surest",
    "until_alike",
]
