"""A monotone tree never goes the wrong way, however it was learned, refitted or cut."""

import numpy as np
import pytest

import gaintree

GRADES = list("EDCBA")
DIRECTIONS = {"debt": "increasing", "income": "decreasing", "grade": "increasing"}


def table(seed, n_rows, regression, sign=1):
    """The true pattern goes against each direction somewhere."""
    rng = np.random.default_rng(seed)
    debt, income, age = rng.normal(size=(3, n_rows)).round(1)
    grade, region = rng.integers(5, size=n_rows), rng.integers(4, size=n_rows)
    score = debt + np.sin(4 * debt) - income * (1 - region / 2) + grade % 3 + age * (region < 2)
    score = sign * score + rng.normal(size=n_rows)
    columns = {
        "debt": np.where(rng.random(n_rows) < 0.1, np.nan, debt),
        "income": income,
        "age": age,
        "grade": np.array(GRADES)[grade],
        "region": np.array(list("nesw"))[region],
    }
    return columns, score if regression else score > np.quantile(score, 0.7)


def assert_monotone(model, rows):
    """Moves one cell of each row up through its column's values."""
    for name, direction in DIRECTIONS.items():
        values = GRADES if name == "grade" else np.arange(-25, 26) / 10
        moved = {key: np.tile(cells[:100], len(values)) for key, cells in rows.items()}
        moved[name] = np.repeat(values, 100)
        answers = model.predict_proba(moved)[:, 1] if model.classes else model.predict(moved)
        steps = np.diff(answers.reshape(-1, 100), axis=0)
        assert (steps >= 0).all() if direction == "increasing" else (steps <= 0).all(), name


@pytest.mark.parametrize("algorithm", ["compact", "cart"])
@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize(
    ("n_rows", "max_leaves"), [(600, None), (600, 12), (5000, None), (5000, 9)]
)
def test_moving_one_cell_never_goes_the_wrong_way(algorithm, regression, n_rows, max_leaves):
    rows, target = table(n_rows, n_rows, regression)
    options = {"algorithm": algorithm, "ordered": {"grade": GRADES}, "max_leaves": max_leaves}
    model = gaintree.learn(rows, target, monotone=DIRECTIONS, **options)
    assert {0, 1, 3} & set(model.tree.used_columns)
    assert_monotone(model, rows)
    assert_monotone(model.pruned(max_leaves=5), rows)
    for sign in (1, -1):
        refitted = model.refit(*table(1, 150, regression, sign))
        assert_monotone(refitted, rows)
        assert_monotone(refitted.pruned(max_leaves=5), rows)
    with pytest.raises(AssertionError):
        assert_monotone(gaintree.learn(rows, target, **options | {"max_leaves": 60}), rows)


@pytest.mark.parametrize("regression", [False, True])
def test_pruning_leaves_the_other_nodes_their_estimates(regression):
    rows, target = table(0, 3000, regression)
    model = gaintree.learn(rows, target, monotone=DIRECTIONS, ordered={"grade": GRADES})
    tree = model.refit(*table(1, 200, regression)).tree
    top = tree.pruned(tree.depths < 2)
    before, after = (each.answers if regression else each.probabilities[:] for each in (tree, top))
    np.testing.assert_array_equal(after, before[: len(top)])
