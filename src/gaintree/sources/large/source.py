"""A table of coded chunks, as the growth loop sees it.

Below `_InValues`, a number is known only by its step, and so is a cut.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaintree.counts.coded import CodedColumn
from gaintree.counts.search import Candidates, Nodes, Search
from gaintree.sources.large import passes
from gaintree.sources.large.batches import Coded, CountedBatch
from gaintree.sources.large.bins import Bins
from gaintree.sources.large.coding import steps_field
from gaintree.sources.large.frontier import Frontier
from gaintree.sources.source import Batch
from gaintree.support.arrays import Flags, Floats, Ints, offsets
from gaintree.support.workers import Workers
from gaintree.table.chunked.store import Store
from gaintree.tree.schema import Schema
from gaintree.tree.split import Splits

NO_CODES = np.empty(0, np.uint8)


class LargeSource:
    def __init__(
        self,
        store: Store,
        schema: Schema,
        notices: tuple[str, ...],
        bins: Sequence[Bins | None],
        budget: int,
        workers: Workers,
    ) -> None:
        self.schema, self.notices = schema, notices
        columns = [
            _in_steps(each) if each else CodedColumn(NO_CODES, len(column.categories) + 1)
            for column, each in zip(schema.columns, bins, strict=True)
        ]
        fields = [steps_field(at) if each and each.coarse else at for at, each in enumerate(bins)]
        self._frontier = Frontier(fields, max(column.n_codes for column in columns))
        self._coded = Coded(store, schema, columns, budget, workers)
        self._coded.refuse_vast_table()
        self._steps = _Steps(bins)
        self.stats = passes.node_stats(store, self._frontier, len(schema.classes))

    def root(self, search: Search) -> Batch:
        return _InValues(CountedBatch(self._coded, search, self._frontier, self.stats), self._steps)


def _in_steps(bins: Bins) -> CodedColumn:
    steps = bins.first_steps.astype(np.float64)
    return CodedColumn(NO_CODES, bins.n_codes, steps[:-1], steps[1:] - 1)


class _Steps:
    """The bounds of all the columns' steps, end to end."""

    def __init__(self, bins: Sequence[Bins | None]) -> None:
        self.starts = offsets(np.array([len(each.highs) if each else 0 for each in bins]))
        self.lows = np.concatenate([[], *(each.lows for each in bins if each), [np.nan]])
        self.highs = np.concatenate([[], *(each.highs for each in bins if each), [np.nan]])

    def gaps(self, columns: Ints, left: Floats, right: Floats) -> tuple[Floats, Floats]:
        """The values between which no row lies, given the steps. NaN stays NaN."""
        starts = self.starts[columns]
        below, above = (np.nan_to_num(starts + each, nan=-1).astype(int) for each in (left, right))
        return self.highs[below], self.lows[above]


class _InValues:
    def __init__(self, batch: Batch, steps: _Steps) -> None:
        self._batch, self._steps = batch, steps

    @property
    def nodes(self) -> Nodes:
        return self._batch.nodes

    def score(self) -> Candidates:
        found = self._batch.score()
        low, high = self._steps.gaps(np.arange(len(found.low))[:, None], found.low, found.high)
        return found._replace(low=low, high=high)

    def splits(self, chosen: Ints) -> tuple[Splits, Floats]:
        self._splits, highs = self._batch.splits(chosen)
        columns = np.repeat(self._splits.column, np.diff(self._splits.cut_start))
        cuts, highs = self._steps.gaps(columns, self._splits.cuts, highs)
        return replace(self._splits, cuts=cuts), highs

    def divide(self, splits: Splits) -> Floats:
        return self._batch.divide(self._splits)

    def descend(self, wanted: Flags) -> Sequence[Batch]:
        return [_InValues(batch, self._steps) for batch in self._batch.descend(wanted)]
