"""The tree as blocks of cases, of which the first that holds is taken: the shape of any program.

Languages limit how deeply blocks nest. So in a deep tree the branch of a node that needs the most
nesting comes last, and its cases join the same block:

    if a:                       if not a: 3
        if b: 1          =>     if b: 1
        else: 2                 else: 2
    else: 3

A chain of any length is then one block, and no tree nests deeper than log2 of its leaves.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from gaintree.support.arrays import Array, Flags
from gaintree.tree.column import Kind
from gaintree.tree.conditions import Condition, branch_conditions, leftover
from gaintree.tree.schema import Schema
from gaintree.tree.split import BLEND, STOP
from gaintree.tree.tree import Tree

LOWEST = -sys.float_info.max


class Then(Enum):
    ASK = auto()  # go on to the node's own cases
    ANSWER = auto()  # take the node's answer
    BLEND = auto()  # share the row among the node's children


@dataclass(frozen=True)
class Case:
    condition: Condition
    then: Then
    node: int


@dataclass(frozen=True)
class Line:
    """A case in its block. The block of a case that asks comes next, one level deeper."""

    case: Case
    level: int
    index: int
    last: bool  # it takes whatever is left, so its condition need not be tested


def needless_splits(tree: Tree, outputs: Array) -> Flags:
    """The splits below which every row gets one output, even a row that stops at a split."""
    can_end = end_nodes(tree)
    least, most = np.where(can_end, outputs, np.inf), np.where(can_end, outputs, -np.inf)
    for level in reversed(tree.levels[1:]):
        np.minimum.at(least, tree.parent[level], least[level])
        np.maximum.at(most, tree.parent[level], most[level])
    return ~tree.is_leaf & (least == most)


def end_nodes(tree: Tree) -> Flags:
    """The leaves, and the splits at which a blank or an unseen value stops."""
    splits = tree.splits
    on_categories = np.diff(splits.route_start) > 0
    return tree.is_leaf | (splits.blank == STOP) | (on_categories & (splits.unseen == STOP))


def first_leaf(tree: Tree, node: int) -> int:
    while not tree.is_leaf[node]:
        node = tree.children(node)[0]
    return node


def node_cases(schema: Schema, tree: Tree, node: int) -> list[Case]:
    """A split's cases, of which a cell meets exactly one. Blanks come first, and unseen last."""
    split = tree.splits[node]
    assert split
    column = schema.columns[split.column]
    conditions = branch_conditions(schema, split)
    cases = [
        Case(condition, Then.ANSWER if tree.is_leaf[child] else Then.ASK, child)
        for condition, child in zip(conditions, tree.children(node), strict=True)
        if condition.blank or condition.unseen or not condition.only_blank
    ]
    if split.blank == BLEND:
        cases.append(Case(Condition(column, blank=True), Then.BLEND, node))
    rest = leftover(schema, split)
    if rest.unseen or split.blank == STOP:
        cases.append(Case(replace(rest, blank=split.blank == STOP), Then.ANSWER, node))
    return sorted(cases, key=lambda case: (case.condition.unseen, not case.condition.only_blank))


def lines(
    schema: Schema, tree: Tree, levels_kept: int, needless: Flags | None = None
) -> Iterator[Line]:
    """A tree's cases in reading order. A subtree keeps its shape if it fits in `levels_kept`.

    A split that is `needless` is not asked, and a leaf below it answers in its place.
    """
    is_asked = ~tree.is_leaf if needless is None else ~tree.is_leaf & ~needless
    heights, least_nesting = _nesting(tree, is_asked)

    def cases_at(node: int) -> list[Case]:
        return [
            Case(case.condition, Then.ANSWER, first_leaf(tree, case.node))
            if case.then is Then.ASK and not is_asked[case.node]
            else case
            for case in node_cases(schema, tree, node)
        ]

    def block(node: int, level: int) -> list[Line]:
        cases = cases_at(node)
        found: list[Case] = []
        while level + heights[node] > max(levels_kept, level + 1):
            asking = (i for i, case in enumerate(cases) if case.then is Then.ASK)
            deepest = max(asking, key=lambda i: least_nesting[cases[i].node], default=None)
            if deepest is None:
                break
            node = cases.pop(deepest).node
            found += cases
            cases = cases_at(node)
        found += cases
        return [Line(case, level, i, i == len(found) - 1) for i, case in enumerate(found)][::-1]

    pending = block(0, 0) if is_asked[0] else []
    while pending:
        yield (line := pending.pop())
        if line.case.then is Then.ASK:
            pending += block(line.case.node, line.level + 1)


def comparisons(condition: Condition) -> list[tuple[str, float]]:
    """The signs and bounds of a range. All are finite, as not every engine can spell infinity."""
    return [
        (sign, bound) if bound >= LOWEST else (">=" if sign == ">" else "<", LOWEST)
        for sign, bound in condition.comparisons
    ]


def needs_comment(condition: Condition) -> bool:
    """Whether a condition's test is hard to read, being by a formula, seconds or levels."""
    if condition.column.derivation:
        return True
    return condition.column.kind is not Kind.NUMBER and any(condition.bounds)


def _nesting(tree: Tree, is_asked: Flags) -> tuple[list[int], list[int]]:
    """How deeply each node's subtree nests.

    Returns:
        Its height, which it needs in its own shape; and its Strahler number, the least it can need.
    """
    heights, least_nesting = [0] * len(tree), [0] * len(tree)
    for node in is_asked.nonzero()[0][::-1].tolist():
        children = tree.children(node)
        heights[node] = 1 + max(heights[child] for child in children)
        *_, second, first = sorted([0, *(least_nesting[child] for child in children)])
        least_nesting[node] = max(first, second + 1)
    return heights, least_nesting
