import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_moons
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from fewlabel import ClusterAndLabel

# Two labeled clusters, one without labels, and a stray row.
X = np.array([0, 1, 2, 3, 20, 21, 22, 30, 31, -40.0])[:, None]
Y = np.array([0, 0, -1, 1, 1, 1, -1, -1, -1, -1])
DENSE_RUNS = DBSCAN(eps=1.5, min_samples=2)


def test_majority_names_a_cluster_and_the_classifier_names_the_rest():
    model = ClusterAndLabel(DENSE_RUNS).fit(X, Y)
    assert_array_equal(model.votes_, [[2, 1], [0, 2], [0, 0], [0, 0]])
    assert_allclose(model.label_distributions_[2], [2 / 3, 1 / 3], atol=0.01)
    assert_array_equal(model.transduction_[6:], [1, 1, 1, 0])


def test_weights_count_as_votes():
    model = ClusterAndLabel(DENSE_RUNS).fit(X, Y, sample_weight=np.where(Y == 1, 5, 1))
    assert model.transduction_[2] == 1


def test_a_mixed_cluster_can_have_its_own_classifier():
    from_neighbors = ClusterAndLabel(DENSE_RUNS, KNeighborsClassifier(1), per_cluster=True)
    assert list(from_neighbors.fit(X, Y).cluster_estimators_) == [0]
    assert_array_equal(from_neighbors.predict([[0.4], [3.2]]), [0, 1])


def test_new_rows_follow_a_clusterer_that_cannot_predict():
    moons, truth = make_moons(300, noise=0.04, random_state=0)
    y = np.where(np.arange(200) < 6, truth[:200], -1)
    model = ClusterAndLabel(AgglomerativeClustering(linkage="single")).fit(moons[:200], y)
    assert model.score(moons[200:], truth[200:]) == 1


def test_pipelines_get_raw_texts():
    texts = ["goal keeper", "keeper save", "vote senate", "senate bill"]
    classifier = make_pipeline(TfidfVectorizer(), MultinomialNB())
    for last in (KMeans(2, n_init=5), DBSCAN(1.2, min_samples=1)):
        model = ClusterAndLabel(make_pipeline(TfidfVectorizer(), last), classifier, random_state=0)
        assert model.fit(texts, ["a", None, "b", None]).predict(["save", "bill"]).tolist() == [
            "a",
            "b",
        ]
