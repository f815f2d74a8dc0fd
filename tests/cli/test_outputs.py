"""`-o` writes the format that its name ends in."""

import shutil
from pathlib import Path

import pytest
from shared_data import EXAMPLES

import gaintree
from gaintree.cli import run

COMMANDS = ["fit fish.csv", "refit fish.json fish.csv", "edit fish.json fish.csv"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copy(EXAMPLES / "fish.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    gaintree.learn("fish.csv").save("fish.json")


def text_of(name):
    return Path(name).read_text("utf-8")


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("suffix", [".svg", ".SVG", ".sql", ".py", ".dot", ".mmd", ".txt"])
def test_it_writes_what_export_would(printed, command, suffix):
    printed(f"{command} -o saved.json")
    printed(f"export saved.json -o exported{suffix}")
    printed(f"{command} -o tree{suffix}")
    assert text_of(f"tree{suffix}") == text_of(f"exported{suffix}")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_name_with_no_suffix_gets_the_model(printed, command):
    printed(f"{command} -o tree")
    assert gaintree.load("tree").to_text() == gaintree.load("fish.json").to_text()


@pytest.mark.parametrize("steps", ["--steps", ""])
def test_markdown_is_the_hand_out(printed, steps):
    assert printed(f"fit fish.csv {steps} -o solution.md") == printed("fit fish.csv")
    assert r"$$\text{gain} = 0.970951 - 0.550978 = 0.419973$$" in text_of("solution.md")


def test_text_with_steps_is_what_was_printed(printed):
    assert printed("fit fish.csv --steps -o steps.txt") == text_of("steps.txt")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("fit fish.csv -o tree.pdf", "No format ends in '.pdf'. End the name in .json"),
        ("refit fish.json fish.csv -o tree.md", "gaintree fit DATA --steps -o solution.md"),
        ("export fish.json -o tree.md", "gaintree fit DATA --steps -o solution.md"),
        ("fit fish.csv -o tree.json --report tree.svg", "End it in .html"),
        ("evaluate fish.csv --report tree.svg", "End it in .html"),
        ("predict fish.json fish.csv -o tree.svg", "Name a .csv, .tsv or .parquet"),
        ("studio fish.csv -o tree.svg", "End it in .json"),
    ],
)
def test_a_name_that_will_not_do_is_refused_and_nothing_is_written(capsys, line, words):
    assert run(line.split()) != 0
    assert words in " ".join(capsys.readouterr().err.split())
    assert not list(Path().glob("tree*"))


@pytest.mark.parametrize("name", ["fish.model", "fish.v2", "fish"])
def test_a_name_that_promises_no_other_format_gets_the_model(printed, name):
    printed(f"fit fish.csv -o {name}")
    assert gaintree.load(name).n_leaves == 3
