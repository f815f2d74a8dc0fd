"""An odd row does only local harm: it may spoil its own leaf, and no other."""

import numpy as np
import pandas as pd
import pytest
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
