"""Chooses splits from the top down: the best by itself, unless another clearly does better.

A cut is tried by growing greedily below it to as many leaves as its node is to have, which is
lookahead by rollout. The tops of that trial count, and not only the whole of it.
"""

import heapq
from typing import NamedTuple

import numpy as np

from gaintree.learners.compact import tuning
from gaintree.learners.compact.growing import (
    GrowthPlan,
    SplitCosts,
    leaves_below,
    telling_columns,
    unexplained,
)
from gaintree.learners.compact.nodes import WEIGHT, Cut
from gaintree.learners.compact.rows import SampleRows
from gaintree.learners.compact.sketch_kernel import Sketch
from gaintree.support.arrays import Floats, Ints
from gaintree.support.workers import Workers


class LookaheadTrial(NamedTuple):
    merit: float  # what it earns, averaged over its tops
    n_splits: int  # with which it earns most
    cut: Cut
    sketch: Sketch


class Lead(NamedTuple):
    """By how much a cut, with those below it, beat the best by itself with as many."""

    skill: float
    column: int  # of that other cut


class Lookahead:
    """A finished search: its sketch, and by node the lead of each cut that has one."""

    sketch: Sketch
    leads: dict[int, Lead]

    def __init__(
        self, plan: GrowthPlan, real: SampleRows, max_leaves: int | None, workers: Workers
    ) -> None:
        """Searches the nodes with most leaves first, until so many cells have been counted."""
        self.plan, self._real, self._workers = plan, real, workers
        self._columns = telling_columns(
            plan.greedy, plan.grower, tuning.TRIAL_COLUMNS, tuning.LEAST_SAY
        )
        self.sketch = sketch = plan.grower.stem(plan.rows, plan.rows.everyone)
        self.leads, self._work = {}, 0.0
        nodes = plan.greedy.used
        sizes = leaves_below(nodes, plan.pruning.kept(plan.greedy, real, max_leaves))
        probed = min(tuning.PROBED_LEAVES, plan.grower.most_leaves, max_leaves or np.inf)
        self._n_leaves = sizes[0] = max(sizes[0], int(probed))
        leaves: list[int] = np.flatnonzero(sketch.used["left"] < 0).tolist()
        pending = sorted((-sizes[node], node) for node in leaves)
        while (
            pending and -pending[0][0] > 1 + (not plan.is_taught) and self._work < plan.grower.work
        ):
            size, node = heapq.heappop(pending)
            if sketch.propose(node, plan.grower.columns) == -np.inf:
                continue
            best = self._best_trial(node, -size)
            sketch.impose(node, best.cut)
            if best.sketch.size > 1 and sketch.split(node):
                own = leaves_below(best.sketch.used, best.sketch.used["left"] >= 0)
                on_left = round(size * own[1] / own[0])
                heapq.heappush(pending, (on_left, sketch.size - 2))
                heapq.heappush(pending, (size - on_left, sketch.size - 1))
        plan.grower.grow(sketch, plan.pruning.costs.price)

    def _best_trial(self, node: int, n_leaves: int) -> LookaheadTrial:
        """The trial of the node's own cut, or of one that is clearly better."""
        plan, members = self.plan, self.sketch.rows_at(node)
        some = members[:: -(-len(members) // tuning.TRIAL_ROWS)].copy()
        horizon = min(n_leaves, tuning.HORIZON)
        price = plan.pruning.costs.price * self.sketch.nodes["loss"][0] * len(some) / len(members)
        importance = _importance(horizon, n_leaves / self._n_leaves)
        trials: dict[tuple[object, ...], LookaheadTrial] = {}

        def leaf() -> Sketch:
            sketch = Sketch(plan.rows, plan.grower.rules, horizon)
            sketch.start(some, self.sketch, node)
            return sketch

        def tried(cut: Cut) -> LookaheadTrial:
            sketch = leaf()
            sketch.impose(0, cut)
            if not sketch.split(0):
                return LookaheadTrial(-np.inf, 0, cut, sketch)
            sketch.grow(self._columns, horizon, -np.inf)
            splits = sketch.used[sketch.used["left"] >= 0]
            earned = np.zeros(horizon - 1)  # by each split, in the order in which they were made
            earned[splits["left"] // 2] = plan.pruning.costs.margins(splits) - price
            curve = np.maximum.accumulate(earned.cumsum())
            return LookaheadTrial(float(importance @ curve), int(curve.argmax()) + 1, cut, sketch)

        def best_with(cuts: list[Cut]) -> LookaheadTrial:
            new = {cut[:-1]: cut for cut in cuts if cut[:-1] not in trials}
            found = self._workers.map(tried, list(new.values()), len(some) * horizon)
            trials.update(zip(new, found, strict=True))
            return max(trials.values(), key=lambda trial: trial.merit)

        real = members[members < len(self._real)]
        taught = self.sketch.cut_at(node)
        own = self._best_by_itself(node, real) if len(real) < len(members) else taught
        own = own if own.column >= 0 else taught
        others = self._other_columns(leaf(), own) if horizon > 2 else []
        best = best_with([own, taught, *others])
        for _ in range(tuning.ROUNDS if horizon > 2 else 0):
            before, best = best, best_with([*_lower_cuts(best.sketch), *self._moved(best)])
            if best is before:
                break
        self._work += sum(trial.sketch.work for trial in trials.values())

        greedy = trials[own[:-1]]
        top = best.sketch.nodes[0]
        noise = unexplained(best.sketch) * top["loss"] / best.sketch.totals[0, WEIGHT]
        if self._real.poisson:  # rare events have little loss a row, but no less noise
            noise = top["dispersion"]
        one_row = noise * top["row_weight"]
        margin = tuning.CLEAR_ROWS * one_row + tuning.CLEAR_SHARE * max(greedy.merit, 0)
        if own is not taught:
            margin = 0  # the teacher's rows are too smooth to mislead
        if best.merit <= greedy.merit + margin:
            return greedy
        lead = self._gain(best, best.n_splits, real) - self._gain(greedy, best.n_splits, real)
        if lead <= 0:
            return greedy if own is taught else best
        self.leads[node] = Lead(lead / self._real.loss, own.column)
        return best

    def _best_by_itself(self, node: int, real: Ints) -> Cut:
        """The cut that a node's real rows would choose without the teacher."""
        grower = self.plan.grower
        leaf = Sketch(self._real, grower.rules._replace(strictness=tuning.CHOICE_STRICTNESS), 1)
        leaf.start(real, self.sketch, node)
        leaf.propose(0, grower.columns)
        return leaf.cut_at(0)

    def _other_columns(self, leaf: Sketch, best: Cut) -> list[Cut]:
        """The best cut of each of the next best columns."""
        found = []
        for column in self._columns[self._columns != best.column, None]:
            if (score := leaf.propose(0, column)) > -np.inf:
                found.append((-score, leaf.cut_at(0)))
        return [cut for _, cut in sorted(found)[: tuning.OTHER_COLUMNS]]

    def _moved(self, trial: LookaheadTrial) -> list[Cut]:
        """A trial's first threshold, moved to where it best sorts the rows between its subtrees."""
        sketch, cut, rows = trial.sketch, trial.cut, self.plan.rows
        if sketch.size == 1 or cut.threshold <= 0:
            return []
        some, answers = sketch.rows_at(0), sketch.answers(sketch.totals, 0)
        lefts = sketch.used["left"].copy()
        # Splits that only mend the threshold would hide where it should be.
        sketch.used["left"][1:][~SplitCosts(tuning.USUAL_STRICTNESS, 0).kept(sketch.used)[1:]] = -1
        left, right = (rows.row_losses(some, answers, sketch.ends(some, top)) for top in (1, 2))
        sketch.used["left"] = lefts
        losses = np.bincount(rows.codes[cut.column].take(some), left - right).cumsum()
        return [cut._replace(threshold=int(losses[1:].argmin()) + 1)]

    def _gain(self, trial: LookaheadTrial, n_splits: int, rows: Ints) -> float:
        """What a trial's first splits take off the loss of these real rows."""
        sketch = trial.sketch
        totals = sketch.counted(self._real, rows)
        losses = self._real.losses(totals, sketch.answers(totals, 0))
        lefts = sketch.used["left"]
        made = (lefts >= 0) & (lefts < 2 * n_splits)
        return float(losses[made].sum() - losses[1 : 2 * n_splits + 1].sum())


def _importance(horizon: int, share: float) -> Floats:
    """How much its top of each size from 2 counts, in a subtree with this share of the leaves."""
    sizes = np.arange(2, horizon + 1)
    weights = tuning.TOPS / sizes * (sizes / share <= tuning.READ_LEAVES)
    weights[-1] += 1
    return weights / weights.sum()


def _lower_cuts(sketch: Sketch) -> list[Cut]:
    """The cuts below a sketch's first that gain most."""
    inner = np.flatnonzero(sketch.used["left"] >= 0)[1:]
    best = inner[np.argsort(-sketch.used["gain"][inner], kind="stable")[: tuning.LOWER_CUTS]]
    return [sketch.cut_at(node) for node in best.tolist()]
