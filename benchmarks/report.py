"""Times the report and the picture of a large tree, beside scikit-learn's drawing of its own."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier, export_graphviz

import gaintree
from benchmarks.support import in_turns, print_ratios


def main(rows=100_000):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 20)).round(4)
    y = x[:, 0] + x[:, 1] + rng.normal(scale=2, size=rows) > 0
    model = gaintree.learn(x, y, algorithm="cart", prune=False)
    peer = DecisionTreeClassifier(random_state=0).fit(x, y)
    *ours, theirs = in_turns(
        model.to_html, model.to_svg, lambda: export_graphviz(peer, filled=True), runs=3
    )
    against = f"for {model.n_leaves:,} leaves, against scikit-learn's `export_graphviz`"
    names = (f"`{name}` {against}" for name in ("to_html", "to_svg"))
    print_ratios([(name, seconds, theirs) for name, seconds in zip(names, ours, strict=True)])
