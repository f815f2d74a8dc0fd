import datetime as dt

import numpy as np
import pandas as pd
import pytest
from event_tables import customers, risk_of
from scipy import stats

import gaintree
from gaintree import GaintreeError, GaintreeWarning
from gaintree.targets.survival import concordance

TABLE = customers()


def learn(table=TABLE, **options):
    usual = {"duration": "months", "horizon": 24, "max_leaves": 3, "algorithm": "cart"}
    return gaintree.learn(table, "left", **usual | options)


def kaplan_meier(rows):
    return stats.ecdf(stats.CensoredData.right_censored(rows.months, rows.left == 0)).sf


@pytest.mark.parametrize(("whole", "tolerance"), [(True, 1e-12), (False, 0.012)])
def test_curves_rates_and_medians_are_kaplan_and_meiers(whole, tolerance):
    table = customers(whole=whole)
    model, times = learn(table), [0, 3, 7.5, 12, 24, 30]
    segments = {segment.node: segment for segment in model.segments()}
    for node, rows in table.groupby(model.apply(table)):
        curve, segment = kaplan_meier(rows), segments[node]
        found = model.predict_survival(rows.head(1), times)[0]
        assert found == pytest.approx(curve.evaluate(times), abs=tolerance)
        assert segment.rate == pytest.approx(1 - curve.evaluate(24), abs=tolerance / 5)
        assert segment.events == rows.left.sum()
        median = curve.quantiles[curve.probabilities <= 0.5][0]
        assert segment.median_time == pytest.approx(median, rel=2 * tolerance)


def test_an_interval_is_as_wide_as_greenwoods():
    (segment,) = learn(max_leaves=1).segments()
    greenwood = kaplan_meier(TABLE).confidence_interval()
    ends = 1 - greenwood.high.evaluate(24), 1 - greenwood.low.evaluate(24)
    assert (segment.low, segment.high) == pytest.approx(ends, abs=5e-4)


@pytest.mark.parametrize("algorithm", ["cart", "compact"])
def test_rows_are_split_by_their_risk_and_not_by_how_long_they_were_watched(algorithm):
    model = learn(algorithm=algorithm)
    truth = 1 - np.exp(-((24 * risk_of(TABLE) / 60) ** 1.3))
    assert abs(model.predict(TABLE) - truth).mean() < 0.03
    assert model.predict_survival(TABLE, 24)[:, 0] == pytest.approx(1 - model.predict(TABLE))


@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_one_leaf(seed):
    table = customers(seed=seed, strength=0)
    assert learn(table, algorithm="auto", max_leaves=None).n_leaves == 1


def test_a_leaf_that_was_not_watched_to_the_horizon_says_so():
    young = TABLE.age <= 30
    table = TABLE.assign(left=TABLE.left * (~young | (TABLE.months <= 10)))
    table["months"] = table.months.where(~young, table.months.clip(upper=10))
    model = learn(table)
    (segment,) = [each for each in model.segments() if each.rate is None]
    assert segment.rows == young.sum()
    assert "not watched to 24 months" in str(model)
    assert "not watched" in model.to_svg()
    assert segment.prediction > 1 - kaplan_meier(table[young]).evaluate(10) + 0.2


def test_a_monotone_tree_keeps_its_curves_and_answers_in_agreement():
    model = learn(max_leaves=25, monotone={"noise": "increasing"})
    rows = TABLE.head(200)
    chances = [model.predict(rows.assign(noise=noise)) for noise in np.linspace(-2, 2, 9)]
    assert (np.diff(chances, axis=0) >= 0).all()
    curves = model.predict_survival(TABLE, [0, 6, 24, 40])
    assert curves[:, 2] == pytest.approx(1 - model.predict(TABLE))
    assert (np.diff(curves) <= 0).all()


@pytest.mark.parametrize("seed", range(3))
def test_concordance_counts_every_pair(seed):
    random = np.random.default_rng(seed)
    events, times, risks = (random.integers(0, n, 200) for n in (2, 15, 11))
    weights = random.uniform(1, 3, 200)
    outlasts = (times[:, None] < times) | ((times[:, None] == times) & (events == 0))
    pairs = outlasts * np.outer(events * weights, weights)
    right = (1 + np.sign(risks[:, None] - risks)) / 2
    expected = (pairs * right).sum() / pairs.sum()
    assert concordance(events, times, risks, weights) == pytest.approx(expected)


def test_evaluate_gives_the_concordance():
    model, later = learn(), customers(500, 1)
    arrays = later.left.to_numpy(), later.months.to_numpy(), model.predict(later), np.ones(500)
    assert gaintree.evaluate(later, model=model).concordance == pytest.approx(concordance(*arrays))


def test_counts_repeat_rows():
    table = customers(600, whole=False).assign(n=np.arange(600) % 3 + 1)
    repeated = table.loc[table.index.repeat(table.n)].drop(columns="n").iloc[::-1]
    assert str(learn(table, counts="n", horizon=None)) == str(learn(repeated, horizon=None))


def test_the_grid_is_bounded_and_saved(tmp_path):
    table = customers(20_000, whole=False)
    model = learn(table)
    model.save(tmp_path / "model.json")
    loaded, times = gaintree.load(tmp_path / "model.json"), [1, 10, 50]
    assert (loaded.predict_survival(table, times) == model.predict_survival(table, times)).all()
    assert str(loaded.segments(TABLE)) == str(model.segments(TABLE))
    assert len(model.schema.target.grid.ends) <= 221


def test_the_horizon_is_by_default_a_round_time_near_the_median():
    assert "by 18 months" in str(learn(horizon=None))
    tenure = TABLE.rename(columns={"months": "tenure"})
    assert "by tenure 20" in str(learn(tenure, duration="tenure", horizon=None))


def test_durations_need_a_horizon_with_a_unit():
    table = TABLE.assign(months=pd.to_timedelta(TABLE.months, "D"))
    for horizon in ("24 days", dt.timedelta(24), np.timedelta64(24, "D")):
        model = learn(table, horizon=horizon)
        assert (model.predict(table) == learn().predict(table)).all()
    assert "by 24 d" in str(model)
    assert model.predict_survival(table, ["24 d"])[:, 0] == pytest.approx(1 - model.predict(table))
    with pytest.raises(GaintreeError, match="needs a unit"):
        learn(table, horizon=24)


@pytest.mark.parametrize(
    ("no", "yes", "positive"),
    [
        (False, True, None),
        ("No", "YES", None),
        ("alive", "dead", None),
        ("Retained", "Churned", None),
        (1, 0, 0),
        ("b", "a", "a"),
    ],
)
def test_the_event_is_the_status_that_says_so(no, yes, positive):
    table = TABLE.assign(left=TABLE.left.map({0: no, 1: yes}))
    model = learn(table, positive=positive)
    assert (model.predict(table) == learn().predict(table)).all()
    assert (model.refit(table).predict(table) == model.predict(table)).all()


@pytest.mark.parametrize(
    ("name", "no", "yes"),
    [
        *((name, 1, 0) for name in ["censored", "CNSR", "alive", "isActive", "event_free"]),
        ("Still a customer", "yes", "no"),
        ("cens", 0, 1),
        ("status", "running", "failed"),
        ("status", 1, 2),
    ],
)
def test_an_event_that_is_not_plain_must_be_named(name, no, yes):
    table = TABLE.assign(left=TABLE.left.map({0: no, 1: yes})).rename(columns={"left": name})
    options = {"duration": "months", "horizon": 24, "max_leaves": 3, "algorithm": "cart"}
    with pytest.raises(GaintreeError, match="Name the event with `positive`") as caught:
        gaintree.learn(table, name, **options)
    assert [cure.options for cure in caught.value.cures] == [
        {"positive": status} for status in sorted([no, yes])
    ]
    model = gaintree.learn(table, name, positive=yes, **options)
    assert (model.predict(table) == learn().predict(TABLE)).all()


@pytest.mark.parametrize("name", ["event", "died", "churned", "status", "inactive", "sensor"])
def test_a_one_is_the_event_under_a_plain_name(name):
    model = gaintree.learn(TABLE.rename(columns={"left": name}), name, duration="months")
    assert model.segments()[0].events and model.schema.target.learning_options["positive"] == 1


def test_several_codes_may_mean_censoring(tmp_path):
    table = TABLE.assign(left=(1 - TABLE.left) * (1 + np.arange(len(TABLE)) % 3))
    learn(table, positive=0).save(tmp_path / "model.json")
    model = gaintree.load(tmp_path / "model.json")
    assert "1, 2 and 3 all count as no event" in model.notices[0]
    for each in (model, model.refit(table), gaintree.edit(table, model=model).model):
        assert (each.predict(table) == learn().predict(TABLE)).all()


def _with_charges(spread):
    random = np.random.default_rng(1)
    rate = np.exp(random.normal(0, spread, len(TABLE)))
    return TABLE.assign(rate=rate, x=rate * TABLE.months * random.uniform(0.97, 1.03, len(TABLE)))


@pytest.mark.parametrize(
    "table",
    [
        TABLE.assign(x=TABLE.months * 30.4),
        TABLE.assign(x=120 - TABLE.months),
        TABLE.assign(x=TABLE.months.where(TABLE.left == 1)),
        TABLE.assign(x=[f"year {months // 12}" for months in TABLE.months]),
        TABLE.assign(x=TABLE.age + TABLE.months / 12),
        _with_charges(0.3),
        _with_charges(1.5),
    ],
    ids=["days", "months left", "time of event", "band", "age at exit", "total", "wide total"],
)
def test_a_column_that_tracks_the_duration_is_left_out(table):
    model = learn(table)
    assert str(model) == str(learn(table, ignore=["x"]))
    (notice,) = [each for each in model.notices if "Left out" in each]
    assert "column 'x'" in notice and "the duration" in notice
    option = "numeric" if "`numeric`" in notice else "categorical"
    assert "x" in [column.name for column in learn(table, **{option: ["x"]}).schema.columns]


@pytest.mark.parametrize("censoring", ["none", "at one time", "by entry"])
def test_a_strong_cause_and_the_date_of_entry_are_kept(censoring):
    random = np.random.default_rng(0)
    load, entry = random.normal(size=2000), random.uniform(0, 60, 2000)
    lives = 24 * random.weibull(3, 2000) * np.exp(-load)  # 20 times the hazard for each unit
    watched = {"none": np.inf, "at one time": 40, "by entry": 60 - entry}[censoring]
    table = {"load": load, "entry": entry, "months": np.minimum(lives, watched)}
    model = learn(table | {"left": lives <= watched})
    assert [column.name for column in model.schema.columns] == ["load", "entry"]


def test_a_table_with_only_a_tracker_is_refused():
    with pytest.raises(GaintreeError, match=r"No column is left.*'days'"):
        learn(TABLE[["months", "left"]].assign(days=TABLE.months * 30))


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("months", -1, "row 8 has -1"),
        ("months", np.nan, "row 8 has a blank"),
        ("left", 2, "row 8 has 2"),
    ],
)
def test_a_bad_row_is_named(column, cell, cause):
    table = TABLE.copy()
    table.loc[7, column] = cell
    for use in (learn, learn().refit):
        with pytest.raises(GaintreeError, match=cause):
            use(table)


def test_what_cannot_be_known_is_refused_or_warned_of():
    with pytest.raises(GaintreeError, match="no row was watched for longer"):
        learn(horizon=500)
    with pytest.raises(GaintreeError, match="and not a list"):
        learn(positive=[0, 1])
    with pytest.raises(GaintreeError, match="No row has the event"):
        learn(TABLE.assign(left=0))
    with pytest.raises(GaintreeError, match="Learn one with `duration`"):
        gaintree.learn(TABLE, "left", max_leaves=2).predict_survival(TABLE, [3])
    with pytest.warns(GaintreeWarning, match="No training row was watched for longer"):
        learn().predict_survival(TABLE, [500])


def test_a_time_may_be_the_difference_of_two_dates_on_which_the_tree_does_not_split():
    started = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(len(TABLE)) % 9, "D")
    table = TABLE.drop(columns="months").assign(started=started)
    table["ended"] = table.started + pd.to_timedelta(TABLE.months, "D")
    model = learn(table, derive={"watched": "ended - started"}, duration="watched", horizon="24 d")
    assert (model.predict(table) == learn().predict(TABLE)).all()
    assert "does not split on 'ended' and 'started'" in model.notices[0]
    assert str(model.refit(table)) == str(model)
    assert str(gaintree.edit(table, model=model).model) == str(model)


def test_a_status_in_blanks_is_left_out_of_old_and_new_rows():
    table = pd.concat([TABLE, TABLE.head(2).assign(left=-9, months=-9)])
    with pytest.warns(GaintreeWarning, match="Left out 2 rows"):
        model = learn(table, blanks=[-9]).refit(table)
    assert str(model) == str(learn())


@pytest.mark.parametrize("whole", [True, False])
def test_many_rows_get_the_exits_that_few_do(whole, monkeypatch):
    table = customers(whole=whole)
    grid = learn(table).schema.target.grid
    times = np.concatenate([table.months, grid.ends, grid.middles, [0, -0.0, 1e-9, 1e6]])
    times = np.concatenate([times, np.nextafter(times, np.inf)]).repeat(2)
    events = np.arange(len(times)) % 2
    searched = grid.exits(events, times)
    monkeypatch.setattr("gaintree.targets.survival.MANY_TIMES", 0)
    assert (grid.exits(events, times) == searched).all()
