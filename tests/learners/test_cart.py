"""`cart` beside scikit-learn, and its pruning beside trying every subtree."""

import numpy as np
import plain_splits as plain
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import gaintree
from gaintree.fitting.pruning import effective_alphas


def numbers(seed, regression, n_rows=300):
    rng = np.random.default_rng(seed)
    cells = (
        rng.normal(size=(n_rows, 4)).astype(np.float32).astype(float)
    )  # as scikit-learn has them
    score = cells[:, 0] * cells[:, 1] + cells[:, 2] + rng.normal(size=n_rows)
    return cells, score if regression else np.digitize(score, [-1, 1])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("peer", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_each_split_scores_as_well_as_scikit_learns(peer, seed):
    cells, target = numbers(seed, peer is DecisionTreeRegressor)
    model = gaintree.learn(cells, target, algorithm="cart")
    for node, rows in enumerate(plain.rows_at_nodes(model, cells)):
        if not model.tree.is_leaf[node]:
            stump = peer(max_depth=1).fit(cells[rows], target[rows]).tree_
            after = np.average(stump.impurity[1:], weights=stump.n_node_samples[1:])
            assert model.tree.competitors.gain[node, 0] == pytest.approx(stump.impurity[0] - after)


@pytest.mark.parametrize("max_leaves", [2, 5, 12])
def test_max_leaves_keeps_the_splits_of_growing_best_first(max_leaves):
    cells, target = numbers(0, regression=True)
    model = gaintree.learn(cells, target, algorithm="cart", max_leaves=max_leaves)
    peer = DecisionTreeRegressor(max_leaf_nodes=max_leaves).fit(cells, target)
    np.testing.assert_allclose(model.predict(cells), peer.predict(cells))


@pytest.mark.parametrize("regression", [False, True])
def test_pruning_at_a_price_is_the_cheapest_subtree(regression):
    tree = gaintree.learn(*numbers(1, regression), algorithm="cart").tree
    loss = tree.target.loss(tree.counts.weighted)

    def cheapest(node, price):
        below = sum(cheapest(child, price) for child in tree.children(node)) or np.inf
        return min(loss[node] + price, below)

    for price in (0.1, 0.6, 1.3, 4.2, 30.5):
        pruned = tree.pruned(effective_alphas(tree, loss) > price)
        cost = (pruned.target.loss(pruned.counts.weighted)[pruned.is_leaf] + price).sum()
        assert cost == pytest.approx(cheapest(0, price))


def test_cross_validation_keeps_the_pattern_and_drops_the_noise():
    rng = np.random.default_rng(0)
    cells = rng.random((2000, 3))
    labels = (cells[:, 0] > 0.5) ^ (rng.random(2000) < 0.1)
    assert gaintree.learn(cells, labels, algorithm="cart").n_leaves > 100
    assert gaintree.learn(cells, labels, algorithm="cart", prune=True).n_leaves == 2


def test_cross_validation_does_not_take_copies_for_evidence():
    rng = np.random.default_rng(0)
    cells, labels = rng.random((300, 4)), rng.random(300) < 0.3
    assert (
        gaintree.learn(cells, labels, algorithm="cart", prune=True, counts=[3] * 300).n_leaves < 5
    )


def test_blanks_learn_a_side_and_an_unseen_value_takes_the_larger_branch():
    model = gaintree.learn({"x": ["a"] * 5 + ["b", None]}, list("pppppqq"), algorithm="cart")
    assert model.predict({"x": [None, "new"]}).tolist() == ["q", "p"]
