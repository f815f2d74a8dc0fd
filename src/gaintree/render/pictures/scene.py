"""Folds a tree to a size that can be read, and lays it out whichever way suits it."""

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from gaintree.errors import GaintreeError
from gaintree.limits import MAX_PICTURE_NODES
from gaintree.render.pictures.cards import Painter
from gaintree.render.pictures.figure import Figure
from gaintree.render.pictures.folding import Shown, fold, most_telling
from gaintree.render.pictures.layout import Layout, NodeBox, arrange
from gaintree.render.view.look import MAX_BRANCHES

# What is still legible when it is scaled to the width of a page.
MAX_BOXES = 80
MAX_WIDTH, MAX_HEIGHT = 1500, 2000
WHOLE_TREE_SLACK = 1.3  # a picture may be this much larger, if then nothing is hidden
PAGE_WIDTH = 1100  # a tree wider than this grows sideways, if that makes it narrower
SLIDE, LEGIBLE_ON_SLIDE = (1244, 640), 0.85  # 1280 by 720, less the margins and the legend


@dataclass(frozen=True)
class Scene:
    boxes: list[Shown]
    cards: list[Figure]
    labels: list[Figure]
    layout: Layout


def compose(
    painter: Painter,
    depth: int,
    max_branches: int,
    opened: Collection[int] = (),
    sideways: bool | None = None,
) -> Scene:
    boxes = list(islice(fold(painter.tree, depth, max_branches, opened), MAX_PICTURE_NODES + 1))
    if len(boxes) > MAX_PICTURE_NODES:
        raise GaintreeError(
            f"A picture holds at most {MAX_PICTURE_NODES:,} nodes. Give a smaller max_depth, or "
            "highlight a row with fewer blanks."
        )
    drawn, labels = [painter.card(box) for box in boxes], [painter.label(box) for box in boxes]
    blocks = [
        NodeBox(box.above, box.depth, card.size, label.size, painter.captions.share(box))
        for box, card, label in zip(boxes, drawn, labels, strict=True)
    ]
    if sideways is not None:
        return Scene(boxes, drawn, labels, arrange(blocks, sideways))
    down, right = arrange(blocks, sideways=False), arrange(blocks, sideways=True)
    if max(_on_slide(down), _on_slide(right)) >= LEGIBLE_ON_SLIDE:
        sideways = _on_slide(down) < 0.95 * _on_slide(right)
    else:
        sideways = down.width > PAGE_WIDTH and right.width < 0.85 * down.width
    return Scene(boxes, drawn, labels, right if sideways else down)


def _on_slide(layout: Layout) -> float:
    """The scale at which it fits, up to full size."""
    return min(SLIDE[0] / layout.width, SLIDE[1] / layout.height, 1.0)


def legible_splits(painter: Painter, sideways: bool | None) -> set[int]:
    """The most telling splits that can be opened while the picture stays legible."""
    tree = painter.tree
    order = most_telling(tree, MAX_BOXES, MAX_BRANCHES)

    def overflows(n_open: int, slack: float = 1.0) -> bool:
        layout = compose(painter, 0, MAX_BRANCHES, set(order[:n_open]), sideways).layout
        return layout.width > MAX_WIDTH * slack or layout.height > MAX_HEIGHT * slack

    if len(order) == len(tree) - tree.n_leaves and not overflows(len(order), WHOLE_TREE_SLACK):
        return set(order)
    # The root is open in any case.
    too_many = bisect_left(range(len(order) + 1), True, lo=2, key=overflows)
    return set(order[: too_many - 1])
