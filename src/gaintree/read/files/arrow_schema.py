"""Reads Arrow's schema in a Parquet footer, which marks durations, periods, zones and categoricals.

Parquet has no types for those. The schema is a FlatBuffer, laid out as in Arrow's `Schema.fbs`. It
is read here because pyarrow is not required, and a file must mean the same without it.
"""

import base64
import json
from typing import NamedTuple

from gaintree.read.files.flatbuffers import FlatBuffer

TIMESTAMP, DURATION = 10, 18  # their numbers in Arrow's union of types
MOST_NOTES = 20  # of a field's metadata
# The slots of the FlatBuffer's tables.
MESSAGE_HEADER, SCHEMA_FIELDS = 2, 1
FIELD_NAME, FIELD_TYPE_NUMBER, FIELD_TYPE, FIELD_DICTIONARY, FIELD_METADATA = 0, 2, 3, 4, 6
DURATION_UNIT, TIMESTAMP_ZONE, DICTIONARY_IS_ORDERED = 0, 1, 2


class ArrowField(NamedTuple):
    per_second: int = 0  # a duration's ticks in a second
    period: str = ""  # pandas's frequency
    categorical: bool = False
    ordered: bool = False
    zone: str = ""


def flat_buffer(encoded: bytes) -> FlatBuffer:
    """The schema's buffer, which follows a mark and its own length."""
    return FlatBuffer(base64.b64decode(encoded)[8:])


def field_places(schema: FlatBuffer) -> dict[str, int]:
    """The position of each column's table in the buffer, by name."""
    header = schema.pointer(schema.number(0), MESSAGE_HEADER)
    return {schema.text(at, FIELD_NAME): at for at in schema.tables(header, SCHEMA_FIELDS)}


def arrow_fields(encoded: bytes) -> dict[str, ArrowField]:
    """What the schema says of each column, by name."""
    schema = flat_buffer(encoded)
    return {name: _field(schema, at) for name, at in field_places(schema).items()}


def _field(schema: FlatBuffer, field: int) -> ArrowField:
    pairs = schema.tables(field, FIELD_METADATA)[:MOST_NOTES]
    notes = {schema.text(pair, 0): schema.text(pair, 1) for pair in pairs}
    per_second, period, zone = 0, "", ""
    if schema.scalar(field, FIELD_TYPE_NUMBER, 1) == DURATION:
        unit = schema.scalar(schema.pointer(field, FIELD_TYPE), DURATION_UNIT, 2, default=1)
        per_second = 1000 ** (unit % 4)
    if schema.scalar(field, FIELD_TYPE_NUMBER, 1) == TIMESTAMP:
        zone = schema.text(schema.pointer(field, FIELD_TYPE), TIMESTAMP_ZONE)
    if notes.get("ARROW:extension:name") == "pandas.period":
        period = json.loads(notes["ARROW:extension:metadata"])["freq"]
    dictionary = schema.pointer(field, FIELD_DICTIONARY)
    ordered = bool(dictionary and schema.scalar(dictionary, DICTIONARY_IS_ORDERED, 1))
    return ArrowField(per_second, period, bool(dictionary), ordered, zone)
