"""Measures, wraps and shortens text without a font at hand, from Arial's letter widths."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from gaintree.tree.formatting import format_value

# The first four have the same widths.
FAMILY = "Arial, Helvetica, 'Liberation Sans', Arimo, 'DejaVu Sans', sans-serif"
ELLIPSIS = "…"
LONGEST_LINE = 250  # characters, since accents take no room however many there are

# fmt: off
_REGULAR = {
    191: "'", 222: "ijl", 260: "|", 278: " !,./:;I[\\]ft", 333: "()-`r·", 334: "{}", 355: '"',
    389: "*", 469: "^", 500: "Jcksvxyz", 549: "≤≠±", 556: "#$0123456789?L_abdeghnopqu",
    584: "+<=>~", 611: "FTZ", 667: "&ABEKPSVXY", 722: "CDHNRUw", 778: "GOQ", 833: "Mm",
    889: "%", 944: "W", 1000: "…", 1015: "@",
}
_BOLD = {
    238: "'", 278: " ,./I\\ijl", 280: "|", 333: "!()-:;[]`ft·", 389: "*r{}", 474: '"', 500: "z",
    549: "≤≠±", 556: "#$0123456789J_aceksvxy", 584: "+<=>^~", 611: "?FLTZbdghnopqu", 667: "EPSVXY",
    722: "&ABCDHKNRU", 778: "GOQw", 833: "M", 889: "%m", 944: "W", 975: "@", 1000: "…",
}
# fmt: on
_EMS = {
    bold: {letter: width / 1000 for width, letters in table.items() for letter in letters}
    for bold, table in ((False, _REGULAR), (True, _BOLD))
}
_LAST_CYRILLIC = "\u052f"  # Latin and Greek come before it
_BROAD_LETTERS = "жмшщыюфљњæœωЖМШЩЫЮФЉЊÆŒ"
_EMS_BY_CATEGORY = {"Mn": 0.0, "Me": 0.0, "Cf": 0.0, "Ll": 0.59, "Lu": 0.74, "So": 1.3}

# A line may end after a space, between ideographs, or at a joint in a name such as `hoursPerWeek`.
_IDEOGRAPH = "[\u3040-\u30ff\u3400-\u9fff]"
_BREAK = re.compile(
    rf"(?<= )(?! )|(?<=[^\W\d][-_/.])(?=[^\W\d])|(?<=[a-z])(?=[A-Z][a-z])|(?={_IDEOGRAPH})"
)


@dataclass(frozen=True)
class Font:
    size: float
    bold: bool = False

    @property
    def line_height(self) -> float:
        return self.size + 3

    def width(self, text: str) -> float:
        """A text's width: exact for ASCII, close for other `measured` text, and else generous."""
        return self.size * _ems(text, self.bold)

    def shortened(self, text: str, room: float) -> str:
        """The text if it fits, or else as much as fits with an ellipsis; of a list, whole items."""
        if self._fitting(text, room) == len(text):
            return text
        start = text[: self._fitting(text, room - self.width(ELLIPSIS))]
        items, comma, _ = start.rpartition(", ")
        return (items + comma or start.rstrip()) + ELLIPSIS

    def wrapped(self, text: str, room: float, max_lines: int, is_list: bool = True) -> list[str]:
        lines: list[str] = []
        while len(lines) < max_lines - 1 and (end := self._fitting(text, room)) < len(text):
            end = _line_end(text, end, is_list)
            lines.append(text[:end].rstrip())
            text = text[end:].lstrip(" ")
        return [*lines, self.shortened(text, room)]

    def _fitting(self, text: str, room: float) -> int:
        """How many of the first characters fit."""
        for count, character in enumerate(text):
            room -= self.size * _ems(character, self.bold)
            if room < -1e-6 or count == LONGEST_LINE:
                return count
        return len(text)


TITLE, STRONG, LABEL = Font(14, bold=True), Font(12, bold=True), Font(12)


def measured(text: str) -> bool:
    """Whether a text's width is known so well that it may be stretched or squeezed to match."""
    return all(character <= _LAST_CYRILLIC or character in _EMS[False] for character in text)


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + ELLIPSIS


def printable(text: str) -> str:
    """A sentence as it is, unless it holds what XML or a reader could not take."""
    return text if text.isprintable() else format_value(text)


def _line_end(text: str, fitting: int, is_list: bool) -> int:
    """Where to break a line: after an item of a list, or else at a joint, or within a word."""
    if is_list and (comma := text.rfind(", ", 0, fitting + 1)) > 0:
        return comma + 1
    joints = [joint.start() for joint in _BREAK.finditer(text, 1, fitting + 2)]
    joints = [joint for joint in joints if 0 < len(text[:joint].rstrip()) <= fitting]
    return max(joints, default=fitting)


@lru_cache(maxsize=4096)
def _ems(text: str, bold: bool) -> float:
    known = _EMS[bold]
    return sum(known.get(character) or _estimate(character, known) for character in text)


def _estimate(character: str, known: dict[str, float]) -> float:
    """The width in ems of a character that the tables lack."""
    base = unicodedata.normalize("NFD", character)[0]
    if base in known:
        return max(known[base], known["f"])
    if character in _BROAD_LETTERS:
        return 0.85 if character.islower() else 1.0
    if unicodedata.bidirectional(character) in ("R", "AL"):
        return 0.7
    return _EMS_BY_CATEGORY.get(unicodedata.category(character), 1.02)
