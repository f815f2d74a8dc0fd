"""Tables for the tests of streaming and Spark, and what it means for two models to be the same."""

import atexit
import tempfile
import uuid

import numpy as np
import pyarrow as pa
import pyarrow.parquet
from numpy.testing import assert_allclose, assert_array_equal

from gaintree.cells.frame import Frame
from gaintree.learners.algorithms import ALGORITHMS
from gaintree.options import FileOptions, TableOptions
from gaintree.sources.large.table import Resources
from gaintree.sources.memory import MemorySource
from gaintree.sources.opening import open_data
from gaintree.support.progress import Progress
from gaintree.support.workers import Workers
from gaintree.table.training import training_table

NO_LIMIT = "1000000TB"
SPARK_FILES = tempfile.TemporaryDirectory()
atexit.register(SPARK_FILES.cleanup)


def mixed(rows=3000, seed=0, **more):
    """Every kind of column, with blanks, and none with over 255 numbers. The target is `y`."""
    rng = np.random.default_rng(seed)
    colour, size = rng.integers(5, size=rows), rng.integers(200, size=rows)
    shop, day = rng.integers(300, size=rows), rng.integers(90, size=rows)
    score = np.sin(colour) + size / 100 + (shop % 3 == 0) + day / 90 + rng.normal(0, 0.3, rows)

    def holed(values):
        return pa.array(values, mask=rng.random(rows) < 0.05)

    columns = {
        "colour": holed(np.array(["red", "a,b", "kid's", "绿", "NA"])[colour]),
        "size": holed(size / 4),
        "shop": holed(np.char.add("s", shop.astype(str))),
        "day": holed(np.datetime64("2024-01-01") + day.astype("timedelta64[D]")),
        "a.`b": holed(rng.integers(3, size=rows)),
        "member": holed(rng.random(rows) < 0.5),
        "y": np.array(["low", "mid", "high"])[np.digitize(score, [1.5, 2.2])],
    }
    for name, make in more.items():
        columns[name] = make(rng, score)
    return pa.table(columns)


def spark_frame(spark, table):
    """An Arrow table on Spark. It goes through Parquet, since Spark 3.5 takes no Arrow table."""
    columns, reading = {}, []
    for at, column in enumerate(table.columns):
        is_duration = pa.types.is_duration(column.type)
        columns[f"c{at}"] = column.cast(pa.duration("us")).cast("int64") if is_duration else column
        reading.append(f"c{at} * INTERVAL '0.000001' SECOND" if is_duration else f"c{at}")
    path = f"{SPARK_FILES.name}/{uuid.uuid4()}.parquet"
    pyarrow.parquet.write_table(pa.table(columns), path, coerce_timestamps="us")
    return spark.read.parquet(path).selectExpr(*reading).toDF(*table.column_names)


def assert_same(model, expected):
    assert (model.schema, model.algorithm) == (expected.schema, expected.algorithm)
    assert list(map(type, model.classes)) == list(map(type, expected.classes))
    assert model.notices == expected.notices, (model.notices, expected.notices)
    for name, values in vars(expected.tree.splits).items():
        assert_array_equal(getattr(model.tree.splits, name), values, name)
    assert_allclose(
        model.tree.counts.weighted[:], expected.tree.counts.weighted[:], rtol=1e-6, atol=1e-6
    )
    assert_array_equal(model.tree.competitors.column, expected.tree.competitors.column)
    assert_array_equal(model.tree.competitors.threshold, expected.tree.competitors.threshold)
    assert_allclose(
        model.tree.competitors.gain, expected.tree.competitors.gain, rtol=1e-6, atol=1e-9
    )


def source_of(data, cleanup, **options):
    """The source that `learn` would make, whose target is `y`."""
    workers, roles = cleanup.enter_context(Workers(1)), TableOptions("y", **options)
    needs = ALGORITHMS["compact"].needs
    found = open_data(data, None, FileOptions(), None, cleanup)
    if isinstance(found, Frame):
        return MemorySource.of(training_table(found, roles, needs, workers), True, workers)
    resources = Resources(10**8, workers, cleanup.enter_context(Progress("")), cleanup)
    return found.prepared(roles, needs, False, 0, resources)
