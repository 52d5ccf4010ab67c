"""Mixtures: each class is one cluster or a few, which unlabeled rows help to find."""

from ._cluster_and_label import ClusterAndLabel
from ._gaussian import GaussianMixtureEM
from ._naive_bayes import NaiveBayesEM
from ._parts import Parts, in_pilot

__all__ = ["ClusterAndLabel", "GaussianMixtureEM", "NaiveBayesEM", "Parts", "in_pilot"]
