"""CART: exact two-way splits by Gini impurity, entropy or variance."""

from dataclasses import replace

from gaintree.counts.settings import Blanks, Search
from gaintree.fitting.cost_complexity import prune_by_cross_validation
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.leaf_limit import within_leaf_limit
from gaintree.fitting.recipe import Recipe, by_gain, threshold_placer
from gaintree.sources.memory import MemorySource
from gaintree.sources.source import Source
from gaintree.tree.criterion import Criterion
from gaintree.tree.estimates import Estimation
from gaintree.tree.evidence import Method
from gaintree.tree.thresholds import midpoints
from gaintree.tree.tree import Tree

MOST_EXHAUSTIVE = 12
CRITERIA = {"gini": Criterion.GINI, "entropy": Criterion.ENTROPY}
MONOTONE_RULE = " A split is passed over if it would go against a monotone direction in the tree."


def recipe(source: Source, job: Job) -> Recipe:
    criterion = CRITERIA[job.criterion] if job.criterion else source.schema.target.criterion
    search = Search(
        criterion,
        Blanks.LEARNED_SIDE,
        subsets=True,
        min_leaf=job.min_leaf or 0,
        most_exhaustive=MOST_EXHAUSTIVE,
        directions=job.directions(len(source.schema.columns)),
    )
    rule = f"The largest fall in {criterion.words} wins, and of equals the first column."
    rule += MONOTONE_RULE * bool(job.monotone)
    return Recipe(
        search, by_gain, threshold_placer(source.schema, midpoints), Method(criterion, "gain", rule)
    )


def learn(source: Source, job: Job) -> Tree:
    rules = recipe(source, job)
    tree = grow(source, rules, job)
    if job.validation:
        tree = job.validated(tree)
    elif job.prune:
        assert isinstance(source, MemorySource)
        tree = prune_by_cross_validation(tree, source, rules, job)
    return replace(within_leaf_limit(tree, job), estimation=Estimation(monotone=job.monotone))
