"""Chooses how a tree is learned: by the test alone, or by a search that does better on new rows."""

from dataclasses import replace

import numpy as np

from gaintree.fitting.job import Job
from gaintree.learners.compact import tuning
from gaintree.learners.compact.additive import AdditiveModel
from gaintree.learners.compact.dates import misleading_dates
from gaintree.learners.compact.forest import Forest
from gaintree.learners.compact.growing import (
    CERTAIN,
    Grower,
    GrowthPlan,
    Pruning,
    SplitCosts,
    is_exact_rule,
    telling_columns,
    unexplained,
)
from gaintree.learners.compact.held_out import HeldOutFolds, Validated
from gaintree.learners.compact.lookahead import Lookahead
from gaintree.learners.compact.rows import SampleRows
from gaintree.learners.compact.sketch_kernel import Sketch
from gaintree.learners.compact.tested import clear_splits
from gaintree.support.workers import Workers


def searched(real: SampleRows, job: Job, share: float, workers: Workers) -> Lookahead:
    """The finished search of a sample that holds this share of the source's rows."""
    size_penalty = tuning.SIZE_PENALTY * (tuning.LIMITED_PENALTY if job.is_limited else 1)
    least_rows = tuning.LEAST_ROWS if real.n_real > tuning.TINY_ROWS else 1
    grower, greedy = Grower.of(real, job, share, least_rows).explored(real, size_penalty)
    if barred := misleading_dates(real, grower, greedy, workers):
        grower = Grower.of(real, job, share, least_rows).without(*barred)
        grower, greedy = grower.explored(real, size_penalty)
    if unexplained(greedy) < tuning.NEARLY_EXACT:
        free, whole = Grower.of(real, job, share, 1).explored(real, size_penalty)
        if exact := _exact(
            GrowthPlan(real, free, whole, Pruning(SplitCosts(0, 0), 0)), job, workers
        ):
            return exact
    room = min(job.max_leaves or np.inf, 2**grower.rules.max_depth)
    if CERTAIN.kept(greedy.used).sum() + 1 >= room:  # there is room only for certain splits
        plan = GrowthPlan(real, grower, greedy, _usual_pruning(greedy))
        return Lookahead(plan, real, job.max_leaves, workers)
    if grower.most_leaves < min(tuning.FIRST_LEAVES, len(real)):
        # A limit that does not bind must not change which size is found best.
        grower = replace(grower, most_leaves=min(tuning.FIRST_LEAVES, len(real)))
        greedy = grower.grow(grower.stem(real, real.everyone))

    tested, better = _plans(real, grower, greedy, job, share, size_penalty, workers)
    n_leaves = (better.pruning.n_leaves or 0) if better else 0
    if better and n_leaves >= min(room, tuning.FREE_LEAVES):
        return Lookahead(better, real, job.max_leaves, workers)
    # Lookahead may find more clear splits. A small searched tree must have more leaves than that,
    # or as many if it serves the classes' weights.
    found = Lookahead(tested, real, None, workers)
    n_clear = tested.pruning.kept(found.sketch, real).sum()
    if better and n_leaves + real.weighs_classes > n_clear + 1:
        return Lookahead(better, real, job.max_leaves, workers)
    return found


def _exact(plan: GrowthPlan, job: Job, workers: Workers) -> Lookahead | None:
    """A search that ends in an exact rule, if there is one.

    Greedy growth may fit every row without having found the rule, so a small tree is sought too.
    """
    if unexplained(plan.greedy):
        return None
    is_exact = is_exact_rule(plan.greedy, plan.rows)
    size = job.max_leaves if is_exact else min(tuning.PROBED_LEAVES, plan.grower.most_leaves)
    found = Lookahead(plan, plan.rows, size, workers)
    if is_exact_rule(found.sketch, plan.rows):
        return found
    return Lookahead(plan, plan.rows, 1, workers) if is_exact else None


def _plans(
    real: SampleRows,
    grower: Grower,
    greedy: Sketch,
    job: Job,
    share: float,
    size_penalty: float,
    workers: Workers,
) -> tuple[GrowthPlan, GrowthPlan | None]:
    """The plan of the tested tree, and that of a searched one if that wins on held-out rows."""
    strict, rows = grower.with_rules(strictness=tuning.TESTED_STRICTNESS), real.as_tested

    def tested_plan() -> GrowthPlan:
        sketch = strict.grow(strict.stem(rows, rows.everyone))
        return GrowthPlan(rows, strict, sketch, _usual_pruning(greedy)._replace(by_test=True))

    if not real.loss or not np.ptp(real.folds):
        return tested_plan(), None
    folds = HeldOutFolds(real, size_penalty, workers)

    def of_searched() -> tuple[Forest | AdditiveModel | None, Validated]:
        teacher = _teacher(real, grower, greedy, share, workers)
        return teacher, folds.of_searched(lambda _: real, grower, tuning.STRICTNESSES)

    def of_tested() -> tuple[GrowthPlan, Validated]:
        plan = tested_plan()
        return plan, folds.of_tested(strict, int(clear_splits(plan.greedy, rows).sum()) + 1)

    (teacher, plain), (default, tested) = workers.both(of_searched, of_tested, real.codes.size)
    size_price = plain.size_price * (tested.n_leaves > tuning.FREE_LEAVES)
    default = default._replace(pruning=tested.pruning, size_price=size_price)

    # A large tested tree has no claim to be the truth, and none serves the classes' weights.
    is_weak = tested.n_leaves > (1 if real.weighs_classes else tuning.READ_LEAVES)
    least_lead = tuning.LIKELY_LEAD if job.is_limited else tuning.SEARCH_LEAD
    if teacher:
        lead = folds.lead(teacher.losses[folds.held_out], tested.losses) - teacher.least_lead
        if (lead := lead + tuning.EASING * is_weak) > 0:
            if plan := _taught(teacher, grower, folds, tested, plain, lead):
                return default, plan
            least_lead = tuning.LIKELY_LEAD

    size_gap = real.log_size(plain.n_leaves) - real.log_size(tested.n_leaves)
    merit = plain.skill - tested.skill - plain.size_penalty * float(size_gap)
    lead = folds.lead(plain.losses, tested.losses, merit)
    lead += tuning.EASING if is_weak else -least_lead
    if lead <= 0:
        return default, None
    return default, _plan_of(_eased(plain, tested, lead), real, grower, greedy)


def _taught(
    teacher: Forest | AdditiveModel,
    grower: Grower,
    folds: HeldOutFolds,
    tested: Validated,
    plain: Validated,
    spare_lead: float,
) -> GrowthPlan | None:
    """The plan to learn from a teacher, if that beats both the other trees on held-out rows."""
    # What a teacher says is smooth, so what is cut from it needs little charge for chance.
    pupil = replace(grower, columns=teacher.columns).with_rules(strictness=0, least_named=0.5)
    taught = folds.of_searched(teacher.rows, pupil, tuning.TAUGHT_STRICTNESSES)
    # A fold's tree has a noisy score, so the teacher's own counts too.
    skill = (taught.skill + folds.skill(teacher.losses[folds.held_out])) / 2
    if skill <= max(plain.skill, tested.skill):
        return None
    rows = teacher.rows()
    sketch = pupil.grow(pupil.stem(rows, rows.everyone), taught.pruning.costs.price)
    return _plan_of(_eased(taught, tested, spare_lead), rows, pupil, sketch, is_taught=True)


def _usual_pruning(greedy: Sketch) -> Pruning:
    """The pruning of a tree for which no rows were held out."""
    return Pruning(CERTAIN, tuning.USUAL_SHRINKAGE * unexplained(greedy))


def _teacher(
    real: SampleRows, grower: Grower, greedy: Sketch, share: float, workers: Workers
) -> Forest | AdditiveModel | None:
    """The teacher that suits the target, unless the rows or the events are too many to need one."""
    if real.poisson:
        is_few = real.n_events <= tuning.TAUGHT_EVENTS * share
        return AdditiveModel(real, grower, workers) if is_few and share > 1 / 2 else None
    if len(real) > tuning.TAUGHT_ROWS:
        return None
    return Forest(real, telling_columns(greedy, grower, tuning.FOREST_COLUMNS), workers)


def _eased(found: Validated, tested: Validated, spare_lead: float) -> Validated:
    """A tree that only just won gets a size near the tested tree's, so that sizes do not jump."""
    part = min(spare_lead / tuning.EASING, 1)
    n_leaves = round(found.n_leaves**part * tested.n_leaves ** (1 - part))
    n_leaves = max(n_leaves, min(tested.n_leaves, tuning.FREE_LEAVES))
    return found._replace(pruning=found.pruning._replace(n_leaves=n_leaves))


def _plan_of(
    found: Validated, rows: SampleRows, grower: Grower, sketch: Sketch, is_taught: bool = False
) -> GrowthPlan:
    """The plan to grow on these rows, and to prune as was found best."""
    figures = found.size_price, found.skill, found.best_skill
    return GrowthPlan(rows, grower, sketch, found.pruning, is_taught, *figures)
