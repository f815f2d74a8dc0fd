"""JSON Lines: one object a line, whose keys are the columns.

As with CSV, DuckDB parses the file in blocks, and Python's own parser takes the head and any block
in which there is a line to name.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from gaintree import limits
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.read.files import engine, source
from gaintree.read.files.base import checked_names, refuse_width
from gaintree.read.files.block_parser import MOST_COLUMNS, BlockParser
from gaintree.read.files.blocks import Block
from gaintree.read.files.header import is_comment
from gaintree.read.files.storage import Input, Lines

# Records may each bring keys of their own, and the table has a cell for every key in every row.
MOST_CELLS = 4_000_000

_PLAIN_FILE = "compression = 'uncompressed', hive_partitioning = false"

Record = dict[str, Any]


def looks_like_json(head: str) -> bool:
    return head.lstrip().removeprefix("[").lstrip().startswith("{") and '":' in head.replace(
        " ", ""
    )


class JsonLines(source.TextSource):
    def __init__(self, file: Input, options: FileOptions, columns: Sequence[str] | None) -> None:
        self._file, self._encoding = file, options.encoding
        self.notices, self.decimal = [], options.decimal or "."
        keys: dict[str, None] = {}
        parser = BlockParser(0, None)
        with file.lines(self._encoding) as lines:
            while not lines.exhausted:
                text = lines.peek(source.BLOCK_SIZE if keys else source.HEAD_SIZE)
                if not keys or lines.at_tail or not self._has_only(keys, parser, text):
                    for number, record in self._records(lines, text):
                        if not record.keys() <= keys.keys():
                            keys = _merged(keys, record)
                            refuse_width(len(keys), file.label)
                            self._refuse_sparse(len(keys) * number, lines.taken + len(text))
                lines.skip(len(text), text.count("\n"))
            self.estimated_rows = lines.number - 1
            self._refuse_sparse(len(keys) * self.estimated_rows, lines.taken)
        if not keys:
            raise GaintreeError(f"There is no table in {file.label}: it is empty.")
        self._keys = list(keys)
        own = [key.strip() or f"Unnamed: {index}" for index, key in enumerate(keys)]
        self.names = checked_names(own, columns, file.label)

    def _refuse_sparse(self, cells: int, characters: int) -> None:
        if cells > max(limits.FREE_JSON_CELLS, limits.MAX_JSON_CELLS_A_CHARACTER * characters):
            raise GaintreeError(
                f"The lines of {self._file.label} share so few keys that their table passes the "
                f"limit of {limits.MAX_JSON_CELLS_A_CHARACTER} cells for each character of the "
                "file. Keys are columns: give each line the same ones."
            )

    def _has_only(self, keys: Collection[str], parser: BlockParser, text: str) -> bool:
        with engine.scratch_file(text.encode()) as path:
            objects = f"read_ndjson_objects({path}, {_PLAIN_FILE})"
            found = parser.query(f"SELECT DISTINCT unnest(json_keys(json)) FROM {objects}")
        return found is not None and all(key in keys for key in found[0].tolist())

    def blocks(self, as_text: Collection[int]) -> Iterator[Block]:
        keys = self._keys
        parser = BlockParser(len(keys), self.decimal)
        # DuckDB's names know no letter case.
        nameable = {key.lower() for key in keys if key and key.isprintable()}
        suits_duckdb = len(nameable) == len(keys) <= MOST_COLUMNS
        most_lines = MOST_CELLS // len(keys)
        irregular_until = 1
        with self._file.lines(self._encoding) as lines:
            while not lines.exhausted:
                block = None
                if suits_duckdb and lines.taken >= irregular_until and not lines.at_tail:
                    text = _first_lines(lines.peek(source.BLOCK_SIZE), most_lines)
                    block = self._by_duckdb(parser, lines, text, as_text)
                    irregular_until = lines.taken + (0 if block else len(text))
                if block is None:
                    text = _first_lines(lines.peek(source.HEAD_SIZE), most_lines)
                    block = self._by_python(lines, text)
                if suits_duckdb and not lines.exhausted:
                    parser.learn(block)
                yield block

    def _by_duckdb(
        self, parser: BlockParser, lines: Lines, text: str, as_text: Collection[int]
    ) -> Block | None:
        n_lines, first = text.count("\n"), lines.number
        if text.count("{") != n_lines or "\\u0000" in text:
            return None
        types = ", ".join(f"{engine.literal(key)}: 'VARCHAR'" for key in self._keys)
        cells = [f"c{index}" for index in range(len(self._keys))]
        with engine.scratch_file(text.encode()) as path:
            table = (
                f"read_json({path}, format = 'newline_delimited', records = true, {_PLAIN_FILE}, "
                f"columns = {{{types}}}) AS records({', '.join(cells)})"
            )
            columns = parser.parse(cells, table, as_text)
        if columns is None or len(columns[0].codes) != n_lines:
            return None
        lines.skip(len(text), n_lines)
        return Block(columns, first + np.arange(n_lines), lines.progress)

    def _by_python(self, lines: Lines, text: str) -> Block:
        records = dict(self._records(lines, text))
        lines.skip(len(text), text.count("\n"))
        columns = ([_text(each.get(key)) for each in records.values()] for key in self._keys)
        block = Block.of(columns, list(records), lines.progress)
        for name, column in zip(self.names, block.columns, strict=True):
            if (broken := column.where(_is_broken)).any():
                raise GaintreeError(
                    f"Line {block.lines[broken.argmax()]} of {self._file.label} has a NUL or half "
                    f"of a character in {name!r}. Remove it."
                )
        return block

    def _records(self, lines: Lines, text: str) -> Iterator[tuple[int, Record]]:
        for number, line in enumerate(text.split("\n"), lines.number):
            if not line.strip() or is_comment([line]):
                continue
            try:
                record = json.loads(line, object_pairs_hook=_record)
                cause = "is not an object" if not isinstance(record, dict) else None
            except json.JSONDecodeError as error:
                cause = f"is not JSON ({error.msg.lower()}, character {error.colno})"
            except (ValueError, RecursionError) as error:
                cause = f"cannot be read ({error})"
            if cause:
                raise GaintreeError(
                    f"Line {number} of {self._file.label} {cause}. JSON Lines has one object on "
                    'each line, such as {"age": 30, "buys": "yes"}.'
                )
            yield number, record


def _merged(keys: dict[str, None], record: Record) -> dict[str, None]:
    """A key that earlier lines left out takes its own place, and so does not become the target."""
    before: dict[str, list[str]] = {}
    new: list[str] = []
    for key in record:
        if key not in keys:
            new.append(key)
        elif new:
            before[key], new = new, []
    if before:
        keys = dict.fromkeys(each for key in keys for each in (*before.get(key, ()), key))
    keys.update(dict.fromkeys(new))
    return keys


def _record(pairs: list[tuple[str, Any]]) -> Record:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("it has a key twice")
    return record


def _text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if type(value) in (int, float):
        return repr(value)
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _is_broken(text: str) -> bool:
    return "\0" in text or (
        not text.isascii() and any("\ud800" <= each <= "\udfff" for each in text)
    )


def _first_lines(text: str, count: int) -> str:
    if text.count("\n") <= count:
        return text
    return text[: len(text) - len(text.split("\n", count)[-1])]
