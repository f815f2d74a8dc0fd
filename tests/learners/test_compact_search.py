"""The kernels of `compact`, against plain arithmetic on the rows."""

from itertools import combinations, product

import numpy as np
import plain_splits as plain
import pytest

import gaintree
from gaintree.fitting.job import Job
from gaintree.learners.compact import prune_kernel
from gaintree.learners.compact.growing import SplitCosts
from gaintree.learners.compact.nodes import AMOUNT, WEIGHT
from gaintree.learners.compact.rows import SampleRows, SketchRules
from gaintree.learners.compact.sketch_kernel import Sketch
from gaintree.learning import fit
from gaintree.options import FileOptions, TableOptions, TreeOptions
from gaintree.sources.memory import MemorySource
from gaintree.support.workers import Workers

cases = pytest.mark.parametrize(("seed", "n_classes"), list(product(range(4), (0, 2, 3))))


def sample_rows(columns, target):
    table = fit(columns, TableOptions(target), TreeOptions(max_depth=0), FileOptions()).table
    with Workers(1) as workers:
        sample = MemorySource.of(table, True, workers).sample(len(table))
        return SampleRows.of(sample, Job(), workers)


def grown(seed, n_classes, n_leaves, n_rows=60):
    """Some rows, and a sketch of them whose cuts are chosen by gain alone."""
    rows = sample_rows(*plain.random_table(seed, n_rows, n_classes))
    sketch = Sketch(rows, SketchRules(0.5, 0.5, True, 100, 0), n_leaves)
    sketch.start(rows.everyone)
    sketch.grow(np.arange(len(rows.columns), dtype=np.intp), n_leaves, -np.inf)
    return rows, sketch


def every_split(rows):
    for codes, ordered in zip(rows.codes, rows.columns.ordered, strict=True):
        values = np.unique(codes)
        if ordered:
            yield from (codes <= value for value in values)
            yield from ((codes <= value) & (codes > 0) for value in values)
        else:
            for size in range(1, len(values) // 2 + 1):
                yield from (np.isin(codes, group) for group in combinations(values, size))


def error(rows, members):
    weights = rows.records[members, WEIGHT]
    targets = np.eye(rows.n_slots)[rows.slots[members]]
    targets *= (rows.records[members, AMOUNT] / weights)[:, None]
    mean = np.average(targets, 0, weights) if len(weights) else 0
    return weights @ ((targets - mean) ** 2).sum(axis=1)


@pytest.mark.parametrize(("seed", "n_classes"), list(product(range(4), (0, 2))))
def test_two_leaves_get_the_best_of_all_splits(seed, n_classes):
    rows, sketch = grown(seed, n_classes, 2)
    best = min(error(rows, left) + error(rows, ~left) for left in every_split(rows))
    assert sketch.used["loss"][1:].sum() == pytest.approx(best)


@cases
def test_each_node_has_the_loss_of_the_rows_that_reach_it(seed, n_classes):
    rows, sketch = grown(seed, n_classes, 9, n_rows=500)
    ends, nodes = sketch.ends(rows.everyone), sketch.used
    for node in range(sketch.size):
        assert nodes["loss"][node] == pytest.approx(error(rows, sketch.rows_at(node)), abs=1e-9)
        if nodes["left"][node] < 0:
            np.testing.assert_array_equal(np.flatnonzero(ends == node), sketch.rows_at(node))
    totals = sketch.counted(rows, rows.everyone)
    assert rows.losses(totals, sketch.answers(totals, 0)) == pytest.approx(nodes["loss"], abs=1e-9)


@cases
def test_tables_found_by_subtraction_give_the_cuts_of_counting_afresh(seed, n_classes):
    rows, sketch = grown(seed, n_classes, 24, n_rows=6000)
    afresh = Sketch(rows, SketchRules(0.5, 0.5, True, 100, 0), 2)
    splits = np.flatnonzero(sketch.used["left"] >= 0)
    assert len(splits) == 23
    for node in splits:
        afresh.start(sketch.rows_at(node).copy(), sketch, node)
        afresh.grow(np.arange(len(rows.columns), dtype=np.intp), 2, -np.inf)
        assert sketch.used["gain"][node] == pytest.approx(afresh.used["gain"][0])


@cases
def test_a_trial_grows_as_a_sketch_that_counts_everything_afresh(seed, n_classes):
    rows, leaf = grown(seed, n_classes, 1, n_rows=3000)
    columns, rules = (
        np.arange(len(rows.columns), dtype=np.intp),
        SketchRules(0.5, 0.5, True, 100, 0),
    )
    found = leaf.cuts_by_column(columns)
    assert [cut.column for _, cut in found] == columns.tolist()
    for score, cut in found:
        trial, afresh = Sketch(rows, rules, 12), Sketch(rows, rules, 12)
        trial.grow_below(leaf, cut, columns, 12)
        afresh.start(rows.everyone)
        assert afresh.propose(0, columns[cut.column, None]) == pytest.approx(score)
        afresh.split(0)
        afresh.grow(columns, 12, -np.inf)
        assert trial.used["loss"] == pytest.approx(afresh.used["loss"])


@pytest.mark.parametrize(("seed", "n_classes"), list(product(range(12), (0, 2))))
def test_no_cut_is_skipped_that_would_win_after_its_charge(seed, n_classes):
    rows, _ = grown(seed, n_classes, 1, n_rows=200)
    columns = np.arange(len(rows.columns), dtype=np.intp)
    leaf = Sketch(rows, SketchRules(0.5, 0.5, True, 100, 1), 1)
    leaf.start(rows.everyone)
    # By itself, a column's first cut has no other to beat.
    alone = [leaf.propose(0, column) for column in columns[:, None]]
    for order in (np.argsort(alone), np.argsort(alone)[::-1].copy()):
        assert leaf.propose(0, columns[order]) == pytest.approx(max(alone))


@pytest.mark.parametrize("seed", range(4))
def test_a_random_tree_takes_the_best_cut_where_no_column_has_two(seed):
    rng = np.random.default_rng(seed)
    cells = rng.choice([2.5, 7.5], (300, 6))
    rows = sample_rows(cells, cells @ rng.normal(size=6) + rng.normal(size=300))
    columns, rules = np.arange(6, dtype=np.intp), SketchRules(0.5, 0.5, True, 100, 0)
    tree, leaf = Sketch(rows, rules, 12), Sketch(rows, rules, 1)
    tree.start(rows.everyone)
    tree.grow_at_random(columns.copy(), len(columns), seed)
    assert tree.size > 20
    for node in np.flatnonzero(tree.used["left"] >= 0):
        leaf.start(tree.rows_at(node).copy(), tree, node)
        assert leaf.propose(0, columns) == pytest.approx(tree.used["score"][node])


def every_pruning(lefts, node=0):
    """The splits of each."""
    yield []
    if lefts[node] >= 0:
        below = (every_pruning(lefts, lefts[node] + side) for side in (0, 1))
        yield from ([node, *left, *right] for left, right in product(*below))


@cases
@pytest.mark.parametrize("costs", [SplitCosts(0.1, 0), SplitCosts(0.02, 0.03)])
def test_pruning_keeps_the_splits_that_earn_most(seed, n_classes, costs):
    nodes = grown(seed, n_classes, 9)[1].used
    price = costs.price * nodes["loss"][0]
    earned, kept = costs.margins(nodes) - price, costs.kept(nodes)
    best = max(earned[splits].sum() for splits in every_pruning(nodes["left"]))
    assert earned[kept].sum() == pytest.approx(best)
    assert costs.kept(nodes, 3).sum() == min(kept.sum(), 2)
    losses = np.outer([1, 3], nodes["loss"])
    sums, sizes = prune_kernel.tried(nodes, losses, *np.array([[costs.strictness], [price]]))
    left = nodes["loss"][0] - nodes["gain"][kept].sum()
    assert sums.ravel() == pytest.approx([left, 3 * left])
    assert sizes.item() == kept.sum() + 1


@cases
def test_a_limit_on_leaves_gives_up_the_weakest_last_split_again_and_again(seed, n_classes):
    nodes, costs = grown(seed, n_classes, 30, n_rows=500)[1].used, SplitCosts(0, 0)
    kept, lefts, margins = costs.kept(nodes), nodes["left"], costs.margins(nodes)
    assert kept.sum() > 10
    while kept.any():
        last = [at for at in np.flatnonzero(kept) if not kept[lefts[at] : lefts[at] + 2].any()]
        kept[min(reversed(last), key=margins.item)] = False
        np.testing.assert_array_equal(costs.kept(nodes, kept.sum() + 1), kept)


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
    assert tree.counts.rows.total.min() >= (options["min_leaf"] or 1)
    reached = np.bincount(model.apply(columns), options["counts"], len(tree) + 1)
    np.testing.assert_array_equal(reached[tree.numbers], tree.counts.rows.total * tree.is_leaf)
