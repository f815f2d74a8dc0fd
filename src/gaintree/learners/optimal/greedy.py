"""The first answer: a tree grown by Gini impurity, and cut back to the limit on leaves."""

import heapq
import itertools
from collections.abc import Sequence
from typing import TypeAlias

from gaintree.learners.optimal.allowance import Allowance
from gaintree.learners.optimal.draft import Draft, Drafter
from gaintree.learners.optimal.problem import Problem, column_batches
from gaintree.learners.optimal.scan_kernel import StumpFinder
from gaintree.support.arrays import Ints
from gaintree.support.workers import Workers

OVERGROWTH = 4  # a split that gains little may lead to one that gains much
SAMPLE_ROWS = 20_000  # at a large node, these pick the columns that all the rows then try
SHORTLIST = 3
NODE_BYTES = 1_000
CATEGORY_BYTES = 16  # for each category that a split lists

Test: TypeAlias = tuple[float, int, int]  # its gain, column and code


class GiniRanker:
    def __init__(self, problem: Problem, workers: Workers, allowance: Allowance) -> None:
        self._problem, self._workers, self._allowance = problem, workers, allowance
        self._idle: list[StumpFinder] = []

    def tests(self, node: Draft) -> list[Test]:
        """The best test of each column that is worth a look, in column order."""
        columns: Sequence[int] = range(len(self._problem.codes))
        if len(node.rows) >= 2 * SAMPLE_ROWS and len(columns) > SHORTLIST:
            sample = node.rows[:: len(node.rows) // SAMPLE_ROWS].copy()
            leaders = heapq.nlargest(SHORTLIST, self._scan(sample, columns))
            if leaders and leaders[0][0] > 0:
                columns = sorted(column for _, column, _ in leaders)
        return self._scan(node.rows, columns)

    def _scan(self, rows: Ints, columns: Sequence[int]) -> list[Test]:
        def scan(batch: Sequence[int]) -> list[Test]:
            self._allowance.check()
            try:
                scanner = self._idle.pop()
            except IndexError:
                scanner = StumpFinder(self._problem)
            tests = scanner.best_by_gini(rows, batch)
            self._idle.append(scanner)
            return tests

        batches = column_batches(columns, len(rows))
        return list(itertools.chain(*self._workers.map(scan, batches, len(columns) * len(rows))))


def grow(
    root: Draft,
    max_depth: int,
    max_leaves: int,
    drafter: Drafter,
    ranker: GiniRanker,
    allowance: Allowance,
) -> int:
    """Makes the best splits first, in case it is cut short. Returns the memory that it used."""
    candidates: list[tuple[float, int, int, int, Draft]] = []
    ticket = itertools.count()
    fresh: tuple[Draft, ...] = (root,)
    memory = 0
    try:
        for _ in range(OVERGROWTH * (max_leaves - 1)):
            for node in fresh:
                if node.errors and node.depth < max_depth and (tests := ranker.tests(node)):
                    gain, column, code = max(tests, key=lambda test: test[0])
                    heapq.heappush(candidates, (-gain, next(ticket), column, code, node))
            if not candidates:
                break
            *_, column, code, node = heapq.heappop(candidates)
            fresh = drafter.split(node, column, code)
            listed = len(node.fork.codes) if node.fork else 0
            memory += 2 * (NODE_BYTES + 2 * node.totals.nbytes) + CATEGORY_BYTES * listed
            allowance.check(memory)
    finally:
        _cut_back(root, max_leaves)
    return memory


def _cut_back(root: Draft, max_leaves: int) -> None:
    """Undoes splits that save no errors, and those that save fewest while there are too many."""
    nodes = root.nodes()
    parents = {side: node for node in nodes if node.fork for side in node.fork.sides}
    twigs: list[tuple[int, int, Draft]] = []
    ticket = itertools.count()

    def consider(node: Draft | None) -> None:
        if node and node.fork and not any(side.fork for side in node.fork.sides):
            saved = node.errors - sum(side.errors for side in node.fork.sides)
            heapq.heappush(twigs, (saved, next(ticket), node))

    for node in nodes:
        consider(node)
    leaves = (len(nodes) + 1) // 2
    while twigs and (leaves > max_leaves or twigs[0][0] == 0):
        *_, node = heapq.heappop(twigs)
        node.fork = None
        leaves -= 1
        consider(parents.get(node))
