"""One column of a table, as a model remembers it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self, TypeAlias, TypeVar

from gaintree.tree.formula import Formula

Value: TypeAlias = str | bool | int | float
Reading: TypeAlias = tuple[str, str | None]  # a column's name, and the zone in which it is read

MINUTE, HOUR, DAY = 60, 3_600, 86_400  # in seconds, in which dates and durations are held
LOCAL = "local"  # in place of a zone, where each date is on the clock of its own offset


class Kind(StrEnum):
    CATEGORY = "category"
    NUMBER = "number"
    DATE = "date"  # held as float64 seconds since 1970-01-01, on the clock that its Notation says
    DURATION = "duration"  # held as float64 seconds


@dataclass(frozen=True)
class Notation:
    """How a text file wrote a column, so that a file of one row is later read the same way."""

    decimal: str | None = None
    day_first: bool | None = None
    percent: bool | None = None  # whether its numbers had a % sign
    formatted: bool | None = None  # whether some had that, a currency, thousands or a comma
    unit: str | None = None  # what follows each number, such as `bhp`
    clock: bool | None = None  # whether its durations are times of day
    am_pm: bool | None = None  # whether some of those had AM or PM
    first_year: int | None = None  # of the century in which a year of two digits is read
    zoned: bool | None = None  # whether its dates had a zone
    zone: str | None = None  # on whose clock those are held: a name, LOCAL, or None for UTC
    some_utc: bool | None = None  # whether some of them were in UTC, if their zone has no name
    bare_na: bool | None = None  # whether its words were in quotes, so that a bare NA was a blank

    @property
    def in_utc(self) -> bool:
        """Whether its dates had a zone, and are held in UTC."""
        return bool(self.zoned and not self.zone)


@dataclass(frozen=True)
class Profile:
    """What training saw of a column, against which new rows are checked."""

    blank_share: float
    unseen_share: float = 0.0  # the share of rows whose category no other row has
    first: float | None = None  # the range of a column that is held as floats
    last: float | None = None
    binary: bool = False  # a number column that holds only 0 and 1
    whole: bool = False  # a number column without a fraction


@dataclass(frozen=True)
class Derivation:
    """The formula by which a column is computed from a row's other cells."""

    formula: Formula
    inputs: "tuple[Column, ...]"  # how to read each column that the formula names, in order


@dataclass(frozen=True)
class Column:
    """A column's name and kind, with all that is needed to read its cells in new data."""

    name: str  # what people call it. Data and queries know it by the names of its `inputs`
    kind: Kind
    categories: tuple[Value, ...] = ()  # sorted, or in their order if `ordinal`; a code is an index
    spellings: Mapping[str, int] = field(default_factory=dict)  # other spellings seen, to codes
    notation: Notation = field(default_factory=Notation)
    ordinal: bool = False  # categories that are cut like numbers; the Split still lists them
    profile: Profile | None = None  # None in a file of format 1
    derivation: Derivation | None = None  # None if the data has this column itself
    blanks: tuple[str, ...] = ()  # texts that mean a blank here, as `cells.blanks` reads them
    label: str | None = None  # what people see in place of the name
    value_labels: Mapping[Value, str] = field(default_factory=dict)  # and in place of a value

    @property
    def inputs(self) -> "tuple[Column, ...]":
        """The columns that new data must bring for this one: its formula's inputs, or itself."""
        return self.derivation.inputs if self.derivation else (self,)

    @property
    def reading(self) -> Reading:
        """What tells it from a model's other inputs. A date may be read both locally and in UTC."""
        return self.name, self.notation.zone

    @property
    def numeric(self) -> bool:
        """Whether its cells are held as floats: numbers, dates and durations."""
        return self.kind is not Kind.CATEGORY

    def keeping(self, codes: Iterable[int]) -> Self:
        """The column with only these of its categories, in this order, and what names them."""
        places = {old: new for new, old in enumerate(codes)}
        spellings = {text: places[code] for text, code in self.spellings.items() if code in places}
        categories = tuple(self.categories[code] for code in places)
        labelled = filter(self.value_labels.__contains__, categories) if self.value_labels else ()
        labels = {value: self.value_labels[value] for value in labelled}
        return replace(self, categories=categories, spellings=spellings, value_labels=labels)


AnyColumn = TypeVar("AnyColumn", bound=Column)


def readings_of(columns: Iterable[Column]) -> list[Column]:
    """The columns of new data from which these are read, once for each way of reading them."""
    return list({each.reading: each for column in columns for each in column.inputs}.values())


def inputs_of(columns: Iterable[Column]) -> dict[str, Column]:
    """By name, the columns that new data must bring. A date is on its own clock, if any is."""
    inputs: dict[str, Column] = {}
    for each in readings_of(columns):
        if each.name not in inputs or each.notation.zone:
            inputs[each.name] = each
    return inputs
