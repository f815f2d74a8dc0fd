"""A two-way tree in the codes of the sample, which is quick to grow, prune and try on other rows.

Node 0 is the root, and children come after their parent, in the order in which they were made.
"""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.gaintree.learners.compact.cuts_kernel import (
    AMOUNT,
    REAL,
    SQUARES,
    WEIGHT,
    CutFinder,
    Node,
    bounded_mean,
    fit,
    is_right,
)
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.stdint import int32_t, uint8_t, uint16_t, uint64_t
from cython.cimports.libc.string import memcpy, memset

from gaintree.learners.compact import nodes as records
from gaintree.tree import evidence

TIE = cython.declare(double, evidence.TIE)
ROW_WEIGHT = cython.declare(Py_ssize_t, records.ROW_WEIGHT)

# A leaf keeps a table if it has so many rows for each double that a column takes there.
ROWS_A_DOUBLE = cython.declare(double, 0.5)
MOST_TABLE_DOUBLES = cython.declare(Py_ssize_t, 2**21)  # in all the tables of a sketch


@cython.final
@cython.cclass
class Sketch:
    nodes = cython.declare(object, visibility="readonly")  # NODE records, of which `size` are used
    totals = cython.declare(object, visibility="readonly")
    sides = cython.declare(object, visibility="readonly")  # a bit a category: 1 if it goes right
    index = cython.declare(object, visibility="readonly")  # row numbers, node by node
    size = cython.declare(Py_ssize_t, visibility="readonly")
    work = cython.declare(double, visibility="readonly")  # the cells that have been counted

    finder: CutFinder
    max_depth: Py_ssize_t
    dispersion: double  # of every node, unless it is measured by the rows' `weights`
    weights: cython.const[double][::1]
    _nodes: Node[::1]
    _totals: double[:, ::1]
    _sides: uint8_t[:, ::1]
    _index: int32_t[::1]
    spare: int32_t[::1]
    open: Py_ssize_t[::1]
    # While it grows, large leaves keep their count tables, so that only a smaller child is counted.
    wholes: double[:, ::1]
    table_of: Py_ssize_t[::1]  # each node's place among those, or -1
    free: Py_ssize_t[::1]  # the places that no node has
    n_free: Py_ssize_t

    def __init__(self, rows: object, rules: object, most_leaves: Py_ssize_t) -> None:
        self.finder, self.max_depth = CutFinder(rows, rules), rules.max_depth
        self.dispersion, self.weights = rows.dispersion, rows.weights
        room = 2 * most_leaves + 1
        self._nodes = self.nodes = np.zeros(room, records.NODE)
        self._totals = self.totals = np.zeros((room, AMOUNT + rows.n_slots))
        self._sides = self.sides = np.zeros((room, rows.columns.most_cells // 8 + 1), np.uint8)
        self._index = self.index = np.empty(len(rows), np.int32)
        self.spare, self.open = np.empty(len(rows), np.int32), np.empty(room, np.intp)
        self.table_of = np.full(room, -1, np.intp)

    @property
    def used(self) -> np.ndarray:
        """A view of the nodes that it has."""
        return self.nodes[: self.size]

    def rows_at(self, node: Py_ssize_t) -> np.ndarray:
        return self.index[self._nodes[node].start : self._nodes[node].stop]

    def cut_at(self, node: Py_ssize_t) -> object:
        at: Node = self._nodes[node]
        side = self.sides[node].tobytes() if at.threshold < 0 else b""
        return records.Cut(
            at.column, at.threshold, at.blank_right * (at.threshold > 0), side, at.bits
        )

    def impose(self, node: Py_ssize_t, cut: object) -> None:
        """Gives a node a cut of any sketch of the same columns."""
        at: cython.pointer[Node] = cython.address(self._nodes[node])
        at.column, at.threshold, at.blank_right, side, at.bits = cut
        self.sides[node, : len(side)] = np.frombuffer(side, np.uint8)

    def start(
        self, rows: cython.const[int32_t][::1], other: "Sketch" = None, node: Py_ssize_t = 0
    ) -> None:
        """Becomes one leaf on these rows, which may stand in for a node of another sketch."""
        root: cython.pointer[Node] = cython.address(self._nodes[0])
        memset(root, 0, cython.sizeof(Node))
        root.low, root.high, root.parent_column = -INFINITY, INFINITY, -1
        if other is not None:
            root[0] = other._nodes[node]
        root.left = root.column = -1
        root.start, root.stop, self.size = 0, rows.shape[0], 1
        with cython.nogil:
            memcpy(cython.address(self._index[0]), cython.address(rows[0]), 4 * rows.shape[0])
            self.tally(0)
            self.weigh(0)

    def copy(self, other: "Sketch") -> None:
        """Becomes the same as another sketch of the same rows."""
        self.size = other.size
        self.index[:] = other.index
        for own, theirs in (
            (self.nodes, other.nodes),
            (self.totals, other.totals),
            (self.sides, other.sides),
        ):
            own[: self.size] = theirs[: self.size]

    def propose(self, node: Py_ssize_t, columns: cython.const[Py_ssize_t][::1]) -> float:
        """Gives a leaf the best cut of these columns, and returns its score."""
        with cython.nogil:
            self._propose(node, columns)
        return self._nodes[node].score

    def split(self, node: Py_ssize_t) -> bool:
        """Splits a leaf by its cut, unless that would leave too few rows on a side."""
        with cython.nogil:
            made: cython.bint = self._split(node)
        return made

    def grow(
        self,
        columns: cython.const[Py_ssize_t][::1],
        most_leaves: Py_ssize_t,
        least_score: double,
        fewest_leaves: Py_ssize_t = 0,
    ) -> None:
        """Splits the leaf with the best score, again and again.

        Up to `fewest_leaves` any score will do, since two columns may matter only together.
        """
        self.make_room(columns, most_leaves)
        with cython.nogil:
            self._grow(columns, most_leaves, least_score, fewest_leaves)
        self.wholes = None

    def cuts_by_column(self, columns: cython.const[Py_ssize_t][::1]) -> list:
        """The score and the best cut of each column that has one, in a sketch of one leaf.

        The leaf keeps its table of these columns, for `grow_below`.
        """
        i: Py_ssize_t
        self.make_room(columns, 0)
        with cython.nogil:
            is_counted: cython.bint = self.count_whole(0, columns)
        whole: cython.p_double = cython.address(self.wholes[0, 0]) if is_counted else cython.NULL
        found = []
        for i in range(columns.shape[0] if self.present(0) else 0):
            self.present(0)
            self.finder.search(cython.address(columns[i]), 1, whole)
            if self._nodes[0].column >= 0:
                found.append((self._nodes[0].score, self.cut_at(0)))
            if is_counted:
                whole += self.finder.table_size(columns[i])
        return found

    def grow_below(
        self,
        leaf: "Sketch",
        cut: object,
        columns: cython.const[Py_ssize_t][::1],
        most_leaves: Py_ssize_t,
    ) -> None:
        """Becomes a sketch of one leaf, splits that by a cut if it can, and grows on regardless."""
        self._nodes[0], self.size = leaf._nodes[0], 1
        self._totals[0, :] = leaf._totals[0, :]
        self.impose(0, cut)
        self.make_room(columns, most_leaves)
        with cython.nogil:
            rows: cython.pointer[int32_t] = cython.address(leaf._index[0])
            memcpy(cython.address(self._index[0]), rows, 4 * leaf._nodes[0].stop)
            if self._split(0) and most_leaves > 2:
                if leaf.table_of[0] >= 0:
                    whole: cython.p_double = cython.address(leaf.wholes[0, 0])
                    memcpy(self.new_table(0), whole, 8 * self.wholes.shape[1])
                self.count_children(0, columns)
                self.release(0)
                self._grow(columns, most_leaves, -INFINITY, 0)
        self.wholes = None

    def grow_at_random(self, columns: Py_ssize_t[::1], tries: Py_ssize_t, seed: uint64_t) -> None:
        """Grows an extremely randomised tree. A node tries so many columns that vary in it."""
        i: Py_ssize_t
        node: Py_ssize_t = 0
        self.finder.random = seed
        with cython.nogil:
            while node < self.size < self._nodes.shape[0] - 2:
                at: cython.pointer[Node] = cython.address(self._nodes[node])
                tried: Py_ssize_t = 0
                for i in range(columns.shape[0] if self.present(node) else 0):
                    pick: Py_ssize_t = i + self.finder.below(columns.shape[0] - i)
                    columns[i], columns[pick] = columns[pick], columns[i]
                    tried += self.finder.search_at_random(columns[i])
                    if tried >= min(tries, at.stop - at.start) and at.column >= 0:
                        break
                self._split(node)
                node += 1

    def ends(self, rows: cython.const[int32_t][::1], top: Py_ssize_t = 0) -> np.ndarray:
        """The leaf that each row reaches from a node."""
        i: Py_ssize_t
        node: Py_ssize_t = top
        last: Py_ssize_t = top  # of the nodes that have been reached
        found = np.empty(rows.shape[0], np.intp)
        ends: Py_ssize_t[::1] = found
        spans: Py_ssize_t[:, ::1] = np.zeros((len(self.nodes), 2), np.intp)  # in `some`
        memory: int32_t[::1] = np.empty(rows.shape[0] + self.spare.shape[0], np.int32)
        some: cython.pointer[int32_t] = cython.address(memory[0])
        end_of_row: cython.pointer[int32_t] = some + rows.shape[0]
        with cython.nogil:
            for i in range(rows.shape[0]):
                some[i] = rows[i]
            spans[top, 1] = rows.shape[0]
            while node <= last:
                start: Py_ssize_t = spans[node, 0]
                stop: Py_ssize_t = spans[node, 1]
                left: Py_ssize_t = self._nodes[node].left
                if left < 0:
                    for i in range(start, stop):
                        end_of_row[some[i]] = node
                elif start < stop:
                    middle: Py_ssize_t = stop - self.put_left_first(
                        node, some + start, stop - start
                    )
                    spans[left, 0], spans[left, 1] = start, middle
                    spans[left + 1, 0], spans[left + 1, 1] = middle, stop
                    last = max(last, left + 1)
                node += 1
            for i in range(rows.shape[0]):
                ends[i] = end_of_row[rows[i]]
        return found

    def counted(self, rows: object, some: cython.const[int32_t][::1]) -> np.ndarray:
        """The totals at each node of some other rows, which have the same codes."""
        i: Py_ssize_t
        place: Py_ssize_t
        found = np.zeros((self.size, self._totals.shape[1]))
        totals: double[:, ::1] = found
        own: cython.const[double][:, ::1] = rows.records
        slots: cython.const[int32_t][::1] = rows.slots
        ends: Py_ssize_t[::1] = self.ends(some)
        with cython.nogil:
            for i in range(some.shape[0]):
                for place in range(AMOUNT):
                    totals[ends[i], place] += own[some[i], place]
                totals[ends[i], AMOUNT + slots[some[i]]] += own[some[i], AMOUNT]
            for i in range(self.size - 1, -1, -1):
                left: Py_ssize_t = self._nodes[i].left
                for place in range(totals.shape[1] if left >= 0 else 0):
                    totals[i, place] = totals[left, place] + totals[left + 1, place]
        return found

    def answers(self, totals: cython.const[double][:, ::1], borrowed: double) -> np.ndarray:
        """Each node's mean in each slot by these totals, with some weight from its parent's."""
        i: Py_ssize_t
        child: Py_ssize_t
        slot: Py_ssize_t
        found = np.zeros((self.size, self.finder.n_slots))
        answers: double[:, ::1] = found
        with cython.nogil:
            for slot in range(answers.shape[1]):
                answers[0, slot] = totals[0, AMOUNT + slot] / totals[0, WEIGHT]
            for i in range(self.size):
                left: Py_ssize_t = self._nodes[i].left
                for child in range(left, left + 2 * (left >= 0)):
                    for slot in range(answers.shape[1]):
                        answers[child, slot] = bounded_mean(
                            cython.address(self._nodes[child]),
                            max(totals[child, WEIGHT] + borrowed, 1e-300),
                            totals[child, AMOUNT + slot] + borrowed * answers[i, slot],
                        )
        return found

    def leeway(
        self, node: Py_ssize_t, answers: cython.const[double][:, ::1], allowance: double
    ) -> tuple:
        """The codes of the nearest rows, below and above a threshold, that may not cross it.

        Rows cross one by one, while the loss rises by no more than the allowance and their leaves
        can spare them. A side with no numbers gives 0.
        """
        side: Py_ssize_t
        at: cython.pointer[Node] = cython.address(self._nodes[node])
        rows = self.rows_at(node)
        codes = np.asarray(self.finder.codes[at.column]).take(rows)
        order = np.argsort(codes, kind="stable")
        n_blank, middle = codes.searchsorted([0, at.threshold], "right", order)
        stops = [0, 0]
        for side, outward in enumerate((order[n_blank:middle][::-1], order[middle:])):
            reals: double[::1] = self.totals[: self.size, REAL].copy()
            places: Py_ssize_t[:] = outward
            rise: double = 0
            place: Py_ssize_t
            for place in range(places.shape[0]):
                row: Py_ssize_t = self._index[at.start + places[place]]
                old: Py_ssize_t = self.end(row, at.left + side)
                new: Py_ssize_t = self.end(row, at.left + 1 - side)
                rise += self.row_fit(row, answers[old]) - self.row_fit(row, answers[new])
                reals[old] -= self.finder.records[row, REAL]
                if rise > allowance or reals[old] < self.finder.least_rows:
                    break
            if places.shape[0]:
                stops[side] = self.finder.codes[at.column, row]
        return tuple(stops)

    def move(self, node: Py_ssize_t, threshold: Py_ssize_t) -> None:
        """Moves a threshold, and hands the node's rows to its children again.

        Of the totals below it, only the leaves' real rows are kept true.
        """
        i: Py_ssize_t
        at: cython.pointer[Node] = cython.address(self._nodes[node])
        before: Py_ssize_t = at.threshold
        at.threshold = threshold
        with cython.nogil:
            for i in range(at.start, at.stop if threshold != before else 0):
                row: Py_ssize_t = self._index[i]
                code: Py_ssize_t = self.finder.codes[at.column, row]
                if (code > before) != (code > threshold):
                    real: double = self.finder.records[row, REAL]
                    self._totals[self.end(row, at.left + (code > before)), REAL] -= real
                    self._totals[self.end(row, at.left + (code > threshold)), REAL] += real
            self.partition(node)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def end(self, row: Py_ssize_t, node: Py_ssize_t) -> Py_ssize_t:
        """The leaf that one row reaches from a node."""
        while self._nodes[node].left >= 0:
            at: cython.pointer[Node] = cython.address(self._nodes[node])
            code: uint16_t = self.finder.codes[at.column, row]
            node = at.left + is_right(at, cython.address(self._sides[node, 0]), code)
        return node

    @cython.cfunc
    @cython.exceptval(check=False)
    def row_fit(self, row: Py_ssize_t, answer: cython.const[double][::1]) -> double:
        """What an answer takes off one row's squares."""
        slot: Py_ssize_t
        total: double = 0
        for slot in range(answer.shape[0]):
            amount: double = self.finder.records[row, AMOUNT] * (slot == self.finder.slots[row])
            total += fit(
                self.finder.poisson, self.finder.records[row, WEIGHT], amount, answer[slot]
            )
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def present(self, node: Py_ssize_t) -> cython.bint:
        """Gives the finder a leaf, and says whether it may be split."""
        at: cython.pointer[Node] = cython.address(self._nodes[node])
        totals: cython.p_double = cython.address(self._totals[node, 0])
        rows: cython.pointer[int32_t] = cython.address(self._index[at.start])
        self.finder.begin(at, totals, rows, cython.address(self._sides[node, 0]))
        has_room: cython.bint = totals[REAL] >= 2 * self.finder.least_rows
        return has_room and at.depth < self.max_depth and at.loss > 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _propose(self, node: Py_ssize_t, columns: cython.const[Py_ssize_t][::1]) -> cython.void:
        if self.present(node):
            whole: cython.p_double = cython.NULL
            if self.table_of[node] >= 0:
                whole = cython.address(self.wholes[self.table_of[node], 0])
            self.finder.search(cython.address(columns[0]), columns.shape[0], whole)
            n_rows: Py_ssize_t = self._nodes[node].stop - self._nodes[node].start
            self.work += (n_rows + self.finder.n_cells * self.finder.stride) * (
                columns.shape[0] + 4
            )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _grow(
        self,
        columns: cython.const[Py_ssize_t][::1],
        most_leaves: Py_ssize_t,
        least_score: double,
        fewest_leaves: Py_ssize_t,
    ) -> cython.void:
        i: Py_ssize_t
        n: Py_ssize_t = 0
        nodes: cython.pointer[Node] = cython.address(self._nodes[0])
        for i in range(self.size):
            if nodes[i].left < 0 and self.size < 2 * most_leaves - 1:
                if nodes[i].column < 0:
                    if self.table_of[i] < 0 and self.is_worth_a_table(i, columns):
                        self.count_whole(i, columns)
                    self._propose(i, columns)
                self.open[n] = i
                n += 1
        while n and self.size < 2 * most_leaves - 1:
            best: Py_ssize_t = 0
            for i in range(1, n):
                if nodes[self.open[i]].score > nodes[self.open[best]].score + TIE * nodes[0].loss:
                    best = i
            node: Py_ssize_t = self.open[best]
            is_probing: cython.bint = self.size < 2 * fewest_leaves - 1
            if nodes[node].score <= (-INFINITY if is_probing else least_score):
                break
            n -= 1
            self.open[best] = self.open[n]
            if self._split(node) and self.size < 2 * most_leaves - 1:
                self.count_children(node, columns)
                for i in range(self.size - 2, self.size):
                    self._propose(i, columns)
                    self.open[n] = i
                    n += nodes[i].score > (-INFINITY if is_probing else least_score)
                    if not self.is_worth_a_table(i, columns):
                        self.release(i)
            self.release(node)
        for i in range(self.size):
            self.release(i)

    def make_room(self, columns: cython.const[Py_ssize_t][::1], most_leaves: Py_ssize_t) -> None:
        """Sets aside the tables for one growth."""
        i: Py_ssize_t
        size: Py_ssize_t = 0
        for i in range(columns.shape[0]):
            size += self.finder.table_size(columns[i])
        self.n_free = min(most_leaves + 1, MOST_TABLE_DOUBLES // max(size, 1))
        self.wholes = np.empty((self.n_free, size))
        self.free = np.arange(self.n_free, dtype=np.intp)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_worth_a_table(
        self, node: Py_ssize_t, columns: cython.const[Py_ssize_t][::1]
    ) -> cython.bint:
        at: cython.pointer[Node] = cython.address(self._nodes[node])
        cells: double = (at.stop - at.start) * columns.shape[0]
        may_split: cython.bint = at.depth < self.max_depth and at.loss > 0
        return may_split and cells > ROWS_A_DOUBLE * self.wholes.shape[1]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def count_whole(self, node: Py_ssize_t, columns: cython.const[Py_ssize_t][::1]) -> cython.bint:
        """Gives a node a table of its rows. False if none is free."""
        if not self.n_free:
            return False
        at: cython.pointer[Node] = cython.address(self._nodes[node])
        rows: cython.pointer[int32_t] = cython.address(self._index[at.start])
        whole: cython.p_double = self.new_table(node)
        self.finder.count_whole(at, rows, cython.address(columns[0]), columns.shape[0], whole)
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def new_table(self, node: Py_ssize_t) -> cython.p_double:
        """Gives a node one of the free tables, which is yet to be filled."""
        self.n_free -= 1
        self.table_of[node] = self.free[self.n_free]
        return cython.address(self.wholes[self.table_of[node], 0])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def count_children(
        self, node: Py_ssize_t, columns: cython.const[Py_ssize_t][::1]
    ) -> cython.void:
        """Gives tables to a node's large children. The larger gets the node's, less the other's."""
        child: Py_ssize_t
        left: Py_ssize_t = self._nodes[node].left
        middle: Py_ssize_t = self._nodes[left].stop
        on_right: cython.bint = self._nodes[node].stop - middle > middle - self._nodes[node].start
        larger: Py_ssize_t = left + on_right
        smaller: Py_ssize_t = left + 1 - on_right
        is_large: cython.bint = self.is_worth_a_table(larger, columns)
        if is_large and self.table_of[node] >= 0 and self.count_whole(smaller, columns):
            self.table_of[larger], self.table_of[node] = self.table_of[node], -1
            self.finder.subtract(
                cython.address(self.wholes[self.table_of[larger], 0]),
                cython.address(self.wholes[self.table_of[smaller], 0]),
                self.wholes.shape[1],
            )
            return
        for child in range(left, left + 2):
            if self.is_worth_a_table(child, columns):
                self.count_whole(child, columns)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def release(self, node: Py_ssize_t) -> cython.void:
        """Frees a node's table, if it has one."""
        if self.table_of[node] >= 0:
            self.free[self.n_free], self.table_of[node] = self.table_of[node], -1
            self.n_free += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _split(self, node: Py_ssize_t) -> cython.bint:
        child: Py_ssize_t
        at: cython.pointer[Node] = cython.address(self._nodes[node])
        if at.column < 0:
            return False
        left: Py_ssize_t = self.size
        for child in range(left, left + 2):
            below: cython.pointer[Node] = cython.address(self._nodes[child])
            below[0] = at[0]
            below.column, below.parent_column, below.depth = -1, at.column, at.depth + 1
            below.dated, below.fixed = at.dated or self.finder.dates[at.column], False
        at.left = left
        self.partition(node)
        self.tally(left)
        self.tally(left + 1)
        if min(self._totals[left, REAL], self._totals[left + 1, REAL]) < self.finder.least_rows:
            at.left = at.column = -1
            return False
        self.size += 2
        if self.finder.directions[at.column] and at.threshold:  # or it only sets blanks apart
            self.bound(node)
        self.weigh(left)
        self.weigh(left + 1)
        weight: double = self._totals[node, WEIGHT]
        self.finder.freedom = self.finder.freedom_of(at.loss, weight)
        at.score = self.finder.appraise(
            at,
            weight,
            self._totals[left, WEIGHT] / weight,
            self._nodes[left].loss,
            self._nodes[left + 1].loss,
        )
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def partition(self, node: Py_ssize_t) -> cython.void:
        """Hands a node's rows to its children."""
        at: Node = self._nodes[node]
        rows: cython.pointer[int32_t] = cython.address(self._index[0]) + at.start
        middle: Py_ssize_t = at.stop - self.put_left_first(node, rows, at.stop - at.start)
        self._nodes[at.left].start, self._nodes[at.left + 1].stop = at.start, at.stop
        self._nodes[at.left].stop = self._nodes[at.left + 1].start = middle

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def put_left_first(
        self, node: Py_ssize_t, rows: cython.pointer[int32_t], n_rows: Py_ssize_t
    ) -> Py_ssize_t:
        """Moves the rows that a node sends left to the front, in order. Counts the others."""
        i: Py_ssize_t
        n_right: Py_ssize_t = 0
        at: Node = self._nodes[node]
        spare: cython.pointer[int32_t] = cython.address(self.spare[0])
        side: cython.pointer[uint8_t] = cython.address(self._sides[node, 0])
        codes: cython.pointer[cython.const[uint16_t]] = cython.address(
            self.finder.codes[at.column, 0]
        )
        for i in range(n_rows):
            row: int32_t = rows[i]
            rows[i - n_right] = spare[n_right] = row
            n_right += is_right(cython.address(at), side, codes[row])
        memcpy(rows + n_rows - n_right, spare, 4 * n_right)
        return n_right

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def tally(self, node: Py_ssize_t) -> cython.void:
        """Adds up a node's rows."""
        i: Py_ssize_t
        at: cython.pointer[Node] = cython.address(self._nodes[node])
        totals: cython.p_double = cython.address(self._totals[node, 0])
        weight: double = 0
        real: double = 0
        squares: double = 0
        amount: double = 0
        row_weights: double = 0
        memset(totals, 0, 8 * self._totals.shape[1])
        for i in range(at.start, at.stop):
            row: Py_ssize_t = self._index[i]
            record: cython.pointer[cython.const[double]] = cython.address(
                self.finder.records[row, 0]
            )
            weight += record[WEIGHT]
            real += record[REAL]
            squares += record[SQUARES]
            row_weights += record[WEIGHT] * record[ROW_WEIGHT]
            if self.finder.n_slots == 1:
                amount += record[AMOUNT]
            else:
                totals[AMOUNT + self.finder.slots[row]] += record[AMOUNT]
        totals[WEIGHT], totals[REAL], totals[SQUARES] = weight, real, squares
        totals[AMOUNT] += amount
        at.row_weight = row_weights / weight
        at.dispersion = self.dispersion
        if self.finder.poisson and self.weights.shape[0] and amount > 0:
            at.dispersion = self.dispersion_at(node)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def dispersion_at(self, node: Py_ssize_t) -> double:
        """The `EventSums.dispersion` of a node that has been tallied, and has events."""
        i: Py_ssize_t
        events: double = self._totals[node, AMOUNT]
        rate: double = events / self._totals[node, WEIGHT]
        scatter: double = 0
        squares: double = 0
        for i in range(self._nodes[node].start, self._nodes[node].stop):
            row: Py_ssize_t = self._index[i]
            own: double = self.finder.records[row, AMOUNT]
            gap: double = own - rate * self.finder.records[row, WEIGHT]
            scatter += gap * gap / self.weights[row]
            squares += own * own / self.weights[row]
        return max(scatter / events, min(squares / events, 1))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def weigh(self, node: Py_ssize_t) -> cython.void:
        """Works out a node's loss. What rounding leaves of an exact fit counts as none."""
        slot: Py_ssize_t
        at: cython.pointer[Node] = cython.address(self._nodes[node])
        totals: cython.p_double = cython.address(self._totals[node, 0])
        at.loss = totals[SQUARES]
        for slot in range(AMOUNT, self._totals.shape[1]):
            answer: double = bounded_mean(at, totals[WEIGHT], totals[slot])
            at.loss -= fit(self.finder.poisson, totals[WEIGHT], totals[slot], answer)
        if at.loss <= 1e-11 * abs(totals[SQUARES]):
            at.loss = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def bound(self, node: Py_ssize_t) -> cython.void:
        """Puts a bound between the sides of a monotone cut, as `tree/monotone.py` does."""
        at: cython.pointer[Node] = cython.address(self._nodes[node])
        rises: cython.bint = self.finder.directions[at.column] > 0
        lower: Py_ssize_t = at.left + (not rises)
        upper: Py_ssize_t = at.left + rises
        low: double = bounded_mean(at, self._totals[lower, WEIGHT], self._totals[lower, AMOUNT])
        high: double = bounded_mean(at, self._totals[upper, WEIGHT], self._totals[upper, AMOUNT])
        if low > high:
            low = high = bounded_mean(at, self._totals[node, WEIGHT], self._totals[node, AMOUNT])
        self._nodes[lower].high = self._nodes[upper].low = (low + high) / 2
