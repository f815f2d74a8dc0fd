"""Made-up rows for a small table, labelled by a forest that is then thrown away.

A few rows leave many splits tied or nearly so. The forest knows better than any one tree what lies
between the rows, and the made-up rows pass that on. This is a born-again tree, on rows made much as
MUNGE makes them, with extremely randomised trees for its teacher.
"""

from dataclasses import replace

import numpy as np
from numpy.random import RandomState  # its streams are frozen, so trees do not change with NumPy

from gaintree.learners.compact import tuning
from gaintree.learners.compact.arena_kernel import Arena
from gaintree.learners.compact.coding import loaded
from gaintree.learners.compact.forest_kernel import RandomTrees
from gaintree.learners.compact.rows import SearchRows
from gaintree.support.arrays import Array, Floats, Ints, offsets
from gaintree.tree.tree import Tree


class Teacher:
    lead: float  # how well it foretells the pupil's errors on unseen rows, in standard errors
    unexplained: float  # the share of the squared error that it leaves on such rows
    price: float  # what a leaf must take off the squared error of its rows

    def __init__(self, rows: SearchRows, pupil: Tree) -> None:
        random, real = RandomState(0), _written_out(rows)
        parents = np.tile(np.arange(len(real)), max(tuning.FEW_ROWS // len(real), 1))
        partners = (_near_rows if rows.regression else _classmates)(real, parents, random)
        everyone = np.append(np.arange(len(real)), parents)
        mixed = replace(
            real,
            codes=np.hstack([real.codes, _mixed(real, parents, partners, random)]),
            target=real.target[everyone],
            weights=real.weights[everyone],
            reals=np.append(real.reals, np.zeros(len(parents))),
        )
        votes, unseen, known = _votes(mixed, len(real), pupil, random)

        truth = np.zeros_like(known)
        truth[np.arange(len(real)), real.slots] = real.amounts / real.weights
        foretold = real.weights * ((unseen - known) * (truth - known)).sum(axis=1)
        # Neighbours foretell each other, so each agreement is counted about twice.
        self.lead = float(foretold.sum() / (np.sqrt(2 * (foretold**2).sum()) or 1))
        errors, n_rows = ((unseen - truth) ** 2).sum(axis=1), real.weights.sum()
        if rows.regression:  # by the mean absolute error, which a few outliers do not rule
            noise = np.pi / 2 * np.average(np.sqrt(errors), weights=real.weights) ** 2
            self.price = tuning.MEAN_PRICE * noise
        else:  # a wrong row costs twice as much where each class has a slot
            noise, wrong = np.average(errors, weights=real.weights), min(rows.n_slots, 2)
            self.price = tuning.CLASS_PRICE * wrong * np.cbrt(noise / wrong + 1 / n_rows)
            self.price *= np.sqrt(2 / max(rows.n_slots, 2))
        self.price *= n_rows**0.25  # more rows make a finer tree certain, but not worth reading
        self.unexplained = min(float(noise / real.variance + 1 / n_rows), 1)

        self._mixed, self._votes = replace(mixed, noise=noise), votes

    def rows(self, rates: bool) -> SearchRows:
        """The real rows and then the made-up ones, which together weigh what the real did.

        Of two classes a made-up row has the forest's rate, if `rates`, and else its answer.
        """
        rows, votes = self._mixed, self._votes
        as_voted = rows.regression or (rates and rows.n_slots == 1)
        labels, sureness = (votes[:, 0], 1) if as_voted else _likeliest(votes)
        real, made_up = rows.weights[: -len(votes)], rows.weights[-len(votes) :] * sureness
        made_up *= tuning.TAUGHT_SHARE * real.sum() / made_up.sum()
        return replace(
            rows,
            target=np.append(rows.target[: len(real)], labels),
            weights=np.append(real * (1 - tuning.TAUGHT_SHARE), made_up),
        )


def _written_out(rows: SearchRows) -> SearchRows:
    """Each repeat as a row, by class, in an order that no change of units alters."""
    order = np.lexsort([*rows.codes, rows.target])
    single = replace(rows, weights=rows.weights / rows.reals, reals=np.ones(len(rows)))
    return single.take(np.repeat(order, rows.reals[order].astype(np.intp)))


def _classmates(real: SearchRows, rows: Ints, random: RandomState) -> Ints:
    """A random row of the same class for each."""
    sizes, labels = np.bincount(real.target), real.target[rows]
    return offsets(sizes)[labels] + (random.random_sample(len(rows)) * sizes[labels]).astype(int)


def _near_rows(real: SearchRows, rows: Ints, random: RandomState) -> Ints:
    """Numbers are as far apart as their quantiles, and two categories are a half apart."""
    choices = random.randint(len(real), size=(tuning.PARTNER_CHOICES, len(rows)))
    distances = np.where(choices == rows, np.inf, 0).astype(np.float32)
    for codes, ordered in zip(real.codes, real.ordered, strict=True):
        if ordered:
            counts = np.bincount(codes)
            quantiles = ((np.cumsum(counts) - counts / 2) / len(codes)).astype(np.float32)[codes]
            distances += abs(quantiles[choices] - quantiles[rows])
        else:
            distances += np.float32(0.5) * (codes[choices] != codes[rows])
    return choices[distances.argmin(axis=0), np.arange(len(rows))]


def _mixed(real: SearchRows, parents: Ints, partners: Ints, random: RandomState) -> Array:
    """Half of the categories and blanks are the partner's.

    A number moves by codes: up to half way to the partner's, or for classes by half of that
    distance on average, and as often away.
    """
    own, other = real.codes.take(parents, axis=1), real.codes.take(partners, axis=1)
    draws = random.random_sample(own.shape).astype(np.float32)
    steps = draws / 2 if real.regression else (draws - 0.5) * 3**0.5
    moved = np.rint(own + steps * (other - own.astype(np.float32)))
    moved = moved.clip(1, real.n_codes[:, None].astype(np.float32) - 1).astype(np.uint16)
    movable = real.ordered.view(bool)[:, None] & (own > 0) & (other > 0)
    return np.where(movable, moved, np.where(draws < 0.5, other, own))


def _votes(
    rows: SearchRows, n_real: int, pupil: Tree, random: RandomState
) -> tuple[Floats, Floats, Floats]:
    """The forest's answers for the made-up rows; then for the real rows, those of the trees that
    did not see each (and one vote of the pupil's), and the pupil's.
    """
    free = replace(rows, directions=np.zeros_like(rows.directions))
    # A pure leaf would ignore the weights, so the more they differ, the more rows a leaf has.
    unevenness = n_real / rows.weights[:n_real].sum() - 1
    arena = Arena(free, 0.5 + tuning.SHRINKAGE / 2 * unevenness, n_real, 2 * n_real + len(pupil))
    columns = np.arange(n_columns := len(rows.columns))
    if n_columns >= tuning.MOST_COLUMNS:  # most are likely noise, so the pupil's come up more often
        used = np.searchsorted(rows.columns, pupil.used_columns)
        columns = np.append(columns, np.repeat(used, n_columns // 3 // len(used)))
    forest = RandomTrees(arena, columns.astype(np.intp), round(2 * n_columns**0.5))
    known = np.zeros((n_real, rows.n_slots))
    forest.vote(loaded(pupil, rows, arena, n_real), np.ones(n_real, np.uint8), known)
    votes, voters = np.zeros((len(rows), rows.n_slots)), np.ones(len(rows), np.uint8)
    # The trees of a tiny table cost little and differ much, so it gets up to six times as many.
    n_trees = tuning.N_TREES * int(np.clip(tuning.FOREST_ROWS / n_real, 1, 6))
    left_out = random.random_sample((n_trees, n_real)) > tuning.SEEN_SHARE
    left_out[np.arange(n_trees), np.arange(n_trees) % n_real] = False
    for out in left_out:
        voters[:n_real] = out
        seed, taken = random.randint(2**31 - 1), np.flatnonzero(~out).astype(np.int32)
        forest.vote(forest.grow(seed, taken), voters, votes)
    unseen = (known + votes[:n_real]) / (left_out.sum(axis=0) + 1)[:, None]
    return votes[n_real:] / n_trees, unseen, known


def _likeliest(votes: Floats) -> tuple[Ints, Floats]:
    """And how far it is ahead, so that the real rows decide where the forest is unsure."""
    votes = np.hstack([1 - votes, votes]) if votes.shape[1] == 1 else votes
    second, first = np.partition(votes, -2, axis=1)[:, -2:].T
    return votes.argmax(axis=1), first - second + 1e-3
