"""The subtrees at which the size slider stops, each with the rows that end at its nodes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaintree.predict.counting import NewRows
from gaintree.predict.scores import Scores
from gaintree.predict.scoring import score_nodes
from gaintree.render.wording import Wording, wording_of
from gaintree.support.arrays import Ints
from gaintree.tree.tree import PrunedTree, Tree

MOST_PRUNED_LEAVES = 1024
EVERY_SIZE_UP_TO, GROWTH = 50, 1.25  # and then each stop is this many times the last


@dataclass(frozen=True, eq=False)
class Subtree:
    """A pruned subtree, with any test rows counted down it."""

    tree: Tree
    origins: Ints  # each node's index in the whole tree
    new: NewRows | None

    @cached_property
    def words(self) -> Wording:
        return wording_of(self.tree)

    @cached_property
    def scores(self) -> dict[str, Scores]:
        """The scores on the `training` rows, and then on the `test` rows if they have labels."""
        tree, new = self.tree, self.new
        scores = {"training": score_nodes(tree, tree.ending_counts)}
        if new and new.labelled and new.labelled.rows.total.any():
            scores["test"] = score_nodes(tree, new.labelled, new.blends)
        return scores

    @property
    def tested(self) -> bool:
        return "test" in self.scores


def subtrees_of(
    tree: Tree, best_subtree: Callable[[int], PrunedTree], new: NewRows | None
) -> list[Subtree]:
    """The subtree at each stop of the slider, from one leaf to the whole tree.

    `best_subtree` gives the best pruned subtree of up to so many leaves.
    """
    found: dict[int, Subtree] = {}
    for size in _sizes(tree.n_leaves):
        pruned = best_subtree(size)
        if pruned.tree.n_leaves not in found:
            pooled = new and new.pooled(pruned.new_nodes, len(pruned.origins))
            found[pruned.tree.n_leaves] = Subtree(pruned.tree, pruned.origins, pooled)
    return [*found.values(), Subtree(tree, np.arange(len(tree)), new)]


def _sizes(n_leaves: int) -> Iterator[int]:
    size = 1
    while size < min(n_leaves, MOST_PRUNED_LEAVES):
        yield size
        size = size + 1 if size < EVERY_SIZE_UP_TO else round(size * GROWTH / 10) * 10
