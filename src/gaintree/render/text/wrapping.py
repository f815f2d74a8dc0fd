"""Text and tables that fit a page's width, as a terminal counts it: a wide character is two."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

PAGE_WIDTH = 100
GAP = "  "  # between columns, and before the later lines of a wrapped rule
MOST_NARROW_LINES = 6  # a longer rule runs on across the page, under its figures
BEFORE_AND = re.compile(r" (?=and )")


def wrapped(text: str, width: int = PAGE_WIDTH) -> list[str]:
    """The lines of a text, broken between words."""
    return [text] if cell_len(text) <= width else _filled(text.split(" "), width, width, "")


def wrapped_rule(rule: str, width: int, later_width: int) -> list[str]:
    """The lines of a rule, broken within a condition only if that is longer than a line."""
    if cell_len(rule) <= width:
        return [rule]
    room = width - len(GAP)
    pieces = [
        piece
        for condition in BEFORE_AND.split(rule)
        for piece in ([condition] if cell_len(condition) <= room else condition.split(" "))
    ]
    return _filled(pieces, width, later_width, GAP)


def _filled(pieces: Iterable[str], width: int, later_width: int, indent: str) -> list[str]:
    """Lines of pieces with a space between them. A piece that is longer than a line is cut."""
    lines: list[str] = []
    for piece in pieces:
        limit = width if len(lines) == 1 else later_width
        if lines and cell_len(lines[-1]) + 1 + cell_len(piece) <= limit:
            lines[-1] += " " + piece
            continue
        room = (later_width if lines else width) - len(indent)
        for part in chop_cells(piece, room):
            lines.append(indent + part if lines else part)
    return lines


def shortened(text: str, width: int) -> str:
    """A text that fits a width, with an ellipsis in place of its end if it is longer."""
    return text if cell_len(text) <= width else chop_cells(text, width - 1)[0] + "…"


def width_of(column: Sequence[str]) -> int:
    """The width of a column's cells, under a heading that may take a line for each word."""
    heading, *cells = column
    return max(map(cell_len, [*heading.split(" "), *cells]))


def table_of_rules(columns: Sequence[Sequence[str]], least_width: int) -> Iterator[str]:
    """The lines of a table that fits the page. Each column starts with its heading.

    The first holds rules, which take the room that is left. To leave them `least_width`, the widest
    of the other columns are wrapped too.
    """
    rule_width, *widths = map(width_of, columns)
    room = PAGE_WIDTH - len(GAP) * len(widths)
    while sum(widths) + min(rule_width, least_width) > room:
        widths[widths.index(max(widths))] -= 1
    rule_width = min(rule_width, room - sum(widths))
    for at, (rule, *cells) in enumerate(zip(*columns, strict=True)):
        stacks = [wrapped_rule(rule, rule_width, rule_width), *map(wrapped, cells, widths)]
        if at == 0:  # headings stand on the line above their figures
            height = max(map(len, stacks))
            stacks = [[""] * (height - len(stack)) + stack for stack in stacks]
        elif len(stacks[0]) > MOST_NARROW_LINES and all(len(each) == 1 for each in stacks[1:]):
            stacks[0] = wrapped_rule(rule, rule_width, PAGE_WIDTH)
        for left, *others in zip_longest(*stacks, fillvalue=""):
            right = (" " * (w - cell_len(x)) + x for w, x in zip(widths, others, strict=True))
            yield GAP.join([left + " " * (rule_width - cell_len(left)), *right]).rstrip()
