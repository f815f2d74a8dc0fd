"""The search's kernels, against plain arithmetic on the rows."""

from itertools import combinations

import numpy as np
import plain_splits as plain
import pytest

import gaintree
from gaintree.fitting.job import Job
from gaintree.learners.compact.coding import loaded, unloaded
from gaintree.learners.compact.learner import CompactFit
from gaintree.learners.compact.search import SplitCost, TreeSearch
from gaintree.learning import fit
from gaintree.options import FileOptions, TableOptions, TreeOptions
from gaintree.predict.counting import count_table
from gaintree.sources.memory import MemorySource
from gaintree.support.workers import Workers

cases = pytest.mark.parametrize(
    ("seed", "n_classes"), [(s, n) for s in range(4) for n in (0, 2, 3)]
)


def searching(seed, n_classes, n_leaves, n_rows=120):
    """A fit, and a search with no costs that stands at one leaf."""
    columns, target = plain.random_table(seed, n_rows, n_classes)
    table = fit(columns, TableOptions(target), TreeOptions(max_depth=0), FileOptions()).table
    with Workers(1) as workers:
        own = CompactFit(MemorySource.of(table, True, workers), Job(prune=True))
    search = TreeSearch(own.rows, SplitCost(0), n_leaves, 0.5, 100)
    leaf = own.grown.pruned(np.zeros(len(own.grown), bool))
    return own, search, loaded(leaf, own.rows, search.arena, len(own.rows))


def every_split(rows):
    for codes, ordered in zip(rows.codes, rows.ordered, strict=True):
        values = np.unique(codes)
        if ordered:
            yield from (codes <= value for value in values)
            yield from ((codes <= value) & (codes > 0) for value in values)
        else:
            for size in range(1, len(values) // 2 + 1):
                yield from (np.isin(codes, group) for group in combinations(values, size))


def error(rows, members):
    targets = np.eye(rows.n_slots)[rows.target] if rows.n_slots > 1 else rows.target[:, None]
    own, weights = targets[members], rows.weights[members]
    return weights @ ((own - np.average(own, 0, weights)) ** 2).sum(axis=1) if members.any() else 0


@pytest.mark.parametrize(("seed", "n_classes"), [(s, n) for s in range(4) for n in (0, 2)])
def test_two_leaves_get_the_best_of_all_splits(seed, n_classes):
    own, search, root = searching(seed, n_classes, 2)
    search.improve(root, 1e9)
    best = min(error(own.rows, left) + error(own.rows, ~left) for left in every_split(own.rows))
    assert search.arena.loss(root) == pytest.approx(best)


@cases
def test_the_loss_only_falls_and_is_that_of_the_tree_that_comes_out(seed, n_classes):
    own, search, root = searching(seed, n_classes, 7)
    arena, whole = search.arena, search.arena.loss(root)
    search.resizer.grow(root, 7)
    greedy = arena.loss(root)
    search.improve(root, 1e9)
    assert arena.loss(root) <= greedy * (1 + 1e-9) and arena.n_leaves(root) == 7
    tree = unloaded(arena, root, own.rows, own.sample.table, own.grown, own.recipe.place)
    tree = tree.recounted(*count_table(tree, own.source.table))
    loss = tree.target.deviance(tree.stats)
    assert loss[tree.is_leaf].sum() / loss[0] == pytest.approx(arena.loss(root) / whole)
    again = loaded(tree, own.rows, arena, len(own.rows))
    assert arena.loss(again) == pytest.approx(arena.loss(root))


@pytest.mark.parametrize("seed", range(40))
def test_limits_hold_together(seed):
    rng = np.random.default_rng(seed)
    n_rows, n_classes = rng.choice([30, 200, 4500], p=[0.4, 0.45, 0.15]), rng.choice([0, 2, 5])
    columns, target = plain.random_table(seed, n_rows, n_classes)
    options = {
        "max_leaves": rng.choice([None, 4, 9]),
        "max_depth": rng.choice([None, 2, 4]),
        "min_leaf": rng.choice([None, 3, 8]),
        "weights": rng.lognormal(0, 3, n_rows) if rng.random() < 0.3 else None,
        "counts": rng.integers(1, 4, n_rows) if rng.random() < 0.3 else None,
        "split_first": ["many"] if rng.random() < 0.3 else [],
        "monotone": {"many": "increasing"} if n_classes < 5 and rng.random() < 0.3 else None,
    }
    model = gaintree.learn(columns, target, algorithm="compact", **options)
    tree = model.tree
    assert model.n_leaves <= (options["max_leaves"] or n_rows)
    assert model.depth <= (options["max_depth"] or n_rows)
    assert tree.rows.total.min() >= (options["min_leaf"] or 1)
    reached = np.bincount(model.apply(columns), options["counts"], len(tree) + 1)
    np.testing.assert_array_equal(reached[tree.numbers], tree.rows.total * tree.is_leaf)
