"""Scores a tree on rows that it was not learned from."""

import os
from dataclasses import fields
from typing import Any

import numpy as np

from gaintree.errors import GaintreeError
from gaintree.evaluation.cross_validation import cross_validate
from gaintree.evaluation.held_out import score_model
from gaintree.evaluation.results import Classification, Evaluation, Regression
from gaintree.model import Model, load
from gaintree.options import FileOptions, TableOptions, TreeOptions, grouped
from gaintree.sources.opening import whole_frame

__all__ = ["Classification", "Evaluation", "Regression", "evaluate", "evaluate_with"]

NOT_FOR_LEARNING = ("target", "columns", "counts", "weights", "threads")


def evaluate(
    data: Any,
    target: Any = None,
    *,
    folds: int | None = None,
    model: Model | str | os.PathLike[str] | None = None,
    **options: Any,
) -> Evaluation:
    """Cross-validates `learn(data, target, **options)`, in 10 stratified folds by default.

    With `model`, a Model or a saved one's path, it scores that tree on `data` instead.
    """
    return evaluate_with(data, *grouped("evaluate", options | {"target": target}), folds, model)


def evaluate_with(
    data: Any,
    table: TableOptions,
    tree: TreeOptions,
    files: FileOptions,
    folds: int | None,
    model: Model | str | os.PathLike[str] | None,
) -> Evaluation:
    """`evaluate`, with its options in groups."""
    if tree.memory_limit is not None:
        raise GaintreeError("`evaluate` holds the table in memory, so it has no `memory_limit`.")
    if model is None:
        frame = whole_frame(data, table.columns, files, "`evaluate`")
        return cross_validate(frame, table, tree, folds)
    for name in ["folds"] * (folds is not None) + _for_learning(table) + _for_learning(tree):
        raise GaintreeError(
            f"`{name}` is for learning new trees, and `model` is already learned. Leave one out."
        )
    if isinstance(model, str | os.PathLike):
        model = load(model)
    if not isinstance(model, Model):
        raise GaintreeError(
            f"`model` is a gaintree Model or a saved one's path, not a {type(model).__name__}. "
            "An estimator's is its `model_`."
        )
    frame = whole_frame(data, table.columns, files, "`evaluate`")
    return score_model(model, frame, table, tree.threads)


def _for_learning(options: TableOptions | TreeOptions) -> list[str]:
    """The options that were given, of those that only learning can honour."""
    return [
        field.name
        for field in fields(options)
        if field.name not in NOT_FOR_LEARNING
        and np.ravel(getattr(options, field.name)).tolist() not in ([field.default], [None], [])
    ]
