"""Counts the rows of one node down splits that are only being looked at."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from gaintree.fitting.draft import stump
from gaintree.fitting.members import NodeMembers, RowEnds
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
    """The rows of a table that reach one node. A column is copied only when it is asked for."""

    def __init__(self, table: Table, members: NodeMembers | None = None) -> None:
        """Without `members`, it holds all the rows."""
        self._table, self.members = table, members

    @classmethod
    def of(cls, table: Table, tree: Tree, node: int) -> Self:
        if not node:
            return cls(table)
        return cls(table, RowEnds.of(tree, table).at(node))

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


@dataclass(frozen=True)
class SplitCounts:
    """A node's rows, divided by a split. Node 0 of `tree` has all, and the rest are branches."""

    tree: Tree
    placed: NodeStats  # of each branch, as the learner weighs them, without blanks that are shared
    held_out: Counts | None

    @property
    def rows(self) -> Floats:
        return self.tree.counts.rows.total

    @cached_property
    def values(self) -> Floats:
        """The rate or the mean of each."""
        return self.tree.target.values(self.tree, self.shown)

    @property
    def shown(self) -> NodeStats:
        return self.tree.counts.population

    @cached_property
    def new_values(self) -> Floats:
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
        """A record for each branch, or for those in `which`. The words are for every branch."""
        name = self.tree.target.value_name
        sides = [("", self.rows, self.values)]
        heading = ["", "rows", self.figure_name]
        if self.held_out:
            sides.append(("new_", self.held_out.rows.total, self.new_values))
            heading += ["test rows", f"test {name}"]
        records, table = [], [heading]
        listed = list(range(len(conditions)) if which is None else which)
        for branch in listed:
            fields, cells = {}, [conditions[branch]]
            for prefix, all_rows, values in sides:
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
    """The training rows and the test rows at one node of a tree."""

    tree: Tree
    node: int
    training: RowsAtNode
    test: RowsAtNode | None
    workers: Workers
    _divisions: dict[Split, SplitCounts] = field(default_factory=dict, repr=False)

    def all_divided(self, splits: Sequence[Split], batch: Batch) -> list[SplitCounts]:
        """The divisions by splits that the search found in a batch of this one node."""
        table = self.training.without_columns
        # The batch counts codes, which is quicker, but only as the learner weighs and sums them.
        is_plain = (
            not table.weighted
            and table.row_weights is None
            and not table.schema.target.needs_recount
        )
        for split in splits:
            if is_plain and split.blank != BLEND and split not in self._divisions:
                placed = batch.divide(Splits.of([split]))
                stats = NodeStats.joined([batch.nodes.stats, placed])
                tree = self._stump(replace(split, column=0)).recounted(Counts(stats))
                self._divisions[split] = SplitCounts(tree, placed, self._tested(tree, split.column))
        n_cells = len(table) * len(splits)
        return self.workers.map(self.divided, splits, n_cells if n_cells > MANY_CELLS else 0)

    def divided(self, split: Split) -> SplitCounts:
        if split not in self._divisions:
            self._divisions[split] = self._counted(split)
        return self._divisions[split]

    def _counted(self, split: Split) -> SplitCounts:
        table = self.training.of_column(split.column)
        tree = self._stump(replace(split, column=0))
        shares = split.blank == BLEND
        counts = count_table(
            self._stump(replace(split, column=0, blank=STOP)) if shares else tree, table
        )
        tree = tree.recounted(counts)
        if shares:  # blanks are shared out as the known rows are
            tree = tree.recounted(count_table(tree, table))
        if table.row_weights is not None:
            tree = with_population(tree, table)
        placed = counts.weighted.take(np.arange(1, len(tree)))
        return SplitCounts(tree, placed, self._tested(tree, split.column))

    def _tested(self, tree: Tree, column: int) -> Counts | None:
        return count_population(tree, self.test.of_column(column)) if self.test else None

    def _stump(self, split: Split) -> Tree:
        """One split, whose branches all give the rate of one class, so that they compare."""
        tree = stump(split, self._like)
        return replace(tree, decision=self._decision)

    @cached_property
    def _like(self) -> Tree:
        return self.tree.pruned(np.zeros(len(self.tree), bool))

    @cached_property
    def _decision(self) -> Decision:
        """Among many classes, with none named positive, that class is the node's own answer."""
        tree = self.tree
        if not tree.ranks:
            return Decision(int(tree.answers[self.node]))
        return tree.decision
