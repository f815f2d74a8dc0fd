"""Counting, sampling and growing from a given tree, on every source, against plain ways."""

from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from large_tables import mixed, source_of
from numpy.testing import assert_allclose, assert_array_equal

from gaintree.counts.settings import Blanks, Search
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.recipe import Recipe, by_gain, threshold_placer
from gaintree.predict.router import Router
from gaintree.sources.large.source import LargeSource
from gaintree.sources.memory import MemorySource
from gaintree.tree.counts import Counts
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Competitors, Method, Reason
from gaintree.tree.split import Split, Splits
from gaintree.tree.thresholds import midpoints
from gaintree.tree.tree import Tree

COLOUR, SIZE, SHOP = range(3)
TARGETS = {"classes": {}, "means": {"y": lambda _, score: score}}
OPTIONS = {"weights": "w", "counts": "n", "ordered": {"shop": [f"s{at}" for at in range(310)]}}


def table_for(target):
    return mixed(
        w=lambda rng, score: rng.uniform(0.1, 3, len(score)),
        n=lambda rng, score: rng.integers(1, 4, len(score)),
        **TARGETS[target],
    )


@pytest.fixture(
    params=[("parquet", "classes"), ("parquet", "means"), ("spark", "classes")], ids="-".join
)
def sources(request, held_in):
    """The same weighted rows, in memory and as a large table."""
    where, target = request.param
    table = table_for(target)
    with ExitStack() as cleanup:
        memory = source_of(table, cleanup, **OPTIONS)
        large = source_of(held_in(where, table), cleanup, **OPTIONS)
        assert isinstance(memory, MemorySource) and isinstance(large, LargeSource)
        yield memory, large


def recipe_for(source, **settings):
    criterion = Criterion.VARIANCE if (not source.schema.classes) else Criterion.GINI
    search = Search(criterion, Blanks.LEARNED_SIDE, subsets=True, **settings)
    return Recipe(
        search, by_gain, threshold_placer(source.schema, midpoints), Method(criterion, "gain", "")
    )


def by_hand(source):
    """Four ranges of size, whose blanks stop; then three groups of colours, where others stop."""
    splits = [
        Split(SIZE, 4, cuts=(10.1, 20.0, 30.6)),
        None,
        Split(COLOUR, 3, groups=((0,), (1, 4), (2,)), blank=1),
        None,
        Split(COLOUR, 2, groups=((0,), (1,)), blank=0, unseen=1),
        *[None] * 5,
    ]
    stats = source.schema.target.stats(np.ones((10, source.stats.size)))
    reasons = np.array([Reason.BY_HAND * bool(split) for split in splits], np.int8)
    return Tree(
        Splits.of(splits),
        counts=Counts(stats),
        target=source.schema.target,
        method=recipe_for(source).method,
        reasons=reasons,
        competitors=Competitors.none(10),
    )


def places_in(start, grown):
    """Where each node of a tree is in one that was grown from it."""
    places = [0]
    for node, place in enumerate(places):
        places.extend(grown.children(place) if start.splits[node] else ())
    return places


def assert_same_tree(tree, expected):
    for name, values in vars(expected.splits).items():
        assert_array_equal(getattr(tree.splits, name), values, name)
    assert_allclose(tree.counts.weighted[:], expected.counts.weighted[:], atol=1e-7)
    assert_allclose(tree.counts.rows[:], expected.counts.rows[:], atol=1e-7)
    assert_array_equal(tree.competitors.column, expected.competitors.column)


def test_growing_from_leaves_is_growing_on_their_rows(sources):
    memory, large = sources
    start, leaves, recipe = by_hand(memory), [3, 6, 9], recipe_for(memory, min_leaf=25)
    tree = grow(memory, recipe, Job(max_depth=3), start, leaves)
    assert_same_tree(grow(large, recipe, Job(max_depth=3), start, leaves), tree)

    places, table = places_in(start, tree), memory.table
    router = Router(table.schema, start)
    ends = router.ends(router.rows_of(table), 0, len(table))
    assert_array_equal(tree.reasons[places], start.reasons)
    for node, place in enumerate(places):
        expected = start.splits[node]
        if node in leaves:
            alone = MemorySource.of(table.take(np.flatnonzero(ends == node)), True, memory.workers)
            stump = grow(alone, recipe, Job(max_depth=1))
            expected = stump.splits[0]
            assert expected
            assert_allclose(tree.counts.rows[tree.children(place)[0]], stump.counts.rows[1])
        assert tree.splits[place] == expected
    assert tree.counts.rows.total[tree.is_leaf].min() >= 25


def test_the_real_rows_alone(sources):
    memory, large = sources
    plain = MemorySource.of(
        replace(memory.table, weights=memory.table.counts), True, memory.workers
    )
    expected = grow(plain, recipe_for(plain), Job(max_depth=2))
    for source in sources:
        assert_same_tree(grow(source.unweighted(), recipe_for(plain), Job(max_depth=2)), expected)
        assert (
            source.weighted
            and source.n_rows == plain.stats[0, : 1 if (not plain.schema.classes) else None].sum()
        )
    assert_allclose(large.count(expected).rows[:], expected.counts.weighted[:])
    assert_allclose(large.count(expected).weighted[:], memory.count(expected).weighted[:])


@pytest.mark.parametrize("sources", [("parquet", "means")], indirect=True)
def test_an_ordinal_column_is_cut_like_its_codes(sources):
    table = sources[0].table
    columns = list(table.schema.columns)
    columns[SHOP] = replace(columns[SHOP], kind=columns[SIZE].kind, categories=(), ordinal=False)
    cells = list(table.columns)
    cells[SHOP] = np.where(cells[SHOP] < 0, np.nan, cells[SHOP])
    as_numbers = replace(
        table, schema=replace(table.schema, columns=tuple(columns)), columns=tuple(cells)
    )
    twin = MemorySource.of(as_numbers, False, sources[0].workers)
    job = Job(max_depth=3, split_first=(SHOP,))
    expected = grow(twin, recipe_for(twin), job)
    for source in sources:
        tree = grow(source, recipe_for(source), job)
        assert_allclose(tree.counts.weighted[:], expected.counts.weighted[:])
        n_left = int(expected.splits[0].cuts[0]) + 1
        assert tree.splits[0].groups == (tuple(range(n_left)), tuple(range(n_left, 310)))


@pytest.mark.parametrize("sources", [("parquet", "means")], indirect=True)
def test_a_bounded_tree_is_monotone_as_a_whole(sources):
    memory, large = sources
    table = memory.table
    directions = tuple(-1 if at == SHOP else int(at == SIZE) for at in range(len(table.columns)))
    recipe = recipe_for(memory, directions=directions, min_leaf=10)
    stump = grow(memory, recipe, Job(max_depth=2))
    tree = grow(memory, recipe, Job(max_depth=6))
    assert_same_tree(grow(large, recipe, Job(max_depth=6)), tree)
    assert_same_tree(grow(memory, recipe, Job(max_depth=6), stump), tree)

    def answers(tree, column, step):
        cells = list(table.columns)
        cells[column] = np.where(
            cells[column] >= 0, np.minimum(cells[column] + step, 309), cells[column]
        )
        router = Router(table.schema, tree)
        return tree.answers[
            router.ends(router.rows_of(replace(table, columns=tuple(cells))), 0, len(table))
        ]

    free = grow(memory, recipe_for(memory, min_leaf=10), Job(max_depth=6))
    assert (answers(free, SHOP, 9) > answers(free, SHOP, 0)).any()
    assert {SIZE, SHOP} <= set(tree.used_columns)
    assert (answers(tree, SHOP, 9) <= answers(tree, SHOP, 0)).all()
    assert (answers(tree, SIZE, 3) >= answers(tree, SIZE, 0)).all()


def test_the_sample_is_the_same_on_every_source_in_any_order(sources):
    memory, large = sources
    backward = memory.part(np.arange(len(memory.table))[::-1])
    expected = memory.sample(500)
    assert 450 < expected.n_rows < 550
    for sample in (large.sample(500), backward.sample(500)):
        for name in ("columns", "target", "counts", "weights"):
            assert_allclose(getattr(sample, name), getattr(expected, name), rtol=1e-8)


@pytest.mark.parametrize("seed", range(3))
def test_a_sample_keeps_the_share_of_a_common_row(seed):
    x = np.random.default_rng(seed).random(20_000)
    x[:6000] = 2 + seed
    with ExitStack() as cleanup:
        source = source_of(pa.table({"x": x, "y": x > 1}), cleanup)
        sample, whole = source.sample(1000), source.sample(15_000)
    assert abs(sample.counts[sample.target == 1].sum() / sample.n_rows - 0.3) < 0.03
    assert sample.counts[sample.target == 0].max() == 1
    assert (len(whole), whole.n_rows) == (14_001, 20_000)
