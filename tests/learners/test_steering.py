"""The options that steer a learner, and the notices on what it made."""

import numpy as np
import pandas as pd
import plain_splits as plain
import pytest
from shared_data import EXAMPLES, needs_shared, table_path

import gaintree
from gaintree.learners import algorithms

WEATHER = EXAMPLES / "weather.nominal.csv"
TEXTBOOK = ["id3", "c4.5", "cart"]
MEASURES = {"entropy": plain.entropy, "gain_ratio": plain.entropy, "gini": plain.gini}


@needs_shared
def test_the_gini_index_of_the_watermelons_texture():
    gains = gaintree.gains(table_path("watermelon-2.0"), criterion="gini")
    assert round(gains["纹理"].impurity_after, 6) == 0.277124


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("algorithm", "criterion"), [*(("id3", name) for name in MEASURES), ("cart", "entropy")]
)
def test_a_criterion_picks_the_split_that_it_scores_highest(algorithm, criterion, seed):
    columns, target = plain.random_table(seed)
    options = {"algorithm": algorithm, "criterion": criterion}
    gains, scores = gaintree.gains(columns, target, **options), {}
    splits, impurity = (
        plain.id3_splits if algorithm == "id3" else plain.two_way_splits,
        MEASURES[criterion],
    )
    for name, cells in columns.items():
        rows = [(cell, y, 1) for cell, y in zip(cells, target, strict=True)]
        best = max(splits(rows, name in ("few", "many")), key=lambda s: plain.gain(impurity, s))
        scores[name] = plain.gain(impurity, best)
        assert gains[name].gain == pytest.approx(scores[name])
        if criterion == "gain_ratio":
            scores[name] /= plain.entropy(
                [(0, at, len(part)) for at, part in enumerate(best) if part]
            )
    model = gaintree.learn(columns, target, max_depth=1, **options)
    assert [*model.to_dict()] == [max(scores, key=scores.get)]
    assert model.tree.competitors.score[0, 0] == pytest.approx(max(scores.values()))


def test_gains_says_which_two_way_split_it_scored():
    gains = gaintree.gains(WEATHER, algorithm="cart")
    assert gains["outlook"].groups == (("overcast",), ("rainy", "sunny"))
    assert str(gains).splitlines()[3].endswith("  overcast | rainy, sunny")
    assert str(gaintree.gains(WEATHER)).splitlines()[3].endswith("  3 branches")


@pytest.mark.parametrize("algorithm", TEXTBOOK)
def test_an_ordered_column_is_cut_like_a_number(algorithm):
    grades = ["low", "mid", "unused", "high", "top"]
    table = {"grade": ["low", "mid", "high", "top"] * 5, "y": list("ppqq") * 5}
    model = gaintree.learn(table, algorithm=algorithm, ordered={"grade": grades}, prune=True)
    assert model.n_leaves == 2
    assert "grade <= " in model.to_text()
    assert "".join(model.predict({"grade": grades})) in ("ppqqq", "pppqq")


@pytest.mark.parametrize("algorithm", ["id3", "cart", "compact", "optimal"])
def test_min_leaf_counts_real_rows_or_is_a_share_of_them(algorithm):
    columns, target = plain.random_table(0, 200, 2)
    options = {"algorithm": algorithm, "class_weight": {0: 3}, "max_depth": 2}
    model = gaintree.learn(columns, target, min_leaf=20, **options)
    assert model.n_leaves > 1 and model.tree.counts.rows.total.min() >= 20
    assert model.tree.counts.rows[0].tolist() == [100, 100]
    assert gaintree.learn(columns, target, min_leaf=0.1, **options).to_text() == model.to_text()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"criterion": "gin"}, "Did you mean 'gini'"),
        ({"algorithm": "cart", "criterion": "gain_ratio"}, "cart algorithm has no `criterion`"),
        ({"algorithm": "c4.5", "criterion": "gini"}, "to id3 or cart"),
        ({"algorithm": "cart", "criterion": "gini", "target": [0.5] * 14}, "is for classes"),
        ({"criterion": "gini", "counts": [2] * 14}, "compact algorithm, which is the default"),
        ({"prune": "pre"}, "Give one as `validation`"),
        ({"prune": "before"}, "True, False, 'pre' or 'post'"),
        ({"prune": False, "validation": WEATHER}, "pruning is turned off"),
        ({"algorithm": "compact", "validation": WEATHER}, "to id3, c4.5 or cart"),
        ({"algorithm": "id3", "monotone": {"windy": "increasing"}}, "to cart or compact"),
        ({"monotone": ["windy"]}, "is a dict"),
        ({"monotone": {"windy": "increase"}}, "Did you mean 'increasing'"),
        ({"monotone": {"wind": "increasing"}}, "Did you mean 'windy'"),
        ({"monotone": {"outlook": "increasing"}}, "categories have no order"),
        ({"monotone": {"play": "increasing"}, "target": "outlook"}, "has 3 classes"),
        ({"positive": "maybe"}, "not a class"),
        ({"costs": {"no": float("nan")}}, "finite"),
        ({"cutoff": 2}, "from 0 to 1"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused_before_learning(options, words, monkeypatch):
    for algorithm in algorithms.ALGORITHMS.values():
        monkeypatch.setitem(vars(algorithm), "learn", lambda *_: pytest.fail("it learned"))
    with pytest.raises(gaintree.GaintreeError, match=words):
        gaintree.learn(WEATHER, **options)


@pytest.mark.parametrize("algorithm", TEXTBOOK)
def test_a_split_on_mostly_rare_values_has_a_notice(algorithm):
    rng = np.random.default_rng(0)

    def notices(n_values):
        codes = rng.integers(n_values, size=900)
        table = {
            "ticket": np.char.add("t", codes.astype(str)),
            "x": rng.random(900),
            "y": codes % 2,
        }
        model = gaintree.learn(table, algorithm=algorithm, max_depth=1, split_first="ticket")
        return " ".join(model.notices)

    assert "splits on 'ticket'" in notices(500)
    assert "splits on" not in notices(50)


def leaky(rows):
    rng = np.random.default_rng(0)
    amount = rng.normal(size=rows)
    left = amount + rng.normal(size=rows) > 1
    closed = np.where(left ^ (rng.random(rows) < 0.002), "closed", "open")
    return pd.DataFrame({"amount": amount, "state": closed, "left": left})


@pytest.mark.parametrize("algorithm", [*TEXTBOOK, "compact", "optimal"])
def test_a_column_that_gives_the_answer_away_has_a_notice(algorithm):
    (notice,) = gaintree.learn(leaky(2000), algorithm=algorithm, max_depth=2).notices
    assert "'state' alone gives the answer away" in notice
    assert not gaintree.learn(leaky(40), algorithm=algorithm, max_depth=2).notices


def test_a_target_made_from_a_column_has_that_notice_and_rows_fitted_by_heart_do_not():
    table = leaky(2000).assign(state=1)

    def gives_away(target, depth=None):
        model = gaintree.learn(table, target, algorithm="cart", ignore="left", max_depth=depth)
        return any("answer away" in notice for notice in model.notices)

    assert gives_away(table.amount * 1.2, depth=4)
    assert not gives_away(table.left.to_numpy().copy())
    assert not gives_away(np.arange(2000) == 7)
    assert not gives_away(np.where(np.arange(2000) == 7, 99999, table.left + 0.5))
