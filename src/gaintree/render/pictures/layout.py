"""Places the boxes of a tree so that none overlap, with each parent midway over its children.

Positions are worked out `across` a level and `along` the depth, so a tree can grow downwards or
sideways. Each level has three bands, and an edge runs straight except in the first, so it never
crosses a box that is not its own:

       ╭────┴────╮       bends
    (sunny)   (rainy)    labels
    [ card ]  [ card ]   cards

`browser/tree/layout.js` does the same in the browser.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaintree.render.view.look import BEND_SLOPE, GAP, MAX_BEND, MIN_BEND, STUB, THICKEST, THINNEST
from gaintree.support.arrays import Floats

Point = tuple[float, float]


class NodeBox(NamedTuple):
    """What must be placed for one node. Parents come before children, level by level."""

    above: int
    depth: int
    card: Point  # width and height
    label: Point
    share: float  # of all the rows


class Placement(NamedTuple):
    card: Point  # the top left corner
    label: Point
    edge: str  # SVG path data; empty for the root
    thickness: float


@dataclass(frozen=True)
class Layout:
    places: list[Placement]
    width: float
    height: float


def arrange(blocks: Sequence[NodeBox], sideways: bool) -> Layout:
    """Places each box's card, label and edge."""

    def turned(point: Point) -> Point:
        return (point[1], point[0]) if sideways else point

    above = np.array([block.above for block in blocks])
    depths = np.array([block.depth for block in blocks])
    cards = np.array([turned(block.card) for block in blocks], np.float64)
    labels = np.array([turned(block.label) for block in blocks], np.float64)
    breadths = np.maximum(cards[:, 0], labels[:, 0])
    across = _centres(above.tolist(), breadths)

    def largest(values: Floats) -> Floats:
        by_level = np.zeros(depths[-1] + 1)
        np.maximum.at(by_level, depths, values)
        return by_level

    bends = np.clip(largest(abs(across - across[above])) * BEND_SLOPE, MIN_BEND, MAX_BEND)
    lead = bends + largest(labels[:, 1]) + STUB
    lead[0] = 0
    ends = np.cumsum(lead + largest(cards[:, 1]))
    starts = ends - largest(cards[:, 1])

    # The edges leave a card side by side, so together they are as wide as the edge that came in.
    exits = across - [THICKEST * block.share / 2 for block in blocks]
    places = []
    for index, block in enumerate(blocks):
        x, y, flow = across[index], starts[block.depth], THICKEST * block.share
        edge = ""
        if block.depth:
            source, top = exits[block.above] + flow / 2, ends[block.depth - 1]
            exits[block.above] += flow
            middle, bottom = top + bends[block.depth] / 2, top + bends[block.depth]
            start = starts[block.depth - 1] + cards[block.above, 1]
            points = [(source, start), (source, top), (source, middle), (x, middle), (x, bottom)]
            pairs = ["{:.1f},{:.1f}".format(*turned(point)) for point in [*points, (x, y)]]
            edge = "M{}L{}C{} {} {}L{}".format(*pairs)
        card = turned((x - cards[index, 0] / 2, y))
        label = turned((x - labels[index, 0] / 2, y - STUB - labels[index, 1]))
        places.append(Placement(card, label, edge, max(flow, THINNEST)))
    return Layout(places, *turned((float((across + breadths / 2).max()), float(ends[-1]))))


def _centres(above: list[int], breadths: Floats) -> Floats:
    """Each box's centre across its level. Subtrees are packed as closely as outlines allow."""
    children: list[list[int]] = [[] for _ in above]
    for index, parent in enumerate(above[1:], 1):
        children[parent].append(index)
    centres = np.zeros(len(above))
    outlines: dict[int, Floats] = {}  # how far a subtree reaches each way, at each of its levels
    for index in reversed(range(len(above))):
        below = [outlines.pop(child) for child in children[index]]
        outline = np.full((1 + max(map(len, below), default=0), 2), -np.inf)
        outline[0] = breadths[index] / 2
        if below:
            # The mean of packing from each end spaces small subtrees evenly between large ones.
            shifts = (_packed(below) - _packed([part[:, ::-1] for part in below[::-1]])[::-1]) / 2
            shifts -= (shifts[0] + shifts[-1]) / 2
            centres[children[index]] = shifts
            for part, shift in zip(below, shifts, strict=True):
                levels = outline[1 : len(part) + 1]
                np.maximum(levels, part + np.array([-shift, shift]), out=levels)
        outlines[index] = outline
    centres[0] = outlines[0][:, 0].max()
    for index, parent in enumerate(above[1:], 1):
        centres[index] += centres[parent]
    return centres


def _packed(outlines: list[Floats]) -> Floats:
    """Where each subtree stands when pushed up against those before it."""
    wall = np.full(max(map(len, outlines)), -np.inf)
    shifts = np.zeros(len(outlines))
    for index, outline in enumerate(outlines):
        if index:
            shifts[index] = (wall[: len(outline)] + outline[:, 0]).max() + GAP
        wall[: len(outline)] = shifts[index] + outline[:, 1]
    return shifts
