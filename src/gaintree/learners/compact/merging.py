"""Makes a two-way tree read well: splits on one column join, and branches that agree become one."""

from dataclasses import dataclass, replace

import numpy as np

from gaintree.fitting.grown import with_larger_branch_defaults
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import TIE, Reason
from gaintree.tree.split import STOP, Split
from gaintree.tree.tree import Node, Tree


@dataclass
class Branch:
    node: Node
    high: float | None = None  # the top of its range, if it takes numbers
    codes: tuple[int, ...] = ()
    blank: bool = False

    @property
    def only_blank(self) -> bool:
        return self.high is None and not self.codes


def merged(tree: Tree, finding_bits: float | None) -> Tree:
    """Leaves of one class join, unless parting them explains `finding_bits` or that is None."""
    nodes = tree.linked()
    for node in reversed(nodes):
        if not node.split or node.reason is Reason.FORCED:
            continue
        branches = _with_grandchildren(node, node.split)
        if finding_bits is not None:
            branches = _joined(branches, finding_bits)
        if len(branches) == 1:
            node.split, node.children = None, []
        elif [branch.node for branch in branches] != node.children:
            node.split, node.children = _split_of(node.split, branches)
            node.reason = Reason.MERGED
    tree = Tree.from_root(nodes[0], tree.regression, tree.method, tree.rivals)
    return with_larger_branch_defaults(tree)


def _branches(node: Node, split: Split) -> list[Branch]:
    branches = [Branch(child) for child in node.children]
    for branch, codes in zip(branches, split.groups, strict=False):
        branch.codes = codes
    if not split.groups:
        for branch, high in zip(branches, (*split.cuts, np.inf), strict=False):
            branch.high = high
    if split.saw_blank:
        branches[split.blank].blank = True
    return branches


def _with_grandchildren(node: Node, split: Split) -> list[Branch]:
    branches = []
    for branch in _branches(node, split):
        below = branch.node.split
        if not below or below.column != split.column:
            branches.append(branch)
            continue
        for inner in _branches(branch.node, below):
            if inner.high is not None and branch.high is not None:
                inner.high = min(inner.high, branch.high)
            branches.append(inner)
    return sorted(branches, key=lambda branch: (branch.only_blank, branch.codes[:1]))


def _joined(branches: list[Branch], finding_bits: float) -> list[Branch]:
    """A range can join only the one before it. Categories and blanks can join any branch."""
    joined: list[Branch] = []
    for branch in branches:
        within_reach = joined if branch.high is None else joined[-1:]
        for other in within_reach:
            if _agree(other.node, branch.node, finding_bits):
                other.node = Node(other.node.stats + branch.node.stats)
                other.high = other.high if branch.high is None else branch.high
                other.codes = tuple(sorted(other.codes + branch.codes))
                other.blank |= branch.blank
                break
        else:
            joined.append(branch)
    return joined


def _agree(first: Node, second: Node, finding_bits: float) -> bool:
    if first.split or second.split or _answer(first) != _answer(second):
        return False
    stats = np.array([first.stats, second.stats, -first.stats - second.stats])
    return -Criterion.ENTROPY.impurity(np.abs(stats)) @ stats.sum(axis=1) <= finding_bits


def _answer(node: Node) -> int:
    return int(np.argmax(node.stats >= node.stats.max() * (1 - TIE)))


def _split_of(old: Split, branches: list[Branch]) -> tuple[Split, list[Node]]:
    blank = next((index for index, branch in enumerate(branches) if branch.blank), STOP)
    split = Split(old.column, len(branches), blank=blank, saw_blank=blank != STOP)
    if old.groups:
        split = replace(split, groups=tuple(branch.codes for branch in branches))
    else:
        highs = [branch.high for branch in branches if branch.high is not None]
        split = replace(split, cuts=tuple(highs[:-1]))
    return split, [branch.node for branch in branches]
