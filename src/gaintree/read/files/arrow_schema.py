"""What Parquet has no type for, and Arrow keeps in the footer: durations, periods, categoricals.

The schema is a FlatBuffer, laid out as in Arrow's `Schema.fbs`. It is read here because pyarrow is
not required, and a file must not depend on it for its meaning.
"""

import base64
import json
from typing import NamedTuple

DURATION = 18


class ArrowField(NamedTuple):
    per_second: int = 0  # of a duration
    period: str = ""  # pandas's frequency
    categorical: bool = False
    ordered: bool = False


def arrow_fields(encoded: bytes) -> dict[str, ArrowField]:
    buffer = base64.b64decode(encoded)[8:]

    def number(at: int, size: int = 4) -> int:
        if not 0 <= at <= len(buffer) - size:
            raise ValueError("its Arrow schema is cut")
        return int.from_bytes(buffer[at : at + size], "little", signed=True)

    def slot(table: int, index: int) -> int:
        """Where a table has a field, or 0 if it has the default."""
        slots = table - number(table)
        offset = number(slots + 4 + 2 * index, 2) if 4 + 2 * index < number(slots, 2) else 0
        return offset and table + offset

    def target(table: int, index: int) -> int:
        return (at := slot(table, index)) and at + number(at)

    def text(table: int, index: int) -> str:
        return buffer[at + 4 : at + 4 + number(at)].decode() if (at := target(table, index)) else ""

    def tables(table: int, index: int) -> list[int]:
        start = target(table, index)
        return [
            at + number(at) for at in range(start + 4, start and start + 4 + 4 * number(start), 4)
        ]

    fields = {}
    for field in tables(target(number(0), 2), 1):
        notes = {text(pair, 0): text(pair, 1) for pair in tables(field, 6)[:20]}
        per_second, period, levels = 0, "", target(field, 4)
        if number(slot(field, 2), 1) == DURATION:
            per_second = 1000 ** (number(unit, 2) % 4 if (unit := slot(target(field, 3), 0)) else 1)
        if notes.get("ARROW:extension:name") == "pandas.period":
            period = json.loads(notes["ARROW:extension:metadata"])["freq"]
        ordered = bool(levels and (at := slot(levels, 2)) and number(at, 1))
        fields[text(field, 0)] = ArrowField(per_second, period, bool(levels), ordered)
    return fields
