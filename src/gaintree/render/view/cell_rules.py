"""What the report's form needs to read typed text as `predict` does. See `browser/cells/`."""

import math
import re
from collections.abc import Sequence

import msgspec

from gaintree.cells import dates, durations, numerals, spellings
from gaintree.cells.blanks import blank_values
from gaintree.cells.frame import BLANK
from gaintree.cells.magnitudes import TrainingRange
from gaintree.cells.matcher import Matcher
from gaintree.cells.parsing import BLANK_WORDS
from gaintree.tree.column import Column, Kind


class Grammar(msgspec.Struct, frozen=True, rename="camel"):
    """The patterns of `cells/`, in JavaScript's syntax.

    In those of numerals and dates, 0 stands for any digit.
    """

    blank_words: list[str]
    lookalikes: dict[str, str]  # characters that differ from others in no way that can be seen
    plain_characters: dict[str, str]
    numeral: str
    digits: list[str]  # under a decimal point, and under a decimal comma
    dates: list[str]
    months: dict[str, int]
    first_short_year: int
    duration: str
    negative_duration: str
    units: list[int]  # the seconds in each unit of a duration


class OrderedRules(msgspec.Struct, frozen=True, rename="camel", tag="ordered"):
    """How a column of numbers, dates or durations is read. A bound that is None is no bound."""

    kind: Kind
    mark: str | None
    least: float | None
    most: float | None
    most_bare: float | None
    whole: bool
    takes_percent: bool
    day_first: bool | None
    blanks: list[str]
    blank_values: list[float]  # the numbers, or the seconds of the dates, that are blanks too
    doubtful_from: float | None  # a date with a year of two digits is refused from here on


class CategoryRules(msgspec.Struct, frozen=True, rename="camel", tag="category"):
    """How text is matched to the codes of a column's categories."""

    mark: str | None
    texts: list[tuple[str, int | None]]  # None for a blank
    keeps_case: list[str]
    keeps_spaces: list[str]
    empty_is_blank: bool
    numbers: list[tuple[str, int | None]]  # as text, since JSON rounds numbers past 2^53
    labels: list[tuple[str, int]]  # for what cannot be typed, such as a line break


CellRules = OrderedRules | CategoryRules


def grammar() -> Grammar:
    return Grammar(
        blank_words=sorted({*BLANK_WORDS, ""}),
        lookalikes=_replacements(spellings.LOOKALIKES),
        plain_characters=_replacements(numerals.PLAIN_CHARACTERS),
        numeral=_for_javascript(numerals.NUMERAL.pattern),
        digits=[_for_javascript(numerals.DIGITS[mark].pattern) for mark in numerals.MARKS],
        dates=[_for_javascript(dates.WEEKDAY + form + dates.TIME) for form in dates.DATES],
        months=dates.MONTH_NUMBERS,
        first_short_year=dates.FIRST_SHORT_YEAR,
        duration=durations.DURATION,
        negative_duration=durations.NEGATIVE,
        units=list(durations.UNITS.values()),
    )


def cell_rules(column: Column, labels: Sequence[str]) -> CellRules:
    """`labels` are the column's categories as the page shows them."""
    return _ordered_rules(column) if column.numeric else _category_rules(column, labels)


def _ordered_rules(column: Column) -> OrderedRules:
    size, blanks = TrainingRange.of(column), blank_values(column.blanks)
    least, most, most_bare = (
        float(bound) if math.isfinite(bound) else None
        for bound in (size.least, size.most, size.most_bare)
    )
    return OrderedRules(
        kind=column.kind,
        mark=column.notation.decimal,
        least=least,
        most=most,
        most_bare=most_bare,
        whole=bool(size.whole),
        takes_percent=bool(size.takes_percent),
        day_first=column.notation.day_first,
        blanks=sorted(filter(_can_be_typed, blanks.texts)),
        blank_values=list(filter(math.isfinite, blanks.floats(column.kind is Kind.DATE))),
        doubtful_from=None if size.takes_either_century else dates.DOUBTFUL_CENTURY,
    )


def _category_rules(column: Column, labels: Sequence[str]) -> CategoryRules:
    matcher = Matcher.of(column)
    folding = matcher.folding()
    return CategoryRules(
        mark=column.notation.decimal,
        texts=[(text, _or_none(at)) for text, at in folding.codes.items() if _can_be_typed(text)],
        keeps_case=sorted(filter(_can_be_typed, folding.keeps_case)),
        keeps_spaces=sorted(filter(_can_be_typed, folding.keeps_spaces)),
        empty_is_blank=folding.empty_is_blank,
        numbers=[(str(number + 0), _or_none(code)) for number, code in matcher.numbers.items()],
        labels=[(text, code) for code, text in enumerate(labels) if matcher.code(text) != code],
    )


def _or_none(code: int) -> int | None:
    return None if code == BLANK else code


def _can_be_typed(text: str) -> bool:
    """Half of a surrogate pair cannot be, and cannot be written as UTF-8 either."""
    return not re.search(r"[\ud800-\udfff]", text)


def _for_javascript(pattern: str) -> str:
    """The two languages differ in how a group is named, and in how it is referred to."""
    return re.sub(r"\(\?P=(\w+)\)", r"\\k<\1>", pattern).replace("(?P<", "(?<")


def _replacements(table: dict[int, int] | dict[int, int | None]) -> dict[str, str]:
    return {chr(old): "" if new is None else chr(new) for old, new in table.items()}
