"""Each way to hold a large table, with the sizes at which it counts as large brought down."""

import os
import shutil
import sys

import duckdb
import pyarrow.csv
import pyarrow.parquet
import pytest
from large_tables import spark_frame

from gaintree.learners import algorithms
from gaintree.read.files import parquet
from gaintree.read.files import source as text_source
from gaintree.sources import opening
from gaintree.sources.large import batches

SOURCE_NAMES = ("source", "sources")
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def pytest_itemcollected(item):
    settings = getattr(item, "callspec", None)
    on_spark = settings and any("spark" in str(settings.params.get(name)) for name in SOURCE_NAMES)
    if on_spark or {"spark", "cluster"} & set(item.fixturenames):
        item.add_marker(pytest.mark.engine)


def spark_session(master):
    sql = pytest.importorskip("pyspark.sql")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "UTC",
        "spark.log.level": "OFF",
        # Tiny jobs are quicker without what speeds up long ones.
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.codegen.wholeStage": "false",
        "spark.driver.extraJavaOptions": QUICK_START,
        "spark.executor.extraJavaOptions": QUICK_START,
    }
    return sql.SparkSession.builder.master(master).config(map=settings).getOrCreate()


@pytest.fixture(scope="module")
def spark():
    session = spark_session("local[2,2]")  # two cores, and a task may fail once
    yield session
    session.stop()


@pytest.fixture
def cluster():
    session = spark_session("local-cluster[2,1,1024]")
    yield session
    session.stop()


@pytest.fixture(autouse=True)
def every_table_is_large(monkeypatch):
    """A table of a few thousand rows is streamed in several batches, and its nodes are counted."""
    monkeypatch.setattr(opening, "BYTES_A_ROW", 10**9)
    monkeypatch.setattr(algorithms, "FEW_ROWS", 100)
    monkeypatch.setattr(parquet, "BATCH_CELLS", 10_000)
    monkeypatch.setattr(text_source, "BLOCK_SIZE", 50_000)
    monkeypatch.setattr(batches, "BYTES_A_HELD_ROW", 10**9)


@pytest.fixture
def held_in(request, tmp_path):
    """Puts an Arrow table in a source."""

    def hold(source, table):
        path = tmp_path / source
        if source == "spark":
            return spark_frame(request.getfixturevalue("spark"), table).repartition(3)
        if source == "relation":
            return duckdb.from_arrow(table)
        if source == "folder":
            path.mkdir(exist_ok=True)
            for part, (start, size) in enumerate([(0, 7), (7, 0), (7, None)]):
                pyarrow.parquet.write_table(table.slice(start, size), path / f"{part}.parquet")
        else:
            (pyarrow.csv.write_csv if source == "csv" else pyarrow.parquet.write_table)(table, path)
        return path

    return hold
