"""The boxes and edges of a tree, for formats whose own tools lay them out."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gaintree.render.pictures.captions import Captions
from gaintree.render.pictures.folding import Shown, what_is_hidden
from gaintree.render.view.cards import LABEL
from gaintree.render.view.labels import fitted_list, is_range
from gaintree.render.view.lettering import clipped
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


def parts(captions: Captions, boxes: Sequence[Shown], max_lines: int) -> list[DiagramNode]:
    """A name or a list of values that needs more than `max_lines` is shortened."""
    tree, palette = captions.tree, captions.palette

    def coloured(box: Shown) -> bool:
        return not box.gathered and (palette.shaded or bool(tree.is_leaf[box.node]))

    def label(box: Shown) -> list[str]:
        if box.gathered or not box.depth:
            return ["others"] if box.gathered else []
        condition = captions.condition(box.node)
        if is_range(condition):
            return [condition.label]
        return fitted_list(condition, condition.label, LINE_WIDTH, max_lines)

    return [
        DiagramNode(
            name=f"{'more' if box.gathered else 'n'}{box.node}",
            parent=f"n{boxes[box.above].node}" if box.depth else "",
            lines=[
                line
                for text in captions.summary(box, LISTED_CLASSES)
                for line in LABEL.wrapped(text, LINE_WIDTH, max_lines)
            ],
            fill=palette[box.node] if coloured(box) else PAPER,
            folded=box.folded,
            label=label(box),
            thickness=round(1 + THICKEST / 3 * captions.share(box)),
        )
        for box in boxes
    ]


def notes(captions: Captions, boxes: Sequence[Shown]) -> list[str]:
    """What the picture's legend would say, a line at a time."""
    sentences = [*captions.notes, what_is_hidden(captions.tree, boxes)]
    return [clipped(sentence, LONGEST_NOTE) for sentence in sentences if sentence]


def grows_sideways(boxes: Sequence[Shown]) -> bool:
    return max(Counter(box.depth for box in boxes).values()) > SIDEWAYS_PAST
