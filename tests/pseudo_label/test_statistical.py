import numpy as np
import pytest
from sklearn.naive_bayes import MultinomialNB
from sklearn.tree import DecisionTreeClassifier

from fewlabel import StatisticalCoLearning
from fewlabel.pseudo_label._statistical import choose_cells


def test_a_cell_is_taught_only_if_it_adds_worth():
    # 100 clean rows become 200 with 10 wrong, worth 162. Adding 100 with 45 wrong would leave 120.
    chosen, n_wrong = choose_cells(np.array([100, 100, 0]), np.array([0.55, 0.9, 1]), 100, 0)
    assert chosen.tolist() == [False, True, False]
    assert n_wrong == pytest.approx(10)


@pytest.mark.parametrize("safeguard", [True, False])
def test_the_better_algorithm_improves_the_worse(topics, safeguard):
    X, y, truth = topics(n=600, labels_a_class=20, strength=0.5)
    pair = [MultinomialNB(), DecisionTreeClassifier()]
    model = StatisticalCoLearning(pair, cv=4, safeguard=safeguard, random_state=0)
    taught = model.fit(X, y).estimators_[1].score(X, truth)
    assert model.score(X, truth) > 0.85
    assert taught > 0.05 + model.set_params(max_iter=0).fit(X, y).estimators_[1].score(X, truth)


def test_needs_two_algorithms(topics):
    with pytest.raises(ValueError, match="two classifiers, not 1"):
        StatisticalCoLearning([MultinomialNB()]).fit(*topics()[:2])


def test_with_the_safeguard_the_worse_learner_corrects_nothing(topics):
    X, y, truth = topics(n=600, labels_a_class=20, strength=0.5)
    scores = [
        StatisticalCoLearning([MultinomialNB(), worse], max_iter=1, random_state=0)
        .fit(X, y)
        .estimators_[0]
        .score(X, truth)
        for worse in (DecisionTreeClassifier(max_depth=1), DecisionTreeClassifier(max_depth=2))
    ]
    assert scores[0] == scores[1] > 0.85
