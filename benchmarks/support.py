"""What the benchmarks share: the reference tables, a clock, and a table of ratios."""

import multiprocessing
import runpy
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from pyarrow.parquet import read_table

SHARED = Path(__file__).resolve().parents[2] / "shared"
THREADS = 2
DEPTH = 8


def workload(kind, rows=1_000_000, seed=0):
    """The columns and labels of a generated table: "numeric", "categorical" or "mixed"."""
    return runpy.run_path(SHARED / "bench" / "workloads.py")["make"](kind, rows, seed)


def public_tables(task):
    """Each table's name, and its frame with `target` and `fold`, in alphabetical order."""
    paths = sorted((SHARED / "tables" / task).glob("*.parquet"))
    # Without pandas's own notes on the types, a blank is NaN, which scikit-learn needs.
    return {path.stem: read_table(path).to_pandas(ignore_metadata=True) for path in paths}


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def in_turns(*jobs, runs=5):
    """Each job's median seconds. They take turns, so a slow spell of the machine hits them all."""
    rounds = [[timed(job)[0] for job in jobs] for _ in range(runs)]
    return [statistics.median(seconds) for seconds in zip(*rounds, strict=True)]


def in_new_process(work, *arguments):
    """For measuring memory, so that the peak is this job's own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def resident_bytes(which):
    """`which` is "VmRSS" for now, or "VmHWM" for the peak. Only Linux has these."""
    (line,) = [each for each in Path("/proc/self/status").read_text().splitlines() if which in each]
    return int(line.split()[1]) * 1024


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names):
    print()
    print_row(*names)
    print("|---|" + "--:|" * (len(names) - 1))


def duration(seconds):
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{seconds / size:.3g} {unit}"


def print_ratios(results):
    """Each result is a name, our seconds and the peer's."""
    print_header("job", "gaintree", "peer", "times as fast")
    for name, ours, peer in results:
        print_row(name, duration(ours), duration(peer), f"{peer / ours:.2f}")
