"""Folds by chance, and rows that are one piece of evidence."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from noisy_tables import folds_of, noisy_table
from sklearn.model_selection import GroupKFold, cross_validate

import gaintree
from gaintree.sklearn import TreeClassifier


def test_noise_in_a_few_categories_scores_as_chance():
    scores = []
    for rng in map(np.random.default_rng, range(8)):
        columns = {name: rng.choice(list("abcd"), 2000) for name in "pqrs"}
        scores.append(gaintree.evaluate(columns, rng.random(2000) < 0.4, algorithm="cart").auc)
    assert np.mean(scores) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("regression", [False, True])
def test_one_more_row_moves_few_others(regression):
    frame = noisy_table(1000, regression=regression)
    before = folds_of(frame, 10).argmax(axis=0)
    for row in range(5):
        after = folds_of(frame.drop(index=row), 10).argmax(axis=0)
        assert np.count_nonzero(after != np.delete(before, row)) <= 30


def test_huge_counts_are_dealt_whole():
    frame = pd.DataFrame({"x": list("aabb"), "n": [10**9, 7, 10**8 + 1, 3], "y": list("pqpq")})
    held_out = folds_of(frame, 5, counts="n")
    assert held_out.min() >= 0 and held_out.sum(axis=0).tolist() == frame.n.tolist()


def customers_and_orders(n_customers, n_orders, n_order_columns=1):
    """Customers of whom only the plan matters, and the same rows joined to their orders."""
    rng = np.random.default_rng(0)
    customers = pd.DataFrame(rng.normal(size=(n_customers, 3)).round(2), columns=list("abc"))
    customers["plan"] = rng.choice(["basic", "full"], n_customers)
    customers["left"] = rng.random(n_customers) < np.where(customers.plan == "full", 0.2, 0.6)
    joined = customers.loc[customers.index.repeat(n_orders)]
    orders = {f"order{at}": rng.random(len(joined)) for at in range(n_order_columns)}
    return customers, joined.assign(**orders)


@pytest.mark.parametrize("shape", [(400, 3), (400, 22), (200, 200), (400, 10, 5), (30_000, 4)])
def test_a_join_gives_the_customers_own_tree_and_intervals(shape):
    customers, joined = customers_and_orders(*shape)
    own, model = gaintree.learn(customers), gaintree.learn(joined, "left")
    assert model.to_dict() == own.to_dict() and model.n_leaves == 2
    assert "A join" in model.notices[0]
    assert np.log(model.splits()[0].p_value + 1e-300) == pytest.approx(
        np.log(own.splits()[0].p_value + 1e-300), abs=1
    )
    for found, expected in zip(model.segments(), own.segments(), strict=True):
        assert (found.low, found.high) == pytest.approx((expected.low, expected.high), abs=0.01)


def test_a_join_of_many_orders_gets_the_customers_own_score():
    customers, joined = customers_and_orders(300, 30)
    own, found = (gaintree.evaluate(each, "left", folds=5).auc for each in (customers, joined))
    assert found == pytest.approx(own, abs=0.03)


@pytest.mark.parametrize("rate", [0.002, 0.04, 0.5])
def test_rows_that_merely_share_a_day_or_a_place_are_no_join(rate):
    rng, n = np.random.default_rng(0), 20_000
    town = rng.integers(600, size=n)
    for shared in (
        {"day": np.datetime64("2022-01-01") + town.astype("timedelta64[D]")},
        {"north": rng.random(600)[town], "east": rng.random(600)[town]},
    ):
        model = gaintree.learn(
            shared | {"x": rng.normal(size=n)}, rng.random(n) < rate, max_depth=1
        )
        assert not any("join" in notice for notice in model.notices)


def visits():
    """Patients who differ, though no column says how. No two rows are equal."""
    rng, patient = np.random.default_rng(0), np.arange(2000) // 20
    frame = pd.DataFrame({"age": rng.integers(20, 90, 100)[patient], "patient": patient})
    return frame.assign(pressure=rng.normal(130, 15, 100)[patient] + rng.normal(0, 5, 2000))


def test_named_groups_count_once_and_are_not_learned_from():
    frame = visits()
    assert gaintree.learn(frame, ignore="patient").n_leaves > 5
    model = gaintree.learn(frame, groups="patient")
    apart = gaintree.learn(frame.drop(columns="patient"), groups=frame.patient.to_numpy())
    assert model.n_leaves == apart.n_leaves == 1 and model.options["groups"] == "patient"
    assert [column.name for column in model.schema.columns] == ["age"]
    for each in (model, model.refit(frame[1:])):
        (segment,) = each.segments()
        assert segment.high - segment.low == pytest.approx(4 * frame.pressure.std() / 10, rel=0.05)


def test_groups_that_cannot_be_honoured_are_refused(tmp_path):
    with pytest.raises(gaintree.GaintreeError, match="`groups` names the target"):
        gaintree.learn(visits(), "pressure", groups="pressure")
    pd.concat([visits()] * 300).to_csv(tmp_path / "visits.csv", index=False)
    with pytest.raises(gaintree.GaintreeError, match="`groups` needs all the rows in memory"):
        gaintree.learn(tmp_path / "visits.csv", groups="patient", memory_limit="20MB")


def test_an_estimator_takes_groups_and_lets_a_splitter_have_them_alone():
    frame = visits()
    X, y = frame[["age"]], frame.pressure > 130
    assert TreeClassifier().fit(X, y, groups=frame.patient).get_n_leaves() == 1
    assert TreeClassifier(groups="patient").fit(frame[["age", "patient"]], y).get_n_leaves() == 1
    with sklearn.config_context(enable_metadata_routing=True):
        found = cross_validate(
            TreeClassifier(), X, y, cv=GroupKFold(2), params={"groups": frame.patient}
        )
    assert len(found["test_score"]) == 2


def test_the_editor_warns_of_groups_that_a_model_has_not_kept():
    frame = visits()
    rows = frame.drop(columns="patient")
    model = gaintree.learn(rows, groups=frame.patient.to_numpy())
    assert "More groups" in model.notices[0]
    with pytest.warns(gaintree.GaintreeWarning, match="give `groups`"):
        gaintree.edit(rows, model=model)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(10))
def test_a_few_events_raise_no_warning(seed):
    rng = np.random.default_rng(seed)
    events = np.append(1, rng.random(11) < 0.05)
    options = {"exposure": rng.random(12) + 0.1, "groups": np.arange(12) // 2}
    assert gaintree.learn(rng.normal(size=(12, 2)), events, **options).n_leaves <= 2
