"""The answer for one row, in plain Python: one call into NumPy would cost more than the walk."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gaintree.cells.derived import codes_by_value, value_of
from gaintree.cells.frame import BLANK, UNSEEN
from gaintree.cells.matcher import Matcher
from gaintree.cells.reader import CellReader
from gaintree.cells.values import offset_of, plain
from gaintree.errors import GaintreeError
from gaintree.predict.matching import missing_columns, wrong_length
from gaintree.read.containers import open_frame
from gaintree.read.containers.base import name_of
from gaintree.read.containers.python import as_dict, has_names, is_sequence
from gaintree.tree.column import Column, Kind, Value, inputs_of, readings_of
from gaintree.tree.schema import Schema
from gaintree.tree.split import STOP
from gaintree.tree.tree import Tree

Row = dict[Any, Any] | list[Any] | tuple[Any, ...]

EXACT = 2.0**53  # past this, an int must be rounded to a float before it is compared
QUICK_TYPES: dict[Kind, frozenset[type]] = {
    Kind.NUMBER: frozenset({float, int, np.float64}),
    Kind.CATEGORY: frozenset({str, int, bool, float}),
    Kind.DATE: frozenset(),
    Kind.DURATION: frozenset({float, int}),
}


@dataclass(slots=True)
class NodeTest:
    """A node's split, laid out for speed."""

    name: str  # of its column or, if a formula gives that, of the first that the formula reads
    position: int  # in a row without names
    first_child: int
    quick_types: frozenset[type]  # a cell of one of these needs no conversion
    cuts: tuple[float, ...]
    branch_of_value: dict[Value, int] | None
    branch_of_code: dict[float, int]
    column: int
    blank: int
    unseen: int


class RowPredictor:
    """Answers one row at a time with one tree."""

    def __init__(self, schema: Schema, tree: Tree, matchers: Mapping[int, Matcher]) -> None:
        self.schema, self.tree, self.matchers = schema, tree, matchers
        columns = {at: schema.columns[at] for at in matchers}
        inputs = inputs_of(columns.values())
        known = {columns[at].name: matcher for at, matcher in matchers.items()}
        self.readers = {
            each.reading: CellReader(each, known.get(each.name))
            for each in readings_of(columns.values())
        }
        self.codes = {at: codes_by_value(each) for at, each in columns.items() if each.derivation}
        self.positions = {name: position for position, name in enumerate(schema.inputs)}
        self.needed = set(inputs)
        self.plain_numbers = {
            name for name, each in inputs.items() if each.numeric and _quick_types(each)
        }
        self.is_leaf: list[bool] = tree.is_leaf.tolist()
        # Each is made when a row first gets there.
        self.tests: list[NodeTest | None] = [None] * len(tree)
        self.answers = schema.target.labels(tree.answers)

    def predict(self, row: Any) -> Value:
        row = self.checked(row)
        node = self.descend(row, 0)
        if node >= 0:
            return self.answers[node]
        return self.schema.target.blend(self.tree, self.parts(row, ~node))

    def checked(self, row: Any) -> Row:
        """The row as a dict with every column that the tree uses, or a list of the right length."""
        if type(row) is dict and row.keys() >= self.needed:
            return row
        if type(row) is not list and type(row) is not tuple:
            if getattr(row, "shape", ())[:1] == (1,) and len(row.shape) == 2:
                return self._only_row(row)
            if has_names(row) and len(getattr(row, "shape", ())) < 2:
                return self._by_name(as_dict(row))
            if getattr(getattr(row, "dtype", None), "names", None):
                return self._by_name({name: row[name] for name in row.dtype.names})
            if not is_sequence(row) or len(getattr(row, "shape", ())) > 1:
                raise GaintreeError(
                    f"One row is a dict or a list of cells, not this {type(row).__name__}. "
                    "For a table, use `predict`."
                )
            plain_array = isinstance(row, np.ndarray) and row.dtype.kind not in "mM"
            row = row.tolist() if plain_array else list(row)
        if len(row) != len(self.positions):
            raise wrong_length(len(row), self.schema)
        return row

    def descend(self, row: Row, node: int) -> int:
        """The node where a checked row ends, or `~node` where it is blended."""
        named, tests, is_leaf = type(row) is dict, self.tests, self.is_leaf
        while not is_leaf[node]:
            test = tests[node] or self._test(node)
            cell = row[test.name if named else test.position]  # type: ignore[index]
            branch = None
            if type(cell) in test.quick_types:
                if test.branch_of_value:
                    branch = test.branch_of_value.get(cell)
                elif -EXACT < cell < EXACT:
                    branch = bisect_left(test.cuts, cell)
            if branch is None:
                branch = self._branch(test, row, cell)
            if branch < 0:
                return node if branch == STOP else ~node
            node = test.first_child + branch
        return node

    def cell(self, row: Row, name: str) -> Any:
        """A checked row's cell in one of the data's own columns, as it was given."""
        return row[name if type(row) is dict else self.positions[name]]  # type: ignore[index]

    def read(self, row: Row, column: Column) -> float:
        """A checked row's cell in one of the data's own columns, as a code or a number."""
        name = column.name
        cell = self.cell(row, name)
        if name in self.plain_numbers and type(cell) in (int, float) and -EXACT < cell < EXACT:
            return float(cell)
        if column.notation.zone and math.isfinite(offset_of(cell)):
            cell = cell.isoformat()  # which keeps its offset
        try:
            value = plain(cell)
        except GaintreeError as error:
            raise GaintreeError(f"In column {name!r}, {error}.") from None
        return self.readers[column.reading].read(value)

    def _encoded(self, row: Row, index: int) -> float:
        """A checked row's code or number in any column that the tree uses, derived or not."""
        column = self.schema.columns[index]
        if not column.derivation:
            return self.read(row, column)
        inputs = {each.name: self.read(row, each) for each in column.inputs}
        value = value_of(column.derivation.formula, inputs.__getitem__)
        if column.numeric:
            return value
        return BLANK if value != value else self.codes[index].get(value, UNSEEN)

    def _branch(self, test: NodeTest, row: Row, cell: Any) -> int:
        if cell is None or (type(cell) is float and cell != cell):
            return test.blank
        value = self._encoded(row, test.column)
        if test.branch_of_value is None:
            return test.blank if value != value else bisect_left(test.cuts, value)
        return test.blank if value == BLANK else test.branch_of_code.get(value, test.unseen)

    def _test(self, node: int) -> NodeTest:
        split = self.tree.splits[node]
        assert split is not None
        column = self.schema.columns[split.column]
        routes = [(code, branch) for branch, group in enumerate(split.groups) for code in group]
        self.tests[node] = test = NodeTest(
            column.inputs[0].name,
            self.positions[column.inputs[0].name],
            int(self.tree.first_child[node]),
            _quick_types(column),
            split.cuts,
            None if column.numeric else {column.categories[code]: at for code, at in routes},
            dict(routes),
            split.column,
            split.blank,
            split.unseen,
        )
        return test

    def parts(self, row: Row, start: int) -> list[tuple[int, float]]:
        """Where the parts of a checked row end, from the node `start` down.

        Returns:
            The node and the share of each part, in preorder.
        """
        tree, found, pending = self.tree, [], [(start, 1.0)]
        while pending:
            node, part = pending.pop()
            node = self.descend(row, node)
            if node >= 0:
                found.append((node, part))
                continue
            children = reversed(tree.children(~node))
            pending.extend((at, part * tree.shares[at]) for at in children if tree.shares[at])
        return found

    def _by_name(self, given: dict[Any, Any]) -> Row:
        row = {name_of(name): cell for name, cell in given.items()}
        if row.keys() >= self.needed:
            return row
        if list(given) == list(range(len(self.positions))):
            return list(given.values())
        missing = [name for name in self.schema.inputs if name in self.needed and name not in row]
        raise missing_columns(missing, list(row), self.schema)

    def _only_row(self, table: Any) -> Row:
        if hasattr(table, "iloc"):
            return self._by_name({name: cells.iloc[0] for name, cells in table.items()})
        if hasattr(table, "columns"):
            return self._by_name({name: table[name][0] for name in open_frame(table).names})
        return self.checked(table[0])


def _quick_types(column: Column) -> frozenset[type]:
    """The types of cell that need no conversion in this column."""
    has_odd_numbers = column.notation.percent or (column.numeric and column.blanks)
    return frozenset() if has_odd_numbers or column.derivation else QUICK_TYPES[column.kind]
