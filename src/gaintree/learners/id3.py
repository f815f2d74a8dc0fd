"""ID3: the split with the most information gain, until a node is pure or nothing varies in it."""

from gaintree.counts.search import Blanks, Search
from gaintree.fitting.error_pruning import prune_by_errors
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

METHOD = Method(
    Criterion.ENTROPY, "gain", "The highest information gain wins, and of equals the first column."
)


def recipe(source: Source, min_leaf: float | None) -> Recipe:
    search = Search(Criterion.ENTROPY, Blanks.OWN_BRANCH, subsets=False, min_leaf=min_leaf or 0)
    return Recipe(search, by_gain, placing(source.schema, midpoints), METHOD)


def learn(source: Source, job: Job) -> Tree:
    tree = grow(source, recipe(source, job.min_leaf), job)
    if job.prune:
        assert isinstance(source, MemorySource)
        tree = prune_by_errors(tree, source.table)
    return keep_best_splits(tree, Criterion.ENTROPY, job.max_leaves)
