"""What an export refuses, and the dialects that no engine here can run."""

import ast
import math
from dataclasses import replace
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest
import sqlglot
from export_engines import from_library, on_duckdb, on_python, on_sqlite, pypmml_scorer, translated
from hand_trees import X, category, chain, fork, leaf, model_of
from random_trees import STYLES, random_model, random_rows

from gaintree.errors import GaintreeError
from gaintree.render.exports import pmml
from gaintree.render.exports.sql_dialects import DIALECTS
from gaintree.tree.column import Column, Kind, Notation
from gaintree.tree.split import BLEND, Split

SQLGLOT_NAMES = {"sqlserver": "tsql"}


def stump(*columns, classes=("no", "yes")):
    split = Split(0, 2, (1.5,)) if columns[0].numeric else Split(0, 2, groups=((0,), (1,)))
    return model_of(fork(split, leaf(2, 0), leaf(0, 1)), *columns, classes=classes)


def number(name):
    return Column(name, Kind.NUMBER)


def balanced(depth, column=X):
    nodes = [leaf(1 - i % 2, i % 2) for i in range(2**depth)]
    for level in range(depth):
        cuts = (2**level * (2 * i + 1) - 0.5 for i in range(len(nodes) // 2))
        nodes = [fork(Split(0, 2, (cut,)), *nodes[2 * i : 2 * i + 2]) for i, cut in enumerate(cuts)]
    return model_of(nodes[0], column)


@pytest.mark.parametrize(
    ("model", "dialect", "reason"),
    [
        (stump(X), "postgress", "Did you mean 'postgres'"),
        (stump(X, number("X")), "duckdb", "tell the column 'x' from 'X'"),
        (stump(number("a" * 64), number("a" * 65)), "postgres", "tell the column"),
        (stump(number("")), "duckdb", "column named ''"),
        (stump(number("${a}")), "spark", "column named"),
        (stump(number("a\\")), "bigquery", "column named"),
        (stump(number("a\x1b[2J")), "duckdb", "column named"),
        (stump(category("x", "a", "b\0")), "sqlite", "be given the text"),
        (stump(category("x", 1, 2**64)), "sqlite", "whole number"),
        (stump(category("x", 1.5, math.inf)), "mysql", "infinite"),
        (stump(X, classes=(1, "a")), "duckdb", "several types"),
        (stump(category("x", "a", "a ")), "sqlserver", "differ only in spaces"),
        (stump(category("x", "a", "a ")), "redshift", "differ only in spaces"),
        (stump(number("$(a)")), "sqlserver", "column named"),
        (chain(41, BLEND), "sqlite", "more than 40 levels"),
        (chain(500, BLEND), "duckdb", "more than 100 levels"),
    ],
)
def test_sql_refuses_with_the_reason(model, dialect, reason):
    with pytest.raises(GaintreeError, match=reason):
        model.to_sql(dialect)


def test_bigquery_refuses_a_query_past_its_length():
    with pytest.raises(GaintreeError, match="over 1,024,000 characters"):
        stump(category("x", "a" * 600_000, "b" * 600_000)).to_sql("bigquery")


@pytest.mark.parametrize(
    ("classes", "options", "reason"),
    [
        ("ab", {"output": "proba"}, "Did you mean 'probability'"),
        ("ab", {"positive": "a"}, "here SQL gives the prediction"),
        ("ab", {"output": "probability", "positive": "c"}, "not a class"),
        ("abc", {"output": "probability"}, "name it with `positive`. Choose from 'a', 'b', 'c'"),
        ("", {"output": "probability"}, "regression tree has no class probabilities"),
    ],
)
def test_sql_refuses_an_output_that_it_cannot_give(classes, options, reason):
    model = model_of(leaf(*[1] * (len(classes) or 3)), X, classes=tuple(classes))
    with pytest.raises(GaintreeError, match=reason):
        model.to_sql(**options)


def test_the_probability_is_by_default_that_of_the_positive_class():
    model = model_of(leaf(3, 1), X).with_decision(positive="no")
    assert model.to_sql("sqlite", output="probability") == "0.75"
    assert model.to_sql("sqlite", output="probability", positive="yes") == "0.25"


def test_every_program_says_what_a_range_of_levels_or_seconds_means():
    levels = stump(category("grade", "A", "B", ordinal=True))
    waits = stump(Column("wait", Kind.DURATION))
    for model, words in ((levels, "grade <= A"), (waits, "wait <= 1.5 s")):
        assert all(words in text for text in (model.to_sql(), model.to_python()))
        assert words.replace("<", "&lt;") in model.to_pmml()
    assert "/*" not in stump(category("x", "*/ 1 --", "z", ordinal=True)).to_sql()


def test_pmml_refuses_what_xml_cannot_hold():
    with pytest.raises(GaintreeError, match="XML forbids"):
        stump(category("x", "a", "b\x1bc")).to_pmml()
    with pytest.raises(GaintreeError, match="several types"):
        stump(X, classes=(1, "a")).to_pmml()


def test_pmml_refuses_too_many_probabilities(monkeypatch):
    assert 'probability="0"' in stump(X).to_pmml()
    monkeypatch.setattr(pmml, "MAX_PROBABILITIES", 4)
    assert 'probability="0"' not in stump(X).to_pmml()
    with pytest.raises(GaintreeError, match="list 7 probabilities"):
        chain(2).to_pmml()


def test_python_holds_what_the_others_refuse():
    assert on_python(chain(1500, BLEND), [{"x": None}, {"x": 3}]) == ["no", "yes"]
    model = stump(category("", "\x00", "\ud800"), classes=(1, "\x1b"))
    assert on_python(model, [{"": "\x00"}, {"": "\ud800"}]) == [1, "\x1b"]


def test_the_deepest_nesting_allowed_runs_on_sqlite():
    assert on_sqlite(balanced(12), [{"x": 0.0}, {"x": 4095.0}]) == ["no", "yes"]


@pytest.mark.parametrize("depth", [4, 8])
def test_a_long_test_of_a_cell_leaves_sqlite_less_room_to_nest(depth):
    times = replace(X, kind=Kind.DURATION, notation=Notation(clock=True, am_pm=True), blanks=("T",))
    rows = [{"x": "12 AM"}, {"x": "9 PM"}]
    assert on_sqlite(balanced(depth, times), rows, {"x": "TEXT"}) == ["no", "yes"]


@pytest.mark.engine
def test_a_tree_that_sqlite_cannot_nest_runs_there_flat():
    model = balanced(13)
    assert model.to_sql("sqlite").count("CASE") == 1
    assert on_sqlite(model, [{"x": 0.0}, {"x": 8191.0}]) == ["no", "yes"]


@pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")
@pytest.mark.parametrize("style", STYLES)
def test_a_flat_tree_gives_the_same_answers(style, monkeypatch):
    monkeypatch.setitem(DIALECTS, "duckdb", replace(DIALECTS["duckdb"], max_nesting=1))
    model = random_model(3, style, n_splits=40)
    rows = random_rows(3, model.schema, 200)
    assert model.to_sql(output="node").count("END\n") == 0
    for output in ("prediction", "node"):
        assert on_duckdb(model, rows, output=output) == from_library(model, rows, output)


def case_depth(expression):
    """As SQL Server counts it, for which COALESCE and NULLIF are CASEs too."""
    kinds = sqlglot.exp.Case | sqlglot.exp.Coalesce | sqlglot.exp.Nullif
    below = max(map(case_depth, expression.iter_expressions()), default=0)
    return below + isinstance(expression, kinds)


@pytest.mark.parametrize("model", [balanced(6), balanced(7), random_model(4, "c4.5", n_splits=20)])
def test_sql_server_nests_at_most_ten_cases(model):
    assert case_depth(sqlglot.parse_one(model.to_sql("sqlserver"), "tsql")) <= 10


@pytest.mark.parametrize("dialect", ["sqlserver", "redshift"])
@pytest.mark.parametrize("blank", [0, BLEND])
def test_a_dialect_with_no_engine_here_runs_once_translated(dialect, blank):
    leaves = [leaf(*counts) for counts in np.diag([1, 2, 4, 3])]
    colours = Split(1, 3, groups=((0,), (1,), (2,)), blank=blank)
    root = fork(Split(0, 2, (0.1,), blank=blank), leaves[0], fork(colours, *leaves[1:]))
    model = model_of(root, X, category("a]b", "Red", "kid's", "red"), classes=tuple("abcd"))
    cells = product([0.1, 0.10000000000000002, None], ["Red", " red", "KID'S", "other", "", None])
    rows = [{"x": x, "a]b": colour} for x, colour in cells]
    run = translated(dialect, SQLGLOT_NAMES.get(dialect, dialect))
    for output in ("prediction", "node", "probability"):
        assert run(model, rows, output=output) == from_library(model, rows, output)


def test_databricks_is_a_name_for_spark():
    assert stump(X).to_sql("Databricks") == stump(X).to_sql("spark")


def test_the_deepest_blending_allowed_runs_on_duckdb():
    assert on_duckdb(chain(100, BLEND), [{"x": None}, {"x": 99.0}]) == ["no", "yes"]


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("style", STYLES)
def test_each_dialect_parses_as_one_expression_over_the_columns(dialect, style):
    model = random_model(5, style, hostile=True)
    (parsed,) = sqlglot.parse(
        f"SELECT {model.to_sql(dialect)}", SQLGLOT_NAMES.get(dialect, dialect)
    )
    names = {column.name for column in parsed.find_all(sqlglot.exp.Column) if not column.table}
    assert len(parsed.expressions) == 1
    assert names == {model.schema.columns[i].name for i in model.tree.splits.column if i >= 0}


@pytest.mark.parametrize(
    ("dialect", "literal"),
    [
        ("duckdb", r"('\''${' || chr(10))"),
        ("postgres", r"E'\u005c\u0027\u0024{\u000a'"),
        ("mysql", "_utf8mb4 X'5c27247b0a'"),
        ("spark", r"'\u005c\u0027\u0024{\u000a'"),
        ("bigquery", r"'\u005c\u0027\u0024{\u000a'"),
        ("snowflake", r"'\u005c\u0027\u0024{\u000a'"),
        ("sqlserver", "CAST(0x5c00270024007b000a00 AS NVARCHAR(MAX))"),
        ("trino", r"U&'\+00005C\+000027\+000024{\+00000A'"),
        ("redshift", "FROM_VARBYTE(FROM_HEX('5c27247b0a'), 'utf8')"),
    ],
)
def test_no_setting_of_an_engine_changes_what_text_means(dialect, literal):
    assert model_of(leaf(1), X, classes=("\\'${\n",)).to_sql(dialect) == literal


def test_sqlite_reports_a_column_that_the_table_lacks():
    import sqlite3

    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        sqlite3.connect(":memory:").execute(f"SELECT {stump(X).to_sql('sqlite')}")


def test_python_imports_only_the_standard_library():
    module = ast.parse(random_model(1, "c4.5", hostile=True, n_splits=40).to_python())
    imports = [node for node in ast.walk(module) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert {name.name for node in imports for name in node.names} == {
        "datetime",
        "math",
        "re",
        "unicodedata",
    }


def test_python_reads_cells_as_predict_does():
    import pandas as pd

    model = random_model(2, "any", n_splits=60)
    rows = random_rows(2, model.schema)
    as_text = [{k: v if v is None else str(v) for k, v in row.items()} for row in rows]
    frame = pd.DataFrame(rows).astype({"code": "Int64", "flag": "boolean"})
    in_pandas = frame.to_dict("records")
    in_numpy = [{**row, "day": np.datetime64(row["day"] or "NaT", "ns")} for row in rows]
    for given in (as_text, in_pandas, in_numpy):
        assert on_python(model, given) == [model.predict_one(row) for row in given]


def test_python_takes_a_stray_word_from_training_as_a_blank():
    model = stump(Column("x", Kind.NUMBER, blanks=("unknown",)))
    assert on_python(model, [{"x": "unknown"}, {"x": "2"}]) == ["no", "yes"]
    with pytest.raises(ValueError, match="other"):
        on_python(model, [{"x": "other"}])


@pytest.mark.engine
def test_pmml_is_a_tree_model_with_the_same_probabilities():
    model = stump(X)
    root = ElementTree.fromstring(model.to_pmml())
    assert root.get("version") == "4.4"
    assert root[-1].tag == "{http://www.dmg.org/PMML-4_4}TreeModel"
    scored = pypmml_scorer(model).predict({"x": None})
    expected = model.predict_proba([{"x": None}])[0].tolist()
    assert [scored["probability_no"], scored["probability_yes"]] == expected
