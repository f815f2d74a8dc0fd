"""Keeps a spreadsheet from running a cell as a formula, in a way that reading undoes exactly."""

import re

from gaintree.cells.numerals import is_number

# Apostrophes count too, so that a value that really starts with one comes back with it.
_FORMULA = re.compile(r"'*(?P<body>[\t\r].*|\s*[-=+@＝＋－＠].*)", re.DOTALL)
# For a quick look at many cells, each after a NUL.
_SUSPECT = re.compile(r"\0(?:['\s=+@＝＋－＠]|-(?![0-9]+(?:\.[0-9]+)?(?:\0|\Z)))")


def _needs_guard(text: str) -> bool:
    match = _FORMULA.fullmatch(text)
    return match is not None and match["body"].strip() != "-" and not is_number(match["body"])


def guard(text: str) -> str:
    return f"'{text}" if _needs_guard(text) else text


def guard_all(texts: list[str]) -> list[str]:
    joined = "\0".join(["", *texts])
    if joined.count("\0") != len(texts):
        return list(map(guard, texts))
    guarded, index, start = texts.copy(), 0, 0
    for match in _SUSPECT.finditer(joined):
        index += joined.count("\0", start, match.start())
        start = match.start()
        guarded[index] = guard(texts[index])
    return guarded


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _needs_guard(text) else text
