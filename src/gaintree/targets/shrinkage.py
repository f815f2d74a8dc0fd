"""Pulls each node's estimate toward its parent's, by more where the node has less evidence."""

from collections.abc import Callable

from gaintree.support.arrays import Floats
from gaintree.tree.counted import CountedTree

PRIOR_A_ROW = 1.5  # the events that a node of a rate borrows for each row of the tree's shrinkage

# Takes a level of the tree, its nodes' own values, the steps from those to their parents' estimates
# and the share of each step that is due. Returns the moves to make.
Move = Callable[[slice, Floats, Floats, Floats], Floats]


def shrunk(tree: CountedTree, own: Floats, evidence: Floats, move: Move) -> Floats:
    """Each node's m-estimate, with its parent's for the prior. `own` has a row for each node."""
    if not (borrowed := tree.estimation.shrinkage):
        return own[tree.answering_node]
    pulls = (borrowed / (evidence + borrowed))[:, None]
    estimates = own.copy()
    for level in tree.levels[1:]:
        step = estimates[tree.parent[level]] - own[level]
        estimates[level] += move(level, own[level], step, pulls[level])
    return estimates[tree.answering_node]
