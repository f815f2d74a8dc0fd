"""A table of skewed amounts, and the rows behind each percentile of its tree."""

import numpy as np
import pandas as pd

import gaintree

LEVELS = [0.1, 0.5, 0.9]


def claims(n=1500, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"area": rng.choice(list("abcde"), n), "age": rng.integers(18, 80, n).astype(float)}
    )
    level = table["area"].map(dict(zip("abcde", range(5), strict=True))) + 2 * (table["age"] < 30)
    table["amount"] = np.exp(level + rng.normal(0, 0.6, n)).round(seed % 2 * 6)  # with ties, or not
    table.loc[rng.random(n) < 0.05, "age"] = np.nan
    return table.assign(weight=rng.lognormal(0, 1, n), copies=rng.integers(1, 4, n))


def learn(table, **options):
    unused = [name for name in ("weight", "copies") if name not in options.values()]
    return gaintree.learn(table, "amount", task="regression", ignore=unused, **options)


def nodes_with_rows(model, table):
    """Each node's percentiles, with the rows that reach it."""
    tree, ends = model.tree, model.apply(table)
    for node, percentiles in enumerate(tree.counts.distributions.percentiles):
        first = tree.numbers[node]
        rows = table[(ends >= first) & (ends < first + tree.subtree_sizes[node])]
        if len(rows):
            yield percentiles, rows


def rank_error(found, values, weights=None):
    """How far the worst of the percentiles is from its rank, as a share of the weight."""
    below = [np.average(values < each, weights=weights) for each in found]
    up_to = [np.average(values <= each, weights=weights) for each in found]
    assert not np.isnan(found).any()
    return max(np.max(np.subtract(below, LEVELS)), np.max(np.subtract(LEVELS, up_to)))
