"""What `compact` makes of dates and scales, and a target whose classes are in order."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from shared_data import SHARED, needs_shared

import gaintree
from gaintree import GaintreeError
from gaintree.errors import NoticeKind, of_kind
from gaintree.tree.scales import in_order

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
AGES = ["<18", "18-35", "36-55", "55+"]


def moments(days, rows=600, start="2023-01-02", unit="min"):
    per_day = pd.Timedelta(days=1) // pd.Timedelta(1, unit)
    steps = np.random.default_rng(0).integers(days * per_day, size=rows)
    return pd.Series(pd.Timestamp(start) + pd.to_timedelta(steps, unit))


def names(model):
    return [column.name for column in model.schema.columns]


def by_night(at):
    return pd.DataFrame({"at": at, "y": np.where(at.dt.hour < 6, "night", "day")})


@pytest.mark.parametrize(
    ("at", "parts"),
    [
        (moments(1), []),
        (moments(10), ["hour of at"]),
        (moments(365), ["hour of at", "weekday of at"]),
        (moments(365, unit="D"), ["weekday of at"]),
        (moments(800), ["hour of at", "weekday of at", "month of at"]),
        (pd.Series(pd.date_range("2000", periods=60, freq="MS")), ["month of at"]),
        (pd.concat([moments(10), pd.Series([pd.Timestamp("1900")])]), ["hour of at"]),
        (moments(10).dt.tz_localize("Asia/Tokyo"), ["hour of at"]),
        (moments(10).dt.tz_localize("UTC"), ["hour of at (UTC)"]),
        (moments(365, unit="D").dt.tz_localize("America/Chicago"), ["weekday of at"]),
        (
            moments(365, unit="D").dt.tz_localize("America/Chicago").dt.tz_convert("UTC"),
            ["weekday of at (UTC)"],
        ),
    ],
)
def test_a_part_is_offered_if_it_varies_and_comes_round_again(at, parts):
    table = {"at": at, "y": np.random.default_rng(1).integers(2, size=len(at))}
    assert names(gaintree.learn(table, max_depth=0)) == ["at", *parts]


@pytest.mark.parametrize("start", ["2023-01-02", "1955-01-01"])
def test_night_takes_two_leaves(start, tmp_path):
    table = by_night(moments(90, start=start))
    gaintree.learn(table).save(tmp_path / "model.json")
    model = gaintree.load(tmp_path / "model.json")
    assert model.n_leaves == 2 and not any("later rows" in each for each in model.notices)
    assert "hour of at <= 5" in str(model)
    rows = [{"at": "1969-07-20 05:59:59"}, {"at": "2050-01-01T06:00"}]
    assert list(model.predict(rows)) == list(map(model.predict_one, rows)) == ["night", "day"]
    assert model.explain(rows[0]).steps == (
        "hour of at is 5 (at 1969-07-20 05:59:59), which is at most 5.",
    )


def test_weekends_are_named_in_the_order_of_the_week():
    at = moments(90, unit="D")
    model = gaintree.learn({"at": at, "y": at.dt.day_of_week >= 5})
    assert "weekday of at in {Sat, Sun}" in str(model)
    assert "weekday of at in {Mon, Tue, Wed, Thu, Fri}" in str(model)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"algorithm": "cart"}, ["at"]),
        ({"monotone": {"at": "increasing"}}, ["at"]),
        ({"ignore": "hour of at"}, ["at", "weekday of at"]),
        ({"derive": {"clock": "hour(at)"}}, ["at", "weekday of at", "clock"]),
    ],
)
def test_parts_that_are_not_offered(options, expected):
    assert names(gaintree.learn(by_night(moments(90)), max_depth=1, **options)) == expected


@pytest.mark.parametrize(("days", "start"), [(365, "2023-01-01"), (20_000, "1945-01-01")])
def test_a_real_change_is_still_cut_with_a_notice(days, start):
    at = moments(days, 2_000, start, "D")
    rate = np.where(at > at.median(), 0.7, 0.1)
    table = {"at": at, "y": np.random.default_rng(1).random(len(at)) < rate}
    model = gaintree.learn(table)
    assert (model.n_leaves, model.tree.used_columns) == (2, [0])
    (notice,) = of_kind(NoticeKind.CUT_DATE, model.notices)
    assert "`time`" in notice
    assert notice in gaintree.evaluate(table, folds=2).notices
    assert notice not in gaintree.evaluate(table, time="at", folds=2).notices


def test_a_model_is_edited_on_rows_too_few_to_be_offered_its_parts():
    table = by_night(moments(90).dt.tz_localize("UTC"))
    model = gaintree.learn(table)
    assert names(gaintree.edit(table, model=model).model) == names(model)
    one_day = by_night(moments(1))
    edited = gaintree.edit(one_day, model=model).model
    assert list(edited.predict(one_day)) == list(one_day.y)


@needs_shared
def test_later_flights_are_ranked_by_the_hour():
    result = gaintree.evaluate(SHARED / "tables/raw/flights.csv.gz", time="scheduled")
    assert result.auc > 0.65 and result.skill > 0.02
    assert any("Did not cut the date 'scheduled'" in each for each in result.notices)


@pytest.mark.parametrize(
    "levels",
    [
        AGREEMENT,
        AGES,
        ["Low", "Medium", "High", "Very_High"],
        ["VeryLow", "low", "med", "vhigh"],
        ["never", "RARELY", "sometimes", "often", "always"],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        ["<=30", "31..40", ">40"],
        [0, 1, "2-3", "4 or more"],
        ["under $5,000", "$5,000 - $9,999", "$10k-$20k", "20-50k", "over $50k"],
        ["< 1 year", "1 year", "2 years", "10+ years"],
        ["(-inf, -1.5]", "(-1.5, 2.0]", "(2.0, 10.0]", "(10.0, inf]"],
    ],
)
def test_scales(levels):
    assert in_order(sorted(levels, key=str)) == in_order(levels[::-1]) == levels


@pytest.mark.parametrize(
    "values",
    [
        ["low", "high"],
        ["low", "medium", "high", "unknown"],
        ["low", "often", "agree"],
        ["low", "Low", "high"],
        ["1-10", "5-20", "30+"],
        ["1-0", "2-1", "0-3"],
        ["1", "2", "3"],
        ["2020-01", "2020-02", "2020-03"],
        ["1-6 days", "7-8 months", "9+ years"],
    ],
)
def test_values_that_are_no_scale(values):
    assert in_order(values) is None


def survey(levels):
    codes = np.random.default_rng(0).integers(len(levels), size=400)
    return {"x": np.array(levels)[codes], "y": codes >= 2}


@pytest.mark.parametrize(
    ("levels", "condition"), [(AGREEMENT, "x <= Disagree"), (AGES, "x in {<18, 18-35}")]
)
def test_a_scale_is_cut_in_order_with_a_notice(levels, condition):
    model = gaintree.learn(survey(levels))
    assert condition in str(model)
    assert any(", ".join(levels) in each and "`categorical`" in each for each in model.notices)
    assert list(model.predict({"x": levels[:4]})) == [False, False, True, True]


def test_a_step_that_training_lacked_takes_its_place(tmp_path):
    levels = ["Low"] * 4 + ["High", "Very High"]
    table = {"x": levels * 50, "y": [level != "Low" for level in levels] * 50}
    new = {"x": ["Very Low", "Low", "Medium", "moderate", "High"]}
    assert list(gaintree.learn(table).predict(new)) == [False, False, True, True, True]

    gaintree.learn(survey(["Low", "Medium", "High"])).save(tmp_path / "model.json")
    model = gaintree.load(tmp_path / "model.json")
    new = pd.DataFrame({"x": ["Very High", "very_high", "Very Low", "Other"]})
    expected, module = [True, True, False, False], {}
    exec(model.to_python(), module)
    rows = new.to_dict("records")
    assert list(model.predict(new)) == list(map(model.predict_one, rows)) == expected
    assert list(map(module["predict"], rows)) == expected
    relation = duckdb.from_df(new.astype(object))  # an old DuckDB lacks pandas' type for text
    assert [row[0] for row in relation.project(model.to_sql()).fetchall()] == expected
    assert model.explain(rows[0]).steps[0].startswith("x is Very High (counted as High), which")
    edited = gaintree.edit(new[:3].assign(y=expected[:3]), model=model).model
    assert list(edited.predict(new[:3])) == expected[:3]


def test_a_step_in_blanks_stays_a_blank():
    model = gaintree.learn(survey(["Low", "Medium", "High"]), blanks=["None"])
    assert "none" not in model.schema.columns[0].spellings


@pytest.mark.parametrize("options", [{"categorical": ["x"]}, {"algorithm": "c4.5"}])
def test_a_scale_that_is_not_put_in_order(options):
    assert not gaintree.learn(survey(AGREEMENT), **options).schema.columns[0].ordinal


def test_a_textbook_table_that_goes_to_id3_keeps_a_branch_for_each_value():
    table = pd.DataFrame({"x": ["low", "medium", "high"] * 2, "y": [*"aba", *"aba"]})
    model = gaintree.learn(table)
    assert (model.algorithm, model.depth, model.n_leaves) == ("id3", 1, 3)


def test_ordered_classes(tmp_path):
    size = np.arange(90)
    table = {"size": size, "risk": np.array(["low", "mid", "high"])[size // 30]}
    options = {"ordered": {"risk": ["none", "Low", "Mid", "High"]}, "class_weight": {"High": 2}}
    gaintree.learn(table, **options).save(tmp_path / "model.json")
    model = gaintree.load(tmp_path / "model.json")
    assert list(model.classes) == ["Low", "Mid", "High"] and model.schema.target.ordinal
    assert model.predict_proba({"size": [0, 45, 89]}).argmax(axis=1).tolist() == [0, 1, 2]
    assert gaintree.evaluate(table, model=model).accuracy == 1
    assert gaintree.evaluate(table, folds=3, **options).accuracy > 0.9
    assert str(gaintree.edit(table, model=model).model) == str(model)
    with pytest.raises(GaintreeError, match="'high', which is not one of its levels"):
        gaintree.learn(table, ordered={"risk": ["low", "mid"]})
    with pytest.raises(GaintreeError, match="`ordered`, but the task is regression"):
        gaintree.learn(table, task="regression", **options)


@pytest.mark.parametrize("seed", range(3))
def test_a_band_of_birth_dates_is_found(seed):
    born, rng = moments(22_000, 2_000, "1940-01-01", "D"), np.random.default_rng(seed + 1)
    other = rng.random(len(born))
    rate = 0.1 + 0.4 * born.between("1958", "1976") + 0.2 * (other > 0.5)
    model = gaintree.learn({"born": born, "other": other, "y": rng.random(len(born)) < rate})
    assert model.importances["born"] > 0.6
