"""SPSS, Stata and SAS files: the code is the value, and the rest is what the file declares."""

import datetime as dt
import struct
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet
import pyreadstat
import pytest
from export_engines import on_duckdb, on_python, on_sqlite
from file_tables import contents, values, written

import gaintree
from gaintree import GaintreeError
from gaintree.cells.frame import Categories
from gaintree.cli import run
from gaintree.options import FileOptions
from gaintree.read.files import open_file

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")

LABELS = {
    "age": {999: "refused"},
    "mood": {1: "sad", 2: "calm", 3: "glad", 9: "unsure"},
    "kids": {1: "0", 2: "1", 3: "2"},
    "party": {1: "Red", 2: "Other", 3: "Other"},
    "voted": {0: "no", 1: "yes"},
}


def survey(rows=400):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "age": np.where(random.random(rows) < 0.1, 999, random.integers(18, 80, rows)),
            "mood": random.choice([1, 2, 3, 9], rows),
            "kids": random.integers(1, 4, rows),
            "party": random.integers(1, 4, rows),
        }
    )
    is_old = table.age.between(60, 99)
    table["voted"] = is_old | (table.mood == 3) | ((table.kids == 2) & (table.party == 1))
    return table.astype(float)


def sav(folder, table=None, **declarations):
    if table is None:
        table = survey()
        declarations = {
            "variable_value_labels": LABELS,
            "missing_ranges": {"age": [{"lo": 997, "hi": 999}], "mood": [9]},
            "variable_measure": {"mood": "ordinal", "age": "scale"},
        } | declarations
    pyreadstat.write_sav(pd.DataFrame(table), path := folder / "survey.sav", **declarations)
    return path


def opened(path):
    return open_file(path, FileOptions())


def test_a_model_answers_alike_from_the_file_its_codes_and_the_exports(tmp_path):
    path, table = sav(tmp_path, column_labels={"mood": "Mood now"}), survey()
    gaintree.learn(path).save(tmp_path / "model.json")
    model, expected = gaintree.load(tmp_path / "model.json"), table.voted.tolist()
    table.to_csv(tmp_path / "codes.csv", index=False)
    for data in (path, tmp_path / "codes.csv", table):
        assert model.predict(data).tolist() == expected
    rows = table.drop(columns="voted").to_dict("records")
    for engine in (on_duckdb, on_sqlite):
        assert engine(model, rows, dict.fromkeys(rows[0], "DOUBLE")) == expected
    assert on_python(model, rows) == expected
    assert model.predict_one({"age": 998, "mood": 1, "kids": 1, "party": 1}) == 0

    age, mood, kids, party = model.schema.columns
    assert (age.profile.last, mood.categories, mood.ordinal) == (79, (1, 2, 3), True)
    assert kids.categories == party.categories == (1, 2, 3)
    assert "Mood now > calm" in str(model) and "-> yes" in str(model)


def test_predict_writes_the_codes(tmp_path, capsys):
    table = {"age": [30, 999], "mood": [9, 2], "kids": [1, 2], "party": [3, 1], "town": ["Ayr", ""]}
    table["born"] = [dt.date(1950, 1, 2)] * 2
    gaintree.learn(sav(tmp_path)).save(model := tmp_path / "model.json")
    labels = {"mood": LABELS["mood"]}
    path = sav(tmp_path, table, variable_value_labels=labels, missing_ranges={"age": [999]})
    assert run(["predict", str(model), str(path)]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[1:] == ["30,9,1,3,Ayr,1950-01-02,0", "999,2,2,1,,1950-01-02,1"]
    assert run(["predict", str(model), str(path), "-o", str(tmp_path / "out.parquet")]) == 0
    written_back = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pydict()
    assert written_back == table | {"town": ["Ayr", None], "prediction": [0, 1]}


def test_a_model_that_learned_the_labels_answers_as_it_did(tmp_path):
    model = gaintree.load(Path(__file__).with_name("survey_in_format_4.json"))
    assert model.predict(sav(tmp_path)).tolist() == ["yes" if v else "no" for v in survey().voted]
    assert gaintree.evaluate(sav(tmp_path), model=model).accuracy == 1


def test_a_model_that_learned_a_date_as_numbers_reads_it_so(tmp_path):
    table = pd.DataFrame({"month": [700.0, 701, 750, 751], "y": [*"aabb"]})
    pyreadstat.write_dta(table, path := tmp_path / "t.dta", variable_format={"month": "%tm"})
    assert gaintree.learn(table, algorithm="cart").predict(path).tolist() == [*"aabb"]


AGREE = {1: "Agree", 2: "Neutral", 3: "Disagree"}


@pytest.mark.parametrize(
    ("codes", "labels", "measure", "kind"),
    [
        ([1, 2, 3, 7], {1: "a", 2: "b", 3: "c"}, "nominal", "categories"),
        ([1, 2, 3], {}, "nominal", "categories"),
        ([1, 2, 3], {1: "a", 2: "b", 3: "c"}, "unknown", "categories"),
        ([1, 2, 3], {1: "a", 2: "b", 3: "c"}, "ordinal", "levels"),
        ([1, 2, 3], AGREE, "unknown", "levels"),
        ([1, 2, 3], AGREE, "scale", "numbers"),
        ([1, 2, 3], {}, "ordinal", "numbers"),
        (range(18, 90), {}, "nominal", "numbers"),
        (range(18, 90), {89: "89 or older"}, "nominal", "numbers"),
        (range(5), {0: "Left", 1: "1", 2: "2", 3: "3", 4: "Right"}, "nominal", "numbers"),
    ],
)
def test_the_kind_follows_the_measure_and_the_labels(codes, labels, measure, kind, tmp_path):
    path = sav(
        tmp_path,
        {"x": list(codes), "pay": 0.5},
        variable_value_labels={"x": labels} if labels else None,
        variable_measure={"x": measure, "pay": "scale"},
    )
    cells = opened(path).read("x")
    of_categories = "levels" if getattr(cells, "ordered", False) else "categories"
    assert (of_categories if isinstance(cells, Categories) else "numbers") == kind
    assert values(cells) == list(codes)


def test_a_file_that_calls_everything_nominal_keeps_its_numbers(tmp_path):
    path = sav(tmp_path, {"children": [0, 1, 2]}, variable_measure={"children": "nominal"})
    assert not isinstance(opened(path).read("children"), Categories)


def test_codes_can_still_be_used_as_numbers(tmp_path):
    path = sav(tmp_path)
    assert gaintree.learn(path, weights="kids").segments()[0].rows
    assert gaintree.learn(path, "kids", task="regression").predict(path).mean() > 1
    assert gaintree.learn(path, "voted", derive={"x": "kids - 1"}).schema.columns[-1].numeric


def test_missing_values(tmp_path):
    table = {"pay": [-9, -1.5, 0, 5], "town": ["x", "Ayr", "Ayr", "x"], "size": [1, 2, 3, 98]}
    ranges = {"pay": [{"lo": -1e9, "hi": -1}], "town": ["x"], "size": [{"lo": 97, "hi": 99}, 0]}
    labels = {"pay": {-7: "refused"}}
    frame = opened(sav(tmp_path, table, missing_ranges=ranges, variable_value_labels=labels))
    assert contents(frame) == {
        "pay": [None, None, 0, 5],
        "town": [None, "Ayr", "Ayr", None],
        "size": [1, 2, 3, None],
    }
    assert frame.hints.column_blanks == {
        "pay": ("-1.5", "-7", "-9"),
        "town": ("x",),
        "size": ("0", "97", "98", "99"),
    }


def test_stata(tmp_path):
    table = survey().astype({"kids": object})
    table.loc[:3, "kids"] = "a"
    labels = LABELS | {"kids": {**LABELS["kids"], "a": "refused"}}
    path, missing = tmp_path / "survey.dta", {"kids": ["a"]}
    pyreadstat.write_dta(table, path, variable_value_labels=labels, missing_user_values=missing)
    model = gaintree.learn(path)
    assert any("999 has the label 'refused'" in n and "`blanks`" in n for n in model.notices)
    kids = model.schema.columns[2]
    assert (kids.categories, kids.profile.blank_share) == ((1, 2, 3), 0.01)
    assert ".a" in kids.blanks


def test_sas(tmp_path):
    pyreadstat.write_xport(survey(), path := tmp_path / "survey.xpt")
    assert gaintree.learn(path, algorithm="cart").predict(path).tolist() == survey().voted.tolist()


def test_weight_by(tmp_path):
    table = {"note": ["x" * 20] * 5, "x": [1, 2, 3, 4, 5], "y": [0, 0, 1, 1, 1]}
    table["w"] = [3, 3, 1, 1, None]
    path = sav(tmp_path, table, column_labels={"x": "Eks"}, missing_ranges={"x": [9]})
    content = bytearray(path.read_bytes())
    struct.pack_into("=i", content, 76, 6)  # the text takes three places
    path.write_bytes(content)
    model = gaintree.learn(path, max_leaves=1)
    assert model.segments()[0].rate == 0.25
    assert (model.options["weights"], model.schema.target.name) == ("w", "y")
    assert any("weights its rows by 'w'" in notice for notice in model.notices)
    assert any("1 row with a weight of zero" in notice for notice in model.notices)
    assert gaintree.edit(path, model=model).model.segments()[0].rate == 0.25
    assert gaintree.learn(path, ignore="w", max_leaves=1).segments()[0].rate == 0.6


@pytest.mark.parametrize(
    "options",
    [
        {"positive": "yes"},
        {"positive": ["yes"]},
        {"costs": {"yes": 5}},
        {"class_weight": {"yes": 2}},
        {"ordered": {"voted": ["no", "yes"]}},
        {"ordered": {"voted": ["no", "yes"]}, "target": "party"},
        {"blanks": {"voted": ["no"]}, "target": "party"},
        {"positive": "yes", "duration": "kids"},
    ],
    ids=str,
)
def test_a_label_in_place_of_a_code_gets_the_codes(options, tmp_path):
    with pytest.raises(GaintreeError, match="0 = no; 1 = yes"):
        gaintree.learn(sav(tmp_path), **options)


def test_labels_that_reverse_the_event_stop_the_fit(tmp_path):
    path = sav(tmp_path, variable_value_labels={"voted": {0: "Dead", 1: "Alive"}})
    with pytest.raises(GaintreeError, match=r"`positive`: 0 \(Dead\) or 1 \(Alive\)"):
        gaintree.learn(path, "voted", duration="kids")


SINCE_1582 = (dt.datetime(2020, 4, 1) - dt.datetime(1582, 10, 14)).total_seconds()
DAYS_SINCE_1960 = (dt.date(2020, 4, 1) - dt.date(1960, 1, 1)).days
APRIL, APRIL_NOON = dt.datetime(2020, 4, 1), dt.datetime(2020, 4, 1, 12)


@pytest.mark.parametrize(
    ("suffix", "format", "number", "expected"),
    [
        *(("sav", each, SINCE_1582, APRIL) for each in ["ADATE10", "MOYR8", "QYR8", "WKYR10"]),
        ("sav", "DATETIME20", SINCE_1582 + 43_200, APRIL_NOON),
        *(("sav", each, 76 * 3600, 76 * 3600) for each in ["TIME8", "DTIME11"]),
        *(("dta", each, DAYS_SINCE_1960, APRIL) for each in ["%tdDD/NN/CCYY", "%d", "%-td"]),
        ("dta", "%tm", 723, APRIL),
        ("dta", "%tq", 241, APRIL),
        ("dta", "%th", -1, dt.datetime(1959, 7, 1)),
        ("dta", "%tw", 60 * 52 + 13, APRIL),
        ("dta", "%ty", 2020, 2020),
        ("dta", "%tcDDmonCCYY_HH:MM", (DAYS_SINCE_1960 + 0.5) * 86_400_000, APRIL_NOON),
        ("dta", "%tcHH:MM", 43_200_000, 43_200),
        *(("xpt", each, DAYS_SINCE_1960, APRIL) for each in ["MMYY7", "YYMMDD10", "DATE9"]),
        ("xpt", "DATETIME20.", (DAYS_SINCE_1960 + 0.5) * 86_400, APRIL_NOON),
        ("xpt", "TIME8", 76 * 3600, 76 * 3600),
        ("sav", "F20.0", 2.0**63, 2.0**63),
    ],
)
def test_dates_and_times_follow_their_formats(suffix, format, number, expected, tmp_path):
    write = getattr(pyreadstat, {"xpt": "write_xport"}.get(suffix, f"write_{suffix}"))
    table, path = pd.DataFrame({"x": [float(number), None], "y": 1}), tmp_path / f"table.{suffix}"
    write(table, path, variable_format={"x": format})
    assert values(opened(path).read("x")) == [expected, None]


def test_a_time_is_of_the_day_only_if_all_are_within_one(tmp_path):
    table = {"opens": [0.0, 30_600], "lasts": [0.0, 90_000]}
    frame = opened(sav(tmp_path, table, variable_format=dict.fromkeys(table, "TIME8")))
    assert [frame.read(name).notation.clock for name in table] == [True, None]


def test_a_format_that_is_not_read_is_named(tmp_path):
    pyreadstat.write_por(survey(), tmp_path / "survey.por")
    with pytest.raises(GaintreeError, match="an SPSS portable file"):
        gaintree.learn(tmp_path / "survey.por")
    with pytest.raises(GaintreeError, match="a SAS catalog"):
        gaintree.learn(written(tmp_path, bytes(12) + b"\xc2\xea\x81\x63\xb3", "formats.sas7bcat"))


def test_a_damaged_file_or_no_pyreadstat(tmp_path, monkeypatch):
    path = written(tmp_path, b"$FL2" + bytes(40), "survey.sav")
    with pytest.raises(GaintreeError, match="Cannot read"):
        gaintree.learn(path)
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(GaintreeError, match=r"gaintree\[stats\]"):
        gaintree.learn(path)
