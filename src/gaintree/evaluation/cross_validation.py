"""Learns a tree without each fold in turn, and pools its answers for the rows left out."""

from dataclasses import replace
from numbers import Integral

import numpy as np

from gaintree.cells.frame import Frame
from gaintree.errors import GaintreeError
from gaintree.evaluation.results import Evaluation
from gaintree.evaluation.scoring import Answers, best_guess, encoded_answers, score
from gaintree.fitting.folds import held_out_counts
from gaintree.learning import fit
from gaintree.options import FileOptions, TableOptions, TreeOptions
from gaintree.read.subset import Subset
from gaintree.support.progress import Progress
from gaintree.support.workers import Workers
from gaintree.table.roles import assign_roles
from gaintree.table.table import Table
from gaintree.table.training import chosen_algorithm, training_table
from gaintree.tree.evidence import Halt

FOLDS = 10


def cross_validate(
    frame: Frame, options: TableOptions, tree: TreeOptions, folds: int | None
) -> Evaluation:
    # Class weights steer learning. They do not change what a row counts for in a score.
    with Workers(1) as workers:
        whole = training_table(frame, replace(options, class_weight=None), tree.algorithm, workers)
    target = whole.schema.target
    counts = np.ones(len(whole)) if whole.counts is None else whole.counts
    each_weight = np.ones(len(whole)) if whole.weights is None else whole.weights / counts
    positions = np.arange(len(whole)) if whole.positions is None else whole.positions
    rows = int(counts.sum())
    folds = _fold_count(folds, rows)
    options = _settled(frame, options, whole)
    tree = replace(tree, algorithm=chosen_algorithm(tree.algorithm, target.numeric, rows))

    answers, leaves, unproven = [], [], 0
    with Progress("Cross-validating") as progress:
        for fold, held_out in enumerate(held_out_counts(whole, folds)):
            progress.update(fold / folds)
            # Rows of count 0 are dropped before anything is worked out from the table.
            training_counts = np.zeros(frame.n_rows)
            training_counts[positions] = kept = counts - held_out
            model = fit(frame, replace(options, counts=training_counts), tree, FileOptions()).model
            if model.certificate and model.certificate.halt is Halt.INTERRUPT:
                raise KeyboardInterrupt  # it ended only this fold's search
            tested = np.flatnonzero(held_out)
            predicted = model.predict(Subset(frame, positions[tested]), threads=tree.threads)
            guess = best_guess(target, whole.target, kept * each_weight)
            answers.append(
                Answers(
                    actual=whole.target[tested],
                    predicted=encoded_answers(target, predicted),
                    guessed=np.full(len(tested), guess),
                    weights=(held_out * each_weight)[tested],
                )
            )
            leaves.append(model.n_leaves)
            unproven += bool(model.certificate and not model.certificate.proven)

    notices = whole.notices
    if unproven:
        notices += (f"The search was cut short in {unproven} of the {folds} folds.",)
    return score(
        target,
        Answers(*map(np.concatenate, zip(*answers, strict=True))),
        algorithm=tree.algorithm,
        folds=folds,
        rows=rows,
        weighted=options.weights is not None,
        leaves=float(np.mean(leaves)),
        notices=notices,
    )


def _fold_count(folds: int | None, rows: int) -> int:
    if rows < 2:
        raise GaintreeError("Cross-validation needs at least 2 rows, and the table has 1.")
    if folds is None:
        return min(FOLDS, rows)
    if not isinstance(folds, Integral) or not 2 <= folds <= rows:
        raise GaintreeError(
            f"`folds` is a whole number from 2 to the number of rows ({rows:,}), not {folds!r}."
        )
    return int(folds)


def _settled(frame: Frame, options: TableOptions, whole: Table) -> TableOptions:
    """The task, and which columns are text or identifiers, are decided once for all folds."""
    roles = assign_roles(frame, options)
    kept = {column.name for column in whole.schema.columns}
    ignore = [name for name in roles.inputs if name not in kept]
    if roles.counts and roles.counts.frame is frame:
        ignore.append(roles.counts.name)
    text = [each.name for each in whole.schema.columns if str in map(type, each.categories)]
    return replace(
        options,
        task="regression" if whole.schema.regression else "classification",
        columns=None,
        ignore=ignore,
        categorical=[*text, *(name for name, kind in roles.kinds.items() if kind == "category")],
    )
