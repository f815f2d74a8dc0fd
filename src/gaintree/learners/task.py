"""An algorithm, a source and the checked options: all that is needed to learn a tree."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from gaintree.fitting.job import Job
from gaintree.fitting.leaf_limit import cutting_equals_growing, forced_leaves, within_leaf_limit
from gaintree.fitting.notices import (
    date_notices,
    leakage_notices,
    rare_value_notices,
    unbound_formula_notices,
)
from gaintree.learners.algorithms import Algorithm, algorithm_for
from gaintree.learners.checks import job_for
from gaintree.options import TableOptions, TreeOptions, remembered
from gaintree.predict.percentiles import with_distributions
from gaintree.sources.memory import MemorySource
from gaintree.sources.source import Source
from gaintree.support.progress import Progress
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.targets.decisions import asked_decision
from gaintree.tree.evidence import Certificate
from gaintree.tree.tree import Tree

FEW_LEAVES = 8  # such a limit may stop growth above splits that would have swayed pruning


class Learned(NamedTuple):
    """A tree, with what its learner proved of it and has to say of it."""

    tree: Tree
    certificate: Certificate | None = None
    notices: Sequence[str] = ()


class Task:
    """A fit that is ready to run. Making one refuses the options that do not suit the table.

    The options must have passed `check_options`, and any `validation` must be a Frame.
    """

    def __init__(
        self,
        algorithm: Algorithm,
        source: Source,
        notices: Sequence[str],
        table_options: TableOptions,
        options: TreeOptions,
        progress: Progress | None = None,
    ) -> None:
        schema = source.schema
        rows = schema.target.stats(source.unweighted().stats)
        self.decision = asked_decision(schema, rows, options)
        job = job_for(algorithm, options, source, self.decision)
        validation = None
        if options.validation is not None:
            from gaintree.fitting.validation_rows import ValidationRows

            options = options if options.prune == "pre" else replace(options, prune="post")
            held_out = ValidationRows(options.validation, source, table_options)
            validation = held_out.pruning(str(options.prune))
            notices = [*notices, *held_out.notices]
        self.job = replace(job, validation=validation, progress=progress)
        self.algorithm, self.source = algorithm, source
        self.options, self.notices = options, notices
        self.remembered = remembered(table_options, options)

    @classmethod
    def in_memory(
        cls,
        table: Table,
        table_options: TableOptions,
        options: TreeOptions,
        workers: Workers,
        progress: Progress | None = None,
        sample: Table | None = None,
    ) -> Self:
        """The task for a typed table and any `sample` of it, with the algorithm that suits it."""
        if table.file_weights:  # which the model must remember, as if the option had named them
            table_options = replace(table_options, weights=table.file_weights)
        algorithm = algorithm_for(options, table)
        source = MemorySource.of(table, algorithm.binned, workers, sample)
        return cls(algorithm, source, table.notices, table_options, options, progress)

    def learned(self, job: Job | None = None, source: Source | None = None) -> Learned:
        """Learns a tree: by default, under the task's own job and from all its rows."""
        job, source = replace(job or self.job, notices=[]), source or self.source
        if self.algorithm.learn:
            tree, certificate = self.algorithm.learn(source, job), None
        else:
            from gaintree.learners.optimal import learn_optimal

            assert isinstance(source, MemorySource)
            tree, certificate = learn_optimal(source.table, job, source.workers)
        return Learned(self._finished(tree, source), certificate, job.notices)

    def learned_at(self, sizes: Sequence[int]) -> Iterator[Learned]:
        """The tree with no `max_leaves`, then one for each size until more would change nothing."""
        if self.algorithm.learn_sizes:
            job = replace(self.job, notices=[])
            default, trees = self.algorithm.learn_sizes(self.source, job, sizes)
            yield Learned(self._finished(default, self.source), None, job.notices)
            yield from (Learned(self._finished(each, self.source)) for each in trees)
            return
        yield (full := self.learned())
        for size in sizes:
            if size >= full.tree.n_leaves:
                yield full
                return
            job = replace(self.job, max_leaves=max(size, forced_leaves(full.tree)))
            can_cut = self.algorithm.best_first and not (job.prune and size <= FEW_LEAVES)
            if can_cut and cutting_equals_growing(full.tree, size):
                yield Learned(within_leaf_limit(full.tree, job))
            else:
                yield self.learned(job)

    def notices_on(self, tree: Tree) -> tuple[str, ...]:
        """The table's notices, and then any about this tree of it."""
        rare = rare_value_notices(tree, self.source) if self.algorithm.trusts_rare_values else ()
        schema = self.source.schema
        of_tree = (*leakage_notices(schema, tree), *rare, *date_notices(schema, tree))
        return (*self.notices, *of_tree, *unbound_formula_notices(schema, tree))

    def counted(self, tree: Tree, source: Source) -> Tree:
        """A tree that has a source's real rows, with all the other counts that a model keeps."""
        tree = source.with_population(tree)
        if not tree.target.has_distributions:
            return tree
        amounts, min_leaf = source.amounts(tree).amounts, self.remembered.get("min_leaf")
        return with_distributions(tree, amounts, min_leaf, source.workers)

    def _finished(self, tree: Tree, source: Source) -> Tree:
        """A learner's tree with the task's decision, and with all the counts that a model keeps."""
        return self.counted(source.with_real_rows(tree).with_decision(self.decision), source)
