"""The words for each node and edge of a picture, before they are fitted into a box."""

from functools import cached_property

import numpy as np

from gaintree.render.pictures.folding import Shown, leaves_below
from gaintree.render.pictures.lettering import clipped, counted
from gaintree.render.pictures.palette import Palette
from gaintree.tree.answers import answer_text, decision_text, rows_text, weighted_text
from gaintree.tree.conditions import Condition, node_conditions
from gaintree.tree.evidence import Reason
from gaintree.tree.formatting import (
    format_amount,
    format_share,
    format_value,
    format_weight,
)
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

HOVER_LENGTH = 4000  # browsers show less than this
HOVER_CLASSES = 30
BY_HAND = "split by hand"


class Captions:
    def __init__(self, schema: Schema, tree: Tree) -> None:
        self.schema, self.tree = schema, tree
        self.target = format_value(schema.target.name)
        self.classes = [format_value(label) for label in schema.classes]
        self.leaves = leaves_below(tree)
        self.palette = Palette(tree)
        self._conditions: dict[int, list[Condition]] = {}

    @cached_property
    def spreads(self) -> list[float]:
        return self.tree.spread[self.tree.answering_node].tolist()

    @property
    def positive(self) -> str:
        assert self.tree.decision.positive is not None
        return self.classes[self.tree.decision.positive]

    @property
    def rate_name(self) -> str:
        """What follows a rate: `bad`, or `are 1` where two figures would run together."""
        figure = self.positive.lstrip("+-.")[:1].isdigit() or self.positive in ("True", "False")
        return f"are {self.positive}" if figure else self.positive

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

    def number(self, node: int) -> str:
        return f"#{self.tree.numbers[node]}"

    def answer(self, node: int) -> str:
        return answer_text(self.schema, self.tree, node)

    def spread(self, node: int) -> str:
        return f"± {format_amount(self.schema.target, self.spreads[node])}"

    def rate(self, node: int, name: str) -> str:
        if not self.tree.rows.total[node]:
            return "no rate"
        return f"{format_share(float(self.palette.values[node]))} {name}"

    def share(self, box: Shown) -> float:
        return self._rows(box) / float(self.tree.rows.total[0])

    def rows(self, box: Shown) -> str:
        text = rows_text(self.tree, self._rows(box))
        return f"{text} · {format_share(self.share(box))}" if self.palette.shaded else text

    def remarks(self, box: Shown) -> list[str]:
        """That a box is folded, or else that its split was made by hand."""
        if box.folded:
            leaves = int(self.leaves[list(box.gathered or [box.node])].sum())
            return [f"{counted(leaves, 'leaf', 'leaves')} hidden"]
        return [BY_HAND] if self.tree.reasons[box.node] == Reason.BY_HAND else []

    def gathered(self, box: Shown) -> str:
        return f"{len(box.gathered):,} more branches"

    def mix(self, node: int, limit: int) -> list[tuple[int, float]]:
        """The code and rows of each class present; largest first if classes pass the limit."""
        codes, rows = self.tree.rows.present(node)
        order = np.argsort(-rows, kind="stable") if len(self.classes) > limit else slice(None)
        return list(zip(codes[order].tolist(), rows[order].tolist(), strict=True))

    def summary(self, box: Shown, max_classes: int) -> list[str]:
        """All that a box says, a line at a time."""
        if box.gathered:
            return [self.gathered(box), self.rows(box), *self.remarks(box)]
        node, tree = box.node, self.tree
        lines = [self.title(node), f"{self.number(node)} · {self.rows(box)}"]
        if tree.regression:
            lines.append(f"predicts {self.answer(node)} {self.spread(node)}")
        elif tree.shows_rate:
            lines.insert(1, "weighted " * tree.only_weights + self.rate(node, self.rate_name))
        if not tree.regression and (not tree.shows_rate or max_classes == HOVER_CLASSES):
            mix = self.mix(node, max_classes)
            named = mix if len(mix) <= max_classes else mix[: max_classes - 1]
            lines += [f"{self.classes[code]}: {format_weight(rows)}" for code, rows in named]
            if rest := mix[len(named) :]:
                lines.append(f"{len(rest)} others: {format_weight(sum(n for _, n in rest))}")
        if not tree.regression and (figure := weighted_text(self.schema, tree, node)):
            lines.append(figure)
        return lines + self.remarks(box)

    def hover(self, box: Shown) -> str:
        return "\n".join(clipped(line, HOVER_LENGTH) for line in self.summary(box, HOVER_CLASSES))

    @property
    def legend_hover(self) -> str:
        return clipped("\n".join([self.target, *self.classes]), HOVER_LENGTH)

    def edge_hover(self, box: Shown) -> str:
        if not box.gathered:
            return clipped(str(self.condition(box.node)), HOVER_LENGTH)
        labels = (self.condition(node).label for node in box.gathered[:HOVER_LENGTH])
        return clipped(f"{self.title(box.node)}: {'; '.join(labels)}", HOVER_LENGTH)

    @property
    def notes(self) -> list[str]:
        """Sentences on what the weights, and the costs or the cut-off, did."""
        decision = decision_text(self.schema, self.tree)
        return [each for each in (decision, self.weighting) if each]

    @property
    def weighting(self) -> str:
        if self.tree.only_weights:
            return "Every figure is weighted, as this model's file kept no counts of rows."
        if self.tree.regression:
            return (
                "Rows are real rows; predictions and their spread are weighted."
                * self.tree.weighted
            )
        return "Figures are of real rows, and answers are weighted." * self.tree.weighted

    def _rows(self, box: Shown) -> float:
        return float(self.tree.rows.total[list(box.gathered or [box.node])].sum())
