"""Looks inside a workbook's archive before calamine does, to refuse what would exhaust memory.

calamine lays out a sheet's whole rectangle, with a copy of a shared text in each cell that uses it.
"""

import re
import zipfile
from collections import Counter
from itertools import pairwise
from typing import IO

from gaintree import limits
from gaintree.errors import GaintreeError

_TAG = rb"<(?:\w{1,20}:)?"
_ATTRIBUTES = rb"[^<>]{0,200}"
_FILLED_CELL = re.compile(
    _TAG + rb"""c\s[^<>]{0,200}?\br=["']([A-Za-z]+)(\d+)["']""" + _ATTRIBUTES + rb"(?<!/)>"
)
_SHARED_USE = re.compile(rb"""t=["']s["']""" + _ATTRIBUTES + rb">\s*" + _TAG + rb"v>\s*(\d{1,12})")
_SHARED_START = re.compile(_TAG + rb"si[\s/>]")
_UNSAVED_FORMULA = re.compile(
    rb"""<c (?![^<>]{0,200}t="str")[^<>]{0,200}><f[^<]{0,9000}</f>(?:<v ?/>|<v></v>|</c>)"""
)


def not_a_workbook(label: str) -> GaintreeError:
    return GaintreeError(
        f"Cannot read {label} as an xlsx workbook: it is damaged, or another kind of archive. "
        "Unpack it, or save it again as xlsx or CSV."
    )


def inspect_workbook(content: IO[bytes], label: str) -> list[str]:
    """Notices of cells that calamine will give as blank, though they are not."""
    uses: Counter[bytes] = Counter()
    shared: list[int] = []
    notices = set()
    with zipfile.ZipFile(content) as archive:
        parts = archive.infolist()
        size = sum(part.file_size for part in parts)
        _refuse_size(size, label)
        if not any(part.filename.lower().endswith("workbook.xml") for part in parts):
            raise not_a_workbook(label)
        for part in parts:
            part.file_size += 1  # so that a part which is longer than it says fails its checksum
            with archive.open(part) as member:
                xml = member.read(part.file_size)
            if part.filename.lower().endswith("sharedstrings.xml"):
                starts = [match.start() for match in _SHARED_START.finditer(xml)]
                shared = [end - start for start, end in pairwise([*starts, len(xml)])]
                continue
            _refuse_extent(xml, label)
            uses.update(match[1] for match in _SHARED_USE.finditer(xml))
            if b' t="e"' in xml:
                notices.add("Errors in the workbook, such as #DIV/0!, are read as blank.")
            if b"</f>" in xml and _UNSAVED_FORMULA.search(xml):
                notices.add(
                    "Formulas in the workbook have no saved result, and are read as blank. To "
                    "compute them, open it in a spreadsheet and save it."
                )
    size += sum(shared[int(key)] * count for key, count in uses.items() if int(key) < len(shared))
    _refuse_size(size, label)
    return sorted(notices)


def _refuse_size(size: int, label: str) -> None:
    if size > limits.MAX_WORKBOOK_BYTES:
        raise GaintreeError(
            f"{label} unpacks to more than the limit of {limits.MAX_WORKBOOK_BYTES // 2**20:,} "
            "MiB. Save the sheet as CSV."
        )


def _refuse_extent(xml: bytes, label: str) -> None:
    letters, rows = set(), 0
    for match in _FILLED_CELL.finditer(xml):
        letters.add(match[1][:8].upper())
        rows = max(rows, int(match[2][:12]))
    last = max(letters, key=lambda each: (len(each), each), default=b"")
    width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(last[::-1]))
    if width * rows > limits.MAX_SHEET_CELLS:
        raise GaintreeError(
            f"A sheet of {label} reaches to column {last.decode()} and row {rows:,}, which passes "
            f"the limit of {limits.MAX_SHEET_CELLS:,} cells. Clear any stray cell, or save the "
            "sheet as CSV."
        )
