"""Draws the cards and labels of the view as figures."""

import math
from functools import lru_cache

from gaintree.render.pictures.captions import Captions
from gaintree.render.pictures.figure import Figure
from gaintree.render.pictures.folding import ShownNode
from gaintree.render.view.fonts import LABEL, STRONG, TITLE
from gaintree.render.view.labels import label_lines
from gaintree.render.view.palette import FAINT, INK, MUTED, RULE, ink_on
from gaintree.render.view.records import Card, CardLine
from gaintree.render.wording.base import LISTED_CLASSES

PADDING = 8
BAR_HEIGHT, SWATCH = 5, 8
THINNEST_SEGMENT = 1.5


class Painter:
    """Draws the `card` of a box, and the `label` on the edge into it."""

    def __init__(self, captions: Captions) -> None:
        self.captions, self.tree, self.cards = captions, captions.tree, captions.cards
        # Finding where to fold lays out the same boxes many times.
        self.card, self.label = lru_cache(256)(self._card), lru_cache(256)(self._label)

    def colour(self, box: ShownNode) -> str:
        """The colour of the edge into a box: that of a class which stands out there, or grey."""
        tinted = self.cards.tints_edge[box.node] and not box.gathered
        return self.cards.palette[box.node] if tinted else RULE

    def _card(self, box: ShownNode) -> Figure:
        card, number = self.captions.card(box), self.captions.number(box)
        palette, words = self.cards.palette, self.cards.words
        mix = [(palette.of_class(code), share) for code, _, share in words.mix(box.node)]
        return _painted(card, number, palette[box.node], mix)

    def _label(self, box: ShownNode) -> Figure:
        if not box.depth:
            return Figure(0)
        lines = ["others"] if box.gathered else label_lines(self.captions.condition(box.node))
        label = Figure(math.ceil(round(max(map(LABEL.width, lines)), 3)) + 14, 1)
        label.lines(label.width / 2, lines, LABEL, INK, "middle")
        label.height += 2
        return label


def _painted(card: Card, number: str, colour: str, mix: list[tuple[str, float]]) -> Figure:
    """A card as a figure, just wide enough for its lines."""
    heading = TITLE.width(card.title[0]) + PADDING + LABEL.width(number)
    room = max(heading, *map(TITLE.width, card.title), *map(_width, card.lines))
    figure = Figure(math.ceil(round(room, 3)) + 2 * PADDING, 5)
    ink, muted = INK, MUTED
    if card.paint == "fill":
        figure.fill = colour
        ink = muted = ink_on(colour)
    _heading(figure, card, number, colour)
    for line in card.lines:
        if line.style == "bar":
            _class_bar(figure, mix)
        elif line.style == "pill":
            figure.box(4, 0, figure.width - 8, LABEL.line_height, colour, 3)
            figure.lines(PADDING, [line.text], LABEL, ink_on(colour))
        elif line.style == "count":
            figure.box(PADDING, 3.5, SWATCH, SWATCH, line.colour, 2)
            figure.text(PADDING + SWATCH + 4, line.text, LABEL)
            figure.lines(figure.width - PADDING, [line.figure], LABEL, INK, "end")
        else:
            font = STRONG if line.style == "strong" else LABEL
            figure.lines(PADDING, [line.text], font, muted if line.style == "muted" else ink)
    figure.height += 4
    return figure


def _width(line: CardLine) -> float:
    if line.style == "count":
        return SWATCH + 14 + LABEL.width(line.text + line.figure)
    return (STRONG if line.style == "strong" else LABEL).width(line.text)


def _heading(figure: Figure, card: Card, number: str, colour: str) -> None:
    """Draws the title, with the node's number beside its first line."""
    on_colour = None if card.paint == "none" else ink_on(colour)
    if card.paint == "band":
        figure.box(3, -2, figure.width - 6, len(card.title) * TITLE.line_height + 3, colour, 4)
    figure.lines(PADDING, card.title, TITLE, on_colour or INK)
    if number:
        below, figure.height = figure.height, 6
        figure.text(figure.width - PADDING, number, LABEL, on_colour or MUTED, "end")
        figure.height = below
    if card.paint == "band":
        figure.height += 3


def _class_bar(card: Figure, mix: list[tuple[str, float]]) -> None:
    """Draws each class's share of the rows. `mix` has its colour and that share."""
    room, x = card.width - 2 * PADDING, 0.0
    card.box(PADDING, 1, room, BAR_HEIGHT, FAINT)
    for colour, share in mix:
        width = room * share
        if width >= THINNEST_SEGMENT or len(mix) <= LISTED_CLASSES:
            card.box(PADDING + x, 1, width, BAR_HEIGHT, colour)
        x += width
    card.height += BAR_HEIGHT + 3
