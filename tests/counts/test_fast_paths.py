"""What only large tables use must give the tree that the plain way gives."""

import numpy as np
import pytest
from large_tables import assert_same, mixed
from training_tables import table_of

import gaintree
from gaintree.counts import partition
from gaintree.counts.near_copies import _grouping_order
from gaintree.counts.settings import Blanks, Search
from gaintree.sources import memory
from gaintree.support.hashing import mix_bits
from gaintree.support.workers import Workers
from gaintree.tree.criterion import Criterion
from gaintree.tree.split import Split, Splits

ROWS = 120_000


@pytest.fixture(scope="module")
def table():
    return mixed(
        ROWS,
        fine=lambda rng, score: score + rng.normal(size=ROWS),
        two=lambda rng, score: score > 2,
        number=lambda rng, score: score,
    )


@pytest.mark.parametrize(
    ("algorithm", "target", "weighted"),
    [
        ("compact", "y", False),
        ("compact", "two", False),
        ("compact", "two", True),
        ("compact", "number", False),
        ("compact", "number", True),
        ("cart", "two", False),
        ("id3", "y", False),
        ("c4.5", "two", False),
    ],
)
def test_threads_pieces_batches_and_subtraction(table, algorithm, target, weighted, monkeypatch):
    def learn(threads):
        return gaintree.learn(
            table,
            target,
            algorithm=algorithm,
            ignore=list({"y", "two", "number"} - {target}),
            weights=np.arange(ROWS) % 7 + 0.5 if weighted else None,
            max_depth=4,
            prune=False,
            threads=threads,
        )

    fast, alone = learn(threads=3), learn(threads=1)
    np.testing.assert_array_equal(fast.tree.counts.weighted[:], alone.tree.counts.weighted[:])
    monkeypatch.setattr(memory, "CELLS_PER_COUNT", ROWS)
    monkeypatch.setattr(memory, "BATCH_CELLS", 500)
    monkeypatch.setattr(partition, "PIECES", 1)
    assert_same(fast, learn(threads=1))
    assert fast.n_leaves > 8


@pytest.mark.parametrize("target", ["two", "number"])
def test_lookahead_on_threads_gives_the_tree_of_one(table, target, tmp_path):
    options = {"ignore": list({"y", "two", "number"} - {target}), "max_leaves": 40}
    for threads in (3, 1):
        model = gaintree.learn(table, target, threads=threads, **options)
        model.save(tmp_path / f"{threads}.json")
    assert (tmp_path / "3.json").read_bytes() == (tmp_path / "1.json").read_bytes()
    assert model.n_leaves > 8


@pytest.mark.parametrize("n_hashes", [1, 2, 1024, 5000])
def test_equal_hashes_are_grouped_as_by_a_stable_sort(n_hashes):
    hashes = mix_bits(np.random.default_rng(0).integers(300, size=n_hashes).astype(np.uint64))
    np.testing.assert_array_equal(_grouping_order(hashes), np.argsort(hashes, kind="stable"))


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
def test_many_classes_are_counted_alike_by_sorting(algorithm, monkeypatch):
    table = mixed(1500, y=lambda _, score: (score * 100).astype(int))
    options = {"algorithm": algorithm, "task": "classification", "max_depth": 5, "prune": False}
    by_sorting = gaintree.learn(table, "y", **options)
    monkeypatch.setattr(partition, "FEW_CLASSES", 10_000)
    assert_same(by_sorting, gaintree.learn(table, "y", **options))


def test_values_that_seldom_repeat_are_counted_alike_in_marks():
    """Rows with `counts` have weights, which only the plain cells add up."""
    table = mixed(25_000, x=lambda rng, score: (score + rng.normal(size=len(score))).round(4))
    options = {"algorithm": "cart", "max_depth": 4}
    in_marks = gaintree.learn(table, "y", **options).tree
    in_cells = gaintree.learn(table, "y", counts=np.full(len(table), 2), **options).tree
    assert 6 in in_marks.used_columns
    np.testing.assert_array_equal(in_marks.splits.cuts, in_cells.splits.cuts)
    np.testing.assert_allclose(in_marks.competitors.gain, in_cells.competitors.gain, atol=1e-12)


@pytest.mark.parametrize("in_bins", [False, True])
@pytest.mark.parametrize("cuts", [(-9.0,), (0.123,), (9.0,), (-0.5, 0.123, 0.124, 2.0)])
def test_any_cuts_divide_coded_rows_as_they_do_values(cuts, in_bins):
    rng = np.random.default_rng(0)
    x, y = np.where(rng.random(5000) < 0.1, np.nan, rng.normal(size=5000)), rng.random(5000)
    search = Search(Criterion.VARIANCE, Blanks.LEARNED_SIDE, subsets=True)
    with Workers(1) as workers:
        root = memory.MemorySource.of(table_of({"x": x}, y), in_bins, workers).root(search)
        stats = root.divide(Splits.of([Split(0, len(cuts) + 2, cuts, blank=len(cuts) + 1)]))
    branches = np.where(np.isnan(x), len(cuts) + 1, np.searchsorted(cuts, x))
    np.testing.assert_array_equal(stats.total, np.bincount(branches))
    np.testing.assert_allclose(stats.total * stats.mean, np.bincount(branches, y))


def test_a_few_vast_amounts_do_not_spoil_the_tables_of_the_rest(table, monkeypatch):
    rows = table.drop(["y", "two"]).to_pandas()
    rows["is_vast"] = np.arange(ROWS) % 100 == 0
    rows["number"] += 1e13 * rows.is_vast
    fast = gaintree.learn(rows, "number", max_depth=4, prune=False)
    monkeypatch.setattr(memory, "CELLS_PER_COUNT", ROWS)
    assert_same(fast, gaintree.learn(rows, "number", max_depth=4, prune=False))
    assert fast.n_leaves > 8


@pytest.mark.parametrize("span", ["exposure", "duration"])
def test_the_pieces_of_a_node_add_up_its_events(table, span, monkeypatch):
    options = {span: np.arange(ROWS) % 7 + 0.5, "max_depth": 3, "prune": False}
    rows = table.drop(["y", "number", "fine"])
    fast = gaintree.learn(rows, "two", **options)
    monkeypatch.setattr(partition, "PIECES", 1)
    assert_same(fast, gaintree.learn(rows, "two", **options))
    assert fast.n_leaves > 4
