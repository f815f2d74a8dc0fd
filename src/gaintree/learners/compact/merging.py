"""Makes a two-way tree read well: consecutive splits on one column become one."""

from dataclasses import dataclass, replace

import numpy as np

from gaintree.tree.evidence import Reason
from gaintree.tree.split import Split, Splits
from gaintree.tree.tree import Tree


@dataclass
class MergedBranch:
    node: int
    high: float | None = None  # the top of its range, if it takes numbers
    codes: tuple[int, ...] = ()
    blank: bool = False  # whether blanks take it
    unseen: bool = False  # whether a category that is in no group does

    @property
    def only_blank(self) -> bool:
        return self.high is None and not self.codes

    def within(self, outer: "MergedBranch") -> "MergedBranch":
        """The same branch, with only the values that also take an outer one."""
        high = None if self.high is None or outer.high is None else min(self.high, outer.high)
        codes = tuple(sorted(set(self.codes) & set(outer.codes)))
        blank, unseen = self.blank and outer.blank, self.unseen and outer.unseen
        return MergedBranch(self.node, high, codes, blank, unseen)


def merged(tree: Tree) -> Tree:
    """The tree with each run of splits on one column as one split.

    Splits on a monotone column stay apart, since each sets bounds for those below it.
    """
    columns, parents = tree.splits.column, tree.parent[1:]
    joins = (columns[1:] == columns[parents]) & (tree.reasons[parents] != Reason.FORCED)
    for column, _ in tree.estimation.monotone:
        joins &= columns[1:] != column
    if not joins.any():
        return tree
    joined: dict[int, list[MergedBranch]] = {}
    for node in np.unique(parents[joins])[::-1].tolist():
        branches = []
        for branch in _branches(tree, node):
            inner = joined.pop(branch.node, None) if joins[branch.node - 1] else [branch]
            branches += [each.within(branch) for each in inner or _branches(tree, branch.node)]
        joined[node] = sorted(branches, key=lambda branch: (branch.only_blank, branch.codes[:1]))

    order, first_child, inner_nodes = [0], tree.first_child.tolist(), (~tree.is_leaf).tolist()
    for node in order:
        if node in joined:
            order += [branch.node for branch in joined[node]]
        elif inner_nodes[node]:
            order += first_child[node], first_child[node] + 1
    nodes, records, reasons = np.array(order), np.arange(len(tree)), tree.reasons.copy()
    changed = np.array(list(joined))
    records[changed] = len(tree) + np.arange(len(changed))
    reasons[changed[reasons[changed] == Reason.SCORED]] = Reason.MERGED
    new = Splits.of([_split_of(tree, node, each) for node, each in joined.items()])
    kept = ~tree.is_leaf[nodes]
    splits = Splits.joined([tree.splits, new]).take(records[nodes], kept)
    return replace(replace(tree, reasons=reasons).reordered(nodes, kept), splits=splits)


def _branches(tree: Tree, node: int) -> list[MergedBranch]:
    split = tree.splits[node]
    assert split
    branches = [MergedBranch(child) for child in tree.children(node)]
    for branch, codes in zip(branches, split.groups, strict=False):
        branch.codes = codes
    if not split.groups:
        for branch, high in zip(branches, (*split.cuts, np.inf), strict=False):
            branch.high = high
    branches[split.blank].blank = branches[split.unseen].unseen = True
    return branches


def _split_of(tree: Tree, node: int, branches: list[MergedBranch]) -> Split:
    """A node's split with these branches. If it saw no blank, blanks go as unseen values do."""
    split = tree.splits[node]
    assert split
    highs = tuple(branch.high for branch in branches if branch.high is not None)
    if highs or not split.saw_other:
        unseen = int(np.argmax([tree.counts.weighted.total[branch.node] for branch in branches]))
    else:
        unseen = next(at for at, branch in enumerate(branches) if branch.unseen)
    blank = (
        next(at for at, branch in enumerate(branches) if branch.blank)
        if split.saw_blank
        else unseen
    )
    groups = () if highs else tuple(branch.codes for branch in branches)
    return replace(
        split, n_branches=len(branches), cuts=highs[:-1], groups=groups, blank=blank, unseen=unseen
    )
