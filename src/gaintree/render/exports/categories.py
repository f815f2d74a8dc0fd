"""How an engine finds a category as the library does, with only its own `trim` and `lower`."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from gaintree.cells.frame import BLANK
from gaintree.cells.matcher import Folding, Matcher, parse_scalar
from gaintree.cells.spellings import normalized
from gaintree.tree.formatting import format_number


class Spelling(NamedTuple):
    text: str
    any_case: bool  # whether a cell is compared with it in lower case


class Spellings:
    """The texts that an engine must look for, for each category.

    It first trims and lowers a cell, unless that is in `keep_spaces` or `keep_case`.
    """

    def __init__(
        self,
        matcher: Matcher,
        aliases: Mapping[str, int],
        trim: Callable[[str], str],
        lower: Callable[[str], str],
    ) -> None:
        """`aliases` is the text that the engine makes of cells of other types, with their codes."""
        texts = {str(value): code for value, code in matcher.exact.items()} | matcher.texts
        folding = Folding(texts, trim, lower)
        own = matcher.folding()  # it evens more than an engine can, so it may keep more apart
        for text in matcher.texts if own.keeps_case else ():
            if normalized(text).lower() in own.keeps_case:
                folding.keeps_case.add(lower(trim(text)))
            if normalized(text) in own.keeps_spaces:
                folding.keeps_spaces.add(trim(text))
        known = set(map(folding.key, texts))
        texts |= {text: code for text, code in aliases.items() if folding.key(text) not in known}
        if folding.empty_is_blank:
            texts[""] = BLANK
        self.keep_case: list[str] = []  # the trimmed texts that would be joined in lower case
        self.keep_spaces = sorted(folding.keeps_spaces)
        self.by_code: dict[int, list[Spelling]] = {}
        for text, code in texts.items():
            any_case = lower(trim(text)) not in folding.keeps_case
            spelling = Spelling(trim(text) if any_case else folding.key(text), any_case)
            self.by_code.setdefault(code, []).append(spelling)
            self.keep_case += [] if any_case else [trim(text)]


def numbers_as_text(
    matcher: Matcher, double_as_text: Callable[[float], str] = format_number
) -> dict[str, int]:
    """Each category's text once loaded as a number, as `1.5` for `1.50`. Empty unless all are."""
    if not all(type(parse_scalar(text)) in (int, float) for text in matcher.texts):
        return {}
    texts = {}
    for number, code in matcher.spelled.items():
        if isinstance(number, int):
            texts[str(number)] = code
        if isinstance(number, float) or (isinstance(number, int) and abs(number) < 2**53):
            texts[double_as_text(float(number))] = code
    return texts
