"""What stands above a picture (its title, key and notes) and under it (lists in full)."""

from collections.abc import Sequence

import numpy as np

from gaintree.render.pictures.captions import Captions
from gaintree.render.pictures.cards import LABEL, TITLE, is_cut_short
from gaintree.render.pictures.figure import Figure
from gaintree.render.pictures.folding import Shown
from gaintree.render.pictures.lettering import Font
from gaintree.render.pictures.palette import MUTED, class_colour, ramp_colour
from gaintree.tree.formatting import format_share

HEADING = Font(22, bold=True)
MAX_CLASSES = 28
NAME_WIDTH = 200
SWATCH, SPACING, ROW_HEIGHT = 11, 14, 19
RAMP_STEPS, RAMP_STEP = 24, 4
FOOTNOTE_LINES = 400  # for one list


def legend(captions: Captions, title: str, notes: list[str], room: float) -> Figure:
    figure = Figure(room)
    if title:
        figure.lines(0, HEADING.wrapped(title, room, 4), HEADING)
        figure.height += 6
    x = 0.0

    def claim(width: float) -> float:
        nonlocal x
        if x and x + width > room:
            x = 0.0
            figure.height += ROW_HEIGHT
        x += width + SPACING
        return x - width - SPACING

    subject = TITLE.shortened(what_colours_show(captions), room)
    figure.text(claim(TITLE.width(subject)), subject, TITLE)
    figure.height += 2
    if captions.palette.shaded:
        low, high = ramp_ends(captions)
        ramp = LABEL.width(low) + 5
        start = claim(ramp + RAMP_STEPS * RAMP_STEP + 5 + LABEL.width(high))
        figure.text(start, low, LABEL)
        for step in range(RAMP_STEPS):
            colour = ramp_colour(captions.palette.ramp, step / (RAMP_STEPS - 1))
            figure.box(start + ramp + step * RAMP_STEP, 2, RAMP_STEP + 0.5, SWATCH, colour)
        figure.text(start + ramp + RAMP_STEPS * RAMP_STEP + 5, high, LABEL)
        rest = "prediction ± standard deviation" if captions.tree.regression else ""
    else:
        listed = listed_classes(captions)
        for code in listed:
            name = LABEL.shortened(captions.classes[code], NAME_WIDTH)
            start = claim(SWATCH + 5 + LABEL.width(name))
            figure.box(start, 2, SWATCH, SWATCH, class_colour(code), 3)
            figure.text(start + SWATCH + 5, name, LABEL)
        unlisted = len(captions.classes) - len(listed)
        rest = f"and {unlisted:,} more, which reuse these colours" if unlisted else ""
    if rest:
        figure.text(claim(LABEL.width(rest)), rest, LABEL, MUTED)
    figure.height += ROW_HEIGHT
    figure.lines(0, LABEL.wrapped(" ".join(notes), room, 8) if notes else [], LABEL, MUTED)
    return figure


def what_colours_show(captions: Captions) -> str:
    if captions.tree.shows_rate:
        return f"Rate of {captions.target} = {captions.positive}"
    return captions.target


def ramp_ends(captions: Captions) -> tuple[str, str]:
    palette = captions.palette
    if captions.tree.regression:
        low, high = int(palette.values.argmin()), int(palette.values.argmax())
        return captions.answer(low), captions.answer(high)
    passed = bool(palette.values.max() > palette.high)
    return format_share(palette.low), format_share(palette.high) + " or more" * passed


def listed_classes(captions: Captions) -> list[int]:
    return sorted(np.argsort(-captions.tree.rows[0], kind="stable")[:MAX_CLASSES].tolist())


def footnotes(captions: Captions, boxes: Sequence[Shown], room: float) -> Figure:
    """The conditions whose labels are cut short, as a slide has no hover."""
    figure = Figure(room)
    for box in boxes[1:]:
        if not box.gathered and is_cut_short(condition := captions.condition(box.node)):
            figure.height += 3 if figure.height else 14
            text = f"To {captions.number(box.node)}: {condition}"
            figure.lines(0, LABEL.wrapped(text, room, FOOTNOTE_LINES), LABEL, MUTED)
    return figure
