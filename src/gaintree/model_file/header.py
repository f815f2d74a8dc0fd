"""Converts a model's records to and from the file's header, with the checks across fields."""

import math
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from msgspec.structs import asdict

from gaintree.cells.derived import kind_of
from gaintree.cells.frame import BLANK
from gaintree.cells.numerals import INTEGER_LIMIT
from gaintree.errors import DamagedModel, GaintreeError, Notice, require
from gaintree.model_file.layout import (
    Header,
    SavedColumn,
    SavedCosts,
    SavedDecision,
    SavedInfinity,
    SavedNotice,
    SavedOrigin,
    SavedProfile,
    SavedReading,
    SavedValue,
    own_fields,
)
from gaintree.options import KEPT, OPTIONS, OptionSpec, without_defaults
from gaintree.tree.column import Column, Derivation, Kind, Notation, Profile, Value, inputs_of
from gaintree.tree.decision import Costs, Decision
from gaintree.tree.estimates import Estimation
from gaintree.tree.formula import formula_text, names_in
from gaintree.tree.formula_parser import parse_formula
from gaintree.tree.origin import Origin
from gaintree.tree.schema import Schema
from gaintree.tree.target import Target


def saved_column(column: Column) -> SavedColumn:
    spellings = {**column.spellings, **dict.fromkeys(column.blanks, BLANK)}
    return SavedColumn(
        column.name,
        column.kind,
        list(map(_saved_value, column.categories)),
        column.ordinal,
        {text: int(code) for text, code in sorted(spellings.items())},
        **vars(column.notation),
        profile=SavedProfile(**vars(column.profile)) if column.profile else None,
        formula=formula_text(column.derivation.formula) if column.derivation else None,
        inputs=list(map(saved_column, column.inputs)) if column.derivation else [],
        label=column.label,
        value_labels=[(_saved_value(value), text) for value, text in column.value_labels.items()],
    )


def saved_target(target: Target) -> dict[str, Any]:
    """The header's fields that describe the target."""
    saved = {
        "predicts": target.kind_name,
        "target": saved_column(target),
        "listed": list(map(_saved_value, target.listed)),
        "span": target.span and saved_column(target.span),
    }
    if own := {name: getattr(target, name) for name in own_fields(type(target))}:
        saved[target.kind_name] = {
            name: saved_column(value) if isinstance(value, Column) else value
            for name, value in own.items()
        }
    return saved


def _read_target(header: Header, kind: type[Target]) -> Target:
    own = asdict(getattr(header, kind.kind_name)) if own_fields(kind) else {}
    target = kind.of(
        _read_column(header.target),
        listed=tuple(map(_read_value, header.listed)),
        span=header.span and _read_column(header.span),
        **{name: _read_column(x) if isinstance(x, SavedColumn) else x for name, x in own.items()},
    )
    require(target.kind is not Kind.DATE, "its target is a date")
    require(
        not target.listed or len(target.categories) == 2,
        "it lists labels, but does not have two classes",
    )
    target.check_loaded()
    return target


def read_schema(header: Header, kind: type[Target]) -> Schema:
    target = _read_target(header, kind)
    names, inputs = {column.name for column in header.columns}, set(header.inputs)
    require(len(names) == len(header.columns), "two of its columns have one name")
    require(len(inputs) == len(header.inputs), "two of its inputs have one name")
    columns = tuple(map(_read_column, header.columns))
    read = inputs_of(columns)
    require(read.keys() <= inputs, "a column is not among its inputs")
    require(
        all(each.kind is read[each.name].kind for column in columns for each in column.inputs),
        "it reads one input as two kinds of column",
    )
    require(
        not any(column.derivation and column.name in inputs for column in columns),
        "a column with a formula has the name of an input",
    )
    return Schema(columns, target, tuple(header.inputs))


def _read_column(saved: SavedColumn) -> Column:
    place, numeric = f"column {saved.name[:40]!r}", saved.kind is not Kind.CATEGORY
    categories = tuple(map(_read_value, saved.categories))
    require(not (numeric and (categories or saved.ordinal)), f"{place} cannot have categories")
    # As text, since a set takes quadratic time on numbers that were chosen to collide.
    require(len(set(map(repr, categories))) == len(categories), f"{place} has a category twice")
    codes = range(BLANK, len(categories))
    require(
        all(code in codes for code in saved.spellings.values()),
        f"a spelling in {place} does not point to a category",
    )
    labels = {_read_value(value): text for value, text in saved.value_labels}
    require(
        not numeric or all(saved.kind is Kind.NUMBER and _is_number(value) for value in labels),
        f"{place} has a label for a value of another kind",
    )
    return Column(
        saved.name,
        saved.kind,
        categories,
        {text: code for text, code in saved.spellings.items() if code != BLANK},
        Notation(**_fields(Notation, saved)),
        saved.ordinal,
        Profile(**asdict(saved.profile)) if saved.profile else None,
        _read_derivation(saved, place),
        tuple(text for text, code in saved.spellings.items() if code == BLANK),
        saved.label,
        labels,
    )


def _is_number(value: Value) -> bool:
    return type(value) is float or (type(value) is int and abs(value) < INTEGER_LIMIT)


def _read_derivation(saved: SavedColumn, place: str) -> Derivation | None:
    if saved.formula is None:
        require(not saved.inputs, f"{place} has inputs, but no formula")
        return None
    require(
        not any(each.formula or each.inputs or each.kind is Kind.CATEGORY for each in saved.inputs),
        f"an input of {place} is not a plain column of numbers, dates or durations",
    )
    kinds = {each.name: each.kind for each in saved.inputs}
    try:
        formula = parse_formula(saved.name, saved.formula)
        is_complete = list(names_in(formula)) == [each.name for each in saved.inputs]
        kind = kind_of(saved.name, formula, kinds) if is_complete else None
    except GaintreeError as error:
        raise DamagedModel(f"the formula of {place} is not valid. {error}") from None
    require(is_complete, f"the inputs of {place} are not those that its formula reads")
    expected = Kind.NUMBER if saved.kind is Kind.CATEGORY else saved.kind
    require(kind is expected, f"the formula of {place} gives another kind of value")
    return Derivation(formula, tuple(map(_read_column, saved.inputs)))


def _saved_value(value: Value) -> SavedValue:
    if isinstance(value, float) and math.isinf(value):
        return SavedInfinity("inf" if value > 0 else "-inf")
    return value


def _read_value(saved: SavedValue) -> Value:
    return float(saved.number) if isinstance(saved, SavedInfinity) else saved


def saved_notice(notice: str) -> str | SavedNotice:
    if isinstance(notice, Notice):
        return SavedNotice(str(notice), notice.quotes, notice.warns)
    return notice


def read_notice(saved: str | SavedNotice) -> str:
    return saved if isinstance(saved, str) else Notice(**asdict(saved))


def saved_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options for JSON. Class weights become pairs, since a class need not be text."""
    weights = options.get("class_weight")
    return {**options, "class_weight": [*weights.items()]} if type(weights) is dict else {**options}


def read_options(saved: dict[str, Any]) -> dict[str, Any]:
    """The options of a file. What `learn` checks of their values is checked when they are used."""
    require(saved.keys() <= set(KEPT), "it has an option that is unknown")
    for name, value in saved.items():
        require(_has_saved_type(OPTIONS[name], value), f"its option `{name}` is of the wrong type")
    if not isinstance(pairs := saved.get("class_weight"), list):
        return saved
    require(
        all(type(each) is list and len(each) == 2 and isinstance(each[0], Value) for each in pairs),
        "its class weights are not pairs of a class and a weight",
    )
    return saved | {"class_weight": dict(pairs)}


def _has_saved_type(spec: OptionSpec, value: Any) -> bool:
    """Whether an option that is kept as a column's name, or as a dict of texts, is one."""
    if spec.type == Mapping[str, str] | None:
        return isinstance(value, dict) and all(isinstance(each, str) for each in value.values())
    return isinstance(value, str) or not spec.holds_rows


def saved_origin(origin: Origin) -> SavedOrigin:
    reading = SavedReading(**origin.reading) if origin.reading else None
    return SavedOrigin(
        list(origin.columns), origin.fingerprint, origin.share, origin.held_out, reading
    )


def read_origin(saved: SavedOrigin) -> Origin:
    require(saved.share >= 0.05 or not saved.share, "its share of held-out rows is too small")
    require(
        bool(saved.share) == bool(saved.held_out), "it has only half of its held-out rows' record"
    )
    reading = without_defaults(asdict(saved.reading)) if saved.reading else {}
    return Origin(tuple(saved.columns), saved.fingerprint, saved.share, saved.held_out, reading)


def saved_decision(decision: Decision) -> SavedDecision:
    costs = None
    if given := decision.costs:
        pairs = [(*pair, cost) for pair, cost in sorted(given.pairs.items())]
        costs = SavedCosts(sorted(given.missing.items()), pairs)
    return SavedDecision(
        decision.positive, costs, decision.cutoff, decision.explicit, decision.min_recall
    )


def read_decision(saved: SavedDecision, schema: Schema) -> Decision:
    costs = None
    if given := saved.costs:
        costs = Costs(dict(given.missing), {(actual, to): cost for actual, to, cost in given.pairs})
    codes = [] if saved.positive is None else [saved.positive]
    codes += [*costs.missing, *map(max, costs.pairs)] if costs else []
    require(max(codes, default=-1) < len(schema.classes), "its decision names no class")
    require(
        saved.cutoff is None or (len(schema.classes) == 2 and codes and not costs),
        "its cut-off is not for the positive one of two classes",
    )
    require(saved.min_recall is None or saved.cutoff is not None, "its recall has no cut-off")
    require(not costs or schema.classes, "it has costs, but no classes")
    return Decision(saved.positive, costs, saved.cutoff, saved.explicit, saved.min_recall)


def read_estimation(header: Header, schema: Schema) -> Estimation:
    monotone = [column for column, _ in header.estimation.monotone]
    require(max(monotone, default=-1) < len(schema.columns), "a monotone column is out of range")
    require(not monotone or len(schema.classes) <= 2, "it is monotone, but has no one rate")
    return Estimation(**_fields(Estimation, header.estimation))


def _fields(record: type, saved: object) -> dict[str, Any]:
    return {each.name: getattr(saved, each.name) for each in fields(record)}
