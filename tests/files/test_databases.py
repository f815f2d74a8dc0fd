"""SQLite and DuckDB files with `query`, and cursors."""

import _thread
import csv
import datetime as dt
import gzip
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pytest
from export_engines import _postgres
from file_tables import CLEAN, EXPECTED, HEADER, ROWS, contents, written
from studio_client import Page

import gaintree
from gaintree import GaintreeError
from gaintree.cells.conversion import as_floats
from gaintree.cli import run
from gaintree.options import FileOptions
from gaintree.read.containers import cursors
from gaintree.read.files import open_file, source, sqlite
from gaintree.sources import opening
from gaintree.sources.large.streamed import StreamedTable
from gaintree.studio.saving import Saver
from gaintree.studio.session import Session
from gaintree.studio.setup import TableSetup

CONNECT = {"sqlite": sqlite3.connect, "duckdb": duckdb.connect}
SMALL = {"algorithm": "cart", "max_leaves": 8}
NAMES = ["city", "age", "price", "day", "returned"]
ORDERS = "orders (city TEXT, age INTEGER, price DOUBLE, day DATE, returned TEXT)"


def orders(n_rows=300, seed=0):
    """Rows in which every column matters and has blanks."""
    rng, rows = np.random.default_rng(seed), []
    for city, age, price, day, blank in rng.integers(40, size=(n_rows, 5)).tolist():
        row = [["Oslo", "Rome", "L'Aquila"][city % 3], age, 1 + price / 8]
        row.append(str(dt.date(2024, 1, 1) + dt.timedelta(day)))
        label = "yes" if (city % 3 == 2) + (age > 20) + (price > 15) + (day > 25) > 1 else "no"
        rows.append((*(None if at == blank else cell for at, cell in enumerate(row)), label))
    return rows


def database(path, table, rows, *statements, engine="sqlite"):
    with closing(CONNECT[engine](path)) as connection:
        connection.execute(f"CREATE TABLE {table}")
        values = ", ".join([f"({', '.join('?' * len(rows[0]))})"] * len(rows))
        cells = [cell for row in rows for cell in row]
        connection.execute(f"INSERT INTO {table.partition(' (')[0]} VALUES {values}", cells)
        for statement in statements:
            connection.execute(statement)
        connection.commit()
    return path


def as_csv(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([NAMES, *rows])
    return path


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(params=CONNECT)
def engine(request):
    return request.param


@pytest.fixture
def shop(tmp_path, engine):
    """A file of two tables and a view, under a name that hides its format."""
    more = "CREATE TABLE staff (id INT)", 'CREATE VIEW "all orders" AS SELECT * FROM orders'
    return database(tmp_path / "shop.data", ORDERS, orders(), *more, engine=engine)


@pytest.fixture
def plain(tmp_path):
    return as_csv(tmp_path / "orders.csv", orders())


@pytest.fixture
def model(plain):
    return gaintree.learn(plain, **SMALL)


@pytest.fixture
def streaming(monkeypatch):
    """Makes every table too large for memory, and its batches small."""
    monkeypatch.setattr(opening, "_streamed", lambda file, _: StreamedTable(file, "it is large"))
    monkeypatch.setattr(source, "BLOCK_SIZE", 1000)
    monkeypatch.setattr(cursors, "BLOCK_CELLS", 1)


@pytest.mark.parametrize(
    "query",
    ["orders", "ORDERS", "all orders", "-- all\nwith o as (select * from orders) select * from o;"],
)
def test_a_table_a_view_or_sql_gives_the_tree_of_a_csv(shop, model, query):
    assert str(gaintree.learn(shop, query=query, **SMALL)) == str(model)


@pytest.mark.parametrize(
    "name", ["b=c#d %20'é[1]", pytest.param("a?b=c#d %20'é*[1]", marks=pytest.mark.posix)]
)
def test_a_file_of_one_table_needs_no_query_whatever_its_name(tmp_path, engine, model, name):
    folder = tmp_path / name
    folder.mkdir()
    path = database(tmp_path / "x.db", ORDERS, orders(), engine=engine).rename(
        folder / "memory.csv"
    )
    assert str(gaintree.learn(path, **SMALL)) == str(model)


def test_every_method_takes_a_query_or_a_cursor(shop, engine, plain, model):
    jobs = [
        lambda data, **more: gaintree.learn(data, **more),
        lambda data, **more: gaintree.gains(data, **more),
        lambda data, **more: gaintree.evaluate(data, folds=2, **SMALL, **more),
        lambda data, **more: gaintree.evaluate(data, model=model, **more),
        lambda data, **more: gaintree.sizes(data, folds=2, algorithm="cart", **more),
        lambda data, **more: gaintree.edit(data, model=model, **more),
        lambda data, **more: list(map(str, model.explain_rows(data, **more))),
        lambda data, **more: model.predict_proba(data, **more).tolist(),
        model.segments,
        model.refit,
        model.to_html,
    ]
    for job in jobs:
        expected = str(job(plain))
        assert str(job(shop, query="orders")) == expected
        with closing(CONNECT[engine](shop)) as connection:
            assert str(job(connection.execute("SELECT * FROM orders"))) == expected


def test_every_command_takes_a_query(tmp_path, shop, plain, model, capsys):
    model.save(saved := tmp_path / "model.json")
    for command in [
        ["fit"],
        ["gains"],
        ["evaluate", "--folds", "2"],
        ["sizes", "--folds", "2"],
        ["predict", saved],
        ["segments", saved],
        ["refit", saved],
        ["edit", saved],
        ["export", saved, "-f", "html", "--data"],
    ]:
        printed = []
        for data in ([plain], [shop, "--query", "orders"]):
            assert run(list(map(str, [*command, *data]))) == 0
            printed.append(capsys.readouterr().out)
        assert printed[0] == printed[1]


def test_predict_keeps_the_stored_types_and_answers_no_rows(tmp_path, shop, model, capsys):
    model.save(saved := tmp_path / "model.json")
    command = ["predict", str(saved), str(shop), "--query"]
    out = str(tmp_path / "out.parquet")
    assert run([*command, "SELECT '12' AS code, 2e0 AS x, * FROM orders", "-o", out]) == 0
    assert duckdb.read_parquet(out).types[:3] == ["VARCHAR", "DOUBLE", "VARCHAR"]
    assert run([*command, "SELECT * FROM orders WHERE age > 99"]) == 0
    assert capsys.readouterr().out == ",".join([*NAMES, "prediction\n"])
    assert run([*command, "orders", "-o", str(tmp_path / "other.db")]) == 2


@pytest.mark.parametrize(
    ("query", "words"),
    [
        (None, "Name a table of .* in --query"),
        ("order", "There is no table 'order' .* Did you mean 'orders'"),
        ("SELECT weight FROM orders", "The query failed .*column.*weight"),
        ("SELEC * FROM orders", "The query failed .*syntax error"),
    ],
)
def test_an_error_lists_the_tables_and_offers_them(shop, query, words):
    with pytest.raises(GaintreeError, match=f"{words}.* 'all orders', 'orders', 'staff'") as raised:
        gaintree.learn(shop, query=query)
    assert [cure.options["query"] for cure in raised.value.cures] == [
        "all orders",
        "orders",
        "staff",
    ]


def test_the_studio_offers_the_tables(tmp_path, shop):
    page = Page(Session(Saver(tmp_path), TableSetup(shop, {})))
    assert page.state["setup"]["problem"]["cures"][1] == "Read the table orders"
    page.ask("apply_cure", cure=1)
    page.ask("start")
    assert page.model.schema.target.name == "returned"


def test_the_studio_takes_a_test_table_of_another_format(tmp_path, shop):
    other = as_csv(tmp_path / "other.csv", orders(seed=1))
    page = Page(Session(Saver(tmp_path), TableSetup(other, {"query": "orders", "test": shop})))
    page.ask("start")
    assert page.model.schema.target.name == "returned"


def test_other_mistakes_are_named(tmp_path, shop, plain):
    packed = written(tmp_path, gzip.compress(shop.read_bytes()), "shop.gz")
    cut = written(tmp_path, shop.read_bytes()[:5000], "cut.db")
    for data, options, words in [
        (shop, {"query": "SELECT age, age FROM orders"}, "Two columns .* are named 'age'"),
        (shop, {"query": " "}, "takes SQL or a table's name"),
        (shop, {"sheet": "orders"}, "--sheet .* does not apply .* database"),
        (plain, {"query": "orders"}, "--query .* does not apply"),
        (tmp_path / "missing.db", {"query": "orders"}, "There is no file"),
        (packed, {}, "packed with gzip"),
        (cut, {"query": "orders"}, "Cannot read"),
    ]:
        with pytest.raises(GaintreeError, match=words):
            gaintree.learn(data, **options)
    assert not (tmp_path / "missing.db").exists()
    assert contents(open_file(written(tmp_path, "id,name,DUCK\n1,a,b\n"), FileOptions()))[
        "DUCK"
    ] == ["b"]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM orders RETURNING *",
        "WITH one AS (SELECT 1) INSERT INTO staff SELECT * FROM one",
        "DROP TABLE orders",
        "DROP TABLE IF EXISTS nothing",
        "CREATE TEMP TABLE copied AS SELECT * FROM orders",
        "SELECT * FROM orders; DROP TABLE orders",
        "ATTACH '{}' AS other",
        "VACUUM INTO '{}'",
        "VACUUM INTO (SELECT '{}')",
        "COPY orders TO '{}'",
        "COPY (PIVOT orders ON city) TO '{}'",
        "PRAGMA journal_mode = wal",
        "-- nothing",
    ],
)
def test_nothing_is_written(tmp_path, shop, query):
    before = files_in(tmp_path)
    with pytest.raises(GaintreeError, match=r"takes one SELECT|The query failed|no other file"):
        gaintree.learn(shop, query=query.format(tmp_path / "new"))
    assert files_in(tmp_path) == before


def test_a_duckdb_file_has_schemas_and_reads_no_other_file(tmp_path, plain, model):
    more = (
        "CREATE SCHEMA old",
        "CREATE TABLE old.orders AS FROM orders LIMIT 5",
        f"CREATE VIEW outside AS FROM '{plain}'",
    )
    path = database(tmp_path / "shop.duckdb", ORDERS, orders(), *more, engine="duckdb")
    assert len(model.predict(path, query="old.orders")) == 5
    with pytest.raises(GaintreeError, match="may use no other file"):
        model.predict(path, query="outside")


def test_a_locked_file_is_named_and_the_callers_lock_is_kept(shop, engine, monkeypatch):
    monkeypatch.setattr(sqlite, "SECONDS_TO_WAIT", 0)
    with closing(CONNECT[engine](shop)) as writer:
        writer.execute("BEGIN EXCLUSIVE" if engine == "sqlite" else "BEGIN")
        for _ in range(2):
            with pytest.raises(GaintreeError, match="is locked by"):
                gaintree.learn(shop, query="orders")
        program = (
            "import sys; from gaintree import learn; from gaintree.read.files import sqlite; "
            "sqlite.SECONDS_TO_WAIT = 0; learn(sys.argv[1], query='orders')"
        )
        other = subprocess.run([sys.executable, "-c", program, shop], capture_output=True)
        assert b"is locked by" in other.stderr


def test_wal_mode_leaves_no_files_and_misses_no_rows(tmp_path, model):
    path = database(tmp_path / "shop.db", ORDERS, orders(), "COMMIT", "PRAGMA journal_mode = wal")
    before = files_in(tmp_path)
    assert len(model.predict(path)) == 300
    assert files_in(tmp_path) == before
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.execute("INSERT INTO orders SELECT * FROM orders")
        assert len(model.predict(path)) == 600


def test_a_write_while_an_idle_file_is_read_is_an_error(tmp_path, model, monkeypatch):
    path = database(tmp_path / "shop.db", ORDERS, orders(), "COMMIT", "PRAGMA journal_mode = wal")

    def names_after_a_write(names, _):
        with closing(sqlite3.connect(path, isolation_level=None)) as writer:
            writer.execute("CREATE TABLE more AS SELECT * FROM orders")
        return names

    monkeypatch.setattr(sqlite, "checked_names", names_after_a_write)
    with pytest.raises(GaintreeError, match="changed while it was being read"):
        model.predict(path)


def test_ctrl_c_stops_a_query(shop):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n"
    threading.Timer(0.5, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        gaintree.learn(shop, query=endless)


def test_a_large_result_is_streamed_from_one_run(request, shop, engine, plain):
    shuffled = "SELECT * FROM orders ORDER BY random()"
    expected = gaintree.learn(plain, algorithm="compact")
    request.getfixturevalue("streaming")
    assert str(gaintree.learn(shop, query=shuffled, algorithm="compact")) == str(expected)
    assert expected.predict(shop, query="orders").tolist() == expected.predict(plain).tolist()
    with closing(CONNECT[engine](shop)) as connection:
        assert str(gaintree.learn(connection.execute(shuffled), algorithm="compact")) == str(
            expected
        )
        answers = expected.predict(connection.execute("SELECT * FROM orders"))
    assert answers.tolist() == expected.predict(plain).tolist()


def test_query_is_for_each_table_that_is_a_database(tmp_path, shop, engine, plain):
    rows = orders(seed=1)
    second = as_csv(tmp_path / "second.csv", rows)
    other = database(tmp_path / "other.db", ORDERS, rows, "CREATE TABLE x (y INT)", engine=engine)
    frame = pd.read_csv(second)
    jobs = [
        lambda data, more, **options: gaintree.learn(
            data, algorithm="cart", validation=more, **options
        ),
        lambda data, more, **options: gaintree.evaluate(
            data, folds=2, algorithm="cart", validation=more, **options
        ),
        lambda data, more, **options: gaintree.edit(data, test=more, **options),
    ]
    for job in jobs:
        expected = str(job(plain, second))
        for pair in [(shop, other), (shop, second), (shop, frame), (plain, other)]:
            assert str(job(*pair, query="orders")) == expected
        with closing(CONNECT[engine](other)) as connection:
            cursor = connection.execute("SELECT * FROM orders")
            assert str(job(shop, cursor, query="orders")) == expected
        with pytest.raises(GaintreeError, match="the same rows twice"):
            job(shop, str(shop), query="orders")
        with pytest.raises(GaintreeError, match="does not apply"):
            job(plain, second, query="orders")


def test_imported_text_is_typed_as_its_csv_is(tmp_path):
    path = database(tmp_path / "t.db", f"t ({' TEXT, '.join(HEADER)} TEXT)", ROWS)
    assert contents(open_file(path, FileOptions())) == EXPECTED
    assert gaintree.learn(path).to_dict() == gaintree.learn(written(tmp_path, CLEAN)).to_dict()


def test_loose_cells(tmp_path):
    columns = {
        "mixed": ([1, 2.125, "", "3"], [1, 2.125, None, 3]),
        "stored": ([1.234, 1e-300, 1e22, -0.1 - 0.2], [1.234, 1e-300, 1e22, -0.1 - 0.2]),
        "comma": (["1,5", "1.234", None, "NA"], [1.5, 1234, None, None]),
        "long": ([2**62 + 1, -5, None, 0], [2**62 + 1, -5, None, 0]),
        "text": (['a\t"b"\r\nc', "'=1", "#x\0", "1\ra"], ['a\t"b"\r\nc', "'=1", "#x\0", "1\ra"]),
        "words": ([b"caf\xc3\xa9", b"tea", None, "tea"], ["café", "tea", None, "tea"]),
        "binary": ([b"\xff\x00", b"\x00\xfa", None, None], ["FF00", "00FA", None, None]),
    }
    rows = list(zip(*(cells for cells, _ in columns.values()), strict=True))
    frame = open_file(database(tmp_path / "t.db", f"t ({', '.join(columns)})", rows), FileOptions())
    assert contents(frame) == {name: read for name, (_, read) in columns.items()}
    assert frame.hints.ignore == ["binary"]
    assert "'binary' holds binary data" in frame.notices[-1]


def test_text_in_another_encoding(tmp_path):
    path = database(tmp_path / "t.db", "t (x)", [(b"caf\xe9",)], "UPDATE t SET x = CAST(x AS TEXT)")
    with pytest.raises(GaintreeError, match="is not UTF-8") as raised:
        open_file(path, FileOptions())
    assert contents(open_file(path, FileOptions(**raised.value.cures[0].options))) == {
        "x": ["café"]
    }


@pytest.mark.parametrize(
    "table", [ORDERS, f"orders ({' TEXT, '.join(NAMES)} TEXT)", f"orders ({', '.join(NAMES)})"]
)
@pytest.mark.parametrize("blank", [None, "", "NA"])
def test_exported_sql_gives_the_models_answers_on_the_same_file(tmp_path, table, blank):
    rows = [[blank if cell is None else cell for cell in row] for row in orders()]
    path = database(tmp_path / "shop.db", table, rows)
    model = gaintree.learn(path, algorithm="cart")
    assert str(model) == str(gaintree.learn(as_csv(tmp_path / "t.csv", rows), algorithm="cart"))
    with closing(sqlite3.connect(path)) as connection:
        found = connection.execute(f"SELECT {model.to_sql('sqlite', output='node')} FROM orders")
        assert [node for (node,) in found] == model.apply(path).tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ("$5", "$9"),
        ("950", "1,200.5"),
        ("1,5", "2,5"),
        ("25/12/2024", "26/12/2024"),
        ("5m", "6h 35m"),
    ],
)
def test_exported_sql_stops_at_text_that_only_gaintree_reads(tmp_path, cells):
    rows = [*zip(cells, "ab", strict=True), ("NA", "a")]
    path = database(tmp_path / "t.db", "t (x, y)", rows)
    sql = gaintree.learn(path, algorithm="cart").to_sql("sqlite")
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute(f"SELECT {sql} FROM t WHERE x = 'NA'").fetchall() == [("a",)]
        with pytest.raises(sqlite3.OperationalError, match=r"Write .* like \d"):
            connection.execute(f"SELECT {sql} FROM t").fetchall()


def test_virtual_tables_can_be_queried(tmp_path, model):
    more = "CREATE VIRTUAL TABLE notes USING fts5(body)", "INSERT INTO notes VALUES ('Rome')"
    path = database(tmp_path / "shop.db", ORDERS, orders(), *more)
    query = "SELECT orders.* FROM orders, notes('rome'), json_each('[1, 2]')"
    assert len(model.predict(path, query=query)) == 600


def test_a_write_that_was_cut_short_is_not_rolled_back(tmp_path, model):
    path = database(tmp_path / "shop.db", ORDERS, orders())
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("PRAGMA synchronous = off")
        writer.execute("DELETE FROM orders")
        written(tmp_path, (tmp_path / "shop.db-journal").read_bytes(), "copy.db-journal")
    with pytest.raises(GaintreeError, match="Query it once in SQLite itself"):
        model.predict(written(tmp_path, path.read_bytes(), "copy.db"))


def as_dict(cursor, row):
    return {column[0]: cell for column, cell in zip(cursor.description, row, strict=True)}


@pytest.mark.parametrize("factory", [sqlite3.Row, as_dict])
def test_rows_with_names(tmp_path, model, factory):
    with closing(sqlite3.connect(database(tmp_path / "shop.db", ORDERS, orders()))) as connection:
        connection.row_factory = factory
        assert str(gaintree.learn(connection.execute("SELECT * FROM orders"), **SMALL)) == str(
            model
        )


def test_a_codebook_may_be_a_cursor(engine, model):
    with closing(CONNECT[engine](":memory:")) as connection:
        cursor = connection.execute("SELECT 'age' AS \"column\", 'Age in years' AS label")
        assert "Age in years" in str(model.with_labels(cursor))


def test_a_cursor_that_has_no_rows_to_give(shop, engine, model):
    with closing(CONNECT[engine](shop)) as connection:
        for unused in (connection, connection.cursor()):
            with pytest.raises(GaintreeError, match="Give a cursor on which a query has run"):
                gaintree.learn(unused)
        cursor = connection.execute("SELECT * FROM orders")
        with pytest.raises(GaintreeError, match="`query` is for files"):
            model.predict(cursor, query="orders")
        assert len(model.predict(cursor)) == 300
        with pytest.raises(GaintreeError, match="can be read only once"):
            model.predict(cursor)
    with pytest.raises(GaintreeError, match="The cursor gave no rows"):
        model.predict(cursor)


class Cursor:
    """The least that a driver offers. Like one on a server, it is described once it fetches."""

    description = None

    def __init__(self, names, rows):
        self.names, self.rows = names, rows

    def fetchmany(self, size):
        self.description = [(name, *[None] * 6) for name in self.names]
        taken, self.rows = self.rows[:size], self.rows[size:]
        return taken


def test_any_cursor_gives_the_tree_of_its_rows(request):
    names = ["code", "amount", "wait", "late", "key", "y"]
    rows = [
        (
            f"0{at % 3}",
            Decimal(at % 7) if at < 150 else Decimal(at % 7) / 4,
            None if at < 150 else dt.timedelta(hours=at % 5),
            None if at > 100 else at % 2 == 0,
            b"ab"[: at % 2],
            at % 7 > 3 or (at >= 150 and at % 5 > 2),
        )
        for at in range(400)
    ]
    expected = gaintree.learn(rows, columns=names, algorithm="compact")
    viewed = [(*row[:4], memoryview(row[4]), row[5]) for row in rows]
    assert (
        gaintree.learn(Cursor(names, viewed), algorithm="compact").to_dict() == expected.to_dict()
    )
    request.getfixturevalue("streaming")
    streamed = gaintree.learn(Cursor(names, viewed), algorithm="compact")
    assert (str(streamed), streamed.classes) == (str(expected), [False, True])


@pytest.mark.engine
def test_a_cursor_of_postgres():
    connection = _postgres()
    from psycopg.rows import dict_row, namedtuple_row, scalar_row, tuple_row

    query = (
        "SELECT i / 4.0 AS amount, ARRAY[i] AS unused, i > 20 AS y FROM generate_series(1, 50) i"
    )
    with connection.transaction(force_rollback=True):
        for name, factory in [("", tuple_row), ("kept", dict_row), ("", namedtuple_row)]:
            with connection.cursor(name, row_factory=factory) as cursor:
                model = gaintree.learn(cursor.execute(query), ignore=["unused"])
            assert model.predict([{"amount": 4}, {"amount": 6}]).tolist() == [False, True]
        assert len(model.predict(connection.execute(f"{query} LIMIT 0"))) == 0
        for data, words in [
            (connection, "A connection is not a table"),
            (connection.cursor(), "Give a cursor on which a query has run"),
            (connection.cursor(row_factory=scalar_row).execute(query), "tuples or dicts"),
        ]:
            with pytest.raises(GaintreeError, match=words):
                gaintree.learn(data)


def test_sqlite_s_numbers_and_texts_are_read_exactly(tmp_path):
    rng = np.random.default_rng(0)
    numbers = [*rng.lognormal(0, 40, 300).tolist(), 1e-5, 1e16, -1.5e300, 7, np.inf, -np.inf, None]
    texts = ['a "b"', "c\td", "e\nf", "Infinity, g", None, 2.5e-5]
    rows = list(zip(numbers, texts * 60, strict=False))
    with closing(sqlite3.connect(path := tmp_path / "t.sqlite")) as connection, connection:
        connection.execute("CREATE TABLE t (x, y)")
        connection.executemany("INSERT INTO t VALUES (?, ?)", rows)
    frame = open_file(path, FileOptions())
    np.testing.assert_array_equal(as_floats(frame.read("x")), np.array(numbers, float))
    assert {'a "b"', "c\td", "e\nf", "Infinity, g"} < set(frame.read("y").values)
