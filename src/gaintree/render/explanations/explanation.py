"""One row's way through the tree, in plain sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from gaintree.predict.single import RowPredictor
from gaintree.render.explanations.narration import Narrator
from gaintree.render.explanations.shown_cells import ShownCell, cell_of
from gaintree.tree.column import Value


@dataclass(frozen=True)
class Explanation:
    prediction: Value
    steps: tuple[str, ...]  # a sentence for each test on the way
    conclusion: str  # the answer, with the training rows behind it
    node: int  # the number of the node at which the row ends, or is first shared
    nodes: tuple[int, ...]  # the number of every node that the row, or a part of it, visits
    indices: tuple[int, ...] = field(repr=False)  # the same nodes, as the Tree has them

    def __str__(self) -> str:
        return "\n".join((*self.steps, self.conclusion))

    @property
    def line(self) -> str:
        return " ".join((*self.steps, self.conclusion))


def explain_row(narrator: Narrator, router: RowPredictor, row: Any) -> Explanation:
    row, columns = router.checked(row), narrator.schema.columns

    def shown(at: int) -> ShownCell:
        column = columns[at]
        if column.derivation:
            return narrator.derived[at].shown(
                {each.name: router.read(row, each) for each in column.inputs}
            )
        return cell_of(column, router.read(row, column), router.cell(row, column.name))

    end = router.descend(row, 0)
    end, parts = (end, []) if end >= 0 else (~end, router.parts(row, ~end))
    on_path = {narrator.columns[node] for node in narrator.path(end)}
    used = router.matchers.keys()
    cells = {at: shown(at) for at in (used if parts else used & on_path)}
    return explained(narrator, cells, end, parts)


def explained(
    narrator: Narrator, cells: Mapping[int, ShownCell], end: int, parts: Sequence[tuple[int, float]]
) -> Explanation:
    """The explanation of a row that ends at a node, or is shared out from there in `parts`."""
    tree, path = narrator.tree, narrator.path(end)
    hops = pairwise(path if tree.is_leaf[end] else (*path, end))
    steps = [narrator.sentence(node, reached, cells) for node, reached in hops]
    if parts:
        conclusion = narrator.blended(end, parts, cells)
        path = (*path[:-1], *narrator.visited(end, [node for node, _ in parts]))
    else:
        conclusion = narrator.conclusion(end)
    numbers = tuple(map(tree.numbers.item, path))
    all_steps, number = (*steps, *conclusion.steps), tree.numbers.item(end)
    return Explanation(conclusion.prediction, all_steps, conclusion.text, number, numbers, path)
