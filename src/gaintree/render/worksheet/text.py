"""The worksheet as plain text."""

import textwrap
from collections.abc import Iterable, Iterator

from gaintree.render.text.wrapping import PAGE_WIDTH
from gaintree.render.worksheet.parts import Line, SheetPart, SheetSection
from gaintree.render.worksheet.sections import rules_text, sections
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import Worksheet

INDENT = "  "


def to_worksheet(schema: Schema, tree: Tree, worksheet: Worksheet) -> str:
    """Every node's arithmetic and then any pruning, laid out to be checked by hand."""
    blocks = [textwrap.fill(rules_text(tree, worksheet), PAGE_WIDTH)]
    blocks += ("\n".join(_section(each)) for each in sections(schema, tree, worksheet))
    return "\n\n".join(blocks).lstrip()


def fitted_lines(lines: Iterable[Line], indent: str = "") -> Iterator[str]:
    """Lines that fit the page. What runs over is indented further."""
    for line in map(str, lines):
        if len(indent) + len(line) <= PAGE_WIDTH:
            yield indent + line
            continue
        yield from textwrap.wrap(
            line,
            PAGE_WIDTH,
            initial_indent=indent,
            subsequent_indent=indent + 2 * INDENT,
            break_on_hyphens=False,
        )


def _section(section: SheetSection) -> Iterator[str]:
    yield from fitted_lines([section.title])
    yield from fitted_lines(section.lines, INDENT)
    for part in section.parts:
        yield ""
        yield from _part(part)


def _part(part: SheetPart) -> Iterator[str]:
    indent = INDENT
    if not (part.table and part.table[0][0] == part.heading):  # or it would be said twice
        yield from fitted_lines([part.heading], indent)
        indent += INDENT
    yield from (indent + line for line in part.table_lines())
    yield from fitted_lines(part.lines, 2 * INDENT)
