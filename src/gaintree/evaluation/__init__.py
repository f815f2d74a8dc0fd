"""Scores a tree on rows that it was not learned from."""

import os
from dataclasses import fields, replace
from typing import Any

import numpy as np

from gaintree.errors import GaintreeError, warn_of
from gaintree.evaluation.classification import Classification
from gaintree.evaluation.cross_validation import FoldOptions, cross_validate
from gaintree.evaluation.held_out import score_model
from gaintree.evaluation.results import Evaluation, Regression
from gaintree.model import Model, load
from gaintree.options import FileOptions, TableOptions, TreeOptions, grouped
from gaintree.predict.decisions import DECIDING
from gaintree.predict.roles import learned_weights
from gaintree.sources.opening import whole_frame

__all__ = ["Classification", "Evaluation", "Regression", "evaluate", "evaluate_with"]

FOR_ANY_TREE = (
    "target",
    "columns",
    "counts",
    "weights",
    "exposure",
    "duration",
    "threads",
    *DECIDING,
)


def evaluate(
    data: Any,
    target: Any = None,
    *,
    folds: int | None = None,
    groups: Any = None,
    time: Any = None,
    model: Model | str | os.PathLike[str] | None = None,
    **options: Any,
) -> Evaluation:
    """Cross-validates `learn(data, target, **options)`, in 10 stratified folds by default.

    Args:
        groups: A column's name, or a value for each row. Rows that share one stay in one fold.
        time: Likewise, dates or numbers. The later half of the rows is tested in `folds` periods,
            5 by default, each by a tree that learned from all the rows before it.
        model: A Model or a saved one's path, which is scored on `data` instead.
    """
    given = grouped("evaluate", options | {"target": target})
    result = evaluate_with(data, *given, FoldOptions(folds, groups, time), model)
    warn_of(result.notices)
    return result


def evaluate_with(
    data: Any,
    table: TableOptions,
    tree: TreeOptions,
    files: FileOptions,
    folding: FoldOptions,
    model: Model | str | os.PathLike[str] | None,
) -> Evaluation:
    """`evaluate`, with its options in groups."""
    if model is None:
        return cross_validate(data, table, tree, files, folding)
    for name in [*_for_learning(folding), *_for_learning(table), *_for_learning(tree)]:
        raise GaintreeError(
            f"`{name}` is for learning new trees, and `model` is already learned. Leave one out."
        )
    if isinstance(model, str | os.PathLike):
        model = load(model)
    if not isinstance(model, Model):
        raise GaintreeError(
            f"`model` must be a gaintree Model or a saved one's path, not {type(model).__name__}. "
            "For an estimator, give its `model_`."
        )
    if table.weights is None:
        table = replace(table, weights=learned_weights(model.options))
    frame = whole_frame(data, table.columns, files, "`evaluate`", tree.threads, model.schema)
    return score_model(model, frame, table, tree)


def _for_learning(options: FoldOptions | TableOptions | TreeOptions) -> list[str]:
    """The names of the options that were given and that only learning can honour."""
    return [
        field.name
        for field in fields(options)
        if field.name not in FOR_ANY_TREE
        and not _is_default(getattr(options, field.name), field.default)
    ]


def _is_default(value: Any, default: Any) -> bool:
    if isinstance(value, str):
        return bool(value == default)
    return value is None or (
        isinstance(value, list | tuple | set | dict | np.ndarray) and not len(value)
    )
