"""The fits that people make, beside one LightGBM tree of as many leaves, and scikit-learn's."""

import statistics
from functools import partial

import lightgbm
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import gaintree
from benchmarks.accuracy import TESTED_FOLDS, large_tables
from benchmarks.peers import encoded
from benchmarks.speed import KINDS
from benchmarks.support import THREADS, duration, in_turns, print_header, print_row, workload

FITS = {
    "the default": {},
    "`max_leaves=16`": {"max_leaves": 16},
    "`max_depth=4`": {"max_depth": 4},
    "`max_depth=6`": {"max_depth": 6},
    "`max_depth=8`": {"max_depth": 8},
    "`max_depth=8, prune=False`": {"max_depth": 8, "prune": False},
}
RUNS = 3


def beside_lightgbm(columns, labels, options):
    """Our time, and how many times as fast that is."""
    ours = partial(gaintree.learn, columns, labels, threads=THREADS, **options)
    n_leaves = ours().n_leaves
    settings = {
        "objective": "binary",
        "num_leaves": n_leaves,
        "num_threads": THREADS,
        "verbose": -1,
    }
    own, theirs = in_turns(
        ours, lambda: lightgbm.train(settings, lightgbm.Dataset(columns, labels), 1), runs=RUNS
    )
    return f"{theirs / own:.1f} ({duration(own)}, {n_leaves} leaves)"


def beside_scikit_learn(frame, task):
    """How many times as fast the default is as scikit-learn's untuned tree, with its encoding."""
    rows = frame[frame.fold >= TESTED_FOLDS]
    columns, target = rows.drop(columns=["target", "fold"]), rows.target
    tree = DecisionTreeRegressor() if task == "regression" else DecisionTreeClassifier()
    own, theirs = in_turns(
        partial(gaintree.learn, columns, target, task=task, threads=THREADS),
        partial(encoded(columns, tree).fit, columns, target),
        runs=RUNS,
    )
    return theirs / own


def main():
    tables = [workload(kind) for kind in KINDS]
    print_header("times as fast as LightGBM, on a million rows", *KINDS)
    for name, options in FITS.items():
        print_row(name, *(beside_lightgbm(*table, options) for table in tables))
    ratios = [beside_scikit_learn(*table) for table in large_tables().values()]
    mean = statistics.geometric_mean(ratios)
    print(
        f"\nOn the {len(ratios)} large tables, the default is {mean:.2f} times as fast as "
        "scikit-learn's untuned tree, as a geometric mean."
    )
