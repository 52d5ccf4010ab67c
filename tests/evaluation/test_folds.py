import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from fewlabel import LabeledKFold


@given(st.lists(st.sampled_from(["a", "b", "c", None]), min_size=8, max_size=60), st.integers(0, 9))
def test_each_testable_label_is_tested_once_and_blanks_always_train(y, seed):
    testable = [i for i, label in enumerate(y) if label and y.count(label) > 1]
    assume(len(testable) >= 3 and len(set(y) - {None}) > 1)
    splits = list(LabeledKFold(3, shuffle=True, random_state=seed).split(y, y))
    assert sorted(np.concatenate([test for _, test in splits])) == testable
    for train, test in splits:
        assert sorted([*train, *test]) == list(range(len(y)))
        assert {y[i] for i in train} == set(y)


def test_too_few_labels_for_the_folds():
    with pytest.raises(ValueError, match="Too few labels for 5 folds"):
        list(LabeledKFold().split(range(5), [0, 0, 1, 1, -1]))
