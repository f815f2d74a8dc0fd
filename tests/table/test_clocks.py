"""A date with a zone is on its own clock, and a year of two digits is in its own century."""

import datetime as dt
import json
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from export_engines import ENGINES
from file_tables import written
from written_cells import trips

import gaintree
from gaintree import GaintreeError
from gaintree.cells.values import datetime_at
from gaintree.cells.zones import dates_in

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")
every_source = pytest.mark.parametrize(
    "table", ["frame", "CSV", "Parquet", "streamed CSV", "streamed Parquet"], indirect=True
)
DAYS = pd.date_range("2024-01-01", periods=400, tz="Europe/Berlin")
SHOP = {"day": DAYS, "shop": np.where(DAYS.day_of_week == 6, "closed", "open")}
THIS_YEAR = dt.date.today().year


@every_source
def test_a_sunday_in_berlin_is_a_sunday(table, tmp_path):
    gaintree.learn(table(SHOP)).save(tmp_path / "model.json")
    model = gaintree.load(tmp_path / "model.json")
    assert "weekday of day = Sun -> closed" in model.to_text()
    plain = DAYS.tz_localize(None)
    for days in (DAYS, plain, list(DAYS), DAYS.astype(str), plain.astype(str), list(plain.date)):
        assert model.predict({"day": days}).tolist() == SHOP["shop"].tolist()
        rows = [{"day": day} for day in days[:7]]
        assert list(map(model.predict_one, rows)) == SHOP["shop"][:7].tolist()
        assert ENGINES["python"](model, rows) == SHOP["shop"][:7].tolist()


@pytest.mark.parametrize("container", [pd.DataFrame, pl.from_pandas, pa.table])
def test_new_dates_in_another_zone_are_put_on_that_clock(container):
    shop = pd.DataFrame(SHOP)
    model = gaintree.learn(container(shop))
    for zone in ("UTC", "America/Lima", "+05:30"):
        moved = shop.assign(day=DAYS.tz_convert(zone))
        assert model.predict(pa.table(moved)).tolist() == SHOP["shop"].tolist()


def test_dates_in_utc_are_refused_where_only_offsets_were_known():
    model = gaintree.learn(SHOP | {"day": DAYS.astype(str)})
    with pytest.raises(GaintreeError, match="local time is not known"):
        model.predict({"day": DAYS.tz_convert("UTC")})
    london = DAYS.tz_localize(None).tz_localize("Europe/London")
    model = gaintree.learn(SHOP | {"day": london.astype(str)})
    assert model.predict({"day": london}).tolist() == SHOP["shop"].tolist()


def test_the_time_between_two_dates_is_what_has_passed():
    model, rows = trips()
    text = model.to_text()
    assert "took <= 8 h" in text and "hour of left <= 7" in text
    expected = [row["y"] for row in rows]
    assert model.predict(rows).tolist() == list(map(model.predict_one, rows)) == expected
    assert ENGINES["python"](model, rows) == expected
    assert gaintree.edit(rows, model=model).model.to_text() == text
    typed = [{name: pd.Timestamp(row[name]) for name in ("left", "came")} for row in rows]
    assert ENGINES["duckdb"](model, typed, dict.fromkeys(typed[0], "TIMESTAMPTZ")) == expected
    assert [each.line for each in model.explain_rows(rows[:9])] == [
        model.explain(row).line for row in rows[:9]
    ]


@pytest.mark.parametrize("name", ["Europe/Berlin", "Australia/Lord_Howe", "Pacific/Apia"])
def test_the_offsets_are_those_of_each_instant(name):
    instants = np.arange(1_300_000_000, 1_340_000_000, 5_000.0)
    zone = ZoneInfo(name)
    expected = [dt.datetime.fromtimestamp(at, zone).utcoffset().total_seconds() for at in instants]
    assert dates_in(name, instants).offsets.tolist() == expected


def in_format_4(model, path):
    """The model as an earlier release saved it, which knew no century and no zone but UTC."""
    model.save(path)
    saved = json.loads(path.read_text()) | {"version": 4}
    for column in saved["columns"]:
        for each in [column, *column.get("inputs", ())]:
            for field in ("first_year", "zone", "some_utc"):
                each.pop(field, None)
    path.write_text(json.dumps(saved))
    return gaintree.load(path)


def test_an_earlier_model_keeps_utc_and_its_century(tmp_path):
    model = gaintree.learn(SHOP | {"day": DAYS.tz_convert("UTC")})
    model = in_format_4(model, tmp_path / "model.json")
    assert "weekday of day (UTC) = Sat -> closed" in model.to_text()
    assert model.predict({"day": DAYS}).tolist() == SHOP["shop"].tolist()
    for years, cell in ((1950, 1990), "3/14/35"), ((1990, 2060), "3/14/55"):
        model = gaintree.learn({"x": [dt.date(year, 1, 1) for year in years]}, ["old", "new"])
        assert in_format_4(model, tmp_path / "model.json").predict_one([cell]) == "new"


@every_source
@pytest.mark.parametrize("form", ["%m/%d/%y", "%d%b%y"])
@pytest.mark.parametrize(
    "years",
    [
        (1956, 1966),
        (1921, 1999),
        (1935, 2010),
        (THIS_YEAR - 99, THIS_YEAR),
        (THIS_YEAR - 6, THIS_YEAR - 1),
        (THIS_YEAR - 20, THIS_YEAR + 8),
        (THIS_YEAR - 95, THIS_YEAR - 90),
    ],
)
def test_the_century_keeps_the_column_together_and_is_else_the_past(table, form, years):
    span = range(years[0], years[1] + 1)
    days = [dt.date(span[at % len(span)], 4, 17) for at in range(600)]
    columns = {"x": [f"{day:{form}}" for day in days], "y": [day.year > span[2] for day in days]}
    model = gaintree.learn(table(columns), algorithm="cart")
    profile = model.schema.columns[0].profile
    assert (datetime_at(profile.first).year, datetime_at(profile.last).year) == years
    assert model.predict(columns).tolist() == model.predict({"x": days}).tolist()


def test_years_in_full_say_which_century_is_meant(tmp_path):
    model = gaintree.learn(written(tmp_path, "x,y\n1/13/1912,a\n1/13/14,a\n1/13/18,b\n"))
    assert datetime_at(model.schema.columns[0].profile.last).year == 1918


@pytest.mark.parametrize(
    ("years", "cell", "answer"),
    [
        ((1950, 1990), "15/03/35", "old"),
        ((1950, 1990), "15/03/05", "new"),
        ((2030, 2060), "15/03/55", "new"),
        ((1900, 2024), "15/03/25", "new"),
    ],
)
def test_a_new_short_year_is_the_one_nearest_to_training(years, cell, answer):
    model = gaintree.learn({"x": [dt.date(year, 1, 1) for year in years]}, ["old", "new"])
    assert model.predict_one([cell]) == model.predict({"x": [cell]})[0] == answer
