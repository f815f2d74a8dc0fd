"""A Spark DataFrame as a large table. Its chunks are cached on the executors, and counted there.

A chunk is a row of binary cells, so that a pass moves whole arrays and only the ones that it needs.
Results are returned and never accumulated, so a task that Spark runs again is counted once.
"""

import gc
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial, reduce
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from gaintree.cells.frame import Cells, Frame
from gaintree.errors import GaintreeError
from gaintree.read.containers import renamed
from gaintree.read.containers.arrow import arrow_cells
from gaintree.read.containers.base import MemoryFrame, blank_frame
from gaintree.sources.large.table import LargeTable, Resources
from gaintree.support.arrays import Array, Flags
from gaintree.support.workers import Workers
from gaintree.table.chunked.reading import chunk_fields, read_chunk
from gaintree.table.chunked.store import Chunk, Field, Result, Store, Work
from gaintree.table.plan import Plan

CHUNK_BYTES = 2**25
BATCH_ROWS = 10_000
BATCH_BYTES = 2**20  # so that chunks cross one by one, and are not first copied together
NO_CAP = 2**31 - 1
CHUNKS_A_TASK = 64  # fewer would spend more on merging count tables than on counting
MOST_GROUPS = 64  # of fields, each in a Spark column; Spark is slow to plan for more
FAN_IN = 16  # results that one task merges
MOST_RESULTS = 4  # that the driver takes at once
RESULT = "result binary"

Batches = Iterator[Any]  # of Arrow


def collected(frame: Any, most_rows: int) -> Any:
    """The frame as an Arrow table, or None if it has more rows than this."""
    if not frame.offset(most_rows).isEmpty():
        return None

    # Spark 3.5 has no `toArrow`. Spark ships a local function whole, so gaintree need not be there.
    def pickled(batches: Batches) -> Batches:
        for batch in batches:
            yield pa.record_batch([pa.array([pickle.dumps(batch)])], ["result"])

    results = by_position(frame).mapInArrow(pickled, RESULT).collect()
    if not results:
        return pa.table([pa.nulls(0) for _ in frame.columns], frame.columns)
    batches = [pickle.loads(row.result) for row in results]
    return pa.Table.from_batches(batches).rename_columns(frame.columns)


def by_position(frame: Any) -> Any:
    """The frame with columns named c0, c1 and so on, which need no quoting and cannot clash."""
    return frame.toDF(*(f"c{at}" for at in range(len(frame.columns))))


class ArrowRows(MemoryFrame):
    """Some rows of a Spark frame, which has no row numbers."""

    def __init__(self, names: Sequence[str], rows: Any) -> None:
        super().__init__(names, len(rows), lambda at: arrow_cells(rows.column(at)))

    def place(self, row: int) -> str:
        return "a row"


class SparkTable(LargeTable):
    excess = "this Spark frame is too large to collect"
    cure = "collect the frame yourself with `.toPandas()`"

    def __init__(self, frame: Any, columns: Sequence[str] | None) -> None:
        self._frame = frame
        header = blank_frame(frame.columns)
        self._header = header if columns is None else renamed(header, columns)

    def header(self) -> Frame:
        return self._header

    def stored(self, plan: Plan, resources: Resources) -> Store:
        wanted = plan.names_read
        names = {f"c{at}": name for at, name in enumerate(self._header.names) if name in wanted}
        rows = by_position(self._frame).select(*names)
        chunks = partial(_read_chunks, plan, list(names.values()))
        # To cap a batch's bytes, Spark measures it after every row, which doubles the time to read.
        n_rows = min(BATCH_ROWS, CHUNK_BYTES // (8 * len(names)))
        with _arrow_batch_limits(rows, Records=n_rows, Bytes=NO_CAP):
            # In memory they would be read a little sooner, but can exhaust Spark's default heap.
            return SparkStore(rows, chunks, chunk_fields(plan), StorageLevel.DISK_ONLY)

    def locate(self, name: str, test: Callable[[Cells], Flags]) -> str:
        return "a row"


class SparkStore(Store):
    """A store on the executors: a cached frame, with a row for each chunk."""

    local = False

    def __init__(
        self,
        frame: Any,
        chunks: Callable[[Batches], Iterable[Chunk]],
        fields: Sequence[Field],
        level: StorageLevel,
    ) -> None:
        """Caches the chunks that a function makes of each of a frame's partitions."""
        self._groups = {field: f"g{at % MOST_GROUPS}" for at, field in enumerate(fields)}
        columns = ["error", *dict.fromkeys(self._groups.values())]
        schema = ", ".join(f"{column} binary" for column in columns)
        packed = partial(_packed, chunks, self._groups, columns)
        self._cached = _cached(frame.mapInArrow(packed, schema), level)
        try:
            placed = self._cached.selectExpr("error", "spark_partition_id() AS place")
            n_chunks, error, last = placed.selectExpr(
                "count(*)", "min(error)", "max(place)"
            ).first()
            if error is not None:
                raise pickle.loads(error)
        except BaseException:
            self.release()
            raise
        context = _context(frame)
        cores = context.defaultParallelism if context else (last or 0) + 1
        self._n_tasks = max(cores, n_chunks // CHUNKS_A_TASK)

    def fold(
        self, work: Work[Result], merge: Callable[[Result, Result], Result], fields: Sequence[Field]
    ) -> Result:
        def each(batches: Batches) -> Batches:
            yield pickled_row(result=_run(work, batches))

        def together(batches: Batches) -> Batches:
            results = (cell for batch in batches for cell in batch.column(0))
            if (first := next(results, None)) is not None:
                yield pickled_row(result=reduce(merge, map(_unpickled, results), _unpickled(first)))

        results, count = self._select(fields).mapInArrow(each, RESULT), self._n_tasks
        while count > MOST_RESULTS:
            count = -(-count // FAN_IN)
            results = results.repartition(count).mapInArrow(together, RESULT)
        with _arrow_batch_limits(results, Bytes=BATCH_BYTES):
            return reduce(merge, (pickle.loads(row.result) for row in results.collect()))

    def mapped(self, work: Work[Iterable[Chunk]], fields: Sequence[Field]) -> "SparkStore":
        rows = self._select(list(self._groups))
        level = StorageLevel.MEMORY_AND_DISK_DESER  # or each pass would decompress every field
        with _arrow_batch_limits(rows, Bytes=BATCH_BYTES):
            return SparkStore(rows, partial(_run, work), fields, level)

    def count_distinct(
        self, values: Callable[[Chunk], Array | list[str]], field: Field, most: int
    ) -> int:
        def texts(batches: Batches) -> Batches:
            for chunk in _unpacked(batches):
                yield pa.record_batch([pa.array(values(chunk)).cast(pa.string())], ["value"])

        return int(self._select([field]).mapInArrow(texts, "value string").distinct().count())

    def release(self) -> None:
        self._cached.unpersist(blocking=True)

    def _select(self, fields: Sequence[Field]) -> Any:
        columns = dict.fromkeys(self._groups[field] for field in fields)
        return self._cached.select(*columns).coalesce(self._n_tasks)


def _cached(frame: Any, level: StorageLevel) -> Any:
    """The frame, cached, since nothing else promises that every pass sees the same rows."""
    try:
        return frame.persist(level)
    except PySparkException as error:
        if "NOT_SUPPORTED" not in str(error):
            raise
        raise GaintreeError(
            "Learning from a large Spark frame needs to cache it, which this session forbids, as "
            "serverless compute does. Use a cluster that allows it, or write the frame as Parquet "
            "and learn from that folder, which is streamed."
        ) from error


def _context(frame: Any) -> Any:
    """The frame's SparkContext, or None on Spark Connect."""
    session = frame.sparkSession
    return session.sparkContext if isinstance(session, SparkSession) else None


@contextmanager
def _arrow_batch_limits(frame: Any, **caps: int) -> Iterator[None]:
    """Caps the `Records` or the `Bytes` of each Arrow batch, while the context lasts.

    The caps hold only for this thread's jobs, and give way to those of the user's session.
    """
    if not (context := _context(frame)):
        yield
        return
    settings = {f"spark.sql.execution.arrow.max{unit}PerBatch": str(n) for unit, n in caps.items()}
    before = {key: context.getLocalProperty(key) for key in settings}
    try:
        for key, value in settings.items():
            context.setLocalProperty(key, value)
        yield
    finally:
        for key, value in before.items():
            context.setLocalProperty(key, value)


def _read_chunks(plan: Plan, names: list[str], batches: Batches) -> Iterator[Chunk]:
    """Reads a partition as chunks. Spark's batches are short, so several go to a chunk."""
    held, size = [], 0
    for batch in chain(batches, [None]):
        if batch:
            held.append(batch)
            size += max(batch.nbytes, 8 * len(batch) * len(names))
        if size >= (1 if batch is None else CHUNK_BYTES):
            yield read_chunk(plan, ArrowRows(names, pa.Table.from_batches(held)))
            held, size = [], 0


def _run(work: Work[Result], batches: Batches) -> Result:
    _freeze_loaded_objects()
    return work(_unpacked(batches), Workers(1))  # Spark gives a task one core


@cache
def _freeze_loaded_objects() -> None:
    """Hides the loaded modules from the garbage collector, which Spark runs after every task."""
    gc.freeze()


def _packed(
    chunks: Callable[[Batches], Iterable[Chunk]],
    groups: dict[Field, str],
    columns: list[str],
    batches: Batches,
) -> Batches:
    """A row for each chunk that is made of a partition, with its fields pickled in their groups.

    A user's error is passed on as a row, since Spark would retry it and then bury it.
    """
    try:
        for chunk in chunks(batches):
            cells: dict[str, Any] = {column: {} for column in columns}
            for field, column in groups.items():
                cells[column][field] = chunk[field]
            yield pickled_row(**cells | {"error": None})
    except GaintreeError as error:
        yield pickled_row(**dict.fromkeys(columns) | {"error": error})


def _unpacked(batches: Batches) -> Iterator[Chunk]:
    for batch in batches:
        for cells in zip(*batch.columns, strict=True):
            yield {field: value for cell in cells for field, value in _unpickled(cell).items()}


def pickled_row(**cells: Any) -> Any:
    """An Arrow batch of one row, with each value pickled in a binary column of its name."""
    return pa.RecordBatch.from_arrays(list(map(_pickled_cell, cells.values())), list(cells))


def _pickled_cell(value: Any) -> Any:
    """An Arrow array of one pickled value. `pa.array` would copy it, and import pandas."""
    if value is None:
        return pa.nulls(1, pa.binary())
    data = pickle.dumps(value, 5)
    buffers = map(pa.py_buffer, (np.array([0, len(data)], np.int32), data))
    return pa.Array.from_buffers(pa.binary(), 1, [None, *buffers])


def _unpickled(cell: Any) -> Any:
    return pickle.loads(cell.as_buffer())
