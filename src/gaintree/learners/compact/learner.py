"""Fits a compact tree: searches a sample, and counts and extends the result on all the rows."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from gaintree.counts.settings import SLACK
from gaintree.errors import Notice, NoticeKind
from gaintree.fitting.best_subtrees import BestSubtrees
from gaintree.fitting.builder import with_larger_branch_defaults
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.leaf_limit import check_forced_leaves, forced_leaves, within_leaf_limit
from gaintree.fitting.pruning import pruning_path
from gaintree.fitting.recipe import Recipe, with_ordinal_groups
from gaintree.learners.compact import tuning
from gaintree.learners.compact.extending import appraised, tidied
from gaintree.learners.compact.growing import Grower, Pruning, SplitCosts
from gaintree.learners.compact.guiding import Guide
from gaintree.learners.compact.lookahead import Lead
from gaintree.learners.compact.merging import merged
from gaintree.learners.compact.placing import placed
from gaintree.learners.compact.rows import SampleRows
from gaintree.learners.compact.scoring import RULE, has_many_classes, recipe
from gaintree.learners.compact.search import searched
from gaintree.learners.compact.sketch_kernel import Sketch
from gaintree.learners.compact.tested import as_tested
from gaintree.limits import SAMPLE_ROWS
from gaintree.sources.groups import group_size
from gaintree.sources.source import Source
from gaintree.support.arrays import Flags
from gaintree.tree.counts import Counts
from gaintree.tree.estimates import Estimation
from gaintree.tree.evidence import Competitors, Reason
from gaintree.tree.formatting import format_share
from gaintree.tree.split import LEAF
from gaintree.tree.tree import Tree

AHEAD = ", unless another split does clearly better with those below it"
ROUNDED = ". Thresholds are then rounded."
POOLED = " The search pools rare categories, so a split that names them may score more and lose."
TESTED = " A split is kept only if it is clear, which is that chance would seldom give so much."
VALIDATED = " Rows that were held out in turn set the size of the tree."
SMOOTHED = (
    " As events are few, the splits were also chosen on those that a smooth model of all the "
    "columns expects. The counts and scores are of real events."
)
TAUGHT = (
    " The splits were also chosen on made-up rows, which a forest of the real ones labelled. "
    "The counts and scores are of real rows."
)


def learn(source: Source, job: Job) -> Tree:
    if not job.prune or has_many_classes(source):
        return merged(_unpruned(source, job))
    return _fitted(source, job).tree(scored=True)


def learn_sizes(source: Source, job: Job, sizes: Sequence[int]) -> tuple[Tree, list[Tree]]:
    """The default tree, and the tops of one larger tree at each size, while they differ.

    Both come from one search, and neither has competitors.
    """
    if job.prune and not has_many_classes(source):
        fit = _fitted(source, job)
        default = fit.tree(scored=False)
        whole = fit.larger(max(sizes)) if sizes else default
    else:
        default = whole = merged(_unpruned(source, job))
    if not sizes:
        return default, []
    least = forced_leaves(whole)
    subtrees = BestSubtrees(source.schema, whole, max(*sizes, least))
    enough = next((at for at, size in enumerate(sizes) if size >= whole.n_leaves), len(sizes))
    return default, [subtrees.at(max(size, least)).tree for size in sizes[: enough + 1]]


def _fitted(source: Source, job: Job) -> "CompactFit":
    """The fit. For a recall, that of the class weights whose tree clears the most negative rows.

    A cut-off takes whole leaves, so no one choice of them is always best.
    """
    decision = job.decision
    if decision.min_recall is None or not job.class_weights:
        return CompactFit(source, job)

    def cleared(fit: CompactFit) -> float:
        tree = replace(fit.finished(scored=False), searched=1).with_decision(decision)
        is_cleared = tree.is_leaf & (tree.answers != decision.positive)
        return float(tree.counts.weighted.total[is_cleared].sum())

    is_positive = np.arange(2) == decision.positive
    trials = (job.class_weights * factor**is_positive for factor in tuning.RECALL_FACTORS)
    fits = [CompactFit(source, replace(job, class_weights=tuple(each))) for each in trials]
    best = max(fits, key=cleared)
    # If every leaf has too many positive rows to pass over, smaller leaves may not.
    return best if cleared(best) else max([best, *(fit.doubled() for fit in fits)], key=cleared)


def _unpruned(source: Source, job: Job) -> Tree:
    tree = within_leaf_limit(grow(source, recipe(source, job), job), job)
    return replace(
        tree, estimation=Estimation(float(source.schema.target.has_classes), job.monotone)
    )


class CompactFit:
    """A sample that has been searched, from which trees of all the source's rows are finished."""

    def __init__(self, source: Source, job: Job) -> None:
        self.source, self.job = source, job
        self.sample = sample = source.sample(SAMPLE_ROWS)
        self.share = sample.n_rows / source.n_rows
        self.is_partial = self.share < 1 or len(source.schema.classes) > tuning.MOST_SLOTS
        with source.preparing():  # much of the search keeps only one thread busy
            self.real = SampleRows.of(sample, job, source.workers)
            search = searched(self.real, job, self.share, source.workers)
        self.plan, self.sketch, self.leads = search.plan, search.sketch, search.leads

    def tree(self, scored: bool) -> Tree:
        """The tree that was asked for, whose notices go to the job."""
        tree = self.finished(scored)
        self.job.notices.extend(self._notices(tree))
        return merged(tree)

    def larger(self, max_leaves: int) -> Tree:
        """A tree with the same top, in which a leaf has no price."""
        grower = self.plan.grower
        size = max(min(max_leaves, len(self.real)), grower.most_leaves)
        grower = replace(grower, most_leaves=size)
        sketch = grower.grow(self._copy(grower))
        pruning = self.plan.pruning
        pruning = pruning._replace(costs=pruning.costs._replace(price=0), n_leaves=None)
        return merged(self._finished(sketch, pruning, False))

    def doubled(self) -> Self:
        """The same fit, with twice the leaves if held-out rows set their number."""
        fit, pruning = copy(self), self.plan.pruning
        fit.plan = self.plan._replace(
            pruning=pruning._replace(n_leaves=pruning.n_leaves and 2 * pruning.n_leaves)
        )
        return fit

    def finished(self, scored: bool) -> Tree:
        """The two-way tree that was asked for. Without `scored`, it may have no competitors."""
        return self._finished(self._copy(self.plan.grower), self.plan.pruning, scored)

    def _copy(self, grower: Grower) -> Sketch:
        sketch = grower.sketch(self.plan.rows, len(self.plan.rows))
        sketch.copy(self.sketch)
        return sketch

    def _notices(self, tree: Tree) -> Iterator[str]:
        """The dates that were not cut, and the size of a tree that was given no limit."""
        job, plan, size = self.job, self.plan, tree.n_leaves
        for date in sorted(set(self.plan.grower.barred).difference(tree.used_columns)):
            yield (
                f"Did not cut the date {self.source.schema.columns[date].name!r} into windows, as "
                "trees that did were worse on later rows. To cut it, name it in `split_first`."
            )
        if job.is_limited:
            return
        losses = tree.counts.weighted.deviance
        explained = losses[0] - losses[tree.is_leaf].sum()
        if size > tuning.READABLE_LEAVES and explained > 0:
            held = losses[0] - pruning_path(tree, losses, tuning.READ_LEAVES).losses.min()
            share, few = format_share(held / explained), tuning.READ_LEAVES
            yield Notice(
                f"The tree has {size:,} leaves, which is too many to read. Its best {few} hold "
                f"{share} of its skill on these rows. For a tree of that size, set `max_leaves` "
                f"to {few}.",
                kind=NoticeKind.SIZE,
            )
        if (more := plan.best_skill - plan.skill) >= tuning.NOTICEABLE:
            yield Notice(
                f"On rows that were held out, more leaves added {more:.2f} to a skill of "
                f"{plan.skill:.2f}. `sizes` scores each size, and `max_leaves` sets one.",
                kind=NoticeKind.SIZE,
            )

    def _finished(self, sketch: Sketch, pruning: Pruning, scored: bool) -> Tree:
        """A sketch as a pruned Tree, with the source's counts. The sketch is used up."""
        job, real = self.job, self.real
        guide = self._guide(sketch, self._kept(sketch, pruning))
        tree = guide.tree
        if job.max_leaves is not None:
            check_forced_leaves(tree, job.max_leaves)
        if self.is_partial:
            tree = self._extended(guide, pruning)
        elif scored and len(tree) > 1:
            tree, _ = guide.grown(self.source, replace(job, max_depth=tree.depth, max_leaves=None))
        is_exact = not tree.counts.weighted.mixed[tree.is_leaf].any()
        estimation = Estimation(
            smoothing=real.source_row * real.labelled,
            monotone=job.monotone,
            shrinkage=0.0 if is_exact else pruning.shrinkage * real.source_row,
        )
        rule = RULE + AHEAD * (not real.is_faint) + ROUNDED
        rule += POOLED * real.columns.pools(self.plan.grower.rules.names_rare)
        rule += TESTED * pruning.by_test + VALIDATED * bool(self.plan.pruning.n_leaves)
        if self.plan.is_taught:
            rule += SMOOTHED if real.poisson else TAUGHT
        return replace(tree, estimation=estimation, method=replace(tree.method, rule=rule))

    def _kept(self, sketch: Sketch, pruning: Pruning) -> Flags:
        """The splits of the sample that are to stand."""
        nodes = sketch.used
        if self.plan.is_taught:  # made-up rows may part real ones that all agree
            totals = sketch.counted(self.real, self.real.everyone)
            losses = self.real.losses(totals, sketch.answers(totals, 0))
            nodes["toll"][(losses <= SLACK**2 * losses[0]) & (nodes["fixed"] == 0)] = np.inf
        kept = pruning.kept(sketch, self.real, self.job.max_leaves)
        if not self.is_partial or self.real.reweighed:
            return kept
        # What greedy growth would find, all the rows find better than the sample.
        needed = nodes["fixed"] > 0
        if not kept[list(self.leads)].any():
            return needed
        if self.job.max_depth is None:  # or growth might stop short of the sample's last splits
            return kept
        needed[list(self.leads)] = True
        return kept & (needed | kept[nodes["left"]] | kept[nodes["left"] + 1])

    def _guide(self, sketch: Sketch, kept: Flags) -> Guide:
        """A guide down the kept splits, below which no more are grown."""
        source, rules = self.source, self._recipe(SplitCosts(0, np.inf))
        splits, origins = placed(sketch, kept, self.plan, rules.place)
        target, is_split = source.schema.target, splits.column != LEAF
        weights = np.zeros((len(origins), target.width))
        weights[:, 0] = sketch.totals[origins, 0]
        leads = [self.leads.get(node, Lead(0, LEAF)) for node in origins.tolist()]
        competitors = Competitors.none(len(origins))
        competitors.lead[:] = [each.skill for each in leads]
        top = Tree(
            splits,
            counts=Counts(target.stats(weights)),
            target=target,
            method=rules.method,
            reasons=(sketch.nodes["fixed"][origins] * is_split * Reason.FORCED).astype(np.int8),
            competitors=competitors,
        )
        splits = with_larger_branch_defaults(top).splits  # for rows that the sample passed over
        top = replace(top, splits=with_ordinal_groups(splits, source.schema))
        is_counted = not (self.is_partial and source.holds_rows)  # or growth will count it
        if is_counted and (len(top) > 1 or not self.is_partial):
            top = source.recount(top)
        overtaken = np.array([each.column for each in leads])
        counts_seconds = not self.is_partial
        return Guide(top, is_counted, splits, rules, overtaken, self._how_chosen, counts_seconds)

    @property
    def _how_chosen(self) -> Reason:
        """What the splits were chosen on, if that is not the rows that score their competitors."""
        if self.job.class_weights and not self.plan.pruning.by_test:
            return Reason.DECISIVE
        if self.plan.is_taught:
            return Reason.TAUGHT
        real = self.real
        if self.plan.pruning.by_test and not (real.labelled or real.poisson or real.is_faint):
            return Reason.RANKED
        return Reason.SAMPLED if self.share < 1 else Reason.CHOSEN

    @cached_property
    def _row_weight(self) -> float:
        """The source's weight that holds one row's evidence."""
        return self.real.source_row * group_size(self.sample, self.source.n_rows)

    def _recipe(self, costs: SplitCosts, by_test: bool = False) -> Recipe:
        """The recipe by which the growth loop makes the splits that earn these costs."""
        grower, grows = self.plan.grower, costs.price < np.inf
        barred, row_weight = grower.barred, self._row_weight
        rules = recipe(self.source, self.job, costs, row_weight, barred, grows, by_test)
        if grower.rules.names_rare:  # an exact rule may have leaves of any size
            rules = replace(rules, search=replace(rules.search, min_leaf=self.job.min_leaf or 0))
        return rules

    def _extended(self, guide: Guide, pruning: Pruning) -> Tree:
        """The tree that grows on from a guide's splits, on all the rows."""
        strictness = max(pruning.costs.strictness, tuning.USUAL_STRICTNESS)
        price = self.plan.size_price if pruning is self.plan.pruning else 0
        growth_costs = SplitCosts(strictness, price / tuning.OVERGROWTH)
        guide = replace(guide, recipe=self._recipe(growth_costs, pruning.by_test))
        tree, led = guide.grown(self.source, replace(self.job, prune=False))  # best first
        costs = SplitCosts(pruning.costs.strictness and strictness, price)
        nodes = appraised(tree, led, self.plan, self.source.schema, self._row_weight)
        if pruning.by_test:
            stats, costs = tree.counts.weighted, SplitCosts(0, price)
            tested = as_tested(nodes, stats, stats.scaled(self._row_weight), self.real)
            nodes["toll"] = np.where(SplitCosts(0, 0).kept(tested) | led, 0, np.inf)
        kept = costs.kept(nodes, self.job.max_leaves)
        tree, led = tree.pruned(kept), led[np.append(True, kept[tree.parent[1:]])]
        least_rows = max(guide.recipe.search.min_leaf, 1)
        return tidied(tree, led, self.source, self.sample, guide.recipe.place, least_rows)
