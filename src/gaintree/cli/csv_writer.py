"""Writes rows and their answers as CSV, with no cell that a spreadsheet would run."""

from collections.abc import Iterator, Sequence

import numpy as np

from gaintree.cli.csv_kernel import join_rows
from gaintree.predict.explain_frame import Pieces
from gaintree.read.files import FileBatch
from gaintree.read.files.formulas import needs_guard
from gaintree.read.files.grid import Spans
from gaintree.support.arrays import Array, Ints, offsets

NO_PHRASES = b" ", np.zeros(1, np.int64), np.zeros(0, np.int64), np.zeros(0, np.int32)


def header_line(names: Sequence[str], separator: str) -> str:
    row = Spans.of(names).at(np.newaxis)
    return join_rows(*row, ord(separator), needs_guard, *NO_PHRASES).tobytes().decode()


def csv_lines(
    batch: FileBatch, answers: Sequence[Array], reasons: Pieces | None, separator: str
) -> Iterator[Array]:
    """The batch's cells as they were typed, then the answers, in UTF-8 and some lines at a time."""
    added = [_spelled(each.reshape(batch.n_rows, -1)) for each in answers if batch.n_rows]
    phrases, bounds, firsts, codes = _phrases(reasons) if reasons else NO_PHRASES
    done = 0
    for grid in batch.grids() if batch.n_rows else ():
        end = done + len(grid.lines)
        parts = [grid.cells, *(each.at(slice(done, end)) for each in added)]
        shifts = offsets(np.array([len(part.data) for part in parts])).tolist()
        starts, ends = np.empty((2, end - done, sum(p.starts.shape[1] for p in parts)), np.intc)
        at = 0
        for part, shift in zip(parts, shifts, strict=False):
            own, at = np.s_[:, at : at + part.starts.shape[1]], at + part.starts.shape[1]
            np.add(part.starts, shift, out=starts[own])
            np.add(part.ends, shift, out=ends[own])
        data = np.concatenate([part.data for part in parts])
        yield join_rows(
            data, starts, ends, ord(separator), needs_guard, phrases, bounds, firsts[done:], codes
        )
        done = end


def _spelled(values: Array) -> Spans:
    """Each distinct answer is made into text once."""
    if values.dtype == object:
        cells = values.ravel().tolist()
        code_of = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        distinct, codes = list(code_of), np.fromiter(map(code_of.__getitem__, cells), np.intp)
    else:
        found = np.unique(values)
        distinct, codes = found.tolist(), np.searchsorted(found, values)
    return Spans.of(list(map(str, distinct))).at(codes.reshape(values.shape))


def _phrases(reasons: Pieces) -> tuple[bytes, Ints, Ints, Ints]:
    """Ready to stand between quotes."""
    texts, codes, openings = list(reasons.texts), reasons.codes, reasons.starts[:-1]
    first = np.arange(len(texts), dtype=np.int32)
    for code in np.flatnonzero(np.bincount(codes[openings])).tolist():
        if not texts[code][0].isalpha() and needs_guard(f"{texts[code]} ..."):
            first[code] = len(texts)
            texts.append(f"'{texts[code]}")
    codes[openings] = first[codes[openings]]
    encoded = [text.replace('"', '""').encode() for text in texts]
    bounds = offsets(np.fromiter(map(len, encoded), np.int64, len(encoded)))
    return b"".join([*encoded, b" "]), bounds, reasons.starts, codes
