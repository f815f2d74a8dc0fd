"""What people see of a column and of its values: their labels, or else they themselves.

Whatever a program reads, or a user must type, is written with `format_value` instead.
"""

import math
from collections.abc import Iterable

from gaintree.tree.column import Column, Value
from gaintree.tree.formatting import format_member, format_ordered, format_value
from gaintree.tree.formula import date_of


def shown_name(column: Column) -> str:
    """A column's label or its name. A part of a date, such as `weekday of x`, takes the date's."""
    if column.label:
        return format_value(column.label)
    if column.derivation and date_of(column.derivation.formula):
        date = column.inputs[0]
        part, of_date, rest = column.name.partition(f" of {date.name}")
        if date.label and of_date:
            return format_value(f"{part} of {date.label}{rest}")
    return format_value(column.name)


def shown_names(columns: Iterable[Column]) -> dict[str, str]:
    return {column.name: shown_name(column) for column in columns}


def label_of(column: Column, value: Value) -> Value:
    """A value's label, or the value itself if it has none."""
    return column.value_labels.get(value, value)


def shown_category(column: Column, code: int) -> str:
    return format_value(label_of(column, column.categories[code]))


def shown_member(column: Column, code: int) -> str:
    """A category that stands in a list."""
    return format_member(label_of(column, column.categories[code]))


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
