"""Gives a Parquet output the types of its Parquet input, which DuckDB alone would lose.

Durations, zones, periods and categoricals are told only by the notes in a file's footer.
"""

import base64
import json
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from gaintree.errors import first_few
from gaintree.read import engine
from gaintree.read.files import arrow_schema as arrow
from gaintree.read.files.flatbuffers import Borrowed, FlatBuffer, Table, built
from gaintree.read.files.parquet import ParquetTable

# As in Arrow's `Schema.fbs` and `Message.fbs`: numbers of types, slots of tables, and values.
NULL, INT, FLOAT, BINARY, TEXT, BOOLEAN, DATE, TIME, TIMESTAMP = 1, 2, 3, 4, 5, 6, 8, 9, 10
MESSAGE_VERSION, MESSAGE_TYPE, SCHEMA_METADATA = 0, 1, 2
FIELD_IS_NULLABLE, FIELD_CHILDREN, DICTIONARY_ID, DICTIONARY_CODES = 1, 5, 0, 1
VERSION_5, SCHEMA = 4, 1
MESSAGE_MARK = b"\xff\xff\xff\xff"
BITS = {"TINYINT": 8, "SMALLINT": 16, "INTEGER": 32, "BIGINT": 64}
# For each type that DuckDB writes in full, Arrow's number and its table of widths and units.
PLAIN_TYPES: dict[str, tuple[int, Table]] = {
    **{name: (INT, {0: bits, 1: True}) for name, bits in BITS.items()},
    **{f"U{name}": (INT, {0: bits, 1: False}) for name, bits in BITS.items()},
    '"NULL"': (NULL, {}),
    "FLOAT": (FLOAT, {0: 1}),
    "DOUBLE": (FLOAT, {0: 2}),
    "BLOB": (BINARY, {}),
    "VARCHAR": (TEXT, {}),
    "BOOLEAN": (BOOLEAN, {}),
    "DATE": (DATE, {0: 0}),
    "TIME": (TIME, {0: 2, 1: 64}),
    "TIME_NS": (TIME, {0: 3, 1: 64}),
    "TIMESTAMP": (TIMESTAMP, {0: 2}),
    "TIMESTAMP_NS": (TIMESTAMP, {0: 3}),
}


def footer_option(table: ParquetTable, names: Sequence[str], types: Sequence[str]) -> str:
    """An option of COPY, for rows that have the table's columns and then some more.

    `names` and `types` are DuckDB's for all those columns. It is empty if the table has no notes.
    """
    if b"ARROW:schema" not in table.footer:
        return ""
    old = arrow.flat_buffer(table.footer[b"ARROW:schema"])
    places = arrow.field_places(old)
    fields = [_new_field(name, kind) for name, kind in zip(names, types, strict=True)]
    for index, (name, column) in enumerate(zip(table.stored_names, table.fields, strict=True)):
        if name in places:
            is_ticks = bool(column.arrow.per_second or column.arrow.period)
            if is_ticks or types[index] not in PLAIN_TYPES:
                fields[index] |= _borrowed_type(old, places[name])
            if column.arrow.categorical:
                fields[index] |= _dictionary(index)
            if notes := old.pointer(places[name], arrow.FIELD_METADATA):
                fields[index][arrow.FIELD_METADATA] = Borrowed(notes)
    schema: Table = {arrow.SCHEMA_FIELDS: fields}
    if b"pandas" in table.footer:
        schema[SCHEMA_METADATA] = [{0: "pandas", 1: _pandas_note(table.footer[b"pandas"])}]
    message: Table = {
        MESSAGE_VERSION: VERSION_5,
        MESSAGE_TYPE: SCHEMA,
        arrow.MESSAGE_HEADER: schema,
    }
    buffer = built(message, old.buffer)
    encoded = base64.b64encode(MESSAGE_MARK + len(buffer).to_bytes(4, "little") + buffer)
    return f", KV_METADATA {{'ARROW:schema': {engine.literal(encoded.decode())}}}"


def _new_field(name: str, kind: str) -> Table:
    number, details = PLAIN_TYPES.get(kind, PLAIN_TYPES["VARCHAR"])
    return {
        arrow.FIELD_NAME: name,
        FIELD_IS_NULLABLE: True,
        arrow.FIELD_TYPE_NUMBER: number,
        arrow.FIELD_TYPE: details,
        FIELD_CHILDREN: [],
    }


def _borrowed_type(old: FlatBuffer, field: int) -> Table:
    """The slots that give a field the type of one in the old schema."""
    slots: Table = {arrow.FIELD_TYPE_NUMBER: old.scalar(field, arrow.FIELD_TYPE_NUMBER, 1)}
    for slot in (arrow.FIELD_TYPE, FIELD_CHILDREN):
        if at := old.pointer(field, slot):
            slots[slot] = Borrowed(at)
    return slots


def _dictionary(number: int) -> Table:
    """The slot that makes a field categorical. It has no order, as DuckDB writes values as met."""
    _, codes = PLAIN_TYPES["INTEGER"]
    return {arrow.FIELD_DICTIONARY: {DICTIONARY_ID: number, DICTIONARY_CODES: codes}}


def _pandas_note(note: bytes) -> str:
    """pandas's note of its own types, such as Int64, for a frame in which an index is a column."""
    return json.dumps({**json.loads(note), "index_columns": [], "column_indexes": []})


def _text_categoricals(table: ParquetTable) -> list[int]:
    return [
        index
        for index, column in enumerate(table.fields)
        if column.arrow.categorical and column.type == "VARCHAR"
    ]


def can_restore_levels(table: ParquetTable) -> bool:
    """Whether there are categoricals, and pyarrow to write them. A lost order gets a notice."""
    found = _text_categoricals(table)
    if found and find_spec("pyarrow"):
        return True
    if ordered := [table.names[index] for index in found if table.fields[index].arrow.ordered]:
        table.file.note(f"For pandas to get the order of {first_few(ordered)}, install pyarrow.")
    return False


def write_with_levels(table: ParquetTable, path: Path, file: IO[bytes]) -> None:
    """Copies a file that starts with the table's columns, and puts its levels in their order."""
    import pyarrow as pa
    from pyarrow import compute, parquet

    found = _text_categoricals(table)
    levels = {index: pa.array(table.levels(index), pa.string()) for index in found}
    with parquet.ParquetFile(path) as written:
        schema = written.schema_arrow
        for index in found:
            kind = pa.dictionary(pa.int32(), pa.string(), table.fields[index].arrow.ordered)
            schema = schema.set(index, schema.field(index).with_type(kind))
        with parquet.ParquetWriter(file, schema) as writer:
            for group in range(written.num_row_groups):
                rows = written.read_row_group(group)
                for index in found:
                    field = schema.field(index)
                    texts = rows.column(index).cast(pa.string()).combine_chunks()
                    codes = compute.index_in(texts, levels[index])
                    cells = pa.DictionaryArray.from_arrays(
                        codes, levels[index], ordered=field.type.ordered
                    )
                    rows = rows.set_column(index, field, cells)
                writer.write_table(rows)
