"""Names, literals and conditions in one dialect of SQL."""

import math
import re
from collections.abc import Iterable
from functools import cache

from sqlglot import exp

from gaintree.cells.values import Matcher, moment_spelled, reading
from gaintree.errors import GaintreeError
from gaintree.render.exports.cases import comparisons
from gaintree.render.exports.sql_dialects import Dialect
from gaintree.tree.conditions import Condition
from gaintree.tree.formatting import format_date, format_number
from gaintree.tree.schema import Column, Kind, Value

YES_AND_NO = {"yes", "no", "t", "f"}  # some engines load a column of these as BOOLEAN
POSTGRES_NAME_BYTES = 63
# A name has no escapes, so these would reach a terminal as they are.
CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


class Terms:
    def __init__(self, dialect: Dialect, columns: Iterable[Column], others: Iterable[str]) -> None:
        """`others` are all the names that a table may hold beside these columns."""
        self.dialect = dialect
        self.text = cache(self._text)
        by_key: dict[str | bytes, list[str]] = {}
        for name in others:
            by_key.setdefault(self._name_key(name), []).append(name)
        self._cells: dict[str, str] = {}
        self._blanks: dict[str, str] = {}
        self._keys: dict[str, list[list[Value]]] = {}
        for column in columns:
            if twins := set(by_key.get(self._name_key(column.name), ())) - {column.name}:
                raise self.refusal(
                    f"tell the column {column.name!r} from {min(twins)!r}",
                    "Rename one, and learn the tree again.",
                )
            self._add(column)

    def refusal(self, what: str, cure: str = "Export to Python instead.") -> GaintreeError:
        return GaintreeError(f"{self.dialect.title} cannot {what}. {cure}")

    def literal(self, value: Value) -> str:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, bool):
            return "TRUE" if value else "FALSE"
        if isinstance(value, int):
            if abs(value) >= self.dialect.integers_below:
                raise self.refusal(f"hold the whole number {value} exactly")
            return str(value)
        if math.isfinite(value):
            return self.dialect.double(value)
        if self.dialect.infinity is None:
            raise self.refusal("hold the infinite value that this tree uses")
        return self.dialect.infinity.format("-" if value < 0 else "")

    def blank(self, column: Column) -> str:
        return f"{self._blanks[column.name]} IS NULL"

    def holds(self, condition: Condition) -> str:
        """True for the cells that meet the condition, and false or NULL for the rest."""
        column = condition.column
        if condition.any_value:
            tests = [f"{self._blanks[column.name]} IS NOT NULL"]
        elif condition.ranged:
            tests = [self._in_range(condition)]
        elif condition.unseen:
            tests = [self._among(column, condition.excluded, negated=True)]
        else:
            tests = [self._among(column, condition.codes)] if condition.codes else []
        return " OR ".join([*tests, self.blank(column)] if condition.blank else tests)

    def _in_range(self, condition: Condition) -> str:
        column = condition.column
        # In every engine NaN fails `<=`, but in several it passes `>`.
        cell = (self._blanks if condition.high is None else self._cells)[column.name]
        return " AND ".join(
            f"{cell} {sign} {self._bound(column, bound)}" for sign, bound in comparisons(condition)
        )

    def _bound(self, column: Column, bound: float) -> str:
        short = bound.is_integer() and abs(bound) < 2**31
        text = format_number(bound) if short else self.literal(bound)
        return f"{text} /* {format_date(bound)} */" if column.kind is Kind.DATE else text

    def _among(self, column: Column, codes: Iterable[int], negated: bool = False) -> str:
        keys = [self.literal(key) for code in codes for key in self._keys[column.name][code]]
        cell = self._cells[column.name]
        if len(keys) == 1:
            test = f"{cell} {'<>' if negated else '='} {keys[0]}"
        else:
            test = f"{cell} {'NOT IN' if negated else 'IN'} ({', '.join(keys)})"
        may_be_nan = negated and self.dialect.has_booleans and _all_numbers(column)
        return f"{test} AND {self._blanks[column.name]} IS NOT NULL" if may_be_nan else test

    def _add(self, column: Column) -> None:
        dialect, name = self.dialect, self._name(column.name)
        cell = blank = name
        if column.kind is Kind.DATE:
            cell = blank = dialect.seconds.format(name)
        elif column.kind is Kind.NUMBER:
            cell = dialect.number.format(name)
            blank = dialect.without_nan.format(cell)
        else:
            cell = self._add_categories(column).format(name)
            if dialect.has_booleans and _all_numbers(column):
                blank = dialect.without_nan.format(dialect.number.format(name))
            elif dialect.name == "sqlite" and not _any_text(column):
                blank = f"NULLIF({name}, '')"
        self._cells[column.name], self._blanks[column.name] = cell, blank

    def _add_categories(self, column: Column) -> str:
        """Lists what stands for each category in a table. Gives the template for the cell."""
        dialect = self.dialect
        matcher = Matcher(column.categories, column.spellings)
        any_text = _any_text(column)
        keys: list[list[Value]] = [[str(v) if any_text else v] for v in column.categories]
        self._keys[column.name] = keys
        if any_text:
            for spelling in column.spellings:
                if (code := matcher.code(spelling)) >= 0 and spelling != keys[code][0]:
                    keys[code].append(spelling)
        words = any(isinstance(value, str) and _is_word(value) for value in column.categories)
        if dialect.name == "sqlite":  # any cell may be of any type, so both forms are listed
            spelled = [key for key in matcher.spelled if isinstance(key, int | float)]
            numbers = [key for key in column.categories if not isinstance(key, str)]
            for key in (*spelled, *numbers, *map(str, numbers)):
                too_big = isinstance(key, int) and abs(key) >= dialect.integers_below
                if not too_big and key not in (listed := keys[matcher.code(key)]):
                    listed.append(key)
            return dialect.coded if spelled or numbers else dialect.text
        if any_text and not dialect.has_booleans:  # so a truth value is held as 0 or 1
            for truth in matcher.spelled:
                if isinstance(truth, bool) and str(int(truth)) not in matcher.exact:
                    keys[matcher.code(truth)].append(str(int(truth)))
            return dialect.text
        return dialect.text if words else dialect.coded

    def _name(self, name: str) -> str:
        if re.search(self.dialect.bad_name, name) or CONTROLS.search(name):
            cure = "Rename it, and learn the tree again."
            raise self.refusal(f"have a column named {name!r}", cure)
        # SQLite would take a "name" that the table lacks for text, so it gets backticks.
        style = "mysql" if self.dialect.name == "sqlite" else self.dialect.name
        return exp.to_identifier(name, quoted=True).sql(style)

    def _name_key(self, name: str) -> str | bytes:
        if self.dialect.name == "postgres":
            return name.encode(errors="replace")[:POSTGRES_NAME_BYTES]
        if self.dialect.name in ("duckdb", "sqlite"):
            return name.encode(errors="replace").lower()  # they fold ASCII letters only
        return name if self.dialect.names_keep_case else name.lower()

    def _text(self, text: str) -> str:
        if re.search("[\x00\ud800-\udfff]", text):
            raise self.refusal(f"be given the text {text!r} in a query")
        if text.isprintable() and not re.search(r"\\|\$\{", text):
            return exp.Literal.string(text).sql(self.dialect.name)
        return self.dialect.spelled_out(text)


def _any_text(column: Column) -> bool:
    return any(isinstance(value, str) for value in column.categories)


def _all_numbers(column: Column) -> bool:
    return not any(isinstance(value, str | bool) for value in column.categories)


def _is_word(text: str) -> bool:
    """Whether no engine would have loaded this as anything but text."""
    return reading(text) is None and not moment_spelled(text) and text.lower() not in YES_AND_NO
