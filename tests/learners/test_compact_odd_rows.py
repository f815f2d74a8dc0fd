"""An odd row does only local harm: it may spoil its own leaf, and no other."""

import numpy as np
import pandas as pd
import pytest
from shared_data import SHARED, needs_shared
from sklearn.metrics import roc_auc_score

import gaintree


def clean(n_rows, seed):
    """Inputs and labels, of which a small tree reaches an AUC of about 0.86."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 5)), columns=list("abcde"))
    return frame, (2 * frame.a + frame.b + rng.logistic(size=n_rows) > 0).to_numpy(int)


def auc_of(model):
    fresh, truth = clean(5000, 99)
    return roc_auc_score(truth, model.predict_proba(fresh)[:, 1])


@pytest.mark.parametrize("cell", [0, np.nan])
def test_a_crowd_of_equal_rows_gets_a_leaf_and_leaves_the_rest_alone(cell):
    frame, labels = clean(5000, 0)
    crowd = pd.DataFrame(cell, range(1000), frame.columns)
    model = gaintree.learn(pd.concat([frame, crowd]), np.append(labels, np.zeros(1000, int)))
    assert auc_of(model) > auc_of(gaintree.learn(frame, labels)) - 0.015
    assert model.predict_proba(crowd[:1])[0, 1] < 0.05


@pytest.mark.parametrize("oddity", ["weight", "counts", "label"])
def test_a_few_heavy_rows_do_not_hide_the_pattern(oddity):
    frame, labels = clean(5000, 0)
    options = {
        "weight": {"weights": np.append(1000, np.ones(4999))},
        "counts": {"counts": np.random.default_rng(0).zipf(2, 5000)},
        "label": {"class_weight": "balanced"},
    }[oddity]
    labels[0] = 2 if oddity == "label" else labels[0]
    assert auc_of(gaintree.learn(frame, labels, **options)) > 0.8


def spoiled(frame, labels, rng):
    """The table with one kind of oddity, and the options that go with it."""
    n, few = len(frame), rng.choice(len(frame), 3)
    kind = rng.choice(["repeated", "blank", "heavy", "wild", "codes"])
    if kind in ("repeated", "blank"):
        more = np.repeat(few, rng.integers(5, n // 5))
        added = frame.iloc[more] * (np.nan if kind == "blank" else 1)
        return pd.concat([frame, added]), np.append(labels, labels[more]), {}
    if kind == "heavy":
        weights = np.where(np.isin(np.arange(n), few), rng.integers(20, n), 1)
        return frame, labels, {"weights": weights}
    if kind == "wild":
        return frame.mask(np.isin(np.arange(n), few)[:, None] | frame.isna(), 1e9), labels, {}
    return frame.assign(code=np.char.add("c", rng.integers(n // 4, size=n).astype(str))), labels, {}


@pytest.mark.parametrize("seed", range(12))
def test_no_oddity_puts_the_default_far_behind_pruned_cart(seed):
    rng = np.random.default_rng(seed)
    frame, labels, options = spoiled(*clean(rng.choice([300, 800]), seed), rng)
    fresh, truth = clean(3000, 99)
    own, carts = (
        roc_auc_score(truth, model.predict_proba(fresh.assign(code="c1"))[:, 1])
        for model in (
            gaintree.learn(frame, labels, **options),
            gaintree.learn(frame, labels, algorithm="cart", prune=True, **options),
        )
    )
    assert own > max(carts - 0.04, 0.7)


def test_skewed_noise_gives_one_leaf():
    leaves = []
    for rng in map(np.random.default_rng, range(10)):
        leaves.append(
            gaintree.learn(rng.normal(size=(3000, 6)), rng.lognormal(0, 1.5, 3000)).n_leaves
        )
    assert leaves.count(1) >= 9


@needs_shared
def test_tickets_and_cabins_are_not_listed():
    model = gaintree.learn(next(SHARED.glob("tables/raw/titanic*")))
    assert max(map(len, model.to_text().splitlines())) < 120
    assert model.tree.counts.rows.total.min() >= 3
