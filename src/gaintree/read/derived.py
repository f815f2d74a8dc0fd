"""A frame with more columns, which formulas compute from its own."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from gaintree.cells.conversion import as_floats, as_time_if_timed
from gaintree.cells.derived import cells_of, kind_of, measures_elapsed_time, values_of
from gaintree.cells.frame import Categories, Cells, Dates, Frame, Numbers
from gaintree.cells.reader import kind_of_cells
from gaintree.errors import Notice
from gaintree.read.text.frames import formula_input
from gaintree.read.view import FrameView
from gaintree.tree.column import Column, Kind, Reading
from gaintree.tree.formula import Formula, depth_of_parts, names_in, part_names


class DerivedFrame(FrameView):
    """A frame with a column added for each formula.

    A derived column hides any of the frame's own that has its name. Each input is read once.
    """

    def __init__(
        self, whole: Frame, formulas: Mapping[str, Formula], lenient: Collection[str] = ()
    ) -> None:
        """Adds the formulas. In the `lenient` inputs, a cell that is invalid is a blank."""
        super().__init__(whole)
        self.names = [*(name for name in whole.names if name not in formulas), *formulas]
        self.derived = {*whole.derived, *formulas}
        self.hints = replace(whole.hints, never_target={*whole.hints.never_target, *formulas})
        self._formulas, self._lenient = formulas, lenient
        self._inputs = {name for formula in formulas.values() for name in names_in(formula)}
        self._read: dict[str, Numbers | Dates] = {}
        self._read_as: dict[Reading, Numbers | Dates] = {}

    def find(self, name: str) -> str | None:
        return name if name in self._formulas else self.whole.find(name)

    def read(self, name: str, kind: Kind | None = None) -> Cells:
        if name in self._inputs:
            return self._input(name)
        if name not in self._formulas:
            return self.whole.read(name, kind)
        formula = self._formulas[name]
        inputs = {each: self._input(each) for each in names_in(formula)}
        floats = {each: as_floats(cells) for each, cells in inputs.items()}
        values = values_of(formula, floats)
        # A batch in which an input is all blank does not show that input's kind.
        own = Kind.NUMBER
        if not np.isnan(values).all():
            own = kind_of(name, formula, {each: kind_of_cells(inputs[each]) for each in inputs})
        zoned = {
            each: cells.instants
            for each, cells in inputs.items()
            if isinstance(cells, Dates) and cells.notation.zone
        }
        if zoned and measures_elapsed_time(formula, own):
            values = values_of(formula, floats | zoned)
        as_categories = kind is Kind.CATEGORY or (kind is None and part_names(formula))
        return cells_of(formula, values, Kind.CATEGORY if as_categories else own)

    def read_as(self, name: str, column: Column) -> Cells:
        if name in self._inputs and name == column.name:
            return self._input_as(column)
        if name not in self._formulas:
            return self.whole.read_as(name, column)
        assert column.derivation
        inputs = {each.name: as_floats(self._input_as(each)) for each in column.inputs}
        formula = column.derivation.formula
        if depth_of_parts(formula):
            self.notices.extend(self._zone_notices(column))
        return cells_of(formula, values_of(formula, inputs), column.kind)

    def _zone_notices(self, column: Column) -> Iterator[Notice]:
        """A warning for each date that was on a local clock in training, and is now in UTC."""
        for date in column.inputs:
            if self._input_as(date).notation.zoned and not date.notation.zoned:
                yield Notice(
                    f"The new dates in {date.name!r} have a zone, and those of training had none. "
                    "They were read in UTC, so their hours and days may be off. If training went "
                    "by the local clock, remove the zone.",
                    warns=True,
                )

    def _input(self, name: str) -> Numbers | Dates:
        """A column that a formula reads. Text is converted to numbers, dates or durations."""
        if name in self._read:
            return self._read[name]
        cells = self.whole.read(name, Kind.NUMBER if name in self._lenient else None)
        if isinstance(cells, Categories):
            cells = formula_input(name, cells, self.place)
        cells = as_time_if_timed(cells)
        # Being declared keeps a few whole numbers from being taken for categories.
        self._read[name] = replace(cells, declared=True) if isinstance(cells, Numbers) else cells
        return self._read[name]

    def _input_as(self, column: Column) -> Numbers | Dates:
        if column.reading not in self._read_as:
            cells = self.whole.read_as(self.whole.find(column.name) or column.name, column)
            assert not isinstance(cells, Categories)
            self._read_as[column.reading] = cells
        return self._read_as[column.reading]


def with_derived(frame: Frame, columns: Iterable[Column]) -> Frame:
    """The frame with those of a model's columns that formulas give, if it has all their inputs."""
    formulas = {
        column.name: column.derivation.formula
        for column in columns
        if column.derivation
        and column.name not in frame.derived
        and all(frame.find(each.name) is not None for each in column.inputs)
    }
    return DerivedFrame(frame, formulas) if formulas else frame
