"""The charts, and the page of an evaluation."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from pictures import shapes
from pictures.geometry import SVG, groups, lines, numbers, overlapping
from pictures.loans import learned
from sklearn.metrics import roc_curve

import gaintree
from gaintree.render.pictures import charts
from gaintree.render.pictures.charts import Axis, Series
from gaintree.render.report.evaluation import evaluation_page
from gaintree.targets.means import Means
from gaintree.tree.column import Kind

TEXT_BOXES = """(chart) => [chart, ...chart.querySelectorAll("text")].map((each) => {
    const {left, top, right, bottom} = each.getBoundingClientRect();
    return [left, top, right, bottom];
})"""


def points(svg, series):
    """Of a line, from 0 to 1 across and up the plot."""
    (plot,) = groups(svg, "plot")
    x, y, width, height = (float(plot.get(name)) for name in ("x", "y", "width", "height"))
    return (numbers(series[0].get("d")).reshape(-1, 2) - [x, y + height]) / [width, -height]


def test_the_report_s_roc_curves_are_scikit_learn_s():
    model, training, test = learned("two classes")
    shown = json.loads(re.search(r'id="data">(.*?)</script>', model.to_html(test))[1])
    (svg,) = (markup for markup, _ in shown["charts"] if 'class="chart roc"' in markup)
    whole = [each for each in groups(svg, "series") if each.get("data-size") == str(model.n_leaves)]
    for series, frame in zip(whole, (training, test), strict=True):
        chances = model.predict_proba(frame)[:, 0]
        false, true, _ = roc_curve(frame.status == "bad", chances, drop_intermediate=False)
        assert points(svg, series) == pytest.approx(np.column_stack([false, true]), abs=1e-3)


def test_a_long_curve_is_thinned_and_keeps_its_shape():
    x = np.linspace(0, 1, 100_000)
    svg = charts.gains_chart([Series("all", x, np.sqrt(x))]).to_svg()
    across, up = points(svg, groups(svg, "series")[0]).T
    assert len(across) < 300
    assert np.abs(np.interp(x, across, up) - np.sqrt(x))[100:].max() < 0.01


def test_sizes_are_spaced_by_doubling_and_the_default_is_marked():
    leaves, skill = np.array([2, 4, 8, 16]), np.array([0.1, 0.2, 0.3, 0.4])
    svg = charts.sizes_chart([Series("skill", leaves, skill)], marked=8).to_svg()
    expected = np.column_stack([np.arange(4) / 3, skill / 0.4])
    assert points(svg, groups(svg, "series")[0]) == pytest.approx(expected, abs=1e-3)
    assert "default" in lines(ElementTree.fromstring(svg))


def test_a_score_just_past_a_tick_is_not_cut_off():
    chart = charts.sizes_chart([Series("skill", np.array([1, 2]), np.array([-0.001, 0.153]))])
    assert (chart.y.low, chart.y.high) == (0, pytest.approx(0.2))


@pytest.mark.parametrize(
    "values", [[0, 1], [3, 3], [0, 0], [-7.5, 1234], [1e9, 1e9 + 2], [1e-9, 3e-9], [-1e300, 1e300]]
)
def test_an_axis_covers_its_values_with_a_few_distinct_ticks(values):
    axis = Axis.covering("x", np.array([*values, np.nan]))
    assert axis.low <= min(values) <= max(values) <= axis.high * (1 + 1e-12)
    assert 2 <= len({label for _, label in axis.ticks}) == len(axis.ticks) <= 9


def test_an_evaluation_s_page_is_tidy_and_text_stays_text(page):
    x = np.array([0.1, 0.5, np.nan, 1.0])
    drawn = [
        charts.gains_chart([Series("training", x, x), Series("<b>", x, x**2)]),
        charts.calibration_chart([Series("test", x / 50, x / 40, x)]),
        charts.means_chart([Series("test", x * 1.23e7, x * -4e6, x)], Means("y", Kind.NUMBER)),
        charts.means_chart([Series("test", 1e9 + x, 1e9 + x, x)], Means("y", Kind.NUMBER)),
        charts.sizes_chart([Series("skill", np.array([1, 20_000]), x[:2])], 300),
    ]
    assert ElementTree.fromstring(drawn[0].to_svg()).tag == f"{SVG}svg"
    texts = shapes.HOSTILE
    table = [texts, texts]
    html = evaluation_page(
        texts[0], texts[1:3], texts, table, [(texts[0], table, texts[1])], drawn, texts
    )
    page.set_content(html)
    assert page.inner_text("h1") == texts[1]
    assert page.locator("#notices li").all_text_contents() == list(texts)
    assert not page.locator("script, img, b").count()
    for chart in page.locator(".chart").all():
        frame, *boxes = np.array(chart.evaluate(TEXT_BOXES))
        assert not overlapping(boxes, slack=2)
        assert (np.array(boxes)[:, :2] > frame[:2] - 1).all()
        assert (np.array(boxes)[:, 2:] < frame[2:] + 1).all()
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_an_evaluation_of_rates_calls_its_axis_a_rate():
    rows = {"x": list(range(40)), "years": [2] * 40, "claims": [0, 1, 3, 0] * 10}
    model = gaintree.learn(rows, "claims", exposure="years", algorithm="cart", max_leaves=2)
    assert "Actual rate" in gaintree.evaluate(rows, model=model).to_html()
