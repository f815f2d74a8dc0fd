"""What people see of a column and of its values: their labels, or else they themselves.

Whatever a program reads, or a user must type, is written with `format_value` instead.
"""

import math
import re
from collections.abc import Callable, Sequence

from gaintree.tree.column import Column, Value
from gaintree.tree.formatting import WIDEST_LABEL, format_member, format_ordered, format_value
from gaintree.tree.formula import date_of
from gaintree.tree.scales import MOST_LEVELS, listing_places

LONG_LABEL, KEPT_AT_ENDS = 90, 30  # characters
SENTENCE_END = re.compile(r"[?？]|\w{3}\. ")


def shown_title(column: Column) -> str:
    """A column's label or its name, where it stands alone."""
    return _with_label(column, format_value)


def shown_name(column: Column) -> str:
    """A column's label or its name among other words. A question is set off by quotes."""
    return _with_label(column, _set_off)


def brief_name(column: Column) -> str:
    """A column where it is named again and again. Of a long label, only the two ends stay.

    The name follows them, since the questions of one battery may differ anywhere.
    """
    if not has_long_label(column):
        return shown_name(column)
    title = shown_title(column)
    start, end = title[:KEPT_AT_ENDS].rsplit(" ", 1)[0], title[-KEPT_AT_ENDS:].split(" ", 1)[-1]
    return f"“{start} … {end}” ({format_value(column.name)})"


def has_long_label(column: Column) -> bool:
    return len(shown_title(column)) > max(LONG_LABEL, len(format_value(column.name)))


def _with_label(column: Column, write: Callable[[str], str]) -> str:
    """A column's label as `write` gives it. A part of a date, as `hour of x`, takes the date's."""
    if column.label:
        return write(column.label)
    if column.derivation and date_of(column.derivation.formula):
        date = column.inputs[0]
        part, of_date, rest = column.name.partition(f" of {date.name}")
        if date.label and of_date:
            return format_value(f"{part} of {write(date.label)}{rest}")
    return format_value(column.name)


def _set_off(label: str) -> str:
    is_sentence = len(label) > WIDEST_LABEL or SENTENCE_END.search(label)
    return f"“{format_value(label)}”" if is_sentence else format_value(label)


def label_of(column: Column, value: Value) -> Value:
    """A value's label, or the value itself if it has none."""
    return column.value_labels.get(value, value)


def shown_category(column: Column, code: int) -> str:
    return format_value(label_of(column, column.categories[code]))


def shown_member(column: Column, code: int) -> str:
    """A category that stands in a list."""
    return format_member(label_of(column, column.categories[code]))


def in_listing_order(column: Column, codes: Sequence[int]) -> Sequence[int]:
    """Ascending codes as a list shows them: weekdays, months and scales in their own order."""
    if len(codes) < 2 or column.ordinal or len(column.categories) > MOST_LEVELS:
        return codes
    places = listing_places(column.categories)
    return sorted(codes, key=places.__getitem__) if places else codes


def shown_number(column: Column, number: float) -> str:
    """A threshold or a cell with any label, as `2 (Disagree)`; or the level at or below it."""
    if column.ordinal and 0 <= number < len(column.categories):
        return shown_category(column, math.floor(number))
    text, label = format_ordered(column, number), column.value_labels.get(number)
    return f"{text} ({format_value(label)})" if label else text


def shown_cell(column: Column, number: float) -> str:
    """A cell of a number column. Of a mere pair of codes, only the label says anything."""
    label, profile = column.value_labels.get(number), column.profile
    is_pair = profile and profile.whole and profile.last == (profile.first or 0) + 1
    return format_value(label) if label and is_pair else shown_number(column, number)
