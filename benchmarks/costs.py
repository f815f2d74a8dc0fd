"""Held-out cost on the large two-class tables, at 16 leaves, beside scikit-learn.

Missing a class costs the inverse of its share of the training rows, scaled so that any single
answer costs about 100 for a hundred rows.
"""

import numpy as np
from sklearn.tree import DecisionTreeClassifier

import gaintree
from benchmarks.peers import encoded
from benchmarks.support import THREADS, print_header, print_row, public_tables

LEAVES = 16


def held_out_costs(frame):
    columns, labels, tested = frame.drop(columns=["target", "fold"]), frame.target, frame.fold < 3
    training, test = (columns[~tested], labels[~tested]), columns[tested]
    costs = (1 / labels[~tested].value_counts(normalize=True)).sort_index()

    def peer(**options):
        tree = DecisionTreeClassifier(max_leaf_nodes=LEAVES, random_state=0, **options)
        return encoded(columns, tree).fit(*training)

    ours = gaintree.learn(*training, costs=costs.to_dict(), max_leaves=LEAVES, threads=THREADS)
    answers = [
        ours.predict(test),
        peer(class_weight="balanced").predict(test),
        costs.index[(peer().predict_proba(test) * costs.to_numpy()).argmax(axis=1)],
    ]
    actual = labels[tested].to_numpy()
    return [100 * np.mean(costs[actual].to_numpy() * (each != actual)) for each in answers]


def main():
    print_header("table", "gaintree", "scikit-learn, class weights", "scikit-learn, cut-off")
    rows = []
    for name, frame in public_tables("large/classification").items():
        if frame.target.nunique() == 2:
            rows.append(held_out_costs(frame))
            print_row(f"`{name}`", *(f"{cost:.1f}" for cost in rows[-1]))
    print_row("mean", *(f"{cost:.2f}" for cost in np.mean(rows, axis=0)))
