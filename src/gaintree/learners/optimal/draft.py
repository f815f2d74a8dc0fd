"""A tree that is being worked on, and how it becomes a Tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gaintree.learners.optimal.problem import Problem
from gaintree.support.arrays import Floats, Ints, offsets
from gaintree.table.table import Table
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Method, Reason, Rivals
from gaintree.tree.schema import Kind, Schema
from gaintree.tree.split import LEAF, STOP, Splits
from gaintree.tree.stats import NodeStats
from gaintree.tree.thresholds import midpoints, round_dates
from gaintree.tree.tree import Tree

METHOD = Method(
    criterion=Criterion.ERRORS,
    score="errors",
    rule="The search compares whole trees, not single splits. The best has the fewest training "
    "errors, and among those the fewest leaves.",
)
NO_CODES = np.empty(0, np.int32)


class Fork(NamedTuple):
    """A test, and the nodes of the rows that pass and fail it."""

    column: int
    sides: tuple["Draft", "Draft"]
    blank_test: bool  # if so, the blanks are on the second side
    saw_blank: bool
    gap: tuple[float, float] | None = None  # the values on either side of a threshold
    codes: Ints = NO_CODES  # the categories that are present
    failing: Ints = NO_CODES  # 1 for each of them that takes the second side


@dataclass(eq=False, slots=True)
class Draft:
    """A subtree is replaced by one assignment to `fork`, so Ctrl-C cannot leave half a change."""

    rows: Ints  # int32, in any order; a view of part of the parent's, to save memory
    totals: Ints
    errors: int  # as a leaf
    depth: int
    fork: Fork | None = None

    def nodes(self) -> list["Draft"]:
        """This and all below it, breadth first."""
        nodes = [self]
        for node in nodes:
            if node.fork:
                nodes.extend(node.fork.sides)
        return nodes

    def errors_and_leaves(self) -> tuple[int, int]:
        errors = [node.errors for node in self.nodes() if not node.fork]
        return sum(errors), len(errors)


@dataclass(frozen=True, eq=False)
class Drafter:
    table: Table
    problem: Problem

    def leaf(self, rows: Ints, depth: int, totals: Ints | None = None) -> Draft:
        totals = self.problem.class_weights(rows) if totals is None else totals
        return Draft(rows, totals, int(totals.sum() - totals.max()), depth)

    def root(self) -> Draft:
        return self.leaf(np.arange(len(self.problem), dtype=np.int32), 0)

    def split(self, node: Draft, column: int, code: int) -> tuple[Draft, Draft]:
        """Gives a leaf a test, and returns the new leaves for the rows that pass and fail it."""
        passes = self.problem.passes(node.rows, column, code)
        passing, failing = node.rows[passes], node.rows[~passes]
        node.rows[:] = np.concatenate([passing, failing])
        left = self.leaf(node.rows[: len(passing)], node.depth + 1)
        right = self.leaf(node.rows[len(passing) :], node.depth + 1, node.totals - left.totals)
        test = self._threshold if self.problem.ordered[column] else self._category
        node.fork = test(column, code, left, right)
        return left, right

    def _threshold(self, column: int, code: int, left: Draft, right: Draft) -> Fork:
        cells, origins = self.table.columns[column], self.problem.origins
        above = cells[origins[right.rows]]
        blanks = np.isnan(above)
        if blanks.all():
            return Fork(column, (left, right), True, True)
        gap = cells[origins[left.rows]].max(), np.fmin.reduce(above)
        return Fork(column, (left, right), False, bool(blanks.any()), gap=gap)

    def _category(self, column: int, code: int, left: Draft, right: Draft) -> Fork:
        blank = len(self.table.schema.columns[column].categories)
        present = np.unique(np.append(self.problem.codes[column][right.rows], np.int32(code)))
        codes = present[present != blank]
        saw_blank = len(codes) < len(present)
        if code == blank:
            return Fork(column, (right, left), True, True, None, codes, np.zeros_like(codes))
        failing = (codes != code).astype(np.int32)
        return Fork(column, (left, right), len(codes) == 1, saw_blank, None, codes, failing)

    def finished(self, root: Draft) -> Tree:
        nodes = root.nodes()
        totals = np.array([node.totals for node in nodes], np.float64)
        totals *= float(self.problem.unit)
        return tree_of(self.table.schema, [node.fork for node in nodes], totals)


def tree_of(schema: Schema, breadth_first: Sequence[Fork | None], stats: Floats) -> Tree:
    """Builds the flat arrays at once, as this is done after time has run out."""
    inner = np.array([fork is not None for fork in breadth_first])
    forks = [fork for fork in breadth_first if fork]

    def by_node(values: ArrayLike, at_leaves: int = 0) -> Ints:
        spread = np.full(len(inner), at_leaves, np.int32)
        spread[inner] = values
        return spread

    low, high = np.reshape([fork.gap for fork in forks if fork.gap], (-1, 2)).T
    dated = [schema.columns[fork.column].kind is Kind.DATE for fork in forks if fork.gap]
    splits = Splits(
        column=by_node([fork.column for fork in forks], LEAF),
        n_branches=by_node(2),
        blank=by_node(1, STOP),
        unseen=by_node([not fork.blank_test for fork in forks], STOP),
        saw_blank=by_node([fork.saw_blank for fork in forks]).astype(bool),
        cut_start=offsets(by_node([fork.gap is not None for fork in forks])),
        cuts=np.where(dated, round_dates(low, high), midpoints(low, high)),
        route_start=offsets(by_node([len(fork.codes) for fork in forks])),
        route_codes=np.concatenate([NO_CODES, *(fork.codes for fork in forks)]),
        route_branches=np.concatenate([NO_CODES, *(fork.failing for fork in forks)]),
    )
    reasons = by_node(Reason.SEARCHED).astype(np.int8)
    return Tree(splits, NodeStats.of(stats, False), METHOD, reasons, Rivals.none(len(inner)))
