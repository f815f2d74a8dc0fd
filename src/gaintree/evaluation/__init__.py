"""Scores a tree on rows that it was not learned from."""

import os
from dataclasses import replace
from typing import Any

from gaintree.errors import GaintreeError, warn_of
from gaintree.evaluation.classification import Classification
from gaintree.evaluation.cross_validation import FoldOptions, cross_validate
from gaintree.evaluation.held_out import score_model
from gaintree.evaluation.results import Evaluation, Regression
from gaintree.model import Model, load
from gaintree.options import (
    DECISION_OPTIONS,
    FOR_NEW_ROWS,
    FileOptions,
    TableOptions,
    TreeOptions,
    grouped,
    without_defaults,
)
from gaintree.predict.roles import learned_weights
from gaintree.sources.opening import whole_frame

__all__ = ["Classification", "Evaluation", "Regression", "evaluate", "evaluate_with"]


def evaluate(
    data: Any,
    target: Any = None,
    *,
    folds: int | None = None,
    time: Any = None,
    model: Model | str | os.PathLike[str] | None = None,
    **options: Any,
) -> Evaluation:
    """Cross-validates `learn(data, target, **options)`, in 10 stratified folds by default.

    Rows that share a value of the option `groups` stay in one fold.

    Args:
        time: A column's name, or a date or a number for each row. The later half of the rows is
            tested in `folds` periods, 5 by default, each by a tree that learned from all the rows
            before it.
        model: A Model or a saved one's path, which is scored on `data` instead.
    """
    given = grouped("evaluate", options | {"target": target})
    result = evaluate_with(data, *given, FoldOptions(folds, time), model)
    warn_of(result.notices)
    return result


def evaluate_with(
    data: Any,
    table_options: TableOptions,
    tree_options: TreeOptions,
    files: FileOptions,
    folding: FoldOptions,
    model: Model | str | os.PathLike[str] | None,
) -> Evaluation:
    """Cross-validates, or scores `model` if there is one, with the options already grouped."""
    if model is None:
        return cross_validate(data, table_options, tree_options, files, folding)
    for name in without_defaults(vars(folding) | vars(table_options) | vars(tree_options)):
        if name not in (*FOR_NEW_ROWS, *DECISION_OPTIONS, "labels"):
            raise GaintreeError(
                f"`{name}` is for learning new trees, and `model` is already learned. "
                "Leave one out."
            )
    if isinstance(model, str | os.PathLike):
        model = load(model)
    if not isinstance(model, Model):
        raise GaintreeError(
            f"`model` must be a gaintree Model or a saved one's path, not {type(model).__name__}. "
            "For an estimator, give its `model_`."
        )
    model = model.with_labels(table_options.labels)
    if table_options.weights is None:
        table_options = replace(table_options, weights=learned_weights(model.options))
    frame = whole_frame(
        data, table_options.columns, files, "`evaluate`", tree_options.threads, model.schema
    )
    return score_model(model, frame, table_options, tree_options)
