"""Streaming on the mixed workload, at depth 8. It needs 7 GB for temporary files."""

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
    print_row,
    resident_bytes,
    timed,
    workload,
)

ROWS, PARTS = 5_000_000, 10
STREAMED, WHOLE = "1GB", "1TB"


def write_tables(folder):
    """Each seed has effects of its own, so the fresh rows are cut from the same table."""

    def table(size, seed):
        columns, labels = workload("mixed", size, seed)
        return columns.assign(y=labels)

    first = table(ROWS + ROWS // 5, 0)
    first[:ROWS].to_parquet(folder / "train.parquet")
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
    # Here, or each measured process would load scikit-learn, and count it in its peak.
    from benchmarks.races import Rows, skill_of

    fresh = pd.read_parquet(folder / "fresh.parquet")
    print_header("table", "time", "peak memory", "leaves", "skill")
    for name, file, memory_limit in [
        ("5M rows of CSV, read whole", "train.csv", WHOLE),
        ("5M rows of CSV, streamed", "train.csv", STREAMED),
        ("5M rows of Parquet, read whole", "train.parquet", WHOLE),
        ("5M rows of Parquet, streamed", "train.parquet", STREAMED),
        ("50M rows of Parquet, streamed", "parts", STREAMED),
    ]:
        seconds, model, peak = in_new_process(timed_learn, folder / file, memory_limit)
        # The parts are of other seeds than the fresh rows.
        skill = "" if file == "parts" else f"{skill_of(model, Rows(fresh, fresh.y)):.1f}"
        print_row(name, duration(seconds), f"{peak / 1e9:.2f} GB", model.n_leaves, skill)


def main():
    with tempfile.TemporaryDirectory() as folder:
        in_new_process(write_tables, Path(folder))
        streaming(Path(folder))
