"""A tree that is being worked on, and how it becomes a Tree."""

from dataclasses import dataclass, field, replace

import numpy as np

from gaintree.fitting.draft import DraftNode
from gaintree.fitting.recipe import placed, placing
from gaintree.learners.optimal.problem import SearchProblem
from gaintree.predict.counting import count_table
from gaintree.support.arrays import Ints
from gaintree.table.table import Table
from gaintree.tree.counts import Counts
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Competitors, Method, Reason
from gaintree.tree.split import Split, Splits
from gaintree.tree.thresholds import midpoints
from gaintree.tree.tree import Tree

METHOD = Method(
    criterion=Criterion.ERRORS,
    score="errors",
    rule="The search compares whole trees, not single splits. The best has the fewest training "
    "errors, and among those the fewest leaves.",
)


@dataclass(eq=False, slots=True, kw_only=True)
class Draft(DraftNode):
    """A node with its rows. A cut is the greatest value on its left."""

    rows: Ints  # int32, in any order; a view of part of the parent's, to save memory
    errors: int  # as a leaf
    depth: int
    high: float = np.nan  # the least value on the right of the cut
    children: list["Draft"] = field(default_factory=list, repr=False)  # type: ignore[assignment]

    def drafts(self) -> list["Draft"]:
        return self.nodes()  # type: ignore[return-value]

    def errors_and_leaves(self) -> tuple[int, int]:
        errors = [node.errors for node in self.drafts() if not node.split]
        return sum(errors), len(errors)

    def fork(self, split: Split | None, children: list["Draft"], high: float = np.nan) -> None:
        """It is a leaf in between, so Ctrl-C cannot leave half a change."""
        self.split = None
        self.children, self.high = children, high
        self.split = split


@dataclass(frozen=True, eq=False)
class Drafter:
    table: Table
    problem: SearchProblem

    def leaf(self, rows: Ints, depth: int) -> Draft:
        totals = self.problem.class_weights(rows)
        return Draft(rows=rows, errors=int(totals.sum() - totals.max()), depth=depth)

    def root(self) -> Draft:
        return self.leaf(np.arange(len(self.problem), dtype=np.int32), 0)

    def split(self, node: Draft, column: int, code: int) -> tuple[Draft, Draft]:
        """Gives a leaf a test, and returns the new leaves for the rows that pass and fail it."""
        codes, ordered = self.problem.codes[column][node.rows], self.problem.ordered[column]
        passes = codes <= code if ordered else codes == code
        passing, failing = node.rows[passes], node.rows[~passes]
        node.rows[:] = np.concatenate([passing, failing])
        left = self.leaf(node.rows[: len(passing)], node.depth + 1)
        right = self.leaf(node.rows[len(passing) :], node.depth + 1)
        values = self.problem.values[column]
        blank = len(values)
        split = Split(column, 2, blank=1, unseen=1, saw_blank=bool(codes.max() == blank))
        if not ordered:
            present = np.flatnonzero(np.bincount(codes)[:blank]).tolist()
            others = tuple(each for each in present if each != code)
            if code == blank or not others:
                split = replace(split, groups=(tuple(present), ()), unseen=0)
            else:
                split = replace(split, groups=((code,), others))
            node.fork(split, [right, left] if code == blank else [left, right])
        elif (above := codes[~passes].min()) == blank:
            node.fork(replace(split, unseen=0), [left, right])
        else:
            cut = float(values[codes[passes].max()])
            node.fork(replace(split, cuts=(cut,)), [left, right], values[above])
        return left, right

    def finished(self, root: Draft) -> Tree:
        nodes, schema = root.drafts(), self.table.schema
        highs = np.array([node.high for node in nodes if node.split and node.split.cuts])
        splits = Splits.of([node.split for node in nodes])
        return counted(placed(splits, highs, placing(schema, midpoints), schema), self.table)


def counted(splits: Splits, table: Table) -> Tree:
    reasons = (splits.n_branches > 0) * np.int8(Reason.SEARCHED)
    none = np.empty(0, np.int64)
    target = table.schema.target
    empty = target.count(none, none, None, len(splits))
    tree = Tree(
        splits,
        counts=Counts(empty),
        target=target,
        method=METHOD,
        reasons=reasons,
        competitors=Competitors.none(len(splits)),
    )
    if table.weighted:  # lightest first, so that the sums do not depend on the order of the rows
        assert table.weights is not None
        table = table.take(np.argsort(table.weights))
    return tree.recounted(count_table(tree, table))
