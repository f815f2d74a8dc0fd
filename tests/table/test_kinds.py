"""Ordered categories, durations, profiles and identifiers, in memory and in chunks."""

import datetime as dt
import random

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from training_tables import table_of, typed

import gaintree
from gaintree import GaintreeError, GaintreeWarning
from gaintree.sources import opening
from gaintree.tree.column import Kind, Profile

LEVELS = ["low", "unseen", "fair", "high"]
CELLS = ["high", None, "low", "fair"]


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (CELLS, {"ordered": {"x": LEVELS}}),
        (CELLS, {"ordered": {"x": np.array(LEVELS)}, "categorical": ["x"]}),
        (pd.Categorical(CELLS, LEVELS[::-1], ordered=True), {"ordered": {"x": LEVELS}}),
        (pd.Categorical(CELLS, LEVELS, ordered=True), {}),
        (pa.array(pd.Categorical(CELLS, LEVELS, ordered=True)), {}),
        (pl.Series(CELLS, dtype=pl.Enum(LEVELS)), {}),
    ],
)
def test_an_ordered_column_has_all_its_levels_in_order(cells, options):
    column, found = typed(cells, **options)
    assert (column.ordinal, list(column.categories), found) == (True, LEVELS, CELLS)


def test_categorical_takes_the_order_away():
    column, _ = typed(pd.Categorical(CELLS, LEVELS, ordered=True), categorical=["x"])
    assert (column.ordinal, column.categories) == (False, ("fair", "high", "low"))


def test_levels_match_as_any_cell_does():
    column, found = typed([" High", "low"], ordered={"x": LEVELS})
    assert (found, column.spellings) == (["high", "low"], {" High": 3})
    assert typed([1, 3], ordered={"x": ["3", "2", "1"]})[0].categories == (3, 2, 1)
    assert typed(pd.Categorical([1, 3], [3, 2, 1], ordered=True))[0].categories == (3, 2, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ordered": ["x"]}, "a dict of column to levels"),
        ({"ordered": {"xx": LEVELS}}, "Did you mean 'x'"),
        ({"ordered": {"x": "abc"}}, "Give a list"),
        ({"ordered": {"x": set(LEVELS)}}, "Give a list"),
        ({"ordered": {"x": ["low"]}}, "at least two"),
        ({"ordered": {"x": [*LEVELS, "low"]}}, "'low' twice"),
        ({"ordered": {"x": [*LEVELS, None]}}, "a blank"),
        ({"ordered": {"x": ["low", "fairr", "high"]}}, "row 4 has 'fair'.*Did you mean 'fairr'"),
        ({"ordered": {"x": LEVELS}, "numeric": "x"}, "both `numeric` and `ordered`"),
        ({"ordered": {"x": LEVELS}, "ignore": "x"}, "both `ignore` and `ordered`"),
        ({"categorical": [True]}, "a mask of 1"),
    ],
)
def test_levels_and_masks_that_cannot_be_honoured_are_refused(options, message):
    with pytest.raises(GaintreeError, match=message):
        table_of({"x": CELLS, "z": CELLS, "y": list("abab")}, **options)


def test_categorical_may_be_a_mask():
    rows, mask = np.arange(24.0).reshape(6, 4), [False, False, True]
    for table in (
        table_of(rows[:, :3], list("ababab"), categorical=np.array(mask)),
        table_of(rows, categorical=mask),
        table_of(rows, "x0", categorical=mask),
        table_of(rows, categorical=[*mask, False]),
    ):
        assert [not column.numeric for column in table.schema.columns] == mask


SPANS = [dt.timedelta(minutes=65), None, dt.timedelta(days=-1, microseconds=5)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: {"x": SPANS},
        lambda: {"x": np.array(SPANS, "timedelta64[ns]")},
        lambda: pd.DataFrame({"x": SPANS}),
        lambda: pd.DataFrame({"x": SPANS}, dtype=object),
        lambda: pd.DataFrame({"x": SPANS}).convert_dtypes(dtype_backend="pyarrow"),
        lambda: pl.DataFrame({"x": SPANS}),
        lambda: pa.table({"x": SPANS}),
        lambda: duckdb.from_arrow(pa.table({"x": SPANS})),
        lambda: pa.table(duckdb.from_arrow(pa.table({"x": SPANS}))),
    ],
)
def test_durations_are_seconds_from_every_container(make):
    table = table_of(make(), list("abc"), algorithm="id3")
    assert table.schema.columns[0].kind is Kind.DURATION
    np.testing.assert_array_equal(table.columns[0], [3900, np.nan, -86399.999995])


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_a_time_of_day_is_a_duration_since_midnight(make):
    table = table_of(make({"x": [dt.time(1, 5), dt.time(0)]}), list("ab"))
    assert (table.schema.columns[0].kind, list(table.columns[0])) == (Kind.DURATION, [3900, 0])


def test_duckdbs_rarer_times_are_read():
    relation = duckdb.sql(
        "SELECT INTERVAL '-14 months' a, TIMETZ '01:05:00+02' b, 'infinity'::DATE c, 'A' y"
    )
    span, clock, day = (column[0] for column in table_of(relation).columns)
    assert (span, clock) == (-(365.25 + 60) * 86_400, 3900)
    assert day > dt.datetime(9999, 12, 31, tzinfo=dt.UTC).timestamp()
    assert table_of(pa.table(relation.select("a, y"))).columns[0][0] == span


def test_a_file_of_durations_gives_the_tree_of_its_frame(tmp_path):
    frame = pd.DataFrame({"x": SPANS, "ratio": ["1:10", "1:20", "1:10"], "y": list("abc")})
    frame.to_csv(tmp_path / "spans.csv", index=False)
    assert gaintree.learn(tmp_path / "spans.csv").schema == gaintree.learn(frame).schema


@pytest.mark.parametrize("seed", range(20))
def test_a_profile_is_what_a_plain_count_gives(seed):
    rng = random.Random(seed)
    pool = rng.choice([[0, 1], [0.5, -2.0, 7.0, 1e300], [3, 4, 9], list("abcdefgh")])
    cells = [pool[0], *rng.choices([*pool, None], k=rng.randrange(12))]
    counts = rng.choices([1, 1, 3], k=len(cells))
    rows = [cell for cell, count in zip(cells, counts, strict=True) for _ in range(count)]
    filled, blank_share = [cell for cell in rows if cell is not None], rows.count(None) / len(rows)
    if isinstance(pool[0], str):
        expected = Profile(blank_share, sum(rows.count(cell) == 1 for cell in filled) / len(rows))
        options = {"categorical": "x"}
    else:
        whole = all(cell % 1 == 0 for cell in filled)
        expected = Profile(blank_share, 0, min(filled), max(filled), {*filled} == {0, 1}, whole)
        options = {}
    assert typed(rows, **options)[0].profile == expected
    assert typed(cells, counts=counts, **options)[0].profile == expected


def test_a_table_in_chunks_has_the_schema_and_notices_that_it_has_in_memory(monkeypatch):
    rng, n = np.random.default_rng(0), 140_000  # more numbers than a survey keeps
    target = rng.random(n).round(2)
    target[70_000] = 98_765
    table = pa.table(
        {
            "Obs": np.arange(n),
            "many": pa.array(rng.random(n), mask=rng.random(n) < 0.1),
            "wait": rng.integers(100, size=n).astype("timedelta64[s]"),
            "grade": np.array(["low", "High ", "fair"])[rng.integers(3, size=n)],
            "rare": np.char.add("r", rng.zipf(2, n).astype(str)),
            "y": target,
        }
    )
    options = {"ordered": {"grade": LEVELS}, "max_depth": 1}
    held = gaintree.learn(table, **options)
    monkeypatch.setattr(opening, "BYTES_A_ROW", 10**12)
    streamed = gaintree.learn(duckdb.from_arrow(table), **options)
    assert (streamed.schema, streamed.notices) == (held.schema, held.notices)
    assert [column.name for column in held.schema.columns] == ["many", "wait", "grade", "rare"]
    assert any("row 70001 has 98765" in notice for notice in held.notices)


@pytest.mark.parametrize("name", ["RID", "Day", "Example", "Obs", "Obs. No."])
def test_a_first_column_that_counts_the_rows_is_an_identifier(name):
    counter, rest = {name: range(1, 15)}, {"x": list("ab" * 7)}
    table = table_of(counter | rest, list("AB" * 7))
    assert (table.identifier, table.row_names(np.array([13, 0]))) == (name, ["14", "1"])
    assert len(table_of(rest | counter, list("AB" * 7)).columns) == 2


@pytest.mark.parametrize(("name", "n"), [("Day", 365), ("age", 14), ("paid", 14)])
def test_other_counts_are_kept(name, n):
    assert len(table_of({name: range(1, n + 1), "x": [0] * n}, [0] * n).columns) == 2


def test_rows_keep_their_names_when_some_are_left_out_or_the_column_is_ignored():
    data = {"tags": [[]] * 6, "who": list("uvwxyz"), "x": [0] * 6, "y": [None, *"ababa"]}
    table = table_of(data, ignore=["tags", "who"])
    assert table.take(np.array([4, 0])).row_names(np.arange(2)) == ["z", "v"]
    assert table_of(data, ignore=["tags"], categorical=["who"]).row_names(np.arange(2)) is None


def test_floats_too_large_to_have_a_fraction_are_not_codes():
    assert typed([1.5e308, 1.7e308], algorithm="id3")[0].kind is Kind.NUMBER
    assert typed([1.5e308, 2.0], categorical=["x"])[0].categories == (2, 1.5e308)


def test_rows_left_out_for_a_blank_target_are_a_warning():
    with pytest.warns(GaintreeWarning, match="Left out 1 row"):
        gaintree.learn({"x": list("abc"), "y": ["A", "B", None]})


@pytest.mark.parametrize(
    ("last", "named"), [(99_999, True), (-99_999, True), (400, False), (150, False)]
)
def test_a_wild_target_is_named_by_its_row(last, named):
    table = table_of({"x": list("ab" * 50)}, [100, 150] * 49 + [100.5, last])
    assert [f"row 100 has {last}" in notice for notice in table.notices] == [True] * named


@pytest.mark.parametrize("scale", [1e-200, 0.001, 10, 10.001, 1e200])
def test_the_scale_of_the_weights_never_matters(scale):
    data, weights = {"x": list("abab"), "y": list("ABBA")}, np.array([500, 3000, 1200, 700])
    assert table_of(data, weights=np.full(4, scale)).weights is None
    scaled, plain = (table_of(data, weights=weights * each) for each in (scale, 1))
    np.testing.assert_allclose(scaled.weights, plain.weights, rtol=1e-14)
    assert scaled.counts is None


def test_a_long_columns_profile_counts_every_blank_and_rare_value():
    cells = ["a", "b"] * 5_000 + [None]
    assert typed(cells)[0].profile == Profile(1 / 10_001)
    assert typed([*cells, "c"])[0].profile == Profile(1 / 10_002, 1 / 10_002)


def test_numbers_with_signs_in_a_frame_get_a_notice_and_are_read_when_named():
    data = {"x": [f"${n:,.2f}" for n in range(980, 1010)] * 2, "y": list("ab" * 30)}
    assert "Name it in `numeric`" in table_of(data).notices[0]
    assert typed(data["x"], numeric=["x"])[1] == [*range(980, 1010)] * 2
