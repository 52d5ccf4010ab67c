"""Files from other releases, and files that are not what they should be."""

import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import fewlabel
from fewlabel.storage._packing import Packer
from fewlabel.storage._state import MIGRATIONS

HERE = Path(__file__).parent
STORED = sorted(HERE.glob("version_*/*.fewlabel"))
SMALL = HERE / "version_1" / "NaiveBayesEM-dense.fewlabel"


def attributes_by_class(model):
    packer, found = Packer(row_results=True), {}
    packer.pack(model, "model")
    for name, state in packer.objects:
        if name.startswith("fewlabel."):
            found.setdefault(name, set()).update(state)
    return found


def rewrite(source, path, member, change):
    """Copy a file with one member's JSON changed in place, and valid checksums."""
    with zipfile.ZipFile(source) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    content = json.loads(members[member])
    change(content)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {member: json.dumps(content)}).items():
            archive.writestr(name, data)


def test_every_estimator_has_a_stored_file(cases):
    current = HERE / f"version_{len(MIGRATIONS) + 1}"
    assert {file.stem for file in current.glob("*.fewlabel")} == set(cases.make_models())


@pytest.mark.parametrize("file", STORED, ids=lambda file: f"{file.parent.name}-{file.stem}")
def test_stored_file_predicts_as_it_did_and_lacks_nothing(file, cases):
    expected = json.loads(file.with_name("expected.json").read_text())[file.stem]
    loaded = fewlabel.load(file)
    found = loaded.predict_proba(cases.new_rows(expected["rows"]))
    assert_allclose(found, expected["probabilities"], atol=1e-3)

    model, kind = cases.make_models()[file.stem]
    old, new = attributes_by_class(loaded), attributes_by_class(model.fit(*cases.make_rows(kind)))
    for name in old.keys() & new.keys():
        assert old[name] == new[name], f"{name} changed: add a migration to storage/_state.py"


def test_renamed_class_or_attribute_needs_a_migration(path, cases):
    def use_old_names(content):
        for entry in content["objects"]:
            if entry[0] == "fewlabel.History":
                entry[:] = "fewlabel.Log", {"steps": entry[1]["rounds"], "stop_reason": "done"}

    def migrate(name, state):
        if name == "fewlabel.Log":
            return "fewlabel.History", {"rounds": state.pop("steps"), **state}
        return name, state

    rewrite(SMALL, path, "objects.json", use_old_names)
    with pytest.raises(ValueError, match=r"'fewlabel\.Log', which this release does not know"):
        fewlabel.load(path)
    MIGRATIONS.append(migrate)
    try:
        assert fewlabel.load(path).history_.rounds == fewlabel.load(SMALL).history_.rounds
    finally:
        MIGRATIONS.pop()


def test_parameter_newer_than_the_file_takes_its_default(path):
    rewrite(SMALL, path, "objects.json", lambda content: content["objects"][-1][1].pop("tol"))
    assert fewlabel.load(path).tol == fewlabel.NaiveBayesEM().tol


def test_newer_file(path):
    newer = {"version": 99, "written_by": {"fewlabel": "7.0"}}
    rewrite(SMALL, path, "fewlabel.json", lambda header: header.update(newer))
    with pytest.raises(ValueError, match=r"fewlabel 7\.0, in a newer format\. Upgrade"):
        fewlabel.load(path)


def test_foreign_files(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("sheet.xml", "")
    for data in (path.read_bytes(), b"", b"a,b\n1,2\n", pickle.dumps(fewlabel.load(SMALL))):
        path.write_bytes(data)
        with pytest.raises(ValueError, match="is not a fewlabel model"):
            fewlabel.load(path)


def test_damage_is_reported_or_harmless(path, cases):
    data, new = SMALL.read_bytes(), cases.new_rows("dense")
    expected, n_refused = fewlabel.load(SMALL).predict_proba(new), 0
    for place in range(43, len(data), 7):
        path.write_bytes(data[:place])
        with pytest.raises(ValueError, match="is damaged"):
            fewlabel.load(path)
        path.write_bytes(data[:place] + bytes([data[place] ^ 16]) + data[place + 1 :])
        try:
            loaded = fewlabel.load(path)
        except ValueError as error:
            n_refused += "is damaged" in str(error)
        else:
            assert_array_equal(loaded.predict_proba(new), expected)
    assert n_refused > len(data) / 10


@pytest.mark.parametrize("name", ["builtins.print", "fewlabel.save", "sklearn.clone"])
def test_only_listed_classes_are_built(name, path):
    rewrite(SMALL, path, "objects.json", lambda content: content["objects"].append([name, {}]))
    with pytest.raises(ValueError, match="does not know"):
        fewlabel.load(path)


def test_arrays_of_objects_are_refused(path):
    rewrite(SMALL, path, "objects.json", lambda content: content["arrays"].append(["O", [0], "C"]))
    with pytest.raises(ValueError, match="array of object"):
        fewlabel.load(path)


@pytest.mark.parametrize(
    ("field", "value"), [("children_left", 10**6), ("children_right", 0), ("feature", 2)]
)
def test_tree_that_points_outside_itself(field, value, reload):
    tree = DecisionTreeClassifier().fit([[0, 0], [1, 1]], [0, 1])
    getattr(tree.tree_, field)[0] = value
    with pytest.raises(ValueError, match="tree points outside"):
        reload(tree)


def test_loaded_tree_refuses_narrower_rows(reload):
    tree = reload(DecisionTreeClassifier().fit([[0, 0], [0, 1], [0, 2]], [0, 1, 2]))
    assert tree.get_depth() == 2
    for method in (tree.tree_.apply, tree.tree_.predict, tree.tree_.decision_path):
        with pytest.raises(ValueError, match="takes 2 columns"):
            method(np.zeros((1, 1), dtype=np.float32))


def test_sparse_matrix_that_points_outside_itself(cases, reload):
    X, y = cases.make_rows("sparse")
    model = KNeighborsClassifier().fit(X[:12], y[:12])
    model._fit_X.indices[0] = 10**6
    with pytest.raises(ValueError, match="is damaged"):
        reload(model)


@pytest.mark.parametrize(
    ("part", "changes", "message"),
    [
        (SVC(), {"n_features_in_": 9}, "SVC do not match"),
        (SVC(), {"kernel": "precomputed"}, "precomputed"),
        (KMeans(2), {"n_features_in_": 9}, "KMeans do not match"),
        (CountVectorizer(), {"input": "filename"}, "reads files"),
    ],
)
def test_unsafe_parts_are_refused(part, changes, message, path):
    X = ["ab", "cd"] if isinstance(part, CountVectorizer) else [[0], [1]]
    fewlabel.save(part.fit(X, [0, 1]), path)
    rewrite(path, path, "objects.json", lambda content: content["objects"][-1][1].update(changes))
    with pytest.raises(ValueError, match=message):
        fewlabel.load(path)


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_interrupted_save_leaves_the_earlier_file(failure, path, monkeypatch):
    def fail(*_):
        raise failure

    model = fewlabel.load(SMALL)
    path.write_text("earlier")
    monkeypatch.setattr(zipfile._ZipWriteFile, "write", fail)
    with pytest.raises((ValueError, KeyboardInterrupt)):
        fewlabel.save(model, path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["earlier"]
