"""Keeps a spreadsheet from running a cell as a formula, in a way that reading undoes exactly."""

import re

from gaintree.cells.numerals import is_number

# Apostrophes count too, so that a value that really starts with one comes back with it.
_FORMULA = re.compile(r"'*(?P<body>[\t\r].*|\s*[-=+@＝＋－＠].*)", re.DOTALL)


def needs_guard(text: str) -> bool:
    """Whether a spreadsheet would run the text, unless an apostrophe is put before it."""
    match = _FORMULA.fullmatch(text)
    return match is not None and match["body"].strip() != "-" and not is_number(match["body"])


def unguard(text: str) -> str:
    """The text without the apostrophe that guarded it, if it has one."""
    return text[1:] if text.startswith("'") and needs_guard(text) else text
