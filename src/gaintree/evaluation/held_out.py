"""Scores a tree that is already learned on a test table."""

from dataclasses import replace

import numpy as np

from gaintree.cells.frame import Frame
from gaintree.errors import GaintreeError, Notice
from gaintree.evaluation.answers import Tested
from gaintree.evaluation.results import Evaluation
from gaintree.evaluation.scoring import scorer_for
from gaintree.fitting.notices import giveaway_notices
from gaintree.model import Model, predictor_of
from gaintree.options import TableOptions, TreeOptions
from gaintree.predict.decisions import DECIDING, asked_decision
from gaintree.predict.roles import inputs_in, no_target, roles_in
from gaintree.predict.segments import unknown_label_notices
from gaintree.read.subset import Subset
from gaintree.table.new_target import labels_in
from gaintree.table.rows import blank_target_notice, rows_that_count
from gaintree.table.spans import unexposed_notice
from gaintree.table.weights import combined, read_weights
from gaintree.tree.decision import Decision


def score_model(model: Model, frame: Frame, options: TableOptions, tree: TreeOptions) -> Evaluation:
    """The scores of a model on a table that has its target."""
    if not frame.n_rows:
        raise GaintreeError("The table has no rows, so there is nothing to score.")
    model, decision = _decided(model, tree)
    roles, has_target = roles_in(model.schema, frame, options)
    if not has_target:
        raise no_target(model.schema, "to check it against", frame.names)
    target, name = model.schema.target, roles.target.name
    actual, known, unknown, blank = labels_in(target, roles, None)
    labelled = known if roles.span else ~blank  # a row with no exposure says nothing
    counts = read_weights(roles.counts, "counts", labelled)
    weights = read_weights(roles.weights, "weights", labelled)
    kept = rows_that_count(name, labelled, [each for each in (counts, weights) if each is not None])
    rows = np.arange(frame.n_rows) if kept is None else kept
    real = np.zeros(frame.n_rows)
    real[rows] = 1 if counts is None else counts[rows]

    if unknown:  # counted again, among the rows that count
        unknown = labels_in(target, roles, real).unknown
    notices = blank_target_notice(name, ~blank) + unexposed_notice(int((~blank & ~labelled).sum()))
    for notice in unknown_label_notices(model.schema, unknown, bool(known[rows].any())):
        notices.append(Notice(f"{notice} They count as errors.", warns=True))
        target = replace(target, categories=(*target.categories, *sorted(unknown, key=str)))
        actual = labels_in(target, roles, real).outcomes
    row_weights = combined(real[rows], [] if weights is None else [weights[rows]])
    assert row_weights is not None
    inputs = inputs_in(model.schema, frame, roles)
    tested = Tested(
        inputs if kept is None else Subset(inputs, kept),
        actual[rows],
        row_weights,
        real[rows],
        np.arange(len(model.classes)),
        decision.positive,
    )
    scorer, predictor = scorer_for(target, decision), predictor_of(model)
    answers, tally = scorer.answers(predictor, tested, tree.threads)
    leaks = giveaway_notices(model.schema, model.tree)
    about = {
        "algorithm": model.algorithm,
        "folds": None,
        "groups": None,
        "time": None,
        "weighted": weights is not None,
        "leaves": model.n_leaves,
        "notices": tuple(
            dict.fromkeys([*frame.notices, *notices, *leaks, *predictor.drift(tally)])
        ),
    }
    return scorer.result([answers], [scorer.guessed(answers, actual[rows], row_weights)], about)


def _decided(model: Model, given: TreeOptions) -> tuple[Model, Decision]:
    """The model as it is to answer, and the positive class and the costs to score it by."""
    own = model.tree.decision
    asked = asked_decision(model.schema, model.tree.counts.rows, given)
    if not asked.likeliest:
        model = model.with_decision(**{name: getattr(given, name) for name in DECIDING})
    positive = own.positive if given.positive is None else asked.positive
    return model, Decision(positive, asked.costs or own.costs)
