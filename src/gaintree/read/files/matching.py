"""Reads a file's columns to predict from, as a model's schema says."""

import numpy as np

from gaintree.cells.frame import Dates, Numbers
from gaintree.cells.reader import TextReader, cells_of_kind, misfit
from gaintree.read.files.source import TextSource
from gaintree.read.files.survey import Examined
from gaintree.tree.schema import Column, Kind, Notation


class SchemaReader:
    def __init__(self, source: TextSource) -> None:
        self._source = source
        self._readers: dict[str, TextReader] = {}

    def ordered(self, name: str, column: Column, part: Examined) -> Numbers | Dates:
        if name not in self._readers or self._readers[name].column is not column:
            given = Notation(self._source.decimal, self._source.day_first)
            self._readers[name] = TextReader(column, given, custom=self._source.separator != ";")
        cells, reader = part.column, self._readers[name]
        by_text, strays = reader.read(cells.texts, part.readings, part.counts > 0, part.first)
        if stray := part.first(strays) or (column.kind is Kind.DATE and part.first_parsed()):
            raise misfit(column, f"it has {stray}")
        if cells.numbers is None:
            return cells_of_kind(column.kind, cells.spread(by_text, np.nan))
        if not reader.percent:  # the parser takes a % sign off only once a text has shown one
            reader.size.check_bare(cells.numbers, part.place)
        if np.isnan(by_text).all():
            return cells_of_kind(column.kind, cells.numbers)
        return cells_of_kind(column.kind, np.fmax(cells.spread(by_text, np.nan), cells.numbers))

    def decimal(self, column: Column) -> str | None:
        return self._source.decimal or column.notation.decimal
