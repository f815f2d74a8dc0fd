"""Times learning from a file and predicting one, beside what a user would otherwise type."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import gaintree
from benchmarks.support import DEPTH, THREADS, in_turns, print_ratios, workload
from gaintree.options import FileOptions
from gaintree.read.files import open_file

ROWS = 500_000
SCRIPT = """
import sys, duckdb
sql, data, output = sys.argv[1:]
duckdb.sql("SET threads = {threads}")
duckdb.sql(f"COPY (SELECT *, {{open(sql).read()}} AS prediction FROM '{{data}}') TO '{{output}}'")
"""


def connect():
    return duckdb.connect(config={"threads": THREADS})


def write(frame, path):
    connect().register("frame", frame).execute(f"COPY frame TO '{path}'")
    return path


def stump(data):
    return gaintree.learn(data, max_depth=1, threads=THREADS)


def stump_through(read, path):
    return stump(read(path))


def read_json(path):
    return connect().execute(f"FROM read_json('{path}')").df()


def read_and_type(path):
    frame = open_file(path, FileOptions())
    return [frame.read(name) for name in frame.names]


def read_into_numpy(path):
    return connect().execute(f"FROM '{path}'").fetchnumpy()


def command(*arguments):
    arguments = [sys.executable, *map(str, arguments)]
    return partial(subprocess.run, arguments, check=True, capture_output=True)


def measure(folder, rows=ROWS):
    columns, labels = workload("mixed", rows)
    mixed = columns.round(4).assign(y=labels)
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 899)).round(4)).add_prefix("x")
    files = {suffix: write(mixed, folder / f"mixed.{suffix}") for suffix in ("csv", "parquet")}
    for name, path, read in [
        ("a CSV of 500 x 900", write(wide.assign(y=wide.x0 > 0), folder / "w.csv"), pd.read_csv),
        ("the usual CSV", files["csv"], pd.read_csv),
        ("JSON Lines", write(mixed[: rows * 2 // 5], folder / "mixed.jsonl"), read_json),
    ]:
        seconds = in_turns(partial(stump, path), partial(stump_through, read, path))
        yield f"a stump from {name}, against {read.__name__}", *seconds
    for suffix, path in files.items():
        seconds = in_turns(partial(read_and_type, path), partial(read_into_numpy, path), runs=3)
        yield f"reading and typing {suffix}, against DuckDB into NumPy", *seconds

    model, saved, sql = gaintree.learn(mixed, max_depth=DEPTH), folder / "m.json", folder / "m.sql"
    model.save(saved)
    sql.write_text(model.to_sql("duckdb"))
    output = folder / "answers.csv"

    def predict(path, *options):
        options = "-o", output, "--threads", THREADS, *options
        return command("-m", "gaintree", "predict", saved, path, *options)

    for suffix, path in files.items():
        script = command("-c", SCRIPT.format(threads=THREADS), sql, path, output)
        yield f"predict from {suffix}, against a DuckDB script", *in_turns(predict(path), script)
    seconds = in_turns(predict(files["csv"], "--explain"), predict(files["csv"]))
    yield "predict --explain, against plain predict", *seconds


def main():
    with tempfile.TemporaryDirectory() as folder:
        print_ratios(measure(Path(folder)))
