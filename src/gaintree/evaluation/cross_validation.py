"""Learns a tree without each fold in turn, and pools its answers for the rows left out."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np

from gaintree.cells.blanks import given_blanks
from gaintree.cells.conversion import recoded
from gaintree.columns.roles import role_of
from gaintree.errors import GaintreeError, NoticeKind, merged, of_kind
from gaintree.evaluation.advantage import efficiency
from gaintree.evaluation.fold_scores import FoldScores
from gaintree.evaluation.headline import Trial
from gaintree.evaluation.results import Evaluation
from gaintree.evaluation.splitting import RandomFolds, TimeFolds
from gaintree.fitting.folds import with_counts
from gaintree.learners.algorithms import algorithm_for, needs_of
from gaintree.learners.checks import check_options
from gaintree.learners.task import Task
from gaintree.learning import fit_sizes, fit_task, with_validation_opened
from gaintree.model import Model, predictor_of
from gaintree.options import FileOptions, TableOptions, TreeOptions
from gaintree.predict.scores import Scores
from gaintree.predict.scoring import score_frame
from gaintree.read.derived import DerivedFrame
from gaintree.sources.groups import repeats_in, with_repeats_grouped
from gaintree.sources.opening import options_for_each, whole_frame
from gaintree.support.arrays import Array, Floats, Ints
from gaintree.support.progress import Progress
from gaintree.support.workers import Workers
from gaintree.table.decoding import frame_of
from gaintree.table.formulas import formulas_of
from gaintree.table.table import Table
from gaintree.table.training import training_table
from gaintree.table.weights import learner_weights
from gaintree.targets.class_weights import check_class_weight, class_labels, weights_of_classes
from gaintree.targets.decisions import asked_decision
from gaintree.tree.column import AnyColumn
from gaintree.tree.decision import Costs, Decision
from gaintree.tree.evidence import StopReason
from gaintree.tree.stats import NodeStats

Result = TypeVar("Result")

FOLDS = 10
SMALL_CELLS = 200_000  # a table of no more is learned in a small part of a second
FOLDS_A_THREAD = 5  # that are learned between two reports of progress


@dataclass(frozen=True)
class FoldOptions:
    """The options that say how rows are dealt into folds."""

    folds: int | None = None
    time: Any = None  # a column's name, or a value for each row


class Fold(NamedTuple):
    """The rows and options that one tree is learned from, and the rows that it is tested on."""

    training: Table
    options: TreeOptions
    tested: Table
    classes: Ints  # the code in the whole table of each class that `training` has
    counts: Array  # of each row of the whole table, in `training`


class CrossValidation:
    """A table dealt into folds.

    The table is typed and encoded once, so every fold has the same task and algorithm.
    """

    def __init__(
        self,
        data: Any,
        table_options: TableOptions,
        options: TreeOptions,
        files: FileOptions,
        folding: FoldOptions,
        workers: Workers,
        usual_folds: int = FOLDS,
    ) -> None:
        _check(table_options, options, folding)
        files, validation_files = options_for_each(files, data, options.validation)
        options = with_validation_opened(options, table_options, validation_files)
        frame = whole_frame(data, table_options.columns, files, "Cross-validation", options.threads)
        frame = frame.with_blanks(given_blanks(table_options.blanks))  # for `time` too
        formulas = formulas_of(table_options.derive, frame)
        derived = DerivedFrame(frame, formulas) if formulas else frame
        time = role_of(derived, folding.time, "time")
        self.time = time.name if time else None
        self.class_weight = table_options.class_weight
        # Class weights steer learning. They do not change what a row counts for in a score.
        table_options = replace(table_options, class_weight=None)
        whole = training_table(frame, table_options, needs_of(options), workers)
        repeats = repeats_in(whole, workers)
        self.whole = whole = with_repeats_grouped(whole, [each for each in repeats if each.is_sure])
        schema, self.groups = whole.schema, whole.grouped_by
        check_class_weight(self.class_weight, schema.target)
        if time and time.frame is derived and time.name == schema.target.name:
            raise GaintreeError(f"`time` names the target, {time.name!r}. Name another `target`.")
        self.plan = (
            TimeFolds(whole, folding.folds, time)
            if time
            else RandomFolds(with_repeats_grouped(whole, repeats), folding.folds, usual_folds)
        )
        if not time:
            self.plan.notices += [each.fold_notice for each in repeats]
        self.weighted = table_options.weights is not None or bool(whole.file_weights)
        self.algorithm = algorithm_for(options, whole).name
        self.options = replace(options, algorithm=self.algorithm)
        self.decision = asked_decision(schema, _total(whole, whole.counts), options)
        self._unproven = 0
        self._any_notices = False
        self._table_options, self._workers = table_options, workers

    def learned(
        self, learn: Callable[[Fold], Result], progress: Progress
    ) -> Iterator[tuple[Fold, Result]]:
        """Each fold, with what is learned from it.

        A small fit keeps only one thread busy, so then several folds are learned at once.
        """
        is_small = len(self.whole) * len(self.whole.columns) <= SMALL_CELLS
        # Ctrl-C would have to wait for a search, and a frame may be read by only one thread.
        goes_alone = self.algorithm == "optimal" or self.options.validation is not None
        at_once = FOLDS_A_THREAD * self._workers.threads if is_small and not goes_alone else 1
        folds = self._folds()
        for done in range(0, self.plan.n_folds, at_once):
            progress.update(done / self.plan.n_folds)
            some = list(islice(folds, at_once))
            yield from zip(some, self._workers.map(learn, some), strict=True)

    def _folds(self) -> Iterator[Fold]:
        whole, positive = self.whole, self.decision.positive
        for training_counts, held_out in self.plan:
            training, classes = _fold_table(whole, training_counts, self.class_weight)
            options = self.options
            if positive is not None:  # a fold's own rarer class may be the other
                options = replace(options, positive=whole.schema.classes[positive])
            if len(classes) < len(whole.schema.classes):
                options = replace(options, costs=None, cutoff=None, min_recall=None)
                if positive not in classes or len(classes) < 2:
                    options = replace(options, positive=None, monotone=None)
            yield Fold(training, options, with_counts(whole, held_out), classes, training_counts)

    def task(self, training: Table, options: TreeOptions) -> Task:
        """The task of learning from some of the table's rows."""
        return Task.in_memory(training, self._table_options, options, self._workers)

    def score(self, fold: Fold, model: Model) -> Scores:
        """The scores, on a fold's test rows, of a tree that was learned from its training rows."""
        if len(fold.classes) < len(self.whole.schema.classes):
            decision = _narrowed_decision(self.decision, fold.classes)
            model = replace(model, tree=model.tree.with_decision(decision))
        inputs, threads = frame_of(fold.tested), self.options.threads
        return score_frame(predictor_of(model), inputs, fold.tested, self.decision, threads)[0]

    def baseline(self, fold: Fold, scores: Scores) -> Scores:
        """The scores of a fold's test rows if all get the overall figure of its training rows."""
        return scores.baseline(_total(self.whole, fold.counts * _weights_per_copy(self.whole)))

    def record(self, *models: Model) -> None:
        """Records what the result must say of one fold's trees. The default tree is first."""
        certificates = [model.certificate for model in models if model.certificate]
        if any(each.halt is StopReason.INTERRUPT for each in certificates):
            raise KeyboardInterrupt  # it ended only this fold's search
        self._unproven += not all(each.proven for each in certificates)
        self._any_notices |= bool(models[0].notices)

    def trial(self) -> Trial:
        """What a headline must know of the rows that are tested."""
        share = efficiency(self.whole)
        if self.time:
            return Trial("later rows", self.decision, share, self.weighted)
        return Trial("new rows", self.decision, share, self.weighted, is_mutual=True)

    def about(self) -> dict[str, Any]:
        """How the scores were made, as the fields of a result."""
        notices = [*self.whole.notices, *self.plan.notices, *self._notices_of_fit()]
        if self._unproven:
            notices.append(
                f"The search was cut short in {self._unproven} of the {self.plan.n_folds} folds."
            )
        return {
            "algorithm": self.algorithm,
            "folds": self.plan.n_folds,
            "groups": self.groups,
            "time": self.time,
            "weighted": self.weighted,
            "notices": merged(notices),
        }

    def _notices_of_fit(self) -> tuple[str, ...]:
        """What `learn` says of the whole table's tree, if any fold's tree had a notice."""
        if not self._any_notices:
            return ()
        whole = self.whole
        counts = np.ones(len(whole)) if whole.counts is None else whole.counts
        table, _ = _fold_table(whole, counts, self.class_weight)
        fitted = fit_task(self.task(table, self.options))
        # By time, the scores already show how later rows differ.
        answered = of_kind(NoticeKind.CUT_DATE, fitted.model.notices) if self.time else []
        return tuple(each for each in fitted.model.notices if each not in answered)


def cross_validate(
    data: Any,
    table_options: TableOptions,
    options: TreeOptions,
    files: FileOptions,
    folding: FoldOptions,
) -> Evaluation:
    """The scores of `learn` with these options, on rows that each tree was not learned from."""
    scores, baselines, leaves = [], [], []
    with Workers(options.threads) as workers, Progress("Cross-validating") as progress:
        cv = CrossValidation(data, table_options, options, files, folding, workers)

        def learn(fold: Fold) -> Model:
            task = cv.task(fold.training, fold.options)
            # `fit_sizes` is quicker, as it scores no competitors.
            return fit_task(task).model if options.max_leaves else fit_sizes(task, [])[0]

        for fold, model in cv.learned(learn, progress):
            cv.record(model)
            scores.append(cv.score(fold, model))
            baselines.append(cv.baseline(fold, scores[-1]))
            leaves.append(model.n_leaves)
        about = cv.about() | {"leaves": float(np.mean(leaves))}
    return FoldScores(scores).evaluation(baselines, cv.trial(), **about)


def _total(table: Table, weights: Floats | None) -> NodeStats:
    """The stats of all a table's rows as one node, under these weights."""
    return table.schema.target.count(np.zeros(len(table), np.intp), table.target, weights, 1)


def _check(table_options: TableOptions, options: TreeOptions, folding: FoldOptions) -> None:
    check_options(options)
    if options.memory_limit is not None:
        raise GaintreeError(
            "Cross-validation holds the whole table in memory. Leave out `memory_limit`."
        )
    if table_options.groups is not None and folding.time is not None:
        raise GaintreeError("`groups` and `time` each decide the folds. Give only one of them.")


def _fold_table(whole: Table, counts: Array, class_weight: Any) -> tuple[Table, Ints]:
    """A fold's training rows, without the categories and classes that none of them has.

    Returns:
        A table with `counts` copies of each row, and the code in `whole` of each of its classes.
    """
    if isinstance(class_weight, Mapping):
        by_class = weights_of_classes(class_weight, class_labels(whole.schema.target))
        counts = counts * (by_class[whole.target] > 0)
    rows = np.flatnonzero(counts)
    if not len(rows):
        raise GaintreeError(
            "`class_weight` leaves a fold no rows to learn from. Weigh more classes."
        )
    copies = counts[rows].astype(np.float64) if counts.max() > 1 else None
    weights = _weights_per_copy(whole)[rows] if whole.weighted else None
    outcomes = whole.target[rows]
    target, labels, classes = _narrowed(whole.schema.target, outcomes)
    narrowed = [
        _narrowed(column, cells[rows])
        for column, cells in zip(whole.schema.columns, whole.columns, strict=True)
    ]
    table = Table(
        replace(whole.schema, columns=tuple(column for column, _, _ in narrowed), target=target),
        tuple(cells for _, cells, _ in narrowed),
        labels.astype(outcomes.dtype, copy=False),
        learner_weights(whole.schema.target, outcomes, copies, weights, class_weight),
        copies,
        row_weights=None if whole.row_weights is None else whole.row_weights[rows],
        groups=None if whole.groups is None else whole.groups[rows],
        grouped_by=whole.grouped_by,
    )
    return table, classes


def _narrowed_decision(decision: Decision, classes: Ints) -> Decision:
    """A decision restated for a fold that has only these classes, in its own codes."""
    own = {code: at for at, code in enumerate(classes.tolist())}
    costs = decision.costs and Costs(
        {own[code]: cost for code, cost in decision.costs.missing.items() if code in own},
        {
            (own[actual], own[predicted]): cost
            for (actual, predicted), cost in decision.costs.pairs.items()
            if actual in own and predicted in own
        },
    )
    positive = None if decision.positive is None else own.get(decision.positive)
    return Decision(positive, costs, decision.cutoff if len(own) == 2 else None, decision.explicit)


def _weights_per_copy(table: Table) -> Floats:
    """The weight of one copy of each row."""
    if table.weights is None:
        return np.ones(len(table))
    return table.weights if table.counts is None else table.weights / table.counts


def _narrowed(column: AnyColumn, cells: Array) -> tuple[AnyColumn, Array, Ints]:
    """Drops the categories that do not occur in a column's cells. Declared levels are all kept.

    Returns:
        The column, its cells in the new codes, and the old code of each category that is left.
    """
    n_categories = len(column.categories)
    if column.numeric or column.ordinal:
        return column, cells, np.arange(n_categories)
    seen = np.zeros(n_categories + 1, bool)
    seen[cells] = True  # a blank marks the last
    used = np.flatnonzero(seen[:-1])
    if len(used) in (0, n_categories):
        return column, cells, used
    new = np.cumsum(seen[:-1]) - 1
    return column.keeping(used.tolist()), recoded(cells, new), used
