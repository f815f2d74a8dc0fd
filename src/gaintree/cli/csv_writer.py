"""Writes a table as CSV, a column at a time, with no cell that a spreadsheet would run."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from gaintree.read.files.blocks import TextColumn
from gaintree.read.files.formulas import guard_all

ROWS_AT_ONCE = 20_000
# Where a spreadsheet expects semicolons or tabs, what follows one would be a cell of its own.
NEED_QUOTES = ',;\t"\n\r'
_NEEDS_QUOTES = re.compile(rf"\A |[{NEED_QUOTES}]")


def header_line(names: Sequence[str], separator: str) -> str:
    return separator.join(_escaped(list(names))) + "\n"


def row_lines(columns: Sequence[TextColumn], separator: str) -> Iterator[str]:
    """Some lines at a time."""
    texts = [np.array([*_escaped(column.texts), ""], object) for column in columns]
    for start in range(0, len(columns[0].codes), ROWS_AT_ONCE):
        cells = [
            own[column.codes[start : start + ROWS_AT_ONCE]].tolist()
            for column, own in zip(columns, texts, strict=True)
        ]
        yield "\n".join(map(separator.join, zip(*cells, strict=True))) + "\n"


def _escaped(texts: list[str]) -> list[str]:
    texts = guard_all(texts)
    joined = "\0" + "\0".join(texts)
    if any(character in joined for character in NEED_QUOTES) or "\0 " in joined:
        texts = list(map(_quoted, texts))
    return texts


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
