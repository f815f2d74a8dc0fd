"""Each column's best gain at the root, against trying every split in plain Python."""

import numpy as np
import plain_splits as plain
import pytest
from training_tables import table_of

import gaintree
from gaintree.counts.settings import Blanks, Search
from gaintree.sources.memory import MemorySource
from gaintree.support.workers import Workers
from gaintree.tree.criterion import Criterion

IMPURITIES = {
    Criterion.ENTROPY: plain.entropy,
    Criterion.GINI: plain.gini,
    Criterion.VARIANCE: plain.variance,
}
ORDERED = ("few", "many")


def root_gains(columns, target, search, **options):
    task = "regression" if search.criterion is Criterion.VARIANCE else "classification"
    with Workers(1) as workers:
        source = MemorySource.of(table_of(columns, target, task=task, **options), False, workers)
        return source.root(search).score().gain[:, 0]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("min_leaf", [0, 7])
@pytest.mark.parametrize(
    ("criterion", "n_classes", "two_way"),
    [
        (Criterion.ENTROPY, 2, False),
        (Criterion.ENTROPY, 5, False),
        (Criterion.ENTROPY, 2, True),
        (Criterion.ENTROPY, 5, True),
        (Criterion.GINI, 2, True),
        (Criterion.GINI, 3, True),
        (Criterion.VARIANCE, 0, True),
    ],
)
def test_the_best_gain_of_each_column(criterion, n_classes, two_way, min_leaf, seed):
    columns, target = plain.random_table(seed, n_classes=n_classes)
    weights = np.random.default_rng(seed).uniform(0.1, 2, 60) if seed % 2 else np.ones(60)
    weights /= weights.mean()
    blanks = Blanks.LEARNED_SIDE if two_way else Blanks.OWN_BRANCH
    search = Search(criterion, blanks, two_way, min_leaf, most_exhaustive=12)
    splits = plain.two_way_splits if two_way else plain.id3_splits

    expected = [
        plain.best_gain(
            IMPURITIES[criterion],
            splits(list(zip(cells, target, weights, strict=True)), name in ORDERED),
            min_leaf,
        )
        for name, cells in columns.items()
    ]
    found = root_gains(columns, target, search, weights=weights if seed % 2 else None)
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_shared_blanks_scale_the_gain_of_the_known_rows(seed):
    columns, target = plain.random_table(seed)
    expected = []
    for name, cells in columns.items():
        known = [
            (cell, label, 1) for cell, label in zip(cells, target, strict=True) if cell is not None
        ]
        best = plain.best_gain(plain.entropy, plain.id3_splits(known, name in ORDERED))
        expected.append(best * len(known) / len(cells))
    found = root_gains(columns, target, Search(Criterion.ENTROPY, Blanks.SHARED, False))
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize(("n_values", "n_classes"), [(13, 2), (12, 4), (13, 0)])
def test_cart_finds_the_best_subset_wherever_it_promises_to(n_values, n_classes):
    rng = np.random.default_rng(n_values + n_classes)
    cells = [f"v{code}" for code in rng.permutation(60) % n_values]
    target = (rng.integers(n_classes, size=60) if n_classes else rng.normal(size=60)).tolist()
    rows = [(cell, label, 1) for cell, label in zip(cells, target, strict=True)]
    impurity = plain.gini if n_classes else plain.variance
    expected = plain.best_gain(impurity, plain.two_way_splits(rows, ordered=False))
    assert gaintree.gains({"x": cells}, target, algorithm="cart")["x"].gain == pytest.approx(
        expected
    )


def test_a_count_table_too_large_for_cells_is_sorted_instead():
    rng = np.random.default_rng(0)
    cells, target = rng.integers(900, size=4000).tolist(), rng.integers(600, size=4000).tolist()
    rows = [(cell, label, 1) for cell, label in zip(cells, target, strict=True)]
    expected = plain.best_gain(plain.entropy, plain.id3_splits(rows, ordered=False))
    search = Search(Criterion.ENTROPY, Blanks.OWN_BRANCH, False)
    assert root_gains({"x": cells}, target, search, categorical=["x"]) == pytest.approx([expected])
