"""The time of `evaluate`, `sizes` and `segments`, each beside what a user would otherwise type."""

from functools import partial

import pandas as pd
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier

import gaintree
from benchmarks.support import THREADS, in_turns, print_ratios, workload

LEAVES = 16


def by_pandas(tree, columns, labels):
    return pd.Series(labels).groupby(tree.apply(columns)).agg(["size", "mean"])


def measure(large=200_000):
    for rows, runs in ((1_000, 9), (large // 10, 1)):
        data = workload("numeric", rows)
        yield (
            f"`evaluate`, {rows:,} numeric rows, against `cross_val_score`",
            *in_turns(
                partial(gaintree.evaluate, *data, threads=THREADS),
                partial(cross_val_score, DecisionTreeClassifier(), *data, cv=10),
                runs=runs,
            ),
        )
    for rows, algorithm, runs in ((1_000, "auto", 5), (1_000, "cart", 5), (large, "auto", 1)):
        data, options = workload("mixed", rows), {"algorithm": algorithm, "threads": THREADS}
        jobs = (partial(job, *data, **options) for job in (gaintree.sizes, gaintree.evaluate))
        name = f"`sizes` of `{algorithm}`, {rows:,} mixed rows, against one `evaluate`"
        yield name, *in_turns(*jobs, runs=runs)
    training = workload("numeric", 10_000, seed=1)
    model = gaintree.learn(*training, max_leaves=LEAVES)
    peer = DecisionTreeClassifier(max_leaf_nodes=LEAVES).fit(*training)
    for rows in (1_000, 5 * large):
        data = workload("numeric", rows)
        yield (
            f"`segments` on {rows:,} new rows, against scikit-learn's `apply` and a `groupby`",
            *in_turns(
                partial(model.segments, *data, threads=THREADS), partial(by_pandas, peer, *data)
            ),
        )


def main():
    print_ratios(measure())
