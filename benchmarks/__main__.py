"""Runs the benchmarks that are named, or else all but the longest, and prints Markdown tables."""

import argparse
import importlib

from benchmarks.support import SHARED

USUAL = [
    "accuracy",
    "costs",
    "monotone",
    "fits",
    "speed",
    "small",
    "shapes",
    "startup",
    "files",
    "columns",
    "evaluation",
    "outputs",
    "report",
    "studio",
    "c45",
    "optimal",
]
KNOWN = [*USUAL, "events", "scale", "spark", "ablation"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(KNOWN))
    names = parser.parse_args().names or USUAL
    if unknown := set(names).difference(KNOWN):
        parser.error(f"There is no benchmark {min(unknown)!r}. Choose from {', '.join(KNOWN)}.")
    if not SHARED.is_dir():
        parser.error(f"The benchmarks need the reference tables in {SHARED}.")
    for name in names:
        importlib.import_module(f"benchmarks.{name}").main()
