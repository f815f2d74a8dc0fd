"""The words for each node and edge of a picture, before they are fitted into a box."""

from functools import cached_property

import numpy as np

from gaintree.render.pictures.folding import Shown, leaves_below
from gaintree.render.pictures.lettering import clipped, counted
from gaintree.tree.conditions import Condition, node_conditions
from gaintree.tree.formatting import format_estimate, format_rows, format_value, format_weight
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

HOVER_LENGTH = 4000  # browsers show less than this
HOVER_CLASSES = 30


class Captions:
    def __init__(self, schema: Schema, tree: Tree) -> None:
        self.schema, self.tree = schema, tree
        self.classes = [format_value(label) for label in schema.classes]
        self.leaves = leaves_below(tree)
        self._conditions: dict[int, list[Condition]] = {}

    @cached_property
    def spreads(self) -> list[float]:
        return self.tree.spread[self.tree.answering_node].tolist()

    def condition(self, node: int) -> Condition:
        """On the edge into a node."""
        parent = int(self.tree.parent[node])
        if parent not in self._conditions:
            self._conditions[parent] = node_conditions(self.schema, self.tree, parent)
        return self._conditions[parent][node - self.tree.children(parent).start]

    def title(self, node: int) -> str:
        """The column that a node asks about, or a leaf's answer."""
        if self.tree.is_leaf[node]:
            return self.answer(node)
        return format_value(self.schema.columns[self.tree.splits.column[node]].name)

    def answer(self, node: int) -> str:
        answer = self.tree.answers[node]
        if self.tree.regression:
            return format_estimate(float(answer), self.spreads[node] or self.spreads[0])
        return self.classes[int(answer)]

    def spread(self, node: int) -> str:
        return f"± {format_estimate(self.spreads[node])}"

    def weight(self, box: Shown) -> float:
        return float(self.tree.weight[list(box.gathered or [box.node])].sum())

    def rows(self, box: Shown) -> str:
        return format_rows(self.weight(box))

    def hidden(self, box: Shown) -> str:
        leaves = int(self.leaves[list(box.gathered or [box.node])].sum())
        return f"{counted(leaves, 'leaf', 'leaves')} hidden"

    def gathered(self, box: Shown) -> str:
        return f"{len(box.gathered)} more branches"

    def mix(self, node: int, limit: int) -> list[tuple[int | None, str, float]]:
        """The code, name and weight of the classes present; past a limit, the rest as one."""
        counts = self.tree.stats[node]
        codes = np.flatnonzero(counts)
        if len(counts) > limit:
            codes = codes[np.argsort(-counts[codes], kind="stable")]
        named = codes if len(codes) <= limit else codes[: limit - 1]
        mix: list[tuple[int | None, str, float]] = [
            (code, self.classes[code], float(counts[code])) for code in named.tolist()
        ]
        if len(rest := codes[len(named) :]):
            mix.append((None, f"{len(rest)} others", float(counts[rest].sum())))
        return mix

    def summary(self, box: Shown, max_classes: int) -> list[str]:
        """All that a box says, a line at a time."""
        if box.gathered:
            return [self.gathered(box), self.rows(box), self.hidden(box)]
        lines = [self.title(box.node), self.rows(box)]
        if self.tree.regression:
            lines.append(f"mean {self.answer(box.node)} {self.spread(box.node)}")
        else:
            mix = self.mix(box.node, max_classes)
            lines += [f"{name}: {format_weight(weight)}" for _, name, weight in mix]
        return [*lines, self.hidden(box)] if box.folded else lines

    def hover(self, box: Shown) -> str:
        return "\n".join(clipped(line, HOVER_LENGTH) for line in self.summary(box, HOVER_CLASSES))

    @property
    def legend_hover(self) -> str:
        return clipped(
            "\n".join([format_value(self.schema.target.name), *self.classes]), HOVER_LENGTH
        )

    def edge_hover(self, box: Shown) -> str:
        if not box.gathered:
            return clipped(str(self.condition(box.node)), HOVER_LENGTH)
        labels = (self.condition(node).label for node in box.gathered[:HOVER_LENGTH])
        return clipped(f"{self.title(box.node)}: {'; '.join(labels)}", HOVER_LENGTH)
