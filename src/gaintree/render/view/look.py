"""The measures and colours that the picture and the page share."""

from collections.abc import Iterable

from gaintree.render.view.fonts import FAMILY, LABEL, STRONG, Font, measured
from gaintree.render.view.palette import RULE, ink_on, pale
from gaintree.render.view.records import Look, Spacing

GAP = 10.0  # between neighbours in a level
STUB = 5.0  # between a label and its card
MIN_BEND, MAX_BEND, BEND_SLOPE = 22.0, 110.0, 0.12  # long edges get more room to turn in
THINNEST, THICKEST = 1.4, 20.0  # of an edge
MAX_BRANCHES = 16  # of one node; its smallest others are gathered into one card
USUAL_CHARACTERS = "".join(map(chr, range(32, 127))) + "·±…"


def look_of(texts: Iterable[str], colours: Iterable[str]) -> Look:
    """What a page needs to draw cards that have these texts and colours."""
    characters = sorted({*USUAL_CHARACTERS, *"".join(set(texts))})
    return Look(
        family=FAMILY,
        max_branches=MAX_BRANCHES,
        spacing=Spacing(GAP, STUB, MIN_BEND, MAX_BEND, BEND_SLOPE, THINNEST, THICKEST),
        ems={each: (_ems(LABEL, each), _ems(STRONG, each)) for each in characters},
        unmeasured=[each for each in characters if not measured(each)],
        paints={colour: (ink_on(colour), pale(colour)) for colour in sorted({*colours, RULE})},
    )


def _ems(font: Font, character: str) -> float:
    return round(font.width(character) / font.size, 4)
