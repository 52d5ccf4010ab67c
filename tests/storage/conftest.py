import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import fewlabel


@pytest.fixture(scope="session")
def cases():
    """The rows and models of the script that writes the stored files."""
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("make_files.py"))))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.fewlabel"


@pytest.fixture
def reload(path):
    def save_and_load(model, **options):
        fewlabel.save(model, path, **options)
        return fewlabel.load(path)

    return save_and_load
