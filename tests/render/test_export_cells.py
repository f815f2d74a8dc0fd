"""The library and every export read a unit, a time of day, a short year and a zone alike."""

import datetime as dt
import re

import pytest
import sqlglot
from export_engines import ENGINES, on_engines, on_googlesql
from file_tables import written
from formula_trees import model_on
from written_cells import CASES, TEXT_CASES, Case, at, column

from gaintree import GaintreeError
from gaintree.render.exports.sql_dialects import DIALECTS
from gaintree.tree.column import Kind

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")  # of the blanks

SQL = {name: run for name, run in ENGINES.items() if "pmml" not in name and name != "python"}
SQL["googlesql"] = on_googlesql
WITH_ZONES = ("duckdb", "postgres", "googlesql", "trino")


@pytest.mark.parametrize("name", CASES)
def test_the_library_and_its_module(name, tmp_path):
    case = CASES[name]
    model = case.model
    routes = [
        lambda text: model.predict_one({"x": text}),
        lambda text: model.predict({"x": [text]})[0],
        lambda text: model.predict(written(tmp_path, f"x\tz\n{text}\t1\n"))[0],
        lambda text: ENGINES["python"](model, [{"x": text}])[0],
    ]
    for route in routes:
        assert list(map(route, case.valid)) == list(map(case.answer, case.valid))
        for text in case.values.keys() - case.valid:
            with pytest.raises(ValueError, match=f"'x'|{re.escape(text)}"):
                route(text)


def assert_reads(engine, case, cells, kind):
    """`cells` has the text in the case for each cell of the table."""
    answers = SQL[engine](case.model, [{"x": cell} for cell in cells], {"x": kind})
    assert answers == list(map(case.answer, cells.values()))


@on_engines(SQL)
@pytest.mark.parametrize("name", TEXT_CASES)
def test_sql_reads_the_text(engine, name):
    case = CASES[name]
    assert_reads(engine, case, {text: text for text in case.valid}, "TEXT")


@pytest.mark.parametrize("name", TEXT_CASES)
@pytest.mark.parametrize("dialect", ["sqlserver", "redshift", "snowflake"])
def test_the_sql_of_the_engines_that_we_lack_parses(dialect, name):
    query = f"SELECT {CASES[name].model.to_sql(dialect)} FROM t"
    parsed = sqlglot.parse_one(query, dialect.replace("sqlserver", "tsql"))
    assert {each.name for each in parsed.find_all(sqlglot.exp.Column)} == {"x"}


@on_engines(SQL)
def test_sql_reads_a_column_that_was_converted(engine):
    assert_reads(engine, CASES["a unit"], {74.5: "74.5BHP", None: ""}, "DOUBLE PRECISION")
    assert_reads(engine, CASES["a unit with a plural"], {7.5: "7.5"}, "DOUBLE PRECISION")
    times = {"20:30:00": "8:30pm", "00:15:00": "12:15 AM", "12:15:00": "12:15 PM"}
    assert_reads(engine, CASES["AM and PM"], times, "TIME")


@on_engines([name for name in WITH_ZONES if name in SQL])
def test_sql_reads_a_date_on_the_clock_of_its_zone(engine):
    case = CASES["Berlin"]
    plain, *zoned = case.valid
    assert_reads(engine, case, {dt.datetime.fromisoformat(plain): plain}, "TIMESTAMP")
    in_utc = {dt.datetime.fromisoformat(text).astimezone(dt.UTC): text for text in zoned}
    assert_reads(engine, case, in_utc, "TIMESTAMPTZ")


def test_sqlite_reads_each_date_on_its_own_clock():
    case = CASES["each date's own offset"]
    assert_reads("sqlite", case, {text: text for text in case.valid}, "TEXT")


@pytest.mark.parametrize("name", ["Berlin", "each date's own offset"])
def test_an_export_that_cannot_read_the_clock_is_refused(name):
    model = CASES[name].model
    able = {"duckdb", "postgres", "spark", "bigquery", "trino"} if name == "Berlin" else {"sqlite"}
    for dialect in DIALECTS.keys() - able:
        with pytest.raises(GaintreeError, match="cannot read 'x' on the clock of"):
            model.to_sql(dialect)
    with pytest.raises(GaintreeError, match="PMML has no time zones"):
        model.to_pmml()


def test_sqlite_reads_every_ending_of_a_time():
    values = {
        "2024-01-02 03:00:00+02": at(2024, 1, 2, 1),
        "2024-01-02 03:00:00.25+0230": at(2024, 1, 2, 0, 30, 0, 250_000),
        "2024-01-02T03:00-00:45": at(2024, 1, 2, 3, 45),
        "2024-01-02 03:00-05": at(2024, 1, 2, 8),
        "2024-01-02 03:00:07 UTC": at(2024, 1, 2, 3, 0, 7),
        "2024-01-02 03:00:08 +0100": at(2024, 1, 2, 2, 0, 8),
        "2024-01-02T03:01Z": at(2024, 1, 2, 3, 1),
        "2024-01-02": at(2024, 1, 2),
    }
    case = Case(column(Kind.DATE, zoned=True), values)
    assert [case.model.predict_one([text]) for text in values] == list(map(case.answer, values))
    assert_reads("sqlite", case, {text: text for text in values}, "TEXT")


def test_sqlite_needs_no_function_that_a_build_may_lack():
    query = model_on("hour(at) + weekday(at) + month(at)", [10]).to_sql("sqlite")
    optional = {"floor", "ceil", "ceiling", "trunc", "mod", "pow", "power"}
    assert optional.isdisjoint(re.findall(r"(\w+)\(", query.lower()))


DEEP = {
    "divisors": lambda n: "a / (" * n + "b" + ")" * n,
    "minus signs": lambda n: "-" * n + "a",
    "brackets": lambda n: (
        "a + b * (" * (n // 2) + "a" + " - b)" * min(n // 2, 1) + ")" * (n // 2 - 1)
    ),
}


@pytest.mark.parametrize("engine", ["duckdb", "sqlite"])
@pytest.mark.parametrize("shape", DEEP)
def test_a_deep_formula_runs_or_is_refused(engine, shape):
    rows, ran = [{"a": 2.0, "b": 3.0}, {"a": -1.0, "b": 0.0}], []
    for depth in (2, 6, 9, 14, 17, 30, 98):
        model = model_on(DEEP[shape](depth), [0, 1])
        try:
            assert SQL[engine](model, rows, output="node") == model.apply(rows).tolist()
            ran.append(depth)
        except GaintreeError as error:
            assert "nested too deeply" in str(error)
    assert ran[:2] == [2, 6]
