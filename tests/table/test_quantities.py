"""Numbers with a unit, times of day and money are read as their owners mean them."""

import datetime as dt

import numpy as np
import pytest

import gaintree
from gaintree import GaintreeError
from gaintree.tree.column import Kind

pytestmark = [
    pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning"),
    pytest.mark.parametrize(
        "table", ["frame", "CSV", "streamed CSV", "streamed Parquet"], indirect=True
    ),
]
SIZES = (np.arange(600) % 30 * 50 + 800).tolist()
BIG = [size > 1_500 for size in SIZES]


def cut_of(data, **options):
    """The first branch of a tree of one split."""
    return gaintree.learn(data, max_leaves=2, **options).to_rules()[0].conditions[0]


@pytest.mark.parametrize("options", [{}, {"numeric": ["x"]}], ids=str)
@pytest.mark.parametrize(
    ("form", "unit"), [("{} CC", "CC"), ("{}km/h", "km/h"), ("{:,} sq ft", "sq ft"), ("{}m²", "m²")]
)
def test_one_unit_throughout(table, form, unit, options):
    cells = list(map(form.format, SIZES))
    assert cut_of(table({"x": cells, "y": BIG}), **options) == f"x <= 1500 {unit}"


def test_a_plural_a_letter_case_a_zero_and_a_blank_change_nothing(table):
    cells = [f"{size} Years" for size in SIZES]
    cells[:4] = ["1 year", "0", "NA", "2years"]
    model = gaintree.learn(table({"x": cells, "y": BIG}))
    assert model.to_rules()[0].conditions[0] == "x <= 1500 years or blank"
    row = {"x": "1700 YEARS"}
    for explanation in (model.explain(row), *model.explain_rows([row])):
        assert explanation.steps[0].startswith("x is 1700 years")


@pytest.mark.parametrize("options", [{}, {"numeric": ["x"]}], ids=str)
@pytest.mark.parametrize("odd", ["17.3 km/kg", "17"])
def test_mixed_units_are_an_error(table, odd, options):
    cells = [f"{size} kmpl" for size in SIZES]
    cells[400] = odd
    data = table({"x": cells, "y": BIG})
    with pytest.raises(GaintreeError, match=f"'x' mixes units: '.* kmpl' .* and '{odd}'") as stop:
        gaintree.learn(data, **options)
    model = gaintree.learn(data, **stop.value.cures[0].options)
    assert model.schema.columns[0].kind is Kind.CATEGORY


def test_a_number_among_times_of_day_is_named(table):
    cells = [f"{size // 100:02}:{size % 60:02}" for size in SIZES]
    cells[400] = "9.12"
    with pytest.raises(GaintreeError, match=r"mixes times of day with other numbers: .* '9.12'"):
        gaintree.learn(table({"x": cells, "y": BIG}))


def test_a_word_among_them_is_named_and_can_be_a_blank(table):
    cells = [f"{size} bhp" for size in SIZES]
    cells[400] = "null bhp"
    data = table({"x": cells, "y": BIG})
    with pytest.raises(GaintreeError, match="'null bhp'") as stop:
        gaintree.learn(data)
    for cure in stop.value.cures[:2]:
        assert cut_of(data, **cure.options) == "x <= 1500 bhp or blank"


@pytest.mark.parametrize(
    "values",
    [
        ["36 months", "60 months"],
        [f"{row}{seat}" for row in range(1, 16) for seat in "AB"],
        ["1st", "2nd", "3rd", *(f"{place}th" for place in range(4, 16))],
        ["< 1 year", "1 year", *(f"{n} years" for n in range(2, 10)), "10+ years"],
        [f"{n} {street} St" for n in range(1, 5) for street in ("Oak", "Elm", "Ash", "Fir", "Yew")],
        [f"{n:03}A" for n in range(20)],
        ["1:10", "1:20", "1:40", "1:50", "2:15", "3:25"],
        [f"{year} Q{quarter}" for year in range(1998, 2010) for quarter in range(1, 5)],
        [f"{year} {term}" for year in range(2005, 2020) for term in ("Spring", "Fall")],
    ],
    ids=["few", "seats", "places", "ranges", "addresses", "codes", "ratios", "quarters", "terms"],
)
def test_what_only_looks_like_them_is_categories(table, values):
    model = gaintree.learn(table({"x": (values * 300)[:600], "y": BIG}))
    assert set(model.schema.columns[0].categories) == set(values)


def test_many_units_of_time_are_durations(table):
    cells = [f"{size // 50} min" if size <= 1_500 else f"{size // 50} h" for size in SIZES]
    assert gaintree.learn(table({"x": cells, "y": BIG})).schema.columns[0].kind is Kind.DURATION


@pytest.mark.parametrize(
    ("form", "cut"), [("%H:%M", "13:00"), ("%I:%M %p", "1:00 PM"), ("%I:%M:%S%p", "1:00 PM")]
)
def test_times_of_day(table, form, cut):
    times = [dt.datetime(2024, 1, 1) + dt.timedelta(minutes=size - 720) for size in SIZES]
    data = table({"x": [time.strftime(form) for time in times], "y": BIG})
    assert cut_of(data) == f"x <= {cut}"
    answers = gaintree.learn(data).predict({"x": [dt.time(13), dt.time(13, 50)]})
    assert list(map(str, answers)) == ["False", "True"]


def test_a_target_is_amounts_only_if_it_has_many_values(table):
    x = list(range(30)) * 20
    stars = [f"{1 + each // 6} stars" for each in x]
    assert gaintree.learn(table({"x": x, "y": stars})).predict_one([29]) == "5 stars"
    powers = [f"{size} bhp" for size in SIZES]
    data = table({"x": x, "y": powers})
    model = gaintree.learn(data, max_leaves=2, algorithm="cart")
    assert model.predict_one([0]) == 1_150
    assert "1150 bhp" in model.to_text()
    assert model.refit(data).predict_one([0]) == 1_150
    assert (
        gaintree.learn(data, task="classification", algorithm="id3").predict_one([0]) == "800 bhp"
    )


def test_a_formula_and_an_exposure_read_them(table):
    columns = {"cc": [f"{size} CC" for size in SIZES], "days": [f"{size} days" for size in SIZES]}
    data = table(columns | {"y": BIG})
    derive = {"litres": "cc / 1000"}
    assert cut_of(data, derive=derive, ignore=["cc", "days"]) == "litres <= 1.5"
    model = gaintree.learn(table(columns | {"y": SIZES}), exposure="days")
    assert model.schema.target.span.kind is Kind.DURATION
    assert model.predict_one({"cc": "900 CC"}) == pytest.approx(1)
    months, years = ([f"{size} {unit}" for size in SIZES] for unit in ("months", "years"))
    model = gaintree.learn(table({"x": BIG, "t": months, "y": SIZES}), exposure="t")
    with pytest.raises(GaintreeError, match="was in months, but 't' is in years"):
        model.refit({"x": BIG, "t": years, "y": SIZES})


@pytest.mark.parametrize(
    "cells", [["$67,349", "$0", "$950"], ["67.349 €", "0 €", "950 €"], ["£67,349", "£1,000"]]
)
def test_money_has_thousands(table, cells):
    data = table({"x": (cells * 300)[:600], "y": BIG})
    assert gaintree.learn(data, numeric=["x"]).schema.columns[0].profile.last == 67_349
