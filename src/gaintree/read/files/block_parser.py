"""The query by which DuckDB parses a block of text, making few of its cells Python strings."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from gaintree.cells.numerals import MARKS
from gaintree.cells.readings import Readings, Sort
from gaintree.read.files.blocks import NO_TEXT, Block, TextColumn
from gaintree.read.files.engine import connect, fetch, literal
from gaintree.support.arrays import Array

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# DuckDB takes about 50 kB a column however few the rows, so Python parses a wider file.
MOST_COLUMNS = 1_000
MOST_KNOWN_TEXTS = 2_000
MANY_NUMBERS = 100

_DRESSED = re.compile(r"-?([$€£¥]?)-?[0-9.,]+( ?[%$€£¥]?)")


def code_among(cell: str, known: Iterable[str]) -> str:
    """SQL for a cell's index among some texts, which is NULL for any other."""
    return f"enum_code(try_cast({cell} AS ENUM({', '.join(map(literal, known))})))::INTEGER"


@dataclass
class Shortcut:
    """What earlier rows say that a column's cells will be.

    DuckDB gives the value of a number written as those were, or the code of a known text. Any
    other cell comes as text, so a wrong guess costs only time.
    """

    numeric: bool = False
    mark: str | None = None  # None until a cell has shown which it is
    before: str = ""  # a currency
    after: str = ""  # a currency or a percent sign
    grouped: bool = False
    known: dict[str, None] = field(default_factory=dict)

    def learn(self, column: TextColumn, marks: Collection[str]) -> None:
        if self.mark:
            return
        sample = column.texts[:MOST_KNOWN_TEXTS]
        readings = Readings(sample)
        numeral = readings.sorts == Sort.NUMBER
        if numeral.sum() >= max(MANY_NUMBERS, 0.9 * len(sample)) and not readings.coded.any():
            self.numeric, self.known = True, {}
            matches = map(_DRESSED.fullmatch, np.array(sample, object)[numeral])
            signs = Counter((match[1], match[2]) for match in matches if match)
            self.before, self.after = max(signs, key=signs.__getitem__, default=("", ""))
        if self.numeric:
            shown = [mark for way, mark in enumerate(MARKS) if (readings.only[way] & numeral).any()]
            self.mark = next((mark for mark in shown if mark in marks), None)
            self.grouped = self.mark is not None and self._thousands in "".join(sample)
        elif len(column.texts) <= MOST_KNOWN_TEXTS:
            self.known = dict.fromkeys([*self.known, *column.texts][: MOST_KNOWN_TEXTS * 2])

    @property
    def _thousands(self) -> str:
        return "." if self.mark == "," else ","

    def expression(self, cell: str) -> str:
        """The cell's value or code, or NULL if it has to come as text."""
        if not self.numeric:
            return code_among(cell, self.known)
        text = cell
        for noise in filter(None, (self.before, self.after, self._thousands * self.grouped)):
            text = f"replace({text}, '{noise}', '')"
        test = self._is_plain(cell) if text == cell else self._is_dressed(cell)
        text = f"replace({text}, ',', '.')" if self.mark == "," else text
        text += " || 'e-2'" if "%" in self.after else ""
        return f"CASE WHEN {test} THEN try_cast({text} AS DOUBLE) END"

    def _is_plain(self, cell: str) -> str:
        """Quicker than a pattern. DuckDB alone would take `+-1`, `007` and `1_000` for numbers."""
        test = f"{cell} >= '-' AND ({cell} < '00' OR {cell} >= '0:') AND NOT contains({cell}, '_')"
        return test if self.mark == "." else f"{test} AND NOT contains({cell}, '.')"

    def _is_dressed(self, cell: str) -> str:
        whole = (
            "0|[1-9][0-9]*" + f"|[1-9][0-9]{{0,2}}([{self._thousands}][0-9]{{3}})+" * self.grouped
        )
        fraction = f"([{self.mark}][0-9]+)?" if self.mark else ""
        before, after = (sign.replace("$", "[$]") for sign in (self.before, self.after))
        return f"regexp_full_match({cell}, '(-?{before}|{before}-)({whole}){fraction}{after}')"


class BlockParser:
    def __init__(self, width: int, decimal: str | None) -> None:
        self._marks = decimal or MARKS
        self._connection: DuckDBPyConnection | None = None
        self._shortcuts = [Shortcut() for _ in range(width)]

    def learn(self, block: Block) -> None:
        for shortcut, column in zip(self._shortcuts, block.columns, strict=True):
            shortcut.learn(column, self._marks)

    def query(self, query: str) -> list[Array] | None:
        """None if DuckDB finds the text irregular."""
        import duckdb

        self._connection = self._connection or connect()
        try:
            return fetch(self._connection, query)
        except (duckdb.InvalidInputException, duckdb.ConversionException):
            return None

    def parse(
        self, cells: list[str], source: str, as_text: Collection[int]
    ) -> list[TextColumn] | None:
        """`cells` are VARCHAR expressions over `source`; `as_text` keep their numbers' text."""
        shortcuts = [each if each.numeric or each.known else None for each in self._shortcuts]
        wanted = [
            index for index, each in enumerate(self._shortcuts) if each.numeric and index in as_text
        ]
        named, quick, results = [], [], []
        for index, (cell, shortcut) in enumerate(zip(cells, shortcuts, strict=True)):
            text, value = f"t{index}", f"v{index}"
            named.append(f"{cell} AS {text}")
            if shortcut is None:
                results.append(f"coalesce({text}, '')")
                continue
            quick.append(f"{shortcut.expression(text)} AS {value}")
            good = f"abs({value}) < {2**53}" if shortcut.numeric else f"{value} IS NOT NULL"
            blank = "'nan'::DOUBLE" if shortcut.numeric else NO_TEXT
            results.append(f"CASE WHEN {good} THEN {value} ELSE {blank} END")
            results.append(f"CASE WHEN {good} THEN NULL ELSE {text} END")
        results += [f"coalesce(t{index}, '')" for index in wanted]
        arrays = self.query(
            f"SELECT {', '.join(f'{each} AS r{index}' for index, each in enumerate(results))} "
            f"FROM (SELECT {', '.join(['*', *quick])} FROM (SELECT {', '.join(named)} "
            f"FROM {source}))"
        )
        if arrays is None:
            return None
        fetched = iter(arrays)
        columns = [
            _column(each, next(fetched), next(fetched))
            if each
            else TextColumn.of(next(fetched).tolist())
            for each in shortcuts
        ]
        for index, texts in zip(wanted, fetched, strict=True):
            columns[index] = replace(columns[index], typed=TextColumn.unshared(texts))
        return columns


def _column(shortcut: Shortcut, values: Array, others: Array) -> TextColumn:
    rows = np.flatnonzero(~np.ma.getmaskarray(others))
    rest = TextColumn.of(np.ma.getdata(others)[rows].tolist())
    if shortcut.numeric:
        codes = np.full(len(values), NO_TEXT, np.int32)
        codes[rows] = rest.codes
        return TextColumn(codes, rest.texts, values, shortcut.mark)
    values[rows] = np.where(rest.codes == NO_TEXT, NO_TEXT, rest.codes + len(shortcut.known))
    return TextColumn(values, [*shortcut.known, *rest.texts])
