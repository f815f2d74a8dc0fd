"""CART: exact two-way splits by Gini impurity or variance."""

from gaintree.counts.search import Blanks, Search
from gaintree.fitting.cost_complexity import prune_by_cross_validation
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.leaf_limit import keep_best_splits
from gaintree.fitting.recipe import Recipe, by_gain, placing
from gaintree.sources.memory import MemorySource
from gaintree.sources.source import Source
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Method
from gaintree.tree.thresholds import midpoints
from gaintree.tree.tree import Tree

MOST_EXHAUSTIVE = 12


def recipe(source: Source, min_leaf: float | None) -> Recipe:
    regression = source.schema.regression
    search = Search(
        Criterion.VARIANCE if regression else Criterion.GINI,
        Blanks.LEARNED_SIDE,
        subsets=True,
        min_leaf=min_leaf or 0,
        most_exhaustive=MOST_EXHAUSTIVE,
    )
    rule = f"The largest fall in {search.criterion.words} wins, and of equals the first column."
    return Recipe(
        search, by_gain, placing(source.schema, midpoints), Method(search.criterion, "gain", rule)
    )


def learn(source: MemorySource, job: Job) -> Tree:
    rules = recipe(source, job.min_leaf)
    tree = grow(source, rules, job)
    if job.prune:
        tree = prune_by_cross_validation(tree, source.table, rules, job, source.workers)
    return keep_best_splits(tree, rules.search.criterion, job.max_leaves)
