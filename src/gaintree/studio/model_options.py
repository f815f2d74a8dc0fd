"""A model's roles and options, as a table's set-up holds them."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from gaintree.model import Model
from gaintree.options import FILE_OPTIONS, is_a, without_defaults
from gaintree.table.codebook import labels_of

OF_THE_TABLE = (*FILE_OPTIONS, "test", "validation", "threads", "labels")


def options_of(model: Model) -> dict[str, Any]:
    """The options under which a new tree would be learned as the model's was."""
    schema, target = model.schema, model.schema.target
    levels = {
        column.name: list(column.categories)
        for column in (*schema.columns, target)
        if column.ordinal and not column.derivation
    }
    options = {**model.options, **_decision_options(model), **target.learning_options}
    options |= {"target": target.name, "algorithm": model.algorithm}
    options |= {"ordered": levels, "labels": labels_of(schema) or None}
    if target.span and target.span_option:
        options[target.span_option] = target.span.name
    return without_defaults(options | dict(model.origin.reading if model.origin else {}))


def beside_model(options: Mapping[str, Any], model: Model) -> dict[str, Any]:
    """Those of a set-up's options that still hold once a model brings its own."""
    kept = {name: value for name, value in options.items() if name in OF_THE_TABLE}
    if is_a(kept.get("test"), Real):  # the model says which of the rows are held out
        del kept["test"]
    if isinstance(kept.get("labels"), Mapping):  # an earlier model's
        del kept["labels"]
    schema = model.schema
    known = {schema.target.name, *(schema.columns[at].name for at in model.tree.used_columns)}
    levels = {name: each for name, each in options.get("ordered", {}).items() if name not in known}
    return without_defaults(kept | {"ordered": levels})


def _decision_options(model: Model) -> dict[str, Any]:
    decision, classes = model.tree.decision, model.classes
    if not decision.explicit:
        return {}
    options: dict[str, Any] = {"positive": model.positive}
    if costs := decision.costs:
        by_class: dict[Any, Any] = {classes[code]: cost for code, cost in costs.missing.items()}
        for actual in {actual for actual, _ in costs.pairs}:
            answers = [code for code in range(len(classes)) if (actual, code) in costs.pairs]
            by_class[classes[actual]] = {classes[code]: costs.of(actual, code) for code in answers}
        options["costs"] = by_class
    elif decision.min_recall is None:
        options["cutoff"] = decision.cutoff
    else:
        options["min_recall"] = decision.min_recall
    return options
