"""Options that meet: each holds on every route, whatever else was asked for."""

import numpy as np
import pandas as pd
import pytest

import gaintree

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")
LEVELS = ["Low", "Medium", "High", "Very high"]


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    x = rng.random(200)
    return pd.DataFrame(
        {
            "x": x,
            "age": rng.integers(20, 70, 200),
            "mood": rng.choice(LEVELS, 200, p=[0.4, 0.3, 0.27, 0.03]),
            "at": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 900, 200), unit="h"),
            "t": rng.uniform(1, 2, 200),
            "y": (x > 0.5).astype(int),
        }
    )


@pytest.mark.parametrize("kind", [{}, {"exposure": "t"}, {"duration": "t"}])
def test_editing_a_model_keeps_its_blanks_in_the_target_and_in_unused_columns(frame, kind):
    frame.loc[:4, "y"] = frame.loc[10:29, "age"] = -99
    model = gaintree.learn(frame, "y", blanks=[-99], max_leaves=2, **kind)
    editor = gaintree.edit(frame, model=model)
    assert editor.model.to_text() == model.to_text()
    assert editor.profile(1, "age")[-1].rows == 20
    assert "blank" in editor.profile(1, "age")[-1].condition


def test_editing_a_model_keeps_a_level_that_has_fewer_rows_than_min_leaf(frame):
    frame["y"] = frame["mood"].isin(LEVELS[2:])
    model = gaintree.learn(frame, "y", min_leaf=20)
    assert gaintree.edit(frame, model=model).model.to_text() == model.to_text()


@pytest.mark.parametrize("name", ["weights", "max_leaves"])
def test_an_editors_script_keeps_a_none_that_overrides_the_models_option(frame, name):
    frame["y"] = frame["age"] // 10 % 2
    model = gaintree.learn(frame, "y", algorithm="cart", weights="t", max_leaves=2)
    editor = gaintree.edit(frame, model=model, **{name: None}).grow()
    names = {"data": frame, "model": model}
    exec(editor.script(), names)
    assert name not in names["model"].options
    assert names["model"].to_text() == editor.model.to_text()


def test_gains_has_the_columns_that_learn_has(frame):
    found = gaintree.gains(frame.assign(y=frame["at"].dt.hour + frame["x"]), "y")
    assert max(found, key=lambda name: found[name].gain) == "hour of at"
    assert "<=" in found["mood"].branches[0].condition
    assert "hour of at" in gaintree.gains(frame, "y")
    assert "hour of at" not in gaintree.gains(frame, "y", algorithm="id3")


@pytest.mark.parametrize(("text", "days"), [("12 months", 365), ("1 Year", 365), ("2 weeks", 14)])
def test_a_horizon_may_be_in_weeks_months_or_years(frame, text, days):
    frame["t"] = pd.to_timedelta(np.arange(200) * 3, unit="D")
    model = gaintree.learn(frame, "y", duration="t", horizon=text, max_leaves=2)
    assert f"by {days} d" in model.to_text()
    assert model.predict_survival(frame, [text])[:, 0] == pytest.approx(1 - model.predict(frame))


@pytest.mark.parametrize("happened", [0, 1])
def test_min_leaf_keeps_the_extreme_times_out_of_the_model(frame, happened, tmp_path):
    frame.loc[:1, ["t", "y"]] = [[4321.5, happened], [0.01357, 1]]
    model = gaintree.learn(frame, "y", duration="t", horizon=1.5, min_leaf=20)
    model.save(tmp_path / "model.json")
    saved = (tmp_path / "model.json").read_text("utf-8")
    assert "4321.5" not in saved and "0.01357" not in saved
    exact = gaintree.learn(frame, "y", duration="t", horizon=1.5, max_depth=0)
    rounded = gaintree.load(tmp_path / "model.json").pruned(1)
    times = [0.5, 1.2, 1.5, 1.9]
    assert rounded.predict_survival(frame[:1], times) == pytest.approx(
        exact.predict_survival(frame[:1], times)
    )


@pytest.mark.parametrize("decision", [{"costs": {1: 1000}}, {"min_recall": 1}])
def test_an_extreme_decision_does_not_leave_one_leaf(decision):
    rng = np.random.default_rng(1)
    x = rng.random(2000)
    table = {"x": x, "y": (rng.random(2000) < np.where(x > 0.5, 0.4, 0.05)).astype(int)}
    low, high = gaintree.learn(table, **decision).predict_proba({"x": [0.2, 0.8]})[:, 1]
    assert (low, high) == pytest.approx((0.05, 0.4), abs=0.1)


def test_costs_read_alike_after_saving(frame, tmp_path):
    model = gaintree.learn(frame, "y", costs={1: {1: -5, 0: 2}, 0: {1: 1}})
    model.save(tmp_path / "model.json")
    assert gaintree.load(tmp_path / "model.json").to_text() == model.to_text()


def test_a_segment_that_was_not_watched_to_the_horizon_is_ranked_by_its_estimate(frame):
    soon = frame["x"] > 0.5
    frame = frame.assign(t=np.where(soon, frame["t"], 10 * frame["t"]), y=frame["t"] < 1.7)
    model = gaintree.learn(frame[["x", "t", "y"]], duration="t", horizon=12, max_leaves=2)
    first, second = model.segments()
    assert first.rate is None and first.estimate > second.estimate
    assert first.share < first.cumulative_capture < second.cumulative_capture == 1


@pytest.mark.parametrize("in_file", [False, True])
def test_a_zone_that_only_new_dates_have_is_warned_of(frame, in_file, tmp_path):
    model = gaintree.learn(frame.assign(y=frame["at"].dt.hour < 6))
    zoned = frame.assign(at=frame["at"].dt.tz_localize("Asia/Tokyo"))
    zoned.to_csv(tmp_path / "new.csv", index=False)
    with pytest.warns(gaintree.GaintreeWarning, match="dates in 'at' have a zone") as caught:
        model.predict(tmp_path / "new.csv" if in_file else zoned)
    assert len(caught) == 1


@pytest.mark.parametrize("kind", ["exposure", "duration"])
def test_a_column_that_is_filled_in_after_the_event_gives_it_away(frame, kind):
    def gives_away(table):
        notices = gaintree.learn(table, "y", **{kind: "t"}).notices
        return any("gives the answer away" in notice for notice in notices)

    rng = np.random.default_rng(1)
    frame["t"] = rng.exponential(size=200)
    frame["y"] = rng.poisson(0.2 + 3 * frame["y"]).clip(0, 1 if kind == "duration" else None)
    assert not gives_away(frame)
    assert gives_away(frame.assign(reason=np.where(frame["y"], "price", None)))


@pytest.mark.parametrize("in_file", [False, True])
def test_a_common_word_among_numbers_gets_a_warning_that_names_blanks(frame, in_file, tmp_path):
    table = frame[["age", "y"]].astype({"age": str})
    table.loc[::3, "age"] = "T"
    table.to_csv(tmp_path / "rows.csv", index=False)
    data = tmp_path / "rows.csv" if in_file else table
    with pytest.warns(gaintree.GaintreeWarning, match="has 'T' among its numbers.*`blanks`"):
        gaintree.learn(data)
    for cure in ({"blanks": ["T"]}, {"categorical": ["age"]}):
        assert not any("'T'" in notice for notice in gaintree.learn(data, **cure).notices)
