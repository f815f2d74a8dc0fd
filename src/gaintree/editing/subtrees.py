"""What becomes of a node's subtrees when its split is changed, and the warnings about that."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.fitting.best_subtrees import with_branches_merged
from gaintree.fitting.branches import SplitCounter
from gaintree.fitting.draft import draft_nodes, grafted, in_subtree, stump, subtree, tree_of_draft
from gaintree.predict.router import RoutedRows
from gaintree.support.arrays import Flags, Floats, Ints, sums
from gaintree.tree.conditions import joined, node_conditions, path_conditions
from gaintree.tree.evidence import Reason
from gaintree.tree.formatting import format_count, format_list
from gaintree.tree.schema import Schema
from gaintree.tree.split import Split
from gaintree.tree.tree import Tree

NEW = -1  # in place of a node of the old tree


class ChangedTree(NamedTuple):
    """A tree after a change, and which of its nodes it had before."""

    tree: Tree
    origins: Ints  # each node's index in the old tree, or NEW


def with_split(schema: Schema, counter: SplitCounter, made: Tree) -> ChangedTree:
    """The counter's tree, yet to be counted, with the stump `made` in place of its node's split."""
    tree, node, split = counter.tree, counter.node, made.splits[0]
    assert split
    heirs = _heirs(schema, counter, split)
    below = grafted(made, {1 + branch: subtree(tree, child) for branch, child in heirs.items()})
    moved = [np.flatnonzero(in_subtree(tree, child)) for child in heirs.values()]
    origins_below = np.concatenate([np.full(len(made), NEW), *moved])[below.origins]
    whole = grafted(tree, {node: below.tree})
    origins = np.concatenate([np.arange(len(tree)), origins_below])[whole.origins]
    return ChangedTree(whole.tree, origins)


def _heirs(schema: Schema, counter: SplitCounter, new: Split) -> dict[int, int]:
    """For each branch of a new split that takes over a subtree, the old child at its top.

    Where cuts only move, a subtree stays with its range. Otherwise it goes to the branch that has
    most of its rows. If two would go to one, that which brings more rows does.
    """
    tree, old = counter.tree, counter.tree.splits[counter.node]
    if old is None or old.column != new.column:
        return {}
    children = tree.children(counter.node)
    branches = np.flatnonzero(~tree.is_leaf[children])
    if not len(branches):
        return {}
    shared = _shared_rows(counter, old, new, branches)

    column = schema.columns[new.column]
    if (column.numeric or column.ordinal) and old.n_value_branches == new.n_value_branches:
        stayed = [
            branch
            for branch, rows in zip(branches.tolist(), shared, strict=True)
            if branch < new.n_branches and (rows[branch] or not rows.any())
        ]
        if np.isin(branches[branches < new.n_value_branches], stayed).all():
            return {branch: children[branch] for branch in stayed}

    heirs = {}
    while shared.any():
        at, branch = np.unravel_index(shared.argmax(), shared.shape)
        heirs[int(branch)] = children[branches[at]]
        shared[at] = shared[:, branch] = 0
    return heirs


def _shared_rows(counter: SplitCounter, old: Split, new: Split, branches: Ints) -> Floats:
    """The training rows that some `branches` of the old split share with each of the new one's.

    Returns:
        An array of those branches × the new split's.
    """
    table = counter.training.of_column(new.column)
    before, after = (
        RoutedRows.of(stump(replace(split, column=0), counter.tree), table).nodes
        for split in (old, new)
    )
    # Node 0 of a stump has the rows that take no one branch. They go to a place that is dropped.
    places = np.zeros(1 + old.n_branches, np.int64)
    places[1 + branches] = 1 + np.arange(len(branches))
    height, width = 1 + len(branches), 1 + new.n_branches
    pairs = sums(places[before] * width + after, table.counts, height * width)
    return pairs.reshape(height, width)[1:, 1:]


def without_dead_branches(
    schema: Schema, changed: ChangedTree, node: int
) -> tuple[ChangedTree, list[str]]:
    """Removes each branch that no known value can reach, now that a node's split has changed.

    A split that is left with one branch gives way to that branch.

    Returns:
        The tree, which must be counted again if it is a new one; and each such branch's condition.
    """
    tree = changed.tree
    if not (is_dead := _is_dead(schema, tree, node)).any():
        return changed, []
    nodes, conditions = draft_nodes(tree), list[str]()
    for index in np.unique(tree.parent[is_dead])[::-1].tolist():  # from the bottom up
        parent, lives = nodes[index], ~is_dead[tree.children(index)]
        if not lives.any():  # its rows are all blanks, which it shares out or stops
            lives[0] = True
        words = node_conditions(schema, tree, index)
        conditions += [words[at].brief for at in np.flatnonzero(~lives)]
        parent.children = [parent.children[at] for at in np.flatnonzero(lives)]
        if len(parent.children) == 1:
            (heir,) = parent.children
            parent.split, parent.children = heir.split, heir.children
            parent.reason, parent.origin = heir.reason, heir.origin
        else:
            assert parent.split
            neighbours = (np.cumsum(lives) - 1).clip(0)
            parent.split = with_branches_merged(parent.split, neighbours.tolist())
    origins = changed.origins[np.array([node.origin for node in nodes[0].nodes()])]
    return ChangedTree(tree_of_draft(nodes[0], tree), origins), conditions


def _is_dead(schema: Schema, tree: Tree, node: int) -> Flags:
    """Marks the highest branches below a node whose tests of its column leave no known value."""
    column = int(tree.splits.column[node])
    is_suspect = in_subtree(tree, node) & (tree.counts.rows.total == 0)
    is_suspect &= tree.splits.column[tree.parent] == column
    is_dead = np.zeros(len(tree), bool)
    if is_suspect.any():
        for at, path in path_conditions(schema, tree):
            if is_suspect[at]:
                cells = path[column]
                if not (cells.ranged or cells.codes or cells.saw_blank or cells.saw_other):
                    is_dead[at] = True
                    is_suspect &= ~in_subtree(tree, at)
    return is_dead


def warnings_of(
    schema: Schema, old: Tree, node: int, changed: ChangedTree, removed: list[str]
) -> Iterator[str]:
    """Sentences on what a new split of a node did below it. `removed` are the dead branches."""
    tree, origins = changed
    is_lost = in_subtree(old, node)
    is_lost[node] = is_lost[origins[origins != NEW]] = False
    if sentence := discarding(old, is_lost, "discards", " below this node"):
        yield sentence
    if removed:
        which = "that branch is" if len(removed) == 1 else "those branches are"
        yield f"Further down, nothing can now reach {_quoted(removed)}, so {which} removed."
    if (is_emptied := _is_emptied(old, changed)).any():
        rules = [
            joined(path.values(), write=lambda condition: condition.brief)
            for at, path in path_conditions(schema, tree)
            if is_emptied[at]
        ]
        yield f"No training row is left in {_quoted(rules)}."


def discarding(tree: Tree, nodes: Flags, verb: str, place: str = "") -> str:
    """A sentence on what becomes of the splits among some nodes. Empty if there are none."""
    splits = nodes & ~tree.is_leaf
    count, by_hand = int(splits.sum()), int((tree.reasons[splits] == Reason.BY_HAND).sum())
    if not count:
        return ""
    own = f" ({by_hand:,} made by hand)" if by_hand else ""
    return f"This {verb} {format_count(count, 'split')}{place}{own}."


def _is_emptied(old: Tree, changed: ChangedTree) -> Flags:
    """Marks the nodes that had training rows and now have none, though their parents have."""
    tree, origins = changed
    had_rows = (origins != NEW) & (old.counts.rows.total[origins] > 0)
    has_rows = tree.counts.rows.total > 0
    return had_rows & ~has_rows & has_rows[tree.parent]


def _quoted(conditions: list[str]) -> str:
    return format_list([f"“{each}”" for each in conditions], 3)
