"""The labels that people see for columns and values, and how a schema gets them.

They are put on a schema once it is typed, so that they cannot change what is learned.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self, TypeVar

from gaintree.cells.blanks import blank_values
from gaintree.cells.frame import Frame
from gaintree.cells.matcher import Matcher, parse_scalar
from gaintree.cells.numerals import other_mark
from gaintree.cells.spellings import folded
from gaintree.cells.values import Plain, as_float, category_of
from gaintree.errors import GaintreeError, first_few, suggestion
from gaintree.options import TableOptions
from gaintree.table.codebook_entries import Entry, dict_entries, is_dict_of_columns, table_entries
from gaintree.tree.column import AnyColumn, Column, Kind, Value
from gaintree.tree.formatting import format_value
from gaintree.tree.privacy import RARE_VALUES
from gaintree.tree.schema import Schema
from gaintree.tree.shown import label_of
from gaintree.tree.target import Target

Key = TypeVar("Key", bound=Value)
LabelsByKey = Mapping[str | tuple[str, Value], str]


@dataclass(frozen=True)
class Codebook:
    """The option `labels`, over any labels that a file or a model brings."""

    given: Sequence[Entry] = ()
    brought: Sequence[Entry] = ()  # of two for one thing, the later counts
    is_table: bool = False  # and so may be for a whole survey, of which the data is a part
    checks_values: bool = True  # whether a value that no row has may be a typo
    is_off: bool = False  # `labels=False`
    other_names: Sequence[str] = ()  # columns that a schema may lack, such as the weights

    @classmethod
    def of(cls, labels: Any) -> Self:
        """Reads the option: a dict, a table or its path, False for no labels at all, or None."""
        if isinstance(labels, cls):
            return labels
        if labels is None or labels is False:
            return cls(is_off=labels is False)
        if isinstance(labels, Mapping) and not is_dict_of_columns(labels):
            return cls(dict_entries(labels))
        return cls(table_entries(labels), is_table=True)

    @classmethod
    def for_frame(cls, options: TableOptions, frame: Frame) -> Self:
        """The option `labels`, over those that a training table's file brings."""
        codebook = cls.of(options.labels).over(frame.hints.labels)
        return replace(codebook, other_names=frame.names)

    def over(self, labels: LabelsByKey) -> Self:
        """The codebook with these labels for whatever it does not label itself."""
        if self.is_off:
            return self
        return replace(self, brought=[*dict_entries(labels), *self.brought])

    def as_in(self, typed: Schema) -> Self:
        """The codebook with only those of the user's labels that a typed table has kept."""
        removed = [entry for entry in self.given if not entry.label]
        return type(self)(brought=[*self.brought, *dict_entries(labels_of(typed)), *removed])

    def column_labels(self, names: Sequence[str]) -> dict[str, str]:
        """The label of each of these columns that has one, whether or not it is learned from."""
        return {
            name: entry.label
            for entries in (self.brought, self.given)
            for name, own in _by_column(entries, names).items()
            for entry in own
            if entry.value is None
        }

    def labelled(self, schema: Schema) -> Schema:
        """The schema with these labels in place of its own."""
        if not (self.given or self.brought or labels_of(schema)):
            return schema
        columns = _by_name(schema)
        names = list(dict.fromkeys([*schema.inputs, *columns, *self.other_names]))
        given, brought = _by_column(self.given, names), _by_column(self.brought, names)
        self._check_columns(given, names)
        labels, value_labels = {}, {}
        for name, column in columns.items():
            own = self._checked(column, given.get(name, []))
            found = dict(_matched(column, brought.get(name, []))) | own
            labels[name] = found.pop(None, "")
            value_labels[name] = _value_labels(column, found)
        shown = _distinct(labels)

        def with_labels(column: AnyColumn, has_values: bool = True) -> AnyColumn:
            if derivation := column.derivation:
                inputs = tuple(with_labels(each, has_values=False) for each in derivation.inputs)
                column = replace(column, derivation=replace(derivation, inputs=inputs))
            values = value_labels[column.name] if has_values else {}
            return replace(column, label=shown.get(column.name), value_labels=values)

        def as_part_of_target(column: AnyColumn) -> AnyColumn:
            return with_labels(column, has_values=not column.numeric)  # as only means are shown

        parts = {name: as_part_of_target(each) for name, each in _parts(schema.target).items()}
        target = replace(as_part_of_target(schema.target), **parts)  # type: ignore[arg-type]
        return replace(schema, columns=tuple(map(with_labels, schema.columns)), target=target)

    def _check_columns(self, given: Mapping[str, Sequence[Entry]], names: Sequence[str]) -> None:
        unknown = [name for name in given if name not in names]
        if unknown and not self.is_table:
            raise GaintreeError(
                f"`labels` names {unknown[0]!r}, which is not a column. "
                f"{suggestion(unknown[0], names)}"
            )
        if self.is_table and len(unknown) == len(given):
            raise GaintreeError(
                f"The codebook in `labels` is for other columns ({first_few(unknown)}) than the "
                f"table has ({first_few(names)}). Check that it is the right file."
            )

    def _checked(self, column: Column, entries: Sequence[Entry]) -> dict[Value | None, str]:
        """The user's labels for a column and its values, unless they clash or hold a typo."""
        found: dict[Value | None, str] = {}
        for value, label in _matched(column, entries):
            if found.setdefault(value, label) != label:
                what = "" if value is None else f"the value {value!r} of "
                raise GaintreeError(
                    f"`labels` calls {what}column {column.name!r} both {found[value]!r} and "
                    f"{label!r}. Keep one."
                )
        if self.checks_values and not self.is_table:
            _check_values(column, entries, found)
        return found


def relabelled(schema: Schema, labels: Any, other_names: Sequence[str] = ()) -> Schema:
    """A model's schema with the option `labels` over its own."""
    codebook = Codebook.of(labels).over(labels_of(schema))
    return replace(codebook, other_names=other_names).labelled(schema)


def labels_of(schema: Schema) -> LabelsByKey:
    """A schema's labels, as the option has them."""
    labels: dict[str | tuple[str, Value], str] = {}
    for name, column in _by_name(schema).items():
        labels |= {name: column.label} if column.label else {}
        labels |= {(name, value): label for value, label in column.value_labels.items()}
    target = schema.target
    if target.listed and labels.get((target.name, schema.classes[0])) == _either(target):
        del labels[target.name, schema.classes[0]]  # so that it follows any new labels
    return labels


def _parts(target: Target) -> dict[str, Column]:
    """By field, the columns that a target holds, such as its span."""
    values = {each.name: getattr(target, each.name) for each in fields(target)}
    return {name: value for name, value in values.items() if isinstance(value, Column)}


def _by_name(schema: Schema) -> dict[str, Column]:
    """Every column of a schema. Of two records of one, that which describes its values."""
    columns = [*schema.columns, schema.target, *_parts(schema.target).values()]
    inputs = [each for column in columns for each in column.inputs]
    return {column.name: column for column in [*inputs, *columns]}


def _by_column(entries: Iterable[Entry], names: Sequence[str]) -> dict[str, list[Entry]]:
    """The entries by the table's name for their column, which may differ in letter case."""
    exact, by_folded = set(names), {folded(name): name for name in names}
    entries = list(entries)
    named = {entry.column for entry in entries}
    grouped: dict[str, list[Entry]] = {}
    for entry in entries:
        name = entry.column
        if name not in exact and by_folded.get(folded(name), name) not in named:
            name = by_folded[folded(name)]
        grouped.setdefault(name, []).append(entry)
    return grouped


def _matched(column: Column, entries: Sequence[Entry]) -> Iterator[tuple[Value | None, str]]:
    """The label of each entry that is for one of the column's values, or for the column (None)."""
    if not entries:
        return
    find = _finder(column)
    for _, value, label in entries:
        if value is None:
            yield None, label
        elif (found := find(value)) is not None:
            yield found, label


def _finder(column: Column) -> Callable[[Plain], Value | None]:
    """A function from a value as a codebook has it to the column's own, if it may have that."""
    if column.numeric:
        return lambda value: _number_in(column, value)
    listed = _listed(column)
    values = [*column.categories, *listed]
    matcher = Matcher(values, {}) if listed else Matcher.of(column)
    return lambda value: values[code] if (code := matcher.code(value)) >= 0 else None


def _number_in(column: Column, value: Plain) -> Value | None:
    """The number that a value stands for, if it is within a number column's range and no blank."""
    number = _number(column, value)
    if number is None or number in blank_values(column.blanks):
        return None
    profile = column.profile
    if profile is None or profile.first is None or profile.last is None:
        return category_of(number)
    return category_of(number) if profile.first <= number <= profile.last else None


def _number(column: Column, value: Plain) -> float | None:
    if isinstance(value, str):
        mark = column.notation.decimal or "."
        parsed = (parse_scalar(value, each) for each in (mark, other_mark(mark)))
        value = next((each for each in parsed if each is not None), None)
    is_number = column.kind is Kind.NUMBER and isinstance(value, int | float)
    return as_float(value) if is_number else None  # type: ignore[arg-type]


def _check_values(
    column: Column, entries: Sequence[Entry], found: Mapping[Value | None, str]
) -> None:
    """Refuses a dict's value that the column lacks, where it may have been meant for another.

    A level that no row happens to have is fine, once every value that does occur has its label.
    """
    values = [each.value for each in entries if each.value is not None]
    if not values:
        return
    find, blanks = _finder(column), blank_values(column.blanks)
    lacking = [value for value in values if find(value) is None and value not in blanks]
    if column.numeric:
        any_found = any(value is not None for value in found)
        lacking = [value for value in lacking if not any_found or _number(column, value) is None]
        profile = column.profile
        cure = f"It holds {column.kind}s."
        if column.kind is Kind.NUMBER and profile and profile.first is not None:
            cure = f"Its numbers run from {profile.first:g} to {profile.last:g}."
    else:
        unlabelled = [str(each) for each in column.categories if each not in found]
        is_pooled = RARE_VALUES in column.categories or _listed(column)
        if is_pooled or not unlabelled:
            return
        cure = suggestion(lacking[0], unlabelled) if lacking else ""
    if lacking:
        raise GaintreeError(
            f"`labels` names the value {lacking[0]!r}, which column {column.name!r} does not "
            f"have. {cure}"
        )


def _value_labels(column: Column, found: Mapping[Any, str]) -> dict[Value, str]:
    """The labels of a column's values in their order, no two of which read alike."""
    if not any(found.values()):
        return {}
    if column.numeric:
        return _distinct(dict(sorted(found.items())))
    listed = _listed(column)
    labels = _distinct({value: found.get(value, "") for value in (*column.categories, *listed)})
    if any(value in labels for value in listed):
        labels.setdefault(column.categories[0], _either(replace(column, value_labels=labels)))
    return labels


def _listed(column: Column) -> tuple[Value, ...]:
    """The values that a list for `positive` made into a target's first class."""
    return column.listed if isinstance(column, Target) else ()


def _either(target: Column) -> str:
    """What to call the class of those values: `Agree or Strongly agree`."""
    return " or ".join(str(label_of(target, value)) for value in _listed(target))


def _distinct(labels: Mapping[Key, str]) -> dict[Key, str]:
    """The labels that are not empty. One that would read as another does ends in its own key."""
    own = {key: format_value(key) for key in labels}
    shown = {key: label or own[key] for key, label in labels.items()}
    for _ in range(2):  # since a third label may be just what one of a pair has become
        counts = Counter(shown.values())
        alike = [key for key, text in shown.items() if counts[text] > 1 and text != own[key]]
        shown |= {key: f"{shown[key]} ({own[key]})" for key in alike}
    return {key: text for key, text in shown.items() if labels[key]}
