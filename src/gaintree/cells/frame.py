"""The one view that the rest of gaintree has of any container or file: named columns of cells."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Self, TypeAlias

import numpy as np

from gaintree.errors import Cure, GaintreeError
from gaintree.support.arrays import Array, Flags, Floats, Ints
from gaintree.tree.column import Column, Kind, Notation, Value

BLANK = -1  # the code of a blank in a category column
UNSEEN = -2  # at prediction, the code of a value that is not in the schema
LONG_COLUMN = 50_000  # a shorter one is read mostly in Python, which threads cannot share


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column of numbers: floats with NaN for a blank, or exact integers with a mask."""

    values: Array
    blank: Flags | None = None
    notation: Notation = field(default_factory=Notation)
    blanked_texts: Sequence[str] = ()  # the texts that were read as blanks
    declared: bool = False  # by a file that says which columns are numbers and which are codes


@dataclass(frozen=True, eq=False)
class Durations(Numbers):
    """A column of durations, as float seconds. A time of day is the duration since midnight."""


@dataclass(frozen=True, eq=False)
class Dates:
    """A column of dates and times, as float seconds."""

    seconds: Floats  # since 1970-01-01, on each one's own clock; NaN for a blank
    notation: Notation = field(default_factory=Notation)
    blanked_texts: Sequence[str] = ()  # the texts that were read as blanks
    offsets: Floats | None = None  # how far each clock is ahead of UTC; NaN if it has no zone

    @property
    def instants(self) -> Floats:
        """The seconds in UTC. A date with no zone is taken to be in it."""
        return self.seconds if self.offsets is None else self.seconds - np.nan_to_num(self.offsets)


@dataclass(frozen=True, eq=False)
class Categories:
    """A column of categories or of text, as a code for each row and the values of the codes."""

    codes: Ints  # signed indices into `values`; -1 for a blank
    values: Sequence[Value]  # in any order; some may be unused
    spellings: Mapping[str, int] = field(default_factory=dict)  # variants that a file reader merged
    declared: bool = False  # by its type, as a pandas Categorical is
    notation: Notation = field(default_factory=Notation)
    ordered: bool = False  # `values` are then all the levels, lowest first
    blanked_texts: Sequence[str] = ()  # the values of the option `blanks` that it had


Cells: TypeAlias = Numbers | Dates | Categories


@dataclass(frozen=True)
class BlankTexts:
    """The texts that mean a blank in a table, as `cells.blanks` reads them."""

    anywhere: tuple[str, ...] = ()
    by_column: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)

    def __bool__(self) -> bool:
        return bool(self.anywhere or self.by_column)

    def __add__(self, other: Self) -> Self:
        own, more = self.by_column, other.by_column
        both = {name: own.get(name, ()) + more.get(name, ()) for name in [*own, *more]}
        return type(self)(self.anywhere + other.anywhere, both)

    def of(self, name: str) -> tuple[str, ...]:
        """Those of one column."""
        return self.anywhere + self.by_column.get(name, ())


NO_BLANKS = BlankTexts()


@dataclass(frozen=True)
class Hints:
    """What a file itself says of how to use its table. The user's options come first."""

    target: str | None = None
    weights: str | None = None
    ignore: Collection[str] = ()
    blanks: tuple[str, ...] = ()  # in any column
    column_blanks: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # As the option `labels` has them: by a column's name, or by its name and one of its values.
    labels: Mapping[str | tuple[str, Value], str] = field(default_factory=dict)
    floored: str | None = None  # the weights of which a blank or a negative one is 0, as in SPSS
    never_target: Collection[str] = ()  # not by default: hidden, index and partition columns
    other_sheets: Sequence[str] = ()  # where a missing column may be, if the user chose no sheet

    def value_labels(self, name: str) -> dict[Value, str]:
        """The labels of one column's values."""
        pairs = ((key, label) for key, label in self.labels.items() if isinstance(key, tuple))
        return {value: label for (column, value), label in pairs if column == name}

    def elsewhere(self, message: str, cures: Sequence[Cure] = ()) -> GaintreeError:
        """An error that may come of reading the wrong sheet, with the other sheets as cures."""
        if sheets := self.other_sheets:
            message += (
                " The workbook's first sheet was read; --sheet (sheet= in Python) picks another: "
                f"{', '.join(map(repr, sheets))}."
            )
        more = [Cure(f"Read the sheet {name}", {"sheet": name}) for name in sheets]
        return GaintreeError(message, cures=[*more, *cures])


class Frame(ABC):
    """A table of named columns. Each is converted only when read, so unused ones cost nothing."""

    names: Sequence[str]  # distinct
    n_rows: int
    named: bool  # False if the names were made up for data that had none
    notices: list[str]  # reading a column may add to them
    hints = Hints()
    derived: Collection[str] = ()  # the columns that formulas have already given it
    concurrent = False  # whether several threads may read columns at once
    blanks = NO_BLANKS

    @abstractmethod
    def read(self, name: str, kind: Kind | None = None) -> Cells:
        """A column to learn from, of the `kind` that the user asked for, or else as inferred."""

    @abstractmethod
    def read_as(self, name: str, column: Column) -> Cells:
        """A column to predict from, of the kind that it was in training."""

    def with_blanks(self, blanks: BlankTexts) -> Self:
        """A copy of the frame in which these values are blanks (see `cells.blanks`)."""
        frame = copy(self)
        frame.blanks = blanks
        return frame

    def find(self, name: str) -> str | None:
        """This frame's name for a model's column, if it has that column."""
        return name if name in self.names else None

    def parallel_size(self, n_columns: int) -> int:
        """The size of the job of reading some columns, for `Workers.map`. 0 keeps to one thread."""
        return self.n_rows * n_columns if self.concurrent and self.n_rows >= LONG_COLUMN else 0

    def total_rows(self, counts: Floats | None) -> float:
        """How many rows the frame stands for, if each of its own has this count."""
        return self.n_rows if counts is None else float(counts.sum())

    def place(self, row: int) -> str:
        """Where a row is, for a message."""
        return f"row {row + 1}"
