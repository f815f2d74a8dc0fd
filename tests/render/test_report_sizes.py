"""Sizes in a report share their work. Each must still be that of the model pruned on its own."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import gaintree

KINDS = {
    "class": {},
    "amount": {},
    "count": {"exposure": "span"},
    "event": {"duration": "span"},
}


def steps(seed, kind, n_rows=3000):
    """A table with many levels on two columns, so that a split has many branches to join."""
    rng = np.random.default_rng(seed)
    x, z, group = rng.integers(0, 6, (3, n_rows))
    score = rng.normal(size=6)[group] + x * rng.uniform(0.3, 0.6) + (z % 3) * 0.6 - 2
    table = pd.DataFrame({"x": x, "z": z, "group": np.array(list("abcdef"))[group]})
    table["weight"] = rng.uniform(0.5, 2, n_rows)
    life = rng.exponential(np.exp(-score))
    if kind in ("count", "event"):
        table["span"] = np.ceil(10 * life.clip(max=2)) if kind == "event" else 1.0
    table["y"] = {
        "class": score + rng.logistic(size=n_rows) / 2 > 0,
        "amount": np.exp(score / 2 + rng.normal(size=n_rows) / 2),
        "count": rng.poisson(np.exp(score)),
        "event": life < 2,
    }[kind]
    return table


def view_in(model):
    return json.loads(re.search(r'id="data">(.*?)</script>', model.to_html())[1])["view"]


def assert_sizes_agree(model):
    """Returns the number of sizes that have joined branches."""
    view = view_in(model)
    for size in view["sizes"]:
        pruned = model.pruned(size["leaves"])
        segments = pruned.segments()
        for name in ("rows", "low", "high", "estimate"):
            expected = [getattr(segment, name) for segment in segments]
            assert size["figures"][name] == pytest.approx(expected, rel=1e-9)
        if not size["replaced"]:
            continue
        alone, numbers = view_in(pruned), pruned.tree.numbers.tolist()
        for node, segment in zip(size["segments"], segments, strict=True):
            if shown := size["replaced"].get(str(node)):
                own = alone["nodes"][numbers.index(segment.node)]
                assert [shown[key] for key in ("condition", "term")] == [
                    own["condition"],
                    own["term"],
                ]
                if shown["description"] != view["nodes"][node]["description"]:
                    figures = view["descriptions"][shown["description"]]["figures"]
                    own_figures = alone["descriptions"][own["description"]]["figures"]
                    assert figures == own_figures
    return sum(bool(size["replaced"]) for size in view["sizes"])


@pytest.mark.parametrize("kind", KINDS)
def test_each_size_has_the_figures_and_the_joined_leaves_of_the_pruned_model(kind):
    n_joined = 0
    for seed, weights in enumerate([{"ignore": ["weight"]}, {"weights": "weight"}]):
        model = gaintree.learn(steps(seed, kind), "y", max_leaves=12, **KINDS[kind], **weights)
        n_joined += assert_sizes_agree(model)
    assert n_joined > 2


@pytest.mark.parametrize("algorithm", ["cart", "c4.5", "id3"])
def test_so_has_a_tree_with_blanks_and_one_that_was_counted_on_fresh_rows(algorithm):
    table = steps(0, "class", 400).drop(columns="weight")
    table["x"] = table.x.where(table.index % 9 > 0)
    model = gaintree.learn(table, "y", algorithm=algorithm, max_depth=2, prune=False)
    assert model.n_leaves > 2
    assert_sizes_agree(model)
    assert_sizes_agree(model.refit(table.iloc[::2]))
