"""JSON Lines, or a JSON array, of records whose keys are the columns.

DuckDB reads the file once, into a temporary file of cells that is then typed as any CSV is.
"""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain

import duckdb

from gaintree import limits
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.read.files import engine, source
from gaintree.read.files.base import checked_names, refuse_width
from gaintree.read.files.delimited import copied_grids
from gaintree.read.files.grid import Grid
from gaintree.read.files.storage import SKIP_LINES, Input

SAMPLE_RECORDS = 2_000  # whose keys are tried first
MOST_KEYS = 200  # past this, the cost of each of DuckDB's columns outweighs that of their cells

# A string with no escapes is a quoted cell as it stands, and no other value holds a tab.
_CELL = """CASE WHEN contains({0}, '\\') AND starts_with({0}, '"')
    THEN '"' || replace({0} ->> '$', '"', '""') || '"' ELSE {0}::VARCHAR END"""


class JsonRecords(source.TextSource):
    unit = "record"

    def __init__(
        self,
        file: Input,
        options: FileOptions,
        columns: Sequence[str] | None,
        is_array: bool,
        threads: int | None,
    ) -> None:
        self._file, self.notices, self.kinds = file, [], {}
        self.decimal, self.day_first = options.decimal or ".", options.day_first
        path = file.path
        if options.encoding or file.skipped or not file.start(1).isascii() or file.is_packed:
            with (
                file.reading(),
                (path := file.scratch / "json").open("w", encoding="utf-8") as copy,
            ):
                texts = file.chunks(source.BLOCK_SIZE) if file.skipped else file.pieces()
                copy.writelines(text for text, _ in texts)
        self._json = (
            f"{engine.path_literal(path)}, compression = 'uncompressed', hive_partitioning = "
            f"false, format = '{'array' if is_array else 'newline_delimited'}'"
        )
        try:
            with engine.connect(threads) as connection, engine.running(connection):
                try:
                    keys = self._copy(connection, SAMPLE_RECORDS)
                except duckdb.InvalidInputException:  # perhaps a key that the sample lacks
                    keys = self._copy(connection, None)
        except duckdb.Error as error:
            raise self._fault(error, is_array) from error
        own = [key.strip() or f"Unnamed: {index}" for index, key in enumerate(keys)]
        self.names = checked_names(own, columns, file.label)

    def grids(self) -> Iterator[Grid]:
        return copied_grids(self._file.scratch / "cells", len(self.names), self._file.label)

    def _copy(self, connection: duckdb.DuckDBPyConnection, sample: int | None) -> list[str]:
        # A smaller buffer than DuckDB's own, for the first try, lets more threads share the file.
        file = self._json + (f", maximum_object_size = {2**20}" if sample else "")
        found = connection.execute(
            "SELECT json_keys(json) AS keys, count(*) FROM (SELECT json, row_number() OVER () AS n "
            f"FROM read_json_objects({file}) LIMIT {sample or 'NULL'}) "
            "GROUP BY keys ORDER BY min(n)"
        ).fetchall()
        places = {key: at for at, key in enumerate(dict.fromkeys(chain(*(k for k, _ in found))))}
        if not places or any(len(set(keys)) < len(keys) for keys, _ in found):
            raise duckdb.InvalidInputException("it has no keys, or a record has a key twice")
        refuse_width(len(places), self._file.label)
        cells, size = len(places) * sum(count for _, count in found), self._file.path.stat().st_size
        size *= limits.MAX_EXPANSION if self._file.is_packed else 1
        if cells > max(limits.FREE_JSON_CELLS, limits.MAX_JSON_CELLS_A_CHARACTER * size):
            raise GaintreeError(
                f"The records of {self._file.label} share so few keys that their table passes the "
                f"limit of {limits.MAX_JSON_CELLS_A_CHARACTER} cells for each character of the "
                "file. Keys are columns: give each record the same ones."
            )
        keys = _in_order([keys for keys, _ in found])
        if len(keys) > MOST_KEYS or "" in places:
            if sample:
                return self._copy(connection, None)
            self.estimated_rows = sum(count for _, count in found)
            self._copy_by_record(connection, keys)
            return keys
        ((self.estimated_rows,),) = connection.execute(
            f"COPY (SELECT {', '.join(_CELL.format(f'c{places[key]}') for key in keys)}, 0 "
            f"FROM read_json({file}, records = true, sample_size = {sample or -1}, "
            "maximum_depth = 1, map_inference_threshold = -1, field_appearance_threshold = 0) "
            f"AS records({', '.join(f'c{at}' for at in places.values())})) "
            f"TO {engine.literal(str(self._file.scratch / 'cells'))} {engine.TABS}, QUOTE '')"
        ).fetchall()
        return keys

    def _copy_by_record(self, connection: duckdb.DuckDBPyConnection, keys: list[str]) -> None:
        connection.execute(
            "SELECT CASE WHEN json_type(json) = 'OBJECT' THEN json_keys(json) ELSE "
            "error('a record is not an object') END, json_extract_string(json, '$.*') "
            f"FROM read_json_objects({self._json})"
        )
        path = self._file.scratch / "cells"
        with self._file.reading(), path.open("w", encoding="utf-8", newline="") as cells:
            writer = csv.writer(cells, delimiter="\t", lineterminator="\n")
            while record := connection.fetchone():
                writer.writerow([*map(dict(zip(*record, strict=True)).get, keys), 0])

    def _fault(self, error: Exception, is_array: bool) -> GaintreeError:
        """DuckDB's own line numbers leave out the empty lines."""
        label, chunks = self._file.label, () if is_array else self._file.chunks(source.BLOCK_SIZE)
        lines = (line for text, _ in chunks for line in text.split("\n")[:-1])
        for number, line in enumerate(lines, 1):
            try:
                if not line.strip() or json.loads(line, object_pairs_hook=_sound) is ...:
                    continue
                cause = "is not an object"
            except (ValueError, RecursionError) as fault:
                cause = f"cannot be read ({str(fault).partition(':')[0].lower()})"
            return GaintreeError(
                f"Line {number} of {label} {cause}. JSON Lines has one object on each line, such "
                f'as {{"age": 30, "buys": "yes"}}. Correct it, or leave it out with {SKIP_LINES}.'
            )
        cause = re.sub(r'^.*?Error: | in file ".*?"', "", str(error).partition("\n")[0])[:200]
        return GaintreeError(f"Cannot read {label} as JSON records: {cause.rstrip('. ')}.")


def _sound(pairs: list[tuple[str, object]]) -> object:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("it has a key twice")
    if re.search("[\ud800-\udfff]", "".join(text for pair in pairs for text in map(str, pair))):
        raise ValueError("it has half of a character")
    return ...


def _in_order(records: list[list[str]]) -> list[str]:
    """A key that earlier records left out takes its own place, and so is not made the target."""
    keys: dict[str, None] = {}
    for record in records:
        before, new = dict[str, list[str]](), list[str]()
        for key in record:
            if key not in keys:
                new.append(key)
            elif new:
                before[key], new = new, []
        if before:
            keys = dict.fromkeys(each for key in keys for each in (*before.get(key, ()), key))
        keys.update(dict.fromkeys(new))
    return list(keys)
