"""A Parquet file, or a folder of them. Its types are taken as they are."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gaintree import limits
from gaintree.cells.conversion import cells_of_array, cells_of_objects
from gaintree.cells.frame import Categories, Cells, Frame
from gaintree.errors import GaintreeError
from gaintree.read.containers.base import MemoryFrame
from gaintree.read.files import engine
from gaintree.read.files.base import FileBatch, TableFile, add_notice, checked_names, refuse_width
from gaintree.read.files.block_parser import MOST_KNOWN_TEXTS, code_among
from gaintree.read.files.blocks import TextColumn
from gaintree.read.files.storage import Input
from gaintree.support.arrays import Array
from gaintree.tree.schema import Column, Kind

BATCH_CELLS = 10_000_000
NARROW = 50  # up to here, each column has a query of its own, so an unused one costs nothing
GROUP = 1_000  # columns a query, past that
SAMPLE_ROWS = 20_000

_NATIVE = re.compile(r"BOOLEAN|U?(TINY|SMALL|BIG)INT|U?INTEGER|FLOAT|DOUBLE|INTERVAL")
_WIDE_INTEGER = re.compile(r"U?HUGEINT|DECIMAL\((19|[23]\d),0\)")
_NESTED = re.compile(r"(STRUCT|MAP|UNION)\(.*|.*\]", re.DOTALL)
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_PLAIN_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}|__HIVE_DEFAULT_PARTITION__|NULL")


class ParquetColumn(NamedTuple):
    sql: str  # its name, quoted
    type: str

    @property
    def is_text(self) -> bool:
        ordered = self.type.startswith(("DECIMAL", "DATE", "TIMESTAMP"))
        return not (ordered or _NATIVE.fullmatch(self.type) or _WIDE_INTEGER.fullmatch(self.type))

    @property
    def text(self) -> str:
        return f"{self.sql}::VARCHAR"

    @property
    def value(self) -> str:
        if self.is_text or _WIDE_INTEGER.fullmatch(self.type):
            return self.text
        if self.type.startswith("DECIMAL"):
            return f"{self.sql}::BIGINT" if self.type.endswith(",0)") else f"{self.text}::DOUBLE"
        if self.type.startswith(("DATE", "TIMESTAMP")):
            zoned = "TZ" in self.type or "ZONE" in self.type
            return f"make_timestamp(epoch_us({self.sql}{'::TIMESTAMPTZ' * zoned}))"
        return f"{self.sql}::{self.type}"


class Parquet(TableFile):
    def __init__(self, file: Input, columns: Sequence[str] | None) -> None:
        self.notices, self._file = [], file
        self._connection = engine.connect()
        self._connection.execute("SET parquet_metadata_cache = true")
        self._paths = _parts(file) if file.path.is_dir() else [file.path]
        self._partitions = _partitions(file.path, self._paths)
        listed = _listed(self._paths)
        (sizes,) = self.query(f"SELECT num_rows FROM parquet_file_metadata({listed})")
        self._sizes: list[int] = sizes.tolist()
        self.estimated_rows = sum(self._sizes)
        named = self._fields(listed)
        self.fields = [field for _, field in named]
        self.names = checked_names([name for name, _ in named], columns, file.label)

    def query(self, query: str) -> list[Array]:
        import duckdb

        try:
            return engine.fetch(self._connection, query)
        except duckdb.OutOfMemoryException as error:
            raise MemoryError from error
        except (duckdb.Error, UnicodeError) as error:
            cause = str(error).partition("\n")[0].partition(": ")[2][:200]
            raise GaintreeError(
                f"Cannot read {self._file.label} as Parquet; it may be damaged or cut. {cause}"
            ) from error

    def _fields(self, listed: str) -> list[tuple[str, ParquetColumn]]:
        files, stored, children = self.query(
            f"SELECT file_name, name, coalesce(num_children, 0) FROM parquet_schema({listed})"
        )
        tops = _top_level_names(files.tolist(), stored.tolist(), children.tolist())
        own = next(iter(tops.values()))
        refuse_width(len(own), self._file.label)
        for path, names in tops.items():
            if differing := set(names) ^ set(own):
                raise GaintreeError(
                    f"The files in {self._file.label} do not have the same columns: see "
                    f"{min(differing)!r} in {Path(path).name!r}."
                )
        known, types = self.query(
            f"SELECT column_name, column_type FROM (DESCRIBE FROM {self._table(self._paths)})"
        )
        fields = [
            ParquetColumn(_quoted(name), kind) for name, kind in zip(known, types, strict=True)
        ]
        named = dict(enumerate(zip(own, fields, strict=False)))
        for key, values in self._partitions.items():
            if key not in own:
                kind = "BIGINT" if all(map(_PLAIN_INTEGER.fullmatch, values)) else "VARCHAR"
                named[len(named)] = key, ParquetColumn(_quoted(key), kind)
        return [each for each in named.values() if not _PANDAS_INDEX.fullmatch(each[0])]

    def _table(self, paths: list[Path]) -> str:
        hive = "true, hive_types_autocast = false" if self._partitions else "false"
        return (
            f"read_parquet({_listed(paths)}, union_by_name = {len(paths) > 1}, "
            f"hive_partitioning = {hive})"
        )

    def whole(self) -> Frame:
        if self.estimated_rows > limits.MAX_ROWS_IN_MEMORY:
            raise GaintreeError(
                f"{self._file.label} has {self.estimated_rows:,} rows, and the limit in memory is "
                f"{limits.MAX_ROWS_IN_MEMORY:,}."
            )
        return _Rows(self, self._table(self._paths), self.estimated_rows)

    def batches(self, *, as_typed: bool = False) -> Iterator[FileBatch]:
        step = max(BATCH_CELLS // max(len(self.names), 10), 1)
        # The row numbers let DuckDB skip row groups, unless a column has taken their name.
        numbered = not any(field.sql.lower() == '"file_row_number"' for field in self.fields)
        done = 0
        for path, size in zip(self._paths, self._sizes, strict=True):
            for start in range(0, size, step):
                rows = min(step, size - start)
                clause = (
                    f"WHERE file_row_number BETWEEN {start} AND {start + rows - 1}"
                    if numbered
                    else f"LIMIT {rows} OFFSET {start}"
                )
                batch = _Rows(self, f"{self._table([path])} {clause}", rows)
                batch.first_row, done = done, done + rows
                batch.progress = done / self.estimated_rows
                yield batch
        if not done:
            yield _Rows(self, self._table(self._paths), 0)


class _Typed(MemoryFrame):
    first_row = 0

    def place(self, row: int) -> str:
        return super().place(self.first_row + row)


class _Rows(FileBatch):
    def __init__(self, file: Parquet, table: str, n_rows: int) -> None:
        self._file, self._table = file, table
        self.names, self.notices, self.n_rows = file.names, file.notices, n_rows
        self._typed = _Typed(self.names, n_rows, self._cells)
        self._values: dict[int, Cells] = {}
        self._texts: dict[int, TextColumn] = {}

    def place(self, row: int) -> str:
        return super().place(self.first_row + row)

    def read(self, name: str, kind: Kind | None = None) -> Cells:
        self._fetch(self.index(name))
        cells = self._typed.read(name, kind)
        while self._typed.notices:
            add_notice(self.notices, self._typed.notices.pop())
        return cells

    def read_as(self, name: str, column: Column) -> Cells:
        self._fetch(self.index(name))
        self._typed.first_row = self.first_row
        return self._typed.read_as(name, column)

    def as_typed(self, name: str) -> TextColumn:
        index = self.index(name)
        if index not in self._texts:
            group = self._group(index)
            fields = [self._file.fields[each] for each in group]
            arrays = self._select([f"coalesce({field.text}, '')" for field in fields])
            self._texts = {
                each: TextColumn.of(array.tolist()) if field.is_text else TextColumn.unshared(array)
                for each, field, array in zip(group, fields, arrays, strict=True)
            }
        return self._texts[index]

    def _group(self, index: int) -> range:
        size = 1 if len(self.names) <= NARROW else GROUP
        start = index - index % size
        return range(start, min(start + size, len(self.names)))

    def _select(self, expressions: list[str], table: str | None = None) -> list[Array]:
        named = ", ".join(f'{each} AS "\x01{index}"' for index, each in enumerate(expressions))
        return self._file.query(f"SELECT {named} FROM {table or self._table}")

    def _cells(self, index: int) -> Cells:
        if _NESTED.fullmatch(self._file.fields[index].type):
            raise GaintreeError("the cells are lists or records")
        return self._values[index]

    def _fetch(self, index: int) -> None:
        if index in self._values:
            return
        group = self._group(index)
        fields = [self._file.fields[each] for each in group]
        if len(fields) == 1 and fields[0].is_text and self.n_rows > SAMPLE_ROWS:
            self._values[index] = self._long_text(fields[0])
            return
        arrays = self._select([field.value for field in fields])
        for each, field, array in zip(group, fields, arrays, strict=True):
            if field.is_text:
                self._values[each] = _categories(array.tolist())
            elif _WIDE_INTEGER.fullmatch(field.type):
                self._values[each] = cells_of_objects([x and Decimal(x) for x in array.tolist()])
            else:
                self._values[each] = cells_of_array(array)

    def _long_text(self, field: ParquetColumn) -> Categories:
        """The values in the first rows come as codes, and so only the rest as Python strings."""
        (sample,) = self._file.query(
            f"SELECT DISTINCT * FROM (FROM (SELECT {field.text} FROM {self._table}) "
            f"LIMIT {SAMPLE_ROWS}) ORDER BY 1 LIMIT {MOST_KNOWN_TEXTS}"
        )
        known = [text for text in sample.tolist() if text and "\0" not in text] or [""]
        code = code_among("cell", known)
        codes, others = self._select(
            ["coalesce(code, -1)", "CASE WHEN code IS NULL THEN cell END"],
            f"(SELECT cell, {code} AS code FROM (SELECT {field.text} AS cell FROM {self._table}))",
        )
        rows = np.flatnonzero(~np.ma.getmaskarray(others))
        rest = _categories(np.ma.getdata(others)[rows].tolist())
        codes[rows] = rest.codes + len(known)
        return Categories(codes, [*known, *rest.values])


def _categories(cells: list[str | None]) -> Categories:
    values = [text for text in dict.fromkeys(cells) if text is not None]
    codes = dict(zip([None, *values], range(-1, len(values)), strict=True))
    return Categories(np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells)), values)


def _parts(folder: Input) -> list[Path]:
    """Writers mark what is unfinished, or is no data, with a leading `_` or `.`."""
    with folder.reading():
        paths = sorted(
            path
            for path in folder.path.rglob("*")
            if path.suffix.lower() in (".parquet", ".pq")
            and not any(part[0] in "._" for part in path.relative_to(folder.path).parts)
            and path.is_file()
        )
    if not paths:
        raise GaintreeError(f"{folder.label} is a folder with no Parquet files. Name a file.")
    return paths


def _partitions(root: Path, paths: list[Path]) -> dict[str, set[str]]:
    """The columns that are folder names, such as `year=2024`, and their values."""
    partitions: dict[str, set[str]] = {}
    for path in paths:
        for folder in path.relative_to(root).parts[:-1]:
            key, equals, value = folder.partition("=")
            if equals:
                partitions.setdefault(key, set()).add(value)
    return partitions


def _top_level_names(
    files: list[str], names: list[str], children: list[int]
) -> dict[str, list[str]]:
    """Each file's column names as stored, since DuckDB renames `A` where there is an `a`."""
    tops: dict[str, list[str]] = {}
    nested = 0
    for file, name, count in zip(files, names, children, strict=True):
        if file not in tops:
            tops[file], nested = [], 0
        elif nested:
            nested += count - 1
        else:
            tops[file].append(name)
            nested = count
    return tops


def _listed(paths: list[Path]) -> str:
    return f"[{', '.join(map(engine.path_literal, paths))}]"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
