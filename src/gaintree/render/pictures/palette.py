"""Colours that readers with any common colour blindness can tell apart."""

from functools import lru_cache

import numpy as np

from gaintree.support.arrays import Floats
from gaintree.tree.tree import Tree

PAPER = "#ffffff"
INK = "#1a202c"
MUTED = "#566070"
RULE = "#b4bcc8"
DIMMED = "#d3d8e0"
FAINT = "#e6e9ee"

# Okabe and Ito's colours. Further classes get darker and paler ones, and then repeats.
HUES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
SHADES = ((PAPER, 0.0), ("#000000", 0.45), (PAPER, 0.55), ("#808080", 0.55))
# Falls steadily in lightness, so it also reads in grey.
RAMP = ("#fdeea6", "#b5dfa8", "#5bbcb8", "#2b83ba", "#28408f")
PALE = 0.76  # a lightness, from 0 to 1


class Palette:
    """A node has the colour of its answer."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        # The range that the ramp covers, in a regression tree.
        self.low, self.high = float(tree.answers.min()), float(tree.answers.max())

    def __getitem__(self, node: int) -> str:
        answer = self._tree.answers[node]
        if not self._tree.regression:
            return class_colour(int(answer))
        return ramp_colour(position(float(answer), self.low, self.high))


def class_colour(code: int) -> str:
    return mixed(HUES[code % len(HUES)], *SHADES[code // len(HUES) % len(SHADES)])


def ramp_colour(share: float) -> str:
    place = share * (len(RAMP) - 1)
    step = min(int(place), len(RAMP) - 2)
    return mixed(RAMP[step], RAMP[step + 1], round(place - step, 2))


def position(value: float, low: float, high: float) -> float:
    """From 0 at `low` to 1 at `high`."""
    span = high / 2 - low / 2
    return min(max((value / 2 - low / 2) / span, 0.0), 1.0) if 0 < span < np.inf else 0.5


def pale(colour: str) -> str:
    """For edges: soft, yet dark enough to show as a thin line."""
    lightness = _luminance(colour) ** (1 / 2.2)
    if lightness > PALE:
        return mixed(colour, "#000000", 1 - PALE / lightness)
    return mixed(colour, PAPER, (PALE - lightness) / (1 - lightness))


@lru_cache(maxsize=1024)
def mixed(colour: str, other: str, share: float) -> str:
    channels = _channels(colour) * (1 - share) + _channels(other) * share
    return "#" + bytes(round(channel) for channel in channels).hex()


@lru_cache(maxsize=1024)
def ink_on(colour: str) -> str:
    """Black or white, whichever has more contrast."""
    return "#000000" if _luminance(colour) > 0.18 else PAPER


@lru_cache(maxsize=1024)
def _luminance(colour: str) -> float:
    return float((_channels(colour) / 255) ** 2.2 @ (0.2126, 0.7152, 0.0722))


def _channels(colour: str) -> Floats:
    return np.array(list(bytes.fromhex(colour[1:])), np.float64)
