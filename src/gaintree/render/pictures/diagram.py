"""The boxes and edges of a tree, for formats whose own tools lay them out."""

from collections import Counter
from typing import NamedTuple

from gaintree.render.pictures.captions import Captions
from gaintree.render.pictures.folding import ShownNode, fold, strongest_splits, what_is_hidden
from gaintree.render.view.fonts import LABEL, clipped
from gaintree.render.view.labels import fitted_list, is_range
from gaintree.render.view.look import THICKEST
from gaintree.render.view.palette import PAPER
from gaintree.render.wording.base import LISTED_CLASSES

LINE_WIDTH = 420
LONGEST_NOTE = 300
SIDEWAYS_PAST = 16  # boxes in a level


class DiagramNode(NamedTuple):
    """A box, and the edge into it."""

    name: str
    parent: str  # empty for the root
    lines: list[str]
    fill: str
    folded: bool
    label: list[str]
    thickness: int


class Diagram(NamedTuple):
    nodes: list[DiagramNode]
    notes: list[str]  # what the picture's legend would say, a line at a time
    sideways: bool


def diagram_of(captions: Captions, max_boxes: int, max_branches: int, max_lines: int) -> Diagram:
    """The tree, folded to its strongest splits. A text of over `max_lines` is shortened."""
    tree = captions.tree
    boxes = list(fold(tree, 0, max_branches, set(strongest_splits(tree, max_boxes, max_branches))))
    nodes = [
        DiagramNode(
            name=f"{'more' if box.gathered else 'n'}{box.node}",
            parent=f"n{boxes[box.above].node}" if box.depth else "",
            lines=[
                line
                for text in captions.summary(box, LISTED_CLASSES)
                for line in LABEL.wrapped(text, LINE_WIDTH, max_lines, is_list=False)
            ],
            fill=_fill(captions, box),
            folded=box.folded,
            label=_label(captions, box, max_lines),
            thickness=round(1 + THICKEST / 3 * captions.share(box)),
        )
        for box in boxes
    ]
    sentences = filter(None, [*captions.notes(boxes), what_is_hidden(tree, boxes)])
    widest = max(Counter(box.depth for box in boxes).values())
    return Diagram(
        nodes, [clipped(each, LONGEST_NOTE) for each in sentences], widest > SIDEWAYS_PAST
    )


def _fill(captions: Captions, box: ShownNode) -> str:
    has_colour = captions.palette.shaded or captions.tree.is_leaf[box.node]
    return captions.palette[box.node] if has_colour and not box.gathered else PAPER


def _label(captions: Captions, box: ShownNode, max_lines: int) -> list[str]:
    if box.gathered or not box.depth:
        return ["others"] if box.gathered else []
    condition = captions.condition(box.node)
    if is_range(condition):
        return [condition.label]
    return fitted_list(condition, condition.label, LINE_WIDTH, max_lines)
