"""Files that earlier releases saved must keep opening. Add to them, but never rewrite one."""

import json
from pathlib import Path

import pytest

import gaintree

FOLDER = Path(__file__).parent / "format_1"
ANSWERS = list(map(json.loads, (FOLDER / "answers.jsonl").read_text("utf-8").splitlines()))
WEIGHTED = {"cart", "weighted", "weighted-c4.5", "weighted-regression"}


@pytest.mark.parametrize("expected", ANSWERS, ids=lambda expected: expected["model"])
def test_a_format_1_file_gives_the_answers_that_it_did(expected):
    model = gaintree.load(FOLDER / f"{expected['model']}.json")
    rows = FOLDER / "rows.csv"
    assert model.predict(rows).tolist() == expected["predict"]
    if model.classes:
        probabilities = model.predict_proba(rows)[:, -1]
        assert probabilities == pytest.approx(expected["last_class_probability"], abs=1e-9)
    assert model.to_text().count(" -> ") == model.n_leaves


@pytest.mark.parametrize("expected", ANSWERS, ids=lambda expected: expected["model"])
def test_a_migrated_file_is_whole_when_it_is_saved_again(expected, tmp_path):
    model = gaintree.load(FOLDER / f"{expected['model']}.json")
    model.save(tmp_path / "new.json")
    again = gaintree.load(tmp_path / "new.json")
    assert again.predict(FOLDER / "rows.csv").tolist() == expected["predict"]
    assert again.to_text() == model.to_text()
    assert again.tree.only_weights == model.tree.only_weights == (expected["model"] in WEIGHTED)
