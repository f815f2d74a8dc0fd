"""Keeps a rate or a mean from ever going the wrong way with a column, in the whole tree.

A split on such a column puts a bound between each two neighbouring branches, midway between their
estimates, and nothing below may cross it. A node's estimate so depends only on the splits above it.
"""

import numpy as np

from gaintree.support.arrays import Floats
from gaintree.tree.counted import CountedTree


def made_monotone(tree: CountedTree, values: Floats) -> Floats:
    """Each node's value, moved no further than the tree's directions need."""
    if not tree.estimation.monotone:
        return values
    directions, held = dict(tree.estimation.monotone), values.copy()
    lows, highs = np.full(len(tree), -np.inf), np.full(len(tree), np.inf)
    for above, level in zip(tree.levels, tree.levels[1:], strict=False):
        lows[level], highs[level] = lows[tree.parent[level]], highs[tree.parent[level]]
        for node in np.flatnonzero(np.isin(tree.splits.column[above], list(directions))):
            node += above.start
            rising = ordered_children(tree, node)[:: directions[tree.splits.column[node]]]
            weights = tree.counts.weighted.total[rising]
            fitted = _isotonic(values[rising], weights).clip(lows[node], highs[node])
            highs[rising[:-1]] = lows[rising[1:]] = fitted[:-1] / 2 + fitted[1:] / 2
        held[level] = values[level].clip(lows[level], highs[level])
    return held


def ordered_children(tree: CountedTree, node: int) -> list[int]:
    """A node's children from the lowest values up, without one that takes only blanks."""
    split, children = tree.splits[node], tree.children(node)
    assert split
    if not split.groups:
        return list(children[: len(split.cuts) + 1])
    listed = zip(split.groups, children, strict=True)
    return [child for _, child in sorted(pair for pair in listed if pair[0])]


def _isotonic(values: Floats, weights: Floats) -> Floats:
    """The nearest values that never fall, by pooling adjacent violators."""
    pools: list[tuple[float, float, int]] = []
    for value, weight in zip(values.tolist(), weights.tolist(), strict=True):
        size = 1
        while pools and pools[-1][0] > value:
            before, more, others = pools.pop()
            weight, size = weight + more, size + others
            value += (before - value) * (more / weight if weight else 0.5)
        pools.append((value, weight, size))
    return np.repeat([pool[0] for pool in pools], [pool[2] for pool in pools])
