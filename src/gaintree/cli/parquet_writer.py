"""Writes rows and their answers as Parquet. The input's columns keep their own types."""

import shutil
import tempfile
from collections.abc import Iterable, Sequence
from itertools import compress, pairwise
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np

from gaintree.cells.frame import Categories, Dates
from gaintree.cli.parquet_types import can_restore_levels, footer_option, write_with_levels
from gaintree.errors import GaintreeError
from gaintree.read import engine
from gaintree.read.files import FileBatch, TableFile
from gaintree.read.files.parquet import ParquetRows, ParquetTable
from gaintree.render.explanations.explain_frame import ExplanationParts
from gaintree.render.text.csv_writer import AnsweredBatch
from gaintree.support.arrays import Array

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def write_parquet(
    table: TableFile,
    batches: Iterable[AnsweredBatch],
    names: Sequence[str],
    file: IO[bytes],
    threads: int | None,
) -> None:
    """Writes each batch to a temporary Parquet file, and then joins those into `file`."""
    with (
        tempfile.TemporaryDirectory(prefix="gaintree-") as folder,
        engine.connect(threads) as connection,
        engine.running(connection),
    ):
        paths: list[Path] = []
        is_typed, footer = isinstance(table, ParquetTable), ""
        has_levels = isinstance(table, ParquetTable) and can_restore_levels(table)
        for batch, answers, explanations in batches:
            columns = [] if is_typed else [_input_column(batch, name) for name in batch.names]
            columns += [
                _answer_column(each) for array in answers for each in np.atleast_2d(array.T)
            ]
            columns += [_answer_column(_explanation_texts(explanations))] if explanations else []
            arrays = {
                f"c{at}_{part}": np.ascontiguousarray(array)
                for at, (_, *own) in enumerate(columns)
                for part, array in enumerate(own)
            }
            connection.register("arrays", arrays)
            cells = [sql.format(f"c{at}_0", f"c{at}_1") for at, (sql, *_) in enumerate(columns)]
            rows = f"(SELECT {', '.join(cells)} FROM arrays)"
            if isinstance(batch, ParquetRows):
                rows = f"(FROM ({batch.stored_selection()}) POSITIONAL JOIN {rows})"
            paths.append(Path(folder, str(len(paths))))
            named = f"FROM {rows} AS answered({', '.join(map(engine.quoted, names))})"
            if isinstance(table, ParquetTable) and len(paths) == 1:
                described = connection.sql(named)
                footer = footer_option(table, described.columns, list(map(str, described.types)))
            connection.execute(_copy(named, paths[-1], footer))
        listed = ", ".join(map(engine.path_literal, paths))
        whole = f"FROM read_parquet([{listed}], hive_partitioning = false)"
        days = [] if is_typed else _date_only_columns(connection, whole)
        if days:
            casts = ", ".join(f"{name}::DATE AS {name}" for name in days)
            whole = f"SELECT * REPLACE ({casts}) {whole}"
        if days or len(paths) > 1:
            paths = [Path(folder, "all")]
            connection.execute(_copy(whole, paths[0], footer))
        if isinstance(table, ParquetTable) and has_levels:
            write_with_levels(table, paths[0], file)
            return
        with paths[0].open("rb") as written:
            shutil.copyfileobj(written, file)


def _copy(query: str, path: Path, more_options: str) -> str:
    return f"COPY ({query}) TO {engine.literal(str(path))} (FORMAT parquet{more_options})"


def _date_only_columns(connection: "DuckDBPyConnection", rows: str) -> list[str]:
    """The quoted names of the columns of dates that have no zone, and no time of day in any row."""
    columns = connection.execute(f"DESCRIBE {rows}").fetchall()
    names = [engine.quoted(name) for name, kind, *_ in columns if kind == "TIMESTAMP"]
    tests = [f"bool_and({name} = {name}::DATE)" for name in names]
    (are_days,) = connection.execute(f"SELECT {', '.join([*tests, 'count(*)'])} {rows}").fetchall()
    return list(compress(names, are_days))


def _input_column(batch: FileBatch, name: str) -> tuple[str, *tuple[Array, ...]]:
    """A text file's column, for DuckDB: numbers and dates are converted, and the rest stays text.

    Returns:
        An SQL expression, and then the arrays for which its `{0}` and `{1}` stand.
    """
    notices, stored = batch.notices[:], batch.stored_type(batch.index(name))
    try:
        cells = None if stored else batch.read(name)
    except GaintreeError:
        cells = None
    batch.notices[:] = notices  # they are about learning from it
    if cells is None or isinstance(cells, Categories):
        texts = [text for grid in batch.grids() for text in grid.column(batch.index(name)).texts()]
        return f"nullif({{0}}::VARCHAR, '')::{stored or 'VARCHAR'}", np.array(texts, object)
    if isinstance(cells, Dates):
        make = "make_timestamptz" if cells.notation.zoned else "make_timestamp"
        return make + "(round({0} * 1e6)::BIGINT)", cells.instants
    if cells.blank is None:
        return "{0}", cells.values
    return "CASE WHEN NOT {1} THEN {0} END", cells.values, cells.blank


def _answer_column(values: Array) -> tuple[str, *tuple[Array, ...]]:
    """An SQL expression for a column of answers, and the array for which its `{0}` stands."""
    if values.dtype != object:
        return "{0}", values
    return "{0}::VARCHAR", np.array(list(map(str, values)), object)


def _explanation_texts(explanations: ExplanationParts) -> Array:
    phrases = np.array(explanations.texts, object)[explanations.codes].tolist()
    return np.array(
        ["".join(phrases[a:b]) for a, b in pairwise(explanations.starts.tolist())], object
    )
