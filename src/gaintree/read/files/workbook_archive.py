"""Looks inside a workbook's archive before calamine does, to refuse what would exhaust memory.

calamine lays out a sheet's whole rectangle, with a copy of a shared text in each cell that uses it.
"""

import io
import re
import zipfile
from collections import Counter
from itertools import pairwise
from xml.etree import ElementTree

from gaintree import limits
from gaintree.errors import GaintreeError
from gaintree.read.files.hidden_columns import hidden_in_ods
from gaintree.tree.formatting import format_count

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
_HIDDEN = re.compile(_TAG + rb"""(row|col)\s([^<>]{0,300}?hidden=["'](?:1|true)[^<>]{0,300})""")
_BOUND = re.compile(rb"""\b(?:min|max)=["'](\d{1,9})""")


def not_a_workbook(label: str) -> GaintreeError:
    return GaintreeError(
        f"Cannot read {label} as a workbook: it is damaged, or another kind of file. "
        "Unpack it, or save it as xlsx or CSV."
    )


class WorkbookArchive:
    """The parts of a zipped workbook, whose unpacked size is counted as they are read."""

    def __init__(self, content: bytes, label: str) -> None:
        self._archive, self._label = zipfile.ZipFile(io.BytesIO(content)), label
        self._parts = {part.filename.lower(): part for part in self._archive.infolist()}
        self.is_xlsx = "xl/workbook.xml" in self._parts
        self._size = 0
        # calamine reads the sheets of an xlsx only when it is asked for them.
        for name in self._parts:
            if not (self.is_xlsx and name.startswith("xl/worksheets/")):
                self._read(name)

    def inspect(self, sheet: str, notices: list[str]) -> list[range]:
        """A sheet's hidden columns. Adds a notice for cells that are not read as they are shown."""
        if "content.xml" in self._parts:
            return hidden_in_ods(self._read("content.xml", is_new=False), sheet)
        if not self.is_xlsx:
            return []
        book = ElementTree.fromstring(self._read("xl/workbook.xml"))
        (entry,) = (each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
        (key,) = (value for name, value in entry.items() if name.endswith("}id"))
        links = ElementTree.fromstring(self._read("xl/_rels/workbook.xml.rels"))
        (target,) = (link.attrib["Target"] for link in links if link.get("Id") == key)
        xml = self._read("xl/" + target.lower().lstrip("/").removeprefix("xl/"))
        self._refuse_size(xml)
        if b' t="e"' in xml:
            notices.append("Errors in the workbook, such as #DIV/0!, are read as blank.")
        if b"</f>" in xml and _UNSAVED_FORMULA.search(xml):
            notices.append(
                "Formulas in the workbook have no saved result, and are read as blank. To "
                "compute them, open it in a spreadsheet and save it."
            )
        hidden = _HIDDEN.findall(xml) if b"hidden=" in xml else []
        if count := sum(tag == b"row" for tag, _ in hidden):
            rows = format_count(count, "hidden or filtered row")
            notices.append(f"The sheet has {rows}. Such rows are read like any other.")
        bounds = (list(map(int, _BOUND.findall(text))) for tag, text in hidden if tag == b"col")
        return [range(min(each) - 1, max(each)) for each in bounds]

    def _refuse_size(self, sheet: bytes) -> None:
        """Refuses a sheet whose rectangle, or whose copies of shared texts, pass the limits."""
        letters, rows = {b""}, 0
        for match in _FILLED_CELL.finditer(sheet):
            letters.add(match[1][:8].upper())
            rows = max(rows, int(match[2][:12]))
        last = max(letters, key=lambda each: (len(each), each))
        width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(last[::-1]))
        refuse_extent(rows, width, self._label, last.decode())
        if uses := Counter(int(match[1]) for match in _SHARED_USE.finditer(sheet)):
            texts = self._read("xl/sharedstrings.xml", is_new=False)
            starts = [match.start() for match in _SHARED_START.finditer(texts)]
            sizes = (end - start for start, end in pairwise([*starts, len(texts)]))
            self._count(sum(size * uses[key] for key, size in enumerate(sizes)))

    def _read(self, name: str, is_new: bool = True) -> bytes:
        part = self._parts[name]
        if is_new:
            self._count(part.file_size)
        part.file_size += 1  # so that a part which is longer than it says fails its checksum
        with self._archive.open(part) as member:
            return member.read(part.file_size)

    def _count(self, size: int) -> None:
        self._size += size
        if self._size > limits.MAX_WORKBOOK_BYTES:
            raise GaintreeError(
                f"{self._label} unpacks to more than the limit of "
                f"{limits.MAX_WORKBOOK_BYTES // 2**20:,} MiB. Save the sheet as CSV."
            )


def refuse_extent(rows: int, width: int, label: str, letters: str = "") -> None:
    if width * rows > limits.MAX_SHEET_CELLS:
        raise GaintreeError(
            f"The sheet of {label} reaches to column {letters or width} and row {rows:,}, which "
            f"passes the limit of {limits.MAX_SHEET_CELLS:,} cells. Clear any stray cell, or save "
            "the sheet as CSV."
        )
