"""Predicts any figure of a table's rows from its columns, each row by trees that have not seen it.

The trees are small sketches, each grown on what the earlier ones left. They are thrown away.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from gaintree.counts.binning import bins_of
from gaintree.fitting.job import Job
from gaintree.learners.compact import tuning
from gaintree.learners.compact.backfitting import ColumnTerm, backfitted, knots
from gaintree.learners.compact.growing import Grower
from gaintree.learners.compact.nodes import AMOUNT, SQUARES, WEIGHT
from gaintree.learners.compact.rows import SampleRows
from gaintree.learners.compact.sketch_kernel import Sketch
from gaintree.learners.compact.tested import clear_splits
from gaintree.limits import SAMPLE_ROWS
from gaintree.sources.sampling import HashedRows, sample_of
from gaintree.support.arrays import Array, Flags, Floats, Ints, dot, sums
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.targets.adjustment import ClearTree, Leaf


class CrossFitter:
    """The `ColumnModels` of a table. They are learned from a sample of it."""

    def __init__(self, table: Table, sample: Table | None, workers: Workers) -> None:
        """The table's `sample` is drawn here, if it is not given."""
        self._table, self._workers = table, workers
        self.weights = np.ones(len(table)) if table.weights is None else table.weights
        self._sample = sample or sample_of(table, SAMPLE_ROWS, workers)
        self._rows = SampleRows.of(self._sample, Job(), workers)
        grower = Grower.of(self._rows, Job(), 1, tuning.BOOSTED_ROWS).with_rules(window_toll=0)
        self._grower = replace(grower, most_leaves=tuning.BOOSTED_LEAVES)

        sampled = HashedRows.of(self._sample).hashes  # which ascend
        hashes = HashedRows.of(table, workers).hashes
        places = sampled.searchsorted(hashes).clip(max=len(sampled) - 1)
        is_sampled = sampled[places] == hashes
        self._sampled, self._others = np.flatnonzero(is_sampled), np.flatnonzero(~is_sampled)
        self._places = places[is_sampled]  # of the sampled rows, in the sample
        one_of_each = np.empty(len(sampled), np.intp)
        one_of_each[self._places] = self._sampled
        self._origins = one_of_each[self._rows.origins]

    def leave_out(self, column: str) -> None:
        self._grower = self._grower.without(self._names.index(column))

    def clear_tree(self, marks: Floats) -> ClearTree:
        rows = replace(self._with_values(marks[self._origins]), labelled=True)
        if not len(self._grower.columns):
            return ClearTree([Leaf(1, 1, ())], {}, [])
        sketch, kept = self._tested(rows, self._grower.columns, tuning.FIRST_LEAVES)
        nodes = sketch.used
        marked = sketch.totals[: len(nodes), AMOUNT]
        unmarked = sketch.totals[: len(nodes), WEIGHT] - marked
        shares = np.column_stack([marked, unmarked]) / np.fmax([marked[0], unmarked[0]], 1e-300)

        leaves, gains, cuts = [], Counter[str](), defaultdict[str, list[float]](list)
        pending: list[tuple[int, tuple[str, ...]]] = [(0, ())]
        for node, path in pending:
            if not kept[node]:
                leaves.append(Leaf(shares.item(node, 0), shares.item(node, 1), path))
                continue
            cut = sketch.cut_at(node)
            name = self._names[cut.column]
            gains[name] += nodes["gain"][node]
            if cut.threshold > 0:
                rank = cut.threshold - 2 ** rows.columns.shifts[cut.column]
                cuts[name].append(rows.columns.values[cut.column].take(rank, mode="clip"))
            pending += [(nodes["left"][node] + side, (*path, name)) for side in (0, 1)]
        names = [name for name, _ in gains.most_common()]

        def tells_alone(name: str) -> bool:
            column = np.array([self._names.index(name)], np.intp)
            return bool(self._tested(rows, column, tuning.MARGINAL_LEAVES)[1][0])

        marginal = list(filter(tells_alone, names))
        return ClearTree(leaves, {name: cuts[name] for name in names}, marginal)

    def _tested(self, rows: SampleRows, columns: Ints, most_leaves: int) -> tuple[Sketch, Flags]:
        """A sketch on some columns, and marks for its clear splits."""
        grower = replace(self._grower, columns=columns, most_leaves=most_leaves)
        grower = grower.with_rules(strictness=tuning.TESTED_STRICTNESS)
        sketch = grower.grow(grower.stem(rows, rows.everyone))
        return sketch, clear_splits(sketch, rows)

    def additive(self, tree: ClearTree, efficiency: float) -> Callable[[Floats], Floats]:
        table, closely = self._table, list(map(self._names.index, tree.cuts))
        n_rows = efficiency * float(table.separate_rows.sum())

        def term(index: int) -> ColumnTerm:
            cells = table.columns[index]
            if not table.schema.columns[index].numeric:
                return ColumnTerm(cells + np.intp(1), None, self.weights)
            edges = np.empty(0)
            if index in closely:
                even = knots(self._rows.columns.values[index], n_rows)
                edges = np.union1d(even, tree.cuts[self._names[index]])
            return ColumnTerm.of_numbers(bins_of(cells, edges), cells, self.weights)

        terms = self._workers.map(term, [*closely, *self._affordable(closely, n_rows)])
        return partial(backfitted, terms, self.weights)

    def _affordable(self, taken: list[int], n_rows: float) -> list[int]:
        """The other columns that get a plain term, in case the test has missed a shift in them."""
        others = np.setdiff1d(self._grower.columns, taken)
        if len(self._others) or len(others) > tuning.MOST_TERMS:
            return []
        columns = self._table.schema.columns
        sizes = np.array([max(len(columns[at].categories), 1) for at in others.tolist()])
        order = np.argsort(sizes, kind="stable")
        return others[order[sizes[order].cumsum() <= n_rows / tuning.ROWS_A_TERM]].tolist()

    def expected(self, values: Floats, precisions: Floats | None = None) -> Floats:
        rows, own = self._rows, values[self._origins]
        copies = rows.records[:, WEIGHT]
        weights = copies if precisions is None else copies * precisions[self._origins]
        mean = float(np.average(own, weights=weights))
        expected = np.full(len(values), mean)
        scale = abs(own - mean).max()  # so that no square overflows
        if not (scale and len(self._grower.columns) and np.ptp(rows.folds)):
            return expected
        folds = self._boosted((own - mean) / scale, weights / weights.mean())
        if not folds[0].trees:
            return expected

        # Copies of a row may be in several folds, and must all get one answer.
        held_out = np.empty(len(rows))
        for fold in folds:
            held_out[fold.held_out] = fold.fitted[fold.held_out]
        by_row = sums(rows.origins, copies * held_out, 0) / sums(rows.origins, copies, 0)
        expected[self._sampled] += scale * by_row[self._places]
        if len(self._others):
            answers = self._workers.map(folds[0].answers_for, self._other_blocks)
            expected[self._others] += scale * np.concatenate(answers)
        return expected

    def _boosted(self, values: Floats, weights: Floats) -> "list[_Fold]":
        """A model without each fold, with as many trees as help the held-out rows."""
        rows = self._with_values(values, weights)
        n_folds = tuning.FOLDS if len(rows) <= tuning.FULLY_FOLDED_ROWS else 2
        numbers = rows.groups % n_folds
        folds = [_Fold(rows, values, self._grower, numbers == each) for each in np.unique(numbers)]
        for _ in range(tuning.BOOSTED_TREES):
            sums_by_fold = self._workers.map(_Fold.proposed, folds)
            agreement, length = np.sum(sums_by_fold, axis=0)
            if agreement <= tuning.LEAST_AGREEMENT * length:
                break
            for fold in folds:
                fold.accept(tuning.BOOSTED_STEP * min(agreement / length, 1))
        return folds

    def _with_values(self, values: Floats, weights: Floats | None = None) -> SampleRows:
        """The sample's rows, with other values and perhaps other weights."""
        records = self._rows.records.copy()
        if weights is not None:
            records[:, WEIGHT] = weights
        records[:, AMOUNT] = records[:, WEIGHT] * values
        records[:, SQUARES] = records[:, AMOUNT] * values
        return replace(self._rows, records=records, evidence=records)

    @cached_property
    def _names(self) -> list[str]:
        return [column.name for column in self._table.schema.columns]

    @cached_property
    def _other_blocks(self) -> list[Array]:
        """The codes of the rows that are not in the sample, in blocks no longer than it is."""
        coded = self._workers.map(self._codes_of_others, range(len(self._names)))
        starts = range(0, len(self._others), len(self._rows))
        return [np.array([each[at : at + len(self._rows)] for each in coded]) for at in starts]

    def _codes_of_others(self, index: int) -> Array:
        """The code in the sample of each cell's value, or else of the next value up."""
        cells, columns = self._table.columns[index][self._others], self._rows.columns
        values, first = columns.values[index], 2 ** columns.shifts[index]
        column = self._table.schema.columns[index]
        if column.numeric:
            ranks = bins_of(cells, values[:-1])
            return ranks + (ranks > 0) * np.uint16(first - 1)
        # The last entry is for blanks. A category that the sample lacks is taken for one.
        by_category = np.zeros(len(column.categories) + 1, np.uint16)
        by_category[values] = np.arange(len(values)) + first
        return by_category[cells]


class _Fold:
    """The trees that are learned without one fold."""

    def __init__(self, rows: SampleRows, values: Floats, grower: Grower, is_held: Array) -> None:
        self._rows = replace(rows, records=rows.records.copy())
        self._values, self._grower = values, grower
        self.held_out, self._known = rows.everyone[is_held], rows.everyone[~is_held]
        self._sketch = grower.sketch(self._rows, len(rows))
        self.trees: list[tuple[Array, Array, Floats]] = []  # the nodes, sides and answers of each
        self.fitted = np.zeros(len(rows))

    def proposed(self) -> tuple[float, float]:
        """Grows one more tree.

        Returns:
            Two sums over the held-out rows: of its answers times what was left, and of their
            squares.
        """
        records, sketch, held = self._rows.records, self._sketch, self.held_out
        left = self._values - self.fitted
        records[:, AMOUNT] = records[:, WEIGHT] * left
        records[:, SQUARES] = records[:, AMOUNT] * left
        sketch.start(self._known)
        sketch.grow(self._grower.columns, self._grower.most_leaves, 0)
        self._answers = sketch.answers(sketch.totals, tuning.BOOSTED_SHRINKAGE)[:, 0]
        self._answers -= self._answers[0]
        self._steps = self._answers[sketch.ends(self._rows.everyone)]
        steps = self._steps[held]
        return dot(steps, records[held, AMOUNT]), dot(steps**2, records[held, WEIGHT])

    def accept(self, share: float) -> None:
        """Adds this share of the last tree's answers to the model."""
        sketch = self._sketch
        self.trees.append((sketch.used.copy(), sketch.sides.copy(), share * self._answers))
        self.fitted += share * self._steps

    def answers_for(self, codes: Array) -> Floats:
        """The model's answers for some other rows, whose codes are columns × rows."""
        reader = self._grower.sketch(replace(self._rows, codes=codes), len(self._rows))
        some: Ints = self._rows.everyone[: codes.shape[1]]
        total = np.zeros(len(some))
        for nodes, sides, answers in self.trees:
            reader.nodes[: len(nodes)], reader.sides[:] = nodes, sides
            total += answers[reader.ends(some)]
        return total
