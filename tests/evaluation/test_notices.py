"""What `learn` and `evaluate` say of a result that would mislead."""

import math

import numpy as np
import pandas as pd
import pytest

import gaintree


def table(rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"debt": rng.random(rows), "age": rng.random(rows)})
    return frame.assign(y=frame["debt"] + rng.normal(size=rows) / 4)


@pytest.mark.parametrize("rows", [200, 999, 1000])
@pytest.mark.parametrize("classes", [False, True])
def test_learn_and_evaluate_both_name_a_leak(rows, classes):
    frame = table(rows)
    frame = frame.assign(y=frame["y"] > 0.6) if classes else frame
    frame.insert(0, "fee", 3.0 * frame["y"])
    notices = gaintree.learn(frame, algorithm="cart").notices
    assert "'fee' alone gives the answer away" in notices[0]
    assert gaintree.evaluate(frame, algorithm="cart", folds=3).notices == notices
    assert "gives the answer away" in gaintree.learn(frame).notices[0]


@pytest.mark.parametrize("labels", [None, ("bad", "good"), ("risky", "fine")])
def test_a_direction_against_a_clear_trend_is_named(labels):
    frame = table(500)
    frame = frame.assign(y=np.where(frame["y"] > 0.8, *labels)) if labels else frame
    against = gaintree.learn(frame, monotone={"debt": "decreasing", "age": "decreasing"})
    (notice,) = [each for each in against.notices if "`monotone`" in each]
    assert "column 'debt'" in notice
    assert not gaintree.learn(frame, monotone={"debt": "increasing"}).notices


@pytest.mark.parametrize("label", ["paid", 2.5])
def test_a_target_of_one_value_has_a_notice_and_no_skill(label):
    frame = table(60).assign(y=label)
    result = gaintree.evaluate(frame)
    assert "the same in every row" in result.notices[0]
    assert result.notices == gaintree.learn(frame).notices == gaintree.sizes(frame).notices
    assert math.isnan(result.skill)


def test_one_leaf_and_one_answer_are_explained():
    frame = table(2000)
    (notice,) = gaintree.learn(frame.drop(columns="debt")).notices
    assert "is one leaf" in notice
    assert not gaintree.learn(frame, max_leaves=1).notices
    rare = frame.assign(y=frame["y"] > 1.3)
    assert not gaintree.learn(rare, max_leaves=3).notices, "the tree just gives rates"
    (notice,) = gaintree.learn(rare, max_leaves=3, cutoff=0.9).notices
    assert "every leaf answers False" in notice
    assert not gaintree.learn(rare, max_leaves=3, min_recall=0.5).notices
