"""Self-training and co-training. Both sides get the same learners and fixed schedules."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.tree import DecisionTreeClassifier

import fewlabel
from benchmarks.cases import Case


def _sslearn(name, *learners, **settings):
    from sslearn import wrapper

    return getattr(wrapper, name)(*learners, random_state=0, **settings)


def _tree():
    return DecisionTreeClassifier(random_state=0)


def _three_algorithms():
    return [_tree(), GaussianNB(), KNeighborsClassifier(3)]


def _blum_mitchell(learner, task):
    settings = {"per_class": 2, "pool_size": 75, "max_iter": 30, "random_state": 0}
    return fewlabel.CoTraining(learner, task.halves, **settings)


def _rasco(views, task):
    counts = np.bincount(task.y[task.labeled])
    quotas = dict(enumerate(np.round(counts / counts.min()).astype(int)))  # as sslearn sets them
    settings = {"per_class": quotas, "n_subspaces": 30, "max_iter": 10, "random_state": 0}
    return fewlabel.CoTraining(GaussianNB(), views, **settings)


class _SslearnCoTraining:
    def __init__(self, learner, task):
        self.model = _sslearn("CoTraining", learner, max_iterations=30, poolsize=75)
        self.views = [list(range(task.X.shape[1])[half]) for half in task.halves]

    def fit(self, X, y):
        quotas = dict.fromkeys(np.unique(y[y != -1]), 2)
        self.model.fit(X, y, features=self.views, number_per_class=quotas)

    def predict(self, X):
        return self.model.predict(X)


class _MvlearnCoTraining:
    def __init__(self, task):
        from mvlearn.semi_supervised import CTClassifier

        self.model = CTClassifier(GaussianNB(), GaussianNB(), 2, 2, 75, 30, random_state=0)
        self.views = task.halves

    def fit(self, X, y):
        self.model.fit([X[:, view] for view in self.views], np.where(y == -1, np.nan, y))

    def predict(self, X):
        return self.model.predict([X[:, view] for view in self.views])


def _self_training(name, make_learner, kind):
    return Case(
        f"SelfTraining, {name}",
        lambda task: fewlabel.SelfTraining(
            make_learner(), threshold=0.75, max_iter=10, random_state=0
        ),
        {"scikit-learn": lambda task: SelfTrainingClassifier(make_learner())},
        inputs=(kind,),
    )


def _subspaces(name, views, peer):
    return Case(
        f"CoTraining, {name}",
        lambda task: _rasco(views, task),
        {"sslearn": lambda task: _sslearn(peer, GaussianNB())},
        sizes=("small", "middling"),
    )


CASES = [
    _self_training("logistic", LogisticRegression, "dense"),
    _self_training("naive Bayes", MultinomialNB, "counts"),
    # sslearn 1.1 never refits its learner here, so its error is that of the labels alone.
    Case(
        "SelfTraining, SETRED",
        lambda task: fewlabel.SelfTraining(
            GaussianNB(),
            per_class=len(task.labeled) // 4,
            editing=0.05,
            pool_size=len(task.hidden) // 4,
            safeguard=True,
            max_iter=10,
            random_state=0,
        ),
        {"sslearn": lambda task: _sslearn("Setred", GaussianNB(), max_iterations=10)},
    ),
    Case(
        "CoTraining",
        lambda task: _blum_mitchell(GaussianNB(), task),
        {
            "mvlearn": _MvlearnCoTraining,
            "sslearn": lambda task: _SslearnCoTraining(GaussianNB(), task),
        },
        n_classes=2,
    ),
    _subspaces("RASCO", "rasco", "Rasco"),
    _subspaces("Rel-RASCO", "rel_rasco", "RelRasco"),
    Case(
        "TriTraining",
        lambda task: fewlabel.TriTraining(_tree(), random_state=0),
        {"sslearn": lambda task: _sslearn("TriTraining", _tree())},
    ),
    Case(
        "DemocraticCoLearning",
        lambda task: fewlabel.DemocraticCoLearning(_three_algorithms(), random_state=0),
        {"sslearn": lambda task: _sslearn("DemocraticCoLearning", _three_algorithms())},
    ),
    Case(
        "CoEM",
        lambda task: fewlabel.CoEM(MultinomialNB(), task.halves, random_state=0),
        base=lambda task: MultinomialNB(),
        inputs=("counts",),
    ),
    Case(
        "StatisticalCoLearning",
        lambda task: fewlabel.StatisticalCoLearning(random_state=0),
        base=lambda task: _tree(),
    ),
    Case(
        "PseudoMultiView",
        lambda task: fewlabel.PseudoMultiView(random_state=0),
        base=lambda task: LogisticRegression(),
        inputs=("dense", "sparse"),
    ),
]
