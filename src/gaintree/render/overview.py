"""A tree's text for a terminal or a notebook, where a large one is folded."""

import numpy as np

from gaintree.render.pictures.folding import strongest_splits
from gaintree.render.text.outline import to_text
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

MOST_UNFOLDED_LEAVES = 45
FOLDED_LINES = 60


def overview(schema: Schema, tree: Tree, how_to_see_all: str) -> str:
    """The whole text of a small tree, or a large one's strongest splits and how to see them all."""
    if tree.n_leaves <= MOST_UNFOLDED_LEAVES:
        return to_text(schema, tree)
    most_lines = max(FOLDED_LINES, 1 + int(tree.splits.n_branches[0]))
    unfolded = np.zeros(len(tree), bool)
    unfolded[strongest_splits(tree, most_lines, max_branches=len(tree))] = True
    text, n_shown = to_text(schema, tree, unfolded), tree.pruned(unfolded).n_leaves
    if n_shown == tree.n_leaves:
        return text
    return (
        f"{text}\n\nThe {tree.n_leaves:,} leaves are folded into the {n_shown:,} that tell most. "
        f"To see them all, {how_to_see_all}."
    )
