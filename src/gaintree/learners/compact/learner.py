"""Grow, prune to what the rows support, choose a size, and search for the best tree of it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from gaintree.counts.binning import MAX_BINS
from gaintree.counts.settings import SLACK
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.leaf_limit import check_forced_leaves, within_leaf_limit
from gaintree.fitting.pruning import is_forced
from gaintree.learners.compact import tuning
from gaintree.learners.compact.charges import Charges, is_exact, training_loss
from gaintree.learners.compact.improving import Improver
from gaintree.learners.compact.merging import merged
from gaintree.learners.compact.rows import Sample, SearchRows, telling_columns
from gaintree.learners.compact.scoring import is_too_large_to_search, recipe, with_scores
from gaintree.learners.compact.sizing import SkillCurve, paths_to_lost_classes, validated
from gaintree.learners.compact.teacher import Teacher
from gaintree.sources.source import Source
from gaintree.tree.estimates import MOST_DENSE_CLASSES, Estimation
from gaintree.tree.tree import Tree


def learn(source: Source, job: Job) -> Tree:
    return CompactFit(source, job).tree(job.max_leaves)


def learn_sizes(source: Source, job: Job, sizes: Sequence[int]) -> tuple[Tree, list[Tree]]:
    """The default tree, and one for each size while more leaves are of use.

    They share one growth and one teacher, and each gets a shorter search than `learn` gives it.
    """
    fit = CompactFit(source, job)
    default, trees = fit.tree(None, scored=False), []
    for size in sizes:
        trees.append(fit.tree(size, scored=False, hurried=True))
        if max(trees[-1].n_leaves, fit.supported.n_leaves) < size:
            break
    return default, trees


class CompactFit:
    """What the trees of every size share."""

    def __init__(self, source: Source, job: Job) -> None:
        self.source, self.job = source, job
        self.sample = sample = Sample.of(source, job) if _needs_sample(source, job) else None
        row_weight = sample.row_weight if sample else 1.0
        self.recipe = recipe(source, job, row_weight)
        grown = grow(source, self.recipe, _for_growth(source, job))
        smoothing = row_weight if source.schema.classes else 0.0
        self.grown = grown = replace(grown, estimation=Estimation(smoothing, job.monotone))
        self.whole = float(grown.stats.squared_error[0])  # the squared error of one leaf
        self.evidence = float(grown.weight[0]) / row_weight  # in rows

        columns, self.rows = source.schema.columns, None
        n_values = np.full(len(columns), MAX_BINS)
        if sample and job.prune and len(grown) > 1 and grown.stats.width <= MOST_DENSE_CLASSES:
            self.rows = SearchRows.of(sample, telling_columns(grown, len(columns)), job)
            n_values[self.rows.columns] = self.rows.n_codes - 1
        ordered = np.array([column.numeric or column.ordinal for column in columns])
        self.charges = Charges(n_values, ordered, row_weight, job.min_leaf or 0)
        self.supported = self.certain = self.charges.pruned(grown)
        self.curve: SkillCurve | None = None
        if job.prune and len(self.certain) > 1:
            self._relax()

    def _relax(self) -> None:
        """The less noise a table has, the less likely it is that a split is there by chance."""
        self.charges = replace(self.charges, strictness=self.unexplained**0.25)
        self.supported = self.charges.pruned(self.grown)
        job, sample = self.job, self.sample
        has_room = 2 < self.supported.n_leaves < (job.max_leaves or np.inf)
        if not has_room or self._is_few or is_exact(self.supported):
            return
        if sample and sample.share == 1:
            borrowed = self._shrinkage * sample.row_weight
            estimation = replace(self.grown.estimation, shrinkage=borrowed)
            self.charges, self.curve = validated(sample.table, job, self.charges, estimation)
            self.supported = self.charges.pruned(self.grown)
        elif job.max_depth is None and job.max_leaves is None:
            loss = self.charges.loss(self.supported)
            self.curve = SkillCurve.of(self.supported, loss, loss)

    def tree(self, max_leaves: int | None, scored: bool = True, hurried: bool = False) -> Tree:
        """Without `scored`, a searched tree has no rivals."""
        job, grown, supported, charges = self.job, self.grown, self.supported, self.charges
        if max_leaves is not None:
            check_forced_leaves(grown, max_leaves)
        if not job.prune:
            return merged(within_leaf_limit(grown, replace(job, max_leaves=max_leaves)))
        limited = max_leaves is not None or job.max_depth is not None
        curve = None if limited else self.curve
        most = 2 * supported.n_leaves + tuning.EASY_LEAVES
        most = min(most, max_leaves or most)
        if curve:  # of classes, no more skill is given up than training leaves unexplained
            left = training_loss(supported) / self.whole
            most = curve.size(left if self.source.schema.classes else 1)

        tree = greedy = charges.pruned(grown if job.worksheet else supported, most, job=job)
        teacher = self._worthy_teacher(max_leaves)
        if self.sample and self.rows and len(greedy) > 1:
            effort = self._effort(max_leaves, hurried)
            improver = Improver(self.source, job, self.recipe, self.sample, charges, effort)
            if teacher:
                tree = improver.taught(greedy, most, teacher, limited)
            else:
                tree = improver.improved(greedy, most, self.rows, self._shrinkage / 2)

        if max_leaves is None and (lost := paths_to_lost_classes(supported, tree)).any():
            needed = lost | is_forced(supported)
            tree = charges.pruned(supported, most + int(lost.sum()), needed, job)
        elif tree is not greedy and scored:
            tree = with_scores(tree, self.source, self.recipe, job, teacher is not None)
        if curve:
            job.notices.extend(curve.notices(tree.n_leaves, supported.n_leaves))
        borrowed = 0.0 if is_exact(tree) else self._shrinkage * charges.row_weight
        return merged(replace(tree, estimation=replace(tree.estimation, shrinkage=borrowed)))

    def _effort(self, max_leaves: int | None, hurried: bool) -> float:
        """On few rows, lookahead pays only where leaves are scarce or there is little noise."""
        if not self._is_few:
            return 0.1 if hurried else 1
        if max_leaves:
            return 0.01 if hurried else 1
        return 0.1 * ((self.teacher or self).unexplained < 1 / 3)

    @cached_property
    def teacher(self) -> Teacher | None:
        """It could only blur a tree that is exact, or invent a pattern where there is none."""
        if not (self.rows and self._is_few) or len(self.certain) == 1 or is_exact(self.supported):
            return None
        return Teacher(self.rows, self.certain)

    def _worthy_teacher(self, max_leaves: int | None) -> Teacher | None:
        """One that knows no more than the tree would only hand it the noise in the rows."""
        if not (teacher := self.teacher):
            return None
        likely = (
            max_leaves or not self.source.schema.classes or teacher.unexplained < self.unexplained
        )
        return teacher if teacher.lead > (0 if likely else tuning.LEAST_LEAD) else None

    @property
    def unexplained(self) -> float:
        """The share of the squared error that the supported tree is likely to leave."""
        return min(self.charges.total(self.supported) / (self.whole or 1) + 1 / self.evidence, 1)

    @property
    def _is_few(self) -> bool:
        """Under weights, the rows' worth of evidence may be few although the rows are not."""
        if not self.sample or self.sample.share < 1:
            return False
        return max(self.evidence, self.sample.table.n_rows / 5) <= tuning.FEW_ROWS + SLACK

    @property
    def _shrinkage(self) -> float:
        return tuning.SHRINKAGE * (self.teacher or self).unexplained


def _needs_sample(source: Source, job: Job) -> bool:
    """Not for a tree that will be too large to search, of so many rows that each is evidence."""
    return source.weighted or not is_too_large_to_search(source, job)


def _for_growth(source: Source, job: Job) -> Job:
    """A small tree of very many rows grows best-first, to twice its size.

    That is far quicker, but may pass over two columns that matter only together.
    """
    few_leaves = job.max_leaves is not None and job.max_leaves <= tuning.MOST_LEAVES
    if job.prune and job.max_leaves and few_leaves and source.n_rows > tuning.SAMPLE_ROWS:
        return replace(job, prune=False, max_leaves=2 * job.max_leaves)
    return job
