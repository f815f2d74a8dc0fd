"""What is particular to Spark."""

import datetime as dt
from decimal import Decimal

import export_engines
import numpy as np
import pyarrow as pa
import pytest
from formula_trees import MOMENTS, model_on
from large_tables import assert_same, mixed, spark_frame
from random_trees import random_model, random_rows
from written_cells import CASES, TEXT_CASES

import gaintree
from gaintree import GaintreeError
from gaintree.sources import opening


def spark_module():
    return pytest.importorskip("gaintree.sources.large.spark")


def cached(spark):
    return spark.sparkContext._jsc.getPersistentRDDs().size()


@pytest.fixture
def collected(spark, monkeypatch):
    """The columns and the number of rows of whatever reaches the driver."""
    frames, kind = [], type(spark.range(0))
    collect = kind.collect

    def recorded(frame):
        rows = collect(frame)
        frames.append((frame.columns, len(rows)))
        return rows

    monkeypatch.setattr(kind, "collect", recorded)
    for way in ("toArrow", "toPandas", "toLocalIterator"):
        monkeypatch.setattr(kind, way, None, raising=False)
    return frames


def test_many_partitions_of_which_most_are_empty(spark, collected, monkeypatch):
    monkeypatch.setattr(type(spark.sparkContext), "defaultParallelism", 6)
    table = mixed()
    frame = spark_frame(spark, table).repartition(9, "member").cache()
    frame.count()
    assert_same(gaintree.learn(frame, max_depth=1), gaintree.learn(table, max_depth=1))
    assert max(rows for _, rows in collected) == 1, "the executors merge the results"
    assert cached(spark) == 1, "the user's own cache stays"
    frame.unpersist(blocking=True)


def test_a_task_that_runs_twice_is_counted_once(spark, monkeypatch, tmp_path):
    from pyspark import TaskContext

    kind, table = type(spark.range(0)), mixed()
    map_in_arrow = kind.mapInArrow

    def failing_once(frame, function, schema):
        def flaky(batches):
            yield from function(batches)
            task = TaskContext.get()
            if task.attemptNumber() == 0 and task.partitionId() == 0:
                (tmp_path / str(task.stageId())).touch()
                raise OSError("an executor was lost")

        return map_in_arrow(frame, flaky, schema)

    monkeypatch.setattr(kind, "mapInArrow", failing_once)
    model = gaintree.learn(spark_frame(spark, table).repartition(2), max_depth=1)
    assert_same(model, gaintree.learn(table, max_depth=1))
    assert len(list(tmp_path.iterdir())) >= 5


def test_blanks_and_text_that_spells_numbers_or_dates(spark):
    def rain(rng, score):
        return np.where(rng.random(len(score)) < 0.01, "T", score.round(1).astype(str))

    def when(rng, score):
        return (np.datetime64("2024-01-01") + rng.integers(20, size=len(score))).astype(str)

    table = mixed(rain=rain, when=when, age=lambda _, score: np.where(score > 2.2, -99, 30))
    frame, options = spark_frame(spark, table), {"blanks": ["T", -99], "max_depth": 2}
    model = gaintree.learn(frame.repartition(3), "y", **options)
    assert_same(model, gaintree.learn(table, "y", **options))
    assert {model.schema.columns[at].name for at in model.tree.used_columns} == {"rain", "age"}
    answers = [row.prediction for row in model.predict(frame).select("prediction").collect()]
    assert answers == model.predict(table).tolist()
    assert cached(spark) == 0


def test_nothing_stays_cached_after_an_error(spark):
    frame = spark_frame(spark, mixed(w=lambda _, score: -abs(score)))
    for options in ({"weights": "w"}, {"class_weight": {"none": 1}}):
        with pytest.raises(GaintreeError):
            gaintree.learn(frame, "y", **options)
        assert cached(spark) == 0


def test_a_small_frame_is_read_into_memory(spark, monkeypatch):
    monkeypatch.setattr(opening, "BYTES_A_ROW", 64)
    table = mixed(300)
    frame = spark_frame(spark, table)
    assert_same(gaintree.learn(frame, algorithm="c4.5"), gaintree.learn(table, algorithm="c4.5"))
    with pytest.raises(GaintreeError, match="no rows"):
        gaintree.learn(frame.limit(0))


def test_one_row_too_many_is_not_collected(spark):
    collected = spark_module().collected
    frame = spark.range(60, numPartitions=3).where("id % 2 = 0")
    assert len(collected(frame, 30)) == 30
    assert collected(frame, 29) is None


@pytest.mark.parametrize(
    ("target", "algorithm", "kind"),
    [
        ({}, "c4.5", "string"),
        ({"y": lambda _, score: score > 2}, "id3", "boolean"),
        ({"y": lambda _, score: score.astype(int)}, "compact", "bigint"),
        ({"y": lambda _, score: score}, "cart", "double"),
    ],
)
def test_predict_and_sql_agree_with_predict_in_memory(spark, target, algorithm, kind):
    model = gaintree.learn(mixed(200, **target), algorithm=algorithm, max_depth=3, ignore=["shop"])
    fresh = mixed(300, seed=1, row=lambda *_: np.arange(300))
    answered = model.predict(spark_frame(spark, fresh))
    assert answered.columns == [*fresh.column_names, "prediction"]
    assert answered.dtypes[-1][1] == kind
    found = answered.selectExpr("*", f"{model.to_sql('spark')} AS by_sql")
    found = spark_module().collected(found, 300).sort_by("row")
    assert found.select(fresh.column_names).equals(fresh)
    assert found["prediction"].to_pylist() == model.predict(fresh).tolist()
    assert found["by_sql"].to_pylist() == model.predict(fresh).tolist()


@pytest.mark.parametrize(
    "values",
    [
        pa.array([2**53, 2**53 + 1]),
        pa.array([dt.date(1600, 1, 2), dt.date(9999, 12, 31)]),
        pa.array([dt.datetime(1969, 1, 1), dt.datetime(9999, 12, 31)]),
        # The clocks of Berlin showed 02:30 at both.
        pa.array([dt.datetime(2020, 10, 25, hour, 30, tzinfo=dt.UTC) for hour in (0, 1)]),
        pa.array([dt.timedelta(0), dt.timedelta(microseconds=1)]),
        pa.array([Decimal("0.1"), Decimal("0.2")]),
        pa.array([False, True]),
    ],
    ids=lambda values: str(values.type),
)
def test_a_cell_beside_a_blank_reaches_the_tree_unchanged(spark, values):
    table = pa.table({"x": values.take([0, 1, None]), "y": ["a", "b", "c"]})
    codes = ["x"] if values.type == pa.int64() else []
    model = gaintree.learn(table, algorithm="cart", categorical=codes)
    spark.conf.set("spark.sql.session.timeZone", "Europe/Berlin")
    try:
        found = model.predict(spark_frame(spark, table)).select("prediction").collect()
    finally:
        spark.conf.set("spark.sql.session.timeZone", "UTC")
    assert [label for (label,) in found] == ["a", "b", "c"]


def test_predict_collects_nothing_and_overwrites_nothing(spark, collected):
    model = gaintree.learn(pa.table({"x": ["a", "b"], "y": [0, 1]}))
    frame = spark_frame(spark, pa.table({"Prediction": [5], "x": ["b"]}))
    answered = model.predict(frame)
    assert not collected
    assert answered.first().asDict() == {"Prediction": 5, "x": "b", "prediction_2": 1}
    with pytest.raises(GaintreeError, match="uses the column 'x'"):
        model.predict(frame.drop("x"))


@pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")
@pytest.mark.parametrize("output", ["prediction", "probability", "node"])
def test_spark_sql_gives_each_output_of_a_hostile_tree(spark, output):
    model = random_model(0, "any", hostile=True, n_splits=10, varied=True)
    rows = random_rows(0, model.schema, 80)
    expected = export_engines.from_library(model, rows, output)
    assert export_engines.on_spark(spark, model, rows, output) == expected


def test_segments_are_counted_on_the_executors(spark, collected):
    model, fresh = gaintree.learn(mixed(500), max_depth=2, positive="high"), mixed(seed=1)
    assert list(model.segments(spark_frame(spark, fresh))) == list(model.segments(fresh))
    assert max(rows for _, rows in collected) <= 4


def test_the_size_of_batches_is_left_as_it_was(spark):
    context, key = spark.sparkContext, "spark.sql.execution.arrow.max{}PerBatch".format
    context.setLocalProperty(key("Records"), "77")
    try:
        gaintree.learn(spark_frame(spark, mixed()), max_depth=1)
        assert [context.getLocalProperty(key(unit)) for unit in ("Records", "Bytes")] == [
            "77",
            None,
        ]
    finally:
        context.setLocalProperty(key("Records"), None)


@pytest.mark.parametrize("name", [*TEXT_CASES, "Berlin"])
def test_spark_sql_reads_units_clocks_and_zones(spark, name):
    case = CASES[name]
    texts = case.valid[1:]
    cells = map(dt.datetime.fromisoformat, texts) if name == "Berlin" else texts
    rows, expected = [{"x": cell} for cell in cells], list(map(case.answer, texts))
    assert export_engines.on_spark(spark, case.model, rows) == expected
    answered = case.model.predict(spark_frame(spark, pa.Table.from_pylist(rows)))
    assert [row.prediction for row in answered.collect()] == expected


def test_formulas_are_worked_out_on_the_executors_and_in_spark_sql(spark):
    rows = [
        {"at": at, "a": step % 4, "b": step % 3}
        for step, at in enumerate(MOMENTS[:6] + MOMENTS[7:])
    ]
    model = model_on(
        "a / b + hour(at) + weekday(at) + day(at) + month(at) + year(at)", range(1_950, 2_100, 3)
    )
    expected = export_engines.from_library(model, rows, "node")
    assert export_engines.on_spark(spark, model, rows, "node") == expected
    answered = model.apply(spark_frame(spark, pa.Table.from_pylist(rows)))
    assert [row.node for row in answered.collect()] == expected
