"""`compact`: the learner for a tree that is both small and accurate.

any table        grow, with a charge on each split -> prune at a price for each leaf
few rows         a teacher makes up more rows; classes: refit the tree to them,
                 regression: grow again on them -> restate it in the real rows
last             keep to `max_leaves` -> merge splits on one column
"""

from dataclasses import replace

import numpy as np

from gaintree.fitting.error_pruning import cheapest_pruning
from gaintree.fitting.growth import SLACK, grow
from gaintree.fitting.job import Job
from gaintree.fitting.leaf_limit import keep_best_splits
from gaintree.fitting.recipe import Recipe
from gaintree.learners.compact import pruning
from gaintree.learners.compact.grounding import grounded
from gaintree.learners.compact.merging import merged
from gaintree.learners.compact.refit import refit
from gaintree.learners.compact.scoring import recipe
from gaintree.learners.compact.teacher import teach
from gaintree.predict.counting import count_table
from gaintree.sources.memory import MemorySource
from gaintree.sources.source import Source
from gaintree.tree.estimates import Estimation
from gaintree.tree.stats import MEAN, SQUARED_ERROR, WEIGHT, NodeStats
from gaintree.tree.tree import Tree

__all__ = ["FEW_ROWS", "learn", "recipe"]

FEW_ROWS = 10_000  # up to here a teacher helps, and the rows must be in memory
FEW_COLUMNS = 1_000
SMOOTHING = 1.0

# The prices of a leaf. Those for classes are times the error scale, and the others times the noise.
CLASS_PRICE, CLASS_PRICE_BEFORE_REFIT, CLASS_PRICE_IN_REFIT = 0.48, 0.34, 0.55
MEAN_PRICE, MEAN_PRICE_TAUGHT = 8.0, 3.5

# Made-up rows are many and carry no noise of their own, so finer splits can be trusted.
TAUGHT_MIN_LEAF, TAUGHT_CHARGE = 0.3, 0.5
REFIT_RULE = (
    " After pruning, each split was refitted to make the fewest errors on the real rows and on "
    "rows that were made up from them and labelled by a forest. The counts are of real rows."
)
TAUGHT_RULE = (
    " The scores are over the real rows and rows that were made up from them and labelled by a "
    "forest, with half of that charge. The counts are of real rows."
)


def learn(source: Source, job: Job) -> Tree:
    limited = job.max_depth is not None or job.max_leaves is not None
    rules = recipe(source, job.min_leaf, limited)
    tree, finding_bits = grow(source, rules, job), None
    if job.prune and tree.regression:
        tree = pruning.prune_means(tree, MEAN_PRICE)
        if small := _worth_teaching(source, tree):
            tree = _regrown(small, job)
    elif job.prune:
        n_columns = len(source.schema.columns)
        grown, (tree, _, finding_bits) = tree, pruning.prune_classes(tree, n_columns, CLASS_PRICE)
        if small := _worth_teaching(source, tree):
            tree = _refitted(grown, small, rules, job)
    tree = merged(keep_best_splits(tree, rules.search.criterion, job.max_leaves), finding_bits)
    return tree if tree.regression else replace(tree, estimation=Estimation(SMOOTHING))


def _worth_teaching(source: Source, tree: Tree) -> MemorySource | None:
    """A teacher could only blur a tree that is exact, or invent a pattern where there is none."""
    if not isinstance(source, MemorySource) or len(source.columns) > FEW_COLUMNS:
        return None
    table = source.table
    n_rows = len(table) if table.counts is None else table.counts.sum()
    leaves = tree.stats[tree.is_leaf]
    errors = leaves[:, SQUARED_ERROR] if tree.regression else np.count_nonzero(leaves, axis=1) - 1
    return source if n_rows <= FEW_ROWS and len(tree) > 1 and errors.any() else None


def _refitted(grown: Tree, source: MemorySource, rules: Recipe, job: Job) -> Tree:
    tree, scale, finding_bits = pruning.prune_classes(
        grown, len(source.columns), CLASS_PRICE_BEFORE_REFIT
    )
    # The refit counts only errors, and so would drop a finding.
    answers, first = tree.answers, np.minimum(tree.first_child, len(tree) - 2)
    findings = (answers[first] == answers[first + 1]) & (
        pruning.bits_explained(tree) > finding_bits
    )
    fixed = pruning.with_ancestors(tree, findings | pruning.is_forced(tree))
    augmented = teach(source.table, source.workers)
    root = refit(tree, augmented, fixed, CLASS_PRICE_IN_REFIT * scale)
    tree = replace(tree, method=replace(tree.method, rule=tree.method.rule + REFIT_RULE))
    return grounded(root, tree, source.table, rules.search.min_leaf, rules.place)


def _regrown(source: MemorySource, job: Job) -> Tree:
    augmented = teach(source.table, source.workers)
    taught = MemorySource.of(augmented.table, True, source.workers)
    min_leaf = TAUGHT_MIN_LEAF if job.min_leaf is None else job.min_leaf
    rules = recipe(taught, min_leaf, charged=TAUGHT_CHARGE)
    tree = grow(taught, rules, job)

    # A leaf will answer with the mean of its real rows, so that is the answer to judge it by.
    real = count_table(tree, augmented.real).stats[:]
    errors = tree.stats.squared_error + tree.weight * (tree.stats.mean - real[:, MEAN]) ** 2
    price = MEAN_PRICE_TAUGHT * pruning.size_factor(tree.weight[0]) * augmented.noise
    enough = real[:, WEIGHT] > max((job.min_leaf or 0) - SLACK, 0)
    kept = cheapest_pruning(tree, np.where(enough, errors + price, np.inf))
    method = replace(tree.method, rule=tree.method.rule + TAUGHT_RULE)
    tree = replace(tree, stats=NodeStats.of(real, True), method=method).pruned(kept)
    return grounded(tree.linked()[0], tree, source.table, job.min_leaf or 0, rules.place)
