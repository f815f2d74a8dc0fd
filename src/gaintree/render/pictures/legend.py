"""The key above a picture: the target, what the colours stand for, and any notes."""

import numpy as np

from gaintree.render.pictures.cards import LABEL, SMALL, TITLE, Cards
from gaintree.render.pictures.figure import Figure
from gaintree.render.pictures.palette import MUTED, class_colour, ramp_colour
from gaintree.tree.formatting import format_value

MAX_CLASSES = 28
NAME_WIDTH = 200
SWATCH, SPACING, ROW_HEIGHT = 11, 14, 19
RAMP_STEPS, RAMP_STEP = 16, 6


def legend(cards: Cards, notes: list[str], room: float) -> Figure:
    figure = Figure(room)
    x = 0.0

    def claim(width: float) -> float:
        nonlocal x
        if x and x + width > room:
            x = 0.0
            figure.height += ROW_HEIGHT
        x += width + SPACING
        return x - width - SPACING

    captions, tree = cards.captions, cards.tree
    target = TITLE.shortened(format_value(captions.schema.target.name), room)
    figure.text(claim(TITLE.width(target)), target, TITLE)
    figure.height += 1
    if tree.regression:
        low = captions.answer(int(tree.answers.argmin()))
        high = captions.answer(int(tree.answers.argmax()))
        ramp = LABEL.width(low) + 5
        start = claim(ramp + RAMP_STEPS * RAMP_STEP + 5 + LABEL.width(high))
        figure.text(start, low, LABEL)
        for step in range(RAMP_STEPS):
            colour = ramp_colour(step / (RAMP_STEPS - 1))
            figure.box(start + ramp + step * RAMP_STEP, 2, RAMP_STEP + 0.5, SWATCH, colour)
        figure.text(start + ramp + RAMP_STEPS * RAMP_STEP + 5, high, LABEL)
        key = "mean ± standard deviation"
        figure.text(claim(LABEL.width(key)), key, LABEL, MUTED)
    else:
        largest = np.argsort(-tree.stats[0], kind="stable")[:MAX_CLASSES]
        for code in sorted(largest.tolist()):
            name = LABEL.shortened(captions.classes[code], NAME_WIDTH)
            start = claim(SWATCH + 5 + LABEL.width(name))
            figure.box(start, 2, SWATCH, SWATCH, class_colour(code), 3)
            figure.text(start + SWATCH + 5, name, LABEL)
        if unlisted := len(captions.classes) - len(largest):
            rest = f"and {unlisted} more, which reuse these colours"
            figure.text(claim(LABEL.width(rest)), rest, LABEL, MUTED)
    figure.height += ROW_HEIGHT
    for line in SMALL.wrapped(" ".join(notes), room, 6) if notes else ():
        figure.text(0, line, SMALL, MUTED)
        figure.height += SMALL.line_height
    return figure
