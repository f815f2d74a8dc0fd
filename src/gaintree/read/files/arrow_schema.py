"""Reads Arrow's schema in a Parquet footer, which marks durations, periods and categoricals.

Parquet has no types for those. The schema is a FlatBuffer, laid out as in Arrow's `Schema.fbs`. It
is read here because pyarrow is not required, and a file must mean the same without it.
"""

import base64
import json
from typing import NamedTuple

DURATION = 18  # its number in Arrow's union of types
MOST_NOTES = 20  # of a field's metadata
# The slots of the FlatBuffer's tables.
MESSAGE_HEADER, SCHEMA_FIELDS = 2, 1
FIELD_NAME, FIELD_TYPE_NUMBER, FIELD_TYPE, FIELD_DICTIONARY, FIELD_METADATA = 0, 2, 3, 4, 6
DURATION_UNIT, DICTIONARY_IS_ORDERED = 0, 2


class ArrowField(NamedTuple):
    per_second: int = 0  # a duration's ticks in a second
    period: str = ""  # pandas's frequency
    categorical: bool = False
    ordered: bool = False


def arrow_fields(encoded: bytes) -> dict[str, ArrowField]:
    """What the schema says of each column, by name."""
    buffer = base64.b64decode(encoded)[8:]

    def number(at: int, size: int = 4) -> int:
        if not 0 <= at <= len(buffer) - size:
            raise ValueError("its Arrow schema is cut")
        return int.from_bytes(buffer[at : at + size], "little", signed=True)

    def slot(table: int, index: int) -> int:
        """The position of a table's field, or 0 if the field has its default."""
        slots, entry = table - number(table), 4 + 2 * index
        offset = number(slots + entry, 2) if entry < number(slots, 2) else 0
        return table + offset if offset else 0

    def scalar(table: int, index: int, size: int, default: int = 0) -> int:
        at = slot(table, index)
        return number(at, size) if at else default

    def pointer(table: int, index: int) -> int:
        at = slot(table, index)
        return at + number(at) if at else 0

    def text(table: int, index: int) -> str:
        at = pointer(table, index)
        return buffer[at + 4 : at + 4 + number(at)].decode() if at else ""

    def tables(table: int, index: int) -> list[int]:
        start = pointer(table, index)
        count = number(start) if start else 0
        return [at + number(at) for at in range(start + 4, start + 4 + 4 * count, 4)]

    fields = {}
    for field in tables(pointer(number(0), MESSAGE_HEADER), SCHEMA_FIELDS):
        pairs = tables(field, FIELD_METADATA)[:MOST_NOTES]
        notes = {text(pair, 0): text(pair, 1) for pair in pairs}
        per_second, period = 0, ""
        if scalar(field, FIELD_TYPE_NUMBER, 1) == DURATION:
            unit = scalar(pointer(field, FIELD_TYPE), DURATION_UNIT, 2, default=1)
            per_second = 1000 ** (unit % 4)
        if notes.get("ARROW:extension:name") == "pandas.period":
            period = json.loads(notes["ARROW:extension:metadata"])["freq"]
        dictionary = pointer(field, FIELD_DICTIONARY)
        ordered = bool(dictionary and scalar(dictionary, DICTIONARY_IS_ORDERED, 1))
        fields[text(field, FIELD_NAME)] = ArrowField(per_second, period, bool(dictionary), ordered)
    return fields
