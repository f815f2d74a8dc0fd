"""The tree as an SVG picture."""

import math
from collections.abc import Iterable
from numbers import Integral

from gaintree.errors import GaintreeError
from gaintree.render.displays import Svg
from gaintree.render.pictures.captions import Captions
from gaintree.render.pictures.cards import Painter
from gaintree.render.pictures.folding import what_is_hidden
from gaintree.render.pictures.legend import footnotes, legend
from gaintree.render.pictures.scene import (
    MAX_WIDTH,
    SLIDE,
    WHOLE_TREE_SLACK,
    compose,
    legible_splits,
)
from gaintree.render.pictures.templates import template
from gaintree.render.view import palette
from gaintree.render.view.lettering import FAMILY, printable
from gaintree.render.view.look import MAX_BRANCHES
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

MARGIN = 18
NARROWEST = 360  # leaves room for the legend
LONG_FOOTNOTES = 70  # a height past which they get the width of a slide
BRANCHES_ON_REQUEST = 200  # of one node, when a depth is asked for
SIDEWAYS = {None: None, "down": False, "right": True}


def to_svg(
    schema: Schema,
    tree: Tree,
    *,
    path: Iterable[int] | None = None,
    max_depth: int | None = None,
    title: str | None = None,
    direction: str | None = None,
) -> Svg:
    """`path` holds the nodes that a highlighted row visits."""
    if max_depth is not None and not (isinstance(max_depth, Integral) and max_depth >= 0):
        raise GaintreeError(f"max_depth must be a whole number, 0 or more, not {max_depth!r}.")
    if direction not in tuple(SIDEWAYS):
        raise GaintreeError(f"direction must be 'down' or 'right', not {direction!r}.")
    title, sideways = checked_title(title), SIDEWAYS[direction]
    marked = frozenset(() if path is None else map(int, path))
    captions = Captions(schema, tree)
    painter = Painter(captions)
    if max_depth is None:
        opened = legible_splits(painter, sideways)
        scene = compose(painter, 0, MAX_BRANCHES, marked | opened, sideways)
    else:
        scene = compose(painter, max_depth, BRANCHES_ON_REQUEST, marked, sideways)

    notes = captions.notes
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
