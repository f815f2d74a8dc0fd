"""CSV and its kin.

DuckDB parses the file, a block at a time. It numbers no lines and takes only regular rows, so
Python's `csv` parses the head, where the table is found, and any block that DuckDB turns down.
"""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from gaintree import limits
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.read.files import engine, source
from gaintree.read.files.block_parser import MOST_COLUMNS, BlockParser
from gaintree.read.files.blocks import Block, TextColumn
from gaintree.read.files.body import Body
from gaintree.read.files.formulas import unguard
from gaintree.read.files.header import Head
from gaintree.read.files.separators import Splitter, find_splitter
from gaintree.read.files.storage import Input, Lines
from gaintree.support.arrays import Ints

LEAST_HEAD_LINES = 10
LONGEST_QUOTED_LINES = 1_000  # that a block is cut short by, so as to end outside quotes

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)


class Delimited(source.TextSource):
    def __init__(self, file: Input, options: FileOptions, columns: Sequence[str] | None) -> None:
        self._file, self._encoding = file, options.encoding
        self.notices, self.decimal = [], options.decimal
        with file.lines(self._encoding) as lines:
            declared = _SEPARATOR_LINE.match(lines.peek(1))
            if declared:
                next(iter(lines))
            head = _head(lines)
            given = declared[1] if declared and options.separator is None else options.separator
            self._splitter = find_splitter(head, given)
            rows, numbers = self._split(lines, head)
            self.estimated_rows = round(len(rows) / (lines.progress or 1))
            self._rest = lines.number, lines.taken
            self._head_is_all, progress = lines.exhausted, lines.progress
        self.separator = self._splitter.separator
        self._layout = Head(rows, numbers, file.label, self.unit).layout(columns, self.notices)
        self.names = self._layout.names
        self._head = rows[self._layout.start :], numbers[self._layout.start :], progress

    def blocks(self, as_text: Collection[int]) -> Iterator[Block]:
        body = Body(self._layout, self._file.label, self.unit, self.notices)
        for block, is_last in self._parsed(body, as_text):
            block = body.tidy(block, is_last)
            if is_last:
                body.finish()
            yield replace(block, columns=list(map(_unguarded, block.columns)))

    def _parsed(self, body: Body, as_text: Collection[int]) -> Iterator[tuple[Block, bool]]:
        block = self._block_of(body, *self._head, self._head_is_all)
        if self._head_is_all:
            yield block, True
            return
        width = self._layout.positions[-1] + 1
        suits_duckdb = 1 < width <= MOST_COLUMNS and self._splitter.separator != " "
        parser = BlockParser(len(self.names), self.decimal)
        with self._file.lines(self._encoding) as lines:
            lines.peek(self._rest[1])
            lines.skip(self._rest[1], self._rest[0] - 1)
            irregular_until = 0
            while not lines.exhausted:
                if suits_duckdb:
                    parser.learn(block)
                yield block, False
                if suits_duckdb and lines.taken >= irregular_until and not lines.at_tail:
                    text = _ending_outside_quotes(lines.peek(source.BLOCK_SIZE))
                    if regular := self._by_duckdb(parser, lines, text, as_text):
                        block = regular
                        continue
                    irregular_until = lines.taken + len(text)
                size = min(max(source.SMALL_BLOCK_SIZE, 1_000 * width), source.BLOCK_SIZE)
                rows, numbers = self._split(lines, lines.peek(size))
                block = self._block_of(body, rows, numbers, lines.progress, lines.exhausted)
        yield block, True

    def _split(self, lines: Lines, text: str) -> tuple[list[list[str]], list[int]]:
        """The rows that start in `text`, and their line numbers. The last may run on past it."""
        own = [f"{line}\n" for line in text.split("\n")[:-1]]
        first = lines.number
        lines.skip(len(text), len(own))
        record: list[str] = []
        rows, numbers = [], []

        def feed() -> Iterator[str]:
            size = 0
            for line in chain(own, lines):
                size = size + len(line) if record else len(line)
                if size > limits.MAX_LINE_CHARACTERS + 1:
                    raise self._open_quote(number)
                record.append(line)
                yield line
            if record:
                raise self._open_quote(number)

        number = first
        for row in self._splitter.rows(feed()) if own else ():
            if len(record) > 1:
                self._check_quotes(record, number)
            rows.append(row)
            numbers.append(number)
            number += len(record)
            record.clear()
            if number >= first + len(own):
                break
        return rows, numbers

    def _check_quotes(self, record: list[str], number: int) -> None:
        """A stray quote swallows the lines up to the next one, which then seldom ends a cell."""
        try:
            next(self._splitter.rows(record, strict=True))
        except csv.Error as error:
            raise self._open_quote(number) from error

    def _open_quote(self, number: int) -> GaintreeError:
        return GaintreeError(
            f"Line {number} of {self._file.label} opens a quote that is not closed where its cell "
            'ends. Close it, and write a quote inside a quoted cell twice: "5"" nail".'
        )

    def _block_of(
        self, body: Body, rows: list[list[str]], numbers: list[int], progress: float, is_last: bool
    ) -> Block:
        kept = body.regular(rows, numbers, is_last)
        positions = self._layout.positions
        cells = list(zip(*map(rows.__getitem__, kept), strict=False)) or [()] * (positions[-1] + 1)
        lines = [numbers[index] for index in kept]
        return Block.of([cells[place] for place in positions], lines, progress)

    def _by_duckdb(
        self, parser: BlockParser, lines: Lines, text: str, as_text: Collection[int]
    ) -> Block | None:
        splitter, positions = self._splitter, self._layout.positions
        if _parsers_may_differ(text, splitter):
            return None
        width = positions[-1] + 1
        gaps = [f"c{place}" for place in sorted(set(range(width)) - set(positions))]
        content = text.encode()
        with engine.scratch_file(content) as path:
            types = ", ".join(f"c{place}: 'VARCHAR'" for place in range(width))
            table = (
                f"read_csv({path}, auto_detect = false, header = false, strict_mode = true, "
                f"delim = {engine.literal(splitter.separator)}, quote = '\"', escape = '\"', "
                f"new_line = '\\n', compression = 'none', hive_partitioning = false, "
                f"buffer_size = {2**22}, columns = {{{types}}})"
            )
            # A row with a cell under no name goes missing, and the count below notices.
            table += f" WHERE trim(concat({', '.join(gaps)})) = ''" if gaps else ""
            cells = [
                f"ltrim(c{place}, ' ')" if splitter.spaced else f"c{place}" for place in positions
            ]
            columns = parser.parse(cells, table, as_text)
        if columns is None:
            return None
        n_rows, n_lines = len(columns[0].codes), text.count("\n")
        starts = np.arange(n_rows) if n_rows == n_lines else _row_starts(content)
        if len(starts) != n_rows:
            return None
        first = lines.number
        lines.skip(len(text), n_lines)
        return Block(columns, first + starts, lines.progress)


def _unguarded(column: TextColumn) -> TextColumn:
    if "\0'" not in "\0".join(["", *column.texts]):
        return column
    typed = column.typed and _unguarded(column.typed)
    return replace(column, texts=list(map(unguard, column.texts)), typed=typed)


def _head(lines: Lines) -> str:
    """Enough to find the table in, however long its lines are."""
    size = source.HEAD_SIZE
    while (head := lines.peek(size)).count("\n") < LEAST_HEAD_LINES and size < source.BLOCK_SIZE:
        size *= 2
    return head


def _ending_outside_quotes(text: str) -> str:
    end, quotes = len(text), text.count('"') if '"' in text else 0
    for _ in range(LONGEST_QUOTED_LINES):
        if quotes % 2 == 0:
            return text[:end] or text
        start = text.rfind("\n", 0, max(end - 1, 0)) + 1
        end, quotes = start, quotes - text.count('"', start, end)
    return text


def _parsers_may_differ(text: str, splitter: Splitter) -> bool:
    """They do on a space between a separator and a quote, and on a leading byte-order mark."""
    if text.startswith(("\ufeff", ' "')):
        return True
    separator = splitter.separator
    return '"' in text and (
        splitter.spaced
        or any(each in text for each in (f'{separator} "', '\n "', f'" {separator}', '" \n'))
    )


def _row_starts(content: bytes) -> Ints:
    """The lines on which rows start, where some are empty or inside quotes."""
    characters = np.frombuffer(content, np.uint8)
    ends = np.flatnonzero(characters == ord("\n"))
    closed = np.searchsorted(np.flatnonzero(characters == ord('"')), ends) % 2 == 0
    return np.flatnonzero(np.append(True, closed[:-1]) & (np.diff(ends, prepend=-1) > 1))
