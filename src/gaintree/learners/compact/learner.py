"""Fits a compact tree: judges a sample, looks ahead from the top, and counts on all the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gaintree.counts.settings import SLACK
from gaintree.fitting.best_subtrees import BestSubtrees
from gaintree.fitting.builder import with_larger_branch_defaults
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.leaf_limit import check_forced_leaves, forced_leaves, within_leaf_limit
from gaintree.fitting.pruning import pruning_path
from gaintree.fitting.recipe import with_ordinal_groups
from gaintree.learners.compact import tuning
from gaintree.learners.compact.additive import borne_out
from gaintree.learners.compact.extending import tidied, worth_keeping
from gaintree.learners.compact.growing import Grower, SplitCosts
from gaintree.learners.compact.guiding import Guide
from gaintree.learners.compact.judge import searched
from gaintree.learners.compact.merging import merged
from gaintree.learners.compact.placing import placed
from gaintree.learners.compact.rows import SampleRows
from gaintree.learners.compact.scoring import RULE, has_many_classes, recipe
from gaintree.learners.compact.sketch_kernel import Sketch
from gaintree.sources.source import Source
from gaintree.support.arrays import Flags
from gaintree.tree.counts import Counts
from gaintree.tree.estimates import Estimation
from gaintree.tree.evidence import Competitors, Reason
from gaintree.tree.formatting import format_share
from gaintree.tree.split import LEAF, Splits
from gaintree.tree.tree import Tree

AHEAD = (
    ", unless another split does clearly better with those below it. Thresholds are then rounded."
)
JUDGED = " Rows that were held out in turn set how much a split must gain to be kept."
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
        tree = fit.finished(scored=False).with_decision(decision)
        is_cleared = tree.is_leaf & (tree.answers != decision.positive)
        return float(tree.counts.weighted.total[is_cleared].sum())

    is_positive = np.arange(2) == decision.positive
    trials = (job.class_weights * factor**is_positive for factor in tuning.RECALL_FACTORS)
    return max(
        (CompactFit(source, replace(job, class_weights=tuple(each))) for each in trials),
        key=cleared,
    )


def _unpruned(source: Source, job: Job) -> Tree:
    tree = within_leaf_limit(grow(source, recipe(source, job), job), job)
    return replace(
        tree, estimation=Estimation(float(source.schema.target.has_classes), job.monotone)
    )


class CompactFit:
    """A sample that has been judged and searched."""

    def __init__(self, source: Source, job: Job) -> None:
        self.source, self.job = source, job
        # The more rows there are to grow on, the less is asked of the sample.
        size = tuning.SAMPLE_ROWS * min(tuning.TAPER_ROWS / source.n_rows, 1)
        self.sample = sample = source.sample(int(max(size, tuning.LEAST_SAMPLE)))
        share = sample.n_rows / source.n_rows
        self.is_partial = share < 1 or len(source.schema.classes) > tuning.MOST_SLOTS
        self.real = SampleRows.of(sample, job, source.workers)
        search = searched(self.real, job, share, source.workers)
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
        return merged(self._finished(sketch, self.plan.verdict.costs._replace(price=0), False))

    def finished(self, scored: bool) -> Tree:
        """The two-way tree that was asked for. Without `scored`, it may have no competitors."""
        return self._finished(self._copy(self.plan.grower), self.plan.verdict.costs, scored)

    def _copy(self, grower: Grower) -> Sketch:
        sketch = grower.sketch(self.plan.rows, len(self.plan.rows))
        sketch.copy(self.sketch)
        return sketch

    def _notices(self, tree: Tree) -> Iterator[str]:
        """The dates that were not cut, and the size of a tree that was given no limit."""
        job, verdict, size = self.job, self.plan.verdict, tree.n_leaves
        for date in sorted(set(self.plan.grower.barred).difference(tree.used_columns)):
            yield (
                f"Did not cut the date {self.source.schema.columns[date].name!r} into windows, as "
                "trees that did were worse on later rows. To cut it, name it in `split_first`."
            )
        if job.max_leaves is not None or job.max_depth is not None:
            return
        losses = tree.counts.weighted.deviance
        explained = losses[0] - losses[tree.is_leaf].sum()
        if size > tuning.READABLE_LEAVES and explained > 0:
            held = losses[0] - pruning_path(tree, losses, tuning.READ_LEAVES).losses.min()
            share, few = format_share(held / explained), tuning.READ_LEAVES
            yield (
                f"The tree has {size:,} leaves, which is too many to read. Its best {few} hold "
                f"{share} of its skill on these rows. For a tree of that size, set `max_leaves` "
                f"to {few}."
            )
        if (more := verdict.best_skill - verdict.skill) >= tuning.NOTICEABLE:
            yield (
                f"On rows that were held out, more leaves added {more:.2f} to a skill of "
                f"{verdict.skill:.2f}. `sizes` scores each size, and `max_leaves` sets one."
            )

    def _finished(self, sketch: Sketch, costs: SplitCosts, scored: bool) -> Tree:
        job, real = self.job, self.real
        tree, splits = self._top(sketch, self._kept(sketch, costs))
        if job.max_leaves is not None:
            check_forced_leaves(tree, job.max_leaves)
        if self.is_partial:
            tree = self._extended(tree, splits, costs)
        elif scored and len(tree) > 1:
            no_more = replace(job, max_depth=tree.depth, max_leaves=None)
            tree, _ = self._guide(tree, splits, SplitCosts(0, np.inf)).grown(self.source, no_more)
        is_exact = not tree.counts.weighted.mixed[tree.is_leaf].any()
        estimation = Estimation(
            smoothing=real.source_row * real.labelled,
            monotone=job.monotone,
            shrinkage=0.0 if is_exact else self.plan.verdict.shrinkage * real.source_row,
        )
        is_taught = self.plan.rows is not real
        how = SMOOTHED if is_taught and real.poisson else JUDGED + TAUGHT * is_taught
        rule = RULE + AHEAD + how
        return replace(tree, estimation=estimation, method=replace(tree.method, rule=rule))

    def _kept(self, sketch: Sketch, costs: SplitCosts) -> Flags:
        """The splits of the sample that are to stand."""
        nodes = sketch.used
        if self.plan.rows is not self.real:  # made-up rows may part real ones that all agree
            totals = sketch.counted(self.real, self.real.everyone)
            losses = self.real.losses(totals, sketch.answers(totals, 0))
            nodes["toll"][(losses <= SLACK**2 * losses[0]) & (nodes["fixed"] == 0)] = np.inf
            if self.real.poisson:
                nodes["toll"][~borne_out(self.plan.rows, nodes, costs.kept(nodes), losses)] = np.inf
                return costs.kept(nodes, self.job.max_leaves)
        kept = costs.kept(nodes, self.job.max_leaves)
        if not self.is_partial or self.real.reweighed:
            return kept
        # All the rows choose a split by itself better, so only what lookahead found is of use.
        needed = nodes["fixed"] > 0
        needed[list(self.leads)] = kept[list(self.leads)]
        for node in np.flatnonzero(kept)[::-1].tolist():
            needed[node] |= needed[nodes["left"][node] :][:2].any()
        return needed

    def _guide(self, top: Tree, splits: Splits, costs: SplitCosts) -> Guide:
        """A guide down these splits, below which others are grown if they earn the costs."""
        grower, row_weight = self.plan.grower, self.real.source_row
        rules = recipe(self.source, self.job, costs, row_weight, grower.barred)
        if grower.rules.names_rare:  # an exact rule may have leaves of any size
            rules = replace(rules, search=replace(rules.search, min_leaf=self.job.min_leaf or 0))
        counts_seconds = not self.is_partial and len(self.source.schema.classes) <= 2
        return Guide(top, splits, rules, row_weight, counts_seconds)

    def _extended(self, top: Tree, splits: Splits, costs: SplitCosts) -> Tree:
        """The tree that grows on from these splits, on all the rows."""
        price = self.plan.verdict.size_price if costs.price else 0
        costs = SplitCosts(
            costs.strictness and max(costs.strictness, tuning.USUAL_STRICTNESS), price
        )
        lenient = SplitCosts(
            max(costs.strictness, tuning.USUAL_STRICTNESS), price / tuning.OVERGROWTH
        )
        guide = self._guide(top, splits, lenient)
        tree, led = guide.grown(self.source, replace(self.job, prune=False))  # best first
        kept = worth_keeping(tree, led, self.plan, costs, self.job)
        tree, led = tree.pruned(kept), led[np.append(True, kept[tree.parent[1:]])]
        least_rows = max(guide.recipe.search.min_leaf, 1)
        return tidied(tree, led, self.source, self.sample, guide.recipe.place, least_rows)

    def _top(self, sketch: Sketch, kept: Flags) -> tuple[Tree, Splits]:
        """Those splits as a Tree with the source's counts, and as the growth loop takes them."""
        source, rules = self.source, recipe(self.source, self.job)
        splits, origins = placed(sketch, kept, self.plan, rules.place)
        target, is_split = source.schema.target, splits.column != LEAF
        weights = np.zeros((len(origins), target.width))
        weights[:, 0] = sketch.totals[origins, 0]
        competitors = Competitors.none(len(origins))
        competitors.lead[:] = [self.leads.get(node, 0) for node in origins.tolist()]
        reasons = (sketch.nodes["fixed"][origins] * is_split * Reason.FORCED).astype(np.int8)
        top = Tree(
            splits,
            counts=Counts(target.stats(weights)),
            target=target,
            method=rules.method,
            reasons=reasons,
            competitors=competitors,
        )
        if self.is_partial:  # all the rows may prefer another split, and lose the leads below
            competitors.lead[:] = np.where(
                competitors.lead, competitors.lead, top.sum_upward(competitors.lead * is_split)
            )
        splits = with_larger_branch_defaults(top).splits  # for rows that the sample passed over
        top = replace(top, splits=with_ordinal_groups(splits, source.schema))
        if len(top) == 1 and self.is_partial:
            return top, splits
        return source.recount(top), splits
