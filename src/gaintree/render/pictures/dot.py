"""The tree in Graphviz's DOT language."""

from gaintree.render.pictures.captions import Captions
from gaintree.render.pictures.diagram import diagram_of
from gaintree.render.view.palette import INK, MUTED, RULE, ink_on
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

# Graphviz refuses strings of over 16 kB and very long edges, and slows sharply on large graphs.
MAX_BOXES, MAX_BRANCHES, MAX_LINES = 5000, 200, 12


def to_dot(schema: Schema, tree: Tree) -> str:
    diagram = diagram_of(Captions(schema, tree), MAX_BOXES, MAX_BRANCHES, MAX_LINES)
    font = f'fontname="Helvetica", fontcolor="{INK}"'
    lines = [
        f"graph [rankdir={'LR' if diagram.sideways else 'TB'}, ordering=out, {font}]",
        f'node [shape=box, style="rounded,filled", color="{MUTED}", {font}, fontsize=12]',
        f'edge [arrowhead=none, color="{RULE}", {font}, fontsize=11]',
    ]
    if diagram.notes:
        lines.append(f"graph [label={_quoted(diagram.notes)}, labelloc=t]")
    for node in diagram.nodes:
        style = ', style="rounded,filled,dashed"' if node.folded else ""
        colours = f'fillcolor="{node.fill}", fontcolor="{ink_on(node.fill)}"'
        lines.append(f"{node.name} [label={_quoted(node.lines)}, {colours}{style}]")
        if node.parent:
            clear = [f"  {line}  " for line in node.label]  # of the edge, and of the next label
            edge = f"label={_quoted(clear)}, penwidth={node.thickness}"
            lines.append(f"{node.parent} -> {node.name} [{edge}]")
    return "digraph tree {\n" + "".join(f"    {line};\n" for line in lines) + "}\n"


def _quoted(lines: list[str]) -> str:
    """Lines as one label. `&` is escaped too, as Graphviz reads HTML entities even there."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'
