"""The worksheet of `--steps`. Each node of the finished tree is scored just as `gains` does it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaintree.cells.frame import BLANK
from gaintree.fitting.bounds import monotone_bounds
from gaintree.fitting.branches import RowsAtNode, counted_stump
from gaintree.fitting.competitors import as_listed, best_splits
from gaintree.fitting.growth import scored_columns
from gaintree.fitting.job import Job
from gaintree.fitting.members import NodeMembers, RowsByNode
from gaintree.fitting.recipe import Recipe
from gaintree.fitting.tried import is_large_enough, splits_tried
from gaintree.sources.memory import MemorySource
from gaintree.support.arrays import Array
from gaintree.table.table import Table
from gaintree.tree.column import Column
from gaintree.tree.evidence import TIE, Method
from gaintree.tree.formatting import format_value, format_weight
from gaintree.tree.shown import brief_name, shown_category, shown_number
from gaintree.tree.split import BLEND, Split
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import (
    SMALL_TABLE,
    CandidateSplit,
    NodeWorksheet,
    RowList,
    ScoredSplit,
    Worksheet,
)

MOST_COLUMNS = 20  # of a wider table, only the best are worked out
FEW_COLUMNS = 3  # of a large table: the winner and two rivals


def worksheet_of(
    tree: Tree, source: MemorySource, job: Job, recipe: Recipe | None, with_tried: bool
) -> Worksheet:
    """The worksheet of a tree that was learned under a job that asked for one.

    Args:
        recipe: How its learner scores a split. None if that searches whole trees.
        with_tried: Whether to list every threshold and subset, if the table is small.
    """
    table, in_full = source.table, len(source.table) <= SMALL_TABLE
    candidates = dict(_candidates(tree, source, job, recipe)) if recipe else {}
    method, ends, nodes = recipe.method if recipe else tree.method, RowsByNode.of(tree, table), {}
    for node in range(len(tree)):
        if node and tree.is_leaf[node] and not in_full:
            continue
        worker = NodeWorker(tree, node, table, ends.at(node), method)
        listed = candidates.get(node, [])
        if in_full:
            nodes[node] = worker.in_full(listed, recipe if with_tried else None)
        else:
            nodes[node] = worker.in_brief(listed)
    return Worksheet(nodes, job.prunings, in_full, _cells(table) if in_full else ())


def _candidates(
    tree: Tree, source: MemorySource, job: Job, recipe: Recipe
) -> Iterator[tuple[int, list[CandidateSplit]]]:
    """Each node that is split, with every column's best split of its rows."""
    search = recipe.search
    bounds = monotone_bounds(tree, search) if search.bounded else None
    inner = np.flatnonzero(~tree.is_leaf & (tree.counts.weighted.total > 0))
    for batch, nodes in source.walk(search, tree, inner):
        if bounds is not None:
            batch.nodes.bounds[:] = bounds[:, nodes]
        scored = scored_columns(batch, int(tree.depths[nodes[0]]), job)
        yield from zip(nodes.tolist(), best_splits(batch, scored, recipe), strict=True)


@dataclass
class NodeWorker:
    """Counts one node's rows down the splits that its worksheet shows."""

    tree: Tree
    node: int
    table: Table
    members: NodeMembers
    method: Method

    def __post_init__(self) -> None:
        self._rows = RowsAtNode(self.table, self.members)
        self._stats = self.tree.counts.weighted.take(np.array([self.node]))

    def in_brief(self, candidates: Sequence[CandidateSplit]) -> NodeWorksheet:
        """The worksheet with only the best few columns counted."""
        return self._worksheet(candidates, FEW_COLUMNS)

    def in_full(self, candidates: Sequence[CandidateSplit], recipe: Recipe | None) -> NodeWorksheet:
        """The worksheet with the rows named. A `recipe` adds all the splits that it tries."""
        table, rows = self.table, self.members.rows
        positions = rows if table.positions is None else table.positions[rows]
        worksheet = self._worksheet(candidates, MOST_COLUMNS)
        columns = [each.split.column for each in worksheet.counted]
        tried = {column: self._tried(column, recipe) for column in columns} if recipe else {}
        return replace(worksheet, rows=RowList(positions, table.row_names(rows)), tried=tried)

    def _worksheet(self, candidates: Sequence[CandidateSplit], n_counted: int) -> NodeWorksheet:
        impurity = self.method.criterion.impurity(self._stats).item()
        split = self.tree.splits[self.node]
        if split is None:
            return NodeWorksheet(self.method, impurity, None)
        made, candidates = self._counted(split), as_listed(candidates)
        counted = [
            replace(made if each.split == split else self._counted(each.split), **vars(each))
            for each in candidates[:n_counted]
        ]
        for at, each in enumerate(counted):
            if each.divides_as(made):  # though the tree's threshold may be rounder
                made = counted[at] = replace(each, split=split)
        return NodeWorksheet(self.method, impurity, None, candidates, counted, made)

    def _tried(self, index: int, recipe: Recipe) -> list[ScoredSplit]:
        """The splits among which a column's best was chosen, if there were several."""
        column, cells = self.table.schema.columns[index], self._rows.cells(index)
        splits = splits_tried(index, column, cells, recipe)
        counted = [self._counted(split) for split in splits if len(splits) > 1]
        return [replace(x, eligible=is_large_enough(x.rows, recipe.search)) for x in counted]

    def _counted(self, split: Split) -> ScoredSplit:
        """Any split, with the counts of its branches and the gain that they give."""
        counts = counted_stump(split, self._rows.of_column(split.column), self.tree).counts
        branches = counts.take(np.arange(1, split.n_branches + 1))
        stats, weight = branches.weighted, counts.weighted.total.item(0)
        left_out = weight - float(stats.total.sum())
        shared = left_out if split.blank == BLEND and left_out > TIE * weight else 0.0
        loss = self.method.criterion.loss
        gain = max(float(loss(stats.together())[0] - loss(stats).sum()) / weight, 0.0)
        return ScoredSplit(split, gain, 0, 0, gain, True, None, stats, branches.rows.total, shared)


def _cells(table: Table) -> list[list[str]]:
    """A table as people read it, under a row of headings. Empty if it is too wide to print."""
    schema, rows = table.schema, np.arange(len(table))
    if len(schema.columns) > MOST_COLUMNS or table.target.ndim > 1:
        return []
    places = rows if table.positions is None else table.positions
    names = table.row_names(rows) or (places + 1).tolist()
    columns = [[format_value(table.identifier or "row"), *map(format_value, names)]]
    for column, cells in zip(
        (*schema.columns, schema.target), (*table.columns, table.target), strict=True
    ):
        columns.append([brief_name(column), *_texts(column, cells)])
    if table.counts is not None:
        columns.append(["rows", *map(format_weight, table.counts)])
    if table.weights is not None and table.weighted:
        columns.append(["weight", *map(format_weight, table.weights)])
    return [list(row) for row in zip(*columns, strict=True)]


def _texts(column: Column, cells: Array) -> list[str]:
    if column.numeric:
        return ["" if np.isnan(cell) else shown_number(column, cell) for cell in cells.tolist()]
    return ["" if code == BLANK else shown_category(column, code) for code in cells.tolist()]
