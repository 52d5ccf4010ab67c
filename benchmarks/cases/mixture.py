"""Mixtures beside LAMDA-SSL's Gaussian mixture, and beside their supervised bases."""

from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

import fewlabel
from benchmarks.cases import Case
from benchmarks.lamda import Lamda

CASES = [
    Case(
        "NaiveBayesEM",
        lambda task: fewlabel.NaiveBayesEM(),
        base=lambda task: MultinomialNB(),
        inputs=("counts", "sparse"),
    ),
    # The peer is held to ten rounds, or it would reach the time limit on the smallest input.
    Case(
        "GaussianMixtureEM",
        lambda task: fewlabel.GaussianMixtureEM(),
        peers={"LAMDA-SSL": lambda task: Lamda("SSGMM", max_iterations=10)},
    ),
    Case(
        "GaussianMixtureEM, beside its base",
        lambda task: fewlabel.GaussianMixtureEM(),
        base=lambda task: QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.2),
        inputs=("dense", "wide"),
    ),
    Case(
        "ClusterAndLabel",
        lambda task: fewlabel.ClusterAndLabel(random_state=0),
        base=lambda task: LogisticRegression(),
        inputs=("dense", "sparse"),
    ),
]
