"""The best top of a tree at each size, in which neighbouring branches may be joined.

`compact` shows consecutive splits on one column as one. Such a split is taken apart again into
two-way steps, the most telling first, so that a top can keep some of the steps and not others.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaintree.fitting.draft import DraftNode, finished, linked
from gaintree.fitting.pruning import pruning_path
from gaintree.support.arrays import Flags, Ints
from gaintree.tree.evidence import Reason
from gaintree.tree.pruned import PrunedTree
from gaintree.tree.schema import Schema
from gaintree.tree.shape import breadth_first
from gaintree.tree.split import Split
from gaintree.tree.tree import Tree

JOINABLE = (Reason.MERGED, Reason.SEARCHED, Reason.AHEAD, Reason.STEADIER, Reason.DECISIVE)
STEP = Split(0, 2)  # only the shape of the tree of steps matters


class BestSubtrees:
    """Those with the most skill on the tree's own counts, of up to `most_leaves`."""

    def __init__(self, schema: Schema, tree: Tree, most_leaves: int) -> None:
        self._tree, self._steps = tree, tree
        self._held: list[tuple[int, ...]] = []  # the nodes whose rows each step has, if any joins
        joinable = np.isin(tree.reasons, JOINABLE) & (tree.splits.n_branches > 2)
        if joinable.any():
            nodes = linked(tree)
            for node in np.flatnonzero(joinable).tolist():
                _take_apart(schema, tree, node, nodes)
            self._steps = finished(nodes[0], tree)
            self._held = [node.holds for node in nodes[0].nodes()]
        self._path = pruning_path(self._steps, self._steps.counts.weighted.deviance, most_leaves)

    def at(self, max_leaves: int) -> PrunedTree:
        tree, steps = self._tree, self._steps
        kept = self._path.kept(max_leaves) & ~steps.is_leaf
        reached = breadth_first(steps.first_child, steps.splits.n_branches * kept)
        hosts, splits = np.arange(len(tree)), kept  # a host stands for the branches joined with it
        if self._held:
            splits = np.zeros(len(tree), bool)
            for step in reached.tolist():
                held = self._held[step]
                if not kept[step]:
                    hosts[list(held)] = held[0]
                elif len(held) == 1:
                    splits[held[0]] = True
        origins = breadth_first(tree.first_child, tree.splits.n_branches * splits)
        if (hosts[origins] == origins).all():
            top = tree.pruned(splits)
        else:
            top, origins = _joined(tree, splits, hosts)
        homes = np.full(len(tree), -1)
        homes[origins] = np.arange(len(origins))
        homes = homes[hosts]
        for level in tree.levels[1:]:
            homes[level] = np.where(homes[level] < 0, homes[tree.parent[level]], homes[level])
        return PrunedTree(top, origins, homes)


def _take_apart(schema: Schema, tree: Tree, node: int, nodes: list[DraftNode]) -> None:
    """Puts two-way steps between a node and its branches."""
    pending = [(nodes[node], np.array(tree.children(node)))]
    for step, branches in pending:
        sides = np.array(list(_ways_to_part(schema, tree, node, branches)))
        groups = sides + 2 * np.arange(len(sides))[:, None]
        stats = tree.counts.weighted.take(np.tile(branches, len(sides))).pooled(
            groups.ravel(), 2 * len(sides)
        )
        best = sides[stats.deviance.reshape(-1, 2).sum(axis=1).argmin()]
        step.split, step.children = STEP, []
        for some in (branches[~best], branches[best]):
            step.children.append(nodes[some[0]] if len(some) == 1 else DraftNode(holds=tuple(some)))
            if len(some) > 1:
                pending.append((step.children[-1], some))


def _ways_to_part(schema: Schema, tree: Tree, node: int, branches: Ints) -> Iterator[Flags]:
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


def _joined(tree: Tree, splits: Flags, hosts: Ints) -> tuple[Tree, Ints]:
    """The tree with only these splits and with each branch joined to its host, and its origins."""
    nodes = [DraftNode(origin=0, holds=(0,))]
    for node in nodes:
        index = node.holds[0]
        if not (splits[index] and (split := tree.splits[index])):
            continue
        branches = np.array(tree.children(index))
        firsts, places = np.unique(hosts[branches], return_inverse=True)
        node.split, node.reason = (
            _with_branches(split, places.tolist()),
            Reason(tree.reasons[index]),
        )
        for first in firsts.tolist():
            holds = tuple(branches[hosts[branches] == first].tolist())
            node.children.append(DraftNode(origin=first, holds=holds))
        nodes += node.children
    return finished(nodes[0], tree).after_pruning(), np.array([node.holds[0] for node in nodes])


def _with_branches(split: Split, places: list[int]) -> Split:
    """The split in which each old branch has this place."""
    groups: list[list[int]] = [[] for _ in range(max(places) + 1 if split.groups else 0)]
    for place, group in zip(places, split.groups, strict=False):
        groups[place] += group
    return replace(
        split,
        n_branches=max(places) + 1,
        cuts=tuple(cut for at, cut in enumerate(split.cuts) if places[at] != places[at + 1]),
        groups=tuple(tuple(sorted(group)) for group in groups),
        blank=places[split.blank] if split.blank >= 0 else split.blank,
        unseen=places[split.unseen] if split.unseen >= 0 else split.unseen,
    )
