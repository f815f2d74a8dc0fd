"""Weka's ARFF: a header that declares each column's kind, and then the rows."""

import re
from collections.abc import Iterator
from dataclasses import replace

from gaintree.errors import GaintreeError
from gaintree.read.files import source
from gaintree.read.files.base import checked_names
from gaintree.read.files.body import as_grid
from gaintree.read.files.grid import Grid, RaggedRows
from gaintree.read.files.header import TableLayout
from gaintree.read.files.storage import SKIP_LINES, Input
from gaintree.tree.schema import Kind

KINDS = {"{": Kind.CATEGORY, "date": Kind.DATE, "string": None} | dict.fromkeys(
    ("numeric", "real", "integer"), Kind.NUMBER
)

_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[{}]|[^\s,{}]+""")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


class Arff(source.TextSource):
    def __init__(self, file: Input) -> None:
        super().__init__(file, decimal=".")
        own, kinds, start = [], [], 0
        for lines, progress in self._lines():
            for line, (word, *rest) in lines.items():
                if word.lower() == "@data":
                    start, self.estimated_rows = line + 1, round(len(lines) / progress)
                    break
                if word.lower() == "@attribute" and rest[1:] and rest[1].lower() in KINDS:
                    own.append(rest[0])
                    kinds.append(KINDS[rest[1].lower()])
                    if kinds[-1] is Kind.DATE and rest[2:] and file.options.day_first is None:
                        self.day_first = {"d": True, "M": False}.get(rest[2][:1], self.day_first)
                elif word.lower() != "@relation":
                    raise GaintreeError(
                        f"Line {line} of {file.label} declares no numeric, nominal, string or "
                        f"date attribute. Correct it, or leave it out with {SKIP_LINES}."
                    )
            if start:
                break
        if not (start and own):
            raise GaintreeError(f"There is no table in {file.label}: it lacks @attribute or @data.")
        self.names = checked_names(own, file)
        self.kinds = {name: kind for name, kind in zip(self.names, kinds, strict=True) if kind}
        self._layout = TableLayout(self.names, list(range(len(own))), start, file.label)

    def grids(self) -> Iterator[Grid]:
        for lines, progress in self._lines():
            if sparse := [line for line, row in lines.items() if row[0] == "{" and row[-1] == "}"]:
                raise GaintreeError(
                    f"Line {sparse[0]} of {self.file.label} is a sparse row. Save the file in "
                    "full, with Weka's filter SparseToNonSparse."
                )
            rows = RaggedRows.of(list(lines.values()), list(lines))
            yield as_grid(replace(rows, progress=progress), self._layout)

    def _lines(self) -> Iterator[tuple[dict[int, list[str]], float]]:
        """The values on each line that has some, by its number."""
        first = 1
        for text, progress in self.file.chunks(source.BLOCK_SIZE):
            rows = enumerate(map(_values, text.split("\n")), first)
            yield {line: row for line, row in rows if row}, progress
            first += text.count("\n")


def _values(line: str) -> list[str]:
    return [
        _ESCAPE.sub(lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])
        if token[0] == token[-1] in "'\""
        else token * (token != "?")
        for token in _TOKEN.findall(line)
        if token[0] != "%"
    ]
