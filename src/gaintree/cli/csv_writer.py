"""Writes rows and their answers as CSV, with no cell that a spreadsheet would run."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import IO, TypeAlias

import numpy as np

from gaintree.cells.conversion import as_floats
from gaintree.cells.frame import Categories
from gaintree.cli.console import deliver
from gaintree.cli.csv_kernel import join_rows, spell_numbers
from gaintree.predict.explain_frame import Pieces
from gaintree.read.files import FileBatch
from gaintree.read.files.formulas import needs_guard
from gaintree.read.files.grid import Spans
from gaintree.read.files.parquet import ParquetRows
from gaintree.support.arrays import Array, Ints
from gaintree.support.workers import usable_cores

AnsweredBatch: TypeAlias = tuple[FileBatch, list[Array], Pieces | None]

CELLS_AT_ONCE, LEAST_ROWS = 2**17, 200  # so that the lines stay in the processor's cache
MOST_WAITING = 16
NO_PHRASES = Spans.of([]), np.zeros(0, np.int64), np.zeros(0, np.int32)


def header_line(names: Sequence[str], separator: str) -> str:
    columns = _columns(Spans.of(names).at(np.newaxis))
    return join_rows(columns, ord(separator), needs_guard, *NO_PHRASES).tobytes().decode()


def write_csv(
    batches: Iterable[AnsweredBatch],
    names: Sequence[str],
    separator: str,
    file: IO[str],
    threads: int | None,
) -> None:
    """Other threads join the lines, and one writes them in order, while this one reads on."""

    def write(lines: Future[Array]) -> None:
        if file.isatty() or not hasattr(file, "buffer"):
            deliver(lines.result().tobytes().decode(), file)
        else:
            file.buffer.write(lines.result())

    n_joiners = min(threads or usable_cores(), MOST_WAITING)
    with ThreadPoolExecutor(n_joiners) as joiners, ThreadPoolExecutor(1) as writer:
        waiting: deque[Future[None]] = deque()
        for number, batch in enumerate(batches):
            if not number:  # only now, so that a missing column prints nothing
                deliver(header_line(names, separator), file)
                file.flush()
            for job in _jobs(*batch, separator):
                waiting.append(writer.submit(write, joiners.submit(job)))
                if len(waiting) > (0 if threads == 1 else MOST_WAITING):
                    waiting.popleft().result()
        for each in waiting:
            each.result()


def _jobs(
    batch: FileBatch, answers: Sequence[Array], reasons: Pieces | None, separator: str
) -> Iterator[Callable[[], Array]]:
    """Each may run on any thread, and gives some lines in UTF-8: the cells, then the answers."""
    if not batch.n_rows:
        return
    added = [own for each in answers for own in _columns(_spelled(each.reshape(batch.n_rows, -1)))]
    phrases, firsts, codes = _phrases(reasons) if reasons else NO_PHRASES
    done = 0
    for cells in _stretches(batch):
        rows = len(cells[0].starts)
        cells += [each.at(slice(done, done + rows)) for each in added]
        step = max(CELLS_AT_ONCE // len(cells), LEAST_ROWS)
        for at in range(0, rows, step):
            some = [each.at(slice(at, at + step)) for each in cells]
            yield partial(
                join_rows, some, ord(separator), needs_guard, phrases, firsts[done + at :], codes
            )
        done += rows


def _columns(table: Spans) -> list[Spans]:
    starts, ends = table.starts, table.ends
    if starts.strides != ends.strides:
        starts, ends = np.ascontiguousarray(starts), np.ascontiguousarray(ends)
    return [Spans(table.data, *each) for each in zip(starts.T, ends.T, strict=True)]


def _stretches(batch: FileBatch) -> Iterator[list[Spans]]:
    """The input's columns, for some rows at a time."""
    if not isinstance(batch, ParquetRows):
        yield from (_columns(grid.cells) for grid in batch.grids())
        return
    # DuckDB is slower to write the commonest types than we are to spell them.
    own = list(map(partial(_from_parquet, batch), range(len(batch.names))))
    others, done = [index for index, spans in enumerate(own) if spans is None], 0
    for grid in batch.grids(others) if others else [None]:
        copied = iter(_columns(grid.cells) if grid else ())
        rows = slice(done, done := done + (len(grid.lines) if grid else batch.n_rows))
        yield [spans.at(rows) if spans else next(copied) for spans in own]


def _from_parquet(batch: ParquetRows, index: int) -> Spans | None:
    field = batch.fields[index]
    if field.form != "text" and field.type not in ("DOUBLE", "BIGINT", "INTEGER"):
        return None
    cells = batch.fetch(index)
    if isinstance(cells, Categories):
        return Spans.of([*map(str, cells.values), ""]).at(cells.codes)
    spelled = spell_numbers(as_floats(cells), field.type != "DOUBLE")
    return spelled and Spans(*spelled)


def _spelled(values: Array) -> Spans:
    """Each distinct answer is made into text once."""
    if values.dtype == object:
        cells = values.ravel().tolist()
        code_of = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        distinct, codes = list(code_of), np.fromiter(map(code_of.__getitem__, cells), np.intp)
    else:
        found, _ = np.unique(values, return_counts=True)  # which spares importing numpy.ma
        distinct, codes = found.tolist(), np.searchsorted(found, values)
    return Spans.of(list(map(str, distinct))).at(codes.reshape(values.shape))


def _phrases(reasons: Pieces) -> tuple[Spans, Ints, Ints]:
    """Ready to stand between quotes."""
    texts, codes, openings = list(reasons.texts), reasons.codes, reasons.starts[:-1]
    first = np.arange(len(texts), dtype=np.int32)
    for code in np.flatnonzero(np.bincount(codes[openings])).tolist():
        if not texts[code][0].isalpha() and needs_guard(f"{texts[code]} ..."):
            first[code] = len(texts)
            texts.append(f"'{texts[code]}")
    if len(texts) > len(first):
        codes[openings] = first[codes[openings]]
    if '"' in "".join(texts):
        texts = [text.replace('"', '""') for text in texts]
    return Spans.of(texts), reasons.starts, codes
