"""Improves a tree from the bottom up, by solving its subtrees exactly, the smallest first."""

import heapq
import itertools
import math
import time
from collections.abc import Generator

from gaintree.learners.optimal.allowance import Allowance, Halted
from gaintree.learners.optimal.draft import Draft, Drafter
from gaintree.learners.optimal.exact import Attempt, SearchedSubtree
from gaintree.support.workers import Workers
from gaintree.tree.evidence import Halt

SLICE_SECONDS = 0.05
SECONDS_A_CELL = 1e-6  # for a first try at a subtree
PATIENCE = 4  # how much longer each further try gets


def polish(
    root: Draft,
    max_depth: int,
    max_leaves: int,
    drafter: Drafter,
    workers: Workers,
    allowance: Allowance,
) -> Generator[int, None, None]:
    """Changes the tree below its root, and yields its cost after each small piece of work."""
    problem = drafter.problem
    nodes = root.drafts()
    parents = {side: node for node in nodes if node.split for side in node.children}
    unsolved = dict.fromkeys(parents.values(), 2)  # how many of each node's sides
    errors, leaves = root.errors_and_leaves()
    ticket = itertools.count()

    def first_try(node: Draft) -> tuple[float, int, Draft]:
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
            attempt = Attempt(subtree, subtree.problem.cost(own_errors, own_leaves), workers)
            try:
                spent = 0.0
                while spent < seconds and not attempt.finished:
                    started = time.monotonic()
                    attempt.run(SLICE_SECONDS, allowance)
                    spent += time.monotonic() - started
                    yield problem.cost(errors, leaves)
            except Halted as halted:
                if halted.cause is not Halt.MEMORY:
                    raise
                seconds = math.inf
            finally:
                if attempt.best:
                    better = subtree.drafted(attempt.best)
                    node.fork(better.split, better.children, better.high)
            new_errors, new_leaves = node.errors_and_leaves()
            errors, leaves = errors + new_errors - own_errors, leaves + new_leaves - own_leaves
            solved = attempt.finished
        if solved:
            unsolved[parent := parents[node]] -= 1
            if not unsolved[parent]:
                heapq.heappush(queue, first_try(parent))
        elif seconds < math.inf:
            heapq.heappush(queue, (seconds * PATIENCE, next(ticket), node))
        allowance.check()
        yield problem.cost(errors, leaves)
