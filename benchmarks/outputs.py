"""Times the text, rules and exports of a tree of 16,000 leaves."""

from functools import partial

from sklearn.tree import DecisionTreeClassifier, export_text

import gaintree
from benchmarks.support import THREADS, in_turns, print_ratios, workload

LEAVES = 16_000
FORMS = ("to_text", "to_rules", "to_dict", "to_sql", "to_python", "to_pmml")


def main(leaves=LEAVES, rows=200_000):
    table, labels = workload("numeric", rows)
    model = gaintree.learn(table, labels, algorithm="cart", max_leaves=leaves, threads=THREADS)
    peer = DecisionTreeClassifier(max_leaf_nodes=model.n_leaves).fit(table, labels)
    peers_text = partial(export_text, peer, max_depth=peer.get_depth(), show_weights=True)
    theirs, *ours = in_turns(peers_text, *(getattr(model, form) for form in FORMS), runs=3)
    size = f"{model.n_leaves:,} leaves, against scikit-learn's `export_text`"
    print_ratios([(f"`{form}`, {size}", s, theirs) for form, s in zip(FORMS, ours, strict=True)])
