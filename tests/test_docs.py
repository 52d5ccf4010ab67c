"""The examples of the README and the docs run, and their links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from fewlabel.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(
        r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if command := re.search(r"(?:^|\.venv/bin/)fewlabel (.*)", line):
                try:
                    status = main(shlex.split(command[1], comments=True))
                except SystemExit as stop:
                    status = stop.code
                assert not status, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
