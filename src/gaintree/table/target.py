"""Reads the target: a reader for each kind, and the one function that chooses among them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from gaintree import limits
from gaintree.cells.conversion import (
    as_categories,
    blanks,
    count_distinct,
    first_row,
    is_whole,
    present,
    sorted_categories,
)
from gaintree.cells.frame import BLANK, Categories, Cells, Dates, Frame, Numbers
from gaintree.cells.matcher import reading
from gaintree.cells.numerals import is_plain
from gaintree.cells.reader import cells_of_kind
from gaintree.errors import Cure, GaintreeError, Notice, suggestion
from gaintree.options import TableOptions
from gaintree.read.containers.python import column_frame
from gaintree.read.text.frames import coerce_numbers, infer_cells, refuse_numbers_as_text
from gaintree.support.arrays import Array, Floats
from gaintree.table import decisions
from gaintree.table.columns import Encoded, encode
from gaintree.table.levels import in_levels
from gaintree.table.roles import Roles
from gaintree.table.spans import Span
from gaintree.targets import Classes, Means
from gaintree.tree.schema import Kind, Value

LARGEST_TARGET = 1e100  # the squares of sums of larger ones could overflow
OUTER_SHARE = 0.01  # the usual range of a target leaves out this share of the rows at each end
WILD = 25  # a value is wild if it lies this many usual ranges outside the usual range
FEWEST_FOR_OUTLIER = 10


class TargetReader:
    """Reads a target whose kind the options leave open. Each subclass reads one kind."""

    takes_class_weight = True

    def read(self, frame: Frame, name: str, kind: Kind | None) -> Cells:
        """The target's cells, in a whole table or in a batch. `kind` is as the user named it."""
        return frame.read(name, kind)

    def over(self, span: Span | None) -> "TargetReader":
        """The reader for rows that have this exposure or time, if the target takes one."""
        return self

    def to_store(self, frame: Frame, name: str, cells: Cells) -> Cells:
        """A batch's cells as its chunk keeps them. None of them is blank."""
        return cells

    def settled(
        self, frame: Frame, name: str, cells: Cells, counts: Floats | None
    ) -> "SettledReader":
        """The reader for the kind that all the target's cells show."""
        if _looks_continuous(cells, counts):
            return MeanReader()
        if isinstance(cells, Categories):
            if cells.strays and _looks_continuous(infer_cells(name, cells, frame.place), counts):
                return MeanReader()
            refuse_numbers_as_text(frame, name, cells, counts)
        return ClassReader()


class SettledReader(TargetReader, ABC):
    """Reads a target of one kind."""

    def settled(self, frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Self:
        return self

    @abstractmethod
    def encode(self, frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
        """The Target and each row's outcome. No cell may be blank."""

    def check_distinct(self, name: str, count: Callable[[], int]) -> None:
        """Refuses a target with too many distinct values. `count` may take a pass over the rows."""

    def notices(
        self, frame: Frame, name: str, outcomes: Array, counts: Floats | None
    ) -> list[Notice]:
        """The notices of what is odd about these outcomes."""
        return []


class ClassReader(SettledReader):
    def read(self, frame: Frame, name: str, kind: Kind | None) -> Cells:
        """The labels. A file's `3.1` and `3.10` stay two of them."""
        cells = frame.read(name, kind)
        if kind is None and type(cells) is Numbers and not is_whole(cells):
            typed = frame.read(name, Kind.CATEGORY)
            if isinstance(typed, Categories) and _kept_as_text(typed):
                return replace(typed, codes=np.where(blanks(cells), BLANK, typed.codes))
        return cells

    def encode(self, frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
        classes = classes_of(cells)
        self.check_distinct(name, lambda: len(classes.values))
        labels = tuple(classes.values)
        target = Classes(name, Kind.CATEGORY, labels, classes.spellings, classes.notation)
        return Encoded(target, classes.codes.astype(np.int32))

    def check_distinct(self, name: str, count: Callable[[], int]) -> None:
        if (n_classes := count()) > limits.MAX_CLASSES:
            raise GaintreeError(
                f"The target {name!r} has {n_classes:,} classes, and the limit is "
                f"{limits.MAX_CLASSES:,}. Check that it is the right column; for numbers, use "
                "regression with cart or compact."
            )


class LevelReader(ClassReader):
    """Reads classes whose order `ordered` gives."""

    def __init__(self, levels: Sequence[Value]) -> None:
        self.levels = levels

    def read(self, frame: Frame, name: str, kind: Kind | None) -> Cells:
        cells = as_categories(frame.read(name, kind))
        return in_levels(name, cells, self.levels, frame.place) if present(cells) else cells

    def encode(self, frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
        """A level that no row has is not a class."""
        assert isinstance(cells, Categories)
        found = super().encode(frame, name, cells, counts)
        classes = found.column.categories
        order = [classes.index(level) for level in cells.values if level in classes]
        target = replace(found.column.keeping(order), ordinal=True)
        return Encoded(target, np.argsort(order).astype(np.int32)[found.values])


class MeanReader(SettledReader):
    takes_class_weight = False

    def to_store(self, frame: Frame, name: str, cells: Cells) -> Cells:
        """The cells as numbers, even where the batch holds them as text."""
        numbers = _encode_numbers(frame, name, cells, None)
        return replace(
            cells_of_kind(numbers.column.kind, numbers.values),
            notation=numbers.column.notation,
            strays=numbers.column.blanks,
        )

    def encode(self, frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
        numbers = _encode_numbers(frame, name, cells, counts)
        return Encoded(Means.of(numbers.column), numbers.values)

    def notices(
        self, frame: Frame, name: str, outcomes: Array, counts: Floats | None
    ) -> list[Notice]:
        return _outlier_notice(frame, name, outcomes, counts)


READERS: dict[str, TargetReader] = {Classes.task: ClassReader(), Means.task: MeanReader()}


def chosen_reader(options: TableOptions, roles: Roles, needs: decisions.Needs) -> TargetReader:
    """The reader for the kind of target that the options and the algorithm ask for."""
    task, name = options.task, roles.target.name
    if task is not None and task not in list(READERS):
        raise GaintreeError(f"There is no task {task!r}. {suggestion(task, READERS)}")
    named_as_classes = roles.kinds.get(name) is Kind.CATEGORY
    if not needs.only_classifies and not named_as_classes:
        return READERS[task] if task else TargetReader()
    if task in (None, Classes.task):
        return LevelReader(roles.levels[name]) if name in roles.levels else ClassReader()
    if needs.only_classifies:
        raise GaintreeError(f"{needs.name} only classifies. For regression, use cart or compact.")
    option = "ordered" if name in roles.levels else "categorical"
    raise GaintreeError(f"The target {name!r} is named in `{option}`, but the task is regression.")


def typed_labels(labels: Any) -> Categories:
    """A sequence of labels as sorted classes and a code for each, which is -1 for a blank."""
    return classes_of(column_frame(labels, "labels", "The labels").read("labels"))


def _kept_as_text(typed: Categories) -> bool:
    """Whether two texts spell one fraction, as `3.1` and `3.10` do. `4` and `4.0` do not count."""
    texts = [value.replace(",", ".") for value in typed.values if isinstance(value, str)]
    fractions = [number for number in map(reading, texts) if number and number % 1 > 0]
    return len(set(fractions)) < len(fractions) and any(map(is_plain, texts))


def classes_of(cells: Cells) -> Categories:
    """The labels as sorted classes. Floats stay floats, as they do not in other categories."""
    classes = sorted_categories(as_categories(cells))
    if type(cells) is Numbers and cells.values.dtype.kind == "f":
        return replace(classes, values=tuple(map(float, classes.values)))
    return classes


def _looks_continuous(cells: Cells | None, counts: Floats | None) -> bool:
    """Whether a target is taken for amounts, and not classes, when no task is given."""
    if not isinstance(cells, Numbers):
        return False
    if cells.declared:
        return True
    rows = len(cells.values) if counts is None else counts.sum()
    whole = is_whole(cells)
    distinct = count_distinct(cells, decisions.MANY_LABELS) if whole else 0
    return decisions.holds_amounts(whole, distinct, rows)


def _encode_numbers(frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
    """The target as finite numbers. Text that spells none is an error."""
    if isinstance(cells, Dates):
        raise GaintreeError(
            f"Regression needs numbers, but the target {name!r} holds dates. "
            "Convert them, for example to days since a start."
        )
    if isinstance(cells, Categories):
        numbers = coerce_numbers(name, cells, frame.place)
        if (stray := blanks(numbers)).any():
            row = first_row(stray)
            raise GaintreeError(
                f"Regression needs numbers, but in the target {name!r}, {frame.place(row)} has "
                f"{cells.values[cells.codes[row]]!r}. Correct it, or name the target in `numeric` "
                "to leave such rows out.",
                cures=[Cure("Leave such rows out", {"numeric": [name]})],
            )
        cells = numbers
    encoded = encode(name, cells, counts)
    if max(-encoded.values.min(), encoded.values.max()) > LARGEST_TARGET:
        row = first_row(abs(encoded.values) > LARGEST_TARGET)
        raise GaintreeError(
            f"In the target {name!r}, {frame.place(row)} has {encoded.values[row]}, but regression "
            f"needs finite numbers no larger than {LARGEST_TARGET}. Correct or remove that row."
        )
    return encoded


def _outlier_notice(frame: Frame, name: str, values: Floats, counts: Floats | None) -> list[Notice]:
    """A notice that names the farthest row, if it is wildly far from the others."""
    rows = len(values) if counts is None else counts.sum()
    if rows < FEWEST_FOR_OUTLIER:
        return []
    end = math.ceil(rows * OUTER_SHARE)
    places = [end, int(rows) - 1 - end]
    if counts is None:
        low, high = np.partition(values, places)[places]
    else:
        order = np.argsort(values)
        low, high = values[order[np.searchsorted(counts[order].cumsum(), places, "right")]]
    least, greatest = int(values.argmin()), int(values.argmax())
    row = greatest if values[greatest] - high >= low - values[least] else least
    if high == low or max(values[row] - high, low - values[row]) <= WILD * (high - low):
        return []
    text = (
        f"In the target {name!r}, {frame.place(row)} has {values[row]:g}, though nearly all rows "
        f"are from {low:g} to {high:g}. If it is a mistake, correct it. If it is a code, "
        "name it in `blanks`."
    )
    return [Notice(text, quotes=name)]
