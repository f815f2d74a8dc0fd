"""Scores a tree that is already learned on a test table."""

from dataclasses import replace

import numpy as np

from gaintree.cells.conversion import as_categories, blanks, sorted_categories, take
from gaintree.cells.frame import Cells, Frame
from gaintree.cells.values import Matcher
from gaintree.errors import GaintreeError
from gaintree.evaluation.results import Evaluation
from gaintree.evaluation.scoring import Answers, best_guess, encoded_answers, score
from gaintree.model import Model
from gaintree.options import TableOptions
from gaintree.predict.counting import inputs_in, no_target, roles_in
from gaintree.read.subset import Subset
from gaintree.support.arrays import Array
from gaintree.table.target import encode_target
from gaintree.table.training import blank_target_notice, rows_that_count
from gaintree.table.weights import combined, read_weights
from gaintree.tree.schema import Column


def score_model(
    model: Model, frame: Frame, options: TableOptions, threads: int | None
) -> Evaluation:
    if not frame.n_rows:
        raise GaintreeError("The table has no rows, so there is nothing to score.")
    roles, has_target = roles_in(model.schema, frame, options)
    if not has_target:
        raise no_target(model.schema, "to check it against", frame.names)
    source, name = roles.target.frame, roles.target.name
    labels = source.read_as(name, model.schema.target)
    labelled = ~blanks(labels)
    counts = read_weights(roles.counts, "counts", labelled)
    weights = read_weights(roles.weights, "weights", labelled)
    rows = rows_that_count(name, labelled, [each for each in (counts, weights) if each is not None])
    rows = np.arange(frame.n_rows) if rows is None else rows
    counts = np.ones(len(rows)) if counts is None else counts[rows]
    row_weights = combined(counts, [] if weights is None else [weights[rows]])
    assert row_weights is not None

    target, notices = model.schema.target, blank_target_notice(name, labelled)
    if target.numeric:
        cells = take(labels, rows)
        actual = encode_target(Subset(source, rows), name, cells, "regression", None).values
    else:
        target, actual = _with_new_classes(target, take(labels, rows))
        if new := target.categories[len(model.classes) :]:
            notices.append(
                f"The model has never seen {len(new)} of the labels, such as {new[0]!r}. "
                "Their rows count as errors."
            )
    predicted = model.predict(Subset(inputs_in(model.schema, frame, roles), rows), threads=threads)
    guessed = np.full(len(rows), best_guess(target, actual, row_weights))
    return score(
        target,
        Answers(actual, encoded_answers(target, predicted), guessed, row_weights),
        algorithm=model.algorithm,
        folds=None,
        rows=int(counts.sum()),
        weighted=weights is not None,
        leaves=model.n_leaves,
        notices=tuple(dict.fromkeys([*frame.notices, *notices])),
    )


def _with_new_classes(target: Column, labels: Cells) -> tuple[Column, Array]:
    """The model's classes and then any others, with each row's code among them."""
    found = sorted_categories(as_categories(labels))
    matcher = Matcher(target.categories, target.spellings)
    codes = np.array([matcher.code(value) for value in found.values])
    new = [value for value, code in zip(found.values, codes, strict=True) if code < 0]
    codes[codes < 0] = len(target.categories) + np.arange(len(new))
    return replace(target, categories=(*target.categories, *new)), codes[found.codes]
