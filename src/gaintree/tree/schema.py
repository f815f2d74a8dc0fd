"""What a table's columns are. The schema is saved with the model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

Value: TypeAlias = str | bool | int | float


class Kind(StrEnum):
    CATEGORY = "category"
    NUMBER = "number"
    DATE = "date"  # held as float64 seconds since 1970-01-01, in UTC where a zone was given


@dataclass(frozen=True)
class Notation:
    """How a text file wrote a column, so that a file of one row is later read the same way."""

    decimal: str | None = None
    day_first: bool | None = None


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    categories: tuple[Value, ...] = ()  # sorted; a category's code is its index here
    spellings: Mapping[str, int] = field(default_factory=dict)  # other spellings seen, to codes
    notation: Notation = field(default_factory=Notation)

    @property
    def numeric(self) -> bool:
        return self.kind is not Kind.CATEGORY


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]  # those that a tree may split on, in the table's order
    target: Column  # its categories are the classes; a number column means regression
    inputs: tuple[str, ...]  # every training column but the target and weights, for unnamed rows

    @property
    def regression(self) -> bool:
        return self.target.numeric

    @property
    def classes(self) -> tuple[Value, ...]:
        return self.target.categories
