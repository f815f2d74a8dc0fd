"""What the colours of a picture mean."""

import numpy as np

from gaintree.render.view.cards import Cards
from gaintree.render.view.records import Legend

MAX_CLASSES = 28  # there are no more colours than this


def legend_of(cards: Cards) -> Legend:
    words = cards.words
    if scale := words.scale:
        ramp = list(cards.palette.ramp)
        ends = scale.low_text, scale.high_text
        return Legend(words.legend_title, ramp, *ends, [], words.say(words.phrases.legend_note))
    largest = np.argsort(-cards.tree.counts.rows[0], kind="stable")[:MAX_CLASSES]
    unlisted = len(cards.schema.classes) - len(largest)
    note = f"and {unlisted:,} more, which reuse these colours" if unlisted else ""
    return Legend(words.legend_title, [], "", "", sorted(largest.tolist()), note)
