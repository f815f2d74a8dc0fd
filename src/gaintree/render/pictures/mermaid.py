"""The tree as a Mermaid flowchart."""

import re
from collections import defaultdict

from gaintree.render.pictures.captions import Captions
from gaintree.render.pictures.diagram import diagram_of
from gaintree.render.view.palette import MUTED, ink_on
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

# Mermaid's own limits, which a diagram cannot raise, are 500 edges and 50,000 characters.
MAX_BOXES, MAX_CHARACTERS = 500, 50_000
MAX_BRANCHES, MAX_LINES = 100, 4

# All that Mermaid could read as Markdown, HTML, maths, an icon or a statement, even inside quotes.
_MARKUP = re.compile(r"[^\w ,.'/?%=…±·-]|_|(?<= ) |^[-=]|(?<=\d)\.(?!\d)|(?<=www)\.|d(?=irection)")
_LATE_MARKUP = re.compile(r"\\n|\$\$|:fa-")
_INVISIBLE = "#8288;"  # a word joiner


def to_mermaid(schema: Schema, tree: Tree) -> str:
    captions = Captions(schema, tree)
    n_boxes = MAX_BOXES
    while _length(chart := _flowchart(captions, n_boxes)) > MAX_CHARACTERS:
        n_boxes = n_boxes * 4 // 5
    return chart


def _flowchart(captions: Captions, max_boxes: int) -> str:
    diagram = diagram_of(captions, max_boxes, min(MAX_BRANCHES, max_boxes - 1), MAX_LINES)
    lines = []
    styled, thick = defaultdict(list), defaultdict(list)
    for index, node in enumerate(diagram.nodes):
        edge = f"{node.parent} ---|{_quoted(node.label)}| " if node.parent else ""
        lines.append(f"{edge}{node.name}({_quoted(node.lines)})")
        dashes = ",stroke-dasharray:4 3" if node.folded else ""
        styled[f"fill:{node.fill},color:{ink_on(node.fill)}{dashes}"].append(node.name)
        if node.parent and node.thickness > 1:
            thick[node.thickness].append(str(index - 1))
    if diagram.notes:
        lines.append(f"note[{_quoted(diagram.notes)}]")
    for index, (style, names) in enumerate(styled.items()):
        lines.append(f"classDef c{index} {style},stroke:{MUTED}")
        lines.append(f"class {','.join(names)} c{index}")
    lines += [f"linkStyle {','.join(edges)} stroke-width:{px}px" for px, edges in thick.items()]
    direction = "LR" if diagram.sideways else "TD"
    return f"flowchart {direction}\n" + "".join(f"    {line}\n" for line in lines)


def _quoted(lines: list[str]) -> str:
    def entity(match: re.Match[str]) -> str:
        code = "#nbsp;" if match[0] == " " else f"#{ord(match[0])};"
        # Line breaks, maths and icons are looked for after entities are decoded.
        return f"{code}{_INVISIBLE}" if _LATE_MARKUP.match(match.string, match.start()) else code

    return '"' + "<br>".join(_MARKUP.sub(entity, line) for line in lines) + '"'


def _length(text: str) -> int:
    """A text's length as JavaScript counts it."""
    return len(text.encode("utf-16-le")) // 2
