"""Runs an export on real engines. Each runner takes a model and dict rows, and gives answers."""

import datetime as dt
import json
import math
import os
import shutil
import sqlite3
from contextlib import closing
from functools import cache

import duckdb
import pytest

from gaintree.tree.schema import Kind

SQL_TYPES = {str: "TEXT", bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE PRECISION"}


def sql_type(column):
    if column.numeric:
        return "TIMESTAMP" if column.kind is Kind.DATE else SQL_TYPES[float]
    return SQL_TYPES[type(column.categories[-1])]


def quoted(name, mark='"'):
    return mark + name.replace(mark, mark * 2) + mark


def _layout(model, rows, types, mark='"'):
    """Column definitions and the rows' cells, after a row number."""
    columns = model.schema.columns
    types = {column.name: sql_type(column) for column in columns} | (types or {})
    definitions = ", ".join(f"{quoted(c.name, mark)} {types[c.name]}" for c in columns)
    cells = [[i, *(row[c.name] for c in columns)] for i, row in enumerate(rows)]
    return f"CREATE TEMPORARY TABLE t (position_ INT, {definitions})", cells


def _select(expression):
    return f"SELECT {expression} FROM t ORDER BY position_"


@cache
def _duckdb():
    return duckdb.connect(config={"threads": 1})


def on_duckdb(model, rows, types=None, expression=None):
    import pyarrow as pa

    create, cells = _layout(model, rows, types)
    given = pa.table({f"c{i}": list(column) for i, column in enumerate(zip(*cells, strict=True))})
    with _duckdb().cursor() as connection:
        connection.execute("SET TimeZone = 'Asia/Tokyo'")
        connection.execute(create)
        connection.from_arrow(given).insert_into("t")
        found = connection.execute(_select(expression or model.to_sql("duckdb"))).fetchall()
    return [answer for (answer,) in found]


def on_sqlite(model, rows, types=None):
    create, cells = _layout(model, rows, types)
    cells = [[str(c) if isinstance(c, dt.date) else c for c in row] for row in cells]
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(create)
        connection.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(cells[0]))})", cells)
        return [answer for (answer,) in connection.execute(_select(model.to_sql("sqlite")))]


@cache
def _postgres():
    if not (address := os.environ.get("GAINTREE_TEST_POSTGRES")):
        pytest.skip("GAINTREE_TEST_POSTGRES names no server")
    options = "-c jit=off -c TimeZone=Asia/Tokyo"
    return pytest.importorskip("psycopg").connect(address, options=options)


def on_postgres(model, rows, types=None):
    create, cells = _layout(model, rows, types)
    with _postgres().transaction(force_rollback=True), _postgres().cursor() as cursor:
        cursor.execute(create)
        with cursor.copy("COPY t FROM STDIN") as copy:
            for row in cells:
                copy.write_row(row)
        return [answer for (answer,) in cursor.execute(_select(model.to_sql("postgres")))]


def on_python(model, rows, types=None):
    module = {}
    exec(compile(model.to_python(), "tree.py", "exec"), module)
    return [module["predict"](row) for row in rows]


def pmml_scorer(model):
    if not shutil.which("java"):
        pytest.skip("pypmml needs Java")
    return pytest.importorskip("pypmml").Model.fromString(model.to_pmml())


def on_pmml(model, rows, types=None):
    """All the rows go in one call, as JSON, in which no number loses a digit."""
    scorer = pmml_scorer(model)
    names = list(scorer.inputNames)
    data = [[_for_pmml(row[name]) for name in names] for row in rows]
    scored = json.loads(scorer.predict(json.dumps({"columns": names, "data": data})))
    return [row[0] for row in scored["data"]]


def _for_pmml(cell):
    if isinstance(cell, dt.datetime):
        return (cell - dt.datetime(1970, 1, 1)).total_seconds()
    if isinstance(cell, float) and not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell).replace("inf", "Infinity")
    return cell


SQL_ENGINES = {"duckdb": on_duckdb, "sqlite": on_sqlite, "postgres": on_postgres}
ENGINES = {**SQL_ENGINES, "python": on_python, "pmml": on_pmml}
