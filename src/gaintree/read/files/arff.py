"""Weka's ARFF: a header that declares each column's kind, and then the rows."""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import replace

from gaintree.cells.frame import Hints
from gaintree.cells.text_column import TextColumn
from gaintree.errors import GaintreeError
from gaintree.read.files import source
from gaintree.read.files.base import checked_names, refuse_sparseness
from gaintree.read.files.column_parser import ColumnParser, as_texts
from gaintree.read.files.data_rows import as_grid
from gaintree.read.files.grid import CellGrid, RaggedRows
from gaintree.read.files.header import TableLayout
from gaintree.read.files.storage import SKIP_LINES, InputFile, skip_line_cure
from gaintree.tree.column import Kind
from gaintree.tree.formatting import free_names

KINDS = {"{": Kind.CATEGORY, "date": Kind.DATE, "string": None}
KINDS |= dict.fromkeys(("numeric", "real", "integer"), Kind.NUMBER)
# The parts of a date's pattern in Java, and in Python. The first that matches counts.
DATE_PARTS = {
    "yy": "%y", "y+": "%Y", "MM?": "%m", "MMM": "%b", "M+": "%B", "d+": "%d", "D+": "%j",
    "E{1,3}": "%a", "E+": "%A", "H+": "%H", "h+": "%I", "m+": "%M", "s+": "%S", "S+": "%f",
    "a+": "%p", "[ZX]+": "%z", "z+": "%Z", "''": "'",
}  # fmt: skip
YEARS_AHEAD = 20  # Java puts a year of two digits no further in the future

_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[{}]|[^\0- ,{}%]+""")
_FILLED = re.compile(r"[\0- ,]*+[^%]")
_SPECIAL = re.compile(r"""['"{?]""")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_WEIGHTED_ROW = re.compile(r"^[ \t]*[^@%\s].*\{ *[-+.\deE]+ *\}[ \t]*(%.*)?$", re.MULTILINE)
_PATTERN_PART = re.compile(r"'[^']*'|([A-Za-z])\1*")


class ArffText(source.TextSource):
    """The cells of an ARFF file. If any row ends in a weight, such as `{5}`, that is a column."""

    def __init__(self, file: InputFile) -> None:
        super().__init__(file, decimal=".")
        attributes, start = self._header()
        self.names = checked_names([_value(name) for name, *_ in attributes], file)
        self._zeros: list[str] = []  # what a sparse row has in each column that it leaves out
        self._date_patterns: dict[int, str] = {}
        for index, (_, word, *rest) in enumerate(attributes):
            self._declare(index, KINDS[word.lower()], _value(rest[0]) if rest else "")
        texts = (text for text, _ in file.chunks(source.BLOCK_SIZE))
        if any("}" in text and _WEIGHTED_ROW.search(text) for text in texts):
            self.names += free_names(["weight"], self.names)
            self.hints = Hints(weights=self.names[-1])
        self._layout = TableLayout(self.names, list(range(len(self.names))), start, file.label)

    def _header(self) -> tuple[list[list[str]], int]:
        """Reads the header.

        Returns:
            The tokens of each attribute's name and type, and the line at which the rows start.
        """
        attributes: list[list[str]] = []
        for lines, progress, _ in self._lines():
            for line, text in lines.items():
                word, *rest = _tokens(text)
                if word.lower() == "@data" and attributes:
                    self.estimated_rows = round(len(lines) / progress)
                    return attributes, line + 1
                if word.lower() == "@attribute" and rest[1:] and rest[1].lower() in KINDS:
                    attributes.append(rest)
                elif word.lower() not in ("@relation", "@data"):
                    raise self._error(line, "declares no numeric, nominal, string or date column")
        raise GaintreeError(
            f"There is no table in {self.file.label}: it lacks @attribute or @data."
        )

    def _declare(self, index: int, kind: Kind | None, detail: str) -> None:
        """Notes a column's kind. `detail` is its first category, or the pattern of its dates."""
        zeros = {Kind.NUMBER: "0", Kind.CATEGORY: detail}
        self._zeros.append(zeros.get(kind, "") if kind else "")
        if kind:
            self.kinds[self.names[index]] = kind
        if kind is Kind.DATE and detail:
            self._date_patterns[index] = detail
            if self.day_first is None:  # for the cells of other files, which the model will read
                self.day_first = {"d": True, "M": False}.get(detail[0])

    def grids(self) -> Iterator[CellGrid]:
        width, n_cells, n_characters = len(self.names), 0, 0
        for lines, progress, length in self._lines():
            numbers = [line for line in lines if line >= self._layout.start]
            n_cells, n_characters = n_cells + width * len(numbers), n_characters + length
            refuse_sparseness(n_cells, n_characters, self.file.label, "Select fewer attributes.")
            step = source.BLOCK_SIZE // width + 1  # since sparse rows grow as they are filled in
            for start in range(0, max(len(numbers), 1), step):
                some = numbers[start : start + step]
                rows = RaggedRows.of([self._cells(line, lines[line]) for line in some], some)
                yield as_grid(replace(rows, progress=progress), self._layout)

    def _cells(self, line: int, text: str) -> list[str]:
        tokens, weight = _tokens(text), ["1"] if self.hints.weights else []
        if not _SPECIAL.search(text):
            return tokens + weight
        if weight and tokens[-3::2] == ["{", "}"]:
            tokens, weight = tokens[:-3], [tokens[-2]]
        if tokens[:1] != ["{"]:
            return [*map(_value, tokens), *weight]
        cells, places = self._zeros.copy(), tokens[1:-1:2]
        are_places = all(place.isdecimal() and int(place[:9]) < len(cells) for place in places)
        if tokens[-1] != "}" or len(tokens) % 2 or not are_places:
            raise self._error(line, "is not a sparse row such as {0 1.5, 3 yes}")
        for place, token in zip(places, tokens[2::2], strict=True):
            cells[int(place[:9])] = _value(token)
        return cells + weight

    def column(self, grid: CellGrid, index: int, parser: ColumnParser) -> TextColumn:
        """One column of a block. Dates that have a pattern are read by it, and made ISO text."""
        if not (pattern := self._date_patterns.get(index)):
            return super().column(grid, index, parser)
        typed, texts = as_texts(grid.column(index)), []
        in_python = _PATTERN_PART.sub(_python_part, pattern.replace("%", "%%"))
        for code, text in enumerate(typed.texts):
            try:
                texts.append(_moment(text, in_python).isoformat())
            except (ValueError, re.error):
                line = int(grid.lines[(typed.codes == code).argmax()])
                raise self._error(line, f"has {text!r}, not a date written {pattern}") from None
        return replace(typed, texts=texts)

    def _error(self, line: int, what: str) -> GaintreeError:
        return GaintreeError(
            f"Line {line} of {self.file.label} {what}. Correct it, or leave it out with "
            f"{SKIP_LINES}.",
            cures=[skip_line_cure(line)],
        )

    def _lines(self) -> Iterator[tuple[dict[int, str], float, int]]:
        """Reads the lines that have values, a block at a time.

        Returns:
            For each block: those lines by their numbers, the share of the file that has been read,
            and the block's length in characters.
        """
        first = 1
        for text, progress in self.file.chunks(source.BLOCK_SIZE):
            rows = enumerate(text.split("\n"), first)
            yield {line: row for line, row in rows if _FILLED.match(row)}, progress, len(text)
            first += text.count("\n")


def _tokens(line: str) -> list[str]:
    """The values and braces of a line, with any quotes, and without its comment."""
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens


def _value(token: str) -> str:
    if token[0] == token[-1] in "'\"":
        return _ESCAPE.sub(lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])
    return "" if token == "?" else token


def _python_part(part: re.Match[str]) -> str:
    """A part of a Java pattern, for `strptime`. One that it lacks is left, and matches no date."""
    known = (python for java, python in DATE_PARTS.items() if re.fullmatch(java, part[0]))
    return next(known, part[0].strip("'"))


def _moment(text: str, pattern: str) -> dt.datetime:
    moment = dt.datetime.strptime(text, pattern)
    if "%y" not in pattern:
        return moment
    last_year = dt.date.today().year + YEARS_AHEAD
    return moment.replace(year=last_year - (last_year - moment.year) % 100)
