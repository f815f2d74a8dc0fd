"""Answers for a whole frame at once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from gaintree.cells.frame import Frame
from gaintree.cells.matcher import Matcher
from gaintree.errors import GaintreeError, Notice
from gaintree.predict.drift import CellTally, drift_notices, sample_of, tally_cells
from gaintree.predict.matching import match
from gaintree.predict.router import Parts, Router, first_shared
from gaintree.predict.rows_kernel import Rows
from gaintree.support.arrays import Array, Floats, Ints
from gaintree.support.workers import Workers
from gaintree.tree.estimates import DENSE_CELLS
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

Output: TypeAlias = Literal["prediction", "probability", "node"]

ROWS_A_TASK = (2**15, 2**18)  # least and most; threads start slowly on many small tasks
STEPS_A_TASK = 2**26  # a fraction of a second, so that Ctrl-C is noticed


class Answered(NamedTuple):
    arrays: list[Array]  # one for each output that was asked for
    tally: CellTally  # add these up over the batches, for `Predictor.drift`


class Predictor:
    """Answers frames of new rows with one tree, on several threads."""

    def __init__(self, schema: Schema, tree: Tree) -> None:
        self.schema, self.tree = schema, tree
        self.matchers = {at: Matcher.of(schema.columns[at]) for at in tree.used_columns}
        self.router = Router(schema, tree)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles only the schema and the tree, from which a Spark executor rebuilds the rest."""
        return Predictor, (self.schema, replace(self.tree))

    def answer(self, frame: Frame, outputs: Sequence[Output], threads: int | None) -> Answered:
        """The outputs for each row of a frame. A row is routed once, however many there are."""
        if threads is not None and (not isinstance(threads, Integral) or threads < 1):
            raise GaintreeError(f"`threads` must be a whole number from 1 up, not {threads!r}.")
        arrays = {output: self._empty(output, frame.n_rows) for output in outputs}
        tally = CellTally()
        if frame.n_rows:
            with Workers(threads) as workers:
                rows, tally = self.encoded(frame, workers, sample_of(frame.n_rows))
                size = self._rows_a_task(-(-frame.n_rows // workers.threads))
                starts = range(0, frame.n_rows, size)
                workers.map(partial(self._fill, arrays, rows, frame.n_rows, size), starts)
        return Answered([arrays[output] for output in outputs], tally)

    def encoded(self, frame: Frame, workers: Workers, some: Ints | slice) -> tuple[Rows, CellTally]:
        """Reads the columns that the tree uses.

        Returns:
            All the rows as the router takes them, and a tally of the unusual cells in `some`.
        """
        matched = match(frame, self.schema, self.matchers, workers)
        columns = [self.schema.columns[index] for index in self.matchers]
        rows = Rows([(column.values, column.schema_codes) for column in matched])
        return rows, tally_cells(columns, matched, frame.n_rows, some)

    def drift(self, tally: CellTally) -> list[Notice]:
        return list(drift_notices(self.schema, float(self.tree.counts.rows.total[0]), tally))

    @cached_property
    def _predictions(self) -> Array:
        return self.schema.target.predictions(self.tree.answers)

    @cached_property
    def _dense_probabilities(self) -> Floats | None:
        small = len(self.tree) * self.tree.counts.weighted.width <= 8 * DENSE_CELLS
        return self.tree.probabilities[:] if small else None

    def _empty(self, output: Output, n_rows: int) -> Array:
        if output == "probability":
            self.schema.target.require_classes("Use `predict`.")
            return np.empty((n_rows, self.tree.counts.weighted.width))
        return np.empty(n_rows, np.int64 if output == "node" else self._predictions.dtype)

    def _fill(
        self, arrays: dict[Output, Array], rows: Rows, n_rows: int, size: int, start: int
    ) -> None:
        """Writes the outputs of up to `size` rows from `start`, which are one thread's task."""
        ends = self.router.ends(rows, start, min(size, n_rows - start))
        nodes = first_shared(ends) if self.tree.shares_blanks else ends
        for output, array in arrays.items():
            self._copy_from_nodes(output, nodes, array[start : start + size])
        if self.tree.shares_blanks and arrays.keys() != {"node"}:
            blended = np.flatnonzero(ends < 0)
            step = DENSE_CELLS // self.tree.counts.weighted.width
            for at in range(0, len(blended), step):
                some = blended[at : at + step]
                for parts in self.router.parts(rows, some + start, nodes[some]):
                    self._blend(arrays, parts)

    def _copy_from_nodes(self, output: Output, nodes: Ints, out: Array) -> None:
        """Gives each row the output of its node."""
        if output != "probability":
            by_node = self.tree.numbers if output == "node" else self._predictions
            by_node.take(nodes, out=out, mode="clip")
        elif self._dense_probabilities is not None:
            self._dense_probabilities.take(nodes, axis=0, out=out, mode="clip")
        else:
            step = DENSE_CELLS // out.shape[1]
            for at in range(0, len(out), step):
                out[at : at + step] = self.tree.probabilities[nodes[at : at + step]]

    def _blend(self, arrays: dict[Output, Array], parts: Parts) -> None:
        """Overwrites the outputs of some blended rows with the mixture of their parts."""
        starts = np.append(True, parts.rows[1:] != parts.rows[:-1])
        rows, owners = parts.rows[starts], np.cumsum(starts) - 1
        blends = self.schema.target.blends(self.tree, owners, parts.nodes, parts.shares)
        for output, array in arrays.items():
            if output in blends:
                array[rows] = blends[output]

    def _rows_a_task(self, rows_a_thread: int) -> int:
        least, most = ROWS_A_TASK
        # A blended row may visit every node.
        steps = len(self.tree) if self.tree.shares_blanks else self.tree.depth + 1
        return min(max(rows_a_thread, least), most, STEPS_A_TASK // steps + 1)
