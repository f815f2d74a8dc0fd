"""Finds the hidden columns of a sheet in an xls or an ods file, which calamine does not report."""

import io
import struct
from collections.abc import Iterator
from xml.etree import ElementTree

import olefile

# The numbers of an xls file's records.
SHEET, COLUMNS, DIMENSIONS, END = 0x85, 0x7D, 0x200, 0x0A
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def hidden_in_xls(content: bytes, sheet: int) -> list[range]:
    """The ranges of an xls sheet's hidden columns. `sheet` counts all sheets, from 0."""
    with olefile.OleFileIO(io.BytesIO(content)) as parts:
        book = parts.openstream("Workbook" if parts.exists("Workbook") else "Book").read()
    starts = [struct.unpack_from("<I", book, at)[0] for at in _records(book, 0, SHEET)]
    runs = (struct.unpack_from("<5H", book, at) for at in _records(book, starts[sheet], COLUMNS))
    return [range(first, last + 1) for first, last, _, _, flags in runs if flags & 1]


def _records(book: bytes, at: int, wanted: int) -> Iterator[int]:
    """The offsets of the data of each record of the `wanted` type, from `at` up to the cells."""
    number = None
    while number not in (DIMENSIONS, END):
        number, size = struct.unpack_from("<HH", book, at)
        if number == wanted:
            yield at + 4
        at += 4 + size


def hidden_in_ods(xml: bytes, sheet: str) -> list[range]:
    """The ranges of an ods sheet's hidden columns, which are listed before its first row."""
    runs, start, is_ours = [], 0, False
    for _, tag in ElementTree.iterparse(io.BytesIO(xml), ["start"]) if b'"collapse"' in xml else ():
        if tag.tag == f"{TABLE}table":
            is_ours = tag.get(f"{TABLE}name") == sheet
        elif is_ours and tag.tag == f"{TABLE}table-row":
            break
        elif is_ours and tag.tag == f"{TABLE}table-column":
            run = range(start, start + int(tag.get(f"{TABLE}number-columns-repeated", 1)))
            runs += [run] if tag.get(f"{TABLE}visibility") == "collapse" else []
            start = run.stop
    return runs
