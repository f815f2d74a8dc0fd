"""Explanations for a whole frame. Rows share most of their words, so each phrase is made once."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import numpy as np

from gaintree.cells.conversion import as_floats, take
from gaintree.cells.frame import BLANK, UNSEEN, Frame
from gaintree.predict.batch import Predictor
from gaintree.predict.matching import Matched, match
from gaintree.predict.router import first_shared
from gaintree.predict.rows_kernel import Rows
from gaintree.read.derived import with_derived
from gaintree.render.explanations.explanation import Explanation, explained
from gaintree.render.explanations.narration import Narrator
from gaintree.render.explanations.shown_cells import (
    BIT,
    NUMBER,
    DerivedCells,
    ShownCell,
    cell_of,
    derived_cells,
    is_binary,
    lead,
)
from gaintree.support.arrays import Array, Floats, Ints, offsets, spans
from gaintree.support.workers import Workers
from gaintree.tree.column import Column, Kind
from gaintree.tree.formatting import GROUPED_FROM

ROWS_AT_ONCE = 2**12
LEAST_PLAIN = 1e-4  # a smaller number is written with an exponent


class ExplanationParts(NamedTuple):
    """Row `i`'s line is the texts of `codes[starts[i] : starts[i + 1]]`, end to end."""

    starts: Ints  # int64
    codes: Ints  # int32
    texts: list[str]


class RoutedFrame:
    """A frame's cells in the columns that the tree uses, and where each of its rows goes."""

    def __init__(self, predictor: Predictor, frame: Frame, threads: int | None) -> None:
        self.columns, self.router = predictor.schema.columns, predictor.router
        self.derived = derived_cells(self.columns, predictor.tree)
        self.frame = frame = with_derived(frame, (self.columns[at] for at in self.derived))
        with Workers(threads) as workers:
            matched = match(frame, predictor.schema, predictor.matchers, workers)
        self.matched = dict(zip(predictor.matchers, matched, strict=True))
        self.rows = Rows([(column.values, column.schema_codes) for column in matched])
        ends = self.router.ends(self.rows, 0, frame.n_rows)
        self.ends, self.blended = first_shared(ends), ends < 0

    def parts(self, rows: Ints) -> dict[int, list[tuple[int, float]]]:
        """For those of these rows that are blended."""
        rows = rows[self.blended[rows]]
        found: dict[int, list[tuple[int, float]]] = {row: [] for row in rows.tolist()}
        for parts in self.router.parts(self.rows, rows, self.ends[rows]):
            for row, node, share in zip(*(array.tolist() for array in parts), strict=True):
                found[row].append((node, share))
        return found

    def openings(self, index: int, rows: Ints) -> tuple[Ints, list[str], Ints]:
        """Each row's place among a column's distinct cells, and their fields as `ShownCell`s."""
        if index not in self.derived:
            return _openings(self.columns[index], self.matched[index], rows)
        return _derived_openings(self.derived[index], self.frame, rows)

    def each(
        self, rows: Ints
    ) -> Iterator[tuple[int, dict[int, ShownCell], list[tuple[int, float]]]]:
        """Each of these rows' end, cells and parts."""
        for start in range(0, len(rows), ROWS_AT_ONCE):
            some = rows[start : start + ROWS_AT_ONCE]
            parts, cells = self.parts(some), []
            for index in self.matched:
                places, openings, codes = self.openings(index, some)
                distinct = list(map(ShownCell, openings, codes.tolist()))
                cells.append([distinct[place] for place in places.tolist()])
            for row, end, *own in zip(some.tolist(), self.ends[some].tolist(), *cells, strict=True):
                yield end, dict(zip(self.matched, own, strict=True)), parts.get(row, [])


def explain_frame(narrator: Narrator, predictor: Predictor, frame: Frame) -> Iterator[Explanation]:
    if frame.n_rows:
        for end, cells, parts in RoutedFrame(predictor, frame, None).each(np.arange(frame.n_rows)):
            yield explained(narrator, cells, end, parts)


def explanation_pieces(
    narrator: Narrator, predictor: Predictor, frame: Frame, threads: int | None
) -> ExplanationParts:
    """Each row's `Explanation.line`: a cell and a clause for each test, and then the verdict."""
    if not frame.n_rows:
        return ExplanationParts(np.zeros(1, np.int64), np.zeros(0, np.int32), [])
    tree, routed = narrator.tree, RoutedFrame(predictor, frame, threads)
    ends, end_of_row = _distinct(routed.ends, len(tree))
    n_tests = tree.depths[ends] + ~tree.is_leaf[ends]
    starts = offsets(2 * n_tests[end_of_row] + 1)
    codes, texts = np.empty(starts[-1], np.int32), list[str]()

    # The tests on the way to each end, and then those of all the rows that have that end.
    owners, places, nodes, reached = _tests(narrator, ends, n_tests)
    by_end = np.argsort(end_of_row.astype(np.min_scalar_type(len(ends))), kind="stable")
    sizes = np.bincount(end_of_row)
    firsts = offsets(sizes)
    for index in routed.matched:
        tests = np.flatnonzero(tree.splits.column[nodes] == index)
        counts = sizes[owners[tests]]
        rows = by_end[spans(firsts[owners[tests]], counts)]
        slots = starts[rows] + np.repeat(2 * places[tests], counts)
        tested, row_of_test = _distinct(rows, frame.n_rows)  # a path may test a column again
        cell_of_row, openings, cell_codes = routed.openings(index, tested)
        cell_of_test = cell_of_row[row_of_test]
        codes[slots] = cell_of_test + len(texts)
        texts += openings
        width = int(cell_codes.max(initial=0)) - UNSEEN + 1
        pairs = np.repeat(np.arange(len(tests)) * width - UNSEEN, counts) + cell_codes[cell_of_test]
        keys, clause_of_test = _distinct(pairs, len(tests) * width)
        codes[slots + 1] = clause_of_test + len(texts)
        worded = (nodes[tests[keys // width]], reached[tests[keys // width]], keys % width + UNSEEN)
        texts += [f"{clause} " for clause in map(narrator.clause, *(a.tolist() for a in worded))]

    last = starts[1:] - 1
    codes[last] = end_of_row + len(texts)
    texts += [narrator.verdict(end).conclusion for end in ends.tolist()]
    blended = np.flatnonzero(routed.blended)
    codes[last[blended]] = np.arange(len(blended)) + len(texts)
    for end, cells, parts in routed.each(blended):
        verdict = narrator.blended(end, parts, cells)
        texts.append(" ".join((*verdict.steps, verdict.conclusion)))
    return ExplanationParts(starts, codes, texts)


def _tests(narrator: Narrator, ends: Ints, n_tests: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """For each test on each end's path: the end's place, its own, its node and the one reached."""
    tree, last = narrator.tree, offsets(n_tests)[1:] - 1
    nodes, reached = np.empty((2, n_tests.sum()), np.int64)
    going = np.flatnonzero(n_tests)
    slots, child = last[going], ends[going]
    node = np.where(tree.is_leaf[child], tree.parent[child], child)
    while len(node):
        nodes[slots], reached[slots] = node, child
        slots, child = slots[node > 0] - 1, node[node > 0]
        node = tree.parent[child]
    return np.repeat(np.arange(len(ends)), n_tests), tree.depths[nodes], nodes, reached


def _distinct(keys: Array, size: int) -> tuple[Ints, Ints]:
    """As `np.unique` with its inverse, for keys below `size`. If that is small, with no sort."""
    if size > 4 * len(keys) + 1024:
        return np.unique(keys, return_inverse=True)
    present = np.zeros(size, bool)
    present[keys] = True
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]


def _openings(column: Column, matched: Matched, rows: Ints) -> tuple[Ints, list[str], Ints]:
    if matched.schema_codes is not None:
        own, places = _distinct(matched.values[rows].astype(np.intp) + 1, len(matched.schema_codes))
        codes = matched.schema_codes[own]
        given = (matched.categories[at - 1] if at else None for at in own.tolist())
        cells = (cell_of(column, *pair) for pair in zip(codes.tolist(), given, strict=True))
        return places, [cell.opening for cell in cells], codes
    numbers, places = np.unique(matched.values[rows].astype(np.float64), return_inverse=True)
    plain = (abs(numbers) >= LEAST_PLAIN) & (abs(numbers) < GROUPED_FROM)
    plain &= column.kind is Kind.NUMBER
    openings = _plain_openings(lead(column), np.where(plain, numbers, 0))
    for at in np.flatnonzero(~plain).tolist():
        openings[at] = cell_of(column, numbers.item(at), None).opening
    bits = ((numbers == 0) | (numbers == 1)) & is_binary(column)
    return places, openings, np.where(np.isnan(numbers), BLANK, np.where(bits, BIT, NUMBER))


def _derived_openings(
    words: DerivedCells, frame: Frame, rows: Ints
) -> tuple[Ints, list[str], Ints]:
    inputs = (take(frame.read_as(name, each), rows) for name, each in words.inputs.items())
    distinct: dict[tuple[float, ...], int] = {}
    by_row = zip(*(as_floats(cells).tolist() for cells in inputs), strict=True)
    places = np.array([distinct.setdefault(row, len(distinct)) for row in by_row], np.intp)
    cells = [words.shown(dict(zip(words.inputs, row, strict=True))) for row in distinct]
    return places, [cell.opening for cell in cells], np.array([cell.code for cell in cells], int)


def _plain_openings(start: str, numbers: Floats) -> list[str]:
    """JSON has the same shortest digits as `repr`, and msgspec writes them ten times as fast."""
    listed = msgspec.json.encode(numbers.tolist()).decode()[1:-1] + ","
    text = start + listed.replace(".0,", ",").replace(",", f"\n{start}")
    return text.split("\n")[: len(numbers)]
