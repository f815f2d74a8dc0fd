"""The linked tree that the search changes, and how it becomes a Tree."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaintree.fitting.draft import DraftNode, one_leaf, tree_of_draft
from gaintree.fitting.recipe import threshold_placer, with_thresholds
from gaintree.learners.optimal.problem import SearchProblem
from gaintree.predict.counting import count_table
from gaintree.support.arrays import Ints
from gaintree.table.table import Table
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Method, Reason
from gaintree.tree.split import Split
from gaintree.tree.thresholds import midpoints
from gaintree.tree.tree import Tree

METHOD = Method(
    criterion=Criterion.ERRORS,
    score="errors",
    rule="The search compares whole trees, not single splits. The best has the fewest training "
    "errors, and among those the fewest leaves.",
)


@dataclass(eq=False, slots=True, kw_only=True)
class SearchNode(DraftNode):
    """A linked node with its rows. Until the end, a cut is the greatest value on its left."""

    rows: Ints  # int32, in any order; a view of part of the parent's, to save memory
    errors: int  # as a leaf
    depth: int
    reason: Reason = Reason.SEARCHED
    high: float = np.nan  # the least value on the right of the cut

    def errors_and_leaves(self) -> tuple[int, int]:
        errors = [node.errors for node in self.nodes() if not node.split]
        return sum(errors), len(errors)

    def set_split(self, split: Split | None, children: list[Self], high: float = np.nan) -> None:
        """Gives the node a split. It is a leaf in between, so Ctrl-C cannot leave half of one."""
        self.split = None
        self.children, self.high = children, high
        self.split = split


@dataclass(frozen=True, eq=False)
class TreeDrafter:
    """Makes the nodes of a draft, from tests on the codes of a table's search problem."""

    table: Table
    problem: SearchProblem

    def leaf(self, rows: Ints, depth: int) -> SearchNode:
        totals = self.problem.class_weights(rows)
        return SearchNode(rows=rows, errors=int(totals.sum() - totals.max()), depth=depth)

    def root(self) -> SearchNode:
        return self.leaf(np.arange(len(self.problem), dtype=np.int32), 0)

    def split(self, node: SearchNode, column: int, code: int) -> tuple[SearchNode, SearchNode]:
        """Gives a leaf a test, and returns the new leaves for the rows that pass and fail it."""
        codes, ordered = self.problem.codes[column][node.rows], self.problem.ordered[column]
        passes = codes <= code if ordered else codes == code
        passing, failing = node.rows[passes], node.rows[~passes]
        node.rows[:] = np.concatenate([passing, failing])
        left = self.leaf(node.rows[: len(passing)], node.depth + 1)
        right = self.leaf(node.rows[len(passing) :], node.depth + 1)
        values = self.problem.values[column]
        blank = len(values)  # its code
        split = Split(column, 2, blank=1, unseen=1, saw_blank=bool(codes.max() == blank))
        if not ordered:
            present = np.flatnonzero(np.bincount(codes)[:blank]).tolist()
            others = tuple(each for each in present if each != code)
            if code == blank or not others:
                split = replace(split, groups=(tuple(present), ()), unseen=0)
            else:
                split = replace(split, groups=((code,), others))
            node.set_split(split, [right, left] if code == blank else [left, right])
        elif (above := codes[~passes].min()) == blank:
            node.set_split(replace(split, unseen=0), [left, right])
        else:
            cut = float(values[codes[passes].max()])
            node.set_split(replace(split, cuts=(cut,)), [left, right], values[above])
        return left, right


def finished_tree(root: SearchNode | None, table: Table) -> Tree:
    """The Tree of a draft, with a threshold in each gap and the table's counts. None is a leaf."""
    schema = table.schema
    tree = one_leaf(np.zeros((1, schema.target.width)), schema.target, METHOD)
    if root:
        tree = tree_of_draft(root, tree)
        highs = np.array([node.high for node in root.nodes() if node.split and node.split.cuts])
        splits = with_thresholds(tree.splits, highs, threshold_placer(schema, midpoints), schema)
        tree = replace(tree, splits=splits)
    if table.weighted:  # lightest first, so that the sums do not depend on the order of the rows
        assert table.weights is not None
        table = table.take(np.argsort(table.weights))
    return tree.recounted(count_table(tree, table))
