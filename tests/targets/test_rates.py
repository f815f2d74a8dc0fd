import numpy as np
import pandas as pd
import pytest
from event_tables import policies, risk_of

import gaintree
from gaintree import GaintreeError, GaintreeWarning

TABLE = policies()
ALGORITHMS = ["cart", "compact"]


def learn(table=TABLE, **options):
    return gaintree.learn(table, "claims", **{"exposure": "years", "max_leaves": 3, **options})


def deviance(table, rates):
    expected = rates * table.years
    return 2 * (table.claims * np.log(np.maximum(table.claims, 1e-300) / expected)).sum() - 2 * (
        table.claims.sum() - expected.sum()
    )


def own_deviance(table):
    return deviance(table, max(table.claims.sum(), 1e-300) / table.years.sum())


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_true_rates_are_found(algorithm):
    model = learn(algorithm=algorithm)
    assert model.predict(TABLE) == pytest.approx(0.2 * risk_of(TABLE), rel=0.15)
    assert "years" not in model.importances


@pytest.mark.parametrize("seed", range(4))
def test_a_stump_has_the_least_deviance_of_any_cut(seed):
    table = policies(150, seed, strength=0)[["age", "years", "claims"]]
    leaves = learn(table, algorithm="cart", max_leaves=2, min_leaf=10).apply(table)
    sides = [table.age <= cut for cut in table.age.unique()]
    losses = [
        own_deviance(table[side]) + own_deviance(table[~side])
        for side in sides
        if 10 <= side.sum() <= len(table) - 10
    ]
    assert sum(own_deviance(rows) for _, rows in table.groupby(leaves)) == pytest.approx(
        min(losses)
    )


def test_segments_count_their_events_and_exposure_in_old_and_new_rows():
    model, later = learn(algorithm="cart"), policies(800, 1)
    old = TABLE.groupby(model.apply(TABLE))[["claims", "years"]].sum()
    new = later.groupby(model.apply(later))[["claims", "years"]].sum()
    for segment in model.segments(later):
        assert segment.events == old.claims[segment.node]
        assert segment.exposure == pytest.approx(old.years[segment.node])
        assert segment.rate == pytest.approx(segment.events / segment.exposure)
        assert segment.new_rate == pytest.approx((new.claims / new.years)[segment.node])
        assert segment.low < segment.rate < segment.high
        assert not segment.moved
    doubled = later.assign(claims=policies(800, 1, base=0.5).claims)
    assert all(segment.moved for segment in model.segments(doubled))


@pytest.mark.parametrize("clump", [1, 6])
def test_an_interval_holds_the_true_rate_even_if_events_come_in_clumps(clump):
    random, groups = np.random.default_rng(0), np.arange(400).repeat(120)
    table = pd.DataFrame({"group": groups, "years": random.uniform(0.1, 2, len(groups))})
    table["claims"] = random.poisson(0.3 * table.years * random.gamma(1 / clump, clump, len(table)))
    table["claims"] *= clump
    editor = gaintree.edit(table, "claims", exposure="years", algorithm="cart")
    editor.split(1, "group", at=np.arange(399) + 0.5)
    held = [each.low <= 0.3 * clump <= each.high for each in editor.model.refit(table).segments()]
    assert 0.91 <= np.mean(held) <= 0.99


def test_no_estimate_is_zero():
    assert learn(algorithm="cart", max_leaves=None).predict(TABLE).min() > 0
    assert learn(TABLE.assign(claims=0)).predict(TABLE).min() > 0


@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_one_leaf(seed):
    table = policies(2000, seed, strength=0)
    assert learn(table, max_leaves=None).n_leaves == 1
    assert learn(table.assign(claims=table.claims * 500), max_leaves=None).n_leaves == 1


def test_skill_is_the_share_of_deviance_explained():
    model, later = learn(), policies(1000, 2)
    explained = 1 - deviance(later, model.predict(later)) / own_deviance(later)
    assert gaintree.evaluate(later, model=model).skill == pytest.approx(explained)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_counts_repeat_rows_and_order_does_not_matter(algorithm):
    table = TABLE.head(700).assign(n=np.arange(700) % 3 + 1)
    repeated = table.loc[table.index.repeat(table.n)].drop(columns="n").iloc[::-1]
    options = {"algorithm": algorithm, "min_leaf": 200}
    assert str(learn(table, counts="n", **options)) == str(learn(repeated, **options))


def test_weights_weigh_both_events_and_exposure():
    weights = np.where(TABLE.age <= 30, 5, 1)
    expected = (weights * TABLE.claims).sum() / (weights * TABLE.years).sum()
    assert learn(weights=weights, max_leaves=1).predict(TABLE)[0] == pytest.approx(expected)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_monotone_rate_never_falls(algorithm):
    model = learn(algorithm=algorithm, max_leaves=12, monotone={"noise": "increasing"})
    rows = TABLE.head(100)
    rates = [model.predict(rows.assign(noise=noise)) for noise in np.linspace(-2, 2, 9)]
    assert (np.diff(rates, axis=0) >= 0).all()


def test_an_exposure_may_be_values_or_durations_and_events_may_be_words():
    model = learn(algorithm="cart")
    apart = learn(TABLE.drop(columns="years"), algorithm="cart", exposure=TABLE.years.to_numpy())
    in_days = learn(TABLE.assign(years=pd.to_timedelta(TABLE.years, "D")), algorithm="cart")
    for other in (apart, in_days, learn(algorithm="cart", exposure=TABLE.years)):
        assert other.predict(TABLE) == pytest.approx(model.predict(TABLE))
    assert "per day" in str(in_days)
    some = TABLE.assign(claims=TABLE.claims.clip(upper=1))
    words = some.assign(claims=some.claims.map({0: "No", 1: "Yes"}))
    assert str(learn(words, algorithm="cart")) == str(learn(some, algorithm="cart"))


def test_rows_with_no_exposure_and_no_event_are_left_out():
    table = pd.concat([TABLE, TABLE.head(3).assign(years=0, claims=0)])
    with pytest.warns(GaintreeWarning, match="Left out 3 rows with no exposure"):
        model = learn(table, algorithm="cart")
    assert str(model) == str(learn(algorithm="cart"))


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"years": -1.0}, "`exposure` must be numbers that are not negative, but row 8 has -1"),
        ({"years": np.nan}, "row 8 has a blank"),
        ({"years": np.inf}, "row 8 has inf"),
        ({"years": 0.0, "claims": 2}, "row 8 has 2 and its 'years' is 0"),
        ({"claims": -1}, "the target 'claims' must be .* row 8 has -1"),
    ],
)
def test_a_bad_row_is_named(cells, cause):
    table = TABLE.head(50).copy()
    table.loc[7, list(cells)] = list(cells.values())
    model = learn(TABLE.head(50), algorithm="cart")
    for use in (learn, model.segments, model.refit):
        with pytest.raises(GaintreeError, match=cause):
            use(table)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *(({"algorithm": name}, "use cart or compact") for name in ("id3", "c4.5", "optimal")),
        ({"duration": "age"}, "only one of them"),
        ({"horizon": 3}, "Name the column of times"),
        ({"class_weight": "balanced"}, "no classes"),
        ({"cutoff": 0.5}, "needs classes"),
        ({"task": "classification"}, "Leave out `task`"),
        ({"exposure": "claims"}, "named in both"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused(options, cause):
    with pytest.raises(GaintreeError, match=cause):
        learn(**options)


def test_new_rows_with_a_target_need_an_exposure():
    model, bare = learn(algorithm="cart"), TABLE.drop(columns="years")
    with pytest.raises(GaintreeError, match="no column 'years'"):
        model.refit(bare)
    assert str(model.refit(bare, exposure=TABLE.years)) == str(model)
    assert model.segments(bare.drop(columns="claims"))[0].new_rows


def test_one_wild_count_spoils_only_its_own_leaf():
    table = TABLE.copy()
    table.loc[3, "claims"] = 5000
    model = learn(table, max_leaves=None)
    others = TABLE[model.apply(TABLE) != model.apply(TABLE)[3]]
    assert len(others) > len(TABLE) / 3
    assert np.median(abs(model.predict(others) / (0.2 * risk_of(others)) - 1)) < 0.2
