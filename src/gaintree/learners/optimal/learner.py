"""Shares the time between improving a tree, proving the best one, and bounding its cost."""

import contextlib
import time
from dataclasses import replace

from gaintree import limits
from gaintree.fitting.job import Job
from gaintree.learners.optimal.budget import Halted, SearchBudget
from gaintree.learners.optimal.draft import TreeDrafter, finished_tree
from gaintree.learners.optimal.exact import NO_LIMIT, RootSplit, SearchedSubtree, SearchRun
from gaintree.learners.optimal.greedy import copy_splits, greedy_tree
from gaintree.learners.optimal.local_search import SECONDS_A_CELL, SLICE_SECONDS, improve_subtrees
from gaintree.learners.optimal.problem import SearchProblem, Techniques, encode
from gaintree.support import memory
from gaintree.support.progress import Progress
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import TIE, Certificate, StopReason
from gaintree.tree.tree import Tree

DEFAULT_SECONDS = 60.0
GREEDY_SECONDS = 2.0  # the first tree gets this long, however short the time limit
BOUNDING_SHARE = 0.2  # of the time that the proof gets, once it has proved slow
SLOW_PROOF_SECONDS = 3.0
EVERY_TECHNIQUE = Techniques()


def learn_optimal(
    table: Table, job: Job, workers: Workers, techniques: Techniques = EVERY_TECHNIQUE
) -> tuple[Tree, Certificate]:
    """The best tree that was found before a limit or Ctrl-C, and what was proved about it."""
    started, progress = time.monotonic(), job.progress or Progress("")
    seconds = DEFAULT_SECONDS if job.time_limit is None else job.time_limit
    budget = SearchBudget(started + seconds, memory.budget(job.memory_limit))
    greedy_budget = replace(budget, deadline=started + max(seconds, GREEDY_SECONDS))
    search = halt = None
    try:
        progress.update(None, "Growing a first tree")
        problem = encode(table, job.min_leaf, techniques, workers, greedy_budget)
        search = AnytimeSearch(TreeDrafter(table, problem), job, workers, progress)
        tree_bytes = search.grow_greedily(greedy_budget)
        search.run(replace(budget, memory=budget.memory - tree_bytes))
    except Halted as halted:
        halt = halted.cause
    except MemoryError:
        halt = StopReason.MEMORY
    except KeyboardInterrupt:
        halt = StopReason.INTERRUPT
    if search:
        return search.result(halt)
    leaf = finished_tree(None, table)
    errors = float(Criterion.ERRORS.loss(leaf.counts.weighted)[0])
    return leaf, Certificate(not errors, errors, 0.0, halt=halt)


class AnytimeSearch:
    """The search for the best tree, which holds a valid answer at every moment."""

    def __init__(
        self, drafter: TreeDrafter, job: Job, workers: Workers, progress: Progress
    ) -> None:
        self._drafter, self._problem = drafter, drafter.problem
        self._workers, self._progress = workers, progress
        depth = limits.MAX_DEPTH if job.max_depth is None else job.max_depth
        self._depth = min(depth, limits.MAX_DEPTH)
        self._leaves = min(job.max_leaves or NO_LIMIT, NO_LIMIT)
        self._min_leaf = job.min_leaf or 0
        self._root = drafter.root()
        self._columns: list[int] = []  # the most promising first
        self._whole: SearchedSubtree | None = None
        self._proof: SearchRun | None = None  # for a tree no worse than the best so far
        self._bounding: SearchRun | None = None  # for a far better one, to raise the lower bound
        self._lower_bound = self._problem.price  # a bound on the cost of every tree

    def grow_greedily(self, budget: SearchBudget) -> int:
        """Makes the first tree, and returns the bytes that it takes."""
        tree, self._columns = greedy_tree(
            self._drafter, self._depth, self._leaves, self._min_leaf, self._workers, budget
        )
        return copy_splits(tree, self._root, self._drafter, budget)

    def run(self, budget: SearchBudget) -> None:
        """Takes turns at local search and at the proof, and returns once that is complete."""
        started = time.monotonic()
        budget.check()
        seconds = budget.deadline - started
        cost = self._problem.cost(*self._root.errors_and_leaves())
        self._whole = SearchedSubtree(self._drafter, self._root, self._depth, self._leaves)
        self._proof = SearchRun(self._whole, cost + 1, self._workers, self._columns)
        self._lower_bound = self._whole.lower_bound()

        for_local = replace(budget, memory=budget.memory // 4)
        for_proof = replace(budget, memory=budget.memory - for_local.memory)
        improving = improve_subtrees(
            self._root, self._depth, self._leaves, self._drafter, self._workers, for_local
        )
        head_start = SECONDS_A_CELL * self._problem.codes.size  # of the local search
        with contextlib.closing(improving):
            while not self._proof.finished:
                turn_starts = time.monotonic()
                elapsed = turn_starts - started
                self._show(cost, max(elapsed / seconds, self._proof.progress))
                for cost in improving:  # noqa: B007
                    if time.monotonic() > turn_starts + SLICE_SECONDS:
                        break
                else:
                    head_start = 0
                if elapsed < head_start:
                    continue
                self._proof.limit = cost + 1
                self._proof.run(SLICE_SECONDS, for_proof)
                if not self._proof.finished and elapsed > min(seconds / 10, SLOW_PROOF_SECONDS):
                    self._raise_bound(self._whole, self._best_cost(cost), for_proof)

    def _raise_bound(self, whole: SearchedSubtree, cost: int, budget: SearchBudget) -> None:
        """Shows that no tree is below some cost, which is quick if that is well below the best."""
        problem = self._problem
        if self._bounding is None:
            step = self._lower_bound // 8 + problem.price
            if cost > problem.least_error:
                step = self._lower_bound // 4 + problem.least_error
            if self._lower_bound + step >= cost:
                return
            self._bounding = SearchRun(
                whole, self._lower_bound + step, self._workers, self._columns
            )
        self._bounding.run(BOUNDING_SHARE * SLICE_SECONDS, budget)
        if self._bounding.finished:
            if self._bounding.best:
                self._proof = self._bounding
            else:
                self._lower_bound, self._bounding = self._bounding.lower_bound, None

    def _found(self) -> list[RootSplit]:
        """The first tests of the best trees that the exact searches have found."""
        return [
            search_run.best
            for search_run in (self._proof, self._bounding)
            if search_run and search_run.best
        ]

    def _best_cost(self, local_cost: int) -> int:
        return min([local_cost, *(choice.cost for choice in self._found())])

    def _show(self, local_cost: int, share: float) -> None:
        problem = self._problem
        errors = (
            self._best_cost(local_cost) // problem.scale + problem.unavoidable_errors
        ) * problem.unit
        self._progress.update(share, f"Searching; the best so far has {float(errors):.6g} errors")

    def result(self, halt: StopReason | None) -> tuple[Tree, Certificate]:
        problem, root = self._problem, self._root
        best = min(self._found(), default=None)
        if self._whole and best and best.cost <= problem.cost(*root.errors_and_leaves()):
            root = self._whole.draft_of(best)
        lower = best.cost if best and self._proof and self._proof.finished else self._lower_bound
        most_leaves = min(self._leaves, len(problem), 2**self._depth)
        certificate = _certificate(problem, *root.errors_and_leaves(), lower, most_leaves, halt)
        return finished_tree(root, self._drafter.table), certificate


def _certificate(
    problem: SearchProblem,
    errors: int,
    leaves: int,
    lower: int,
    most_leaves: int,
    halt: StopReason | None,
) -> Certificate:
    """What is proved of a tree with these errors and leaves, if none costs less than `lower`."""
    unavoidable, rounding = problem.unavoidable_errors, problem.rounding_error
    weighted_errors = float(errors * problem.unit)
    # With rounded weights, a tree of fewer errors could hide behind the price of its leaves.
    hidden = problem.price * most_leaves + rounding
    is_precise = not rounding or hidden < min(int(problem.weights.min()), TIE * problem.weight)
    if lower >= problem.cost(errors, leaves) and (is_precise or errors == unavoidable):
        return Certificate(True, weighted_errors, weighted_errors, leaves, halt)
    least_errors = unavoidable + max(0, -((hidden - lower) // problem.scale))
    cost_of_leaves = lower - problem.cost(errors, 0) - rounding
    least_leaves = max(1, -(-cost_of_leaves // problem.price))
    return Certificate(
        False, weighted_errors, float(least_errors * problem.unit), least_leaves, halt
    )
