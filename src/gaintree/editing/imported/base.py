"""What the editor asks of a tree that was made elsewhere."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from gaintree import limits
from gaintree.cells.frame import Frame
from gaintree.errors import GaintreeError, suggestion
from gaintree.fitting.draft import DraftNode, tree_of_draft
from gaintree.fitting.recipe import Recipe
from gaintree.options import TableOptions
from gaintree.sources.memory import MemorySource
from gaintree.support.workers import Workers
from gaintree.table.plan import SPAN, AlgorithmNeeds, Plan
from gaintree.table.table import Table
from gaintree.tree.column import Kind
from gaintree.tree.evidence import Reason
from gaintree.tree.tree import Tree

CLASSIFICATION, REGRESSION = "classification", "regression"  # as the option `task` has them


class CountedImport(NamedTuple):
    """An imported tree with the counts of a table."""

    tree: Tree
    answers: Sequence[Any]  # that each node came with: a class's code or a number; None at a split
    notices: Sequence[str] = ()


class ImportedTree(ABC):
    """A tree whose columns, values and answers are yet to be found in a table."""

    called: ClassVar[str]  # in a message
    is_by_hand: ClassVar[bool]  # whether a person may have chosen its splits
    is_literal = False  # whether a script can spell it out

    @abstractmethod
    def defaults(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The options of `learn` that the tree itself suggests, beside those that were given."""

    @abstractmethod
    def table(
        self, frame: Frame, options: TableOptions, needs: AlgorithmNeeds, workers: Workers
    ) -> tuple[Table, TableOptions]:
        """Types a table, with each column that the tree tests kept, and read as it is tested.

        Returns:
            The table, and the options that give it.
        """

    @abstractmethod
    def counted(self, like: Tree, source: MemorySource, recipe: Recipe) -> CountedImport:
        """Counts the tree on the source of its `table`, with the settings of another tree."""

    def check_size(self, n_nodes: int, depth: int) -> None:
        if n_nodes > limits.MAX_IMPORTED_NODES:
            raise GaintreeError(
                f"The {self.called} has more than {limits.MAX_IMPORTED_NODES:,} nodes, which is "
                "the limit. Give a smaller tree."
            )
        if depth > limits.MAX_DEPTH:
            raise GaintreeError(
                f"The {self.called} is more than {limits.MAX_DEPTH:,} tests deep, which is the "
                "limit. Give a shallower tree."
            )


def uncounted(root: DraftNode, like: Tree) -> Tree:
    """The Tree of some linked nodes, with no rows yet."""
    tree = tree_of_draft(root, like)
    return replace(tree, reasons=np.full(len(tree), Reason.SCORED, np.int8))


def with_kinds(options: TableOptions, plan: Plan, kinds: Mapping[str, Kind]) -> TableOptions:
    """The options with these columns' kinds named too. The user's own choices come first."""
    every = {**kinds, **plan.kinds}

    def named(kind: Kind) -> Sequence[str]:
        return [name for name in every if every[name] is kind and name not in plan.levels]

    return replace(options, numeric=named(Kind.NUMBER), categorical=named(Kind.CATEGORY))


def not_a_feature(name: str, frame: Frame, plan: Plan) -> str:
    """The end of a sentence that says a tree tests this column: why it cannot, and the cure."""
    own = frame.find(name) or name
    if own == plan.target:
        return "which is the target. Name the column to predict as `target`."
    options = {SPAN: plan.span_option}
    for option, column in plan.parts.items():
        if column == own:
            return f"which is named in `{options.get(option, option)}`. Take it out of that."
    if own in frame.names:
        return "which is left out. Take it out of `ignore`."
    return f"and the table has no such column. {suggestion(name, plan.features)}"
