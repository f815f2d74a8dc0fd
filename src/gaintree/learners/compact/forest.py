"""Made-up rows for a small table, labelled by a forest that is then thrown away.

A few rows leave many splits tied or nearly so. A forest knows better than any one tree what lies
between the rows, and the made-up rows pass that on. This is a born-again tree, on rows made much as
MUNGE makes them, with extremely randomised trees for its teacher.

Each fold has a forest that has not seen it, so that held-out rows can try the teacher too.
"""

from dataclasses import replace

import numpy as np
from numpy.random import RandomState  # its streams are frozen, so trees do not change with NumPy

from gaintree.learners.compact import tuning
from gaintree.learners.compact.nodes import AMOUNT, REAL, SQUARES, WEIGHT
from gaintree.learners.compact.rows import SampleRows, SketchRules
from gaintree.learners.compact.sketch_kernel import Sketch
from gaintree.limits import MAX_DEPTH
from gaintree.support.arrays import Array, Floats, Ints, offsets
from gaintree.support.workers import Workers

LEAST_LEAD = 1e-3  # so that every made-up row has some weight


class Forest:
    """A forest for each fold, and the made-up rows that they label."""

    losses: Floats  # of each real row, by the forest that has not seen it

    def __init__(self, real: SampleRows, columns: Ints, workers: Workers) -> None:
        """The forests split on these columns."""
        self.columns, self.least_lead = columns, tuning.FOREST_LEAD
        random, n_made = RandomState(tuning.SEED), tuning.MADE_UP_ROWS
        weights = real.records[:, WEIGHT].cumsum()
        self._parents = parents = weights.searchsorted(
            (np.arange(n_made) + 0.5) / n_made * weights[-1]
        )
        partners = _partners(real, parents, columns, random)
        everyone = np.append(real.everyone, parents)
        self._real, self._mixed = (
            real,
            replace(
                real,
                codes=np.hstack([real.codes, _mixed(real, parents, partners, columns, random)]),
                records=real.records.take(everyone, axis=0),
                slots=real.slots[everyone],
                folds=real.folds[everyone],
                is_wild=real.is_wild[everyone],
            ),
        )
        folds = range(tuning.FOLDS)
        self._votes = np.array(workers.map(lambda fold: self._forest(fold, columns), folds))
        unseen = self._votes[real.folds, real.everyone]
        self.losses = losses = real.row_losses(real.everyone, unseen, real.everyone)
        self._noise = (losses / real.records[:, WEIGHT])[parents]

    def _forest(self, fold: int, columns: Ints) -> Floats:
        """The answers, for the real and the made-up rows, of a forest that leaves out one fold."""
        real, mixed = self._real, self._mixed
        taken = real.outside(fold)
        # A pure leaf would ignore the weights, so the more they differ, the more rows a leaf has.
        unevenness = real.row_weight * real.n_real / real.weight - 1
        least = max(0.5 + tuning.UNEVEN_ROWS * unevenness, real.n_real / tuning.FOREST_LEAVES)
        free = replace(mixed.columns, directions=np.zeros_like(mixed.columns.directions))
        rules = SketchRules(least, 0, False, MAX_DEPTH, 0)
        tree = Sketch(replace(mixed, columns=free), rules, len(taken) + 1)
        # The trees of a tiny table cost little and differ much, so it gets more of them.
        n_trees = round(tuning.N_TREES * max(tuning.FOREST_ROWS / len(real), 1) ** 0.5)
        votes, columns = np.zeros((len(mixed), real.n_slots)), columns.copy()
        for seed in range(fold * n_trees, (fold + 1) * n_trees):
            tree.start(taken)
            tree.grow_at_random(columns, round(2 * len(columns) ** 0.5), seed + 1)
            votes += tree.answers(tree.totals, 0).take(tree.ends(mixed.everyone), axis=0)
        return votes / n_trees

    def rows(self, fold: int | None = None) -> SampleRows:
        """The real rows and then the made-up ones, which together weigh what the real did.

        The labels are those of the forest that has not seen a fold, or of all the forests.
        """
        real, mixed = self._real, self._mixed
        votes = self._votes[:, len(real) :]
        votes = votes.mean(axis=0) if fold is None else votes[fold]
        records, slots = mixed.records.copy(), mixed.slots.copy()
        made = records[len(real) :]
        weights, values = np.ones(len(made)), votes[:, 0]
        if real.n_slots > 1:
            # The likeliest class weighs its lead, so that real rows decide where that is slim.
            second, first = np.partition(votes, -2, axis=1)[:, -2:].T
            slots[len(real) :] = votes.argmax(axis=1)
            weights, values = first - second + LEAST_LEAD, np.ones(len(made))
        weights *= tuning.TAUGHT_SHARE * real.weight / weights.sum()
        records[: len(real), [WEIGHT, SQUARES, AMOUNT]] *= 1 - tuning.TAUGHT_SHARE
        made[:, WEIGHT], made[:, REAL], made[:, AMOUNT] = weights, 0, weights * values
        made[:, SQUARES] = weights * (values if real.labelled else values**2 + self._noise)
        return replace(mixed, records=records, slots=slots)


def _partners(real: SampleRows, parents: Ints, columns: Ints, random: RandomState) -> Ints:
    """For each parent a row of its fold: any of its class, or else the nearest of a few."""
    groups = real.folds
    if real.labelled:
        labels = real.slots + (real.records[:, AMOUNT] > 0)
        groups = groups + tuning.FOLDS * labels
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    draws = random.random_sample((1 if real.labelled else tuning.PARTNER_CHOICES, len(parents)))
    own = groups[parents]
    choices = order[offsets(sizes)[own] + (draws * sizes[own]).astype(np.intp)]
    if real.labelled:
        return choices[0]
    distances = np.where(choices == parents, np.inf, 0).astype(np.float32)
    for column in columns.tolist():
        codes = real.codes[column].astype(np.float32)
        apart = abs(codes.take(choices) - codes.take(parents))
        # Numbers are as far apart as their ranks, and two categories are a half apart.
        is_ordered = real.columns.ordered[column]
        distances += (
            apart / int(real.columns.n_codes[column]) if is_ordered else apart.clip(max=0.5)
        )
    return choices[distances.argmin(axis=0), np.arange(len(parents))]


def _mixed(
    real: SampleRows, parents: Ints, partners: Ints, columns: Ints, random: RandomState
) -> Array:
    """The codes of the made-up rows. Half of the categories and blanks are the partner's.

    A number moves by ranks: up to half way to the partner's, or for classes by half of that
    distance on average, and as often away.
    """
    codes = real.codes.take(parents, axis=1)
    own, other = codes[columns], real.codes[columns].take(partners, axis=1)
    draws = random.random_sample(own.shape).astype(np.float32)
    steps = (draws - 0.5) * 3**0.5 if real.labelled else draws / 2
    moved = np.rint(own + steps * (other - own.astype(np.float32)))
    first, stop = 2 ** real.columns.shifts[columns, None], real.columns.n_codes[columns, None]
    moved = moved.clip(first.astype(np.float32), stop.astype(np.float32) - 1).astype(np.uint16)
    movable = real.columns.ordered.view(bool)[columns, None] & (own > 0) & (other > 0)
    codes[columns] = np.where(movable, moved, np.where(draws < 0.5, other, own))
    return codes
