"""The best pruned subtree of each size, in which neighbouring branches may be merged.

`compact` shows consecutive splits on one column as one. Such a split is taken apart again into
binary splits, the best first, so that pruning can keep some of them and not others.
"""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral, Real

import numpy as np

from gaintree.errors import GaintreeError
from gaintree.fitting.draft import DraftNode, draft_nodes, tree_of_draft
from gaintree.fitting.pruning import pruning_path
from gaintree.options import is_a
from gaintree.render.wording.evidence import NOT_TESTED
from gaintree.support.arrays import Flags, Ints
from gaintree.tree.evidence import OVER_THE_BEST, Reason
from gaintree.tree.schema import Schema
from gaintree.tree.shape import breadth_first
from gaintree.tree.split import Split, Splits
from gaintree.tree.tree import PrunedTree, Tree

MERGEABLE = (Reason.MERGED, Reason.SEARCHED, *OVER_THE_BEST)
ANY_BINARY_SPLIT = Split(0, 2)  # only the shape of the expanded tree matters


def pruned_to(schema: Schema, tree: Tree, max_leaves: int | None, alpha: float | None) -> Tree:
    """The tree within the limits of `Model.pruned`, or the tree itself if it is so already."""
    if max_leaves is None and alpha is None:
        raise GaintreeError("`pruned` needs `max_leaves`, `alpha` or both.")
    if max_leaves is not None and (not is_a(max_leaves, Integral) or max_leaves < 1):
        raise GaintreeError(f"`max_leaves` must be a whole number from 1 up, not {max_leaves!r}.")
    if alpha is not None:
        tree = _with_evidence_of(schema, tree, alpha)
    if max_leaves is None or max_leaves >= tree.n_leaves:
        return tree
    tree = BestSubtrees(schema, tree, int(max_leaves)).at(int(max_leaves)).tree
    return tree if alpha is None else _with_evidence_of(schema, tree, alpha)


def _with_evidence_of(schema: Schema, tree: Tree, alpha: float) -> Tree:
    """The tree without each split whose p-value is over `alpha`, or is so once those below go."""
    if not is_a(alpha, Real) or not 0 < alpha <= 1:
        raise GaintreeError(f"`alpha` is above 0 and at most 1, such as 0.05, not {alpha!r}.")
    if not tree.is_tested:
        raise GaintreeError(f"`alpha` needs p-values. {NOT_TESTED}")
    while (is_weak := tree.p_values(schema.columns) > alpha).any():
        tree = tree.pruned(~is_weak)
    return tree


class BestSubtrees:
    """The subtrees with the least deviance on the tree's own counts, of up to `most_leaves`."""

    def __init__(self, schema: Schema, tree: Tree, most_leaves: int) -> None:
        self._tree = self._expanded = tree
        # For each node of the expanded tree, the nodes whose rows it has. Empty if it is the tree.
        self._rows_of: list[tuple[int, ...]] = []
        mergeable = np.isin(tree.reasons, MERGEABLE) & (tree.splits.n_branches > 2)
        if mergeable.any():
            nodes = draft_nodes(tree)
            for node in np.flatnonzero(mergeable).tolist():
                _make_binary(schema, tree, node, nodes)
            self._expanded = tree_of_draft(nodes[0], tree)
            self._rows_of = [node.rows_of for node in nodes[0].nodes()]
        deviance = self._expanded.counts.weighted.deviance
        self._path = pruning_path(self._expanded, deviance, most_leaves)

    def at(self, max_leaves: int) -> PrunedTree:
        """The best subtree of at most so many leaves."""
        tree = self._tree
        kept, merged_into = self._kept_and_merged(max_leaves)
        origins = breadth_first(tree.first_child, tree.splits.n_branches * kept)
        if (merged_into[origins] == origins).all():
            pruned = tree.pruned(kept)
        else:
            pruned, origins = _merged(tree, origins, kept, merged_into)
        new_nodes = np.full(len(tree), -1)
        new_nodes[origins] = np.arange(len(origins))
        new_nodes = new_nodes[merged_into]
        for level in tree.levels[1:]:  # the rows of a node that is gone end where its parent's do
            is_gone = new_nodes[level] < 0
            new_nodes[level] = np.where(is_gone, new_nodes[tree.parent[level]], new_nodes[level])
        return PrunedTree(pruned, origins, new_nodes)

    def _kept_and_merged(self, max_leaves: int) -> tuple[Flags, Ints]:
        """Prunes the expanded tree, and restates the result for the nodes of the tree itself.

        Returns:
            Whether each node keeps its split, and the first of the siblings that it is merged
            with, which as a rule is itself.
        """
        expanded, merged_into = self._expanded, np.arange(len(self._tree))
        is_split = self._path.kept(max_leaves)
        if not self._rows_of:
            return is_split, merged_into
        kept = np.zeros(len(self._tree), bool)
        reached = breadth_first(expanded.first_child, expanded.splits.n_branches * is_split)
        for node in reached.tolist():
            originals = self._rows_of[node]
            if not is_split[node]:
                merged_into[list(originals)] = originals[0]
            elif len(originals) == 1:
                kept[originals[0]] = True
        return kept, merged_into


def _make_binary(schema: Schema, tree: Tree, node: int, nodes: list[DraftNode]) -> None:
    """Puts binary splits between a node and its children, each with the least deviance."""
    pending = [(nodes[node], np.array(tree.children(node)))]
    for parent, branches in pending:
        ways = np.array(list(_bipartitions(schema, tree, node, branches)))
        sides = ways + 2 * np.arange(len(ways))[:, None]
        stats = tree.counts.weighted.take(np.tile(branches, len(ways)))
        deviances = stats.pooled(sides.ravel(), 2 * len(ways)).deviance.reshape(-1, 2)
        goes_right = ways[deviances.sum(axis=1).argmin()]
        parent.split, parent.children = ANY_BINARY_SPLIT, []
        for some in (branches[~goes_right], branches[goes_right]):
            if len(some) == 1:
                parent.children.append(nodes[some[0]])
            else:
                parent.children.append(DraftNode(rows_of=tuple(some)))
                pending.append((parent.children[-1], some))


def _bipartitions(schema: Schema, tree: Tree, node: int, branches: Ints) -> Iterator[Flags]:
    """Each way to put some branches on two sides: by their ranges, or else by their means."""
    column, stats = schema.columns[tree.splits.column[node]], tree.counts.weighted.take(branches)
    places = np.arange(len(branches))
    if column.numeric or column.ordinal:
        split = tree.splits[node]
        assert split
        has_only_blanks = branches[-1] - tree.first_child[node] == split.n_value_branches
        orders = [places, np.roll(places, 1)] if has_only_blanks else [places]
    elif len(schema.classes) > 2:
        commonest = np.unique(stats[:].argmax(axis=1)).tolist()
        orders = [np.argsort(stats.of_class(code) / stats.total.clip(1e-300)) for code in commonest]
    else:
        orders = [np.argsort(stats.mean, kind="stable")]
    for order in orders:
        yield from np.argsort(order) >= places[1:, None]


def _merged(tree: Tree, reached: Ints, kept: Flags, merged_into: Ints) -> tuple[Tree, Ints]:
    """Prunes a tree to the `kept` splits, which lead to the `reached` nodes, and merges siblings.

    Returns:
        The new tree, and for each of its nodes the first node of the old one whose rows it has.
    """
    is_first = merged_into[reached] == reached
    origins, parents = reached[is_first], np.unique(tree.parent[reached[~is_first]])
    new_splits = []
    for parent in parents.tolist():
        split = tree.splits[parent]
        assert split
        new_branches = np.unique(merged_into[tree.children(parent)], return_inverse=True)[1]
        new_splits.append(with_branches_merged(split, new_branches.tolist()))
    sources = origins.copy()  # places among the old splits, followed by the new
    sources[np.searchsorted(origins, parents)] = len(tree) + np.arange(len(parents))
    is_split, new_nodes = kept[origins], np.searchsorted(origins, merged_into[reached])
    merged = replace(
        tree,
        splits=Splits.joined([tree.splits, Splits.of(new_splits)]).take(sources, is_split),
        counts=tree.counts.take(reached).pooled(new_nodes, len(origins)),
        reasons=tree.reasons[origins] * is_split,
        competitors=tree.competitors.take(origins, is_split),
        stored=None,
        names=tree.names_of(np.where(np.bincount(new_nodes) == 1, origins, -1)),
    )
    return merged.after_pruning(), origins


def with_branches_merged(split: Split, new: list[int]) -> Split:
    """The split in which each old branch `i` is part of the branch `new[i]`."""
    groups: list[list[int]] = [[] for _ in range(max(new) + 1 if split.groups else 0)]
    for branch, group in zip(new, split.groups, strict=False):
        groups[branch] += group
    return replace(
        split,
        n_branches=max(new) + 1,
        cuts=tuple(cut for at, cut in enumerate(split.cuts) if new[at] != new[at + 1]),
        groups=tuple(tuple(sorted(group)) for group in groups),
        blank=new[split.blank] if split.blank >= 0 else split.blank,
        unseen=new[split.unseen] if split.unseen >= 0 else split.unseen,
    )
