"""A search that is cut short still answers within the limits, and claims only what is true."""

import itertools
import time

import numpy as np
import pytest
from optimal.searching import errors_of, random_columns, search, table_of

from gaintree.support.progress import Progress
from gaintree.tree.evidence import Certificate, StopReason


class Interrupting(Progress):
    """Presses Ctrl-C at some update."""

    def __init__(self, updates):
        super().__init__("")
        self.updates = updates

    def update(self, fraction, label=None):
        self.updates -= 1
        if self.updates < 0:
            raise KeyboardInterrupt


@pytest.fixture
def ticking(monkeypatch):
    """Makes each look at the clock take a millisecond, so that load does not change the results."""
    ticks = itertools.count()
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks) / 1000)


@pytest.fixture(scope="module")
def hopeless():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 8))
    return table_of(x, target=(x[:, 0] * x[:, 1] + rng.normal(size=300) > 0).astype(int))


@pytest.mark.parametrize(
    "limits", [{}, {"max_depth": 6}, {"max_leaves": 20}, {"max_depth": 6, "min_leaf": 9}]
)
def test_more_time_improves_on_the_greedy_tree(hopeless, ticking, limits):
    greedy, _ = search(hopeless, time_limit=1e-6, **limits)
    tree, certificate = search(hopeless, time_limit=0.6, **limits)
    assert (certificate.proven, certificate.halt) == (False, StopReason.TIME)
    assert certificate.errors == errors_of(tree)
    assert greedy.n_leaves > 1
    assert (errors_of(tree), tree.n_leaves) < (errors_of(greedy), greedy.n_leaves)
    assert tree.depth <= limits.get("max_depth", 300)
    assert tree.n_leaves <= limits.get("max_leaves", 300)
    assert tree.counts.weighted.total.min() >= limits.get("min_leaf", 1)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("n_rows", "limits"), [(36, {}), (150, {"max_depth": 4}), (120, {"max_leaves": 5})]
)
def test_bounds_hold_whenever_it_stops(ticking, n_rows, limits, weighted):
    rng = np.random.default_rng(5)
    weights = rng.random(n_rows) + 0.5 if weighted else None
    table = table_of(random_columns(rng, n_rows, 6, 25), weights=weights)
    best, proof = search(table, time_limit=float("inf"), **limits)
    assert proof.proven
    cut_short = [search(table, time_limit=0.002 * 2**step, **limits) for step in range(10)]
    assert not cut_short[0][1].proven
    for tree, certificate in cut_short:
        assert certificate.lower_bound <= proof.errors <= certificate.errors
        assert certificate.leaves_lower_bound <= best.n_leaves
        if certificate.proven:
            assert (certificate.errors, tree.n_leaves) == (proof.errors, best.n_leaves)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("updates", [0, 1, 4])
def test_ctrl_c_returns_the_best_so_far(hopeless, updates, threads):
    tree, certificate = search(hopeless, progress=Interrupting(updates), threads=threads)
    assert (certificate.proven, certificate.halt) == (False, StopReason.INTERRUPT)
    assert certificate.errors == errors_of(tree)
    assert (certificate.errors == 0) == (updates > 0)


def test_it_stops_at_its_memory_limit():
    table = table_of(random_columns(np.random.default_rng(1), 3000, 12, 3))
    tree, certificate = search(table, max_depth=8, memory_limit="1MB")
    assert (certificate.proven, certificate.halt) == (False, StopReason.MEMORY)
    assert certificate.errors == errors_of(tree)
    assert tree.n_leaves > 1


def test_alternating_labels_give_a_very_deep_tree():
    table = table_of({"x": np.arange(1500), "y": np.arange(1500) % 2})
    tree, certificate = search(table, progress=Interrupting(6))
    assert (tree.n_leaves, certificate.errors) == (1500, 0)


def test_a_large_node_is_split_where_a_sample_of_it_shows_nothing():
    x = np.random.default_rng(0).integers(1000, size=(50_000, 5))
    x[7, 4] = 2000
    tree, _ = search(table_of(x, target=x[:, 4] < 2000), time_limit=1e-6)
    assert (tree.n_leaves, errors_of(tree)) == (2, 0)


@pytest.mark.parametrize(
    ("certificate", "sentence"),
    [
        (
            Certificate(True, 1, 1, 7),
            "Proven optimal: 1 training error, and no tree within the limits has fewer, or as few "
            "with fewer leaves.",
        ),
        (
            Certificate(False, 12.5, 3, 1, StopReason.TIME),
            "Not proven optimal, as the search reached its time limit: 12.5 training errors; any "
            "tree within the limits has at least 3.",
        ),
        (
            Certificate(False, 0, 0, 9, StopReason.INTERRUPT),
            "Not proven optimal, as the search was interrupted: 0 training errors; no tree within "
            "the limits has fewer, and one with as few needs at least 9 leaves.",
        ),
    ],
)
def test_the_summary(certificate, sentence):
    assert str(certificate) == sentence
