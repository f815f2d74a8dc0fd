"""What stands above a picture (its title, key and notes) and under it (lists in full)."""

from collections.abc import Sequence

from gaintree.render.pictures.captions import Captions
from gaintree.render.pictures.figure import Figure
from gaintree.render.pictures.folding import ShownNode
from gaintree.render.view.fonts import LABEL, TITLE, Font
from gaintree.render.view.labels import is_cut_short
from gaintree.render.view.legend import legend_of, outputs_of
from gaintree.render.view.palette import MUTED, ramp_colour

HEADING = Font(22, bold=True)
NAME_WIDTH, SUBJECT_LINES = 200, 6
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
        """Takes room for an entry, in a new row if need be, and returns where it starts."""
        nonlocal x
        if x and x + width > room:
            x = 0.0
            figure.height += ROW_HEIGHT
        x += width + SPACING
        return x - width - SPACING

    key = legend_of(captions.cards)
    heading = captions.words.in_full(key.subject)
    *opening, subject = TITLE.wrapped(heading, room, SUBJECT_LINES, is_list=False)
    figure.lines(0, opening, TITLE)
    figure.text(claim(TITLE.width(subject)), subject, TITLE)
    figure.height += 2
    if key.ramp:
        low, high = key.low, key.high
        ramp = LABEL.width(low) + 5
        start = claim(ramp + RAMP_STEPS * RAMP_STEP + 5 + LABEL.width(high))
        figure.text(start, low, LABEL)
        for step in range(RAMP_STEPS):
            colour = ramp_colour(key.ramp, step / (RAMP_STEPS - 1))
            figure.box(start + ramp + step * RAMP_STEP, 2, RAMP_STEP + 0.5, SWATCH, colour)
        figure.text(start + ramp + RAMP_STEPS * RAMP_STEP + 5, high, LABEL)
    outputs = outputs_of(captions.cards)
    for output in (outputs[place] for place in key.listed):
        name = LABEL.shortened(output.name, NAME_WIDTH)
        start = claim(SWATCH + 5 + LABEL.width(name))
        figure.box(start, 2, SWATCH, SWATCH, output.colour, 3)
        figure.text(start + SWATCH + 5, name, LABEL)
    if key.note:
        figure.text(claim(LABEL.width(key.note)), key.note, LABEL, MUTED)
    figure.height += ROW_HEIGHT
    figure.lines(0, LABEL.wrapped(" ".join(notes), room, 8) if notes else [], LABEL, MUTED)
    return figure


def footnotes(captions: Captions, boxes: Sequence[ShownNode], room: float) -> Figure:
    """The conditions whose labels are cut short, as a slide has no hover."""
    figure = Figure(room)
    for box in boxes[1:]:
        if not box.gathered and is_cut_short(condition := captions.condition(box.node)):
            figure.height += 3 if figure.height else 14
            text = f"To {captions.number(box)}: {condition}"
            figure.lines(0, LABEL.wrapped(text, room, FOOTNOTE_LINES), LABEL, MUTED)
    return figure
