"""Times reading and typing a file, beside DuckDB's own read of it into NumPy arrays."""

import tempfile
from functools import partial
from pathlib import Path

import duckdb

from benchmarks.support import in_turns, print_ratios
from gaintree.options import FileOptions
from gaintree.read.files import open_file

ROWS = 1_000_000
NUMBER = "CASE WHEN random() > 0.05 THEN random() * 2000 - 1000 END"
WORD = "CASE WHEN random() > 0.05 THEN 'v' || (random() * 20)::INTEGER END"
FORMATS = {"CSV": "csv", "Parquet": "parquet", "JSON Lines": "jsonl"}


def ours(path):
    frame = open_file(path, FileOptions())
    return [frame.read(name) for name in frame.names]


def peer(path):
    return duckdb.connect().execute(f"FROM '{path}'").fetchnumpy()


def measure():
    columns = ", ".join(f"{NUMBER} AS x{at}, {WORD} AS c{at}" for at in range(10))
    connection = duckdb.connect()
    connection.execute(f"CREATE TABLE mixed AS SELECT {columns} FROM range({ROWS})")
    for name, suffix in FORMATS.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"mixed.{suffix}")
            connection.execute(f"COPY mixed TO '{path}'")
            seconds = in_turns(partial(ours, path), partial(peer, path), runs=3)
        yield f"reading {name}, against DuckDB", *seconds


def main():
    print_ratios(measure())
