"""Answers for a whole frame at once."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from numbers import Integral

import numpy as np

from gaintree.cells.frame import BLANK, UNSEEN, Frame
from gaintree.cells.values import Matcher
from gaintree.errors import GaintreeError
from gaintree.predict.matching import match
from gaintree.predict.rows_kernel import Rows
from gaintree.predict.walk_kernel import Walker
from gaintree.support.arrays import Array, Floats, Ints, offsets
from gaintree.support.workers import Workers
from gaintree.tree.evidence import TIE
from gaintree.tree.schema import Schema
from gaintree.tree.split import BLEND, LEAF
from gaintree.tree.tree import Tree

ROWS_A_TASK = (2**15, 2**18)  # least and most; threads start slowly on many small tasks
STEPS_A_TASK = 2**26  # a fraction of a second, so that Ctrl-C is noticed
BLENDED_CELLS = 2**20  # the most probabilities that a task holds at once
SMALL_LOOKUP = 32


class Predictor:
    def __init__(self, schema: Schema, tree: Tree, matchers: Mapping[int, Matcher]) -> None:
        """`matchers` has an entry for each column that the tree uses, in ascending order."""
        self.schema, self.tree, self.matchers = schema, tree, matchers
        self.walker = walker_for(schema, tree, list(matchers))

    @cached_property
    def labels(self) -> Array:
        """The classes, in an array whose items are of the type that was given."""
        classes = self.schema.classes
        types = set(map(type, classes))
        if types in ({int}, {float}, {bool}):
            labels = np.array(classes)
            if type(labels[:1].tolist()[0]) in types:
                return labels
        return np.array(classes, object)

    def predict(self, frame: Frame, threads: int | None) -> Array:
        if self.schema.regression:
            return self._answers(frame, threads, self.tree.answers, lambda means: means[:, 0])
        by_node = self.labels[self.tree.answers]
        return self._answers(frame, threads, by_node, lambda p: self.labels[p.argmax(axis=1)])

    def predict_proba(self, frame: Frame, threads: int | None) -> Floats:
        return self._answers(frame, threads, self.tree.probabilities, lambda p: p)

    def _answers(
        self, frame: Frame, threads: int | None, by_node: Array, of_blend: Callable[[Floats], Array]
    ) -> Array:
        if threads is not None and (not isinstance(threads, Integral) or threads < 1):
            raise GaintreeError(f"`threads` must be a whole number from 1 up, not {threads!r}.")
        out = np.empty((frame.n_rows, *by_node.shape[1:]), by_node.dtype)
        if not frame.n_rows:
            return out

        def answer(rows: Rows, size: int, start: int) -> None:
            part = out[start : start + size]
            ends = np.empty(len(part), np.intp)
            self.walker.walk(rows, start, ends)
            by_node.take(ends, axis=0, out=part, mode="clip")
            if ends.min() < 0:
                blended = np.flatnonzero(ends < 0)
                step = max(BLENDED_CELLS // self.tree.stats.shape[1], 1)
                for at in range(0, len(blended), step):
                    some = blended[at : at + step]
                    part[some] = of_blend(self._blend(rows, some + start, ~ends[some]))

        with Workers(threads) as workers:
            matched = match(frame, self.schema, self.matchers, workers)
            rows = Rows([(column.values, column.schema_codes) for column in matched])
            size = self._rows_a_task(-(-frame.n_rows // workers.threads))
            workers.map(partial(answer, rows, size), range(0, frame.n_rows, size))
        return out

    def _rows_a_task(self, rows_a_thread: int) -> int:
        least, most = ROWS_A_TASK
        return min(max(rows_a_thread, least), most, STEPS_A_TASK // self._most_steps + 1)

    @cached_property
    def _most_steps(self) -> int:
        """For one row. A blended row may visit every node."""
        return len(self.tree) if (self.tree.splits.blank == BLEND).any() else self.tree.depth + 1

    def _blend(self, rows: Rows, which: Ints, nodes: Ints) -> Floats:
        tree = self.tree
        answers = tree.answers[:, None] if tree.regression else tree.probabilities
        mixed = np.zeros((len(which), answers.shape[1]))
        self.walker.blend(rows, which, nodes, tree.shares, np.ascontiguousarray(answers), mixed)
        # Near ties are made exact, so that the answer does not hang on the order of the sum.
        largest = mixed.max(axis=1, keepdims=True)
        return np.where(mixed >= largest - TIE, largest, mixed)


def walker_for(schema: Schema, tree: Tree, used: list[int]) -> Walker:
    """`used` lists the columns that the tree uses, in ascending order."""
    slots = np.where(tree.is_leaf, LEAF, np.searchsorted(used, tree.splits.column))
    return Walker(tree.splits, tree.first_child, slots.astype(np.int32), *_lookups(schema, tree))


def _lookups(schema: Schema, tree: Tree) -> tuple[Ints, Ints]:
    """A branch for every code from UNSEEN up, at each node where that is not much to hold."""
    splits = tree.splits
    n_routes = np.diff(splits.route_start)
    sizes = np.array([len(column.categories) for column in schema.columns] + [0])[splits.column]
    dense = (n_routes > 0) & (sizes <= SMALL_LOOKUP + 4 * n_routes)
    lengths = (sizes - UNSEEN) * dense
    zero = np.where(dense, offsets(lengths)[:-1] - UNSEEN, -1)
    lookups = np.repeat(splits.unseen, lengths)
    lookups[zero[dense] + BLANK] = splits.blank[dense]
    listed = np.repeat(dense, n_routes)
    places = np.repeat(zero, n_routes) + splits.route_codes
    lookups[places[listed]] = splits.route_branches[listed]
    return zero, lookups
