"""What holds for every greedy learner, on seeded random tables."""

import numpy as np
import plain_splits as plain
import pytest
from large_tables import assert_same

import gaintree

LEARNERS = {
    "id3": ("id3", 3, None),
    "id3 pruned": ("id3", 2, True),
    "c4.5": ("c4.5", 3, None),
    "cart": ("cart", 3, None),
    "cart pruned": ("cart", 2, True),
    "cart regression": ("cart", 0, None),
    "cart regression pruned": ("cart", 0, True),
    "compact": ("compact", 3, None),
    "compact two classes": ("compact", 2, None),
    "compact regression": ("compact", 0, None),
}
ROWS = 150


class Case:
    def __init__(self, name, seed):
        self.algorithm, self.n_classes, self.prune = LEARNERS[name]
        self.columns, self.target = plain.random_table(seed, ROWS, self.n_classes)
        self.rng = np.random.default_rng(seed)

    def learn(self, rows=range(ROWS), **options):
        target = [self.target[row] for row in rows]
        options = {"algorithm": self.algorithm, "prune": self.prune} | options
        return gaintree.learn(plain.taken(self.columns, rows), target, **options)


@pytest.fixture(params=[(name, seed) for name in LEARNERS for seed in range(4)], ids=str)
def case(request):
    return Case(*request.param)


def test_shuffled_rows_give_the_same_tree(case):
    assert_same(case.learn(case.rng.permutation(ROWS), threads=3), case.learn(threads=1))


def test_counts_equal_repeated_rows(case):
    counts = case.rng.integers(4, size=ROWS)
    assert_same(case.learn(counts=counts), case.learn(np.repeat(range(ROWS), counts)))


def test_the_scale_of_weights_does_not_matter(case):
    weights = case.rng.uniform(0.5, 2, ROWS)
    assert_same(case.learn(weights=weights * 1000), case.learn(weights=weights))


def test_limits_on_size_hold(case):
    assert case.learn(max_depth=0).n_leaves == 1
    assert case.learn(max_depth=2).depth <= 2
    assert case.learn(max_leaves=4).n_leaves <= 4
    if case.algorithm != "c4.5":  # which asks it only of two branches
        assert case.learn(min_leaf=12).tree.counts.weighted.total.min() >= 12


def test_forced_splits_come_first_and_are_never_pruned(case):
    tree = case.learn(split_first=["pair", "few"], prune=True).tree
    assert tree.splits.column[0] == 2
    assert set(tree.splits.column[tree.levels[1]]) <= {0, -1}
    assert tree.depth >= 2


def test_the_counts_shown_are_those_of_the_training_rows(case):
    if case.algorithm == "c4.5":  # which would share out the rows with blanks
        case.columns, case.target = plain.random_table(0, ROWS, blanks=False)
    model, target = case.learn(), np.array(case.target)
    for stats, rows in zip(
        model.tree.counts.weighted[:], plain.rows_at_nodes(model, case.columns), strict=True
    ):
        if case.n_classes:
            assert stats.tolist() == np.bincount(target[rows], minlength=case.n_classes).tolist()
        else:
            own = target[rows]
            assert stats == pytest.approx([len(own), own.mean(), len(own) * own.var()])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("name", ["id3", "cart", "cart regression"])
def test_every_node_takes_a_best_split_until_the_table_is_fitted(name, seed):
    case = Case(name, seed)
    case.columns["many"] = case.rng.permutation(ROWS).tolist()  # so no two rows contradict
    model = case.learn()
    assert model.predict(case.columns).tolist() == case.target

    impurity = {"id3": plain.entropy, "cart": plain.gini}.get(name, plain.variance)
    splits = plain.id3_splits if name == "id3" else plain.two_way_splits
    reached = plain.rows_at_nodes(model, case.columns)

    def rows(node, column="many"):
        return [(case.columns[column][row], case.target[row], 1) for row in reached[node]]

    for node in np.flatnonzero(~model.tree.is_leaf):
        best = max(
            plain.best_gain(impurity, splits(rows(node, column.name), column.numeric))
            for column in model.schema.columns
        )
        taken = plain.gain(impurity, [rows(child) for child in model.tree.children(node)])
        assert taken == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize(
    "name", ["cart regression", "cart regression pruned", "compact regression"]
)
def test_a_large_offset_costs_no_precision(name):
    case = Case(name, 0)
    case.target = (np.round(np.array(case.target) * 64) / 2**16).tolist()  # exact beside 1e9
    expected = case.learn()
    case.target = [1e9 + value for value in case.target]
    model = case.learn()
    assert model.n_leaves == expected.n_leaves > 1
    answers = model.predict(case.columns) - 1e9
    np.testing.assert_allclose(answers, expected.predict(case.columns), atol=2 * np.spacing(1e9))
