"""The tables of the reference pages agree with the code."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import fewlabel
from fewlabel.cli._parser import build_parser

DOCS = Path(__file__).parent.parent / "docs"
PUBLIC = {name: getattr(fewlabel, name) for name in fewlabel.__all__}


def read(page):
    return (DOCS / page).read_text("utf-8")


def test_the_reference_lists_every_name_with_parameters_that_it_has():
    rows = re.findall(r"^\| `(\w+)` \| [^|]+ \| ([^|]+) \|$", read("reference.md"), re.MULTILINE)
    assert sorted(name for name, _ in rows) == sorted(PUBLIC)
    for name, parameters in rows:
        known = inspect.signature(PUBLIC[name]).parameters
        assert set(re.findall(r"\w+", parameters)) <= set(known), name


def test_every_option_of_the_command_is_documented():
    commands = build_parser()._subparsers._group_actions[0].choices.values()
    spellings = [action.option_strings for each in commands for action in each._actions]
    documented = {"-h", *re.findall(r"(?<![\w-])--?[a-z-]+", read("command.md"))}
    assert [names for names in spellings if names and not documented.intersection(names)] == []


@pytest.mark.parametrize(
    "call", re.findall(r"^\| `.*?` \| `([A-Z]\w+\(.*?\))`", read("migrating.md"), re.MULTILINE)
)
def test_each_replacement_for_a_peer_learns(call):
    truth = np.arange(60) % 2
    X = (np.random.default_rng(0).normal(size=(60, 4)) + 4 * truth[:, None]) / 8
    learners = {"est": DecisionTreeClassifier(), "other": GaussianNB(), "third": GaussianNB()}
    model = eval(call, PUBLIC | learners | {"a": [0, 1], "b": [2, 3]})
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    assert np.mean(model.fit_predict(X, np.where(np.arange(60) < 20, truth, -1)) == truth) > 0.85
