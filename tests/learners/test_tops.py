"""`pruned` may join neighbouring branches of a split that `compact` merged."""

import numpy as np
import pytest

import gaintree
from gaintree.fitting.best_subtrees import BestSubtrees


def test_the_branches_that_differ_least_are_joined_first():
    age = np.repeat(np.append(np.arange(20.0, 60), [np.nan] * 10), 20)
    level = np.select([age < 30, age < 40, age < 50, age < 60], [0, 1, 10, 13], 0.3)
    model = gaintree.learn({"age": age}, level, task="regression")
    assert [list(model.pruned(size).to_dict()["age"]) for size in (2, 3, 5)] == [
        ["<= 39 or blank", "> 39"],
        ["<= 39 or blank", "> 39 and <= 49", "> 49"],
        ["<= 29", "> 29 and <= 39", "> 39 and <= 49", "> 49", "is blank"],
    ]


@pytest.mark.parametrize("n_classes", [0, 2, 4])
def test_every_top_counts_its_rows_truly(n_classes):
    rng, letters = np.random.default_rng(n_classes), list("abcdefgh")
    codes, x = rng.integers(8, size=(2, 3000)), rng.normal(size=3000)
    score = 4 * x + codes[0] * 3 % 8 + codes[1] / 2 + rng.normal(size=3000) / 3
    columns = {"word": np.take(letters, codes[0]), "level": np.take(letters, codes[1])}
    columns["x"] = np.where(rng.random(3000) < 0.1, np.nan, x)
    target = score.argsort().argsort() * n_classes // 3000 if n_classes else score
    model = gaintree.learn(columns, target, ordered={"level": letters}, max_leaves=30)
    whole, tops = model.tree, BestSubtrees(model.schema, model.tree, 30)
    assert whole.splits.n_branches.max() > 2
    ends = np.argsort(whole.numbers)[model.apply(columns) - 1]
    for size in range(1, 20):
        cut, top = model.pruned(size), tops.at(size)
        assert cut.n_leaves == size
        np.testing.assert_array_equal(top.tree.numbers[top.new_nodes[ends]], cut.apply(columns))
        reached = np.bincount(top.new_nodes[ends], minlength=len(top.tree))
        np.testing.assert_array_equal(reached, cut.tree.counts.weighted.total * cut.tree.is_leaf)
