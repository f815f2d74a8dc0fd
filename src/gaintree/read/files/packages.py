"""The files of statistics packages, through pyreadstat: SPSS, Stata and SAS. They are read whole.

A cell's value is its code, as in a CSV or a database of the same rows. The labels, the missing
values and the weights that the file declares go into its hints.
"""

import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from gaintree.cells.blanks import blank_values
from gaintree.cells.conversion import (
    as_categories,
    as_floats,
    blanks,
    cells_of_array,
    cells_of_objects,
    is_whole,
)
from gaintree.cells.frame import Categories, Cells, Dates, Durations, Hints, Numbers
from gaintree.cells.values import category_of
from gaintree.errors import GaintreeError
from gaintree.read.containers.base import MemoryFrame
from gaintree.read.files.base import FileBatch, TableFile, checked_names
from gaintree.read.files.grid import CellGrid, Spans
from gaintree.read.files.package_codes import NOMINAL, ORDINAL, SCALE, Coding
from gaintree.read.files.package_times import SAS, SPSS, STATA, as_times
from gaintree.read.files.storage import InputFile
from gaintree.tree.column import Column, Kind, Value

# The first bytes of each format, its package, and pyreadstat's function for it.
READERS = {
    rb"\$FL[23]": (SPSS, "read_sav"),
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01": (STATA, "read_dta"),
    rb"\0{12}\xc2\xea\x81\x60": (SAS, "read_sas7bdat"),
    rb"HEADER RECORD\*{7}": (SAS, "read_xport"),
}
SPSS_HEADER = 176  # bytes, which the records of the variables follow
LAYOUT_AT, WEIGHT_AT = 64, 76


def reader_for(start: bytes) -> tuple[str, str] | None:
    """The package and the function that read a file with these first bytes, if there are any."""
    return next((each for mark, each in READERS.items() if re.match(mark, start)), None)


class StatisticsTable(TableFile, FileBatch, MemoryFrame):
    """An SPSS, Stata or SAS file, which is read whole and so is its own only batch."""

    def __init__(self, file: InputFile) -> None:
        package, function = reader_for(file.first_bytes(32)) or ("", "")
        columns, about = _read(file, function)
        lists, own_names = list(columns.values()), list(columns)
        names, self.estimated_rows = checked_names(own_names, file), max(map(len, lists))
        MemoryFrame.__init__(self, names, self.estimated_rows, cache(self._converted))
        self.notices, self._file, self._package = file.notices, file, package
        is_text = [about.readstat_variable_types[own] == "string" for own in own_names]
        self._codings = _codings(about, own_names, is_text)
        self._formats = [about.original_variable_types[own] or "" for own in own_names]
        self._stored = cache(lambda at: _cells(lists[at], is_text[at]))

        labels: dict[str | tuple[str, Value], str] = {}
        column_blanks = {}
        for at, (name, coding) in enumerate(zip(names, self._codings, strict=True)):
            labels |= {name: label} if (label := about.column_labels[at]) else {}
            labels |= {(name, value): text for value, text in coding.labels.items()}
            if texts := coding.blank_texts(lists[at]):
                column_blanks[name] = texts
        numeric = [name for name, text in zip(names, is_text, strict=True) if not text]
        weights = _spss_weights(file, numeric) if package == SPSS else None
        self.hints = Hints(
            weights=weights, floored=weights, column_blanks=column_blanks, labels=labels
        )

    def whole(self) -> FileBatch:
        return self

    def batches(self) -> Iterator[FileBatch]:
        yield self

    def read(self, name: str, kind: Kind | None = None) -> Cells:
        cells, coding = super().read(name, kind), self._codings[self.index(name)]
        if kind or type(cells) is not Numbers:
            return cells
        if name == self.hints.weights:
            self._file.note(
                f"The file weights its rows by {name!r}, so that column is the default for "
                "`weights`. If it counts rows, name it in `counts`; to do without, in `ignore`."
            )
            return cells
        cells = coding.typed(cells)
        if isinstance(cells, Numbers) and (notice := coding.stray_code_notice(name, cells)):
            self._file.note(notice)
        return cells

    def read_as(self, name: str, column: Column) -> Cells:
        at = self.index(name)
        if column.kind is Kind.NUMBER and isinstance(self.cells_at(at), Dates | Durations):
            numbers = self._codings[at].without_missing(self._stored(at))
            return blank_values(column.blanks).removed(numbers)  # as the model learned them
        cells = super().read_as(name, column)
        return (
            cells if column.numeric else self._codings[at].as_known_to(column, as_categories(cells))
        )

    def grids(self) -> Iterator[CellGrid]:
        """The cells as text. A code stays, even if it means a blank."""
        texts, places = [""], []
        for at in range(len(self.names)):
            is_time = isinstance(self.cells_at(at), Dates | Durations)
            cells = as_categories(self.cells_at(at) if is_time else self._stored(at))
            places.append(np.where(cells.codes < 0, 0, cells.codes.astype(np.intc) + len(texts)))
            texts += map(str, cells.values)
        yield CellGrid(Spans.of(texts).at(np.column_stack(places)), np.arange(self.n_rows) + 1)

    def stored_type(self, index: int) -> str | None:
        if type(cells := self.cells_at(index)) is not Numbers:
            return None
        return "DOUBLE" if cells.values.dtype.kind == "f" else "BIGINT"

    def _converted(self, at: int) -> Cells:
        """A column's cells, without its missing values, and as any dates or times that they are."""
        cells = self._codings[at].without_missing(self._stored(at))
        if not isinstance(cells, Numbers):
            return cells
        return as_times(as_floats(cells), self._package, self._formats[at]) or cells


def _codings(about: Any, names: Sequence[str], is_text: Sequence[bool]) -> list[Coding]:
    """Each column's declarations, from pyreadstat's metadata."""
    measures = [about.variable_measure.get(name) for name in names]
    # Where every number is called nominal, that is only the default of whatever wrote the file.
    are_chosen = any(
        measure != NOMINAL for measure, text in zip(measures, is_text, strict=True) if not text
    )
    codings = []
    for name, measure, text in zip(names, measures, is_text, strict=True):
        labels = about.variable_value_labels.get(name, {})
        tags = {*about.missing_user_values.get(name, ())}
        tags |= set() if text else {value for value in labels if isinstance(value, str)}
        codings.append(
            Coding(
                {
                    category_of(value): label.strip()
                    for value, label in labels.items()
                    if value not in tags and value == value and label.strip()
                },
                measure if are_chosen and measure in (NOMINAL, ORDINAL, SCALE) else None,
                [(each["lo"], each["hi"]) for each in about.missing_ranges.get(name, ())],
                sorted(tags),
            )
        )
    return codings


def _spss_weights(file: InputFile, numeric: Sequence[str]) -> str | None:
    """Which of the columns of numbers `WEIGHT BY` names, if any. pyreadstat does not tell.

    The header gives its place among the variables' records, of which a text may take several.
    """
    with file.reading(), file.path.open("rb") as opened:
        header = opened.read(SPSS_HEADER)
        order = "<" if header[LAYOUT_AT] else ">"
        (place,) = struct.unpack_from(f"{order}i", header, WEIGHT_AT)
        is_number: list[bool] = []
        while len(is_number) < place:
            record, width, has_label, n_missing = struct.unpack(
                f"{order}4i16x", opened.read(32).ljust(32)
            )
            if record != 2:
                return None
            label_size = struct.unpack(f"{order}i", opened.read(4))[0] if has_label else 0
            opened.seek(-label_size % 4 + label_size + 8 * abs(n_missing), 1)
            is_number.append(width == 0)
    return numeric[sum(is_number) - 1] if is_number and is_number[-1] else None


def _read(file: InputFile, function: str) -> tuple[dict[str, list[Any]], Any]:
    """Reads the file with one of pyreadstat's functions, and leaves every number as it is stored.

    Returns:
        The columns by name, and pyreadstat's metadata, which has their labels.
    """
    if file.is_gzipped:
        raise GaintreeError(f"{file.label} is packed with gzip. Unpack it first.")
    try:
        import pyreadstat
    except ImportError:
        raise GaintreeError(
            f"{file.label} is an SPSS, Stata or SAS file, which needs pyreadstat. Install it with "
            "pip install 'gaintree[stats]', or save the table as CSV."
        ) from None
    options = {"output_format": "dict", "disable_datetime_conversion": True}
    options |= {} if function == "read_xport" else {"user_missing": True}
    try:
        return getattr(pyreadstat, function)(
            str(file.path), encoding=file.options.encoding, **options
        )
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        ValueError,
        OverflowError,
    ) as error:
        raise GaintreeError(
            f"Cannot read {file.label}: {str(error).rstrip('.')}. If it is not damaged, name its "
            "encoding with --encoding (encoding= in Python), or save the table as CSV."
        ) from error


def _cells(values: list[Value | None], is_text: bool) -> Cells:
    """A column's cells. These files hold whole numbers as floats, and blank text as ''."""
    if not is_text and str in set(map(type, values)):  # the letters of missing values
        values = [None if isinstance(value, str) else value for value in values]
    cells = cells_of_objects(values)
    if isinstance(cells, Categories):
        return replace(blank_values(("",)).removed(cells), blanked_texts=())
    if type(cells) is not Numbers or cells.values.dtype.kind != "f" or not is_whole(cells):
        return cells
    if (abs(cells.values) >= 2.0**63).any():
        return cells
    return cells_of_array(np.nan_to_num(cells.values).astype(np.int64), blanks(cells))
