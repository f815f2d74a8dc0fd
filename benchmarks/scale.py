"""Streaming and Spark on the mixed workload, at depth 8. It needs 7 GB for temporary files."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import duckdb
import pandas as pd

import gaintree
from benchmarks.support import (
    DEPTH,
    duration,
    in_new_process,
    print_header,
    print_ratios,
    print_row,
    resident_bytes,
    timed,
    workload,
)

ROWS, PARTS = 5_000_000, 10
SPARK_ROWS = 3_000_000
STREAMED, WHOLE = "1GB", "1TB"


def write_tables(folder):
    """Each seed has effects of its own, so the fresh rows are cut from the same table."""

    def table(size, seed):
        columns, labels = workload("mixed", size, seed)
        return columns.assign(y=labels)

    first = table(ROWS + ROWS // 5, 0)
    first[:ROWS].to_parquet(folder / "train.parquet")
    first[:SPARK_ROWS].to_parquet(folder / "spark.parquet", row_group_size=SPARK_ROWS // 6)
    first[ROWS:].to_parquet(folder / "fresh.parquet")
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.read_parquet(str(folder / "train.parquet")).write_csv(str(folder / "train.csv"))
    (folder / "parts").mkdir()
    for seed in range(PARTS):
        table(ROWS, seed + 1).to_parquet(folder / "parts" / f"{seed}.parquet")


def timed_learn(path, memory_limit):
    learn = partial(gaintree.learn, path, "y", max_depth=DEPTH, memory_limit=memory_limit)
    return *timed(learn), resident_bytes("VmHWM")


def streaming(folder):
    fresh = pd.read_parquet(folder / "fresh.parquet")
    print_header("table", "time", "peak memory", "leaves", "accuracy on fresh rows")
    for name, file, memory_limit in [
        ("5M rows of CSV, read whole", "train.csv", WHOLE),
        ("5M rows of CSV, streamed", "train.csv", STREAMED),
        ("5M rows of Parquet, read whole", "train.parquet", WHOLE),
        ("5M rows of Parquet, streamed", "train.parquet", STREAMED),
        ("50M rows of Parquet, streamed", "parts", STREAMED),
    ]:
        seconds, model, peak = in_new_process(timed_learn, folder / file, memory_limit)
        right = "" if file == "parts" else f"{(model.predict(fresh) == fresh.y).mean():.2%}"
        print_row(name, duration(seconds), f"{peak / 1e9:.2f} GB", model.n_leaves, right)


def with_gaintree(frame):
    return gaintree.learn(frame, "y", max_depth=DEPTH).predict


def with_mllib(frame):
    """Blanks, which MLlib refuses, become a category of their own or a number below all others."""
    from pyspark.ml import Pipeline
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import StringIndexer, VectorAssembler

    texts = [name for name, kind in frame.dtypes if kind == "string"]
    numbers = [name for name, kind in frame.dtypes if kind == "double"]
    indexed = [f"{name}_index" for name in texts]
    stages = [
        StringIndexer(inputCols=texts, outputCols=indexed, handleInvalid="keep"),
        VectorAssembler(inputCols=numbers + indexed, outputCol="features"),
        DecisionTreeClassifier(labelCol="y", maxDepth=DEPTH, maxBins=255),
    ]
    pipeline = Pipeline(stages=stages).fit(frame.fillna(-1e9, numbers))
    return lambda rows: pipeline.transform(rows.fillna(-1e9, numbers))


def spark(folder):
    from pyspark.sql import SparkSession

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "6g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
    }
    with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
        frame = session.read.parquet(str(folder / "spark.parquet")).cache()
        frame.count()
        fresh = session.read.parquet(str(folder / "fresh.parquet"))
        seconds, right = [], []
        for learn in (with_gaintree, with_mllib):
            taken, predict = timed(partial(learn, frame))
            seconds.append(taken)
            right.append(predict(fresh).where("y = prediction").count() / fresh.count())
    name = "3M cached rows, against MLlib: {:.2%} right against {:.2%}".format(*right)
    print_ratios([(name, *seconds)])


def main():
    with tempfile.TemporaryDirectory() as folder:
        in_new_process(write_tables, Path(folder))
        streaming(Path(folder))
        spark(Path(folder))
