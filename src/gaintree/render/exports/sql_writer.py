"""Names, literals and conditions in one dialect of SQL."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import cache

from gaintree.errors import GaintreeError
from gaintree.render.exports.cases import comparisons, needs_comment
from gaintree.render.exports.sql_cells import SqlCell, sql_cell
from gaintree.render.exports.sql_dialects import Dialect
from gaintree.render.exports.sql_formulas import depth_of_brackets, formula_cell
from gaintree.tree.column import Column, Reading, Value, readings_of
from gaintree.tree.conditions import Condition
from gaintree.tree.formatting import format_number

# A name has no escapes, so these would reach a terminal as they are.
CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
ESCAPE_OR_VARIABLE = re.compile(r"\\|\$[{(]")  # what some engine or client would rewrite
# Nothing that ends a comment, or that a client substitutes.
INERT = re.compile(r"[\w <>=.,:+()!-]*")
BRACKETS = str.maketrans("{}", "()")
SMALLER = "Cut the tree down with `max_leaves`, or export to Python."
STACK_A_CASE, STACK_A_BRACKET = 6, 5  # the most places that each takes of a `parser_stack`


class SqlWriter:
    """Writes the conditions and values of one tree, and refuses what the engine cannot hold."""

    def __init__(self, dialect: Dialect, columns: Sequence[Column], others: Iterable[str]) -> None:
        """`others` are all the names that a table may hold beside these columns."""
        self.dialect = dialect
        self.text = cache(self._text)
        by_key: dict[str | bytes, list[str]] = {}
        for name in others:
            by_key.setdefault(dialect.name_key(name), []).append(name)
        self._cells: dict[str, SqlCell] = {}
        read: dict[Reading, SqlCell] = {}
        for column in readings_of(columns):
            if twins := set(by_key.get(dialect.name_key(column.name), ())) - {column.name}:
                raise self.refusal(
                    f"tell the column {column.name!r} from {min(twins)!r}",
                    "Rename one, and learn the tree again.",
                )
            name = self.name(column.name)
            read[column.reading] = sql_cell(column, name, dialect, self.literal)
        for column in columns:
            if column.derivation:
                inputs = {each.name: read[each.reading] for each in column.inputs}
                self._cells[column.name] = formula_cell(column, inputs, dialect)
            else:
                self._cells[column.name] = read[column.reading]

    @property
    def max_nesting(self) -> int:
        """How many CASE expressions may lie one within another, around the deepest of the tests."""
        brackets = max((depth_of_brackets(cell.number) for cell in self._cells.values()), default=0)
        room = (self.dialect.parser_stack - STACK_A_BRACKET * brackets) / STACK_A_CASE
        return max(int(min(room, self.dialect.max_nesting)), 1)

    def refusal(self, what: str, cure: str = "Export to Python instead.") -> GaintreeError:
        return GaintreeError(f"{self.dialect.title} cannot {what}. {cure}")

    def within_limit(self, sql: str) -> str:
        """The SQL, unless it is too long for the engine."""
        if len(sql) > (most := self.dialect.max_characters):
            what = f"take a query of over {most:,} characters, and this has {len(sql):,}"
            raise self.refusal(what, SMALLER)
        return sql

    def literal(self, value: Value) -> str:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, bool):
            return str(value).upper() if self.dialect.has_booleans else str(int(value))
        if isinstance(value, int):
            if abs(value) >= self.dialect.integers_below:
                raise self.refusal(f"hold the whole number {value} exactly")
            return str(value)
        if math.isfinite(value):
            return self.dialect.double(value)
        if self.dialect.infinity is None:
            raise self.refusal("hold the infinite value that this tree uses")
        return self.dialect.infinity.format("-" if value < 0 else "")

    def holds(self, condition: Condition) -> str:
        """A test that is true for cells that meet the condition, and otherwise false or NULL."""
        cell = self._cells[condition.column.name]
        if condition.any_value:
            tests = [cell.present]
        elif condition.ranged:
            # In every engine NaN fails `<=`, but in several it passes `>`.
            number = cell.number_or_null if condition.high is None else cell.number
            sides = (f"{number} {sign} {self._bound(x)}" for sign, x in comparisons(condition))
            tests = [" AND ".join(sides)]
        elif condition.unseen:
            tests = [" AND ".join([*_among(cell, condition.excluded, negated=True), cell.present])]
        else:
            tests = _among(cell, condition.codes)
        return " OR ".join([*tests, cell.blank] if condition.blank else tests)

    def commented(self, condition: Condition) -> str:
        """The test of `holds`, with a comment that gives it in words if it is hard to read."""
        test = self.holds(condition)
        if not needs_comment(condition):
            return test
        wordings = (str(condition).translate(BRACKETS), condition.predicate, "")
        words = next(filter(INERT.fullmatch, wordings))
        return f"{test} /* {words} */" if words else test

    def _bound(self, bound: float) -> str:
        short = bound.is_integer() and abs(bound) < 2**31
        return format_number(bound) if short else self.literal(bound)

    def name(self, name: str) -> str:
        if re.search(self.dialect.bad_name, name) or CONTROLS.search(name):
            cure = "Rename it, and learn the tree again."
            raise self.refusal(f"have a column named {name!r}", cure)
        opening, closing = self.dialect.quotes[0], self.dialect.quotes[1]
        return opening + name.replace(closing, 2 * closing) + closing

    def _text(self, text: str) -> str:
        if re.search("[\x00\ud800-\udfff]", text):
            raise self.refusal(f"be given the text {text!r} in a query")
        if text.isprintable() and not ESCAPE_OR_VARIABLE.search(text):
            escaped = text.replace("'", self.dialect.apostrophe)
            return f"{self.dialect.text_prefix}'{escaped}'"
        return self.dialect.spelled_out(text)


def _among(cell: SqlCell, codes: Sequence[int], negated: bool = False) -> list[str]:
    """A test for each form in which the table may hold these categories."""
    tests = (form.test(codes, negated) for form in cell.forms)
    return [test for test in tests if test]
