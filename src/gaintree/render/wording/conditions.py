"""Conditions in plain words, for the report and for explanations: `age is over 30`."""

import re
from collections.abc import Iterable
from dataclasses import replace

from gaintree.tree.conditions import Condition
from gaintree.tree.formatting import format_member, quoted
from gaintree.tree.shown import brief_name, label_of, shown_name

# A value that would read as more than one, or as a word of the sentence.
MISLEADING = re.compile(r" (and|or|nor) |^(blank|not .*|anything|nothing|an unseen value)$")


def sentence_of(conditions: Iterable[Condition]) -> str:
    """Conditions that all hold: `age is over 30 and region is North or East`."""
    return " and ".join(map(clause, conditions))


def clause(condition: Condition) -> str:
    """One condition in full: `age is over 30 (or blank)`."""
    return f"{shown_name(condition.column)} is {''.join(_words(condition))}"


def brief_clause(condition: Condition) -> tuple[str, str]:
    """A condition with any long label cut short.

    Returns:
        Its main words, and the aside that follows them, such as ` (or blank)`, if it has one.
    """
    main, aside = _words(condition)
    return f"{brief_name(condition.column)} is {main}", aside


def range_words(condition: Condition) -> str:
    """A range of numbers, dates or levels: `over 30 and at most 50`. Empty for a list."""
    if dates := condition.date_range:
        return dates
    column = condition.column
    # After a ratio, "over" reads as a division.
    over = "above" if column.derivation or column.ordinal else "over"
    sides = zip((over, "at most"), condition.bounds, strict=True)
    return " and ".join(f"{word} {bound}" for word, bound in sides if bound)


def _words(condition: Condition) -> tuple[str, str]:
    """What follows `is`, and an aside in brackets on the other cells that meet the condition."""
    if condition.any_value:
        return "anything" if condition.saw_blank else "not blank", ""
    if condition.only_blank:
        return "blank" if condition.blank else "nothing", ""
    if condition.starts_with_blank:
        return "blank", f" (or {_values(replace(condition, saw_blank=False))})"
    others = []
    if condition.saw_other and not condition.negated:
        others.append("a rare value")
    elif condition.says_unseen and condition.codes:
        others.append("an unseen value")
    if condition.saw_blank:  # "not red or blank" would deny both
        others.append("is blank" if condition.negated else "blank")
    return _values(condition), f" (or {', or '.join(others)})" if others else ""


def _values(condition: Condition) -> str:
    if label := condition.number_label:
        return label
    if (bit := condition.bit) is not None:
        return str(bit)
    if words := range_words(condition):
        return words
    if not (named := [_member(condition, code) for code in condition.named]):
        return "an unseen value"
    *first, last = named
    if not first:
        return f"not {last}" if condition.negated else last
    if condition.negated and len(named) == 2:
        return f"neither {first[0]} nor {last}"
    return f"{'not ' * condition.negated}{', '.join(first)} or {last}"


def _member(condition: Condition, code: int) -> str:
    value = label_of(condition.column, condition.column.categories[code])
    is_misleading = isinstance(value, str) and MISLEADING.search(value)
    return quoted(str(value)) if is_misleading else format_member(value)
