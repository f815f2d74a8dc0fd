"""Made-up rows for a small table, labelled by a forest that is then thrown away.

A few rows leave many splits tied or nearly so. The forest knows better than any one tree what lies
between the rows, and the made-up rows pass that on. This is a born-again tree, on rows made much as
MUNGE makes them, with extremely randomised trees for its teacher.
"""

from dataclasses import replace

import numpy as np
from numpy.random import RandomState  # its streams are frozen, so trees do not change with NumPy

from gaintree.learners.compact.arena_kernel import Arena
from gaintree.learners.compact.coding import loaded
from gaintree.learners.compact.moves_kernel import Mover
from gaintree.learners.compact.rows import SearchRows
from gaintree.support.arrays import Array, Floats, Ints, offsets

N_TREES = 32
MADE_UP_ROWS = 4000
MOST_COPIES = 40
MIXING = 0.5  # the share of the way to its partner that a made-up row goes
PARTNER_CHOICES = 16  # in regression, the partner is the nearest of so many random rows
MADE_UP_SHARE = {False: 0.6, True: 0.9}  # of the weight, by whether the task is regression
HARD = 1
BAG = 0.75
BOOST = 1.5
LEAST_BETA = 1.0
FMIN = 0.5
FLOCAL = 0
TRIES = {False: 1, True: 2}
SWAP = 0.5


def taught(rows: SearchRows, noise: float, pupil) -> SearchRows:
    """The real rows and then the made-up ones, which together weigh what the real did."""
    order = np.lexsort([*rows.codes, rows.target])
    reals = rows.reals[order].astype(np.intp)
    real = replace(rows, weights=rows.weights / rows.reals, reals=np.ones(len(rows)))
    real = real.take(np.repeat(order, reals))
    random = RandomState(0)
    parents = np.tile(np.arange(len(real)), min(max(MADE_UP_ROWS // len(real), 1), MOST_COPIES))
    partners = (_near_rows if rows.regression else _classmates)(real, parents, random)
    everyone = np.append(np.arange(len(real)), parents)
    mixed = replace(
        real,
        codes=np.hstack([real.codes, _mixed(real, parents, partners, random)]),
        target=real.target[everyone],
        weights=real.weights[everyone],
        reals=np.append(real.reals, np.zeros(len(parents))),
    )
    votes, beta, z = _votes(mixed, len(real), random, pupil)
    votes = votes[len(real) :]

    labels, weights = votes[:, 0], real.weights[parents]
    if not rows.regression and (HARD or rows.n_slots > 1):
        votes = votes if rows.n_slots > 1 else np.hstack([1 - votes, votes])
        second, first = np.partition(votes, -2, axis=1)[:, -2:].T
        labels, weights = votes.argmax(axis=1), weights * (first - second + 1e-3)
        if rows.n_slots == 1 and HARD < 1:
            labels = HARD * labels + (1 - HARD) * votes[:, 1]
    share = MADE_UP_SHARE[rows.regression]
    weights *= share * real.weights.sum() / weights.sum()
    return (
        replace(
            mixed,
            target=np.append(real.target, labels),
            weights=np.append(real.weights * (1 - share), weights),
            noise=noise,
        ),
        beta,
        z,
    )


def _classmates(real: SearchRows, rows: Ints, random: RandomState) -> Ints:
    """A random row of the same class for each. The real rows are sorted by class."""
    sizes, labels = np.bincount(real.target), real.target[rows]
    return offsets(sizes)[labels] + (random.random_sample(len(rows)) * sizes[labels]).astype(int)


def _near_rows(real: SearchRows, rows: Ints, random: RandomState) -> Ints:
    """Numbers are as far apart as their quantiles, and two categories are a half apart."""
    choices = random.randint(len(real), size=(PARTNER_CHOICES, len(rows)))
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
    """A number moves by codes, toward its partner's, or for classes as often away from it."""
    own, other = real.codes.take(parents, axis=1), real.codes.take(partners, axis=1)
    draws = random.random_sample(own.shape).astype(np.float32)
    steps = draws if real.regression else (draws - 0.5) * 12**0.5
    moved = np.rint(own + MIXING * steps * (other - own.astype(np.float32)))
    moved = moved.clip(1, real.n_codes[:, None].astype(np.float32) - 1).astype(np.uint16)
    movable = real.ordered.view(bool)[:, None] & (own > 0) & (other > 0)
    return np.where(movable, moved, np.where(draws < SWAP, other, own))


def _votes(rows: SearchRows, n_real: int, random: RandomState, pupil) -> Floats:
    """The forest's class shares, rate or mean for every row."""
    free = replace(rows, directions=np.zeros_like(rows.directions))
    arena = Arena(free, FMIN, n_real, 2 * n_real)
    arena.a_local_bit = FLOCAL
    forest, votes = Mover(arena), np.zeros((len(rows), rows.n_slots))
    own = forest.answers(root := loaded(pupil, rows, arena, n_real))
    arena.discard(root)
    tries = max(round(TRIES[rows.regression] * len(rows.codes) ** 0.5), 1)
    left_out = random.random_sample((N_TREES, n_real)) > BAG
    unseen = own[:n_real].copy()
    for out in left_out:
        root = forest.random_tree(
            random.randint(2**31 - 1), np.flatnonzero(~out).astype(np.int32), tries
        )
        votes += (answers := forest.answers(root))
        unseen += answers[:n_real] * out[:, None]
        arena.discard(root)
    leads = unseen / (left_out.sum(axis=0) + 1)[:, None] - own[:n_real]
    truth = np.zeros_like(leads)
    truth[np.arange(n_real), rows.slots[:n_real]] = rows.amounts[:n_real] / rows.weights[:n_real]
    weights = rows.weights[:n_real]
    agree = weights * (leads * (truth - own[:n_real])).sum(axis=1)
    beta = agree.sum() / (weights @ (leads**2).sum(axis=1) + 1e-300)
    z = agree.sum() / np.sqrt(agree @ agree + 1e-300)
    return own + np.clip(BOOST * beta, LEAST_BETA, 1) * (votes / N_TREES - own), beta, z
