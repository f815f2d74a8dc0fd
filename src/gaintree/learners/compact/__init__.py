"""`compact`: the tree with the best probabilities or means for its size."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from gaintree.counts.settings import SLACK
from gaintree.fitting.grown import with_larger_branch_defaults
from gaintree.fitting.growth import grow, rescored
from gaintree.fitting.job import Job
from gaintree.fitting.leaf_limit import check_forced_leaves, within_leaf_limit
from gaintree.fitting.pruning import cheapest_pruning, is_forced, pruning_path
from gaintree.learners.compact import scoring
from gaintree.learners.compact.coding import loaded, unloaded
from gaintree.learners.compact.merging import merged
from gaintree.learners.compact.rows import SAMPLE_ROWS, Sample, SearchRows
from gaintree.learners.compact.search import Costs, TreeSearch
from gaintree.learners.compact.sizing import A_BIT, charged_loss, charges
from gaintree.learners.compact.teacher import taught
from gaintree.tree.criterion import squared_loss
from gaintree.tree.estimates import Estimation
from gaintree.tree.evidence import TIE, Reason

FEW_ROWS = 10_000
TAUGHT_ROWS = 5000
TRUST, TRUST_POWER = 0.8, 0.5
PRICE = {False: 5.0, True: 5.0}
NOISE_POWER = {False: 0.5, True: 1.0}
SIZE_POWER, CLASS_POWER = 0.25, 0.5
LIMITED_PRICE = 0.5
TAUGHT_BIT = 0.5
SEARCH_BIT = 1.0
DOUBLING, EASY, KEPT_SKILL = 0.02, 24, 0.96
WORK, SMALL_WORK = 1e8, 0
SHRINKAGE = {False: 20, True: 20}
MOST_COLUMNS = 64
MOST_CLASSES = 100
ROWS_A_LEAF = 400
RESCORE = True
GROWN = 2
PUPIL = 1
GATE = -9
LOG = __import__("collections").deque(maxlen=10)
U_CHARGE = 1


def recipe(source, job):
    return scoring.recipe(source, job if isinstance(job, Job) else Job(min_leaf=job))


def learn(source, job):
    return Fit(source, job).tree(job.max_leaves)


class Fit:
    def __init__(self, source, job):
        self.source, self.job = source, job
        schema = source.schema
        deep = (
            job.max_leaves is None
            and job.max_depth is not None
            and 2 ** min(job.max_depth, 30) * ROWS_A_LEAF > SAMPLE_ROWS
        )
        unsampled = deep and source.n_rows > 4 * SAMPLE_ROWS and not source.weighted
        self.sample = None if unsampled else Sample.of(source, job)
        self.row_weight = self.sample.row_weight if self.sample else 1.0
        self.recipe = scoring.recipe(source, job, self.row_weight)
        most = job.max_leaves and job.max_leaves * (GROWN if job.prune else 1)
        self.grown = grow(source, self.recipe, replace(job, prune=False, max_leaves=most))
        self.ordered = np.array([each.numeric or each.ordinal for each in schema.columns])
        self.n_values = np.full(len(schema.columns), 255)
        self.rows = None
        if self.sample and len(self.grown) > 1:
            self.rows = SearchRows.of(self.sample, self._columns(), job)
            self.n_values[self.rows.columns] = self.rows.n_codes - 1

    def _columns(self):
        grown, n = self.grown, len(self.ordered)
        if n <= MOST_COLUMNS:
            return np.arange(n)
        listed = grown.rivals.column >= 0
        gains = np.zeros(n)
        np.maximum.at(
            gains, grown.rivals.column[listed], (grown.rivals.gain * grown.weight[:, None])[listed]
        )
        return np.union1d(np.argsort(-gains, kind="stable")[:MOST_COLUMNS], grown.used_columns)

    def loss(self, tree, trust):
        loss = charged_loss(
            tree, trust * charges(tree, self.n_values, self.ordered, self.row_weight)
        )
        loss[is_forced(tree)] = np.inf
        return loss

    def cut(self, tree, trust, most=None):
        loss = self.loss(tree, trust)
        tolerance = TIE * squared_loss(tree.stats)[0]
        small = tree.rows.total < (self.job.min_leaf or 0) - SLACK
        small[0] = False
        splittable = np.bincount(tree.parent[1:], small[1:], len(tree)) == 0
        kept = cheapest_pruning(tree, loss, tolerance, splittable)
        tree = tree.pruned(kept)
        if most is not None and tree.n_leaves > most:
            tree = tree.pruned(pruning_path(tree, self.loss(tree, trust), most).kept(most))
        return tree

    def tree(self, max_leaves):
        job, grown = self.job, self.grown
        regression = grown.regression
        if max_leaves is not None:
            check_forced_leaves(grown, max_leaves)
        if not job.prune:
            return self.finished(within_leaf_limit(grown, job))
        strict = self.cut(grown, 1)
        if len(strict) == 1:
            return self.finished(strict)
        n = grown.weight[0] / self.row_weight
        whole = squared_loss(grown.stats)[0]
        u = min(
            charged_loss(
                strict, U_CHARGE * charges(strict, self.n_values, self.ordered, self.row_weight)
            )[strict.is_leaf].sum()
            / whole
            + 1 / n,
            1,
        )
        trust = TRUST * u**TRUST_POWER
        supported = self.cut(grown, trust)
        exact = squared_loss(supported.stats)[supported.is_leaf].sum() <= TIE * whole
        limited = max_leaves is not None or job.max_depth is not None
        teach = (
            self.rows is not None
            and not exact
            and self.sample.share == 1
            and self.rows.reals.sum() <= TAUGHT_ROWS
        )
        most = min(max_leaves or 10**9, 2 * supported.n_leaves + 16)
        if not limited and not exact and not teach and supported.n_leaves > EASY:
            path = pruning_path(supported, self.loss(supported, trust))
            skill = whole - np.minimum.accumulate(path.losses)
            skill = skill / skill[-1]
            sizes = np.arange(1, len(skill) + 1)
            worth = skill - DOUBLING * np.log2(np.maximum(sizes, EASY))
            most = int(sizes[np.where(skill >= KEPT_SKILL, worth, -np.inf).argmax()])
        elif not limited and not teach and not exact:
            most = EASY
        greedy = self.cut(supported, trust, most)
        rows = self.rows
        if (
            rows is None
            or rows.n_slots > MOST_CLASSES
            or (self.sample.share < 1 and greedy.n_leaves * ROWS_A_LEAF > SAMPLE_ROWS)
        ):
            return self.finished(greedy)
        work = WORK
        if teach:
            noise = rows.variance * u
            price = (
                PRICE[regression]
                * rows.variance
                * u ** NOISE_POWER[regression]
                * (n / 500) ** SIZE_POWER
            )
            price *= (2 / max(rows.n_slots, 2)) ** CLASS_POWER * (LIMITED_PRICE if limited else 1)
            costs = Costs(price, TAUGHT_BIT)
            rows, beta, z = taught(rows, noise, strict if PUPIL else supported)
            LOG.append((beta, z))
            if z < GATE:
                return self.finished(self.cut(strict, 1, most))
            work = WORK if max_leaves else SMALL_WORK
        else:
            costs = Costs(0, SEARCH_BIT * A_BIT * trust, np.log2(len(self.ordered)) + 1)
        least = (job.min_leaf or 0) * self.sample.share
        least += 3 * (least * (1 - self.sample.share)) ** 0.5
        search = TreeSearch(rows, costs, most, max(least, 1) - SLACK, job.max_depth or 10_000)
        root = loaded(greedy, rows, search.arena, len(rows))
        search.improve(root, most, work)
        found = unloaded(search.arena, root, rows, self.sample.table, greedy, self.recipe.place)
        found = with_larger_branch_defaults(found.recounted(*self.source.count(found)))
        if self.sample.share < 1:
            found = found.recounted(*self.source.count(found))
        if not teach:
            found = self.cut(found, trust * 0.5)
            own, other = (self.loss(each, trust)[each.is_leaf].sum() for each in (found, greedy))
            if own >= other - TIE * whole:
                return self.finished(greedy)
        if RESCORE:
            found = rescored(self.source, self.recipe, job, found)
        return self.finished(found)

    def finished(self, tree):
        loss = squared_loss(tree.stats)
        u = loss[tree.is_leaf].sum() / loss[0] if loss[0] else 0
        estimation = Estimation(
            0 if tree.regression else self.row_weight,
            self.job.monotone,
            SHRINKAGE[tree.regression] * u * self.row_weight,
        )
        return merged(replace(tree, estimation=estimation))
