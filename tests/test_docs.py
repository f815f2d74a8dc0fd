"""Runs the examples of every page, in order, in a scratch folder with a copy of `examples/`.

A `python` block is executed, a `pycon` block is a doctest, and each `$ command` of a `console`
block must print the lines below it. `...` in an expected output stands for any text. A block is
left out if `<!-- not run -->` is on the line before it.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from shared_data import EXAMPLES, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^(<!-- not run -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_python(code, names):
    exec(compile(code, "example", "exec"), names)


def run_pycon(code, names):
    test = doctest.DocTestParser().get_doctest(code, names, "example", None, 0)
    assert test.examples, f"No >>> in:\n{code}"
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)
    names.update(test.globs)


def run_console(code, names):
    commands = COMMAND.findall(code)
    assert commands, f"No $ in:\n{code}"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, expected in commands:
        done = subprocess.run(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env=os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1", "COLUMNS": "100"},
        )
        message = f"$ {command}\n{done.stdout}"
        assert done.returncode == (2 if "Error: " in expected else 0), message
        checker = doctest.OutputChecker()
        assert checker.check_output(tidy(expected), tidy(done.stdout), doctest.ELLIPSIS), message


def tidy(output):
    return "\n".join(line.rstrip() for line in output.rstrip().splitlines())


RUNNERS = {"python": run_python, "pycon": run_pycon, "console": run_console}


@each_page
def test_examples_do_what_the_page_says(page, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "example"}
    for not_run, language, code in BLOCK.findall(page.read_text("utf-8")):
        if language in RUNNERS and not not_run:
            RUNNERS[language](code, names)


def prose_of(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors_of(page):
    headings = HEADING.findall(prose_of(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in LINK.findall(prose_of(page)):
        linked = page.parent / path if path else page
        assert linked.exists(), path
        assert not anchor or anchor in anchors_of(linked), f"{path}#{anchor}"


@pytest.mark.parametrize(
    ("language", "code"),
    [("pycon", ">>> 1 + 1\n3\n"), ("console", "$ echo a\nb\n"), ("console", "$ false\n")],
)
def test_a_wrong_example_is_caught(language, code):
    with pytest.raises(AssertionError):
        RUNNERS[language](code, {})
