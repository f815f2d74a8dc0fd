"""Fits a compact tree: judges a sample, looks ahead from the top, and counts on all the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gaintree.counts.settings import SLACK
from gaintree.fitting.grown import with_larger_branch_defaults
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.leaf_limit import check_forced_leaves, forced_leaves, within_leaf_limit
from gaintree.fitting.recipe import in_runs
from gaintree.fitting.tops import Tops
from gaintree.learners.compact import tuning
from gaintree.learners.compact.extending import growth_costs, pruned_below
from gaintree.learners.compact.growing import Costs, is_exact_rule
from gaintree.learners.compact.guiding import Guide
from gaintree.learners.compact.judge import searched
from gaintree.learners.compact.merging import merged
from gaintree.learners.compact.placing import placed
from gaintree.learners.compact.rows import Rows
from gaintree.learners.compact.scoring import RULE, recipe, with_reasons
from gaintree.learners.compact.sketch_kernel import Sketch
from gaintree.sources.source import Source
from gaintree.support.arrays import Flags
from gaintree.tree.estimates import Estimation
from gaintree.tree.evidence import Reason, Rivals
from gaintree.tree.formatting import format_share
from gaintree.tree.split import LEAF, Splits
from gaintree.tree.tree import Tree

AHEAD = (
    ", unless another split does clearly better with those below it. Thresholds are then rounded. "
    "Rows that were held out in turn set how much a split must gain to be kept."
)
TAUGHT = (
    " The splits were also chosen on made-up rows, which a forest of the real ones labelled. "
    "The counts and scores are of real rows."
)


def learn(source: Source, job: Job) -> Tree:
    if not job.prune:
        return merged(_unpruned(source, job))
    fit = CompactFit(source, job)
    tree = fit.tree()
    job.notices.extend(fit.notices(tree))
    return tree


def learn_sizes(source: Source, job: Job, sizes: Sequence[int]) -> tuple[Tree, list[Tree]]:
    """The default tree, and the tops of one larger tree at each size, while they differ.

    Both come from one search, and neither has rivals.
    """
    if job.prune:
        fit = CompactFit(source, job)
        whole = fit.larger(max(sizes)) if sizes else None
        default = fit.tree(scored=False)
        job.notices.extend(fit.notices(default))
    else:
        default = whole = merged(_unpruned(source, job))
    if whole is None or not sizes:
        return default, []
    least = forced_leaves(whole)
    tops = Tops(source.schema, whole, max(*sizes, least))
    enough = next((at for at, size in enumerate(sizes) if size >= whole.n_leaves), len(sizes))
    return default, [tops.at(max(size, least)).tree for size in sizes[: enough + 1]]


def _unpruned(source: Source, job: Job) -> Tree:
    tree = within_leaf_limit(grow(source, recipe(source, job), job), job)
    return replace(tree, estimation=Estimation(float(bool(source.schema.classes)), job.monotone))


class CompactFit:
    """A sample that has been judged and searched."""

    def __init__(self, source: Source, job: Job) -> None:
        self.source, self.job = source, job
        sample = source.sample(tuning.SAMPLE_ROWS)
        self.share = sample.n_rows / source.n_rows
        self.real = Rows.of(sample, job, source.workers)
        search = searched(self.real, job, self.share, source.workers)
        self.plan, self.sketch, self.leads = search.plan, search.sketch, search.leads

    def tree(self, scored: bool = True) -> Tree:
        """The tree that was asked for. Without `scored`, it may have no rivals."""
        return self._finished(self.sketch, self.plan.verdict.costs, self.job, scored)

    def larger(self, max_leaves: int) -> Tree:
        """A tree with the same top, in which a leaf has no price. Ask for it before `tree`."""
        plan = self.plan
        size = max(min(max_leaves, len(self.real)), plan.grower.most_leaves)
        grower = replace(plan.grower, most_leaves=size)
        sketch = grower.stem(plan.rows, plan.rows.everyone)
        sketch.copy(self.sketch)
        costs = plan.verdict.costs._replace(price=0)
        return self._finished(grower.grow(sketch), costs, self.job, False)

    def notices(self, tree: Tree) -> Iterator[str]:
        """What a user should know of the size of a tree that was given no limit."""
        job, verdict, size = self.job, self.plan.verdict, tree.n_leaves
        if job.max_leaves is not None or job.max_depth is not None:
            return
        losses = tree.target.deviance(tree.stats)
        explained = losses[0] - losses[tree.is_leaf].sum()
        if size > tuning.READABLE_LEAVES and explained > 0:
            top = Tops(self.source.schema, tree, tuning.READ_LEAVES).at(tuning.READ_LEAVES).tree
            held = losses[0] - top.target.deviance(top.stats)[top.is_leaf].sum()
            yield (
                f"The tree has {size:,} leaves, which is too many to read. Its best "
                f"{top.n_leaves} hold {format_share(held / explained)} of its skill on these rows. "
                f"For a tree of that size, set `max_leaves` to {tuning.READ_LEAVES}."
            )
        if (more := verdict.best_skill - verdict.skill) >= tuning.NOTICEABLE:
            yield (
                f"On rows that were held out, more leaves added {more:.2f} to a skill of "
                f"{verdict.skill:.2f}. `sizes` scores each size, and `max_leaves` sets one."
            )

    def _finished(self, sketch: Sketch, costs: Costs, job: Job, scored: bool) -> Tree:
        source, real, verdict = self.source, self.real, self.plan.verdict
        top, splits = self._top(sketch, self._kept(sketch, costs, job))
        if job.max_leaves is not None:
            check_forced_leaves(top, job.max_leaves)
        price = min(costs.price, verdict.size_price)
        is_partial = self.share < 1 or len(source.schema.classes) > tuning.MOST_SLOTS
        below = growth_costs(top, costs._replace(price=price), job) if is_partial else None
        tree = top
        if below or (scored and len(top) > 1):
            if not below:
                job = replace(job, max_depth=top.depth)
            rules = recipe(
                source, job, below or Costs(0, np.inf), real.source_row, self.plan.grower.barred
            )
            if self.plan.grower.rules.least_named < 1:
                rules = replace(rules, search=replace(rules.search, min_leaf=job.min_leaf or 0))
            has_means = scored and self.share == 1 and len(source.schema.classes) <= 2
            guide = Guide(top, splits, rules, top.rivals.second_means if has_means else None)
            tree, origins = guide.grown(source, job)
            led = origins >= 0
            tree.reasons[led] = top.reasons[origins[led]]
            tree.rivals.lead[led] = top.rivals.lead[origins[led]]
            tree.rivals.second_means[led] = top.rivals.second_means[origins[led]]
            otherwise = Reason.DECISIVE if job.stakes else Reason.STEADIER
            tree = with_reasons(tree, led, otherwise, real.source_row)
            if below:
                tree = pruned_below(tree, led, source, self.plan, costs._replace(price=price), job)
        is_exact = not tree.stats.mixed[tree.is_leaf].any()
        estimation = Estimation(
            smoothing=real.source_row * real.labelled,
            monotone=job.monotone,
            shrinkage=0.0 if is_exact else verdict.shrinkage * real.source_row,
        )
        rule = RULE + AHEAD + TAUGHT * (self.plan.rows is not real)
        return merged(replace(tree, estimation=estimation, method=replace(tree.method, rule=rule)))

    def _kept(self, sketch: Sketch, costs: Costs, job: Job) -> Flags:
        """The splits of the sample that are to stand."""
        nodes = sketch.used
        if self.plan.rows is not self.real:  # made-up rows may part real ones that all agree
            totals = sketch.counted(self.real, self.real.everyone)
            losses = self.real.losses(totals, sketch.answers(totals, 0))
            nodes["toll"][(losses <= SLACK**2 * losses[0]) & (nodes["fixed"] == 0)] = np.inf
        if self.share < 1 and is_exact_rule(sketch):
            # All the rows place a threshold better, so only what lookahead found is of use.
            needed = nodes["fixed"] > 0
            needed[list(self.leads)] = True
            for node in np.flatnonzero(nodes["left"] >= 0)[::-1].tolist():
                needed[node] |= needed[nodes["left"][node] :][:2].any()
            return needed & costs.kept(nodes, job.max_leaves)
        return costs.kept(nodes, job.max_leaves)

    def _top(self, sketch: Sketch, kept: Flags) -> tuple[Tree, Splits]:
        """Those splits as a Tree with the source's counts, and as the growth loop takes them."""
        source, rules = self.source, recipe(self.source, self.job)
        splits, origins = placed(sketch, kept, self.plan, rules.place)
        target, is_split = source.schema.target, splits.column != LEAF
        weights = np.zeros((len(origins), target.width))
        weights[:, 0] = sketch.totals[origins, 0]
        rivals = Rivals.none(len(origins))
        rivals.lead[:] = [self.leads.get(node, np.nan) for node in origins.tolist()]
        reasons = (sketch.nodes["fixed"][origins] * is_split * Reason.FORCED).astype(np.int8)
        top = Tree(target, splits, target.stats(weights), rules.method, reasons, rivals)
        splits = with_larger_branch_defaults(top).splits  # for rows that the sample passed over
        top = replace(top, splits=in_runs(splits, source.schema))
        return top.recounted(*source.count(top)), splits
