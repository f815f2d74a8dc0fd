"""The tree as an SVG picture, folded to a size that can be read and laid out as suits it."""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from numbers import Integral

from gaintree.errors import GaintreeError
from gaintree.limits import MAX_PICTURE_NODES
from gaintree.render.displays import Svg
from gaintree.render.pictures.captions import Captions
from gaintree.render.pictures.cards import Painter
from gaintree.render.pictures.figure import Figure
from gaintree.render.pictures.folding import ShownNode, fold, strongest_splits, what_is_hidden
from gaintree.render.pictures.layout import Layout, NodeBox, arrange
from gaintree.render.pictures.legend import footnotes, legend
from gaintree.render.pictures.templates import template
from gaintree.render.view import palette
from gaintree.render.view.fonts import FAMILY, printable
from gaintree.render.view.look import MAX_BRANCHES
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

MARGIN = 18
NARROWEST = 360  # leaves room for the legend
LONG_FOOTNOTES = 70  # a height past which they get the width of a slide
BRANCHES_ON_REQUEST = 200  # of one node, when a depth is asked for
SIDEWAYS = {None: None, "down": False, "right": True}
# What is still legible when it is scaled to the width of a page.
MAX_BOXES = 80
MAX_WIDTH, MAX_HEIGHT = 1500, 2000
WHOLE_TREE_SLACK = 1.3  # a picture may be this much larger, if then nothing is hidden
PAGE_WIDTH = 1100  # a tree wider than this grows sideways, if that makes it narrower
SLIDE, LEGIBLE_ON_SLIDE = (1244, 640), 0.85  # 1280 by 720, less the margins and the legend


@dataclass(frozen=True)
class Scene:
    boxes: list[ShownNode]
    cards: list[Figure]
    labels: list[Figure]
    layout: Layout


def to_svg(
    schema: Schema,
    tree: Tree,
    *,
    path: Iterable[int] | None = None,
    max_depth: int | None = None,
    title: str | None = None,
    direction: str | None = None,
) -> Svg:
    """The picture of a tree. `path` holds the nodes that a highlighted row visits."""
    if max_depth is not None and not (isinstance(max_depth, Integral) and max_depth >= 0):
        raise GaintreeError(f"max_depth must be a whole number, 0 or more, not {max_depth!r}.")
    if direction not in tuple(SIDEWAYS):
        raise GaintreeError(f"direction must be 'down' or 'right', not {direction!r}.")
    title, sideways = checked_title(title), SIDEWAYS[direction]
    marked = frozenset(() if path is None else map(int, path))
    captions = Captions(schema, tree)
    painter = Painter(captions)
    if max_depth is None:
        opened = _legible_splits(painter, sideways)
        scene = _compose(painter, 0, MAX_BRANCHES, marked | opened, sideways)
    else:
        scene = _compose(painter, max_depth, BRANCHES_ON_REQUEST, marked, sideways)

    notes = captions.notes(scene.boxes)
    if marked:
        notes.append("The row's path is outlined in black.")
    if hidden := what_is_hidden(tree, scene.boxes):
        notes.append(hidden)
    room = max(scene.layout.width, NARROWEST)
    if footnotes(captions, scene.boxes, room).height > LONG_FOOTNOTES:
        room = max(room, SLIDE[0])
    key = legend(captions, title, notes, min(room, MAX_WIDTH))
    lists = footnotes(captions, scene.boxes, min(room, MAX_WIDTH))
    top = MARGIN + key.height + 6
    bottom = top + scene.layout.height
    picture = template("pictures/svg.jinja").render(
        name=title or "Decision tree",
        width=math.ceil(room + 2 * MARGIN),
        height=math.ceil(bottom + lists.height + MARGIN),
        shrinks=room <= MAX_WIDTH * WHOLE_TREE_SLACK,
        origin=(MARGIN + (room - scene.layout.width) / 2, top),
        margin=MARGIN,
        legend=key,
        footnotes=lists,
        bottom=bottom,
        parts=list(zip(scene.boxes, scene.cards, scene.labels, scene.layout.places, strict=True)),
        marked=marked,
        painter=painter,
        captions=captions,
        palette=palette,
        family=FAMILY,
    )
    return Svg(picture)


def checked_title(title: str | None) -> str:
    if not isinstance(title, str | None):
        raise GaintreeError(f"title must be text, not {title!r}.")
    return printable(" ".join((title or "").split()))


def _compose(
    painter: Painter,
    depth: int,
    max_branches: int,
    opened: Collection[int] = (),
    sideways: bool | None = None,
) -> Scene:
    """Draws and places the boxes that `fold` gives. By default it chooses the direction."""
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
    """The scale at which a layout fits a slide, up to full size."""
    return min(SLIDE[0] / layout.width, SLIDE[1] / layout.height, 1.0)


def _legible_splits(painter: Painter, sideways: bool | None) -> set[int]:
    """The strongest splits that can be opened while the picture stays legible."""
    tree = painter.tree
    order = strongest_splits(tree, MAX_BOXES, MAX_BRANCHES)

    def overflows(n_open: int, slack: float = 1.0) -> bool:
        layout = _compose(painter, 0, MAX_BRANCHES, set(order[:n_open]), sideways).layout
        return layout.width > MAX_WIDTH * slack or layout.height > MAX_HEIGHT * slack

    if len(order) == len(tree) - tree.n_leaves and not overflows(len(order), WHOLE_TREE_SLACK):
        return set(order)
    # The root is open in any case.
    too_many = bisect_left(range(len(order) + 1), True, lo=2, key=overflows)
    return set(order[: too_many - 1])
