"""Markdown that reads alike on GitHub, in Jupyter and through pandoc, whatever the text holds."""

import re
from collections.abc import Sequence

from gaintree.render.worksheet.formulas import Equation
from gaintree.render.worksheet.parts import Line, SheetPart

# What would start emphasis, code, a link, a tag, an entity, a citation, an emoji or a dash.
MARKUP = re.compile(r"[\\$`*_\[\]{}|~^@#&]|<(?![=\s])|:(?=\S)|(?<=www)\.|(?<=\.)\.|(?<=-)-")
# Mathematics is found after escapes are undone, but never across the edge of an element.
FENCED_OFF = {"$": r"<span>\$</span>", "\\": "<span>&#92;</span>"}
# What would make a list, a quotation or a definition of a paragraph that starts with it.
OPENING = re.compile(r"^(?:(?=[-+>=:(%])|\w+(?=[.)](?:\s|$))|Table(?=:))")


def escaped(text: str) -> str:
    """The Markdown that shows just this text, within a line."""
    return MARKUP.sub(lambda mark: FENCED_OFF.get(mark[0], "\\" + mark[0]), text.strip())


def heading(level: int, text: str) -> str:
    return f"{'#' * level} {escaped(text)}"


def paragraph(line: Line) -> str:
    if isinstance(line, Equation):
        return display(line.tex)
    return OPENING.sub(lambda start: start[0] + "\\", escaped(line))


def display(tex: str) -> str:
    """A formula on its own line. GitHub reads it as Markdown first, so it must hold no markup."""
    return f"$${tex}$$"


def table(part: SheetPart) -> str:
    """A part's table, with its figures flush right and its best row in bold."""
    headings, *rows = ([escaped(cell) for cell in row] for row in part.table)
    if part.best_row is not None:
        rows[part.best_row - 1] = [cell and f"**{cell}**" for cell in rows[part.best_row - 1]]
    # pandoc shares a page's width among the columns by the lengths of these rules.
    widths = [max(*map(len, column), 3) for column in zip(*part.table, strict=True)]
    rules = ["-" * width + ":" for width in widths]
    for at in [0, *[-1] * part.ends_in_words]:
        rules[at] = rules[at][::-1]
    return "\n".join(map(_row, [headings, rules, *rows]))


def code_block(text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(longest + 1, 3)
    return f"{fence}text\n{text.rstrip()}\n{fence}"


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
