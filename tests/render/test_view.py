"""What the view says of a tree, checked without a browser."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import gaintree
from gaintree.render.view.tree_view import view_of, worksheet_view
from gaintree.tree.formatting import format_share


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(2000), "z": rng.random(2000)})
    risk = 0.05 + 0.5 * (frame.x > 0.7) + 0.2 * (frame.z > 0.5)
    return frame.assign(status=np.where(rng.random(2000) < risk, "bad", "good"))


def test_a_reason_gives_the_branches_rates_and_the_runner_up(rows):
    model = gaintree.learn(rows, algorithm="cart", max_leaves=2)
    high, low = (each.rate for each in model.segments())
    gains = model.tree.competitors.gain[0]
    cut, other_cut = model.tree.competitors.threshold[0].tolist()
    assert view_of(model.schema, model.tree).nodes[0].split.why.text == (
        f"It separates the rows where x is over {cut} ({format_share(high)} bad) from those where "
        f"x is at most {cut} ({format_share(low)} bad). No other column tells more about status "
        f"here. The runner-up is z cut at {other_cut}, which tells {gains[1] / gains[0]:.0%} as "
        "much. The split is clear: chance would seldom give so much (p < 0.001)."
    )


@pytest.mark.parametrize("algorithm", ["compact", "c4.5", "cart"])
def test_no_column_is_called_best_beside_a_better_one(rows, algorithm):
    model = gaintree.learn(rows, algorithm=algorithm, max_depth=4)
    splits = [(at, node.split) for at, node in enumerate(view_of(model.schema, model.tree).nodes)]
    claims = [at for at, split in splits if split and "No other column tells" in split.why.text]
    assert claims
    for node in claims:
        gains = model.tree.competitors.gain[node]
        assert gains[0] >= gains.max() - 1e-9


def test_a_large_picture_opens_the_splits_of_the_best_small_tree(rows):
    model = gaintree.learn(rows, algorithm="cart", prune=False)
    picture = model.to_svg()
    assert "leaves are hidden" in picture
    assert all(f">{each.rows:,} rows" in picture for each in model.pruned(6).segments())


def test_ordered_classes_are_listed_and_shaded_in_order(rows):
    levels = ["low", "medium", "high", "very high"]
    table = rows.assign(status=np.take(levels, (rows.x**0.5 * 4).astype(int)))
    model = gaintree.learn(table, algorithm="cart", ordered={"status": levels}, max_leaves=4)
    assert re.findall(r"([a-z][a-z ]*): ", model.to_text().splitlines()[0]) == levels
    view = view_of(model.schema, model.tree)
    assert [code for code, *_ in view.descriptions[0].mix] == [0, 1, 2, 3]
    lightness = [sum(bytes.fromhex(output.colour[1:])) for output in view.outputs]
    assert lightness == sorted(lightness, reverse=True)


def test_a_class_s_share_follows_the_weights_and_its_rows_do_not(rows):
    weights = np.where(rows.status == "bad", 3.0, 1.0)
    model = gaintree.learn(rows, algorithm="cart", weights=weights, max_leaves=2)
    _, n_bad, share = view_of(model.schema, model.tree).descriptions[0].mix[0]
    assert n_bad == (rows.status == "bad").sum()
    assert share == pytest.approx(3 * n_bad / weights.sum(), abs=1e-6)


def test_the_matrix_of_weighted_test_rows_adds_up_to_their_number(rows):
    table = rows.assign(weight=1000 + 5000 * rows.z)
    page = gaintree.learn(table, "status", weights="weight", max_leaves=2).to_html(table.head(500))
    *_, last = re.findall(r'"weights":\[([^]]*)]', page)
    assert sum(map(float, last.split(","))) == pytest.approx(500)


def test_a_report_of_times_has_a_curve_for_each_node_and_the_root_s_rate(rows):
    times = np.random.default_rng(1).exponential(np.where(rows.x > 0.5, 5, 20)).round(1) + 0.1
    watched = np.where(rows.x > 0.5, 8, 30) * rows.z + 1
    table = rows[["x"]].assign(months=np.minimum(times, watched), left=times <= watched)
    model = gaintree.learn(table, "left", duration="months", algorithm="cart", max_leaves=2)
    page = model.to_html()
    curves = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])["curves"]["curves"]
    assert [len(curve) > 10 for curve in curves] == [True] * 3
    overall = re.search(r"\(([\d.]+%) left", model.to_text())[1]
    assert len(re.findall(rf"Overall, the chance of left by [^\"]* is {overall}", page)) == 2


@pytest.mark.parametrize("target", ["status", "x"])
def test_a_view_without_prose_draws_alike_and_gets_the_same_words_later(rows, target):
    model = gaintree.learn(rows, target, algorithm="cart", max_leaves=6)
    whole, drawn = (view_of(model.schema, model.tree, with_prose=each) for each in (True, False))
    for node, (full, brief) in enumerate(zip(whole.nodes, drawn.nodes, strict=True)):
        expected, cards = (
            whole.descriptions[full.description],
            drawn.descriptions[brief.description],
        )
        assert (cards.answer, cards.split, cards.figures) == (expected.answer, expected.split, [])
        sheet = worksheet_view(model.schema, model.tree, None, "", node)
        assert sheet.descriptions[node] == expected
        assert sheet.why == (full.split and full.split.why)
