"""What the colours of a picture mean, and the outputs that have them."""

import numpy as np

from gaintree.render.view.cards import Cards
from gaintree.render.view.palette import RULE
from gaintree.render.view.records import Legend, OutputView
from gaintree.render.wording.evidence import TENTATIVE_MEANING

MAX_CLASSES = 28  # there are no more colours than this


def legend_of(cards: Cards) -> Legend:
    words, marks = cards.words, TENTATIVE_MEANING * bool(cards.is_tentative.any())
    if scale := words.scale:
        ramp = list(cards.palette.ramp)
        ends = scale.low_text, scale.high_text
        return Legend(
            words.legend_title, ramp, *ends, [], words.say(words.phrases.legend_note), marks
        )
    largest = np.argsort(-cards.tree.counts.rows[0], kind="stable")[:MAX_CLASSES]
    unlisted = len(cards.schema.classes) - len(largest)
    note = f"and {unlisted:,} more, which reuse these colours" if unlisted else ""
    return Legend(words.legend_title, [], "", "", sorted(largest.tolist()), note, marks)


def outputs_of(cards: Cards) -> list[OutputView]:
    """What the model estimates: a probability for each class, or else one number."""
    codes = range(len(cards.schema.classes))
    outputs = [
        OutputView(cards.words.answer_text(code), cards.palette.of_class(code)) for code in codes
    ]
    return outputs or [OutputView(cards.words.name, RULE)]
