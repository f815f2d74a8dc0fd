"""What only large tables use must give the tree that the plain way gives."""

import numpy as np
import pytest
from large_tables import assert_same, mixed

import gaintree
from gaintree.counts import partition
from gaintree.sources import memory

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
    np.testing.assert_array_equal(fast.tree.stats[:], alone.tree.stats[:])
    monkeypatch.setattr(memory, "CELLS_PER_COUNT", ROWS)
    monkeypatch.setattr(memory, "BATCH_CELLS", 500)
    monkeypatch.setattr(partition, "PIECES", 1)
    assert_same(fast, learn(threads=1))
    assert fast.n_leaves > 8


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
def test_many_classes_are_counted_alike_by_sorting(algorithm, monkeypatch):
    table = mixed(1500, y=lambda _, score: (score * 100).astype(int))
    options = {"algorithm": algorithm, "task": "classification", "max_depth": 5, "prune": False}
    by_sorting = gaintree.learn(table, "y", **options)
    monkeypatch.setattr(partition, "FEW_CLASSES", 10_000)
    assert_same(by_sorting, gaintree.learn(table, "y", **options))
