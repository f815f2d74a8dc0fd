"""Shrinks each node's estimate toward its parent's, by more where the node has fewer rows."""

from collections.abc import Callable

from gaintree.support.arrays import Floats
from gaintree.tree.counted import CountedTree

# The events in the prior of a rate, for each row of the tree's shrinkage.
PRIOR_EVENTS_PER_ROW = 1.5

# Takes a level of the tree, its nodes' own values, the steps from those to their parents' estimates
# and the prior's share of each estimate. Returns the moves to make.
Move = Callable[[slice, Floats, Floats, Floats], Floats]


def shrunk(tree: CountedTree, own: Floats, weights: Floats, move: Move) -> Floats:
    """Each node's m-estimate, with its parent's estimate for the prior.

    Args:
        own: The values of each node's own rows, as nodes × values. The result has this shape too.
        weights: The weight of each node's own rows.
    """
    if not (prior_weight := tree.estimation.shrinkage):
        return own[tree.answering_node]
    prior_shares = (prior_weight / (weights + prior_weight))[:, None]
    estimates = own.copy()
    for level in tree.levels[1:]:
        step = estimates[tree.parent[level]] - own[level]
        estimates[level] += move(level, own[level], step, prior_shares[level])
    return estimates[tree.answering_node]
