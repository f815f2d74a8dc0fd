"""All that an editor knows apart from its tree: its rows, and how it learns from them."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

from gaintree.editing.alignment import recounted
from gaintree.editing.by_hand import NodeSplitter
from gaintree.editing.formulas import derived_column, with_column
from gaintree.editing.held_out import concatenated
from gaintree.editing.source_file import SourceFile
from gaintree.errors import GaintreeError
from gaintree.fitting.bounds import monotone_bounds
from gaintree.fitting.branches import RowsAtNode, SplitCounter
from gaintree.fitting.members import NodeMembers
from gaintree.fitting.recipe import Recipe
from gaintree.fitting.validation_rows import ValidationRows
from gaintree.learners.task import Task
from gaintree.model import Model
from gaintree.options import TableOptions
from gaintree.sources.memory import MemorySource
from gaintree.table.table import Table
from gaintree.tree.decision import Decision
from gaintree.tree.origin import Origin
from gaintree.tree.privacy import with_rare_values_unnamed
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class EditorTables:
    task: Task
    source: MemorySource
    can_grow: bool  # not if the model was pruned against a table that was not given again
    table_options: TableOptions
    test: Table | None = None
    holds_out: bool = False  # whether the test rows are a part of the table that was given
    origin: Origin | None = None
    file: SourceFile | None = None  # None if the table came from memory
    test_file: SourceFile | None = None

    @property
    def schema(self) -> Schema:
        return self.source.schema

    @cached_property
    def recipe(self) -> Recipe:
        return self.task.algorithm.recipe(self.source, self.task.job)

    def counted(self, tree: Tree) -> Tree:
        """A tree of the training rows, with all the counts that a model keeps."""
        return self.task.counted(tree, self.source)

    def model(self, tree: Tree) -> Model:
        """The model of a tree that has been `counted`."""
        task = self.task
        notices = task.notices_on(tree)
        tree = with_rare_values_unnamed(self.schema, tree)
        name = task.algorithm.name
        return Model(self.schema, tree, name, notices, None, task.remembered, self.origin)

    def refitted(self, tree: Tree) -> Model:
        """The tree's model, counted on the training and the held-out rows together."""
        if self.test is None or not self.holds_out:
            raise GaintreeError("No rows are held out, so the tree already has them all.")
        table = concatenated(self.source.table, self.test)
        source = MemorySource.of(table, self.task.algorithm.binned, self.source.workers)
        origin = self.origin and replace(self.origin, share=0.0, held_out=None)
        whole = replace(self, source=source, origin=origin)
        return whole.model(whole.counted(recounted(tree, source)))

    def with_formula(self, name: str, text: str) -> "EditorTables":
        """The tables with one more column, after the others."""
        old, workers = self.task, self.source.workers
        formulas = old.remembered.get("derive", {})
        column = derived_column(self.source.table, formulas, name, text)
        table = with_column(self.source.table, column, workers)
        source = self.source.widened(table, old.algorithm.binned)
        task = copy(old)
        task.source = source
        task.remembered = {**old.remembered, "derive": {**formulas, name: text}}
        if old.job.validation:  # which must now read the new column too
            rows = ValidationRows(old.options.validation, source, self.table_options)
            task.job = replace(old.job, validation=rows.pruning(str(old.options.prune)))
        test = with_column(self.test, column, workers) if self.test else None
        return replace(self, task=task, source=source, test=test)

    def with_decision(self, decision: Decision) -> "EditorTables":
        """The tables whose trees answer by this decision, and are grown to serve it."""
        task, weights = copy(self.task), decision.class_weights(self.source.stats[0])
        task.decision = decision
        task.job = replace(task.job, decision=decision, class_weights=weights)
        return replace(self, task=task)

    def splitter(self, tree: Tree, index: int) -> NodeSplitter:
        """The rows at a node of the tree, ready to be split."""
        number, search = int(tree.numbers[index]), self.recipe.search
        if not tree.counts.weighted.total[index]:
            raise GaintreeError(f"No row reaches node {number}, so it cannot be split.")
        ((batch, _),) = self.source.walk(search, tree, [index])
        if search.bounded:
            batch.nodes.bounds[:] = monotone_bounds(tree, search)[:, [index]]
        table = self.source.table
        if index and not tree.shares_blanks:  # the batch already knows its rows
            training = RowsAtNode(table, NodeMembers(batch.nodes.rows.index))
        else:
            training = RowsAtNode.of(table, tree, index)
        test = RowsAtNode.of(self.test, tree, index) if self.test else None
        counter = SplitCounter(tree, index, training, test, self.source.workers)
        return NodeSplitter(batch, self.recipe, number, counter)
