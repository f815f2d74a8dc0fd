"""ID3: the split with the best score, until a node is pure or nothing varies in it."""

import numpy as np

from gaintree.counts.search import Candidates, Nodes
from gaintree.counts.settings import Blanks, Search
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.recipe import Ranking, Recipe, by_gain, threshold_placer
from gaintree.learners import c45
from gaintree.sources.source import Source
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Method
from gaintree.tree.thresholds import midpoints
from gaintree.tree.tree import Tree

METHODS = {
    "entropy": Method(
        Criterion.ENTROPY,
        "gain",
        "The highest information gain wins, and of equals the first column.",
    ),
    "gain_ratio": Method(
        Criterion.ENTROPY,
        "gain ratio",
        "The highest gain ratio wins, and of equals the first column. A column of numbers is cut "
        "where its gain is highest.",
    ),
    "gini": Method(
        Criterion.GINI,
        "gain",
        "The least Gini impurity after the split (the Gini index) wins, which is the highest gain, "
        "and of equals the first column.",
    ),
}


def recipe(source: Source, job: Job) -> Recipe:
    method = METHODS[job.criterion or "entropy"]
    search = Search(method.criterion, Blanks.OWN_BRANCH, subsets=False, min_leaf=job.min_leaf or 0)
    rank = _by_gain_ratio if job.criterion == "gain_ratio" else by_gain
    return Recipe(search, rank, threshold_placer(source.schema, midpoints), method)


def learn(source: Source, job: Job) -> Tree:
    return c45.pruned(grow(source, recipe(source, job), job), source, job)


def _by_gain_ratio(candidates: Candidates, nodes: Nodes) -> Ranking:
    ranking = by_gain(candidates, nodes)
    has_ratio = ranking.eligible & (candidates.split_info > 0)
    ratio = np.divide(candidates.gain, candidates.split_info, ranking.score.copy(), where=has_ratio)
    return ranking._replace(score=ratio)
