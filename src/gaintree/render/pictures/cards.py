"""Draws a node as a card, and the condition on an edge as a label.

`report/cards.js` draws the same cards in the browser, where the sliders change them.
"""

import math
from functools import lru_cache

from gaintree.render.pictures.captions import Captions
from gaintree.render.pictures.figure import Figure
from gaintree.render.pictures.folding import Shown
from gaintree.render.pictures.lettering import Font
from gaintree.render.pictures.palette import FAINT, INK, MUTED, PAPER, RULE, class_colour, ink_on
from gaintree.tree.conditions import Condition
from gaintree.tree.formatting import format_weight

TITLE, STRONG, LABEL = Font(14, bold=True), Font(12, bold=True), Font(12)
PADDING = 8
TITLE_WIDTH, TITLE_LINES = 156, 3
NAME_WIDTH = 90  # of a class, beside a figure
LABEL_WIDTH, LABEL_LINES = 150, 3
LISTED_CLASSES = 3  # a target with more has only a node's largest class listed
BAR_HEIGHT, SWATCH = 5, 8
THINNEST_SEGMENT = 1.5


class Cards:
    def __init__(self, captions: Captions) -> None:
        self.captions, self.tree, self.palette = captions, captions.tree, captions.palette
        # Finding where to fold lays out the same boxes many times.
        self.card, self.label = lru_cache(256)(self._card), lru_cache(256)(self._label)

    def colour(self, box: Shown) -> str:
        """Of the edge into a box: that of a class which stands out there, or else grey."""
        node = box.node
        if box.gathered or self.palette.shaded:
            return RULE
        if self.tree.is_leaf[node]:
            return self.palette[node]
        return self.palette[node] if self.tree.probabilities.listed.largest[node] > 0.5 else RULE

    def _card(self, box: Shown) -> Figure:
        captions = self.captions
        if box.gathered:
            lines = [captions.rows(box), *captions.remarks(box)]
            card = _headed([captions.gathered(box)], "", list(map(LABEL.width, lines)))
            card.lines(PADDING, lines, LABEL, MUTED)
        elif not self.palette.shaded:
            card = self._class_card(box)
        elif box.folded or self.tree.is_leaf[box.node]:
            card = self._shaded_leaf(box)
        else:
            card = self._shaded_split(box)
        card.height += 4
        return card

    def _shaded_leaf(self, box: Shown) -> Figure:
        """Its rate or mean is its title, as many leaves may have one answer."""
        node, captions = box.node, self.captions
        if self.tree.regression:
            title, font, answer = captions.answer(node), LABEL, captions.spread(node)
        else:
            title, answer = self._rate(node), f"predicts {short_name(captions.answer(node))}"
            font = STRONG if self.tree.answers[node] == self.tree.decision.positive else LABEL
        lines = [captions.rows(box), *captions.remarks(box)]
        widths = [font.width(answer), *map(LABEL.width, lines)]
        ink = ink_on(self.palette[node])
        card = _headed([title], captions.number(node), widths, ink)
        card.fill = self.palette[node]
        card.lines(PADDING, [answer], font, ink)
        card.lines(PADDING, lines, LABEL, ink)
        return card

    def _shaded_split(self, box: Shown) -> Figure:
        node, captions = box.node, self.captions
        if self.tree.regression:
            figure = f"{captions.answer(node)} {captions.spread(node)}"
        else:
            figure = self._rate(node)
        lines = [captions.rows(box), *captions.remarks(box)]
        widths = list(map(LABEL.width, [figure, *lines]))
        card = _headed(title_lines(captions.title(node)), captions.number(node), widths)
        card.box(4, 0, card.width - 8, LABEL.line_height, self.palette[node], 3)
        card.lines(PADDING, [figure], LABEL, ink_on(self.palette[node]))
        card.lines(PADDING, lines, LABEL, MUTED)
        return card

    def _class_card(self, box: Shown) -> Figure:
        node, captions = box.node, self.captions
        leaf = bool(self.tree.is_leaf[node])
        mix = captions.mix(node, LISTED_CLASSES)
        if leaf and [code for code, _ in mix] == [self.tree.answers[node]]:
            mix = []
        listed = [
            (code, short_name(captions.classes[code]), format_weight(rows))
            for code, rows in (mix[:1] if len(captions.classes) > LISTED_CLASSES else mix)
        ]
        rows, remarks = captions.rows(box), captions.remarks(box)
        widths = [
            *map(LABEL.width, [rows, *remarks]),
            *(SWATCH + 14 + LABEL.width(name + count) for _, name, count in listed),
        ]
        titles, band = title_lines(captions.title(node)), self.palette[node] if leaf else None
        card = _headed(titles, captions.number(node), widths, band and ink_on(band), band)
        card.lines(PADDING, [rows], LABEL, MUTED)
        if mix:
            _class_bar(card, mix)
        for code, name, count in listed:
            card.box(PADDING, 3.5, SWATCH, SWATCH, class_colour(code), 2)
            card.text(PADDING + SWATCH + 4, name, LABEL)
            card.lines(card.width - PADDING, [count], LABEL, INK, "end")
        card.lines(PADDING, remarks, LABEL, MUTED)
        return card

    def _rate(self, node: int) -> str:
        return self.captions.rate(node, short_name(self.captions.rate_name))

    def _label(self, box: Shown) -> Figure:
        if not box.depth:
            return Figure(0)
        lines = ["others"] if box.gathered else label_lines(self.captions.condition(box.node))
        label = Figure(math.ceil(round(max(map(LABEL.width, lines)), 3)) + 14, 1)
        label.lines(label.width / 2, lines, LABEL, INK, "middle")
        label.height += 2
        return label


def title_lines(title: str) -> list[str]:
    """Names give way, by wrapping or shortening; figures never do."""
    return TITLE.wrapped(title, TITLE_WIDTH, TITLE_LINES)


def short_name(name: str) -> str:
    return LABEL.shortened(name, NAME_WIDTH)


def label_lines(condition: Condition) -> list[str]:
    if not is_range(condition):
        return fitted_list(condition, _label_text(condition), LABEL_WIDTH, LABEL_LINES)
    # A threshold is never broken or shortened.
    text = condition.label.replace("<=", "≤")
    if LABEL.width(text) <= LABEL_WIDTH * 0.8:
        return [text]
    return text.replace(" and ", "\nand ").replace(" or ", "\nor ").split("\n")


def is_range(condition: Condition) -> bool:
    """Of numbers, or of levels whose names are short enough to be shown whole."""
    bounds = condition.bounds
    return condition.ranged or 0 < max(map(LABEL.width, bounds)) <= LABEL_WIDTH


def is_cut_short(condition: Condition) -> bool:
    lines = LABEL.wrapped(_label_text(condition), LABEL_WIDTH, LABEL_LINES + 1)
    return not is_range(condition) and len(lines) > LABEL_LINES


def fitted_list(condition: Condition, text: str, room: float, max_lines: int) -> list[str]:
    """A label that is shortened still says how many values it has, and if it takes blanks."""
    lines = LABEL.wrapped(text, room, max_lines + 1)
    if len(lines) <= max_lines:
        return lines
    named = len(condition.excluded if condition.negated else condition.codes)
    rest = f"{f'({named:,} values) ' * (named > 1)}{'or blank' * condition.saw_blank}".strip()
    return [*LABEL.wrapped(text, room, max_lines - bool(rest)), *filter(None, [rest])]


def _label_text(condition: Condition) -> str:
    text = condition.label
    return f"≠{text[2:]}" if condition.negated and text.startswith("!=") else text


def _headed(
    titles: list[str],
    number: str,
    widths: list[float],
    ink: str | None = None,
    band: str | None = None,
) -> Figure:
    """A card with its title and number, and room for lines of these widths."""
    heading = TITLE.width(titles[0]) + PADDING + LABEL.width(number)
    room = max(heading, *map(TITLE.width, titles), *widths)
    card = Figure(math.ceil(round(room, 3)) + 2 * PADDING, 5, PAPER)
    if band:
        card.box(3, -2, card.width - 6, len(titles) * TITLE.line_height + 3, band, 4)
    card.lines(PADDING, titles, TITLE, ink or INK)
    if number:
        below, card.height = card.height, 6
        card.text(card.width - PADDING, number, LABEL, ink or MUTED, "end")
        card.height = below
    card.height += 3 if band else 0
    return card


def _class_bar(card: Figure, mix: list[tuple[int, float]]) -> None:
    """The classes in the order in which they are listed under it."""
    room, x = card.width - 2 * PADDING, 0.0
    whole = sum(rows for _, rows in mix)
    card.box(PADDING, 1, room, BAR_HEIGHT, FAINT)
    for code, rows in mix:
        width = room * rows / whole
        if width < THINNEST_SEGMENT and len(mix) > LISTED_CLASSES:
            break
        card.box(PADDING + x, 1, width, BAR_HEIGHT, class_colour(code))
        x += width
    card.height += BAR_HEIGHT + 3
