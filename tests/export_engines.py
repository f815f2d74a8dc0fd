"""Runs an export on real engines. Each runner takes a model and dict rows, and gives one output.

That is "prediction", "node" or "probability", which is that of the model's last class.
"""

import datetime as dt
import json
import math
import os
import shutil
import sqlite3
from contextlib import closing
from functools import cache, lru_cache

import duckdb
import pytest
from random_trees import as_number

from gaintree.tree.column import Kind, inputs_of

SQL_TYPES = {str: "TEXT", bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE PRECISION"}
NUMERIC_TYPES = {Kind.DATE: "TIMESTAMP", Kind.DURATION: "INTERVAL", Kind.NUMBER: SQL_TYPES[float]}


def from_library(model, rows, output="prediction"):
    if output == "probability":
        return pytest.approx(model.predict_proba(rows)[:, -1].tolist(), abs=1e-9)
    return (model.apply if output == "node" else model.predict)(rows).tolist()


def sql_of(model, dialect, output):
    positive = model.classes[-1] if output == "probability" else None
    return model.to_sql(dialect, output=output, positive=positive)


def sql_types(model, types):
    return {
        column.name: NUMERIC_TYPES.get(column.kind) or SQL_TYPES[type(column.categories[-1])]
        for column in inputs_of(model.schema.columns).values()
    } | (types or {})


def quoted(name, mark='"'):
    return mark + name.replace(mark, mark * 2) + mark


def _layout(model, rows, types, mark='"'):
    """Column definitions and the rows' cells, after a row number."""
    columns, types = inputs_of(model.schema.columns).values(), sql_types(model, types)
    definitions = ", ".join(f"{quoted(c.name, mark)} {types[c.name]}" for c in columns)
    cells = [[i, *(row[c.name] for c in columns)] for i, row in enumerate(rows)]
    return f"CREATE TEMPORARY TABLE t (position_ INT, {definitions})", cells


def _select(model, dialect, output):
    return f"SELECT {sql_of(model, dialect, output)} FROM t ORDER BY position_"


@cache
def _duckdb():
    return duckdb.connect(config={"threads": 1})


def on_duckdb(model, rows, types=None, output="prediction"):
    return _from_duckdb(_select(model, "duckdb", output), model, rows, types)


def _from_duckdb(query, model, rows, types):
    import pyarrow as pa

    create, cells = _layout(model, rows, types)
    given = pa.table({f"c{i}": list(column) for i, column in enumerate(zip(*cells, strict=True))})
    with _duckdb().cursor() as connection:
        connection.execute("SET TimeZone = 'Asia/Tokyo'")
        connection.execute(create)
        connection.from_arrow(given).insert_into("t")
        return [x for (x,) in connection.execute(query).fetchall()]


def on_sqlite(model, rows, types=None, output="prediction"):
    create, cells = _layout(model, rows, types)
    cells = [[str(c) if isinstance(c, dt.date) else as_number(c) for c in row] for row in cells]
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(create)
        connection.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(cells[0]))})", cells)
        return [answer for (answer,) in connection.execute(_select(model, "sqlite", output))]


@cache
def _postgres():
    if not (address := os.environ.get("GAINTREE_TEST_POSTGRES")):
        pytest.skip("GAINTREE_TEST_POSTGRES names no server")
    options = "-c jit=off -c TimeZone=Asia/Tokyo"
    return pytest.importorskip("psycopg").connect(address, options=options)


def on_postgres(model, rows, types=None, output="prediction"):
    create, cells = _layout(model, rows, types)
    with _postgres().transaction(force_rollback=True), _postgres().cursor() as cursor:
        cursor.execute(create)
        with cursor.copy("COPY t FROM STDIN") as copy:
            for row in cells:
                copy.write_row(row)
        return [answer for (answer,) in cursor.execute(_select(model, "postgres", output))]


MYSQL_TYPES = {"TIMESTAMP": "DATETIME(6)", "INTERVAL": "DOUBLE", "REAL": "FLOAT"}


@cache
def _mysql():
    import pymysql

    socket = os.environ["GAINTREE_TEST_MYSQL"]
    return pymysql.connect(unix_socket=socket, user="root", database="mysql", charset="utf8mb4")


def on_mysql(model, rows, types=None, output="prediction"):
    types = {name: MYSQL_TYPES.get(kind, kind) for name, kind in sql_types(model, types).items()}
    create, cells = _layout(model, rows, types, "`")
    with _mysql().cursor() as cursor:
        cursor.execute("DROP TEMPORARY TABLE IF EXISTS t")
        cursor.execute(create)
        given = [list(map(_for_mysql, row)) for row in cells]
        cursor.executemany(f"INSERT INTO t VALUES ({', '.join(['%s'] * len(cells[0]))})", given)
        cursor.execute(_select(model, "mysql", output))
        return [answer for (answer,) in cursor]


def _for_mysql(cell):
    if isinstance(cell, dt.timedelta):
        return cell.total_seconds()
    return cell if cell == cell else None


TRINO_TYPES = {
    "TEXT": "VARCHAR",
    "TIMESTAMP": "TIMESTAMP(6)",
    "TIMESTAMPTZ": "TIMESTAMP(6) WITH TIME ZONE",
}


@cache
def _trino():
    from trino.dbapi import connect

    port = int(os.environ["GAINTREE_TEST_TRINO"])
    return connect(host="127.0.0.1", port=port, user="gaintree", timezone="Asia/Tokyo")


def on_trino(model, rows, types=None, output="prediction"):
    types = {name: TRINO_TYPES.get(kind, kind) for name, kind in sql_types(model, types).items()}
    records = ", ".join(
        f"({at}, {', '.join(_for_trino(row[name], kind) for name, kind in types.items())})"
        for at, row in enumerate(rows)
    )
    table = f"(VALUES {records}) AS t (position_, {', '.join(map(quoted, types))})"
    query = f"SELECT {sql_of(model, 'trino', output)} FROM {table} ORDER BY position_"
    return [answer for (answer,) in _trino().cursor().execute(query).fetchall()]


def _for_trino(cell, kind):
    if kind == "INTERVAL":
        milliseconds = "NULL" if cell is None else cell // dt.timedelta(milliseconds=1)
        return f"CAST({milliseconds} AS BIGINT) * INTERVAL '0.001' SECOND"
    if cell is None:
        return f"CAST(NULL AS {kind})"
    text = str(cell)
    if isinstance(cell, float):
        text = text.replace("inf", "Infinity").replace("nan", "NaN")
    return f"CAST(from_utf8(X'{text.encode().hex()}') AS {kind})"


def translated(dialect, sqlglot_name):
    """A runner for an engine that we lack: sqlglot reads its SQL, and DuckDB runs that."""

    def run(model, rows, types=None, output="prediction"):
        import sqlglot

        parsed = sqlglot.parse_one(_select(model, dialect, output), sqlglot_name)
        # DuckDB's text is compared byte for byte already, and its FLOAT has only 32 bits.
        for collated in list(parsed.find_all(sqlglot.exp.Collate)):
            collated.replace(collated.this)
        for kind in list(parsed.find_all(sqlglot.exp.DataType)):
            if kind.is_type("float"):
                kind.replace(sqlglot.exp.DataType.build("double"))
        return _from_duckdb(parsed.sql("duckdb"), model, rows, types)

    return run


def on_spark(spark, model, rows, output="prediction"):
    import pyarrow as pa
    from large_tables import spark_frame

    table = pa.Table.from_pylist(rows).append_column("position_", [range(len(rows))])
    found = spark_frame(spark, table).selectExpr("position_", sql_of(model, "spark", output))
    return [answer for _, answer in sorted(found.collect())]


GOOGLE_TYPES = {
    "TEXT": "STRING",
    "BOOLEAN": "BOOL",
    "BIGINT": "INT64",
    "DOUBLE PRECISION": "FLOAT64",
    "TIMESTAMP": "DATETIME",
    "TIMESTAMPTZ": "TIMESTAMP",
}


def on_googlesql(model, rows, types=None, output="prediction"):
    """ZetaSQL is the open front end of BigQuery, with a reference engine."""
    api, kinds = pytest.importorskip("zetasql.api"), pytest.importorskip("zetasql.types")
    types = {name: GOOGLE_TYPES.get(kind, kind) for name, kind in sql_types(model, types).items()}
    records = ", ".join(
        f"STRUCT({at} AS position_, "
        + ", ".join(f"{_for_google(row[name], kind)} AS `{name}`" for name, kind in types.items())
        + ")"
        for at, row in enumerate(rows)
    )
    query = (
        f"SELECT {sql_of(model, 'bigquery', output)} FROM UNNEST([{records}]) ORDER BY position_"
    )
    language = kinds.LanguageOptions.maximum_features()
    language.product_mode = kinds.ProductMode.PRODUCT_EXTERNAL
    functions = kinds.ZetaSQLBuiltinFunctionOptions(language_options=language)
    builder = api.PreparedQuery.builder().set_sql(query)
    builder.set_catalog(api.CatalogBuilder("none").with_builtin_functions(functions).build())
    options = kinds.AnalyzerOptions(language_options=language, default_timezone="Asia/Tokyo")
    with builder.set_analyzer_options(options).prepare() as prepared:
        found = prepared.execute().to_proto().content.table_data.row
    return [value for row in found for _, value in row.cell[0].ListFields()]


def _for_google(cell, kind):
    if isinstance(cell, dt.timedelta):
        cell = f"PT{cell.total_seconds():.6f}S"
    text = "NULL" if cell is None else json.dumps(str(cell), ensure_ascii=False)
    return f"CAST({text} AS {kind})"


def on_python(model, rows, types=None, output="prediction"):
    module = {}
    exec(compile(model.to_python(), "tree.py", "exec"), module)
    if output == "probability":
        return [module["predict_proba"](row)[-1] for row in rows]
    return list(map(module["apply" if output == "node" else "predict"], rows))


PMML_OUTPUTS = {"prediction": 0, "probability": -2, "node": -1}


def _java_module(name):
    if not shutil.which("java"):
        pytest.skip(f"{name} needs Java")
    return pytest.importorskip(name)


@lru_cache(1)
def pypmml_scorer(model):
    return _java_module("pypmml").Model.fromString(model.to_pmml())


def on_pypmml(model, rows, types=None, output="prediction"):
    """All the rows go in one call, as JSON, in which no number loses a digit."""
    scorer = pypmml_scorer(model)
    names = list(scorer.inputNames)
    data = [[_for_json(as_number(row[name])) for name in names] for row in rows]
    scored = json.loads(scorer.predict(json.dumps({"columns": names, "data": data})))
    return [row[PMML_OUTPUTS[output]] for row in scored["data"]]


def _for_json(cell):
    if isinstance(cell, float) and not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell).replace("inf", "Infinity")
    return cell


@lru_cache(1)
def _jpmml_scorer(model):
    return _java_module("jpmml_evaluator").make_evaluator(model.to_pmml(), "py4j").verify()


def on_jpmml(model, rows, types=None, output="prediction"):
    import pandas as pd

    scorer = _jpmml_scorer(model)
    names = [field.name for field in scorer.getInputFields()]
    cells = [[as_number(row[name]) for name in names] for row in rows]
    given = pd.DataFrame(cells, columns=names, dtype=object)
    scored, errors = scorer.evaluateAll(given, nan_as_missing=False, error_col=None, parallelism=1)
    assert errors is None, errors.dropna().iloc[0]
    return scored[scorer.getOutputFields()[PMML_OUTPUTS[output]].name].tolist()


SQL_ENGINES = {"duckdb": on_duckdb, "sqlite": on_sqlite, "postgres": on_postgres}
ENGINES = {**SQL_ENGINES, "python": on_python, "pypmml": on_pypmml, "jpmml": on_jpmml}
SLOW_TO_START = ("pypmml", "jpmml", "googlesql")
if "GAINTREE_TEST_MYSQL" in os.environ:  # the socket of a server that lets root in
    ENGINES["mysql"] = on_mysql
if "GAINTREE_TEST_TRINO" in os.environ:  # the port of a server on this machine
    ENGINES["trino"] = on_trino


def on_engines(names):
    """Runs a test with each as `engine`."""
    marked = (pytest.param(n, marks=[pytest.mark.engine] * (n in SLOW_TO_START)) for n in names)
    return pytest.mark.parametrize("engine", list(marked))
