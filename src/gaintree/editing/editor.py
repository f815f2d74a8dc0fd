"""A table, and the trees that a user has made of it, one step at a time."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np

from gaintree import limits
from gaintree.editing.branching import at_argument, parse_branching, with_blanks_to
from gaintree.editing.by_hand import NodeSplitter, split_by_hand
from gaintree.editing.history import History, Snapshot, Step, call_of
from gaintree.editing.imported.departure import Departure
from gaintree.editing.naming import checked_name, with_name, with_names_of
from gaintree.editing.regrowth import grown_below, next_split
from gaintree.editing.tables import EditorTables
from gaintree.errors import GaintreeError, Notice, merged, warn_of
from gaintree.fitting.branches import Branches
from gaintree.learners.checks import check_options, column_named
from gaintree.learners.information import Gains, gains_at
from gaintree.model import Model
from gaintree.options import TreeOptions, is_a
from gaintree.targets.decisions import decision_of
from gaintree.tree.decision import Decision
from gaintree.tree.formatting import format_share, format_value
from gaintree.tree.shown import brief_name
from gaintree.tree.tree import Tree


class Editor:
    """A tree that can be changed by hand. Nodes go by their numbers, as the tree now prints.

    Each change returns the editor. A change that is refused changes nothing.
    """

    def __init__(self, history: History) -> None:
        self._history = history
        # The last is kept, as a split often follows `candidates`, and they follow it again.
        self._splitter: tuple[EditorTables, NodeSplitter] | None = None

    @property
    def model(self) -> Model:
        """The tree as it stands. Later changes leave this Model alone."""
        return self._history.current.model

    @property
    def departure(self) -> Departure | None:
        """Where the dict that was given as `model` first departs from the algorithm, and why.

        It is None if the editor began with no dict, and later changes leave it alone.
        """
        return self._history.departure

    def candidates(self, node: int = 1) -> Gains:
        """Every column's best split of a node, with the algorithm's own choice first."""
        tables, splitter = self._tables, splitter_at(self, node)
        name = tables.task.algorithm.name
        splitter.counts_of_offered()  # which is quicker than to count each anew
        gains = gains_at(
            tables.source,
            splitter.batch,
            splitter.counter,
            splitter.offered,
            tables.recipe,
            name,
        )
        return replace(gains, node=int(node), notices=merged(tables.task.notices))

    def profile(self, node: int, column: Any) -> Branches:
        """A record for each round range or each category of a column at a node, and its blanks."""
        place = column_named(self._tables.schema, str(column), "The profile")
        return splitter_at(self, node).histogram(place).branches()

    def split(
        self, node: int, column: Any, at: Any = None, *, blanks_to: int | None = None
    ) -> Self:
        """Splits a node on a column: by default, where the algorithm would.

        `at` is a threshold, a list of them, or a list of groups of categories. Categories that it
        does not name make one more branch, and None stands for a blank. `blanks_to` is the branch
        that blanks join, counted from 1. If the node is already split on that column, each subtree
        stays with most of its rows, and a warning says if one is lost or left with no rows.
        """
        schema = self._tables.schema
        index_of(self._tree, node)  # a wrong node is the first error to report
        place = column_named(schema, str(column), "The split")
        found = schema.columns[place]
        asked = None if at is None else parse_branching(found, at)
        splitter = splitter_at(self, node)
        branches = with_blanks_to(asked or splitter.best_branching(place), blanks_to, asked)
        tree, warning = split_by_hand(self._tables.source, splitter, place, branches)
        if warning and splitter.split and splitter.split.column == place:
            warn_of([Notice(f"The split of node {node} has changed. {warning}", warns=True)])

        if asked and branches.blank is not None:
            blanks_to = branches.blank + 1
        at = at_argument(found, asked) if asked else None
        call = call_of("split", node, found.name, at=at, blanks_to=blanks_to)
        return self._record(
            tree, Step(f"split node {node} on {brief_name(found)}", call, int(node))
        )

    def prune(self, node: int) -> Self:
        """Makes a node a leaf."""
        tree = self._tree.pruned(np.arange(len(self._tree)) != index_of(self._tree, node))
        return self._record(tree, Step(f"prune node {node}", call_of("prune", node), int(node)))

    def grow(
        self, node: int = 1, *, max_leaves: int | None = None, max_depth: int | None = None
    ) -> Self:
        """Learns all below a node anew, but for splits made by hand and those that lead to them.

        The limits are for what lies below the node. By default the model's hold for the whole tree.
        """
        index = index_of(self._tree, node)
        check_options(TreeOptions(max_leaves=max_leaves, max_depth=max_depth))
        tree, notices = grown_below(self._tables, self._tree, index, max_leaves, max_depth)
        call = call_of("grow", node, max_leaves=max_leaves, max_depth=max_depth)
        return self._record(tree, Step(f"grow below node {node}", call, int(node), notices))

    def grow_next(self) -> Self:
        """Splits the first leaf that the algorithm can split, as a textbook's next step does."""
        tree, node = next_split(self._tables, self._tree)
        return self._record(tree, Step(f"grow node {node}", call_of("grow_next"), node))

    def name(self, node: int, name: str | None) -> Self:
        """Gives a node a name, which it keeps for as long as its rule stays. None takes it away."""
        index, name = index_of(self._tree, node), checked_name(name)
        label = f"name node {node}" if name else f"take the name from node {node}"
        step = Step(label, call_of("name", node, name), int(node))
        return self._record(with_name(self._tree, index, name), step)

    def derive(self, name: str, formula: str) -> Self:
        """Adds a column that a formula works out, as the `derive` option of `learn` does."""
        tables = self._tables.with_formula(name, formula)
        step = Step(f"add the column {format_value(name)}", call_of("derive", name, formula))
        return self._record(self._tree, step, tables)

    def decide(
        self, *, costs: Any = None, cutoff: float | None = None, min_recall: float | None = None
    ) -> Self:
        """Chooses the answers by costs, a cut-off or a recall; with none, by the likeliest class.

        The splits stay. Later growth serves the choice, as `learn` does.
        """
        schema, tree = self._tables.schema, self._tree
        schema.target.require_classes("Its answers need no costs or cut-off.")
        asked = decision_of(schema, tree.counts.rows, None, costs, cutoff, min_recall)
        explicit = asked.explicit or tree.decision.explicit
        decision = replace(asked, positive=tree.decision.positive, explicit=explicit)
        call = call_of("decide", costs=costs, cutoff=cutoff, min_recall=min_recall)
        step = Step(f"answer by {_rule_name(decision)}", call)
        return self._record(
            tree.with_decision(decision), step, self._tables.with_decision(decision)
        )

    def undo(self) -> Self:
        """Takes back the last change."""
        self._history.undo()
        return self

    def redo(self) -> Self:
        """Makes again the change that was last taken back."""
        self._history.redo()
        return self

    def refitted(self) -> Model:
        """A model with these splits, counted on the held-out rows as well as the rest."""
        return self._tables.refitted(self._tree)

    def script(self) -> str:
        """Python that repeats the steps that stand, and so gives the same model."""
        return self._history.script()

    def widget(self) -> Any:
        """The studio, in a notebook. `model` follows its clicks. Needs the `widget` extra."""
        from gaintree.studio.widget import Studio

        return Studio(self)

    def __repr__(self) -> str:
        from gaintree.render.text.outline import to_text

        return to_text(self._tables.schema, self._tree, numbered=True)

    def _repr_svg_(self) -> str:
        return self.model.to_svg()

    @property
    def _tables(self) -> EditorTables:
        return self._history.current.tables

    @property
    def _tree(self) -> Tree:
        return self._history.current.tree

    def _record(self, tree: Tree, step: Step, tables: EditorTables | None = None) -> Self:
        """Adds a step, and the tree that it gave, to the history."""
        if tree.depth > limits.MAX_DEPTH:
            raise GaintreeError(
                f"The tree would be more than {limits.MAX_DEPTH:,} tests deep, which is the limit."
            )
        tables = tables or self._tables
        tree = with_names_of(tables.schema, self._tree, tree)
        self._history.add(Snapshot(step, tables, tables.counted(tree)))
        return self


def _rule_name(decision: Decision) -> str:
    if decision.min_recall is not None:
        return f"a recall of {format_share(decision.min_recall)}"
    if decision.cutoff is not None:
        return f"a cut-off of {format_share(decision.cutoff)}"
    return "costs" if decision.costs else "the likeliest class"


def index_of(tree: Tree, node: Any) -> int:
    """The place in the tree's arrays of the node with this number."""
    if not is_a(node, Integral) or not 1 <= int(node) <= len(tree):
        nodes = "only node 1" if len(tree) == 1 else f"nodes 1 to {len(tree):,}"
        raise GaintreeError(
            f"There is no node {node!r}. The tree now has {nodes}, numbered as it prints."
        )
    return int(np.argmax(tree.numbers == node))


def history_of(editor: Editor) -> History:
    """The editor's steps, for the studio."""
    return editor._history


def splitter_at(editor: Editor, node: Any) -> NodeSplitter:
    """The rows at the node with this number. The editor keeps them until others are asked for."""
    tables, tree = editor._tables, editor._tree
    index, splitter = index_of(tree, node), None
    if editor._splitter and editor._splitter[0] is tables:
        last = editor._splitter[1]
        is_same = last.counter.tree is tree and last.counter.node == index
        splitter = last if is_same else last.in_tree(tree, index)
    editor._splitter = tables, splitter or tables.splitter(tree, index)
    return editor._splitter[1]
