"""The judge: held-out rows decide how strict to be, how large, and whether the teacher helped."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gaintree.fitting.job import Job
from gaintree.learners.compact import prune_kernel, tuning
from gaintree.learners.compact.additive import smoothed_plan
from gaintree.learners.compact.dates import misleading_dates
from gaintree.learners.compact.growing import (
    CERTAIN,
    Grower,
    GrowthPlan,
    SplitCosts,
    Verdict,
    is_exact_rule,
    telling_columns,
    unexplained,
)
from gaintree.learners.compact.lookahead import Lookahead
from gaintree.learners.compact.rows import SampleRows
from gaintree.learners.compact.sketch_kernel import Sketch
from gaintree.learners.compact.teacher import Teacher
from gaintree.support.arrays import Floats
from gaintree.support.workers import Workers


def searched(real: SampleRows, job: Job, share: float, workers: Workers) -> Lookahead:
    """The finished search of a sample that holds this share of the source's rows."""
    limited = job.max_leaves is not None or job.max_depth is not None
    thrift = tuning.THRIFT * (tuning.LIMITED_THRIFT if limited else 1)
    least_rows = tuning.LEAST_ROWS if real.n_real > tuning.TINY_ROWS else 1
    grower, greedy = Grower.of(real, job, share, least_rows).explored(real, thrift)
    if barred := misleading_dates(real, grower, greedy, workers):
        grower = Grower.of(real, job, share, least_rows).without(*barred)
        grower, greedy = grower.explored(real, thrift)
    if unexplained(greedy) < tuning.NEARLY_EXACT:
        free, whole = Grower.of(real, job, share, 1).explored(real, thrift)
        if exact := _exact(
            GrowthPlan(real, free, whole, Verdict(SplitCosts(0, 0), 0)), job, workers
        ):
            return exact
    plan = _planned(real, grower, greedy, job, share, thrift, workers)
    return Lookahead(plan, real, job.max_leaves, workers)


def _exact(plan: GrowthPlan, job: Job, workers: Workers) -> Lookahead | None:
    """A search that ends in an exact rule, if there is one.

    Greedy growth may fit every row without having found the rule, so a small tree is sought too.
    """
    if unexplained(plan.greedy):
        return None
    is_exact = is_exact_rule(plan.greedy)
    size = job.max_leaves if is_exact else min(tuning.PROBED_LEAVES, plan.grower.most_leaves)
    found = Lookahead(plan, plan.rows, size, workers)
    if is_exact_rule(found.sketch):
        return found
    return Lookahead(plan, plan.rows, 1, workers) if is_exact else None


def _planned(
    real: SampleRows,
    grower: Grower,
    greedy: Sketch,
    job: Job,
    share: float,
    thrift: float,
    workers: Workers,
) -> GrowthPlan:
    """The rows to learn from, and the costs, by the judge's verdicts."""
    strict = GrowthPlan(
        real, grower, greedy, Verdict(CERTAIN, tuning.USUAL_SHRINKAGE * unexplained(greedy))
    )
    n_certain = CERTAIN.kept(greedy.used).sum()
    if n_certain + 1 >= min(job.max_leaves or np.inf, 2**grower.rules.max_depth):
        return strict  # all the splits that there is room for are certain
    if not n_certain:  # so the judge must find clearly more than luck would give
        if real.poisson or not SplitCosts(tuning.EXPLORING_STRICTNESS, 0).kept(greedy.used).any():
            return strict
        strictnesses, luck = tuning.STRICTNESSES, tuning.LUCKY_ROWS
        verdict = _judged(real, lambda _: real, grower, strictnesses, thrift, luck, workers)
        return strict._replace(verdict=verdict) if _is_clear(verdict, real) else strict
    if real.poisson and (smoothed := smoothed_plan(real, grower, share, thrift < tuning.THRIFT)):
        return smoothed
    verdict = _judged(
        real, lambda _: real, grower, tuning.STRICTNESSES, thrift, tuning.LUCKY_ROWS, workers
    )
    if not _is_clear(verdict, real):  # a lenient pruning may then have won by luck
        strictness = max(verdict.costs.strictness, tuning.EXPLORING_STRICTNESS)
        verdict = verdict._replace(costs=verdict.costs._replace(strictness=strictness))
    if len(real) > tuning.TAUGHT_ROWS or real.poisson:
        return GrowthPlan(real, grower, greedy, verdict)

    columns = telling_columns(greedy, grower, tuning.FOREST_COLUMNS)
    teacher = Teacher(real, columns, workers)
    # Made-up rows are smooth, so what is cut from them needs little charge for chance.
    pupil = replace(
        grower,
        rules=grower.rules._replace(strictness=tuning.TAUGHT_STRICTNESSES[-1], least_named=0.5),
        columns=columns,
    )
    taught = _judged(real, teacher.rows, pupil, tuning.TAUGHT_STRICTNESSES, thrift, 0, workers)
    # A fold's tree learns from a small forest, and its score is noisy, so the forest's counts too.
    if taught.merit + tuning.FOREST_SAY * (teacher.skill - verdict.best_skill) <= verdict.merit:
        return GrowthPlan(real, grower, greedy, verdict)
    rows = teacher.rows()
    return GrowthPlan(
        rows, pupil, pupil.grow(pupil.stem(rows, rows.everyone), taught.costs.price), taught
    )


def _is_clear(verdict: Verdict, real: SampleRows) -> bool:
    """Whether the held-out skill is more than luck would give so many rows."""
    return bool(verdict.skill > tuning.CLEAR_SKILL * (real.row_weight / real.weight) ** 0.5)


def _judged(
    real: SampleRows,
    rows_for: Callable[[int], SampleRows],
    grower: Grower,
    strictnesses: tuple[float, ...],
    thrift: float,
    luck: float,
    workers: Workers,
) -> Verdict:
    """Grows a tree without each fold, and tries it on that fold at each shrinkage and costs.

    `thrift` is the skill that a tree of full skill would have to add to be e times as large.
    `luck` is the rows' loss that each leaf must save besides.
    """
    prices = np.geomspace(
        tuning.MOST_PRICE,
        tuning.LEAST_PRICE * thrift / (grower.most_leaves + real.easy_leaves),
        tuning.N_PRICES,
    )

    def tried(fold: int) -> tuple[Floats, float]:
        rows = rows_for(fold)
        sketch = grower.grow(grower.stem(rows, rows.outside(fold)))
        known = sketch.totals if rows is real else sketch.counted(real, real.outside(fold))
        held_out, whole = sketch.counted(real, real.in_fold(fold)), sketch.nodes["loss"][0]
        found = []
        for shrinkage in tuning.SHRINKAGES:
            losses = real.losses(held_out, _answers(sketch, known, shrinkage, real))
            costs = np.array(strictnesses, float), prices * whole
            found.append(prune_kernel.tried(sketch.used, losses, *costs))
        return np.stack(found, axis=1), losses[0]

    n_folds = min(math.ceil(tuning.FOLDS * tuning.JUDGED_ROWS / len(real)), real.folds.max() + 1)
    results, wholes = zip(*workers.map(tried, range(n_folds)), strict=True)
    losses, leaves = np.mean(results, axis=0)
    skills = _smoothed(1 - losses / (np.mean(wholes) or 1))
    best_skill = max(float(skills.max()), 0)
    thrift *= best_skill**0.5
    # Few rows keep a tree small by themselves.
    thrift *= min(real.weight / real.row_weight / tuning.THRIFTY_ROWS, 1) ** tuning.THRIFT_POWER
    merits = skills - thrift * np.log(np.maximum(leaves, tuning.FREE_LEAVES) + real.easy_leaves)
    merits -= luck * (1 - best_skill) * leaves * real.row_weight / real.weight
    at = np.unravel_index(merits.argmax(), merits.shape)
    return Verdict(
        SplitCosts(strictnesses[at[1]], float(prices[at[2]])),
        tuning.SHRINKAGES[at[0]],
        float(merits[at]),
        float(skills[at]),
        best_skill,
        float(thrift / (leaves[at] + real.easy_leaves)),
    )


def _answers(sketch: Sketch, totals: Floats, shrinkage: float, real: SampleRows) -> Floats:
    """Each node's answer. Of two classes its majority keeps half its lead, as in the model."""
    answers = sketch.answers(totals, shrinkage * real.borrowed)
    if real.labelled and real.n_slots == 1:
        bound = (sketch.answers(totals, 0) + 0.5) / 2
        answers = np.where((answers - bound) * (bound - 0.5) < 0, bound, answers)
    return answers


def _smoothed(skills: Floats) -> Floats:
    """Each skill, averaged with those of the next costs, since one pruning may do well by luck."""
    for axis in (1, 2):
        places = np.arange(skills.shape[axis])
        before, after = (skills.take(places + step, axis, mode="clip") for step in (-1, 1))
        skills = skills + tuning.SMOOTHING * (before + after - 2 * skills)
    return skills
