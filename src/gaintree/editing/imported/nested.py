"""The textbook's nested dict, `{column: {value: subtree or label}}`, as a tree on a table."""

import math
import reprlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np

from gaintree.cells.frame import BLANK, Categories, Frame
from gaintree.cells.matcher import Matcher
from gaintree.cells.values import plain
from gaintree.counts.settings import Blanks
from gaintree.editing.imported.base import (
    REGRESSION,
    ImportedTree,
    not_a_feature,
    uncounted,
    with_kinds,
)
from gaintree.editing.imported.keys import (
    KeyedSplit,
    KeyMisfit,
    KeyReader,
    is_comparison,
    is_condition,
)
from gaintree.errors import Cure, GaintreeError, suggestion
from gaintree.fitting.builder import with_larger_branch_defaults
from gaintree.fitting.draft import DraftNode
from gaintree.fitting.members import RowsByNode
from gaintree.fitting.recipe import Recipe
from gaintree.learners.algorithms import ID3
from gaintree.options import TableOptions
from gaintree.sources.memory import MemorySource
from gaintree.support.arrays import Array
from gaintree.support.workers import Workers
from gaintree.table.plan import AlgorithmNeeds, Plan
from gaintree.table.table import Table
from gaintree.table.training import training_table
from gaintree.tree.column import Kind
from gaintree.tree.formatting import format_rows, format_value
from gaintree.tree.scales import in_order
from gaintree.tree.schema import Schema
from gaintree.tree.split import BLEND, Splits
from gaintree.tree.target import Target
from gaintree.tree.tree import Tree

SHAPE = "Write each split as {column: {value: subtree or label}}."
DEEPEST_LITERAL = 50  # tests; Python's parser takes only 200 brackets, one inside another
LARGEST_LITERAL = 2_000  # nodes
STEPS_NAMED = 4  # the last of those on the way to a node, in an error
NOT_FOR_ID3 = ("monotone", "exposure", "duration")


@dataclass(eq=False)
class DictNode:
    """A node as it was written: a label, or a column and the key of each child."""

    number: int  # from 1, in the order of writing
    parent: "DictNode | None" = None
    key: Any = None  # in its parent
    depth: int = 0
    label: Any = None
    column: str | None = None
    children: "list[DictNode]" = field(default_factory=list)

    @property
    def keys(self) -> list[Any]:
        return [child.key for child in self.children]

    def error(self, fault: str, *cures: Cure) -> GaintreeError:
        """An error that names the node, by its number and by the keys that lead to it."""
        steps, node = list[str](), self
        while node.parent and len(steps) < STEPS_NAMED:
            steps.append(f"{node.parent.column!r}: {reprlib.repr(node.key)}")
            node = node.parent
        way = ", ".join(["..."] * bool(node.parent) + steps[::-1])
        where = f"under {way}" if way else "its top"
        return GaintreeError(f"Node {self.number} of the dict ({where}) {fault}", cures=cures)


class DictTree(ImportedTree):
    """A nested dict whose shape has been checked. A bare label is a tree of one leaf."""

    called, is_by_hand = "dict", True

    def __init__(self, given: Any) -> None:
        self.nodes: list[DictNode] = []
        above: dict[int, None] = {}  # the ids of the dicts on the way to the node, in order
        pending: list[tuple[Any, DictNode | None, Any]] = [(given, None, None)]
        while pending:
            content, parent, key = pending.pop()
            node = DictNode(len(self.nodes) + 1, parent, key, parent.depth + 1 if parent else 0)
            self.nodes.append(node)
            if parent:
                parent.children.append(node)
            while len(above) > node.depth:
                above.popitem()
            if id(content) in above:
                raise node.error("is a dict that holds itself, so it never ends. Give it a label.")
            above[id(content)] = None
            branches = _read_node(node, content)
            self.check_size(len(self.nodes) + len(pending) + len(branches), node.depth)
            pending += [(child, node, key) for key, child in reversed(list(branches.items()))]
        self.splits = [node for node in self.nodes if node.children]
        self.is_literal = len(self.nodes) <= LARGEST_LITERAL and not any(
            node.depth > DEEPEST_LITERAL or isinstance(node.key, tuple) for node in self.nodes
        )

    def defaults(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Regression for labels with fractions, and id3 for a dict as a textbook writes one."""
        labels = [node.label for node in self.nodes if isinstance(node.label, float)]
        if any(options.get(name) for name in NOT_FOR_ID3) or options.get("task") == REGRESSION:
            return {}
        if labels:
            has_fraction = not all(label.is_integer() for label in labels)
            return {"task": REGRESSION} if has_fraction else {}
        is_plain = self.splits and not any(is_condition(node.key) for node in self.nodes)
        return {"algorithm": ID3.name} if is_plain else {}

    def table(
        self, frame: Frame, options: TableOptions, needs: AlgorithmNeeds, workers: Workers
    ) -> tuple[Table, TableOptions]:
        """Types the table as usual, and then again if the keys ask for a column another way."""
        plan, n_notices = Plan.of(frame, options, needs), len(frame.notices)
        table = training_table(frame, options, needs, workers)
        columns = {column.name: column for column in table.schema.columns}
        for node in self.splits:
            name = str(node.column)
            node.column = name = name if name in columns else frame.find(name) or name
            if name not in columns and name not in plan.features:
                raise node.error(f"splits on {name!r}, {not_a_feature(name, frame, plan)}")

        kinds, levels = {}, {}
        for name, kind in self._kinds_wanted(table.schema).items():
            if name in plan.kinds or name not in frame.names:
                continue
            if kind is Kind.CATEGORY or not isinstance(frame.read(name), Categories):
                kinds[name] = kind
            elif name not in columns:
                kinds[name] = Kind.CATEGORY
            elif order := in_order(columns[name].categories):
                levels[name] = order
        if not kinds and not levels:
            return table, options
        options = with_kinds(options, plan, kinds)
        options = replace(options, ordered={**plan.levels, **levels} or None)
        del frame.notices[n_notices:]
        return training_table(frame, options, needs, workers), options

    def _kinds_wanted(self, schema: Schema) -> dict[str, Kind]:
        """How the keys would have each column read that is left out, or that they do not suit."""
        readers, wanted = _readers(schema), dict[str, Kind]()
        for node in self.splits:
            name = str(node.column)
            if name not in readers:
                is_cut = any(map(is_comparison, node.keys))
                wanted.setdefault(name, Kind.NUMBER if is_cut else Kind.CATEGORY)
                continue
            try:
                readers[name].split(node.keys)
            except KeyMisfit as misfit:
                if misfit.kind:
                    wanted.setdefault(name, misfit.kind)
        return wanted

    def counted(self, like: Tree, source: MemorySource, recipe: Recipe) -> tuple[Tree, list[Any]]:
        readers, matcher = _readers(source.schema), Matcher.of(like.target)
        keyed, answers = dict[DictNode, KeyedSplit](), {}
        for node in self.nodes:
            try:
                if node.children:
                    keyed[node] = readers[str(node.column)].split(node.keys)
                else:
                    answers[node] = _answer(node, like.target, matcher)
            except KeyMisfit as misfit:
                raise node.error(str(misfit)) from None

        drafts = {node: DraftNode() for node in self.nodes}
        for node, (split, keys, _) in keyed.items():
            is_shared = recipe.search.blanks is Blanks.SHARED and not split.saw_blank
            drafts[node].split = replace(split, blank=BLEND) if is_shared else split
            drafts[node].children = [drafts[node.children[at]] for at in keys]
        written = {draft: node for node, draft in drafts.items()}
        root = drafts[self.nodes[0]]
        nodes = [written[draft] for draft in root.nodes()]
        tree = _completed(uncounted(root, like), source, [keyed.get(node) for node in nodes], nodes)
        if recipe.search.blanks is Blanks.LEARNED_SIDE:
            tree = _with_default_branches(tree)
        return tree, [answers.get(node) for node in nodes]


def is_label(value: Any) -> bool:
    return isinstance(value, str | Real | np.bool_)


def _read_node(node: DictNode, content: Any) -> Mapping[Any, Any]:
    """Gives a node its label or its column, and returns its branches."""
    if is_label(content):
        node.label = content.item() if isinstance(content, np.generic) else content
        return {}
    if not isinstance(content, Mapping):
        raise node.error(f"is {reprlib.repr(content)}, which is no label and no dict. {SHAPE}")
    if len(content) != 1:
        raise node.error(f"has {len(content):,} keys where one column's name belongs. {SHAPE}")
    ((column, branches),) = content.items()
    node.column = str(column)
    if not isinstance(branches, Mapping) or not branches:
        raise node.error(f"gives {node.column!r} no branches. {SHAPE}")
    return branches


def _readers(schema: Schema) -> dict[str, KeyReader]:
    return {column.name: KeyReader(at, column) for at, column in enumerate(schema.columns)}


def _answer(node: DictNode, target: Target, matcher: Matcher) -> float:
    """A leaf's label as a class's code, or as a number."""
    if target.has_classes:
        if (code := matcher.code(plain(node.label))) >= 0:
            return code
        fault = f"is not a class of {target.name!r}"
        cure = suggestion(node.label, map(str, target.categories))
    else:
        with suppress(ValueError, OverflowError):
            if math.isfinite(number := float(node.label)):
                return number
        fault, cure = f"is not a number, as those of {target.name!r} are", "Give a number."
    label = reprlib.repr(node.label)
    if node.parent is None:
        raise GaintreeError(
            f"`model` is what `learn` or `load` returns, a nested dict or a scikit-learn tree, not "
            f"a {type(node.label).__name__}. As the label of a lone leaf, {label} {fault}."
        )
    raise node.error(
        f"answers {label}, which {fault}. {cure} Or name another column as the `target`."
    )


def _completed(
    tree: Tree,
    source: MemorySource,
    keyed: Sequence[KeyedSplit | None],
    nodes: Sequence[DictNode],
) -> Tree:
    """The tree counted, with what only its rows can say of each split. Each must have a branch."""
    tree, table = source.recount(tree), source.table
    members, splits = RowsByNode.of(tree, table), [tree.splits[at] for at in range(len(tree))]
    for at in np.argsort([node.number for node in nodes]).tolist():
        split, found = splits[at], keyed[at]
        if split is None or found is None:
            continue
        rows = members.at(at).rows
        cells = table.columns[split.column][rows]
        is_blank = cells == BLANK if split.groups else np.isnan(cells)
        if split.blank == BLEND:
            split = replace(split, saw_blank=bool(is_blank.any()))
        elif is_blank.any() and not split.saw_blank:
            raise nodes[at].error(
                f"has no branch for the {_rows(table, rows[is_blank])} in which "
                f"{nodes[at].column!r} is blank. Add the key 'is blank', or choose c4.5 as the "
                "`algorithm`, which shares blanks among the branches.",
                Cure("Share the blanks, as C4.5 does", {"algorithm": "c4.5"}),
            )
        named = [code for group in split.groups for code in group]
        others = np.setdiff1d(cells[~is_blank], named).tolist() if named else []
        if others and split.unseen < 0:
            value = table.schema.columns[split.column].categories[others[0]]
            raise nodes[at].error(
                f"has no branch for the {_rows(table, rows[cells == others[0]])} in which "
                f"{nodes[at].column!r} is {format_value(value)}. Add the key {value!r}."
            )
        if others and found.is_negated:
            groups, first = list(split.groups), split.groups[split.unseen]
            groups[split.unseen] = (*np.intersect1d(first, cells).tolist(), *others)
            split = replace(split, groups=tuple(groups))
        splits[at] = split
    return replace(tree, splits=Splits.of(splits))


def _rows(table: Table, rows: Array) -> str:
    return format_rows(len(rows) if table.counts is None else table.counts[rows].sum())


def _with_default_branches(tree: Tree) -> Tree:
    """Sends what no key takes down the branch for other values, or else down the largest."""
    given = tree.splits
    tree = with_larger_branch_defaults(tree, given.unseen < 0)
    blank = np.where(given.saw_blank, given.blank, tree.splits.unseen)
    return replace(tree, splits=replace(tree.splits, blank=blank))
