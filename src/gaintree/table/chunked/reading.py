"""The one read of a large table: each batch becomes a chunk of the cells that count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from gaintree.cells.conversion import blanks, present, recoded, take
from gaintree.cells.frame import BLANK, Categories, Cells, Frame, Numbers
from gaintree.cells.matcher import Matcher
from gaintree.cells.reader import cells_of_kind
from gaintree.cells.values import plain
from gaintree.errors import GaintreeError
from gaintree.limits import MAX_CLASSES
from gaintree.options import TableOptions
from gaintree.read.subset import Subset
from gaintree.support.arrays import Flags
from gaintree.table.chunked.store import COUNTS, READING, TARGET, WEIGHTS, Chunk, Field
from gaintree.table.decisions import Needs
from gaintree.table.levels import in_levels
from gaintree.table.roles import Role, is_name
from gaintree.table.target import classes_of, encode_target, read_labels
from gaintree.table.training import roles_and_task
from gaintree.table.weights import read_weights, weights_of_classes
from gaintree.tree.schema import Kind, Value


@dataclass
class Reading:
    """What came to light while reading, besides the cells."""

    rows: int = 0
    labelled: int = 0
    kept: int = 0
    notices: dict[Field, list[str]] = field(default_factory=dict)
    wordy: dict[Field, str] = field(default_factory=dict)  # the error, if no batch has a number
    # For `class_weight`, which may name a class whose rows are all left out.
    classes: set[Value] = field(default_factory=set)
    spellings: dict[str, Value] = field(default_factory=dict)

    def add(self, other: Self) -> None:
        self.rows += other.rows
        self.labelled += other.labelled
        self.kept += other.kept
        for column, notices in other.notices.items():
            # Each batch names its own first stray word, in sorted order.
            self.notices[column] = min(self.notices.get(column, notices), notices)
        self.wordy = other.wordy | self.wordy
        self.classes |= other.classes
        self.spellings |= other.spellings


@dataclass(frozen=True)
class Reader:
    names: dict[Field, str]  # of the features by position, the target, and any counts and weights
    inputs: tuple[str, ...]
    kinds: dict[str, Kind]
    task: str | None
    class_weight: str | Mapping[Any, float] | None
    levels: Mapping[str, Sequence[Value]]
    first: str  # the name of the table's first column

    @classmethod
    def of(cls, header: Frame, options: TableOptions, needs: Needs) -> Self:
        for option in (TARGET, COUNTS, WEIGHTS):
            if not is_name(getattr(options, option)):
                raise GaintreeError(
                    f"This table is too large to hold in memory, so `{option}` must be the name "
                    "of one of its columns. Add the values to the table as a column."
                )
        roles, task = roles_and_task(header, options, needs)
        parts = {TARGET: roles.target, COUNTS: roles.counts, WEIGHTS: roles.weights}
        names: dict[Field, str] = dict(enumerate(roles.features))
        names.update((part, role.name) for part, role in parts.items() if role)
        return cls(
            names,
            roles.inputs,
            roles.kinds,
            task,
            options.class_weight,
            roles.levels,
            header.names[0],
        )

    @property
    def features(self) -> list[int]:
        return [each for each in self.names if isinstance(each, int)]

    @property
    def fields(self) -> list[Field]:
        return [*self.features, TARGET, COUNTS, WEIGHTS, READING]

    def chunk(self, frame: Frame) -> Chunk:
        """Rows that count for nothing are left out, as `training_table` leaves them out."""
        reading = Reading(frame.n_rows)
        labels = self._cells(frame, TARGET, reading)
        labelled = ~blanks(labels)
        kept = labelled & self._in_weighted_class(labels, reading)
        amounts = {
            part: read_weights(Role(frame, self.names[part]), part, labelled)
            for part in (COUNTS, WEIGHTS)
            if part in self.names
        }
        for amount in amounts.values():
            kept &= np.greater(amount, 0)  # type: ignore[arg-type]
        rows = slice(None) if kept.all() else np.flatnonzero(kept)
        reading.labelled, reading.kept = int(labelled.sum()), int(kept.sum())

        labels = take(labels, rows)
        counted = frame if kept.all() else Subset(frame, np.flatnonzero(kept))
        if self.task == "regression" and reading.kept:
            numbers = encode_target(counted, self.names[TARGET], labels, self.task, None)
            labels = replace(
                cells_of_kind(numbers.column.kind, numbers.values),
                notation=numbers.column.notation,
                strays=list(numbers.column.spellings),
            )
        chunk: Chunk = {TARGET: _shrunk(labels), COUNTS: None, WEIGHTS: None, READING: reading}
        chunk.update((part, np.asarray(amount)[rows]) for part, amount in amounts.items())
        for column in self.features:
            name, cells = self.names[column], take(self._cells(frame, column, reading), rows)
            if name in self.levels:
                cells = in_levels(name, cells, self.levels[name], counted.place)
            chunk[column] = _shrunk(cells)
        return chunk

    def weights_named_among(self, classes: Categories) -> dict[Any, float]:
        """`class_weight` for those of its classes that are here."""
        assert isinstance(self.class_weight, Mapping)
        matcher = Matcher(classes.values, classes.spellings)
        return {
            label: weight
            for label, weight in self.class_weight.items()
            if matcher.code(plain(label)) >= 0
        }

    def _cells(self, frame: Frame, column: Field, reading: Reading) -> Cells:
        name = self.names[column]
        kind, earlier = self.kinds.get(name), len(frame.notices)
        try:
            task = self.task if column == TARGET else None
            cells = read_labels(frame, name, kind, task)
        except GaintreeError as error:
            if kind is not Kind.NUMBER or not isinstance(words := frame.read(name), Categories):
                raise
            # This batch has only stray words, but another may have numbers.
            reading.wordy[column] = str(error)
            strays = [str(words.values[code]) for code in present(words)]
            cells = Numbers(np.full(frame.n_rows, np.nan), strays=strays)
        if notices := frame.notices[earlier:]:
            reading.notices[column] = notices
        return cells

    def _in_weighted_class(self, labels: Cells, reading: Reading) -> Flags | bool:
        if not isinstance(self.class_weight, Mapping):
            return True
        classes = classes_of(labels)
        if len(classes.values) <= MAX_CLASSES:
            reading.classes, reading.spellings = set(classes.values), spelled_values(classes)
        named = self.weights_named_among(classes)
        return np.append(weights_of_classes(named, classes) > 0, False)[classes.codes]


def spelled_values(cells: Categories) -> dict[str, Value]:
    return {text: cells.values[code] for text, code in cells.spellings.items()}


def _shrunk(cells: Cells) -> Cells:
    """In as little room as keeps every value. A batch may list a whole file's categories."""
    if isinstance(cells, Categories):
        used = range(len(cells.values)) if cells.ordered else present(cells)
        new = np.full(len(cells.values), BLANK)
        new[used] = np.arange(len(used))
        return replace(
            cells,
            codes=recoded(cells.codes, new),
            values=[cells.values[code] for code in used],
            spellings={text: int(new[at]) for text, at in cells.spellings.items() if new[at] >= 0},
        )
    if isinstance(cells, Numbers) and cells.values.dtype.kind == "i":
        largest = max(int(cells.values.max(initial=0)), -int(cells.values.min(initial=0)))
        if largest < 2**31:
            return replace(cells, values=cells.values.astype(np.min_scalar_type(-largest - 1)))
    return cells
