"""Every export works out formulas and the parts of dates as `predict` does."""

import datetime as dt
import itertools
import math

import pytest
from export_engines import ENGINES, from_library, on_engines, on_googlesql, translated
from formula_trees import MOMENTS, model_on

from gaintree.tree.column import Kind
from gaintree.tree.formula import PART_NAMES

RUNNERS = {**ENGINES, "googlesql": on_googlesql}
every_engine = on_engines(RUNNERS)
pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")  # the rows are odd ones


def assert_agrees(engine, model, rows, types=None):
    expected = from_library(model, rows, "node")
    assert RUNNERS[engine](model, rows, types, "node") == expected
    assert [model.explain(row).node for row in rows] == expected
    assert len(set(expected)) > 3


@every_engine
@pytest.mark.parametrize("text", ["a / b", "-(-a) / (2 - b) * -3 - (b - 1 / 2)"])
def test_whole_numbers_divide_as_fractions_and_zero_gives_a_blank(engine, text):
    cells = [-3, 0, 1, 2, 3, 2_000_000_000, None]
    rows = [{"a": a, "b": b} for a, b in itertools.product(cells, cells)]
    model = model_on(text, [-1, 0, 1 / 3, 0.5, 1, 1.5])
    assert_agrees(engine, model, rows, {"a": "BIGINT", "b": "BIGINT"})


@every_engine
def test_a_result_that_is_no_number_is_a_blank(engine):
    cells = [0.1, 0.2, 0.3, math.nan, *[math.inf] * (engine not in ("mysql", "googlesql"))]
    rows = [{"a": a, "b": b} for a, b in itertools.product(cells, cells)]
    assert_agrees(engine, model_on("a - b + 0.1", [0, 0.1, 0.2]), rows)


@every_engine
@pytest.mark.parametrize(
    ("text", "cuts"),
    [
        ("hour(at)", range(23)),
        ("day(at)", range(1, 31)),
        ("year(at)", [1899, 1900, 1968, 1969, 1970, 1999, 2000, 2024, 9998]),
        ("month(at) / weekday(at)", [0.3, 0.5, 1, 1.5, 2]),
    ],
)
def test_the_parts_of_a_date(engine, text, cuts):
    assert_agrees(engine, model_on(text, cuts), [{"at": at} for at in MOMENTS])


@every_engine
@pytest.mark.parametrize(
    ("text", "categories"),
    [
        ("weekday(at)", PART_NAMES["weekday"]),
        ("month(at)", PART_NAMES["month"][1:]),  # so January is unseen
        ("hour(at) / 2", (0, 0.5, 6, 11.5)),
    ],
)
def test_a_formula_that_gives_categories(engine, text, categories):
    model = model_on(text, categories=categories)
    assert_agrees(engine, model, [{"at": at} for at in MOMENTS])


@every_engine
def test_dates_and_durations(engine):
    rows = [{"at": at, "to": to} for at, to in itertools.pairwise(MOMENTS[::-1])]
    assert_agrees(engine, model_on("to - at", [-3e9, -3e6, -1, 0], kind=Kind.DURATION), rows)
    assert_agrees(engine, model_on("hour(at + (to - at) / 2)", range(23)), rows)


@pytest.mark.parametrize(("dialect", "known_as"), [("sqlserver", "tsql"), ("redshift", "redshift")])
def test_the_dialects_that_are_run_by_translation(dialect, known_as):
    rows = [{"at": at} for at in MOMENTS[1:2] + MOMENTS[7:]]
    model = model_on(
        "month(at) / weekday(at) + hour(at) - day(at) + year(at)", range(1950, 2000, 12)
    )
    found = translated(dialect, known_as)(model, rows, output="node")
    assert found == from_library(model, rows, "node")


@on_engines(["duckdb", "postgres", "googlesql", "python"])
def test_a_date_with_a_zone_goes_by_utc_whatever_the_sessions(engine):
    zone = dt.timezone(dt.timedelta(hours=-5))
    rows = [{"at": at and at.replace(tzinfo=zone)} for at in MOMENTS[7:]]
    for text, cuts in (("hour(at)", range(23)), ("day(at)", range(1, 31))):
        assert_agrees(engine, model_on(text, cuts), rows, {"at": "TIMESTAMPTZ"})
