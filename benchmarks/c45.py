"""Times `c4.5` as its table grows."""

from functools import partial

from sklearn.tree import DecisionTreeClassifier

import gaintree
from benchmarks.support import (
    THREADS,
    in_turns,
    print_ratios,
    workload,
)


def main(sizes=(10_000, 100_000)):
    results = []
    for rows in sizes:
        columns, labels = workload("numeric", rows)
        table = columns.round(4), labels
        ours = partial(gaintree.learn, *table, algorithm="c4.5", threads=THREADS)
        peer = partial(DecisionTreeClassifier(criterion="entropy").fit, *table)
        results.append((f"`c4.5`, {rows:,} rows; scikit-learn", *in_turns(ours, peer, runs=3)))
    print_ratios(results)
