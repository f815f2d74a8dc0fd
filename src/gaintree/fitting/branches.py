"""Counts one node's rows down candidate splits, for `gains`, `--steps` and the editor."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from gaintree.fitting.draft import stump
from gaintree.fitting.members import NodeMembers, RowsByNode
from gaintree.predict.counting import count_population, count_table, with_population
from gaintree.render.wording import Wording, wording_of
from gaintree.sources.source import Batch
from gaintree.support.arrays import Array, Floats
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.tree.counts import Counts
from gaintree.tree.decision import Decision
from gaintree.tree.formatting import aligned, format_weight
from gaintree.tree.records import with_fields
from gaintree.tree.split import BLEND, STOP, Split, Splits
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree

MANY_CELLS = 500_000  # with fewer, the time is Python's, which threads cannot share


@dataclass(frozen=True)
class Branch:
    """The rows of a node that meet a condition. The `new_` figures are those of the test rows.

    It has a `rate` or a `mean`, as the tree's segments do. Without rows, that is None too.
    """

    condition: str
    rows: float
    rate: float | None = None
    mean: float | None = None
    new_rows: float | None = None
    new_rate: float | None = None
    new_mean: float | None = None


class Branches(tuple[Branch, ...]):
    """Some Branch records, which print as a table."""

    table: Sequence[Sequence[str]] = ()  # with a heading, and each figure in words
    labels: Sequence[str] = ()  # each condition, without the column's name

    def __repr__(self) -> str:
        return "\n".join(aligned(self.table)) if self else "no branches"


class RowsAtNode:
    """The rows of a table that reach one node, or all of them if `members` is None.

    A column is copied only when it is asked for.
    """

    def __init__(self, table: Table, members: NodeMembers | None = None) -> None:
        self._table, self.members = table, members

    @classmethod
    def of(cls, table: Table, tree: Tree, node: int) -> Self:
        if not node:
            return cls(table)
        return cls(table, RowsByNode.of(tree, table).at(node))

    @cached_property
    def without_columns(self) -> Table:
        bare = replace(self._table, columns=())
        return bare if self.members is None else bare.take(*self.members)

    def cells(self, column: int) -> Array:
        cells = self._table.columns[column]
        return cells if self.members is None else cells[self.members.rows]

    def of_column(self, column: int) -> Table:
        """These rows as a table with just that column."""
        schema = self._table.schema
        schema = replace(schema, columns=(schema.columns[column],))
        return replace(self.without_columns, schema=schema, columns=(self.cells(column),))


def counted_stump(split: Split, column: Table, like: Tree) -> Tree:
    """A tree of one split, with the counts of a table that has only that split's column.

    Blanks that the split would share among its branches are counted at the root alone.
    """
    blank = STOP if split.blank == BLEND else split.blank
    tree = stump(replace(split, column=0, blank=blank), like)
    return tree.recounted(count_table(tree, column))


@dataclass(frozen=True)
class SplitCounts:
    """A node's rows, divided by a split. Node 0 of `tree` has all, and the rest are branches."""

    tree: Tree
    placed: NodeStats  # of each branch, as the learner weighs them, without blanks that are shared
    held_out: Counts | None  # the test rows at the nodes of `tree`

    @property
    def rows(self) -> Floats:
        """The real rows of the node, and then of each branch."""
        return self.tree.counts.rows.total

    @cached_property
    def values(self) -> Floats:
        """The rate or the mean of the node, and then of each branch."""
        return self.tree.target.values(self.tree, self.shown)

    @property
    def shown(self) -> NodeStats:
        """The training rows as people read them: by `weights`, and not by `class_weight`."""
        return self.tree.counts.population

    @cached_property
    def new_values(self) -> Floats:
        """The rate or the mean of the test rows at the node, and then in each branch."""
        assert self.held_out
        return self.tree.target.values(self.tree, self.held_out.population)

    @property
    def explained(self) -> float:
        """The share of the node's deviance that the split removes."""
        whole, *parts = self.shown.deviance.tolist()
        return max(1 - sum(parts) / whole, 0.0) if whole > 0 else 0.0

    @property
    def figure_name(self) -> str:
        """What the values are, such as `rate of status = bad` or `mean of price`."""
        return self._words.figure_name

    @cached_property
    def _words(self) -> Wording:
        return wording_of(self.tree)

    def text(self, value: float) -> str:
        return "" if np.isnan(value) else self._words.value(float(value))

    def branches(
        self, conditions: Sequence[str], labels: Sequence[str], which: Iterable[int] | None = None
    ) -> Branches:
        """A record for each branch in `which`, or for all. Every branch is given its words."""
        name = self.tree.target.value_name
        samples = [("", self.rows, self.values)]
        heading = ["", "rows", self.figure_name]
        if self.held_out:
            samples.append(("new_", self.held_out.rows.total, self.new_values))
            heading += ["test rows", f"test {name}"]
        records, table = [], [heading]
        listed = list(range(len(conditions)) if which is None else which)
        for branch in listed:
            fields, cells = {}, [conditions[branch]]
            for prefix, all_rows, values in samples:
                rows, value = float(all_rows[1 + branch]), float(values[1 + branch])
                fields[f"{prefix}rows"] = int(rows) if rows.is_integer() else rows
                if not np.isnan(value):
                    fields[prefix + name] = value
                cells += [format_weight(rows), self.text(value)]
            records.append(with_fields(Branch, fields)(conditions[branch], **fields))
            table.append(cells)
        branches = Branches(records)
        branches.table, branches.labels = table, [labels[branch] for branch in listed]
        return branches


@dataclass(frozen=True)
class SplitCounter:
    """Counts the training rows and the test rows of one node down any split, once for each."""

    tree: Tree
    node: int
    training: RowsAtNode
    test: RowsAtNode | None
    workers: Workers
    _cache: dict[Split, SplitCounts] = field(default_factory=dict, repr=False)

    def counts_of_each(
        self, splits: Sequence[Split], batch: Batch, placed: Mapping[Split, NodeStats] | None = None
    ) -> list[SplitCounts]:
        """The counts of each of the splits that the search found in a batch of this one node.

        `placed` has their branches' stats, if the batch has already been divided by them.
        """
        table = self.training.without_columns
        # The batch counts codes, which is quicker, but only as the learner weighs and sums them.
        is_plain = (
            not table.weighted
            and table.row_weights is None
            and not table.schema.target.needs_recount
        )
        for split in splits:
            if is_plain and split.blank != BLEND and split not in self._cache:
                branches = placed[split] if placed else batch.divide(Splits.of([split]))
                self._cache[split] = self._count_codes(split, batch, branches)
        n_cells = len(table) * len(splits)
        return self.workers.map(self.counts_of, splits, n_cells if n_cells > MANY_CELLS else 0)

    def counts_of(self, split: Split) -> SplitCounts:
        """The counts of any split of the node."""
        if split not in self._cache:
            self._cache[split] = self._count_cells(split)
        return self._cache[split]

    def _count_codes(self, split: Split, batch: Batch, branches: NodeStats) -> SplitCounts:
        counts = Counts(NodeStats.joined([batch.nodes.stats, branches]))
        tree = stump(replace(split, column=0), self._template).recounted(counts)
        return SplitCounts(tree, branches, self._count_test_rows(tree, split.column))

    def _count_cells(self, split: Split) -> SplitCounts:
        table = self.training.of_column(split.column)
        tree = counted_stump(split, table, self._template)
        branches = tree.counts.weighted.take(np.arange(1, len(tree)))
        if split.blank == BLEND:  # blanks are shared out as the known rows are
            tree = stump(replace(split, column=0), tree).recounted(tree.counts)
            tree = tree.recounted(count_table(tree, table))
        if table.row_weights is not None:
            tree = with_population(tree, table)
        return SplitCounts(tree, branches, self._count_test_rows(tree, split.column))

    def _count_test_rows(self, tree: Tree, column: int) -> Counts | None:
        return count_population(tree, self.test.of_column(column)) if self.test else None

    @cached_property
    def _template(self) -> Tree:
        """A leaf with the settings of every stump, whose branches all give the rate of one class.

        Among many classes, with none named positive, that class is the node's own answer.
        """
        tree = self.tree
        decision = tree.decision if tree.ranks else Decision(int(tree.answers[self.node]))
        return replace(tree.pruned(np.zeros(len(tree), bool)), decision=decision)
