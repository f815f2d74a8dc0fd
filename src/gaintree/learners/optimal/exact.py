"""Runs the exact search for one node's subtree, a slice of time at a time, on several threads."""

import threading
import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaintree.learners.optimal.budget import SearchBudget
from gaintree.learners.optimal.cache_kernel import Cache
from gaintree.learners.optimal.draft import SearchNode, TreeDrafter
from gaintree.learners.optimal.rows_kernel import Rowsets, pack
from gaintree.learners.optimal.search_kernel import BranchAndBound
from gaintree.support.arrays import Ints
from gaintree.support.workers import Workers

NO_LIMIT = int(np.iinfo(np.int32).max)
COLUMNS_A_SWEEP = 8
SECONDS_ALONE = 0.003  # most subtrees are solved before another thread could be woken


class RootSplit(NamedTuple):
    """A subtree's cost and first test, or column -1 for a leaf. The least is the best."""

    cost: int
    column: int
    code: int
    left_leaves: int  # the most that each side may have
    right_leaves: int


class SearchedSubtree:
    """The subproblem at one node of a draft, with the cache that all searches of it share."""

    def __init__(self, drafter: TreeDrafter, node: SearchNode, depth: int, leaves: int) -> None:
        self._drafter, self._start_depth = drafter, node.depth
        self._rows = np.sort(node.rows)
        self.problem = drafter.problem.part(self._rows)
        self.depth, self.leaves = depth, leaves
        self.all_rows = pack(np.ones(len(self._rows), bool))
        self._rowsets = Rowsets(self.problem)
        self._cache = Cache(self._rowsets.words)
        self._searches: list[BranchAndBound] = []

    def new_search(self) -> BranchAndBound:
        self._searches.append(search := BranchAndBound(self._rowsets, self._cache))
        return search

    def memory(self) -> int:
        return self._cache.memory() + sum(search.memory() for search in self._searches)

    def lower_bound(self) -> int:
        """A lower bound on the cost of any tree, from the weights of the classes alone."""
        search = BranchAndBound(self._rowsets, self._cache)
        search.start(self.all_rows, self.depth, self.leaves, 0, range(0))
        return search.lower_bound()

    def draft_of(self, first: RootSplit) -> SearchNode:
        """The best tree with this first test. The cache has most of it; the rest is stumps."""
        search = BranchAndBound(self._rowsets, self._cache)
        root = self._drafter.leaf(self._rows.copy(), self._start_depth)
        pending = [(root, first)]
        for node, choice in pending:
            if choice.column < 0:
                continue
            sides = self._drafter.split(node, choice.column, choice.code)
            for side, leaves in zip(sides, choice[-2:], strict=True):
                depth = self.depth - (side.depth - root.depth)
                columns = range(len(self.problem.codes))
                search.start(self._bitset(side.rows), depth, leaves, choice.cost, columns)
                while search.advance(choice.cost):
                    pass
                found = search.best()
                assert found, "a side costs less than the whole"
                pending.append((side, RootSplit(*found)))
        return root

    def _bitset(self, rows: Ints) -> Ints:
        flags = np.zeros(len(self._rows), bool)
        flags[np.searchsorted(self._rows, rows)] = True
        return pack(flags)


class SearchRun:
    """A search for the best tree that costs less than a limit, which can be paused.

    Threads take a column each. `columns` lists them all, in the order in which to try them first.
    """

    def __init__(
        self, subtree: SearchedSubtree, limit: int, workers: Workers, columns: Sequence[int] = ()
    ) -> None:
        self._subtree, self._workers = subtree, workers
        self.limit = limit
        self.best: RootSplit | None = None
        n_columns = len(subtree.problem.codes)
        # A limit on leaves only multiplies the work, if the limit on cost implies it.
        implied = limit <= (subtree.leaves + 1) * subtree.problem.price
        self._leaves = NO_LIMIT if implied else subtree.leaves
        affordable_leaves = (limit - 1) // subtree.problem.price
        if min(subtree.depth, subtree.leaves - 1, affordable_leaves - 1) > 2:
            tasks = [range(column, column + 1) for column in columns or range(n_columns)]
        else:
            # The solvers for depth two do many columns for the price of one.
            step = max(COLUMNS_A_SWEEP, -(-n_columns // workers.threads))
            tasks = [range(n_columns)[start : start + step] for start in range(0, n_columns, step)]
        self._waiting = deque(tasks)
        self._n_tasks = len(tasks)
        self._bounds: list[int] = []  # one for each finished task
        self._running: dict[int, range] = {}
        self._searches: dict[int, BranchAndBound] = {}
        self._lock = threading.Lock()

    @property
    def progress(self) -> float:
        return len(self._bounds) / self._n_tasks

    @property
    def finished(self) -> bool:
        return len(self._bounds) == self._n_tasks

    @property
    def lower_bound(self) -> int:
        """A lower bound on the cost of any tree, once the search has finished."""
        return min(self._bounds)

    def run(self, seconds: float, budget: SearchBudget) -> None:
        """Searches for up to so many more seconds. Raises `Halted` if the budget runs out."""
        now = time.monotonic()
        end = min(now + seconds, budget.deadline)
        if not self._searches:
            self._work(0, min(end, now + SECONDS_ALONE), budget.memory)
        if not self.finished:
            threads = range(min(self._workers.threads, self._n_tasks))
            self._workers.map(lambda thread: self._work(thread, end, budget.memory), threads)
        if not self.finished:
            budget.check(self._subtree.memory())

    def _work(self, thread: int, end: float, memory: int) -> None:
        subtree = self._subtree
        while time.monotonic() < end and subtree.memory() <= memory:
            if thread not in self._running:
                try:
                    columns = self._waiting.popleft()
                except IndexError:
                    return
                self._running[thread] = columns
                if thread not in self._searches:
                    self._searches[thread] = subtree.new_search()
                self._searches[thread].start(
                    subtree.all_rows, subtree.depth, self._leaves, self._limit_for(columns), columns
                )
            search = self._searches[thread]
            unfinished = search.advance(self._limit_for(self._running[thread]))
            if found := search.best():
                with self._lock:
                    if found[0] < self.limit and (not self.best or found < self.best):
                        self.best = RootSplit(*found)
            if not unfinished:
                del self._running[thread]
                self._bounds.append(search.lower_bound())

    def _limit_for(self, columns: range) -> int:
        """The cost that a tree on these columns must be under. Earlier columns win ties."""
        best = self.best
        return min(self.limit, best.cost + (columns.start <= best.column)) if best else self.limit
