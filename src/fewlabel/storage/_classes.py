"""The only classes that a model file can hold.

A file names a class without its module, as "fewlabel.Spaces" or "sklearn.SVC". So a class that
moves only needs its line changed here, and one that is renamed needs a migration.
"""

from importlib import import_module

_CLASSES_BY_MODULE = {
    "fewlabel": """
        Assemble AutoClassifier ClusterAndLabel CoEM CoForest CoTraining DemocraticCoLearning
        GaussianMixtureEM GraphBoost GraphMincut GreedyAgreement HarmonicFunction LabelSpreading
        LapRLS LapSVM ManifoldCoTraining NaiveBayesEM OptimCoForest PoissonLearning
        PropagatingNeighbor PseudoMultiView RoteLearner S3VM SelfTraining StatisticalCoLearning
        TableEncoder TriTraining Yarowsky
    """,
    "fewlabel.auto": "Assessed Assessment",
    "fewlabel.auto._assessment": "CandidateResult",
    "fewlabel.auto._clusters": "Mixtures",
    "fewlabel.auto._committee": "Committee Member",
    "fewlabel.auto._familiarity": "Familiarity",
    "fewlabel.auto._fold_learners": "ForestScorer ModelScorer",
    "fewlabel.auto._kernel_learners": "GraphScorer LinearScorer",
    "fewlabel.auto._spaces": "Numbers Projection Spaces Words",
    "fewlabel.core": "History",
    "fewlabel.geometry": "DeformedKernel KernelMap NeighborIndex Neighborhoods Reduction",
    "fewlabel.graph._affinity": "GivenLinker KernelLinker NeighborLinker",
    "fewlabel.pseudo_label._discriminant": "Discriminant",
    "fewlabel.pseudo_label._encoding": "Standardizing WordWeighting",
    "fewlabel.pseudo_label._manifold": "Manifold MarginRidge",
    "fewlabel.rules._conditions": "Conditions",
    "fewlabel.rules._decision_list": "DecisionList",
    "fewlabel.tables": "Block",
    "fewlabel.tables._coders": "CategoryCoder DateCoder NumberCoder",
    "fewlabel.tables._embedding": "EmbeddingCoder",
    "fewlabel.tables._words": "WordCoder",
    "sklearn.cluster": "AgglomerativeClustering DBSCAN KMeans",
    "sklearn.compose": "ColumnTransformer",
    "sklearn.decomposition": "PCA TruncatedSVD",
    "sklearn.discriminant_analysis": "LinearDiscriminantAnalysis QuadraticDiscriminantAnalysis",
    "sklearn.ensemble": """
        AdaBoostClassifier BaggingClassifier ExtraTreesClassifier RandomForestClassifier
    """,
    "sklearn.feature_extraction.text": "CountVectorizer TfidfTransformer TfidfVectorizer",
    "sklearn.impute": "MissingIndicator SimpleImputer",
    "sklearn.linear_model": "LogisticRegression RidgeClassifier",
    "sklearn.mixture": "GaussianMixture",
    "sklearn.naive_bayes": "BernoulliNB CategoricalNB ComplementNB GaussianNB MultinomialNB",
    "sklearn.neighbors": "KNeighborsClassifier",
    "sklearn.pipeline": "FeatureUnion Pipeline",
    "sklearn.preprocessing": """
        FunctionTransformer LabelBinarizer MaxAbsScaler MinMaxScaler Normalizer OneHotEncoder
        OrdinalEncoder QuantileTransformer RobustScaler StandardScaler
    """,
    "sklearn.svm": "LinearSVC SVC",
    "sklearn.tree": "DecisionTreeClassifier ExtraTreeClassifier",
}

MODULES = {
    f"{module.partition('.')[0]}.{name}": module
    for module, names in _CLASSES_BY_MODULE.items()
    for name in names.split()
}


def class_named(name: str) -> type:
    """The class that a file means. Only its module is imported, so that loading starts fast."""
    if name not in MODULES:
        raise ValueError(f"it holds {name!r}, which this release does not know")
    return getattr(import_module(MODULES[name]), name.partition(".")[2])


def name_of(cls: type) -> str | None:
    """What a file calls a class, or None if it cannot hold it."""
    name = f"{cls.__module__.partition('.')[0]}.{cls.__name__}"
    return name if name in MODULES and class_named(name) is cls else None
