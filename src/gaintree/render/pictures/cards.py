"""Draws a node as a card, and the condition on an edge as a label."""

import math
from functools import lru_cache

import numpy as np

from gaintree.render.pictures.captions import Captions
from gaintree.render.pictures.figure import Figure
from gaintree.render.pictures.folding import Shown
from gaintree.render.pictures.lettering import Font
from gaintree.render.pictures.palette import (
    FAINT,
    INK,
    MUTED,
    RULE,
    Palette,
    class_colour,
    ink_on,
    position,
)
from gaintree.tree.conditions import Condition
from gaintree.tree.formatting import format_weight

TITLE, LABEL, SMALL = Font(13, bold=True), Font(12), Font(11)
PADDING = 8
NARROWEST, WIDEST = 48, 124  # the room for text in a card
LABEL_WIDTH, LABEL_LINES = 132, 5
LISTED_CLASSES = 3
BAR_HEIGHT, SWATCH = 6, 7
THINNEST_SEGMENT = 1.5


class Cards:
    def __init__(self, captions: Captions) -> None:
        self.captions, self.tree = captions, captions.tree
        self.palette = Palette(self.tree)
        # Finding where to fold lays out the same boxes many times.
        self.card, self.label = lru_cache(256)(self._card), lru_cache(256)(self._label)
        if self.tree.regression:
            means, spreads = self.tree.answers, np.array(captions.spreads)
            self._scale = float((means - spreads).min()), float((means + spreads).max())

    def _card(self, box: Shown) -> Figure:
        if box.gathered:
            return self._gathered(box)
        node, captions = box.node, self.captions
        leaf = bool(self.tree.is_leaf[node])
        title = captions.title(node)
        above = [captions.rows(box)]
        below = [captions.hidden(box)] if box.folded else []
        mix = [] if self.tree.regression else captions.mix(node, LISTED_CLASSES)
        if self.tree.regression:
            below.insert(0, ("" if leaf else f"{captions.answer(node)} ") + captions.spread(node))
        elif leaf and len(mix) < 2:
            mix = []

        # Names give way, by wrapping or shortening; figures never do.
        counts = [SWATCH + 12 + SMALL.width(format_weight(weight)) for *_, weight in mix]
        figures = [*map(SMALL.width, above + below), *(width + 30 for width in counts), NARROWEST]
        if self.tree.regression and leaf:
            figures.append(TITLE.width(title))
        titles = TITLE.wrapped(title, max(WIDEST, *figures), 3)
        listed = [
            min(width + SMALL.width(name), WIDEST)
            for (_, name, _), width in zip(mix, counts, strict=True)
        ]
        room = math.ceil(max(*figures, *listed, *map(TITLE.width, titles)))

        card = Figure(room + 2 * PADDING, 6)
        if leaf:
            colour = self.palette[node]
            card.box(3, -3, card.width - 6, len(titles) * TITLE.line_height + 6, colour, 4)
            card.centred(titles, TITLE, ink_on(colour))
            card.height += 6
        else:
            card.centred(titles, TITLE)
        card.centred(above, SMALL, MUTED)
        if self.tree.regression:
            self._spread_bar(card, node)
        elif mix:
            self._class_bar(card, node)
        for (code, name, weight), width in zip(mix, counts, strict=True):
            if code is not None:
                card.box(PADDING, 3.5, SWATCH, SWATCH, class_colour(code), 2)
            ink = MUTED if code is None else INK
            card.text(PADDING + SWATCH + 4, SMALL.shortened(name, room - width), SMALL, ink)
            card.text(PADDING + room, format_weight(weight), SMALL, ink, "end")
            card.height += SMALL.line_height
        if self.tree.regression:
            card.centred([below.pop(0)], SMALL)
        if below:
            card.height += 4
            card.box(3, -2, card.width - 6, SMALL.line_height + 4, FAINT, 4)
            card.centred(below, SMALL)
        card.height += 5
        return card

    def _label(self, box: Shown) -> Figure:
        if not box.depth:
            return Figure(0)
        lines = ["others"] if box.gathered else _label_lines(self.captions.condition(box.node))
        label = Figure(math.ceil(max(map(LABEL.width, lines))) + 14, 2)
        label.centred(lines, LABEL)
        label.height += 2
        return label

    def colour(self, box: Shown) -> str:
        """Of the edge into a box: grey if no answer stands out there."""
        node = box.node
        mixed = not self.tree.regression and self.tree.probabilities[node].max() <= 0.5
        if box.gathered or (mixed and not self.tree.is_leaf[node]):
            return RULE
        return self.palette[node]

    def _gathered(self, box: Shown) -> Figure:
        title, *details = self.captions.summary(box, LISTED_CLASSES)
        room = max(TITLE.width(title), *map(SMALL.width, details))
        card = Figure(math.ceil(room) + 2 * PADDING, 6)
        card.centred([title], TITLE, MUTED)
        card.centred(details, SMALL, MUTED)
        card.height += 5
        return card

    def _class_bar(self, card: Figure, node: int) -> None:
        """The classes in the order in which they are listed under it."""
        room, x = card.width - 2 * PADDING, 0.0
        card.box(PADDING, 2, room, BAR_HEIGHT, FAINT)
        counts = self.tree.stats[node]
        codes = np.flatnonzero(counts)
        if len(counts) > LISTED_CLASSES:
            codes = codes[np.argsort(-counts[codes], kind="stable")]
        for code in codes.tolist():
            width = room * float(counts[code] / self.tree.weight[node])
            if width < THINNEST_SEGMENT and len(counts) > LISTED_CLASSES:
                break
            card.box(PADDING + x, 2, width, BAR_HEIGHT, class_colour(code))
            x += width
        card.height += BAR_HEIGHT + 5

    def _spread_bar(self, card: Figure, node: int) -> None:
        """The mean, and one standard deviation each way, on a scale that all the cards share."""
        room = card.width - 2 * PADDING
        mean, spread = float(self.tree.answers[node]), self.captions.spreads[node]
        low, middle, high = (
            PADDING + room * position(mean + side * spread, *self._scale) for side in (-1, 0, 1)
        )
        card.box(PADDING, 3, room, BAR_HEIGHT, FAINT, 3)
        card.box(low, 3, high - low, BAR_HEIGHT, self.palette[node])
        card.box(middle - 0.75, 1, 1.5, BAR_HEIGHT + 4, INK)
        card.height += BAR_HEIGHT + 7


def fitted_list(condition: Condition, text: str, room: float, max_lines: int) -> list[str]:
    """A label that is shortened still says how many values it has, and if it takes blanks."""
    lines = LABEL.wrapped(text, room, max_lines + 1)
    if len(lines) <= max_lines:
        return lines
    named = len(condition.excluded if condition.negated else condition.codes)
    rest = f"{f'({named} values) ' * (named > 1)}{'or blank' * condition.saw_blank}".strip()
    return [*LABEL.wrapped(text, room, max_lines - bool(rest)), *filter(None, [rest])]


def _label_lines(condition: Condition) -> list[str]:
    if not condition.ranged:
        text = condition.label
        text = f"≠{text[2:]}" if condition.negated and text.startswith("!=") else text
        return fitted_list(condition, text, LABEL_WIDTH, LABEL_LINES)
    # A threshold is never broken or shortened.
    text = condition.label.replace("<=", "≤")
    if LABEL.width(text) <= LABEL_WIDTH * 0.7:
        return [text]
    return text.replace(" and ", "\nand ").replace(" or ", "\nor ").split("\n")
