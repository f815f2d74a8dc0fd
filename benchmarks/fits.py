"""The fits that people make, beside one LightGBM tree of as many leaves, and scikit-learn's."""

from functools import partial

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import gaintree
from benchmarks.accuracy import large_tables
from benchmarks.peers import encoded, lightgbm_tree
from benchmarks.races import (
    FRESH_ROWS,
    divided,
    divided_by_fold,
    divided_workload,
    pooled,
    print_races,
    race,
)
from benchmarks.speed import KINDS, ROWS
from benchmarks.support import THREADS, in_turns, print_ratios, workload

FITS = {
    "the default": {},
    "`max_leaves=16`": {"max_leaves": 16},
    "`max_depth=4`": {"max_depth": 4},
    "`max_depth=6`": {"max_depth": 6},
    "`max_depth=8, prune=False`": {"max_depth": 8, "prune": False},
}

learn = partial(gaintree.learn, threads=THREADS)


def beside_lightgbm(name, training, fresh, options):
    """Our fit, and one LightGBM tree with as many leaves and the same limit on depth."""
    ours = partial(learn, **options)
    n_leaves = ours(*training).n_leaves
    peer = partial(lightgbm_tree, n_leaves=n_leaves, max_depth=options.get("max_depth", -1))
    return f"{name}, {n_leaves} leaves", race(ours, peer, training, fresh)


def beside_scikit_learn(frame, task):
    """The default, and scikit-learn's untuned tree with its encoding."""
    training, fresh = divided_by_fold(frame)
    tree = DecisionTreeRegressor() if task == "regression" else DecisionTreeClassifier()
    return race(partial(learn, task=task), encoded(training.columns, tree).fit, training, fresh)


def amounts(n_rows):
    """The numeric workload, with an amount that its label and its last column raise."""
    columns, labels = workload("numeric", n_rows)
    noise = np.random.default_rng(1).normal(size=n_rows)
    return columns, 2 * labels + columns.x19.to_numpy() + noise


def races():
    for kind in KINDS:
        tables = divided_workload(kind)
        for name, options in FITS.items():
            yield beside_lightgbm(f"{kind}: {name}", *tables, options)
    yield beside_lightgbm("a mean", *divided(*amounts(ROWS + FRESH_ROWS), ROWS), {})
    large = [beside_scikit_learn(*table) for table in large_tables().values()]
    yield f"the default on the {len(large)} large tables, against scikit-learn", pooled(large)


def comparisons():
    """`compare`, where the second group gains in one segment, beside a tree of the same means."""
    columns, target = amounts(ROWS)
    draws = np.random.default_rng(2).random(ROWS)
    chances = {"drawn by lot": 0.5, "that differ": 1 / (1 + np.exp(-columns.x3.to_numpy()))}
    for name, chance in chances.items():
        group = (draws < chance).astype(int)
        table = columns.assign(group=group, y=target + 0.2 * group * (columns.x4 > 0.5))
        fits = (partial(learn, table, "y", **own) for own in ({"compare": "group"}, {}))
        yield f"`compare`, of groups {name}, against a tree of means", *in_turns(*fits, runs=3)


def main():
    print_races(races())
    print_ratios(comparisons())
