"""Cells and targets that would be misread in silence: each is read rightly, noted or refused."""

import datetime as dt

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from file_tables import column_file, values

import gaintree
from gaintree import GaintreeError
from gaintree.read.files import source, storage
from gaintree.tree.column import Kind

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")


def amounts(*odd):
    y = np.append(np.random.default_rng(0).integers(151, size=600), odd)
    return {"x": np.arange(len(y)) % 7, "y": y}


@pytest.mark.parametrize(
    "odd", [[999999] * 7, [999999], [999] * 3, [-99] * 2, [9998, 9999], [100_000] * 7]
)
def test_a_code_in_a_target_of_amounts_stops_the_fit(table, odd):
    data = table(amounts(*odd))
    with pytest.raises(GaintreeError, match=rf"(row 601|line 602) has {odd[0]},.*`blanks`") as stop:
        gaintree.learn(data)
    as_blank, as_real = (gaintree.learn(data, **cure.options) for cure in stop.value.cures)
    assert as_blank.to_text() == gaintree.learn(amounts()).to_text()
    assert as_real.tree.counts.rows.total[0] == 600 + len(odd)


@pytest.mark.parametrize("seed", range(5))
def test_real_heavy_tails_go_on(seed):
    rng = np.random.default_rng(seed)
    claims = rng.lognormal(5, 2.5, 300).round()
    tails = [claims, claims.clip(max=9999), claims * (rng.random(300) < 0.1), rng.pareto(0.7, 300)]
    for y in [*tails, rng.integers(-99, 100, 300), rng.choice([0, 5, 999], 300) + 0.0]:
        model = gaintree.learn({"x": np.zeros(300)}, y, task="regression")
        assert model.tree.counts.rows.total[0] == 300


@pytest.mark.parametrize("name", ["loan_no", "rownames", "Invoice Number", "policyRef", "counter"])
def test_a_counter_is_an_identifier(table, name):
    columns = {"x": np.arange(60) % 3, name: np.arange(60) + 1001, "y": ["a"] * 30 + ["b"] * 30}
    model = gaintree.learn(table(columns))
    assert [column.name for column in model.schema.columns] == ["x"]
    assert any(f"{name!r}, which looks like an identifier" in each for each in model.notices)


def test_a_number_that_repeats_or_has_few_rows_is_no_counter():
    for cells in ([9, 10, 12, 13, 14, 16], [9, 10, 12, 13, 14, 16] * 10):
        columns = {"x": [0] * len(cells), "education_num": cells, "y": [n > 12 for n in cells]}
        assert gaintree.learn(columns).n_leaves == 2


@pytest.mark.parametrize("as_text", [False, True])
def test_dates_are_not_the_target_unless_it_is_named(table, as_text):
    days = pd.date_range("2024-01-01", periods=30)
    data = table(
        {"x": range(30), "sold": [0, 1] * 15, "day": days.astype(str) if as_text else days}
    )
    with pytest.raises(GaintreeError, match=r"'day', holds dates.*`target`") as stop:
        gaintree.learn(data)
    assert stop.value.cures[0].options == {"target": "sold"}
    assert len(gaintree.learn(data, "day").classes) == 30


def test_counts_that_are_read_as_classes_have_a_notice(table):
    def notices(y, **options):
        model = gaintree.learn(table({"x": np.arange(len(y)) % 5, "y": y}), **options)
        return [each for each in model.notices if "`task`" in each and "`exposure`" in each]

    claims = np.random.default_rng(0).poisson(0.4, 500)
    assert len(notices(claims)) == 1
    assert not notices(claims, task="classification") + notices(claims.clip(max=1))
    assert not notices(np.arange(150) % 3)


def test_trips_in_hours_and_minutes_are_durations(table):
    trips = ["6h 35m", "19h", "45m", "2h 05m", None] * 4
    model = gaintree.learn(table({"trip": trips, "long": [1, 1, 0, 0, 0] * 4}))
    assert model.schema.columns[0].kind is Kind.DURATION
    assert [model.predict_one([each]) for each in ("3h 1m", "7h")] == [0, 1]


@pytest.mark.parametrize("cells", [["5 m", "10 m"], ["3d", "2d"], ["1h 5m", "1:10"]])
def test_what_may_be_no_duration_is_categories(table, cells):
    model = gaintree.learn(table({"x": cells, "y": ["a", "b"]}))
    assert model.schema.columns[0].kind is Kind.CATEGORY


def test_padded_amounts_have_a_notice(table):
    cents = [at * 37 % 50 * 10 for at in range(200)]
    data = table({"paid": [f"{each:05}" for each in cents], "y": [each > 245 for each in cents]})
    assert any(
        "leading zeros" in each and "`numeric`" in each for each in gaintree.learn(data).notices
    )
    assert gaintree.learn(data, numeric=["paid"], max_leaves=2).predict_one(["00251"])


def test_dates_as_text_are_dates(table):
    days = [f"2024-01-{day:02}" for day in range(1, 29)]
    model = gaintree.learn(table({"day": days, "late": [each > days[9] for each in days]}))
    assert (model.schema.columns[0].kind, model.n_leaves) == (Kind.DATE, 2)


def test_text_in_a_frame_stays_text_where_a_date_is_in_doubt():
    for cells in (["01/02/2024", "03/04/2024"], ["2024-01-01", "soon"]):
        assert gaintree.learn({"x": cells}, ["a", "b"]).schema.columns[0].categories == tuple(cells)


def test_dates_remember_that_they_had_a_zone(tmp_path):
    for zone in (dt.UTC, None):
        rows = {"x": [dt.datetime(2024, 1, 1, hour, tzinfo=zone) for hour in (1, 2)], "y": [0, 1]}
        frame = pd.DataFrame(rows)
        frame.to_csv(tmp_path / "rows.csv", index=False)
        frame.to_parquet(tmp_path / "rows.parquet")
        frames = [rows, frame, pl.DataFrame(rows), pa.table(rows), duckdb.from_df(frame)]
        for data in [*frames, *tmp_path.iterdir()]:
            assert gaintree.learn(data).schema.columns[0].notation.zoned is (True if zone else None)


@pytest.mark.parametrize("n_rows", [3, 3000])
@pytest.mark.parametrize("signs", [("%", ""), ("", "%")])
def test_percentages_beside_bare_numbers_are_refused(tmp_path, monkeypatch, n_rows, signs):
    monkeypatch.setattr(source, "BLOCK_SIZE", 5000)
    monkeypatch.setattr(storage, "READ_SIZE", 2500)
    cells = [f"{at + 1}{sign}" for sign in signs for at in range(n_rows)]
    with pytest.raises(GaintreeError, match="with and without a % sign"):
        column_file(tmp_path, cells).read("x")
    with pytest.raises(GaintreeError, match="with and without a % sign"):
        gaintree.learn({"x": cells}, np.arange(2 * n_rows) % 2, numeric=["x"])


def test_a_bare_zero_is_on_either_scale(tmp_path):
    cells = ["0", *(f"{at}%" for at in range(1, 300)), "0"]
    assert values(column_file(tmp_path, cells).read("x"))[-2:] == [2.99, 0]


def test_rows_with_no_weight_are_not_left_out_in_silence(table):
    data = table({"x": [1, 2, 3, 4], "w": [1, 0, 2, 0], "y": list("aabb")})
    assert "Left out 2 rows with a weight of zero." in gaintree.learn(data, weights="w").notices


@pytest.mark.parametrize("last", [{"id": range(400)}, {"case": [f"c{n // 2}" for n in range(400)]}])
def test_an_identifier_is_not_the_target_unless_it_is_named(table, last):
    data = table({"x": [0, 1] * 200, **last})
    with pytest.raises(GaintreeError, match=r"looks like an identifier.*`target`"):
        gaintree.learn(data)
    assert gaintree.learn(data, *last, max_depth=1).schema.inputs == ("x",)


def test_labels_that_are_given_apart_can_be_called_real():
    x, y = amounts(*[999999] * 7).values()
    with pytest.raises(GaintreeError, match="the target 'target'"):
        gaintree.learn({"x": x}, y)
    assert gaintree.learn({"x": x}, y, numeric=["target"]).tree.counts.rows.total[0] == 607


@pytest.mark.parametrize(
    ("n_distinct", "n_words", "is_mistake"), [(9, 300, True), (8, 300, False), (9, 301, False)]
)
def test_every_source_takes_the_same_words_for_mistakes(table, n_distinct, n_words, is_mistake):
    cells = [str(at % n_distinct) for at in range(3000 - n_words)] + ["oops"] * n_words
    data = table({"x": cells, "y": ["a", "b"] * 1500})
    if is_mistake:
        with pytest.raises(GaintreeError, match=r"numbers, but .*'oops'"):
            gaintree.learn(data, max_depth=1)
    else:
        assert gaintree.learn(data, max_depth=1).schema.columns[0].kind is Kind.CATEGORY


def test_a_stray_number_does_not_blank_the_dates_of_a_column_in_numeric(tmp_path):
    days = [f"2024-03-{day:02}" for day in range(1, 29)]
    table = pd.DataFrame({"day": [*days, "0"], "y": ["early"] * 14 + ["late"] * 15})
    table.to_csv(tmp_path / "days.csv", index=False)
    for data in (table, tmp_path / "days.csv"):
        model = gaintree.learn(data, numeric=["day"], algorithm="cart")
        assert model.predict({"day": ["2024-03-02", "2024-03-27"]}).tolist() == ["early", "late"]


@pytest.mark.parametrize("stray", ["5m", "12:30", "3 days"])
def test_a_stray_duration_does_not_make_seconds_of_the_numbers_in_numeric(stray):
    table = pd.DataFrame({"x": [*map(str, range(100, 4000, 100)), stray], "y": ["a", "b"] * 20})
    model = gaintree.learn(table, numeric=["x"], algorithm="cart")
    assert model.schema.columns[0].kind == "number"
    assert f"such as {stray!r}" in model.notices[0]


def test_the_notice_quotes_a_number_among_text_dates():
    days = [f"2024-03-{day:02}" for day in range(1, 30)]
    model = gaintree.learn({"day": [*days, 0], "y": ["a", "b"] * 15}, numeric=["day"])
    assert "not dates, such as '0'" in model.notices[0]
