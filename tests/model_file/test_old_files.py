"""Files that earlier releases saved must keep opening. Add to them, but never rewrite one."""

import json
from pathlib import Path

import numpy as np
import pytest

import gaintree
from gaintree.model_file.migrations import NO_ROWS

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
    assert (
        (NO_ROWS in model.notices) == (NO_ROWS in again.notices) == (expected["model"] in WEIGHTED)
    )


FORMAT_2 = FOLDER.with_name("format_2")
LATER = [
    pytest.param(folder, expected, id=f"{folder.name}-{expected['model']}")
    for folder in sorted(FOLDER.parent.glob("format_[2-9]"))
    for expected in map(json.loads, (folder / "answers.jsonl").read_text().splitlines())
]


@pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")
@pytest.mark.parametrize(("folder", "expected"), LATER)
def test_a_later_file_opens_whole_and_answers_as_it_did(folder, expected, tmp_path):
    path, rows = folder / f"{expected['model']}.json", folder / "rows.csv"
    model = gaintree.load(path)
    assert model.predict(rows).tolist() == expected["predict"]
    assert model.apply(rows).tolist() == expected["node"]
    if model.classes:
        probabilities = model.predict_proba(rows)[:, -1]
        assert probabilities == pytest.approx(expected["last_class_probability"], abs=1e-9)
    if "survival" in expected:
        curves = model.predict_survival(rows, [6, 36])
        assert curves == pytest.approx(np.array(expected["survival"]), abs=1e-9)
    model.save(tmp_path / "again.json")
    old, new = (json.loads(each.read_bytes()) for each in (path, tmp_path / "again.json"))
    for node in old["nodes"] if old["version"] < 4 else ():
        if "second_low" in node:
            node["second_means"] = [node.pop("second_high"), node.pop("second_low")]
        if node.get("reason") == "steadier":
            node["reason"] = "chosen"
    if old["version"] < 5 and "span" in old and "spellings" in old["target"]:
        old["span"]["spellings"] = old["target"]["spellings"]  # which were the blanks of both
    assert {name: new[name] for name in old} == old | {"version": 6}
    assert [each.p_value for each in model.splits()] == pytest.approx(
        expected.get("p_values", [None] * len(model.splits()))
    )


def test_a_format_2_file_of_weights_alone_says_so(tmp_path):
    document = json.loads((FORMAT_2 / "regression.json").read_bytes())
    for node in document["nodes"]:
        node["weights"] = node.pop("rows")
    (tmp_path / "old.json").write_text(json.dumps(document))
    model = gaintree.load(tmp_path / "old.json")
    assert NO_ROWS in model.notices
    assert model.tree.answers.tolist() == [node["answer"] for node in document["nodes"]]
