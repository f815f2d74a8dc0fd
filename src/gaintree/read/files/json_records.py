"""Reads JSON Lines, or a JSON array, of records whose keys are the columns.

DuckDB copies the file's values into a temporary file of cells, which is then typed as a CSV is.
"""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb

from gaintree.cells.spellings import folded
from gaintree.cells.text_column import TextColumn
from gaintree.errors import GaintreeError
from gaintree.read import engine
from gaintree.read.files import source
from gaintree.read.files.base import NOT_RECORDS, checked_names, refuse_sparseness, refuse_width
from gaintree.read.files.column_parser import ColumnParser, with_unquoted_numbers
from gaintree.read.files.delimited import copied_grids
from gaintree.read.files.grid import CellGrid
from gaintree.read.files.storage import SKIP_LINES, InputFile, skip_line_cure
from gaintree.support.atomic import needing_disk

SAMPLE_RECORDS = 2_000  # whose keys are tried first
MOST_KEYS = 200  # with more, DuckDB is quicker to give whole records than columns

_COMMENT = re.compile(r"(?<=\n)[ \t]*(?://|#|```).*")
_NESTING = re.compile(r'"\s*:\s*[\[{]')
# A string with no escapes is a quoted cell as it stands, and no other value holds a tab.
_CELL = """CASE WHEN contains({0}, '\\') AND starts_with({0}, '"')
    THEN '"' || replace({0} ->> '$', '"', '""') || '"' ELSE {0}::VARCHAR END"""


class JsonRecords(source.TextSource):
    """The cells of a JSON file, with a row for each record and a column for each key."""

    unit = "record"

    def __init__(self, file: InputFile, is_array: bool) -> None:
        super().__init__(file, decimal=None if file.schema else ".")
        self._is_array, self._cells = is_array, file.scratch / "cells"
        if not is_array:
            _refuse_one_object(file)
        keys = None
        with engine.connect(file.threads) as self._duckdb:
            if not (file.options.encoding or file.skipped or file.is_gzipped):
                with suppress(duckdb.Error):  # perhaps a comment, or a key that the sample lacks
                    keys = self._copy(file.path, SAMPLE_RECORDS)
            try:
                keys = keys or self._copy(self._cleaned(), None)
            except duckdb.Error as error:
                raise self._error(error) from error
        self._keys = keys
        own = [key.strip() or f"Unnamed: {index}" for index, key in enumerate(keys)]
        self.names = checked_names(own, file)

    def grids(self) -> Iterator[CellGrid]:
        return copied_grids(self._cells, len(self.names), self.file.label)

    def column(self, grid: CellGrid, index: int, parser: ColumnParser) -> TextColumn:
        """One column. For a model, the number 5.200 is 5.2, but "5.200" is read as in training."""
        found, cells = super().column(grid, index, parser), grid.column(index)
        if not self.file.schema or not (found.mark or "." in "".join(found.texts)):
            return found
        return with_unquoted_numbers(cells)

    def stored_type(self, index: int) -> str | None:
        """A key's type in SQL, or None for whole numbers. Lists and mixed values are text."""
        found = self._structure[self._keys[index]]
        if found in ("BIGINT", "UBIGINT", "HUGEINT"):
            return None
        return found if found in ("BOOLEAN", "DOUBLE") else "VARCHAR"

    @cached_property
    def _structure(self) -> dict[str, Any]:
        """DuckDB's type for each key, over all the records."""
        with engine.connect(self.file.threads) as self._duckdb:
            query = f"SELECT json_group_structure(json) FROM read_json_objects({self._arguments})"
            ((structure,),) = self._run(query).fetchall()
        return json.loads(structure)

    def _cleaned(self) -> Path:
        """A copy of the file in plain UTF-8, without its comments and skipped lines."""
        file, path = self.file, self.file.scratch / "json"
        texts = file.pieces() if self._is_array else file.chunks(source.BLOCK_SIZE)
        with needing_disk(), path.open("w", encoding="utf-8") as copy:
            for number, (text, _) in enumerate(texts):
                starts_line = number == 0 or not self._is_array
                copy.write(_COMMENT.sub("", f"\n{text}" if starts_line else text))
        return path

    def _run(self, query: str) -> duckdb.DuckDBPyConnection:
        with engine.running(self._duckdb):
            return self._duckdb.execute(query)

    def _copy(self, path: Path, sample: int | None) -> list[str]:
        """Writes the file of cells, and returns its columns.

        With a `sample`, the keys are taken from that many records, and any other key is an error.
        """
        # A smaller buffer than DuckDB's own, for the first try, lets more threads share the file.
        self._arguments = arguments = (
            f"{engine.path_literal(path)}, compression = 'uncompressed', hive_partitioning = false"
            f", format = '{'array' if self._is_array else 'newline_delimited'}'"
            f", maximum_object_size = {2**20 if sample else 2**24}"
        )
        found = self._run(
            "SELECT json_keys(json) AS keys, count(*) FROM (SELECT json, row_number() OVER () AS n "
            f"FROM read_json_objects({arguments}) LIMIT {sample or 'NULL'}) "
            "GROUP BY keys ORDER BY min(n)"
        ).fetchall()
        key_lists = [keys for keys, _ in found]
        as_met = list(dict.fromkeys(chain.from_iterable(key_lists)))
        by_record = len(as_met) > MOST_KEYS or "" in as_met
        has_key_twice = any(len(set(keys)) < len(keys) for keys in key_lists)
        if not as_met or has_key_twice or (sample and by_record):
            raise duckdb.InvalidInputException(
                "a record has a key twice" if as_met else "it is empty"
            )
        self.estimated_rows = sum(count for _, count in found)
        refuse_width(len(as_met), self.file.label)
        n_cells, cure = len(as_met) * self.estimated_rows, "Give each record the same keys."
        refuse_sparseness(n_cells, path.stat().st_size, self.file.label, cure)
        keys = _in_order(key_lists)
        if by_record:
            self._copy_records(arguments, keys)
            return keys
        aliases = {key: f"c{at}" for at, key in enumerate(as_met)}
        ((self.estimated_rows,),) = self._run(
            f"COPY (SELECT {', '.join(_CELL.format(aliases[key]) for key in keys)}, 0 "
            f"FROM read_json({arguments}, records = true, sample_size = {sample or -1}, "
            "maximum_depth = 1, map_inference_threshold = -1, field_appearance_threshold = 0) "
            f"AS records({', '.join(aliases.values())})) "
            f"TO {engine.literal(str(self._cells))} ({engine.AS_TABBED_TEXT}, QUOTE '')"
        ).fetchall()
        return keys

    def _copy_records(self, arguments: str, keys: list[str]) -> None:
        records = self._run(
            "SELECT CASE WHEN json_type(json) = 'OBJECT' THEN json_keys(json) "
            "ELSE error('a record is not an object') END, json_extract_string(json, '$.*') "
            f"FROM read_json_objects({arguments})"
        )
        with needing_disk(), self._cells.open("w", encoding="utf-8", newline="") as cells:
            rows = (dict(zip(*record, strict=True)) for record in iter(records.fetchone, None))
            writer = csv.writer(cells, delimiter="\t", lineterminator="\n")
            writer.writerows([*map(row.get, keys), 0] for row in rows)

    def _error(self, error: Exception) -> GaintreeError:
        """The error for a file that DuckDB refused. It finds the line, which DuckDB miscounts."""
        chunks = () if self._is_array else self.file.chunks(source.BLOCK_SIZE)
        lines = (line for text, _ in chunks for line in text.split("\n")[:-1])
        for number, line in enumerate(lines, 1):
            try:
                is_empty = not _COMMENT.sub("", f"\n{line}").strip()
                if is_empty or json.loads(line, object_pairs_hook=_checked_object) == {}:
                    continue
                cause = "is not an object"
            except (ValueError, RecursionError) as fault:
                cause = f"cannot be read ({str(fault).partition(':')[0].lower()})"
            return GaintreeError(
                f"Line {number} of {self.file.label} {cause}. JSON Lines has one object on each "
                f'line, such as {{"age": 30}}. Correct it, or leave it out with {SKIP_LINES}.',
                cures=[skip_line_cure(number)],
            )
        cause = re.sub(r'^.*?Error: | in file ".*?"', "", str(error).partition("\n")[0])[:200]
        return GaintreeError(f"Cannot read {self.file.label} as JSON records: {cause.strip('. ')}.")


def _refuse_one_object(file: InputFile) -> None:
    """Refuses a file that is one object which holds the table, as pandas writes by default.

    A lone record may have lists too, so in prediction it passes if it has one of the model's cells.
    """
    head, _ = next(file.chunks(1) if file.skipped else file.pieces(), ("", 1))
    first, _, rest = _COMMENT.sub("", f"\n{head}").strip().partition("\n")
    if rest or not _NESTING.search(first):
        is_table = first.rstrip().endswith(("{", "["))  # it is indented
    else:
        is_table, names = True, set(map(folded, file.schema.inputs if file.schema else ()))
        with suppress(ValueError, RecursionError):
            cells = json.loads(first).items()
            plain = (key for key, cell in cells if not isinstance(cell, dict | list))
            is_table = names.isdisjoint(map(folded, plain))
    if is_table:
        raise GaintreeError(f"{file.label} is {NOT_RECORDS}.")


def _checked_object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """An empty stand-in for a JSON object, unless it is one that DuckDB refuses."""
    if len(dict(pairs)) < len(pairs):
        raise ValueError("it has a key twice")
    if re.search("[\ud800-\udfff]", "".join(text for pair in pairs for text in map(str, pair))):
        raise ValueError("it has half of a character")
    return {}


def _in_order(records: list[list[str]]) -> list[str]:
    """The keys of all the records, in order.

    One that the first records lack keeps its place, so that it is not taken for the target.
    """
    keys: dict[str, None] = {}
    for record in records:
        before: dict[str, list[str]] = {}  # the new keys that come before each known one
        new: list[str] = []
        for key in record:
            if key not in keys:
                new.append(key)
            elif new:
                before[key], new = new, []
        if before:
            keys = dict.fromkeys(each for key in keys for each in (*before.get(key, ()), key))
        keys.update(dict.fromkeys(new))
    return list(keys)
