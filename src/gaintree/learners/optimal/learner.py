"""Shares the time between improving a tree, proving the best one, and bounding its cost."""

import contextlib
import time
from dataclasses import replace

from gaintree import limits
from gaintree.learners.optimal.allowance import Allowance, Halted
from gaintree.learners.optimal.certify import certify
from gaintree.learners.optimal.draft import Drafter, counted
from gaintree.learners.optimal.exact import NO_LIMIT, Attempt, Choice, SearchedSubtree
from gaintree.learners.optimal.greedy import draft_like, greedy_tree
from gaintree.learners.optimal.polish import SECONDS_A_CELL, SLICE_SECONDS, polish
from gaintree.learners.optimal.problem import Techniques, encode
from gaintree.options import TreeOptions
from gaintree.support.memory import budget
from gaintree.support.progress import Progress
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Certificate, Halt
from gaintree.tree.split import Splits
from gaintree.tree.tree import Tree

DEFAULT_SECONDS = 60.0
GREEDY_SECONDS = 2.0  # the first tree gets this long, however short the time limit
BOUNDING_SHARE = 0.2  # of the time that the proof gets, once it has proved slow
SLOW_PROOF_SECONDS = 3.0
EVERY_TECHNIQUE = Techniques()


def learn_optimal(
    table: Table,
    options: TreeOptions,
    workers: Workers,
    progress: Progress,
    techniques: Techniques = EVERY_TECHNIQUE,
) -> tuple[Tree, Certificate]:
    """The best tree that was found before a limit or Ctrl-C, and what was proved about it."""
    started = time.monotonic()
    seconds = DEFAULT_SECONDS if options.time_limit is None else options.time_limit
    allowance = Allowance(started + seconds, budget(options.memory_limit))
    first_allowance = replace(allowance, deadline=started + max(seconds, GREEDY_SECONDS))
    learner = halt = None
    try:
        progress.update(None, "Growing a first tree")
        problem = encode(table, options.min_leaf, techniques, workers, first_allowance)
        learner = Learner(Drafter(table, problem), options, workers, progress)
        memory = learner.grow(first_allowance)
        learner.search(replace(allowance, memory=allowance.memory - memory))
    except Halted as halted:
        halt = halted.cause
    except MemoryError:
        halt = Halt.MEMORY
    except KeyboardInterrupt:
        halt = Halt.INTERRUPT
    if learner:
        return learner.result(halt)
    leaf = counted(Splits.of([None]), table)
    errors = float(Criterion.ERRORS.loss(leaf.counts.weighted)[0])
    return leaf, Certificate(not errors, errors, 0.0, halt=halt)


class Learner:
    """Holds a valid answer at every moment."""

    def __init__(
        self, drafter: Drafter, options: TreeOptions, workers: Workers, progress: Progress
    ) -> None:
        self._drafter, self._problem = drafter, drafter.problem
        self._workers, self._progress = workers, progress
        depth = limits.MAX_DEPTH if options.max_depth is None else options.max_depth
        self._depth = min(depth, limits.MAX_DEPTH)
        self._leaves = min(options.max_leaves or NO_LIMIT, NO_LIMIT)
        self._min_leaf = options.min_leaf or 0
        self._root = drafter.root()
        self._columns: list[int] = []  # the most promising first
        self._whole: SearchedSubtree | None = None
        self._proof: Attempt | None = None
        self._bounding: Attempt | None = None
        self._lower = self._problem.price  # on the cost of every tree

    def grow(self, allowance: Allowance) -> int:
        tree, self._columns = greedy_tree(
            self._drafter, self._depth, self._leaves, self._min_leaf, self._workers, allowance
        )
        return draft_like(tree, self._root, self._drafter, allowance)

    def search(self, allowance: Allowance) -> None:
        """Returns once the best tree is proved. Polishing has a head start on a large table."""
        started = time.monotonic()
        allowance.check()
        seconds = allowance.deadline - started
        cost = self._problem.cost(*self._root.errors_and_leaves())
        self._whole = SearchedSubtree(self._drafter, self._root, self._depth, self._leaves)
        self._proof = Attempt(self._whole, cost + 1, self._workers, self._columns)
        self._lower = self._whole.lower_bound()

        for_polish = replace(allowance, memory=allowance.memory // 4)
        for_proof = replace(allowance, memory=allowance.memory - for_polish.memory)
        polishing = polish(
            self._root, self._depth, self._leaves, self._drafter, self._workers, for_polish
        )
        head_start = SECONDS_A_CELL * self._problem.codes.size
        with contextlib.closing(polishing):
            while not self._proof.finished:
                turn_starts = time.monotonic()
                elapsed = turn_starts - started
                self._show(cost, max(elapsed / seconds, self._proof.progress))
                for cost in polishing:  # noqa: B007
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

    def _raise_bound(self, whole: SearchedSubtree, cost: int, allowance: Allowance) -> None:
        """Shows that no tree is below some cost, which is quick if that is well below the best."""
        problem = self._problem
        if self._bounding is None:
            step = self._lower // 8 + problem.price
            if cost > problem.least_error:
                step = self._lower // 4 + problem.least_error
            if self._lower + step >= cost:
                return
            self._bounding = Attempt(whole, self._lower + step, self._workers, self._columns)
        self._bounding.run(BOUNDING_SHARE * SLICE_SECONDS, allowance)
        if self._bounding.finished:
            if self._bounding.best:
                self._proof = self._bounding
            else:
                self._lower, self._bounding = self._bounding.lower_bound, None

    def _choices(self) -> list[Choice]:
        return [
            attempt.best for attempt in (self._proof, self._bounding) if attempt and attempt.best
        ]

    def _best_cost(self, polished: int) -> int:
        return min([polished, *(choice.cost for choice in self._choices())])

    def _show(self, polished: int, share: float) -> None:
        problem = self._problem
        errors = (self._best_cost(polished) // problem.scale + problem.floor) * problem.unit
        self._progress.update(share, f"Searching; the best so far has {float(errors):.6g} errors")

    def result(self, halt: Halt | None) -> tuple[Tree, Certificate]:
        problem, root = self._problem, self._root
        top = min(self._choices(), default=None)
        if self._whole and top and top.cost <= problem.cost(*root.errors_and_leaves()):
            root = self._whole.drafted(top)
        lower = top.cost if top and self._proof and self._proof.finished else self._lower
        most_leaves = min(self._leaves, len(problem), 2**self._depth)
        certificate = certify(problem, *root.errors_and_leaves(), lower, most_leaves, halt)
        return self._drafter.finished(root), certificate
