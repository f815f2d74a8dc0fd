"""Time and added memory as a table grows, and on the shapes that break histogram learners."""

import ctypes
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import gaintree
from benchmarks.support import (
    DEPTH,
    THREADS,
    duration,
    in_new_process,
    in_turns,
    print_header,
    print_row,
    resident_bytes,
    timed,
    workload,
)


def numeric(rows=1_000_000, times_as_wide=1):
    columns, labels = workload("numeric", rows)
    more = [workload("numeric", rows, seed)[0] for seed in range(1, times_as_wide)]
    return pd.concat([columns, *more], axis=1, ignore_index=True), labels


def wide():
    cells = np.random.default_rng(0).normal(size=(100, 20_000))
    return pd.DataFrame(cells), cells[:, 0] + cells[:, 1] > 0


def many_classes():
    columns, _ = workload("numeric", 200_000)
    return columns, pd.qcut(columns.x0 + columns.x1 / 100, 1000, labels=False)


def many_categories():
    columns, labels = workload("mixed")
    codes = np.random.default_rng(0).integers(50_000, size=len(labels))
    shops = pd.Categorical.from_codes(codes, [f"shop {code}" for code in range(50_000)])
    return columns.assign(shop=shops), labels ^ (codes % 5 == 0)


def thousands_of_classes():
    random = np.random.default_rng(0)
    return pd.DataFrame(random.normal(size=(20_000, 8))), random.permutation(20_000) % 9000


def too_deep():
    """Labels that alternate, so that each split peels off one row."""
    with suppress(gaintree.GaintreeError):
        gaintree.learn({"x": np.arange(12_000) + 0.5, "y": np.arange(12_000) % 2}, algorithm="id3")
        raise AssertionError("it is past the limit on depth")


LIMITED = {"max_depth": DEPTH}
GROWTH = {
    "1M rows, 20 columns": numeric,
    "10M rows, 20 columns": partial(numeric, rows=10_000_000),
    "1M rows, 200 columns": partial(numeric, times_as_wide=10),
}
HARD = {
    "100 rows, 20,000 columns": (wide, {}),
    "200,000 rows, 1,000 classes": (many_classes, {}),
    **{
        f"20,000 rows, 9,000 classes, `{name}`": (thousands_of_classes, {"algorithm": name})
        for name in ("compact", "id3", "c4.5", "cart")
    },
    "1M rows, a column of 50,000 categories": (many_categories, {}),
    "1M noisy rows, default, no limit": (numeric, {}),
    "1M noisy rows, `id3`, no limit": (numeric, {"algorithm": "id3"}),
    "1M noisy rows, `cart`, no limit": (numeric, {"algorithm": "cart"}),
}


def fitted(make, options, runs):
    """Seconds, the peak of memory added, the frame's size and the leaves."""
    columns, labels = make()
    learn = partial(gaintree.learn, task="classification", threads=THREADS, **options)
    learn(columns[:50], labels[:50])  # so that imports are not counted
    ctypes.CDLL(None).malloc_trim(0)  # nor is freed memory there to be used unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = resident_bytes("VmRSS")
    seconds, model = timed(partial(learn, columns, labels))
    added = resident_bytes("VmHWM") - before
    if runs > 1:
        (seconds,) = in_turns(partial(learn, columns, labels), runs=runs)
    return seconds, added, columns.memory_usage().sum(), model.n_leaves


def main():
    print_header("default fit, depth 8", "time", "times", "memory added", "times", "of the frame")
    first = None
    for name, make in GROWTH.items():
        seconds, added, size, _ = in_new_process(fitted, make, LIMITED, 5)
        first = first or (seconds, added)
        time = duration(seconds), f"{seconds / first[0]:.1f}"
        memory = f"{added / 1e6:.0f} MB", f"{added / first[1]:.1f}", f"{added / size:.2f}"
        print_row(name, *time, *memory)
    print_header("shape", "time", "memory added", "frame", "leaves")
    for name, (make, options) in HARD.items():
        seconds, *sizes, leaves = in_new_process(fitted, make, options, 1)
        megabytes = (f"{size / 1e6:.0f} MB" for size in sizes)
        print_row(name, duration(seconds), *megabytes, f"{leaves:,}")
    print_row("refusing a tree past the limit on depth", duration(timed(too_deep)[0]), "", "", "")
