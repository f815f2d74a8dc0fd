"""Each way to cut or change a tree, against a list of all its subtrees."""

import itertools

import numpy as np
import pytest
from random_trees import random_model

from gaintree.fitting.draft import DraftNode, draft_nodes, grafted, subtree, tree_of_draft
from gaintree.fitting.pruning import cheapest_pruning, effective_alphas, pruning_path


def every_subtree(tree, node=0):
    """The leaves of each."""
    yield (node,)
    if not tree.is_leaf[node]:
        below = [list(every_subtree(tree, child)) for child in tree.children(node)]
        yield from (sum(parts, ()) for parts in itertools.product(*below))


def leaves_of(tree, kept):
    nodes = [0]
    for node in nodes:
        nodes.extend(tree.children(node) if kept[node] else ())
    return [node for node in nodes if not kept[node]]


def outline(tree):
    return [(tree.splits[node], tree.counts.weighted[node].tolist()) for node in tree.preorder()]


@pytest.mark.parametrize("seed", range(30))
def test_the_path_has_the_least_loss_at_each_size(seed):
    model = random_model(seed, regression=seed % 3 == 0, n_splits=seed % 10)
    tree = model.tree
    loss = tree.counts.weighted.deviance
    least = np.full(tree.n_leaves, np.inf)
    for leaves in every_subtree(tree):
        least[len(leaves) - 1] = min(least[len(leaves) - 1], loss[list(leaves)].sum())
    path = pruning_path(tree, loss)
    assert path.losses == pytest.approx(least)
    assert pruning_path(tree, loss, 5).losses == pytest.approx(least[:5])
    for size in range(1, tree.n_leaves + 1):
        leaves = leaves_of(tree, path.kept(size))
        assert loss[leaves].sum() == pytest.approx(least[:size].min())
        assert len(leaves) == 1 + np.argmax(least <= least[:size].min() + 1e-9)
        assert model.pruned(size).n_leaves == len(leaves) or size == tree.n_leaves


@pytest.mark.parametrize("seed", range(15))
def test_a_price_for_each_leaf_gives_the_cheapest_subtree(seed):
    tree = random_model(seed, n_splits=8).tree
    loss = tree.counts.weighted.deviance
    collapse = effective_alphas(tree, loss)
    for price in (0.11, 0.53, 1.07, 2.9):
        least = min((loss + price)[list(leaves)].sum() for leaves in every_subtree(tree))
        for kept in (collapse > price, cheapest_pruning(tree, loss + price)):
            assert (loss + price)[leaves_of(tree, kept)].sum() == pytest.approx(least)


@pytest.mark.parametrize("regression", [False, True])
def test_grafting_is_the_same_as_relinking(regression):
    tree = random_model(1, regression=regression).tree
    assert outline(tree_of_draft(draft_nodes(tree)[0], tree)) == outline(tree)
    for old, new in itertools.permutations(np.flatnonzero(~tree.is_leaf)[:5].tolist(), 2):
        nodes, copies = draft_nodes(tree), draft_nodes(tree)
        for name in DraftNode.__slots__:
            setattr(nodes[old], name, getattr(copies[new], name))
        changed = grafted(tree, {old: subtree(tree, new)}).tree
        assert outline(changed) == outline(tree_of_draft(nodes[0], tree))


@pytest.mark.parametrize("regression", [False, True])
def test_a_node_holds_the_rows_of_those_that_it_joined(regression):
    tree = random_model(2, regression=regression).tree
    joined = tree_of_draft(DraftNode(rows_of=tuple(tree.children(0))), tree)
    assert joined.counts.weighted[0] == pytest.approx(tree.counts.weighted[0])
