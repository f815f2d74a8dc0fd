"""The fields of the report's form, with the rules by which `browser/cells/` reads their text."""

import math
import re
from collections.abc import Sequence

from gaintree.cells import dates, durations, numerals, spellings
from gaintree.cells.blanks import blank_values
from gaintree.cells.centuries import USUAL_FIRST_YEAR
from gaintree.cells.derived import codes_by_value
from gaintree.cells.frame import BLANK, UNSEEN
from gaintree.cells.magnitudes import TrainingRange
from gaintree.cells.matcher import Matcher
from gaintree.cells.parsing import BLANK_WORDS
from gaintree.cells.reader import wanted_cell
from gaintree.cells.units import unit_pattern
from gaintree.render.view.records import (
    CategoryRules,
    CellRules,
    DerivationView,
    FieldView,
    Grammar,
    OrderedRules,
)
from gaintree.tree.column import LOCAL, Column, Kind
from gaintree.tree.formatting import format_value
from gaintree.tree.formula import evaluate_formula, formula_text
from gaintree.tree.shown import brief_name, shown_category, shown_title

Steps = list[tuple[str, float]]


def field_of(column: Column) -> FieldView:
    labels = _offered(column)
    labelled = column.value_labels.items() if column.numeric else ()
    numbers = [(format_value(number), format_value(label)) for number, label in labelled]
    rules = cell_rules(column, labels)
    name, kind = shown_title(column), column.kind.value
    return FieldView(name, kind, labels, numbers, rules, _derivation(column))


def _offered(column: Column) -> list[str]:
    """The categories as the form offers them. No label may take over what another cell spells."""
    labels = [shown_category(column, code) for code in range(len(column.categories))]
    if not column.value_labels:
        return labels
    matcher = Matcher.of(column)
    for code, value in enumerate(column.categories):
        if value in column.value_labels and matcher.code(labels[code]) not in (code, UNSEEN):
            labels[code] += f" ({format_value(value)})"
    return labels


def _derivation(column: Column) -> DerivationView | None:
    if not column.derivation:
        return None
    formula, names = column.derivation.formula, [each.name for each in column.inputs]

    def operation(operator: str, *operands: Steps) -> Steps:
        return [*(step for operand in operands for step in operand), (operator, len(operands))]

    steps: Steps = evaluate_formula(
        formula,
        lambda name: [("input", names.index(name))],
        lambda number: [("constant", number)],
        operation,
    )
    inputs, codes = list(map(field_of, column.inputs)), list(codes_by_value(column).items())
    shown = {each.name: brief_name(each) for each in column.inputs}
    return DerivationView(formula_text(formula, shown.__getitem__), steps, inputs, codes)


def grammar() -> Grammar:
    return Grammar(
        blank_words=sorted({*BLANK_WORDS, ""}),
        lookalikes=_replacements(spellings.LOOKALIKES),
        plain_characters=_replacements(numerals.PLAIN_CHARACTERS),
        numeral=_for_javascript(numerals.NUMERAL.pattern),
        digits=[_for_javascript(numerals.DIGITS[mark].pattern) for mark in numerals.MARKS],
        dates=[_for_javascript(dates.WEEKDAY + form + dates.TIME) for form in dates.DATES],
        months=dates.MONTH_NUMBERS,
        duration=durations.DURATION,
        negative_duration=durations.NEGATIVE,
        time_of_day=durations.TIME_OF_DAY,
        units=list(durations.UNITS.values()),
    )


def cell_rules(column: Column, labels: Sequence[str]) -> CellRules:
    """How to read a column's typed text. `labels` are its categories as the page shows them."""
    return _ordered_rules(column) if column.numeric else _category_rules(column, labels)


def _ordered_rules(column: Column) -> OrderedRules:
    size, blanks = TrainingRange.of(column), blank_values(column.blanks)
    least, most, most_bare = (
        float(bound) if math.isfinite(bound) else None
        for bound in (size.least, size.most, size.most_bare)
    )
    written = column.notation
    return OrderedRules(
        kind=column.kind,
        mark=written.decimal,
        least=least,
        most=most,
        most_bare=most_bare,
        whole=bool(size.whole),
        takes_percent=bool(size.takes_percent),
        day_first=written.day_first,
        blanks=sorted(filter(_can_be_typed, blanks.texts)),
        blank_values=list(filter(math.isfinite, blanks.floats(column.kind is Kind.DATE))),
        hint=wanted_cell(column),
        unit=unit_pattern(written.unit) if written.unit else None,
        first_year=USUAL_FIRST_YEAR if written.first_year is None else written.first_year,
        zone=written.zone,
        takes_utc=written.zone != LOCAL or bool(written.some_utc),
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
    """Whether a text is free of half surrogate pairs, which UTF-8 cannot hold either."""
    return not re.search(r"[\ud800-\udfff]", text)


def _for_javascript(pattern: str) -> str:
    """A pattern in JavaScript's syntax, which names a group and refers to it in other ways."""
    return re.sub(r"\(\?P=(\w+)\)", r"\\k<\1>", pattern).replace("(?P<", "(?<")


def _replacements(table: dict[int, int] | dict[int, int | None]) -> dict[str, str]:
    return {chr(old): "" if new is None else chr(new) for old, new in table.items()}
