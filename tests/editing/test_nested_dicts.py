"""A nested dict is counted on a table, and is then an ordinary model."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from shared_data import ROOT

import gaintree
from gaintree import GaintreeError, GaintreeWarning, limits

FISH, WEATHER = ROOT / "examples/fish.csv", ROOT / "examples/weather.nominal.csv"
ODD = ["a,b", 'say "hi"', "is blank", "<=30", "x or blank", "in {a}", "a\nb", "= 3", "密度", "{"]
WINDY = {"windy": {False: "yes", True: "no"}}


def mixed_table(seed):
    """Columns of every kind, with blanks and awkward categories, and a target that needs them."""
    rng = np.random.default_rng(seed)
    n_rows = int(rng.choice([22, 400]))
    frame = pd.DataFrame(
        {
            "size": (rng.normal(size=n_rows) * 10.0 ** rng.integers(-3, 7)).round(5),
            "few": rng.integers(0, 3, n_rows),
            "bit": rng.integers(0, 2, n_rows),
            "flag": rng.random(n_rows) < 0.5,
            "odd": rng.choice(ODD, n_rows),
            "town": rng.choice([f"town {each}" for each in "abcdefghijklmnop"], n_rows),
            "risk": rng.choice(["very low", "low", "medium", "high"], n_rows),
            "placed": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(0, 9999, n_rows), "h"),
            "wait": pd.to_timedelta(rng.integers(0, 10**5, n_rows), "s"),
        }
    )
    amount = rng.normal(size=n_rows) / 2
    for name in rng.choice(frame.columns, 3, replace=False):
        amount += 2 * (frame[name].rank(method="dense", pct=True).to_numpy() > 0.55)
    for name in ("size", "odd", "risk", "placed"):
        frame[name] = frame[name].mask(rng.random(n_rows) < rng.choice([0, 0.2]))
    return frame, amount


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("algorithm", ["auto", "id3", "c4.5", "cart", "compact"])
def test_what_to_dict_writes_comes_back(algorithm, seed):
    frame, amount = mixed_table(seed)
    options = {"algorithm": algorithm, "min_leaf": 25 if seed == 5 else None}
    model = gaintree.learn(frame, target := np.where(amount > 3, "yes", "no"), **options)
    for given in (model.to_dict(), json.loads(json.dumps(model.to_dict()))):
        with warnings.catch_warnings(action="error", category=GaintreeWarning):
            editor = gaintree.edit(frame, target, model=given, **options)
        assert editor.model.to_dict() == model.to_dict()
        assert editor.model.apply(frame).tolist() == model.apply(frame).tolist()
        assert not editor.departure


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("algorithm", ["cart", "compact"])
def test_a_regression_comes_back_with_its_answers(algorithm, seed):
    frame, amount = mixed_table(seed)
    model = gaintree.learn(frame, amount, algorithm=algorithm, max_depth=4)
    with warnings.catch_warnings(action="error", category=GaintreeWarning):
        again = gaintree.edit(frame, amount, model=model.to_dict()).model
    assert again.apply(frame).tolist() == model.apply(frame).tolist()
    assert again.predict(frame) == pytest.approx(model.predict(frame), abs=1e-8)


def test_it_is_an_ordinary_model_and_the_script_repeats_it(tmp_path):
    given = {"flippers": {0: "no", 1: {"no surfacing": {0: "no", 1: "yes"}}}}
    editor = gaintree.edit(FISH, model=given)
    editor.model.save(tmp_path / "fish.json")
    model = gaintree.load(tmp_path / "fish.json")
    assert model.to_dict() == given
    assert [each.rows for each in sorted(model.segments(), key=lambda x: x.node)] == [1, 2, 2]
    assert [each.column for each in model.splits()] == ["flippers", "no surfacing"]
    assert "flippers" in model.to_sql()
    assert "The algorithm would choose no surfacing" in model.to_html()

    exec(editor.prune(3).grow(3).script(), names := {})
    assert names["model"].to_dict() == given


def test_columns_are_read_as_the_keys_have_them():
    frame = pd.DataFrame({"id": range(40), "doors": [2, 3, 4, 5, 6] * 8, "few": [0, 1, 2, 3] * 10})
    frame["risk"] = ["low", "medium", "high", "high"] * 10
    frame["age"] = ["<=30", "31...40", ">40", ">40"] * 10
    for column, branches, rows in [
        ("id", ["<= 9", "> 9"], [10, 30]),
        ("doors", [2, 3, (4, 5, 6)], [8, 8, 24]),
        ("doors", ["<4", ">=4"], [16, 24]),
        ("doors", ["= 2", "!= 2"], [8, 32]),
        ("few", ["<= 0.5", "> 0.5"], [10, 30]),
        ("risk", ["<= low", "> low"], [10, 30]),
        ("risk", ["in {low, high}", "medium"], [30, 10]),
        ("age", ["<=30", "31...40", ">40"], [10, 10, 20]),
    ]:
        for algorithm in ("id3", "compact"):
            given = {column: dict.fromkeys(branches, "a")}
            target = ["b"] + ["a"] * 39
            model = gaintree.edit(frame, target, model=given, algorithm=algorithm).model
            assert sorted(np.bincount(model.apply(frame))[2:]) == sorted(rows), branches


def test_a_split_of_one_branch_is_kept(tmp_path):
    given = {"flippers": {0: {"no surfacing": {1: "no"}}, 1: "no"}}
    gaintree.edit(FISH, model=given).model.save(tmp_path / "one.json")
    model = gaintree.load(tmp_path / "one.json")
    assert model.to_dict() == given
    assert model.to_html()
    assert model.to_sql()
    assert model.to_rules()


def test_a_label_that_its_rows_do_not_give_is_changed_aloud():
    given = {"outlook": {"overcast": "no", "rainy": "yes", "sunny": "no"}}
    message = "Node 2 was given the answer 'yes' in place of 'no': of its 4 rows, 'yes' has 4"
    with pytest.warns(GaintreeWarning, match=message):
        model = gaintree.edit(WEATHER, model=given).model
    assert model.to_dict()["outlook"]["overcast"] == "yes"
    assert any(message in notice for notice in model.notices)


def test_so_is_one_at_a_tie_or_with_no_rows():
    with pytest.warns(GaintreeWarning, match="Node 3 .* a tie goes to the first class"):
        gaintree.edit(FISH, model={"flippers": {0: "no", 1: "yes"}})
    given = {"flippers": {0: {"no surfacing": {0: "yes", 1: "no"}}, 1: "no"}}
    with pytest.warns(GaintreeWarning, match="Node 3 .* no row reaches it"):
        gaintree.edit(FISH, model=given)


def test_a_number_may_be_rounded():
    rows = {"a": ["x", "x", "x", "y"], "b": [1.0, 1.0, 2.0, 7.5]}
    with warnings.catch_warnings(action="error"):
        gaintree.edit(rows, model={"a": {"x": 1.33, "y": 7.5}})
    with pytest.warns(GaintreeWarning, match="Node 2 was given the answer 1.333 in place of 1.35"):
        gaintree.edit(rows, model={"a": {"x": 1.35, "y": 7.5}})


def under_rainy(subtree):
    return {"outlook": {"overcast": "yes", "rainy": subtree, "sunny": "no"}}


@pytest.mark.parametrize(
    ("subtree", "message"),
    [
        ({"wind": {True: "no", False: "yes"}}, "no such column. Did you mean 'windy'"),
        ({"play": {"no": "no", "yes": "yes"}}, "which is the target"),
        ({"humidity": {"hihg": "no", "normal": "yes"}}, "Did you mean 'high'"),
        (
            {"humidity": {"high": "no"}},
            "3 rows in which 'humidity' is normal. Add the key 'normal'",
        ),
        ({"humidity": {"high": "no", "High": "no"}}, "both take 'high'"),
        ({"humidity": {"<= 70": "no", "> 70": "yes"}}, "categories with no order"),
        ({"humidity": {}}, "no branches"),
        ({"high": "no", "normal": "yes"}, "2 keys where one column's name belongs"),
        (["no"], "no label and no dict"),
        (None, "no label and no dict"),
        ("noo", "not a class of 'play'. Did you mean 'no'"),
    ],
)
def test_a_misfit_names_its_node(subtree, message):
    with pytest.raises(GaintreeError, match=rf"^Node 3 .*'outlook': 'rainy'.*{message}"):
        gaintree.edit(WEATHER, model=under_rainy(subtree))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (["<= 1", "> 2"], "no branch for 'x' between"),
        (["<= 2", "> 1"], "both take some values"),
        (["> 1", "is blank"], "no branch for 'x' below"),
        (["<= 1", "> one"], "'one' is not one"),
        (["<= 1", "> nan"], "'nan' is not one"),
        (["<= 1", "> 1"], "1 row in which 'x' is blank. Add the key 'is blank'"),
        (["<= 1 or blank", "> 1", None], "both take blanks"),
    ],
)
def test_thresholds_must_give_each_row_one_branch(keys, message):
    rows = {"x": [0.5, 1.5, 2.5, None], "y": list("abab")}
    with pytest.raises(GaintreeError, match=rf"^Node 1 .*{message}"):
        gaintree.edit(rows, model={"x": dict.fromkeys(keys, "a")})


def test_a_cyclic_huge_or_deep_dict_is_refused_before_the_table_is_read():
    cyclic = {"a": {}}
    cyclic["a"][0] = cyclic
    huge = deep = "yes"
    for _ in range(60):
        huge = {"a": {0: huge, 1: huge}}
    for _ in range(limits.MAX_DEPTH + 1):
        deep = {"a": {0: deep}}
    for given, message in [(cyclic, "Node 2 .* holds itself"), (huge, "nodes"), (deep, "deep")]:
        with pytest.raises(GaintreeError, match=message):
            gaintree.edit("no such file.csv", model=given)


def test_a_dict_too_deep_to_spell_goes_by_its_name_in_the_script():
    given = "a"
    for cut in reversed(range(1200)):
        given = {"x": {f"<= {cut}": "a", f"> {cut}": given}}
    editor = gaintree.edit({"x": range(20), "y": ["a"] * 20}, model=given)
    assert editor.model.depth == 1200
    assert "model=model" in editor.script()


def test_a_branch_of_only_rare_values_is_not_called_blank():
    towns = ["a", "b"] * 60 + [f"rare {at // 3}" for at in range(60)]
    rows = {"town": towns, "y": ["no"] * 120 + ["yes"] * 60}
    given = gaintree.learn(rows, min_leaf=20, algorithm="cart").to_dict()
    assert given["town"]["not in {a, b}"] == "yes"
    assert gaintree.edit(rows, model=given, min_leaf=20).model.to_dict() == given


def test_a_few_rows_with_no_key_take_the_largest_branch_aloud():
    given = {"town": {"in {a, b}": "no", "c": "yes"}}

    def rows(n_strays):
        towns = ["a", "b", "c"] * 700 + ["d"] * n_strays
        return {"town": towns, "y": ["yes" if town == "c" else "no" for town in towns]}

    with pytest.warns(GaintreeWarning, match="No key of the dict takes 2 rows at node 1"):
        model = gaintree.edit(rows(2), model=given).model
    assert sorted(each.rows for each in model.segments()) == [700, 1402]
    with pytest.raises(GaintreeError, match="30 rows in which 'town' is d"):
        gaintree.edit(rows(30), model=given)


def test_a_tie_that_compact_gives_to_the_parents_class_comes_back():
    rows = {"x": range(40), "y": ["a", "b"] * 5 + ["b"] * 30}
    given = {"x": {"<= 9": "b", "> 9": "b"}}
    with warnings.catch_warnings(action="error"):
        assert gaintree.edit(rows, model=given).model.to_dict() == given


def test_a_date_with_no_time_is_its_whole_day():
    rows = {"at": pd.date_range("2020-01-01", periods=8, freq="12h"), "y": list("aaaabbbb")}
    model = gaintree.edit(rows, model={"at": {"<= 2020-01-02": "a", "> 2020-01-02": "b"}}).model
    assert model.to_dict() == {"at": {"before 2020-01-03": "a", "on or after 2020-01-03": "b"}}
