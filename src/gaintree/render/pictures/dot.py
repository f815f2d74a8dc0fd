"""The tree in Graphviz's DOT language."""

from gaintree.render.pictures.captions import Captions
from gaintree.render.pictures.diagram import grows_sideways, notes, parts
from gaintree.render.pictures.folding import fold, most_telling
from gaintree.render.view.palette import INK, MUTED, RULE, ink_on
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

# Graphviz refuses strings of over 16 kB and very long edges, and slows sharply on large graphs.
MAX_BOXES, MAX_BRANCHES, MAX_LINES = 5000, 200, 12


def to_dot(schema: Schema, tree: Tree) -> str:
    boxes = list(fold(tree, 0, MAX_BRANCHES, set(most_telling(tree, MAX_BOXES, MAX_BRANCHES))))
    font = f'fontname="Helvetica", fontcolor="{INK}"'
    lines = [
        f"graph [rankdir={'LR' if grows_sideways(boxes) else 'TB'}, ordering=out, {font}]",
        f'node [shape=box, style="rounded,filled", color="{MUTED}", {font}, fontsize=12]',
        f'edge [arrowhead=none, color="{RULE}", {font}, fontsize=11]',
    ]
    captions = Captions(schema, tree)
    if sentences := notes(captions, boxes):
        lines.append(f"graph [label={_quoted(sentences)}, labelloc=t]")
    for part in parts(captions, boxes, MAX_LINES):
        style = ', style="rounded,filled,dashed"' if part.folded else ""
        colours = f'fillcolor="{part.fill}", fontcolor="{ink_on(part.fill)}"'
        lines.append(f"{part.name} [label={_quoted(part.lines)}, {colours}{style}]")
        if part.parent:
            clear = [f"  {line}  " for line in part.label]  # of the edge, and of the next label
            edge = f"label={_quoted(clear)}, penwidth={part.thickness}"
            lines.append(f"{part.parent} -> {part.name} [{edge}]")
    return "digraph tree {\n" + "".join(f"    {line};\n" for line in lines) + "}\n"


def _quoted(lines: list[str]) -> str:
    """Graphviz reads HTML entities even in a plain label."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'
