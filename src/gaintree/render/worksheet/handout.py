"""The worksheet as a hand-out: Markdown, with its formulas in TeX."""

from collections.abc import Iterator

from gaintree.render.text.outline import to_text
from gaintree.render.worksheet.markdown import code_block, display, heading, paragraph, table
from gaintree.render.worksheet.parts import SheetPart, SheetSection
from gaintree.render.worksheet.sections import rules_text, sections
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Method
from gaintree.tree.schema import Schema
from gaintree.tree.shown import shown_name
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import Worksheet

CLASS_SHARES = "Among some rows, let $p_k$ be the share of class $k$."
# For each impurity, a sentence on its symbols and then its formula.
DEFINITIONS = {
    Criterion.ENTROPY: (CLASS_SHARES, r"-\sum_k p_k \log_2 p_k"),
    Criterion.GINI: (CLASS_SHARES, r"1 - \sum_k p_k^2"),
    Criterion.VARIANCE: (
        "Among $n$ rows, let $y_i$ be the target of row $i$, and $m$ their mean.",
        r"\frac{1}{n} \sum_i (y_i - m)^2",
    ),
}
BRANCH_SHARES = "A split sends a share $s_b$ of a node's rows down branch $b$."


def to_handout(schema: Schema, tree: Tree, worksheet: Worksheet) -> str:
    """The table, the method, every node's working, any pruning, and the tree."""
    blocks = [heading(1, f"A decision tree for {shown_name(schema.target)}")]
    if worksheet.table:
        blocks += [heading(2, "The table"), table(SheetPart("", worksheet.table))]
    blocks += [heading(2, "The method"), *_definitions(tree.method)]
    blocks.append(paragraph(rules_text(tree, worksheet)))
    for section in sections(schema, tree, worksheet, with_ratio=False):
        blocks += _section(section)
    blocks += [heading(2, "The tree"), code_block(to_text(schema, tree))]
    return "\n\n".join(filter(None, blocks))


def _definitions(method: Method) -> Iterator[str]:
    """The formulas that the working puts its numbers into."""
    if method.criterion not in DEFINITIONS:
        return
    symbols, formula = DEFINITIONS[method.criterion]
    name, after = rf"\text{{{method.impurity}}}", rf"\text{{{method.impurity} after}}"
    yield from (symbols, display(f"{name} = {formula}"), BRANCH_SHARES)
    yield display(rf"{after} = \sum_b s_b \times \text{{{method.impurity} of branch }} b")
    yield display(rf"\text{{gain}} = {name} - {after}")
    if "ratio" in method.score:
        yield display(r"\text{split information} = -\sum_b s_b \log_2 s_b")
        yield display(r"\text{gain ratio} = \frac{\text{gain}}{\text{split information}}")


def _section(section: SheetSection) -> Iterator[str]:
    yield heading(3 if section.is_step else 2, section.title)
    yield from map(paragraph, section.lines)
    for part in section.parts:
        yield heading(3, part.heading)
        if part.table:
            yield table(part)
        yield from map(paragraph, part.lines)
