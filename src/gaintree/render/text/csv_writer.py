"""Writes rows and their answers as CSV, with no cell that a spreadsheet would run."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import IO, TypeAlias

import numpy as np

from gaintree.read.files import FileBatch
from gaintree.read.files.formulas import needs_guard
from gaintree.read.files.grid import Spans
from gaintree.render.explanations.explain_frame import ExplanationParts
from gaintree.render.text.csv_kernel import join_rows
from gaintree.render.text.csv_lines import NO_PHRASES, columns_of, csv_line
from gaintree.support.arrays import Array, Ints
from gaintree.support.terminal import write_result
from gaintree.support.workers import usable_cores

# A batch of rows, its arrays of answers, and any explanations.
AnsweredBatch: TypeAlias = tuple[FileBatch, list[Array], ExplanationParts | None]

CELLS_AT_ONCE = 2**17  # so that the lines stay in the processor's cache
MIN_ROWS_AT_ONCE = 200
MAX_QUEUED_JOBS = 16  # those whose lines have not been written yet


def write_csv(
    batches: Iterable[AnsweredBatch],
    names: Sequence[str],
    separator: str,
    file: IO[str],
    threads: int | None,
) -> None:
    """Writes the batches. Other threads join and write the lines while this one reads on."""

    def write(lines: Future[Array]) -> None:
        if file.isatty() or not hasattr(file, "buffer"):
            write_result(lines.result().tobytes().decode(), file)
        else:
            file.buffer.write(lines.result())

    n_joiners = min(threads or usable_cores(), MAX_QUEUED_JOBS)
    with ThreadPoolExecutor(n_joiners) as joiners, ThreadPoolExecutor(1) as writer:
        waiting: deque[Future[None]] = deque()
        for number, batch in enumerate(batches):
            if not number:  # only now, so that a missing column prints nothing
                write_result(csv_line(names, separator), file)
                file.flush()
            for job in _jobs(*batch, separator):
                waiting.append(writer.submit(write, joiners.submit(job)))
                if len(waiting) > (0 if threads == 1 else MAX_QUEUED_JOBS):
                    waiting.popleft().result()
        for each in waiting:
            each.result()
    file.flush()  # before any notes


def _jobs(
    batch: FileBatch,
    answers: Sequence[Array],
    explanations: ExplanationParts | None,
    separator: str,
) -> Iterator[Callable[[], Array]]:
    """Jobs for any thread, each of which gives some lines in UTF-8: the cells, then the answers."""
    if not batch.n_rows:
        return
    added = [
        own for each in answers for own in columns_of(_as_text(each.reshape(batch.n_rows, -1)))
    ]
    phrases, starts, codes = _phrases(explanations) if explanations else NO_PHRASES
    done = 0
    for grid in batch.grids():
        rows = len(grid.lines)
        cells = columns_of(grid.cells)
        cells += [each.at(slice(done, done + rows)) for each in added]
        step = max(CELLS_AT_ONCE // len(cells), MIN_ROWS_AT_ONCE)
        for at in range(0, rows, step):
            some = [each.at(slice(at, at + step)) for each in cells]
            yield partial(
                join_rows, some, ord(separator), needs_guard, phrases, starts[done + at :], codes
            )
        done += rows


def _as_text(values: Array) -> Spans:
    """The answers as cells. Each distinct answer is made into text once."""
    if values.dtype == object:
        cells = values.ravel().tolist()
        code_of = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        distinct, codes = list(code_of), np.fromiter(map(code_of.__getitem__, cells), np.intp)
    else:
        found, _ = np.unique(values, return_counts=True)  # which spares importing numpy.ma
        distinct, codes = found.tolist(), np.searchsorted(found, values)
    return Spans.of(list(map(str, distinct))).at(codes.reshape(values.shape))


def _phrases(explanations: ExplanationParts) -> tuple[Spans, Ints, Ints]:
    """The explanations' phrases, escaped for a quoted cell that no spreadsheet would run.

    Returns:
        The distinct phrases; where each row's codes start, of shape (rows + 1,); and the codes,
        which index the phrases.
    """
    texts, codes = list(explanations.texts), explanations.codes
    row_starts = explanations.starts[:-1]
    first = np.arange(len(texts), dtype=np.int32)
    for code in np.flatnonzero(np.bincount(codes[row_starts])).tolist():
        if not texts[code][0].isalpha() and needs_guard(f"{texts[code]} ..."):
            first[code] = len(texts)
            texts.append(f"'{texts[code]}")
    if len(texts) > len(first):
        codes[row_starts] = first[codes[row_starts]]
    if '"' in "".join(texts):
        texts = [text.replace('"', '""') for text in texts]
    return Spans.of(texts), explanations.starts, codes
