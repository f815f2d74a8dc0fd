"""The condition on an edge, fitted to a label."""

import re

from gaintree.render.view.fonts import LABEL, clipped
from gaintree.render.wording.conditions import clause
from gaintree.tree.conditions import Condition

LABEL_WIDTH, LABEL_LINES = 150, 3
HOVER_LENGTH = 4000  # browsers show less than this
LINE_BREAK = re.compile(r" (?=and )|(?<!\bon)(?<!\bat) (?=or )")  # `on or after` stays whole


def in_full(condition: Condition) -> str:
    """A condition with its column's name, cut short only if it lists thousands of characters."""
    return clipped(str(condition), HOVER_LENGTH)


def in_words(condition: Condition) -> str:
    """A condition as a page says it, cut short as by `in_full`."""
    return clipped(clause(condition), HOVER_LENGTH)


def label_lines(condition: Condition) -> list[str]:
    if not is_range(condition):
        return fitted_list(condition, _label_text(condition), LABEL_WIDTH, LABEL_LINES)
    # A threshold is never broken or shortened.
    text = condition.label.replace("<=", "≤")
    if LABEL.width(text) <= LABEL_WIDTH * 0.8:
        return [text]
    return LINE_BREAK.split(text)


def is_range(condition: Condition) -> bool:
    """Whether it is a range whose bounds are bare numbers, or are short enough to show whole."""
    if condition.ranged and not condition.column.value_labels:
        return True
    return not condition.number_label and 0 < max(map(LABEL.width, condition.bounds)) <= LABEL_WIDTH


def is_cut_short(condition: Condition) -> bool:
    """Whether a condition's list of values is too long for its label."""
    lines = LABEL.wrapped(_label_text(condition), LABEL_WIDTH, LABEL_LINES + 1)
    return not is_range(condition) and len(lines) > LABEL_LINES


def fitted_list(condition: Condition, text: str, room: float, max_lines: int) -> list[str]:
    """A label, wrapped. If shortened, it still counts its values and says if it takes blanks."""
    lines = LABEL.wrapped(text, room, max_lines + 1)
    if len(lines) <= max_lines:
        return lines
    named = len(condition.excluded if condition.negated else condition.codes)
    notes = [f"({named:,} values)"] if named > 1 else []
    if condition.saw_blank:
        notes.append("or blank")
    if not notes:
        return LABEL.wrapped(text, room, max_lines)
    return [*LABEL.wrapped(text, room, max_lines - 1), " ".join(notes)]


def _label_text(condition: Condition) -> str:
    text = condition.label
    if any(condition.bounds) and not condition.number_label:
        return text.replace("<= ", "≤ ")
    return f"≠{text[2:]}" if condition.negated and text.startswith("!=") else text
