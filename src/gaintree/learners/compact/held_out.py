"""Tries a way of growing a tree on held-out rows, to set its size and to compare it with others."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gaintree.learners.compact import prune_kernel, tuning
from gaintree.learners.compact.growing import Grower, Pruning, SplitCosts
from gaintree.learners.compact.nodes import WEIGHT
from gaintree.learners.compact.rows import SampleRows
from gaintree.learners.compact.sketch_kernel import Sketch
from gaintree.learners.compact.tested import clear_splits
from gaintree.support.arrays import Flags, Floats, Ints, dot, sums
from gaintree.support.workers import Workers


class Validated(NamedTuple):
    """How trees of one kind are best pruned, and how they then did on held-out rows."""

    pruning: Pruning
    n_leaves: int
    losses: Floats  # of each held-out row
    skill: float  # expected of that pruning
    best_skill: float  # at any size that was tried
    size_penalty: float = 0.0  # the skill that it would have to add to be e times as large
    size_price: float = 0.0  # and so the skill that one more leaf would


class _FoldTree(NamedTuple):
    """A sketch that was grown without one fold."""

    sketch: Sketch
    held_out: Ints  # the rows of that fold
    answers: list[Floats]  # each node's, at each of the shrinkages
    losses: Floats  # of the held-out rows at each node, likewise


class HeldOutFolds:
    """The first few folds of a sample, which are held out in turn."""

    def __init__(self, real: SampleRows, size_penalty: float, workers: Workers) -> None:
        """`size_penalty` is the skill that a tree of full skill must add to be e times as large."""
        self.real, self._size_penalty, self._workers = real, size_penalty, workers
        wanted = math.ceil(tuning.FOLDS * tuning.HELD_OUT_ROWS / len(real))
        self.folds = np.unique(real.folds)[:wanted].tolist()
        self.held_out = np.concatenate([real.in_fold(fold) for fold in self.folds])
        self.n_rows = real.records[self.held_out, WEIGHT].sum() / real.row_weight
        self.loss = real.loss_of(self.held_out) or real.loss

    def of_tested(self, grower: Grower, n_leaves: int) -> Validated:
        """The tested tree, which has this size, so that only its shrinkage is left to choose."""
        trees = self._trees(lambda _: self.real.as_tested, grower)
        kept = [clear_splits(tree.sketch, self.real.as_tested) for tree in trees]
        losses = self._row_losses(trees, kept, range(len(tuning.SHRINKAGES)))
        skills = 1 - losses.sum(axis=1) / self.loss
        chances = self._chances(skills, skills.max(), tuning.SHRINKAGE_SOFTNESS)
        pruning = Pruning(
            SplitCosts(tuning.TESTED_STRICTNESS, 0),
            _geometric(tuning.SHRINKAGES, chances),
            by_test=True,
        )
        skill = float(chances @ skills)
        return Validated(pruning, n_leaves, np.einsum("i,ij", chances, losses), skill, skill)

    def of_searched(
        self,
        rows_for: Callable[[int], SampleRows],
        grower: Grower,
        strictnesses: tuple[float, ...],
    ) -> Validated:
        """Trees that are pruned at each strictness and price, and scored at each shrinkage."""
        real, trees = self.real, self._trees(rows_for, grower)
        most_leaves = min(len(real) / 4, tuning.MOST_PRICED_LEAVES) + real.easy_leaves
        least = tuning.LEAST_PRICE * self._size_penalty / most_leaves
        prices = np.geomspace(tuning.MOST_PRICE, least, tuning.N_PRICES)
        tried = [
            prune_kernel.tried(
                tree.sketch.used,
                tree.losses,
                np.array(strictnesses, float),
                prices * tree.sketch.nodes["loss"][0],
            )
            for tree in trees
        ]
        losses, leaves = (np.sum(each, axis=0) for each in zip(*tried, strict=True))
        # Each is shrinkages × strictnesses × prices.
        skills, leaves = 1 - losses / self.loss, np.broadcast_to(leaves / len(trees), losses.shape)
        best_skill = max(float(skills.max()), 0)
        size_penalty = self._size_penalty * best_skill**0.5
        merits = skills - size_penalty * real.log_size(leaves)
        chances = self._chances(merits, best_skill, tuning.SOFTNESS)
        expected = (skills * chances.sum(axis=0)).sum(axis=(1, 2))
        by_shrinkage = self._chances(expected, best_skill, tuning.SHRINKAGE_SOFTNESS)
        costs = SplitCosts(
            float(chances.sum(axis=(0, 2)) @ strictnesses),
            _geometric(prices, chances.sum(axis=(0, 1))),
        )
        size = round(_geometric(leaves.ravel(), chances.ravel()))
        pruning = Pruning(costs, _geometric(tuning.SHRINKAGES, by_shrinkage), size)
        kept = [pruning.kept(tree.sketch, real) for tree in trees]
        (row_losses,) = self._row_losses(trees, kept, [int(by_shrinkage.argmax())])
        skill = float((chances * skills).sum())
        size_price = size_penalty / (size + real.easy_leaves)
        return Validated(pruning, size, row_losses, skill, best_skill, size_penalty, size_price)

    def skill(self, losses: Floats) -> float:
        """The share of the held-out rows' loss that is saved, if they have these losses."""
        return float(1 - losses.sum() / self.loss)

    def lead(self, losses: Floats, others: Floats, skill: float | None = None) -> float:
        """By how many standard errors some losses of the held-out rows are less than the `others`.

        `skill` takes the place of the difference in skill that they show.
        """
        real, rows = self.real, self.held_out
        weights, gaps = real.records[rows, WEIGHT], others - losses
        saved = gaps.sum() if skill is None else skill * self.loss
        gaps -= weights * (gaps.sum() / weights.sum())
        by_group = sums(real.groups[rows], gaps / np.sqrt(real.copies[rows]), 0)
        # Trees that differ in no answer have no error, but one row might have told them apart.
        return float(saved / np.hypot(dot(by_group, by_group) ** 0.5, self.loss / self.n_rows))

    def _chances(self, merits: Floats, skill: float, softness: float) -> Floats:
        """How likely each choice is to be the best. Their average is steadier than the winner."""
        noise = softness * max(1 - skill, 1 / self.n_rows) / self.n_rows
        chances = np.exp((merits - merits.max()) / noise)
        return chances / chances.sum()

    def _trees(self, rows_for: Callable[[int], SampleRows], grower: Grower) -> list[_FoldTree]:
        real = self.real

        def without(fold: int) -> _FoldTree:
            rows, held_out = rows_for(fold), real.in_fold(fold)
            sketch = grower.grow(grower.stem(rows, rows.outside(fold)))
            known = sketch.totals if rows is real else sketch.counted(real, real.outside(fold))
            answers = [_answers(sketch, known, each, real) for each in tuning.SHRINKAGES]
            totals = sketch.counted(real, held_out)
            losses = np.array([real.losses(totals, each) for each in answers])
            return _FoldTree(sketch, held_out, answers, losses)

        return self._workers.map(without, self.folds)

    def _row_losses(
        self, trees: list[_FoldTree], kept: list[Flags], shrinkages: Sequence[int]
    ) -> Floats:
        """The loss of each held-out row at some shrinkages, with only the `kept` splits."""
        losses = []
        for tree, own in zip(trees, kept, strict=True):
            tree.sketch.used["left"][~own] = -1
            ends = tree.sketch.ends(tree.held_out)
            answers = (tree.answers[at] for at in shrinkages)
            losses.append([self.real.row_losses(tree.held_out, each, ends) for each in answers])
        return np.concatenate(losses, axis=1)


def _geometric(values: Floats | tuple[float, ...], chances: Floats) -> float:
    """The geometric mean of some values, which have these chances."""
    return float(np.exp(chances @ np.log(values)))


def _answers(sketch: Sketch, totals: Floats, shrinkage: float, real: SampleRows) -> Floats:
    """Each node's answer. Of two classes its majority keeps half its lead, as in the model."""
    answers = sketch.answers(totals, shrinkage * real.borrowed)
    if real.labelled and real.n_slots == 1:
        bound = (sketch.answers(totals, 0) + 0.5) / 2
        answers = np.where((answers - bound) * (bound - 0.5) < 0, bound, answers)
    return answers
