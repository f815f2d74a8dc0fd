"""The subtrees at which the size slider stops, each with the rows that end at its nodes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaintree.predict.counting import NewRows
from gaintree.predict.figures import node_figures
from gaintree.predict.scores import Scores
from gaintree.predict.scoring import score_nodes
from gaintree.render.wording import Wording, wording_of
from gaintree.support.arrays import Floats, Ints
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


def segment_intervals(subtrees: Sequence[Subtree]) -> list[Floats | None]:
    """For each subtree, its segments' intervals as 2 × nodes; or None if some rows end at a split.

    A node's interval follows from the splits above it. So a subtree that only cuts a larger one
    short takes that one's, which saves much of the time of a report.
    """
    worked_out: list[tuple[Subtree, Floats]] = []

    def of_nodes(subtree: Subtree) -> Floats:
        for larger, intervals in worked_out:
            if (places := _places_in(larger, subtree)) is not None:
                return intervals[:, places]
        figures = node_figures(subtree.tree)
        worked_out.append((subtree, np.array([figures.low, figures.high])))
        return worked_out[-1][1]

    def of_segments(subtree: Subtree) -> Floats | None:
        tree = subtree.tree
        if tree.counts.unshared or tree.ending_counts.rows.total[~tree.is_leaf].any():
            return None
        return np.where(tree.is_leaf, of_nodes(subtree), np.nan)

    return [of_segments(subtree) for subtree in reversed(subtrees)][::-1]


def _places_in(larger: Subtree, subtree: Subtree) -> Ints | None:
    """The index in `larger` of each node of a subtree, if it has every one of that one's splits."""
    tree, places = subtree.tree, np.searchsorted(larger.origins, subtree.origins)
    places = places.clip(max=len(larger.origins) - 1)
    has_nodes = larger.origins[places] == subtree.origins
    has_splits = tree.is_leaf | (larger.tree.splits.n_branches[places] == tree.splits.n_branches)
    is_alike = larger.tree.searched == tree.searched and (has_nodes & has_splits).all()
    return places if is_alike else None


def _sizes(n_leaves: int) -> Iterator[int]:
    size = 1
    while size < min(n_leaves, MOST_PRUNED_LEAVES):
        yield size
        size = size + 1 if size < EVERY_SIZE_UP_TO else round(size * GROWTH / 10) * 10
