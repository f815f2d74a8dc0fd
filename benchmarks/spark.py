"""Spark on two cores, against MLlib: the mixed workload, cached, at depth 8."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import gaintree
from benchmarks.support import DEPTH, in_new_process, print_ratios, timed, workload

ROWS, FRESH_ROWS = 3_000_000, 200_000


def write_tables(folder):
    columns, labels = workload("mixed", ROWS + FRESH_ROWS)
    table = columns.assign(y=labels)
    table[:ROWS].to_parquet(folder / "train.parquet", row_group_size=ROWS // 6)
    table[ROWS:].to_parquet(folder / "fresh.parquet")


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


def compare(folder):
    """The first fit of a session also starts Python's workers and warms up Java for the others."""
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
        frame = session.read.parquet(str(folder / "train.parquet")).cache()
        frame.count()
        fits = [partial(learn, frame) for learn in (with_gaintree, with_mllib)]
        first = [timed(fit)[0] for fit in fits]
        second, predictors = zip(*map(timed, fits), strict=True)
        fresh = session.read.parquet(str(folder / "fresh.parquet"))
        right = [each(fresh).where("y = prediction").count() / FRESH_ROWS for each in predictors]
    name = "3M cached rows, against MLlib: {:.2%} right against {:.2%}".format(*right)
    print_ratios([(name, *first), ("the same again, in that session", *second)])


def main():
    with tempfile.TemporaryDirectory() as folder:
        in_new_process(write_tables, Path(folder))
        compare(Path(folder))
