"""A sequence of dataclass records that prints as a table, in a notebook too."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, make_dataclass, replace
from functools import cache
from html import escape
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

from gaintree.tree.formatting import aligned

Record = TypeVar("Record")


@dataclass(frozen=True, repr=False)
class Records(Sequence[Record], Generic[Record]):
    """A table of records. A subclass is a frozen dataclass with `repr=False`, and any fields."""

    starts_in_words: ClassVar[bool] = False  # in a notebook, the first column is flush left
    ends_in_words: ClassVar[bool] = False  # the last column is flush left, and of any length
    records: tuple[Record, ...]

    @abstractmethod
    def cells(self) -> list[list[str]]:
        """The heading, and then a row for each record."""

    def notes(self) -> list[str]:
        """The lines that go under the table."""
        return []

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[Record]:
        return iter(self.records)

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Record | Self:
        if isinstance(index, slice):
            return replace(self, records=self.records[index])
        return self.records[index]

    def __repr__(self) -> str:
        cells, notes = self.cells(), self.notes()
        lines = table_lines(cells, self.ends_in_words)
        return "\n".join([*lines, "", *notes] if notes else lines)

    def _repr_html_(self) -> str:
        def row(cells: list[str], tag: str) -> str:
            sides = ["right"] * (len(cells) - 1) + ["left" if self.ends_in_words else "right"]
            sides[0] = "left" if self.starts_in_words else sides[0]
            return "".join(
                f'<{tag} style="text-align: {side}">{_as_text(cell)}</{tag}>'
                for side, cell in zip(sides, cells, strict=True)
            )

        heading, *body = self.cells()
        rows = "".join(f"<tr>{row(cells, 'td')}</tr>" for cells in body)
        notes = "".join(f"<p>{_as_text(note)}</p>" for note in self.notes())
        head = f"<thead><tr>{row(heading, 'th')}</tr></thead>"
        return f"<table>{head}<tbody>{rows}</tbody></table>{notes}"


def table_lines(cells: Sequence[Sequence[str]], ends_in_words: bool = False) -> list[str]:
    """The lines of a table. A last column of words is flush left, and of any length."""
    if not ends_in_words:
        return [line.rstrip() for line in aligned(cells)]
    lines = aligned([row[:-1] for row in cells])
    return [f"{line}  {row[-1]}".rstrip() for line, row in zip(lines, cells, strict=True)]


def with_fields(record: type[Record], names: Iterable[str]) -> type[Record]:
    """A frozen dataclass itself or, if it lacks some of these fields, a subclass that has them.

    So a kind of target may bring figures and scores of its own. Each is None by default.
    """
    known = {each.name for each in fields(record)}  # type: ignore[arg-type]
    more = tuple(name for name in names if name not in known)
    return _subclass(record, more) if more else record  # type: ignore[arg-type]


@cache
def _subclass(record: Any, names: tuple[str, ...]) -> type:
    more = [(name, float | None, field(default=None)) for name in names]
    own = record.__dataclass_params__
    return make_dataclass(
        record.__name__, more, bases=(record,), frozen=True, eq=own.eq, repr=own.repr
    )


def _as_text(text: str) -> str:
    """Text as HTML, with each dollar sign in an element so that a notebook does not typeset it."""
    return escape(text).replace("$", "<span>$</span>")
