"""Reads a FlatBuffer, and writes one that may point into another. Arrow's schemas are these."""

from collections import deque
from typing import NamedTuple, TypeAlias


class FlatBuffer:
    """A buffer to read. A table is known by its position, and a table's field by its slot."""

    def __init__(self, buffer: bytes) -> None:
        self.buffer = buffer

    def number(self, at: int, size: int = 4) -> int:
        if not 0 <= at <= len(self.buffer) - size:
            raise ValueError("its Arrow schema is cut")
        return int.from_bytes(self.buffer[at : at + size], "little", signed=True)

    def _position(self, table: int, slot: int) -> int:
        """The position of a table's field, or 0 if the field has its default."""
        slots, entry = table - self.number(table), 4 + 2 * slot
        offset = self.number(slots + entry, 2) if entry < self.number(slots, 2) else 0
        return table + offset if offset else 0

    def scalar(self, table: int, slot: int, size: int, default: int = 0) -> int:
        at = self._position(table, slot)
        return self.number(at, size) if at else default

    def pointer(self, table: int, slot: int) -> int:
        at = self._position(table, slot)
        return at + self.number(at) if at else 0

    def text(self, table: int, slot: int) -> str:
        at = self.pointer(table, slot)
        return self.buffer[at + 4 : at + 4 + self.number(at)].decode() if at else ""

    def tables(self, table: int, slot: int) -> list[int]:
        start = self.pointer(table, slot)
        count = self.number(start) if start else 0
        return [at + self.number(at) for at in range(start + 4, start + 4 + 4 * count, 4)]


class Borrowed(NamedTuple):
    """A table or a vector of the buffer that a new one is built upon."""

    at: int


# A table to write, by slot. An int is a scalar of any size, and a list is a vector of tables.
Table: TypeAlias = "dict[int, int | str | Table | list[Table] | Borrowed]"
SLOT_SIZE = 8  # the widest scalar. Little-endian, it reads the same at any narrower size


def built(root: Table, borrowed_from: bytes) -> bytes:
    """A FlatBuffer of this table. It ends with the other buffer, since pointers only go forward."""
    out = bytearray(4)
    waiting: deque[tuple[int, str | Table | list[Table] | Borrowed]] = deque([(0, root)])
    borrowed: list[tuple[int, int]] = []

    def add(number: int, size: int) -> None:
        out.extend(number.to_bytes(size, "little"))

    def align() -> int:
        out.extend(bytes(-len(out) % SLOT_SIZE))
        return len(out)

    def point(pointer: int, target: int) -> None:
        out[pointer : pointer + 4] = (target - pointer).to_bytes(4, "little")

    while waiting:
        pointer, value = waiting.popleft()
        start = align()
        if isinstance(value, Borrowed):
            borrowed.append((pointer, value.at))
        elif isinstance(value, str):
            point(pointer, start)
            add(len(value.encode()), 4)
            out.extend(value.encode() + b"\0")
        elif isinstance(value, list):
            point(pointer, start)
            add(len(value), 4)
            for table in value:
                waiting.append((len(out), table))
                add(0, 4)
        else:  # the offsets of the table's slots come first, and then the table
            n_slots = max(value, default=-1) + 1
            offsets = {slot: SLOT_SIZE * place for place, slot in enumerate(value, 1)}
            add(4 + 2 * n_slots, 2)
            add(SLOT_SIZE * (1 + len(value)), 2)
            for slot in range(n_slots):
                add(offsets.get(slot, 0), 2)
            point(pointer, align())
            add(len(out) - start, SLOT_SIZE)
            for field in value.values():
                if not isinstance(field, int):
                    waiting.append((len(out), field))
                add(field if isinstance(field, int) else 0, SLOT_SIZE)
    end = align()
    for pointer, at in borrowed:
        point(pointer, end + at)
    out.extend(borrowed_from)
    align()
    return bytes(out)
