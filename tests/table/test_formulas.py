"""`derive`: the grammar, the values, and what learning and a model do with a derived column."""

import datetime as dt
import json
import math
import random

import numpy as np
import pandas as pd
import pytest

import gaintree
from gaintree import GaintreeError
from gaintree.cells.derived import value_of, values_of
from gaintree.cells.values import seconds_of
from gaintree.cli import run
from gaintree.sklearn import TreeClassifier
from gaintree.tree.column import Kind
from gaintree.tree.formula import PARTS, Operation, formula_text
from gaintree.tree.formula_parser import parse_formula

LTV = {"ltv": "amount / price"}


def loans(rows=300):
    rng = np.random.default_rng(0)
    price, share = rng.integers(50, 500, rows) * 100, rng.integers(50, 131, rows)
    ordered = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(10, size=rows), "D")
    return pd.DataFrame(
        {
            "amount": price * share // 100,
            "price": price,
            "ordered": ordered,
            "shipped": ordered + pd.to_timedelta(rng.integers(9, size=rows), "D"),
            "shop": rng.choice(["a", "b"], rows),
            "status": np.where(share > 90, "bad", "good"),
        }
    )


def random_formula(rng, depth=4):
    if not depth or rng.random() < 0.2:
        return rng.choice(["a", "b", "a `b`", 0.0, 2.5, 1e22])
    operator = rng.choice(["+", "-", "*", "/", "negative"])
    n_operands = 1 if operator == "negative" else 2
    return Operation(operator, tuple(random_formula(rng, depth - 1) for _ in range(n_operands)))


def test_a_formula_reads_back_from_its_text_and_has_one_value():
    rng, cells = random.Random(0), [0.0, -3.0, 0.1, 1e300, math.inf, math.nan]
    columns = {name: np.array(rng.choices(cells, k=30)) for name in ("a", "b", "a `b`")}
    rows = pd.DataFrame(columns).to_dict("records")
    for _ in range(100):
        formula = Operation("-", ("a", random_formula(rng)))
        assert parse_formula("x", formula_text(formula)) == formula
        by_row = [value_of(formula, row.get) for row in rows]
        np.testing.assert_array_equal(values_of(formula, columns), by_row)


@pytest.mark.parametrize(
    ("text", "value"),
    [("a - 2 - 3", 3), ("a / 2 / 4", 1), ("a + 2 * 3", 14), ("(a + 2) * -.5e1", -50), ("--a", 8)],
)
def test_operators_bind_as_in_arithmetic(text, value):
    assert value_of(parse_formula("x", text), {"a": 8.0}.get) == value


@pytest.mark.parametrize("days_apart", [0.3, 4_000.3])
@pytest.mark.parametrize("part", PARTS)
def test_the_parts_of_a_date_are_the_calendars(part, days_apart):
    start = (
        dt.datetime(1969, 12, 31, 23, 59, 59, 999_999) if days_apart < 1 else dt.datetime(2, 1, 1)
    )
    moments = [start + dt.timedelta(days_apart * step) for step in range(400)]
    expected = [at.isoweekday() if part == "weekday" else getattr(at, part) for at in moments]
    found = values_of(
        Operation(part, ("a",)), {"a": np.append([*map(seconds_of, moments)], np.nan)}
    )
    np.testing.assert_array_equal(found, [*expected, np.nan])


@pytest.mark.parametrize(
    ("text", "words", "place"),
    [
        ("amount / prise", "names no column 'prise'.*Did you mean 'price'", 9),
        ("amount /", "ends where it needs a column", 8),
        ("amount ** 2", "has '\\*' where", 8),
        ("(amount + 1", "never closed", 0),
        ("amount + `price", "backtick that is never closed", 9),
        ("loan amount", "in backticks", 0),
        ("log(amount)", "unknown function 'log'", 0),
        ("__import__('os')", "unknown function", 0),
        ("amount * 1e999", "too large", 9),
        ("x + 1", "only the formulas that come before", 0),
    ],
)
def test_a_bad_formula_is_pointed_at(text, words, place):
    with pytest.raises(GaintreeError, match=words) as error:
        gaintree.learn(loans(20), derive={"x": text})
    assert str(error.value).splitlines()[1:] == [f"    {text}", f"    {' ' * place}^"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"derive": "amount / price"}, "`derive` is a dict"),
        ({"derive": {"price": "amount"}}, "has one already"),
        ({"derive": {"x": "1 + 2"}}, "reads no column"),
        ({"derive": {"x": "(" * 5_000 + "price"}}, "too many brackets"),
        ({"derive": {"x": "-" * 5_000 + "price"}}, "limit of 100 operations"),
        ({"derive": {"x": "price" + "+1" * 60, "z": "x * x"}}, "limit of 100 operations"),
        ({"derive": {"x": "2 * hour(price)"}}, r"hour\(price\), as price is a number"),
        ({"derive": {"x": "day(ordered + hour(shipped))"}}, "another such part"),
        ({"derive": {"x": "shipped + 1"}}, "shipped is a date and 1 is a number"),
        ({"derive": {"x": "shop * 2"}}, "column 'shop', row 1 has"),
        ({"derive": LTV, "target": "amount"}, "reads the target"),
        ({"derive": LTV, "categorical": ["price"]}, "`categorical` makes"),
        ({"derive": {"x": "shipped - ordered"}, "categorical": ["x"]}, "gives a duration"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(GaintreeError, match=words):
        gaintree.learn(loans(20), **options)


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "compact", "optimal"])
def test_every_algorithm_learns_as_from_a_column_made_by_hand(algorithm):
    table, options = loans()[["amount", "price", "status"]], {"algorithm": algorithm}
    model = gaintree.learn(table, derive=LTV, max_depth=2, **options)
    by_hand = table.assign(ltv=table.amount / table.price)
    assert str(model) == str(gaintree.learn(by_hand, "status", max_depth=2, **options))
    assert model.n_leaves == 2
    assert list(model.predict(table[["amount", "price"]])) == list(table.status)


def test_new_rows_bring_only_the_inputs_which_may_be_ignored(tmp_path):
    table = loans()
    gaintree.learn(table, derive=LTV, ignore=["amount", "price"]).save(tmp_path / "model.json")
    model = gaintree.load(tmp_path / "model.json")
    assert "amount" not in [column.name for column in model.schema.columns]
    rows = [{"amount": "$95", "price": 100, "ltv": 0.1}, {"amount": "50", "price": 100, "ltv": 2}]
    assert list(model.predict(rows)) == list(map(model.predict_one, rows)) == ["bad", "good"]
    assert model.predict_one([95, 100, None, None, None]) == "bad"
    for predict in (model.predict_one, lambda row: model.predict([row])):
        with pytest.raises(GaintreeError, match="uses the column 'price'"):
            predict({"amount": 1, "ltv": 0.5})
    assert gaintree.evaluate(table, derive=LTV, ignore=["amount", "price"], folds=2).accuracy == 1


def test_explanations_show_the_working():
    model = gaintree.learn(loans(), derive=LTV)
    rows = [{"amount": amount, "price": 10_000} for amount in (9_200, 9_000.01, 10_000 / 3, None)]
    rows.append({"amount": 5, "price": 0})
    steps = [model.explain(row).steps[0] for row in rows]
    assert steps[0] == "ltv is 0.92 (amount 9,200 / price 10,000), which is above 0.9."
    assert steps[1].startswith("ltv is 0.900001 (")
    assert steps[2].startswith("ltv is 0.3333 (")
    assert steps[3].startswith("ltv is blank (amount blank / price 10,000)")
    assert steps[4].startswith("ltv is blank (amount 5 / price 0)")
    assert [each.steps[0] for each in model.explain_rows(rows)] == steps


def test_a_target_may_be_a_formula_of_dates_written_as_text():
    table = loans().astype({"ordered": str, "shipped": str})
    table["shop"] = np.where((loans().shipped - loans().ordered).dt.days > 4, "slow", "quick")
    options = {"derive": {"wait": "shipped - ordered"}, "task": "regression"}
    leaky = gaintree.learn(table, "wait", **options)
    assert any("worked out from 'shipped' and 'ordered'" in each for each in leaky.notices)
    model = gaintree.learn(table, "wait", ignore=["shipped", "ordered"], **options)
    assert model.schema.target.kind is Kind.DURATION
    assert model.predict_one({"shop": "quick"}) == pytest.approx(2 * 86_400, rel=0.1)
    assert gaintree.evaluate(table, model=model).skill > 0.7
    assert str(gaintree.edit(table, model=model).model) == str(model)


def test_a_stray_word_stops_a_formula_unless_its_column_is_numeric():
    table = loans().astype({"price": object})
    table.loc[3, "price"] = "lost"
    with pytest.raises(GaintreeError, match=r"row 4 has 'lost'.*`numeric`"):
        gaintree.learn(table, derive=LTV)
    model = gaintree.learn(table, derive=LTV, numeric=["price"])
    assert "ltv is blank" in str(model.explain({"amount": 1, "price": "lost"}))


def test_a_derived_column_can_be_monotone_ordered_and_split_by_hand():
    table = loans()
    days = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"]
    options = {"derive": {**LTV, "day": "weekday(ordered)"}, "ordered": {"day": days}}
    model = gaintree.learn(table, monotone={"ltv": "increasing"}, positive="bad", **options)
    assert model.n_leaves == 2
    assert "day <= Tue" in str(gaintree.edit(table, **options).split(1, "day", ["Tue"]).model)
    editor = gaintree.edit(table, model=model, derive={"percent": "100 * ltv"})
    assert "percent <= 70" in str(editor.split(2, "percent", [70]).model)
    assert list(editor.model.options["derive"]) == ["ltv", "day", "percent"]
    with pytest.raises(GaintreeError, match="another formula"):
        gaintree.edit(table, model=model, derive={"ltv": "price / amount"})


@pytest.mark.parametrize(
    "formula", ["__import__('os')", "amount / other", "hour(amount) / price", "price / amount"]
)
def test_a_model_files_formula_is_checked(tmp_path, formula):
    gaintree.learn(loans(), derive=LTV).save(path := tmp_path / "model.json")
    field = '"formula":"amount / price"'
    text = path.read_text().replace('"formula": ', '"formula":')
    path.write_text(text.replace(field, f'"formula":{json.dumps(formula)}'))
    with pytest.raises(GaintreeError, match="formula"):
        gaintree.load(path)


def test_a_saved_model_keeps_no_value_of_a_formula_that_it_does_not_use(tmp_path):
    derive = {**LTV, "wait": "shipped - ordered"}
    gaintree.learn(loans(), derive=derive).save(tmp_path / "model.json")
    columns = {each.name: each for each in gaintree.load(tmp_path / "model.json").schema.columns}
    assert [each.profile for each in (columns["wait"], *columns["wait"].inputs)] == [None] * 3
    assert all(each.profile for each in columns["ltv"].inputs)


def test_the_estimator_credits_a_formulas_inputs():
    table = loans()
    fitted = TreeClassifier(derive=LTV).fit(table[["amount", "shop", "price"]], table.status)
    assert fitted.score(table[["amount", "shop", "price"]], table.status) == 1
    assert list(fitted.feature_importances_) == [0.5, 0, 0.5]


def test_the_command(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loans().to_csv("loans.csv", index=False)
    (tmp_path / "new.csv").write_text("Amount,Price\n92,100\n")
    assert run(["fit", "loans.csv", "--derive", "ltv=amount/price", "-o", "model.json"]) == 0
    assert run(["predict", "model.json", "new.csv", "--explain"]) == 0
    assert "ltv is 0.92 (amount 92 / price 100)" in capsys.readouterr().out
    assert run(["fit", "loans.csv", "--derive", "amount/price"]) == 2


def test_a_formula_can_make_the_folds():
    result = gaintree.evaluate(
        loans(), derive={"day": "weekday(ordered)"}, groups="day", max_depth=1
    )
    assert (result.groups, result.folds) == ("day", 7)


def test_new_rows_are_weighed_by_the_formula_that_weighed_training():
    table, options = loans(), {"weights": "w", "algorithm": "cart", "max_depth": 1}
    by_hand = table.assign(w=table.price / 100)
    model = gaintree.learn(table, derive={"x": "price / 10", "w": "x / 10"}, ignore="x", **options)
    plain = gaintree.learn(by_hand, "status", **options)
    assert str(model) == str(plain)
    assert list(model.segments(table)) == list(plain.segments(by_hand))
    assert gaintree.evaluate(table, model=model).weighted
    assert not gaintree.evaluate(table.drop(columns="price"), model=model).weighted


def test_a_formula_on_a_date_in_utc_says_so():
    table = loans().assign(ordered=lambda table: table.ordered.dt.tz_localize("UTC"))
    model = gaintree.learn(table, derive={"clock": "hour(ordered)", "wait": "shipped - ordered"})
    assert [each[:24] for each in model.notices if "UTC" in each] == ["'clock' goes by UTC, as "]
