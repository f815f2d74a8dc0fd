"""`gaintree predict` from Parquet to Parquet: the input's columns come back as they were."""

import datetime as dt
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal

import gaintree
from gaintree.cli import parquet_types, run
from gaintree.read.files import parquet

GRADES = ["low", "unused", "mid", "high"]
MOMENTS = pd.to_datetime(["2024-03-31 00:30", None, "2024-07-01 23:30"]).as_unit("us")


@pytest.fixture(params=[3, 1], ids=["one batch", "three batches"])
def predicted(request, tmp_path, monkeypatch):
    """The output's path, for an input that a function writes."""
    rows = [{"size": 1.5, "kind": "small"}, {"size": 2000.5, "kind": "large"}]
    gaintree.learn(rows).save(model := tmp_path / "model.json")
    monkeypatch.setattr(parquet, "BATCH_CELLS", 1 if request.param == 1 else 1000)

    def predicted(write, *flags):
        write(source := tmp_path / "in.parquet")
        out = tmp_path / "out.parquet"
        assert run(["predict", *map(str, [model, source, "-o", out, *flags])]) == 0
        return out

    return predicted


@pytest.fixture
def without_pyarrow(monkeypatch):
    monkeypatch.setattr(parquet_types, "find_spec", lambda name: None)


def pandas_frame():
    return pd.DataFrame(
        {
            "size": [1.0, 3000.0, 2.0],
            "wait": pd.to_timedelta([1, None, 2**60 + 1], unit="ns"),
            "stay": pd.to_timedelta([5, 6, None], unit="s").as_unit("s"),
            "when": MOMENTS.tz_localize("Europe/Berlin"),
            "naive": MOMENTS,
            "month": pd.PeriodIndex(["2024-01", None, "1969-12"], freq="M"),
            "count": pd.array([2**60 + 1, None, 3], "Int64"),
            "band": pd.arrays.IntervalArray.from_breaks([0, 1, 2, 3]),
        }
    )


def test_pandas_gets_its_types_back(predicted):
    frame = pandas_frame()
    frame["grade"] = pd.Categorical(["high", None, "low"], GRADES, ordered=True)
    frame["city"] = pd.Categorical(["b", "a", "b"], ["c", "b", "a"])
    found = pd.read_parquet(predicted(frame.to_parquet, "--proba", "--node", "--explain"))
    pd.testing.assert_frame_equal(found[frame.columns], frame)
    assert found["prediction"].tolist() == ["small", "large", "small"]
    assert found["p(large)"].dtype == float


def test_without_pyarrow_only_the_levels_order_is_lost(predicted, without_pyarrow, capsys):
    frame = pandas_frame()
    grades = pd.Categorical(["high", "mid", "low"], GRADES, ordered=True)
    found = pd.read_parquet(predicted(frame.assign(grade=grades).to_parquet))
    pd.testing.assert_frame_equal(found[frame.columns], frame)
    assert found["grade"].tolist() == ["high", "mid", "low"]
    assert not found["grade"].cat.ordered  # as any other order would be a wrong one
    assert "the order of 'grade', install pyarrow" in capsys.readouterr().err


@pytest.mark.parametrize("has_pyarrow", [True, False])
def test_polars_gets_its_types_back(request, predicted, has_pyarrow):
    if not has_pyarrow:
        request.getfixturevalue("without_pyarrow")
    frame = pl.DataFrame(
        {
            "size": [1.0, 3000.0, 2.0],
            "wait": [dt.timedelta(days=-1, microseconds=1), None, dt.timedelta(0)],
            "when": pl.Series(MOMENTS).dt.replace_time_zone("Asia/Kolkata"),
            "grade": pl.Series(["high", None, "low"], dtype=pl.Enum(GRADES)),
            "city": pl.Series(["b", "a", None], dtype=pl.Categorical),
            "waits": [[dt.timedelta(1)], [], None],
            "pair": [{"a": 1, "b": "x"}, None, {"a": None, "b": "y"}],
            "price": [Decimal("1.10"), None, Decimal("2.00")],
            "clock": [dt.time(8, 30), None, dt.time(0)],
            "small": pl.Series([1, None, 3], dtype=pl.UInt8),
        }
    )
    found = pl.read_parquet(predicted(frame.write_parquet, "--proba", "--node"))
    assert_frame_equal(found.select(frame.columns), frame)
    assert found["prediction"].to_list() == ["small", "large", "small"]


def test_types_that_duckdb_widens_keep_their_values_for_any_reader(predicted):
    kinds = {
        "zoned": pa.timestamp("s", "America/New_York"),
        "zoned ms": pa.timestamp("ms", "+02:00"),
        "naive": pa.timestamp("ms"),
        "clock": pa.time32("s"),
        "day": pa.date32(),
    }
    numbers = {64: pa.array([1, None, 3]), 32: pa.array([1, None, 3], pa.int32())}
    table = pa.table(
        {
            "size": [1.0, 3000.0, 2.0],
            **{name: numbers[kind.bit_width].cast(kind) for name, kind in kinds.items()},
            "nothing": pa.nulls(3),
            "fixed": pa.array([b"ab", None, b"cd"], pa.binary(2)),
            "point": pa.array([[1.0, 2.0]] * 3, pa.list_(pa.float32(), 2)),
            "times": pa.array([[1], [], None], pa.list_(pa.timestamp("ms"))),
            "tags": pa.array([[("a", 1)], [], None], pa.map_(pa.string(), pa.int8())),
            "coded": pa.array([5, 7, 5]).dictionary_encode(),
        }
    )
    out = predicted(lambda path: pq.write_table(table, path))
    assert pq.read_table(out, columns=table.column_names).to_pylist() == table.to_pylist()
    assert pq.read_schema(out).field("zoned").type.tz == "America/New_York"
    expected = pl.read_parquet(out.with_name("in.parquet"))
    assert pl.read_parquet(out).select(expected.columns).rows() == expected.rows()


def test_a_folder_with_an_index_and_new_names(predicted):
    frame = pandas_frame()[["size", "wait"]].assign(year=[2023, 2024, 2024]).set_axis([7, 8, 20])
    out = predicted(
        lambda path: frame.to_parquet(path, partition_cols=["year"]), "--columns", "size,lag,y"
    )
    expected = frame.set_axis(["size", "lag", "y"], axis=1).reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_parquet(out)[expected.columns], expected)
    assert pl.read_parquet(out).columns == ["size", "lag", "y", "prediction"]
