"""Reads the result of a query on a DuckDB file."""

import duckdb

from gaintree.errors import GaintreeError
from gaintree.read import engine
from gaintree.read.files.base import checked_names
from gaintree.read.files.databases import Catalog
from gaintree.read.files.parquet import ParquetTable
from gaintree.read.files.relation import saved_relation
from gaintree.read.files.storage import InputFile
from gaintree.support.progress import stopped_by

RESERVED_NAMES = ("", "main", "memory", "system", "temp")
QUERIES = (["SELECT"], ["MULTI"])  # the statements that DuckDB makes of a SELECT, or of a PIVOT
OPEN_IT_YOURSELF = "In Python, give gaintree a relation of your own connection, from `sql(...)`."


def duckdb_table(file: InputFile) -> ParquetTable:
    """Runs the query that the file's options ask for."""
    with engine.connect(file.threads) as connection, stopped_by(connection.interrupt):
        catalog = _attached(file, connection)
        statement = catalog.statement()
        try:
            with engine.running(connection):
                kinds = [each.type.name for each in connection.extract_statements(statement)]
                relation = connection.sql(statement) if kinds in QUERIES else None
            if relation is None:
                raise catalog.not_a_query()
            file.columns = checked_names(relation.columns, file)
            file.path = file.scratch / "rows.parquet"
            return saved_relation(relation, connection, file)
        except duckdb.PermissionException as error:
            raise GaintreeError(
                f"A query on {file.label} may use no other file. {OPEN_IT_YOURSELF}"
            ) from error
        except duckdb.Error as error:
            raise catalog.failed(error) from error


def duckdb_catalog(file: InputFile) -> Catalog:
    with engine.connect(file.threads) as connection:
        return _attached(file, connection)


def _attached(file: InputFile, connection: duckdb.DuckDBPyConnection) -> Catalog:
    """Opens the file to read, and then bars the connection from all others but temporary ones."""
    name = file.path.name.partition(".")[0]  # as DuckDB names it, since a view may say so
    alias = engine.quoted(f"{name}_db" if name.lower() in RESERVED_NAMES else name)
    try:
        connection.execute(
            f"ATTACH {engine.literal(str(file.path))} AS {alias} (TYPE duckdb, READ_ONLY); "
            f"USE {alias}; SET temp_directory = {engine.literal(str(file.scratch / 'spill'))}; "
            f"SET allowed_directories = [{engine.literal(str(file.scratch))}]; "
            "SET enable_external_access = false"
        )
        listed = connection.execute(
            "SELECT table_schema, table_name, table_type FROM information_schema.tables "
            "WHERE table_catalog = current_database()"
        ).fetchall()
    except duckdb.Error as error:
        words = str(error).partition("\n")[0]
        if any(each in words for each in ("set lock", "already attached", "another process")):
            raise GaintreeError(
                f"{file.label} is locked by a connection that can write to it. Close that first. "
                f"{OPEN_IT_YOURSELF}"
            ) from error
        raise GaintreeError(f"Cannot read {file.label} as a DuckDB database. {words}") from error
    names, views = {}, []
    for schema, table, kind in listed:
        shown = table if schema == "main" else f"{schema}.{table}"
        names[shown] = f"{alias}.{engine.quoted(schema)}.{engine.quoted(table)}"
        if kind == "VIEW":
            views.append(shown)
    return Catalog(file, names, views)
