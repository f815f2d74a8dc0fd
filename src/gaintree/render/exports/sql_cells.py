"""How a query reads the cells of one column, so that it finds what the library finds."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple, Self

from gaintree.cells.blanks import blank_floats
from gaintree.cells.frame import BLANK
from gaintree.cells.matcher import TRUTH, Matcher, parse_scalar
from gaintree.cells.parsing import BLANK_WORDS
from gaintree.cells.values import parse_iso_date
from gaintree.errors import GaintreeError
from gaintree.render.exports.categories import Spellings, numbers_as_text
from gaintree.render.exports.sql_dialects import Dialect
from gaintree.render.exports.sql_numbers import number_in
from gaintree.tree.column import Column, Kind, Value

WriteLiteral = Callable[[Value], str]


class Form(NamedTuple):
    """An expression over a category column, and the literals that it may equal for a code."""

    expression: str
    literals: Callable[[int], list[str]]

    def test(self, codes: Sequence[int], negated: bool = False) -> str:
        return _among(self.expression, (x for code in codes for x in self.literals(code)), negated)


class SqlCell(NamedTuple):
    """The expressions by which a query tests one column."""

    blank: str  # true or false, and never NULL
    present: str
    number: str = ""  # of a numeric column; it may be NaN
    number_or_null: str = ""
    forms: Sequence[Form] = ()  # of a category column

    @classmethod
    def nullable(cls, or_null: str, number: str = "", forms: Sequence[Form] = ()) -> Self:
        """The cell that is blank just where the expression `or_null` is NULL."""
        return cls(f"{or_null} IS NULL", f"{or_null} IS NOT NULL", number, or_null, forms)


def sql_cell(column: Column, name: str, dialect: Dialect, literal: WriteLiteral) -> SqlCell:
    """How to test a column, whose quoted name is `name`."""
    if column.numeric:
        number = _without_blanks(number_in(column, name, dialect, literal), column, dialect)
        or_null = dialect.without_nan.format(number) if column.kind is Kind.NUMBER else number
        return SqlCell.nullable(or_null, number)
    values = column.categories
    if not dialect.has_column_types or any(isinstance(value, str) for value in values):
        return _text_cell(column, name, dialect, literal)
    or_null = name
    if not any(isinstance(value, bool) for value in values):
        or_null = name = _without_blanks(name, column, dialect)
        if dialect.has_booleans:
            or_null = dialect.without_nan.format(dialect.number.format(name))
    form = Form(name, lambda code: [literal(values[code])])
    return SqlCell.nullable(or_null, forms=[form])


def _without_blanks(number: str, column: Column, dialect: Dialect) -> str:
    """A number, or NULL where it is one of the column's `blanks`."""
    blanks = [dialect.double(each) for each in blank_floats(column) if math.isfinite(each)]
    if len(blanks) > 1:
        return f"CASE WHEN {_among(number, blanks, negated=True)} THEN {number} END"
    return f"NULLIF({number}, {blanks[0]})" if blanks else number


def _text_cell(column: Column, name: str, dialect: Dialect, literal: WriteLiteral) -> SqlCell:
    matcher = Matcher.of(column)
    spellings = Spellings(matcher, _aliases(matcher, dialect), _trim, _lower)
    if spellings.keep_spaces and dialect.ignores_trailing_spaces:
        raise GaintreeError(
            f"{dialect.title} cannot tell apart the categories of {column.name!r} that differ only "
            f"in spaces, such as {spellings.keep_spaces[0]!r}. Trim them, and learn the tree again."
        )
    wide = dialect.unicode_text if any(map(_has_wide_case, matcher.texts)) else None
    text = (wide or dialect.text).format(name)

    def lowered(key: str) -> str:
        """A key in lower case. Engines differ on other alphabets, so they lower those."""
        if key == key.lower() or not (wide or _has_wide_case(key)):
            return literal(key.lower())
        return f"LOWER({literal(key)})"

    @cache
    def literals(code: int) -> list[str]:
        keys = spellings.by_code.get(code, ())
        return [lowered(key) if any_case else literal(key) for key, any_case in keys]

    trimmed = dialect.trim.format(text)
    cell = f"LOWER({trimmed})"
    if spellings.keep_case:
        spaced = _among(trimmed, map(literal, spellings.keep_spaces))
        cased = _among(cell, map(lowered, spellings.keep_case))
        first = spaced and f"WHEN {spaced} THEN {text} "
        cell = f"CASE {first}WHEN {cased} THEN {trimmed} ELSE {cell} END"
    forms = [Form(cell, literals), *_typed_forms(column, matcher, name, dialect, literal)]
    if not (blanks := literals(BLANK)):
        return SqlCell.nullable(name, forms=forms)
    blank = _among(f"COALESCE({cell}, {blanks[-1]})", blanks)
    return SqlCell(blank, _among(cell, blanks, negated=True), forms=forms)


def _typed_forms(
    column: Column, matcher: Matcher, name: str, dialect: Dialect, literal: WriteLiteral
) -> list[Form]:
    """The forms that match categories held as numbers or dates, whose text may not be ours."""
    values: dict[int, list[Value]] = {}
    if not dialect.has_column_types:  # a `+` stops the cell from being converted
        name = f"+{name}"
        for key in (*matcher.spelled, *matcher.exact):
            too_big = isinstance(key, int) and abs(key) >= dialect.integers_below
            if isinstance(key, int | float) and not (too_big and key in matcher.spelled):
                values.setdefault(matcher.code(key), []).append(key)
    elif dialect.coerces and all(map(_is_figure, column.categories)):
        values = {code: [str(value)] for code, value in enumerate(column.categories)}
    return [Form(name, lambda code: list(map(literal, values.get(code, ()))))] if values else []


def _aliases(matcher: Matcher, dialect: Dialect) -> dict[str, int]:
    """The text that an engine makes of a category held as a number or truth value, by code."""
    aliases = {} if dialect.coerces else numbers_as_text(matcher, dialect.double_as_text)
    if not matcher.texts:
        return dict.fromkeys(sorted(BLANK_WORDS), BLANK)
    codes = {text.strip().lower(): code for text, code in matcher.texts.items() if code >= 0}
    if codes.keys() <= {*dialect.truths, *TRUTH}:  # so the engine may have loaded truth values
        truths = {word: at % 2 == 0 for at, word in enumerate(dialect.truths)} | TRUTH
        for word, code in codes.items():
            truth = truths[word]
            aliases.setdefault(str(truth if dialect.has_booleans else int(truth)), code)
    return aliases


def _among(expression: str, literals: Iterable[str], negated: bool = False) -> str:
    """A test that the expression is one of the literals. Empty if there are none."""
    listed = list(dict.fromkeys(literals))
    if len(listed) > 1:
        return f"{expression} {'NOT IN' if negated else 'IN'} ({', '.join(listed)})"
    return f"{expression} {'<>' if negated else '='} {listed[0]}" if listed else ""


def _trim(text: str) -> str:
    return text.strip(" ")


def _lower(text: str) -> str:
    """Lower case that joins whatever any engine joins. They differ on `İ` and the final sigma."""
    return text.lower().replace("i\u0307", "i").replace("ς", "σ")


def _has_wide_case(text: str) -> bool:
    return not text.isascii() and any(c.lower() != c.upper() for c in text if not c.isascii())


def _is_figure(value: Value) -> bool:
    """Whether an engine may have loaded it as a number or a date."""
    number = parse_scalar(value) if isinstance(value, str) else value
    return type(number) in (int, float) or bool(parse_iso_date(str(value)))
