"""The command and the studio take a nested dict as JSON."""

import json

import pandas as pd
import pytest
from shared_data import ROOT
from studio_client import Page

import gaintree
from gaintree.cli import run

FISH = ROOT / "examples/fish.csv"
HOMEWORK = {"flippers": {"0": "no", "1": "yes"}}
DEPARTURE = (
    "The dict first departs from id3 at node 1 (all rows). It splits on flippers, with a gain of "
    "0.170951, and id3 splits on no surfacing, with a gain of 0.419973."
)


@pytest.fixture
def mine(tmp_path):
    (path := tmp_path / "mine.json").write_text(json.dumps(HOMEWORK))
    return path


def test_the_command_checks_a_dict_and_saves_it_as_a_model(mine, tmp_path, capsys):
    assert not run(["edit", str(mine), str(FISH), "-o", str(tmp_path / "model.json")])
    printed = capsys.readouterr()
    assert DEPARTURE in " ".join(printed.out.split())
    assert printed.err.count("'no' in place of 'yes'") == 1
    assert gaintree.load(tmp_path / "model.json").to_dict() == {"flippers": {0: "no", 1: "no"}}

    assert not run(["edit", str(mine), str(FISH), "-a", "cart", "--criterion", "entropy"])
    assert "departs from cart" in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")
def test_a_dropped_dict_has_its_departure_until_it_is_changed(mine, tmp_path):
    page = Page.of(tmp_path, pd.read_csv(FISH), start=False)
    assert "'no' in place of 'yes'" in page.drop(mine)["message"]
    assert page.workbench["departure"] == DEPARTURE
    assert "0.419973" in page.ask("get_lesson", node=1)["conclusion"]

    assert page.ask("prune", node=1)["workbench"]["departure"] == ""
    assert page.ask("undo")["workbench"]["departure"] == DEPARTURE
    exec(page.ask("download", what="script", refit=False, dialect="duckdb")["text"], names := {})
    assert names["model"].to_dict() == page.model.to_dict()


def test_a_dict_that_does_not_fit_leaves_the_tree_as_it_was(mine, tmp_path):
    page = Page.of(tmp_path, pd.read_csv(FISH))
    mine.write_text('{"flippers": {"0": "no", "2": "yes"}}')
    before = page.workbench
    assert "Node 1 of the dict" in page.drop(mine)["message"]
    assert page.ask("get_state")["workbench"] == before
