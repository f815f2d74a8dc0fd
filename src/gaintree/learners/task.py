"""An algorithm, a source and the checked options: all that is needed to learn a tree."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.fitting.job import Job
from gaintree.fitting.leaf_limit import forced_leaves, within_leaf_limit
from gaintree.fitting.notices import (
    date_notices,
    leakage_notices,
    rare_value_notices,
    unbound_formula_notices,
)
from gaintree.fitting.pruning import best_first
from gaintree.learners.algorithms import Algorithm
from gaintree.learners.checks import job_for
from gaintree.options import TableOptions, TreeOptions, remembered
from gaintree.sources.memory import MemorySource
from gaintree.sources.source import Source
from gaintree.support.progress import Progress
from gaintree.targets.decisions import asked_decision
from gaintree.tree.evidence import Certificate
from gaintree.tree.tree import Tree

FEW_LEAVES = 8  # such a limit may stop growth above splits that would have swayed pruning


class Learned(NamedTuple):
    tree: Tree
    certificate: Certificate | None = None
    notices: Sequence[str] = ()  # the learner's own


class Task:
    def __init__(
        self,
        algorithm: Algorithm,
        source: Source,
        notices: Sequence[str],
        roles: TableOptions,
        options: TreeOptions,
        progress: Progress,
        worksheet: bool = False,
    ) -> None:
        """Refuses what does not suit the table, before the slow work. `validation` is a Frame."""
        schema = source.schema
        self.algorithm = algorithm
        rows = schema.target.stats(source.unweighted().stats)
        self.decision = asked_decision(schema, rows, options)
        job = job_for(self.algorithm, options, schema, source.n_rows, self.decision.positive)
        class_weights = self.decision.class_weights(source.stats[0])
        self.job = replace(
            job,
            worksheet=worksheet,
            progress=progress,
            decision=self.decision,
            class_weights=class_weights,
        )
        if options.validation is not None:
            from gaintree.fitting.validation_rows import ValidationRows

            options = options if options.prune == "pre" else replace(options, prune="post")
            held_out = ValidationRows(options.validation, source, roles)
            self.job = replace(self.job, validation=held_out.pruning(str(options.prune)))
            notices = [*notices, *held_out.notices]
        self.source, self.options, self.notices = source, options, notices
        self.remembered = remembered(roles, options)

    def learned(self, job: Job | None = None, source: Source | None = None) -> Learned:
        """By default, under its own job and from all its rows."""
        job, source = replace(job or self.job, notices=[]), source or self.source
        if self.algorithm.learn:
            tree = self.algorithm.learn(source, job)
            return Learned(self._finished(tree, source), None, job.notices)

        from gaintree.learners.optimal import learn_optimal

        assert isinstance(source, MemorySource) and job.progress
        options = replace(
            self.options, max_depth=job.max_depth, max_leaves=job.max_leaves, min_leaf=job.min_leaf
        )
        tree, certificate = learn_optimal(source.table, options, source.workers, job.progress)
        return Learned(self._finished(tree, source), certificate)

    def learned_at(self, sizes: Sequence[int]) -> Iterator[Learned]:
        """With no `max_leaves`, and then with each of these until more would change nothing."""
        if self.algorithm.learn_sizes:
            job = replace(self.job, notices=[])
            default, trees = self.algorithm.learn_sizes(self.source, job, sizes)
            yield Learned(self._finished(default, self.source), None, job.notices)
            yield from (Learned(self._finished(each, self.source)) for each in trees)
            return
        yield (whole := self.learned())
        for size in sizes:
            if size >= whole.tree.n_leaves:
                yield whole
                return
            job = replace(self.job, max_leaves=max(size, forced_leaves(whole.tree)))
            shallow = job.prune and size <= FEW_LEAVES
            if self.algorithm.best_first and not shallow and _has_room(whole.tree, size):
                yield Learned(within_leaf_limit(whole.tree, job))
            else:
                yield self.learned(job)

    def notices_on(self, tree: Tree) -> tuple[str, ...]:
        """Those of the table, and any about this tree of it."""
        rare = rare_value_notices(tree, self.source) if self.algorithm.trusts_rare_values else ()
        schema = self.source.schema
        doubts = (*leakage_notices(schema, tree), *rare, *date_notices(schema, tree))
        return (*self.notices, *doubts, *unbound_formula_notices(schema, tree))

    def _finished(self, tree: Tree, source: Source) -> Tree:
        tree = source.with_real_rows(tree)
        return source.with_population(tree.with_decision(self.decision))


def _has_room(tree: Tree, max_leaves: int) -> bool:
    """Whether growth to that size would meet no split of too many branches, and choose another."""
    kept = best_first(tree, tree.method.criterion.loss(tree.counts.weighted), max_leaves)
    room = max_leaves - tree.depths
    met = np.append(True, kept[tree.parent[1:]]) & (room > 1)
    return not (met & (tree.splits.n_branches > room)).any()
