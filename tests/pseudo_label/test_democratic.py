import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.tree import DecisionTreeClassifier

from fewlabel import DemocraticCoLearning
from fewlabel.pseudo_label._democratic import confident_majority, group_scores

THREE = [MultinomialNB(), GaussianNB(), DecisionTreeClassifier()]


def test_one_strong_voter_beats_two_fair_ones_and_a_poor_one_has_no_vote():
    scores = group_scores(np.array([[0], [1], [1], [2]]), np.array([0.9, 0.7, 0.7, 0.5]), 3)
    assert_allclose(scores, [[0.675, 0.7 * 2.5 / 3, 0]])


def test_a_majority_teaches_only_if_it_outweighs_the_rest():
    votes = np.array([[0, 0, 1], [1, 0, 1], [1, 1, 1]])
    assert confident_majority(votes, np.array([0.9, 0.4, 0.4]), 2).tolist() == [-1, 0, 1]


def test_without_the_safeguard_only_disputed_rows_are_taught(topics):
    X, y, _ = topics(labels_a_class=30, strength=0.4)
    model = DemocraticCoLearning(THREE, safeguard=False, max_iter=0, random_state=0).fit(X, y)
    disputed = np.ptp([each.predict(X) for each in model.estimators_], axis=0) > 0
    model.set_params(max_iter=1).fit(X, y)
    assert_array_equal(model.labeled_iter_ > 0, disputed & (y == -1))


def test_the_majority_improves_the_tree(topics):
    X, y, truth = topics(n=600, labels_a_class=30)
    model = DemocraticCoLearning(THREE, random_state=0)
    taught = model.fit(X, y).estimators_[2].score(X, truth)
    assert model.weights_.argmax() == 0
    assert taught > model.set_params(max_iter=0).fit(X, y).estimators_[2].score(X, truth)


def test_needs_three_algorithms(topics):
    with pytest.raises(ValueError, match="three or more classifiers, not 2"):
        DemocraticCoLearning(THREE[:2]).fit(*topics()[:2])


def test_with_the_safeguard_a_majority_must_include_the_best_learner(topics):
    X, y, _ = topics(labels_a_class=30, strength=0.4)
    model = DemocraticCoLearning(THREE, max_iter=0, random_state=0).fit(X, y)
    votes = np.array([each.predict(X) for each in model.estimators_])
    taught = model.set_params(max_iter=1).fit(X, y).labeled_iter_ > 0
    seconded = (votes == votes[model.weights_.argmax()]).sum(axis=0) > 1
    assert taught.any() and not seconded.all()
    assert seconded[taught].all()
