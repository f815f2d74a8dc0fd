"""The formulas of `derive`: checked against a table's columns, and then put into its schema."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from gaintree.cells.derived import kind_of, measures_elapsed_time
from gaintree.cells.frame import Frame
from gaintree.cells.zones import in_utc
from gaintree.columns.roles import Roles
from gaintree.errors import GaintreeError, Notice, suggestion
from gaintree.read.derived import DerivedFrame
from gaintree.tree.column import AnyColumn, Column, Derivation, Kind
from gaintree.tree.formatting import format_list
from gaintree.tree.formula import Formula, depth_of_parts, names_in
from gaintree.tree.formula_parser import parse_formula


def formulas_of(derive: Any, frame: Frame) -> dict[str, Formula]:
    """Each new column's formula, in the frame's own columns. One may name those before it."""
    formulas: dict[str, Formula] = {}

    def meaning(name: str) -> Formula:
        if name in formulas:
            return formulas[name]
        if (found := frame.find(name)) is not None:
            return found
        if name in derive:
            raise LookupError("A formula may name only the formulas that come before it.")
        raise LookupError(suggestion(name, [*frame.names, *formulas]))

    for name, text in _entries(derive):
        if frame.find(name) is not None:
            raise GaintreeError(
                f"`derive` makes a column {name!r}, and the table has one already. "
                "Give the new one another name."
            )
        formulas[name] = parse_formula(name, text, meaning)
    return formulas


def with_formula(frame: Frame, name: str, derive: Mapping[str, str]) -> Frame:
    """New rows with the column that training derived under this name, if they have its inputs."""
    formulas: dict[str, Formula] = {}
    for each, text in _entries(derive) if name in derive else ():
        formulas[each] = parse_formula(
            each, text, lambda read: formulas.get(read) or frame.find(read) or read
        )
    if name not in formulas or not set(names_in(formulas[name])) <= set(frame.names):
        return frame
    return DerivedFrame(frame, {name: formulas[name]})


def _entries(derive: Any) -> Iterable[tuple[str, str]]:
    if derive is None:
        return ()
    if isinstance(derive, Mapping) and all(
        isinstance(name, str) and name.strip() and isinstance(text, str)
        for name, text in derive.items()
    ):
        return derive.items()
    raise GaintreeError(
        "`derive` is a dict of a new column's name to the text of its formula, such as "
        f"{{'ltv': 'amount / price'}}, not {derive!r}."
    )


def inputs_read(formulas: Mapping[str, Formula], names: Iterable[str]) -> set[str]:
    """The table's own columns that are read by the formulas of any of these columns."""
    return {each for name in names if name in formulas for each in names_in(formulas[name])}


def check_inputs(formulas: Mapping[str, Formula], roles: Roles) -> None:
    """Refuses a formula that reads the target, or a column that is to be categories."""
    for name, formula in formulas.items():
        for each in names_in(formula):
            if each == roles.target.name:
                raise GaintreeError(
                    f"The formula for {name!r} reads the target, {each!r}, which new rows will not "
                    "have. Take it out of the formula, or name another column as `target`."
                )
            if roles.kinds.get(each) is Kind.CATEGORY:
                option = "ordered" if each in roles.levels else "categorical"
                raise GaintreeError(
                    f"The formula for {name!r} reads {each!r}, which `{option}` makes a column of "
                    "categories. Take it out of one of them."
                )


def with_derivation(
    column: AnyColumn, formulas: Mapping[str, Formula], inputs: Mapping[str, Column]
) -> AnyColumn:
    """The column with its formula and that formula's input columns, if it has one."""
    if (formula := formulas.get(column.name)) is None:
        return column
    read = tuple(inputs[name] for name in names_in(formula))
    kind = kind_of(column.name, formula, {each.name: each.kind for each in read})
    if kind is not Kind.NUMBER and not column.numeric:
        raise GaintreeError(
            f"The formula for {column.name!r} gives a {kind}, which cannot be made categories. "
            "Keep it out of `categorical` and `ordered`, and do not classify it."
        )
    if measures_elapsed_time(formula, kind):
        read = tuple(map(in_utc, read))
    kind = kind if column.numeric else column.kind  # which a column of blanks did not show
    return replace(column, kind=kind, derivation=Derivation(formula, read))


def zone_notices(columns: Iterable[Column]) -> Iterator[Notice]:
    """A notice for each formula that takes a part of a date that has a zone."""
    for column in columns:
        zoned = [each.name for each in column.inputs if each.notation.in_utc]
        if zoned and column.derivation and depth_of_parts(column.derivation.formula):
            yield Notice(
                f"{column.name!r} goes by UTC, as the dates in {zoned[0]!r} do. "
                "For a local clock, convert them to its zone first."
            )


def span_notice(span: Column | None) -> list[Notice]:
    """A notice that the columns from which an exposure or a time is worked out are not split on."""
    if not (span and span.derivation):
        return []
    names = format_list([repr(each.name) for each in span.inputs])
    text = (
        f"The tree does not split on {names}, from which {span.name!r} is worked out. To use one "
        "that is known beforehand, give it another name with `derive`."
    )
    return [Notice(text)]


def leak_notice(target: Column, columns: Iterable[Column]) -> list[Notice]:
    """A notice if the tree may split on the very columns from which its target is worked out."""
    if not target.derivation:
        return []
    read = {each.name for column in columns for each in column.inputs}
    if not (shared := [repr(each.name) for each in target.inputs if each.name in read]):
        return []
    text = (
        f"The target {target.name!r} is worked out from {format_list(shared)}, on which the tree "
        "may split. Name in `ignore` any column that is not known when a prediction is needed."
    )
    return [Notice(text)]
