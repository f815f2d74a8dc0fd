"""Rates and times, through each thing that can be done with a tree."""

import io
import json
import re
import warnings

import export_engines
import numpy as np
import pandas as pd
import pytest
from event_tables import customers, policies
from sklearn.model_selection import cross_val_score

import gaintree
from gaintree import GaintreeError
from gaintree.sklearn import TreeRegressor

KINDS = {
    "rates": (policies(900), "claims", {"exposure": "years"}, "per year"),
    "times": (customers(900), "left", {"duration": "months", "horizon": 12}, "by 12 months"),
}
every_kind = pytest.mark.parametrize(
    ("table", "target", "options", "words"), KINDS.values(), ids=KINDS
)


def learn(table, target, options):
    return gaintree.learn(table, target, max_leaves=4, algorithm="cart", **options)


@every_kind
def test_every_output_says_what_it_predicts(table, target, options, words):
    model, row = learn(table, target, options), table.iloc[0].to_dict()
    shown = [model, model.to_rules(), model.explain(row), model.segments(table), model.to_svg()]
    shown += [model.to_html(table), model.to_dot(), model.to_python(), model.to_pmml()]
    assert all(words in str(each) for each in shown)


@every_kind
def test_every_way_gives_one_answer(table, target, options, words, tmp_path):
    model = learn(table, target, options)
    model.save(tmp_path / "model.json")
    loaded, rows = gaintree.load(tmp_path / "model.json"), table.head(40).to_dict("records")
    expected = model.predict(rows).tolist()
    assert [loaded.predict_one(row) for row in rows] == expected
    for engine in (export_engines.on_duckdb, export_engines.on_sqlite, export_engines.on_python):
        assert engine(loaded, rows) == pytest.approx(expected, rel=1e-15)


@every_kind
def test_pruning_and_editing_keep_the_figures_of_the_rows(table, target, options, words):
    model = learn(table, target, options)
    stump = gaintree.learn(table, target, max_leaves=2, algorithm="cart", **options)
    assert str(model.pruned(2)) == str(stump) == str(stump.refit(table))
    editor = gaintree.edit(table, target, algorithm="cart", **options)
    editor.split(1, "age")
    assert editor.model.predict(table) == pytest.approx(stump.predict(table))
    branches = gaintree.edit(table, model=model, test=table).candidates(1)["age"].branches
    rates = {segment.rows: segment.rate for segment in stump.segments()}
    assert {each.rows: each.rate for each in branches} == pytest.approx(rates)
    assert [each.new_rate for each in branches] == pytest.approx([each.rate for each in branches])


@every_kind
def test_cross_validation_finds_skill(table, target, options, words):
    result = gaintree.evaluate(table, target, folds=3, **options)
    assert 0.03 < result.skill < 0.4
    assert result.lift[0].lift > 1.5
    assert max(size.skill for size in gaintree.sizes(table, target, folds=2, **options)) > 0.03


@every_kind
def test_the_estimator_takes_a_span_by_name_or_as_values(table, target, options, words):
    (option, span), *more = options.items()
    X, y = table.drop(columns=target), table[target]
    named = TreeRegressor("cart", max_leaves=4, **options).fit(X, y)
    bare, values = X.drop(columns=span), {option: X[span].to_numpy()}
    given = TreeRegressor("cart", max_leaves=4, **dict(more)).fit(bare, y, **values)
    model = learn(table, target, options)
    assert (named.predict(X) == model.predict(X)).all()
    assert (given.predict(bare) == model.predict(X)).all()
    result = gaintree.evaluate(table, model=model)
    assert (
        named.score(X, y) == given.score(bare, y, **values) == (result.concordance or result.skill)
    )
    assert cross_val_score(named, X, y, cv=2).min() > 0
    with pytest.raises(GaintreeError, match=f"`{option}`"):
        given.score(bare, y)


def test_the_command_learns_times_and_writes_their_curves(printed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = KINDS["times"][0]
    table.assign(left=table.left.map({0: "in", 1: "out"})).to_csv("t.csv", index=False)
    out = printed(
        "fit t.csv -t left --duration months --horizon 12 --positive out -o m.json --steps"
    )
    assert "with left = out by 12 months" in out
    found = pd.read_csv(io.StringIO(printed("predict m.json t.csv --times 6,12 --node")))
    expected = gaintree.load("m.json").predict_survival(table, [6, 12])
    assert found[["survival(6)", "survival(12)"]].to_numpy() == pytest.approx(expected)
    assert np.allclose(found.prediction, 1 - found["survival(12)"])


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved.pop("span"),
        lambda saved: saved.pop("times"),
        lambda saved: saved["times"]["ends"].pop(),
        lambda saved: saved["times"]["middles"].reverse(),
        lambda saved: saved["times"].update(horizon=0.123),
        lambda saved: saved["times"].update(event=2),
        lambda saved: saved["nodes"][1]["places"].__setitem__(-1, 10**6),
        lambda saved: saved["nodes"][1]["rows"].__setitem__(1, -1),
    ],
)
def test_a_damaged_file_of_times_is_refused(damage, tmp_path):
    learn(*KINDS["times"][:3]).save(path := tmp_path / "model.json")
    damage(saved := json.loads(path.read_text()))
    path.write_text(json.dumps(saved))
    with pytest.raises(GaintreeError, match="damaged"):
        gaintree.load(path)


@every_kind
@pytest.mark.parametrize("which", ["early", "no events", "one row"])
def test_rows_that_cannot_give_a_figure_are_worded_without_it(table, target, options, words, which):
    (span,) = {options.get("exposure"), options.get("duration")} - {None}
    model, early = learn(table, target, options), table[table[span] < table[span].quantile(0.1)]
    rows = {"early": early, "no events": table[table[target] == 0], "one row": table[:1]}[which]
    with warnings.catch_warnings(action="ignore", category=gaintree.GaintreeWarning):
        refitted = model.refit(rows)
        pages = [model.to_html(rows), refitted.to_html()]
        shown = [model.segments(rows), refitted, refitted.segments(), refitted.to_rules()]
        result = gaintree.evaluate(rows, model=model)
    nan = re.compile(r'\bnan\b(?!",)')  # but not in a page's list of the words for a blank
    assert not any(nan.search(str(each)) for each in [*pages, *shown, result])
    if which == "no events":
        assert np.isnan(result.skill) and '"score":"Not known"' in pages[0]
