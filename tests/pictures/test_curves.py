"""The survival curves in the report."""

import json
import re

import numpy as np
import pytest
from event_tables import customers, risk_of
from pictures.driving import segment_rows, settled, stops
from scipy import stats

import gaintree
from gaintree.render.report import curves as report_curves

TABLE = customers()
# Each drawn curve's node, and the points of its line and its band in the units of the axes.
DRAWN = """(figure) => {
    const plot = figure.querySelector(".plot"), box = plot.getBBox();
    const {right, bottom, top} = plot.dataset;
    const read = (shape) => Array.from(shape.points, ({x, y}) => [
        (x - box.x) / box.width * right, top - (y - box.y) / box.height * (top - bottom)]);
    return Object.fromEntries([...figure.querySelectorAll("[data-node]")].map((group) =>
        [group.dataset.node, [".curve", ".band"].map((part) => read(group.querySelector(part)))]));
}"""


def learn(table=TABLE, **options):
    return gaintree.learn(table, "left", duration="months", horizon=24, **options)


def curves_in(model):
    return json.loads(re.search(r'id="data">(.*?)</script>', model.to_html())[1])["curves"]


def at_time(view, place, time):
    """A curve's share and the ends of its band."""
    steps = [step for step in view["curves"][place] if view["times"][step[0]] <= time]
    return np.array(steps[-1][1:]) / 1000


def kaplan_meier(rows):
    return stats.ecdf(stats.CensoredData.right_censored(rows.months, rows.left == 0)).sf


def test_the_selected_the_highest_and_the_lowest_are_drawn_and_named_at_every_size(report):
    table = customers(6000)
    table["months"] = np.ceil(table.months * np.where(table.age > 55, 3, 1)).clip(upper=150)
    model = learn(table, max_leaves=6)
    page, has_joined = report(model), False
    for _ in stops(page, "#size"):
        pruned = model.pruned(int(page.inner_text("#size-text").split()[0]))
        segments, nodes = pruned.segments(), pruned.apply(table)
        names = [row["node"] for row in segment_rows(page)]
        has_joined |= not {each.rows for each in segments} <= set(model.tree.counts.rows.total)
        for at, segment in enumerate(segments):
            page.locator("#segments tbody tr").nth(at).click()
            drawn = settled(page).eval_on_selector("#worksheet .over-time", DRAWN)
            assert drawn.keys() == page.eval_on_selector("#curves", DRAWN).keys()
            assert {f"#{node}" for node in drawn} == {names[at], names[0], names[-1]}
            line, band = map(np.array, drawn[names[at][1:]])
            times, shares = line[2::2].T
            truth = kaplan_meier(table[nodes == segment.node]).evaluate(times.round())
            assert shares == pytest.approx(truth, abs=0.002)
            low, high = band[: len(line), 1], band[len(line) :, 1][::-1]
            assert ((low <= line[:, 1]) & (line[:, 1] <= high)).all()
            assert (high - low).max() > 0.01
        if len(names) > 1:
            key = page.inner_text("#curves ul")
            assert f"highest risk: {names[0]}, {segments[0].rows:,} rows" in key
            assert f"lowest risk, selected: {names[-1]}, {segments[-1].rows:,} rows" in key
    assert has_joined


@pytest.mark.parametrize("weights", [None, "weight"])
def test_a_band_is_the_segment_s_interval_at_the_horizon(weights):
    table = TABLE.assign(weight=np.random.default_rng(0).lognormal(size=len(TABLE)))
    model = learn(table, weights=weights, algorithm="cart", max_leaves=5, prune=False)
    view, numbers = curves_in(model), model.tree.numbers.tolist()
    for each in model.segments():
        expected = 1 - np.array([each.rate, each.high, each.low])
        assert at_time(view, numbers.index(each.node), 24) == pytest.approx(expected, abs=0.01)


@pytest.mark.calibration
def test_bands_hold_the_true_curve_about_95_times_in_100():
    held = []
    for seed in range(30):
        table, fresh = customers(600, seed), customers(5000, 100 + seed)
        model = learn(table, algorithm="cart", max_leaves=5, prune=False, min_leaf=20)
        view, numbers = curves_in(model), model.tree.numbers.tolist()
        for number, rows in fresh.groupby(model.apply(fresh)):
            place = numbers.index(number)
            for step, _, low, high in view["curves"][place]:
                truth = np.exp(-((view["times"][step] * risk_of(rows) / 60) ** 1.3)).mean()
                held.append(low <= round(1000 * truth) <= high)
    assert 0.93 < np.mean(held) < 0.985


def test_a_curve_that_one_last_row_takes_to_zero_is_unsure_there():
    table = TABLE.head(200).assign(months=[*range(1, 200), 300], left=[0] * 199 + [1])
    table.loc[:20, "left"] = 1
    *_, (_, share, low, high) = curves_in(learn(table, max_leaves=1))["curves"][0]
    assert (share, low) == (0, 0)
    assert high > 700


def test_a_very_large_tree_has_fewer_times_and_the_same_shares_at_them(monkeypatch):
    model = learn(max_leaves=3)
    whole = curves_in(model)
    monkeypatch.setattr(report_curves, "MOST_POINTS", 1)
    thinned = curves_in(model)
    assert 24 in thinned["times"]
    assert len(thinned["times"]) <= 21 < len(whole["times"])
    for place in range(len(model.tree)):
        for time in thinned["times"][1:]:
            assert at_time(thinned, place, time)[0] == at_time(whole, place, time)[0]
