"""Copies, groups and time: rows that must not be parted, or shuffled."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from noisy_tables import folds_of, noisy_table, table_of

import gaintree
from gaintree.counts.copies import copy_sets, count_copies
from gaintree.counts.near_copies import joined_columns
from gaintree.evaluation import cross_validation
from gaintree.fitting.folds import held_out_counts
from gaintree.sources.groups import repeats_in
from gaintree.support.workers import Workers


def noise(n_columns, n_values, rows=300):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, n_values, (rows, n_columns)) / 8).add_prefix("x")
    return frame.assign(y=rng.choice(["a", "b"], rows))


@pytest.fixture
def splits(monkeypatch):
    """The values of the first column in each fold's training rows and test rows."""
    seen, score = [], cross_validation.CrossValidation.score

    def watched(self, fold, model):
        seen.append((fold.training.columns[0], fold.tested.columns[0]))
        return score(self, fold, model)

    monkeypatch.setattr(cross_validation.CrossValidation, "score", watched)
    return seen


@pytest.mark.parametrize("shape", [(1, 10**9), (5, 10**9), (4, 10), (12, 2)])
def test_copies_of_noise_score_about_the_baseline(shape):
    frame = noise(*shape)
    repeated = gaintree.evaluate(frame.loc[frame.index.repeat(3)], algorithm="cart", folds=5)
    counted = gaintree.evaluate(frame, counts=[10] * 300, algorithm="cart", folds=5)
    for result in (repeated, counted):
        assert result.accuracy == pytest.approx(0.5, abs=0.09)
        assert "same fold" in result.notices[0]
    assert (repeated.rows, counted.rows) == (900, 3000)


def test_an_oversampled_class_is_not_found_by_its_copies():
    frame = noise(4, 10**6).assign(y=["rare"] * 20 + ["usual"] * 280)
    oversampled = pd.concat([frame] + [frame[:20]] * 13)
    result = gaintree.evaluate(oversampled, algorithm="cart")
    assert result.recall["rare"] < 0.3
    assert "Kept 260 rows" in result.notices[0]


def test_rows_that_repeat_naturally_are_not_copies():
    rng = np.random.default_rng(0)
    party = rng.random((500, 1)) < 0.5
    votes = pd.DataFrame(party ^ (rng.random((500, 14)) < 0.08)).assign(y=party[:, 0])
    nested = pd.DataFrame({"city": rng.integers(0, 60, 3000), "plan": rng.integers(0, 4, 3000)})
    nested = nested.assign(region=nested["city"] // 6, y=nested["city"] % 2)
    for frame in (noise(3, 3), noise(3, 10), noise(12, 2), noise(3, 6, 5000), votes, nested):
        assert frame.duplicated().any()
        assert copy_sets(table_of(frame)) is None
        frame.insert(0, "measured", rng.random(len(frame)))
        assert joined_columns(table_of(frame)) == []


@pytest.mark.parametrize("shape", [(2, 10**6), (5, 10**6), (8, 5)])
@pytest.mark.parametrize("differing", [["visit"], ["amount"], ["amount", "visit"]])
def test_near_copies_of_noise_rank_nothing(shape, differing):
    rng = np.random.default_rng(1)
    frame = noise(*shape, rows=150).loc[np.arange(900) // 6]
    if len(differing) > 1:
        frame["x0"] = np.repeat(rng.random(150), 6)
    orders = {"visit": np.arange(900) % 6 + 0.5, "amount": rng.random(900)}
    frame = frame.assign(**{name: orders[name] for name in differing})
    result = gaintree.evaluate(frame, "y", algorithm="cart", folds=5)
    assert result.auc == pytest.approx(0.5, abs=0.12)
    assert (
        f"Kept 750 rows in the same fold as a row that is equal in all but '{differing[0]}'"
        in (result.notices[0])
    )


@pytest.mark.parametrize("n_customers", [150, 1500])
def test_a_join_is_found_though_no_one_column_tells_the_customers_apart(n_customers):
    rng = np.random.default_rng(2)
    customers = pd.DataFrame(rng.integers(0, [60, 80, 30, 4, 2], (n_customers, 5)))
    customers = customers.add_prefix("x").assign(y=rng.integers(0, 2, n_customers))
    frame = customers.loc[customers.index.repeat(4)]
    for name, n_values in {"day": 300, "channel": 3, "items": 5}.items():
        frame.insert(0, name, rng.integers(0, n_values, len(frame)))
    (found,) = repeats_in(table_of(frame), Workers(1))
    assert found.differing == ["items", "channel", "day"]
    assert (found.sets.reshape(-1, 4) == found.sets[::4, None]).all()
    assert np.mean(found.sets >= 0) > 0.95


def test_oversampled_noise_with_a_counter_ranks_nothing():
    frame = noise(4, 10**6, 1000).assign(y=["rare"] * 50 + ["usual"] * 950)
    frame = pd.concat([frame] + [frame[:50]] * 3).sample(frac=1, random_state=0)
    result = gaintree.evaluate(frame.assign(tick=np.arange(1150) + 0.5), "y", algorithm="cart")
    assert result.auc == pytest.approx(0.5, abs=0.08)


def test_a_frequency_table_scores_as_its_rows_do():
    frame = noise(3, 3, 400)
    frequencies = frame.value_counts().reset_index()
    result = gaintree.evaluate(frequencies, "y", counts="count", algorithm="cart")
    assert (str(result), result.notices) == (str(gaintree.evaluate(frame, algorithm="cart")), ())


def test_copies_are_dealt_whole_whatever_their_order():
    frame = noise(5, 10**6, 60)
    frame = frame.loc[frame.index.repeat(np.arange(60) % 4 + 1)]
    shuffled = frame.sample(frac=1, random_state=0)
    folds = [pd.Series(folds_of(each, 5).argmax(axis=0), each.index) for each in (frame, shuffled)]
    assert (folds[0].groupby(level=0).nunique() == 1).all()
    assert folds[0].equals(folds[1].sort_index())
    assert np.ptp(folds[0].value_counts()) <= 4
    table = table_of(frame)
    assert count_copies(table, copy_sets(table)) == len(frame) - 60


def test_groups_of_a_rare_class_are_spread_over_the_folds():
    groups = np.arange(200) // 4
    frame = noise(2, 10**6, 200).assign(y=np.where(np.arange(200) % 40 == 0, "rare", "usual"))
    held_out = np.array(list(held_out_counts(replace(table_of(frame), groups=groups), 5)))
    assert held_out[:, frame["y"] == "rare"].sum(axis=1).tolist() == [1] * 5
    assert held_out.sum(axis=1).tolist() == [40] * 5


def test_a_customers_rows_stay_in_one_fold(splits):
    customers = noise(1, 10**6, 100).assign(customer=[f"c{at}" for at in range(100)])
    frame = customers.loc[customers.index.repeat(5)].assign(visit=np.arange(500) % 7 + 0.5)
    grouped = gaintree.evaluate(frame, "y", groups="customer", algorithm="cart")
    assert len(splits) == 10
    assert not any(set(training) & set(tested) for training, tested in splits)
    assert "grouped by customer" in str(grouped)
    others = frame.drop(columns="customer")
    apart = gaintree.evaluate(others, "y", groups=list(frame["customer"]), algorithm="cart")
    assert apart.accuracy == grouped.accuracy < 0.65


def test_copies_in_different_groups_or_in_none_stay_together(splits):
    frame = noise(3, 10**6, 60)
    groups = [*range(60), *(None if at % 3 else 60 + at // 6 for at in range(60))]
    gaintree.evaluate(pd.concat([frame, frame]), groups=groups, algorithm="cart")
    assert sum(len(tested) for _, tested in splits) == 120
    assert not any(set(training) & set(tested) for training, tested in splits)


@pytest.mark.parametrize(
    ("n_days", "folds", "n_folds"), [(60, None, 5), (4, None, 2), (4, 3, 3), (60, 1, 1)]
)
def test_time_learns_on_the_past_and_tests_on_what_follows(splits, n_days, folds, n_folds):
    frame = noisy_table()
    frame.insert(0, "day", np.random.default_rng(0).permutation(120) % n_days + 0.5)
    result = gaintree.evaluate(frame, time="day", folds=folds, algorithm="cart")
    assert result.folds == len(splits) == n_folds
    for training, tested in splits:
        assert sorted(training) == sorted(frame["day"][frame["day"] < tested.min()])
    first = splits[0][1].min()
    assert result.rows == (frame["day"] >= first).sum() == (90 if folds == 3 else 60)


def test_time_may_be_dates_their_text_or_levels(splits):
    frame, months = (
        pd.DataFrame({"row": np.arange(120.0), "y": list("ab") * 60}),
        np.arange(120) % 12,
    )
    dates = pd.Series(pd.to_datetime({"year": 2024, "month": months + 1, "day": 1}))
    names = dates.dt.month_name()
    for at, options in [
        (dates, {}),
        (dates.astype(str), {}),
        (pd.Categorical(names, names[:12], ordered=True), {"ignore": ["at"]}),
        (names, {"ordered": {"at": list(names[:12])}}),
    ]:
        splits.clear()
        gaintree.evaluate(frame.assign(at=at), "y", time="at", folds=6, numeric="row", **options)
        assert [set(tested % 12) for _, tested in splits] == [{month} for month in range(6, 12)]


def test_an_identifier_that_repeats_is_offered_as_the_groups():
    frame = noise(2, 10**6).assign(patient_id=np.arange(300) // 4)
    options = {"algorithm": "cart", "max_depth": 2, "folds": 2}
    assert "'patient_id' were dealt" in gaintree.evaluate(frame, "y", **options).notices[1]
    grouped = gaintree.evaluate(frame, "y", groups="patient_id", **options)
    assert not any("were dealt" in notice for notice in grouped.notices)
