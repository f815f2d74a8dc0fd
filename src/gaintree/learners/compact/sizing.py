"""How large a tree the rows support, and what it loses by being cut to a size that can be read."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaintree.fitting.folds import fold_tables
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.pruning import collapse_prices
from gaintree.learners.compact import tuning
from gaintree.learners.compact.charges import Charges
from gaintree.learners.compact.scoring import recipe
from gaintree.predict.counting import count_table
from gaintree.predict.scores import squared_errors
from gaintree.sources.memory import MemorySource
from gaintree.support.arrays import Flags, Floats, sums
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.tree.estimates import Estimation
from gaintree.tree.tree import Tree


@dataclass(frozen=True)
class SkillCurve:
    skills: Floats  # by the number of leaves, less one

    @classmethod
    def of(cls, tree: Tree, loss: Floats, errors: Floats) -> Self:
        """Splits are given up in the order of weakest-link pruning by `loss`."""
        inner = ~tree.is_leaf
        order = np.argsort(-collapse_prices(tree, loss)[inner], kind="stable")
        return cls(np.append(0.0, tree.falls(errors)[inner][order].cumsum() / (errors[0] or 1)))

    def size(self, most_lost: float) -> int:
        """The fewest leaves that keep most of the best skill, and lose no more than this."""
        best = self.skills.max()
        enough = max(tuning.KEPT_SKILL * best, best - most_lost)
        return max(int(np.argmax(self.skills >= enough)) + 1, tuning.EASY_LEAVES)

    def notices(self, n_leaves: int, supported: int) -> list[str]:
        own, best = self.skills[:n_leaves].max(), self.skills.max()
        if supported <= n_leaves or best - own <= tuning.NOTICEABLE * best or own <= 0:
            return []
        return [
            f"The tree was kept to {n_leaves:,} leaves so that it can be read. More leaves would "
            f"add about {best - own:.2g} to a skill of about {own:.2g}. For the largest tree that "
            f"the rows support, set `max_leaves` to {supported}; `sizes` scores those between."
        ]


def validated(
    table: Table, job: Job, charges: Charges, estimation: Estimation
) -> tuple[Charges, SkillCurve]:
    """Grows a tree on two thirds of the rows, and tries it on the rest.

    Of the strictnesses that do well there, the charges get the nearest to their own.
    """
    training, held_out = next(fold_tables(table, 3))
    job = replace(job, worksheet=False, progress=None)
    with Workers(1) as workers:
        source = MemorySource.of(training, True, workers)
        tree = grow(source, recipe(source, job, charges.row_weight), job)
    tree = replace(tree, estimation=estimation)
    errors = squared_errors(tree, count_table(tree, held_out).stats)

    trials = np.minimum(charges.strictness * 2 ** np.arange(-1.5, 1.1, 0.5), 1)
    choices = [replace(charges, strictness=each) for each in trials.tolist()]
    prunings = [each.kept(tree, each.loss(tree)) for each in choices]
    gains = np.array([tree.falls(errors)[kept].sum() for kept in prunings])
    good = np.flatnonzero(gains >= gains.max() - tuning.NOTICEABLE * abs(gains.max()))
    best = good[abs(trials[good] - charges.strictness).argmin()]
    errors = errors[np.append(True, prunings[best][tree.parent[1:]])]
    tree = tree.pruned(prunings[best])
    return choices[best], SkillCurve.of(tree, choices[best].loss(tree), errors)


def paths_to_lost_classes(supported: Tree, tree: Tree) -> Flags:
    """The splits of `supported` that lead to a clear class which `tree` never answers.

    A class is clear if most of its rows are in leaves of which they are most. However rare it is,
    and so however little it adds to the skill, it keeps those leaves.
    """
    if not tree.target.categories:
        return np.zeros(len(supported), bool)
    stats, ends = supported.stats, tree.stats.take(np.flatnonzero(tree.is_leaf))
    own = supported.is_leaf[stats.owners] & (2 * stats.amounts > stats.total[stats.owners])
    lost = 2 * sums(stats.places, stats.amounts * own, stats.width) > stats[0]
    lost[ends.places[ends.amounts == ends.largest[ends.owners]]] = False
    if not lost.any():
        return np.zeros(len(supported), bool)
    leaves = sums(stats.owners, (own & lost[stats.places]).astype(float), len(supported))
    return (supported.sum_upward(leaves) > 0) & ~supported.is_leaf
