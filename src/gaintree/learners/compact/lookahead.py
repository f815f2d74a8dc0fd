"""Chooses splits from the top down: the best by itself, unless another clearly does better.

A cut is tried by growing greedily below it to as many leaves as its node is to have, which is
lookahead by rollout. The tops of that trial count, and not only the whole of it.
"""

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

SOON = 4  # a node with so many times fewer leaves than the next in turn may be searched beside it


class LookaheadTrial(NamedTuple):
    merit: float  # what it earns, averaged over its tops
    n_splits: int  # with which it earns most
    cut: Cut
    sketch: Sketch


class Lead(NamedTuple):
    """By how much a cut, with those below it, beat the best by itself with as many."""

    skill: float
    column: int  # of that other cut


class _Pending(NamedTuple):
    """A node that is yet to be searched."""

    n_leaves: int  # that it is to have
    node: int


class _Choice(NamedTuple):
    """What the search of one node found."""

    trial: LookaheadTrial
    lead: Lead | None
    work: float  # the cells that its trials counted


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
        self.leads = {}
        nodes = plan.greedy.used
        sizes = leaves_below(nodes, plan.pruning.kept(plan.greedy, real, max_leaves))
        probed = min(tuning.PROBED_LEAVES, plan.grower.most_leaves, max_leaves or np.inf)
        self._n_leaves = sizes[0] = max(sizes[0], int(probed))
        leaves: list[int] = np.flatnonzero(sketch.used["left"] < 0).tolist()
        self._search([_Pending(sizes[node], node) for node in leaves])
        plan.grower.grow(sketch, plan.pruning.costs.price)

    def _search(self, pending: list[_Pending]) -> None:
        """Splits these nodes and those below them, while the work allows."""
        sketch, work, fewest = self.sketch, 0.0, 2 if self.plan.is_taught else 3
        choices: dict[_Pending, _Choice | None] = {}
        while work < self.plan.grower.work:
            pending = [each for each in pending if each.n_leaves >= fewest]
            pending.sort(key=lambda each: (-each.n_leaves, each.node))
            if not pending:
                return
            if pending[0] not in choices:
                choices |= self._choices([each for each in pending if each not in choices])
            size, node = first = pending.pop(0)
            if not (choice := choices.pop(first)):
                continue
            work, trial = work + choice.work, choice.trial.sketch
            if choice.lead:
                self.leads[node] = choice.lead
            if trial.size > 1:
                sketch.impose(node, choice.trial.cut)
            if sketch.split(node):
                own = leaves_below(trial.used, trial.used["left"] >= 0)
                on_left = round(size * own[1] / own[0])
                pending.append(_Pending(on_left, sketch.size - 2))
                pending.append(_Pending(size - on_left, sketch.size - 1))

    def _choices(self, pending: list[_Pending]) -> dict[_Pending, _Choice | None]:
        """The choice of the first node, and of those soon after it if threads are spare.

        No node's choice depends on another's, so the tree is the same either way.
        """
        due = [each for each in pending if each.n_leaves * SOON >= pending[0].n_leaves]
        if self._workers.threads == 1:
            due = due[:1]
        cells = sum(len(self.sketch.rows_at(each.node)) for each in due) * len(self._columns)
        found = self._workers.map(lambda each: self._choice(*each), due, cells)
        return dict(zip(due, found, strict=True))

    def _choice(self, n_leaves: int, node: int) -> _Choice | None:
        """The trial of a node's own cut, or of one that is clearly better. None if it has none."""
        plan, members = self.plan, self.sketch.rows_at(node)
        leaf = Sketch(plan.rows, plan.grower.rules, 1)
        leaf.start(members, self.sketch, node)
        if leaf.propose(0, plan.grower.columns) == -np.inf:
            return None
        real, taught = members[members < len(self._real)], leaf.cut_at(0)
        own = self._best_by_itself(node, real) if len(real) < len(members) else taught
        own = own if own.column >= 0 else taught
        if len(members) > tuning.TRIAL_ROWS:
            leaf.start(members[:: -(-len(members) // tuning.TRIAL_ROWS)].copy(), self.sketch, node)
        trials = self._trials(leaf, [own, taught], n_leaves, len(leaf.rows_at(0)) / len(members))
        greedy, best = trials[0], max(trials, key=lambda trial: trial.merit)
        work = sum(trial.sketch.work for trial in trials)

        # A teacher's rows are too smooth to mislead, so they need no margin.
        margin = self._clear_margin(best, greedy) if own is taught else 0
        if best.merit <= greedy.merit + margin:
            return _Choice(greedy, None, work)
        lead = self._gain(best, best.n_splits, real) - self._gain(greedy, best.n_splits, real)
        if lead <= 0:
            return _Choice(greedy if own is taught else best, None, work)
        return _Choice(best, Lead(lead / self._real.loss, own.column), work)

    def _trials(
        self, leaf: Sketch, cuts: list[Cut], n_leaves: int, share: float
    ) -> list[LookaheadTrial]:
        """The trials of some cuts and then of others, on a leaf with a share of a node's rows."""
        plan, horizon = self.plan, min(n_leaves, tuning.HORIZON)
        price = plan.pruning.costs.price * self.sketch.nodes["loss"][0] * share
        importance = _importance(horizon, n_leaves / self._n_leaves)
        trials: dict[tuple[object, ...], LookaheadTrial] = {}

        def tried(cut: Cut) -> LookaheadTrial:
            sketch = Sketch(plan.rows, plan.grower.rules, horizon)
            sketch.grow_below(leaf, cut, self._columns, horizon)
            if sketch.size == 1:
                return LookaheadTrial(-np.inf, 0, cut, sketch)
            nodes = sketch.used
            splits = np.flatnonzero(nodes["left"] >= 0)
            earned = np.zeros(horizon - 1)  # by each split, in the order in which they were made
            earned[nodes["left"][splits] // 2] = plan.pruning.costs.margins(nodes)[splits] - price
            curve = np.maximum.accumulate(earned.cumsum())
            return LookaheadTrial(float(importance @ curve), int(curve.argmax()) + 1, cut, sketch)

        def best_with(cuts: list[Cut]) -> LookaheadTrial:
            new = {cut[:-1]: cut for cut in cuts if cut[:-1] not in trials}
            found = self._workers.map(tried, list(new.values()), len(leaf.rows_at(0)) * horizon)
            trials.update(zip(new, found, strict=True))
            return max(trials.values(), key=lambda trial: trial.merit)

        best = best_with([*cuts, *self._other_columns(leaf, cuts[0])] if horizon > 2 else cuts)
        for _ in range(tuning.ROUNDS if horizon > 2 else 0):
            before, best = best, best_with([*_lower_cuts(best.sketch), *self._moved(best)])
            if best is before:
                break
        return list(trials.values())

    def _clear_margin(self, best: LookaheadTrial, greedy: LookaheadTrial) -> float:
        """By how much the best trial must beat that of the node's own cut."""
        top = best.sketch.nodes[0]
        noise = unexplained(best.sketch) * top["loss"] / best.sketch.totals[0, WEIGHT]
        if self._real.poisson:  # rare events have little loss a row, but no less noise
            noise = top["dispersion"]
        one_row = noise * top["row_weight"]
        return float(tuning.CLEAR_ROWS * one_row + tuning.CLEAR_SHARE * max(greedy.merit, 0))

    def _best_by_itself(self, node: int, real: Ints) -> Cut:
        """The cut that a node's real rows would choose without the teacher."""
        grower = self.plan.grower
        leaf = Sketch(self._real, grower.rules._replace(strictness=tuning.CHOICE_STRICTNESS), 1)
        leaf.start(real, self.sketch, node)
        leaf.propose(0, grower.columns)
        return leaf.cut_at(0)

    def _other_columns(self, leaf: Sketch, best: Cut) -> list[Cut]:
        """The best cut of each of the next best columns."""
        cuts = leaf.cuts_by_column(self._columns)
        others = [(-score, cut) for score, cut in cuts if cut.column != best.column]
        return [cut for _, cut in sorted(others)[: tuning.OTHER_COLUMNS]]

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
