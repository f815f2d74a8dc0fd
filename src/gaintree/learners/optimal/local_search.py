"""Local search: improves a tree by solving its subtrees exactly, from the bottom up."""

import heapq
import itertools
import math
import time
from collections.abc import Generator

from gaintree.learners.optimal.budget import Halted, SearchBudget
from gaintree.learners.optimal.draft import SearchNode, TreeDrafter
from gaintree.learners.optimal.exact import SearchedSubtree, SearchRun
from gaintree.support.workers import Workers
from gaintree.tree.evidence import StopReason

SLICE_SECONDS = 0.05
SECONDS_A_CELL = 1e-6  # for a first try at a subtree
PATIENCE = 4  # how much longer each further try gets


def improve_subtrees(
    root: SearchNode,
    max_depth: int,
    max_leaves: int,
    drafter: TreeDrafter,
    workers: Workers,
    budget: SearchBudget,
) -> Generator[int, None, None]:
    """Changes the tree below its root, and yields its cost after each small piece of work."""
    problem = drafter.problem
    nodes = root.nodes()
    parents = {side: node for node in nodes if node.split for side in node.children}
    unsolved = dict.fromkeys(parents.values(), 2)  # each node's children that are not yet solved
    errors, leaves = root.errors_and_leaves()
    ticket = itertools.count()  # breaks ties in the queue

    def first_try(node: SearchNode) -> tuple[float, int, SearchNode]:
        """A node's entry in the queue, which starts with the seconds that it may take."""
        cells = len(node.rows) * len(problem.codes)
        return SLICE_SECONDS + SECONDS_A_CELL * cells, next(ticket), node

    queue = sorted(first_try(node) for node in nodes if not node.split)
    while queue:
        seconds, _, node = heapq.heappop(queue)
        if node is root:
            return
        own_errors, own_leaves = node.errors_and_leaves()
        room = max_leaves - leaves + own_leaves
        solved = node.depth == max_depth or room == 1 or (own_errors == 0 and own_leaves <= 2)
        if not solved:
            subtree = SearchedSubtree(drafter, node, max_depth - node.depth, room)
            search_run = SearchRun(subtree, subtree.problem.cost(own_errors, own_leaves), workers)
            try:
                spent = 0.0
                while spent < seconds and not search_run.finished:
                    started = time.monotonic()
                    search_run.run(SLICE_SECONDS, budget)
                    spent += time.monotonic() - started
                    yield problem.cost(errors, leaves)
            except Halted as halted:
                if halted.cause is not StopReason.MEMORY:
                    raise
                seconds = math.inf
            finally:
                if search_run.best:
                    better = subtree.draft_of(search_run.best)
                    node.set_split(better.split, better.children, better.high)
            new_errors, new_leaves = node.errors_and_leaves()
            errors, leaves = errors + new_errors - own_errors, leaves + new_leaves - own_leaves
            solved = search_run.finished
        if solved:
            unsolved[parent := parents[node]] -= 1
            if not unsolved[parent]:
                heapq.heappush(queue, first_try(parent))
        elif seconds < math.inf:
            heapq.heappush(queue, (seconds * PATIENCE, next(ticket), node))
        budget.check()
        yield problem.cost(errors, leaves)
