"""Makes a two-way tree read well: consecutive splits on one column become one."""

from dataclasses import dataclass, replace

import numpy as np

from gaintree.fitting.draft import Node, finished, linked
from gaintree.fitting.grown import with_larger_branch_defaults
from gaintree.tree.evidence import Reason
from gaintree.tree.schema import Schema
from gaintree.tree.split import STOP, Split
from gaintree.tree.tree import Tree


@dataclass
class MergedBranch:
    node: Node
    high: float | None = None  # the top of its range, if it takes numbers
    codes: tuple[int, ...] = ()
    blank: bool = False

    @property
    def only_blank(self) -> bool:
        return self.high is None and not self.codes


def merged(tree: Tree) -> Tree:
    """Splits on a monotone column stay apart, since each sets bounds for those below it."""
    columns, parents = tree.splits.column, tree.parent[1:]
    joins = (columns[1:] == columns[parents]) & (tree.reasons[parents] != Reason.FORCED)
    joins &= ~np.isin(columns[1:], [column for column, _ in tree.estimation.monotone])
    if not joins.any():
        return tree
    nodes = linked(tree)
    for index in np.unique(parents[joins])[::-1].tolist():
        node = nodes[index]
        assert node.split
        node.split, node.children = _split_of(node.split, _with_grandchildren(node, node.split))
        if node.reason is not Reason.SEARCHED:
            node.reason = Reason.MERGED
    return with_larger_branch_defaults(finished(nodes[0], tree))


def _branches(node: Node, split: Split) -> list[MergedBranch]:
    branches = [MergedBranch(child) for child in node.children]
    for branch, codes in zip(branches, split.groups, strict=False):
        branch.codes = codes
    if not split.groups:
        for branch, high in zip(branches, (*split.cuts, np.inf), strict=False):
            branch.high = high
    if split.saw_blank:
        branches[split.blank].blank = True
    return branches


def _with_grandchildren(node: Node, split: Split) -> list[MergedBranch]:
    branches = []
    for branch in _branches(node, split):
        below = branch.node.split
        if not below or below.column != split.column:
            branches.append(branch)
            continue
        reaching = set(branch.codes)  # a split of an ordinal column lists every level
        for inner in _branches(branch.node, below):
            if inner.high is not None and branch.high is not None:
                inner.high = min(inner.high, branch.high)
            inner.codes = tuple(code for code in inner.codes if code in reaching)
            branches.append(inner)
    return sorted(branches, key=lambda branch: (branch.only_blank, branch.codes[:1]))


def _split_of(old: Split, branches: list[MergedBranch]) -> tuple[Split, list[Node]]:
    blank = next((index for index, branch in enumerate(branches) if branch.blank), STOP)
    split = Split(old.column, len(branches), blank=blank, saw_blank=blank != STOP)
    if old.groups:
        split = replace(split, groups=tuple(branch.codes for branch in branches))
    else:
        highs = [branch.high for branch in branches if branch.high is not None]
        split = replace(split, cuts=tuple(highs[:-1]))
    return split, [branch.node for branch in branches]
