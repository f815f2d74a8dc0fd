"""Notices that say one thing of several columns become one, behind every door."""

import json
import pickle

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from studio_client import Page

import gaintree
from gaintree import GaintreeWarning
from gaintree.cli import run
from gaintree.errors import Notice, merged, unmerged
from gaintree.options.doors import for_page

SATISFACTION = ["low", "medium", "high"]
QUALITY = ["poor", "fair", "good", "excellent"]
ONE_NOTICE = (
    "Column 'pay' is cut in this order: low, medium, high. To group its values in any way, name it "
    "in `categorical`. The same goes for 'boss' and \"team's\", and for 'food' (poor, fair, good, "
    "excellent)."
)


def survey(rows=600):
    """Only `food` and `boss` bear on the target."""
    rng = np.random.default_rng(0)
    scales = {"pay": SATISFACTION, "food": QUALITY, "boss": SATISFACTION, "team's": SATISFACTION}
    frame = pd.DataFrame({name: rng.choice(levels, rows) for name, levels in scales.items()})
    return frame.assign(left=(frame.food == "poor") | (frame.boss == "low"))


def test_the_library_the_command_and_the_studio_give_one_notice(tmp_path, capsys):
    frame = survey()
    assert gaintree.learn(frame).notices == (ONE_NOTICE,)
    assert gaintree.evaluate(frame, folds=2).notices == (ONE_NOTICE,)
    assert gaintree.sizes(frame, folds=2).notices == (ONE_NOTICE,)
    assert gaintree.evaluate(frame, folds=2).to_html().count("is cut in this order") == 1
    assert Page.of(tmp_path, frame).workbench["notices"][0] == for_page(ONE_NOTICE)
    for command in ("fit", "evaluate", "sizes"):
        assert run([command, str(tmp_path / "table.csv")]) == 0
        note = ONE_NOTICE.replace("`categorical`", "--categorical")
        assert capsys.readouterr().err == f"Note: {note}\n"


def test_what_is_saved_quotes_only_the_columns_that_the_tree_still_uses(tmp_path):
    model = gaintree.learn(survey())
    model.save(tmp_path / "model.json")
    loaded = gaintree.load(tmp_path / "model.json")
    (notice,) = loaded.notices
    assert notice.startswith("Column 'food' is cut in this order: poor, fair, good, excellent.")
    assert notice.endswith("The same goes for 'boss' (low, medium, high).")
    assert pickle.loads(pickle.dumps(model)).notices == (notice,)
    assert model.to_html().count("is cut in this order") == 1

    stump = loaded.pruned(2)
    assert stump.importances["boss"] == 1
    stump.save(tmp_path / "stump.json")
    saved = (tmp_path / "stump.json").read_text()
    assert [each["quotes"] for each in json.loads(saved)["notices"]] == ["boss"]
    assert "excellent" not in saved + stump.to_html()


def test_like_warnings_about_new_rows_are_one_with_each_column_s_figures():
    frame = survey()
    model = gaintree.learn(frame)
    frame.loc[:299, "food"], frame.loc[:149, "boss"] = "tasty", "so-so"
    with pytest.warns(GaintreeWarning) as warned:
        model.predict(frame)
    (text,) = (str(each.message) for each in warned)
    assert text.startswith("In column 'food', 50% of the new rows have a value that training")
    assert text.endswith("again. The same goes for 'boss' (25%; so-so; 0%).")


def test_a_survey_file_s_stray_codes_are_one_notice(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"q{at}": rng.choice([*range(40), 99], 500) for at in range(12)})
    labels = {name: {99: "Other"} for name in frame}
    frame["y"] = ((frame["q0"] > 20) & (frame["q1"] > 20)).astype(int)
    pyreadstat.write_sav(frame, tmp_path / "survey.sav", variable_value_labels=labels)
    (notice,) = gaintree.learn(tmp_path / "survey.sav").notices
    assert all(repr(name) in notice for name in labels)
    assert notice.count("`blanks`") == 1


@pytest.mark.parametrize(
    "notices",
    [
        ["Left out 'a'. Name it in `numeric`.", "Left out 'b'. Name it in `categorical`."],
        ["Left out 3 rows whose 'y' is blank.", "Left out 4 rows whose 'y' is blank."],
        ["Line 3 held a total.", "Line 9 held a total."],
        [Notice("Column 'a' is odd.", warns=True), "Column 'b' is odd."],
    ],
    ids=["two cures", "one subject", "no subject", "only one warns"],
)
def test_notices_that_are_not_alike_stay_apart(notices):
    assert merged(notices * 2) == tuple(notices)


def test_merging_loses_no_name_or_detail_however_they_are_spelled():
    rng = np.random.default_rng(0)
    pieces = ["a", "B", "'", '"', "\\", ": ", ". ", ", ", "9", "such as ", "\n", "名"]
    n_merged = 0
    for _ in range(300):
        names, values = (["".join(rng.choice(pieces, 4)) for _ in range(3)] for _ in range(2))
        notices = [
            f"Column {name!r} has {value!r} in 5 rows. Check it."
            for name, value in dict(zip(names, values, strict=True)).items()
        ]
        found = merged(notices)
        n_merged += len(found) == 1
        assert merged(found) == found
        assert unmerged(found) == notices
        assert all(repr(name) in found[0] for name in names)
        assert all(
            repr(each) in found[0] for each in dict(zip(names, values, strict=True)).values()
        )
    assert n_merged == 300
