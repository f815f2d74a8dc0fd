"""A monotone tree stays so, and only the splits that would break it are refused."""

import itertools
import random

import numpy as np
import pandas as pd
import pytest

import gaintree

GRID = pd.DataFrame(itertools.product(range(5), range(5), "abc"), columns=["up", "down", "kind"])
MONOTONE = {"up": "increasing", "down": "decreasing"}


def table(seed, regression):
    rng = np.random.default_rng(seed)
    rows = GRID.sample(500, replace=True, random_state=seed)
    score = (
        rows.up - rows.down + 2 * np.sin(2 * rows.up) + (rows.kind == "a") + rng.normal(size=500)
    )
    return rows.assign(y=score if regression else np.where(score > 1, "bad", "good"))


def is_monotone(model):
    values = model.predict(GRID) if not model.classes else model.predict_proba(GRID)[:, 0]
    cube = values.reshape(5, 5, 3)
    return np.diff(cube, axis=0).min() >= -1e-9 and np.diff(cube, axis=1).max() <= 1e-9


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("options", [{}, {"prune": True}, {"max_leaves": 6}], ids=str)
def test_cart_is_monotone_in_the_positive_class_or_the_mean(regression, options):
    rows = table(0, regression)
    assert not is_monotone(gaintree.learn(rows, algorithm="cart"))
    model = gaintree.learn(rows, algorithm="cart", monotone=MONOTONE, **options)
    assert model.n_leaves >= 4 and is_monotone(model)


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("algorithm", ["cart", "compact"])
def test_random_edits_keep_a_tree_monotone(algorithm, regression):
    rng, n_refused = random.Random(0), 0
    editor = gaintree.edit(table(1, regression), algorithm=algorithm, monotone=MONOTONE)
    for _ in range(40):
        node, column = rng.randint(1, len(editor.model.tree)), rng.choice(list(GRID))
        try:
            if rng.random() < 0.15:
                editor.grow(node, max_leaves=12)
            else:
                editor.split(node, column, "a" if column == "kind" else rng.randrange(4))
        except gaintree.GaintreeError as error:
            n_refused += "would break `monotone`" in str(error)
        assert is_monotone(editor.model)
    assert n_refused and editor.model.n_leaves > 2


def test_a_split_is_refused_just_if_its_rows_go_the_wrong_way():
    def editor(means):
        cells = {"x": [0.5, 0.5, 1.5, 1.5], "kind": list("abab"), "y": means}
        return gaintree.edit(cells, task="regression", monotone={"x": "increasing"})

    with pytest.raises(gaintree.GaintreeError, match="4 where x <= 1, and a mean of 2 where x > 1"):
        editor([4, 4, 2, 2]).split(1, "x", 1)
    assert editor([0, 5, 6, 6]).split(1, "x", 1).split(2, "kind", "a").model.n_leaves == 3
    crossing = editor([0, 7, 3, 9]).split(1, "x", 1)
    with pytest.raises(
        gaintree.GaintreeError, match="7 where x <= 1 and kind = b, and a mean of 6"
    ):
        crossing.split(2, "kind", "a")
    assert crossing.model.n_leaves == 2


def test_a_saved_tree_is_edited_without_the_levels_that_it_did_not_keep(tmp_path):
    rows, ordered = table(0, True), {"kind": list("cba")}
    options = {"monotone": MONOTONE | {"kind": "increasing"}, "algorithm": "cart", "max_depth": 1}
    gaintree.learn(rows, ordered=ordered, **options).save(tmp_path / "m.json")
    model = gaintree.edit(rows, model=gaintree.load(tmp_path / "m.json")).model
    assert "Left out column 'kind'" in model.notices[0]
    again = gaintree.edit(rows, model=model, ordered=ordered).split(1, "kind").model
    assert again.tree.estimation.monotone == ((0, 1), (1, -1), (2, 1))
