"""A finished search gives the best tree, and always the same one."""

from dataclasses import fields
from fractions import Fraction

import numpy as np
import pytest
from optimal.brute_force import best_tree, rows_by_node, splits_of
from optimal.searching import random_columns, search, shape, table_of

from gaintree.learners.optimal.problem import Techniques

TECHNIQUES = [field.name for field in fields(Techniques)]
WEIGHTS = {
    "none": lambda rng, n: [Fraction(1)] * n,
    "tenths": lambda rng, n: [Fraction(int(k), 10) for k in rng.integers(1, 8, n)],
    "wide": lambda rng, n: [Fraction(int(k)) for k in rng.integers(1, 100_000, n)],
    "real": lambda rng, n: [Fraction(x) for x in rng.lognormal(size=n)],
}


def random_limits(rng):
    return {
        "max_depth": [None, 1, 2, 2, 3, 4][rng.integers(6)],
        "max_leaves": [None, None, None, 2, 3, 4, 6][rng.integers(7)],
        "min_leaf": [None, None, 1.5, 2, 3][rng.integers(5)],
    }


@pytest.mark.parametrize("kind", WEIGHTS)
@pytest.mark.parametrize("seed", range(40))
def test_it_finds_the_tree_that_brute_force_does(seed, kind):
    rng = np.random.default_rng([seed, len(kind), ord(kind[0])])
    n_rows = int(rng.integers(2, 17))
    given = WEIGHTS[kind](rng, n_rows)
    weights = [weight * n_rows / sum(given) for weight in given]
    columns = random_columns(rng, n_rows, 3, 6)
    ordinal = seed % 2 and isinstance(columns["x1"][0], str)
    ordered = {"x1": ["v2", "v0", "v9", "v3", "v1"]} if ordinal else None
    table = table_of(columns, weights=list(map(float, given)), ordered=ordered)
    limits = random_limits(rng)
    errors, leaves, splits = best_tree(table, weights, **limits)

    for off in ([], ["pair_solver"], TECHNIQUES):
        tree, certificate = search(table, off=off, **limits)
        assert certificate.proven
        assert certificate.errors == certificate.lower_bound == pytest.approx(errors, rel=1e-12)
        assert tree.n_leaves == certificate.leaves_lower_bound == leaves
        assert tree.depth <= (limits["max_depth"] or n_rows)
        # Under a limit on leaves, a tie can also be in how the sides share them.
        assert limits["max_leaves"] or splits_of(tree, table) == splits
        for node, rows in rows_by_node(tree, table).items():
            totals = np.zeros(len(table.schema.classes))
            np.add.at(totals, table.target[list(rows)], [float(weights[row]) for row in rows])
            assert tree.counts.weighted[node] == pytest.approx(totals)
            assert tree.counts.rows.total[node] == len(rows)


@pytest.mark.parametrize("seed", range(30))
def test_no_technique_moves_the_tree(seed):
    rng = np.random.default_rng(seed)
    n_rows = int(rng.integers(30, 150))
    weights = [None, rng.integers(1, 4, n_rows), rng.random(n_rows) + 0.1][seed % 3]
    table = table_of(random_columns(rng, n_rows, 4, 14), weights=weights)
    limits = random_limits(rng) | {"max_depth": int(rng.integers(2, 5))}
    expected, certificate = search(table, **limits)
    assert certificate.proven
    solvers = ["pair_solver", "sweep_solver"]
    for off in [*([name] for name in TECHNIQUES), solvers, [*solvers, "stump_solver"]]:
        tree, other = search(table, off=off, **limits)
        assert (shape(tree), other) == (shape(expected), certificate), off


@pytest.mark.parametrize("seed", range(8))
def test_row_order_and_threads_do_not_move_the_tree(seed):
    rng = np.random.default_rng(seed)
    weights = rng.random(200) + 0.1 if seed % 2 else None
    table = table_of(random_columns(rng, 200, 10, 12), weights=weights)
    limits = {"max_depth": 3 + seed // 6, "max_leaves": [None, 6][seed // 2 % 2]}
    expected, certificate = search(table, **limits)
    tree, other = search(table.take(rng.permutation(200)), threads=3, **limits)
    assert certificate.proven
    assert (shape(tree), other) == (shape(expected), certificate)


@pytest.mark.parametrize("seed", range(12))
def test_counts_equal_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    columns, counts = random_columns(rng, 30, 3, 6), rng.integers(1, 5, 30)
    limits = random_limits(rng)
    counted = search(table_of(columns, counts=counts), **limits)
    repeated = search(table_of(columns).take(np.repeat(np.arange(30), counts)), **limits)
    assert (shape(counted[0]), counted[1]) == (shape(repeated[0]), repeated[1])


@pytest.mark.parametrize("extra", [[], [np.pi]])
def test_rounding_in_weights_buys_no_leaf(extra):
    """0.1 + 0.2 is a little over 0.3 in floats, but splitting them off saves nothing."""
    columns = {"x": [0, 0, 0, 1] + [1] * len(extra), "y": list("bbaa" + "a" * len(extra))}
    tree, certificate = search(table_of(columns, weights=[0.1, 0.2, 0.3, 1, *extra]))
    assert (tree.n_leaves, certificate.proven) == (1, True)


@pytest.mark.parametrize("light", [1e-3, 1e-9, 1e-11])
def test_a_light_row_is_worth_a_leaf(light):
    tree, certificate = search(table_of({"x": [0, 1], "y": ["a", "b"]}, weights=[np.pi, light]))
    assert (tree.n_leaves, certificate.errors, certificate.proven) == (2, 0, True)


def test_a_row_too_light_to_weigh_stops_the_proof():
    _, certificate = search(table_of({"x": [0, 1], "y": ["a", "b"]}, weights=[1, 1e-30]))
    assert not certificate.proven
    assert certificate.lower_bound == 0 < certificate.errors
    assert "weights are too far apart" in str(certificate)
