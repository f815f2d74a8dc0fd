"""The judge: held-out rows decide how strict to be, how large, and whether the teacher helped."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gaintree.fitting.job import Job
from gaintree.learners.compact import prune_kernel, tuning
from gaintree.learners.compact.growing import (
    CERTAIN,
    Costs,
    Grower,
    Plan,
    Verdict,
    is_exact_rule,
    telling_columns,
    unexplained,
)
from gaintree.learners.compact.lookahead import Lookahead
from gaintree.learners.compact.rows import Rows
from gaintree.learners.compact.sketch_kernel import Sketch
from gaintree.learners.compact.teacher import Teacher
from gaintree.support.arrays import Floats
from gaintree.support.workers import Workers


def searched(real: Rows, job: Job, share: float, workers: Workers) -> Lookahead:
    """The finished search of a sample that holds this share of the source's rows."""
    limited = job.max_leaves is not None or job.max_depth is not None
    thrift = tuning.THRIFT * (tuning.LIMITED_THRIFT if limited else 1)
    least_rows = tuning.LEAST_ROWS if real.n_real > tuning.TINY_ROWS else 1
    grower, greedy = Grower.of(real, job, share, least_rows).explored(real, thrift)
    used = np.unique(greedy.used["column"][greedy.used["left"] >= 0]).tolist()
    dates = [column for column in used if real.columns.dates[column] and len(real.columns) > 1]
    if barred := [column for column in dates if _misleads(real, grower, column, workers)][
        : len(real.columns) - 1
    ]:
        grower, greedy = (
            Grower.of(real, job, share, least_rows).without(*barred).explored(real, thrift)
        )
    if unexplained(greedy) < tuning.NEARLY_EXACT:
        free, whole = Grower.of(real, job, share, 1).explored(real, thrift)
        plan = Plan(real, free, whole, Verdict(Costs(0, 0), 0))
        is_exact = is_exact_rule(whole)
        size = job.max_leaves if is_exact else min(tuning.PROBED_LEAVES, free.most_leaves)
        if not unexplained(whole) and is_exact_rule(
            (found := Lookahead(plan, real, size, workers)).sketch
        ):
            return found
        if is_exact:
            return Lookahead(plan, real, 1, workers)
    plan = _planned(real, grower, greedy, job, thrift, workers)
    return Lookahead(plan, real, job.max_leaves, workers)


def _planned(
    real: Rows, grower: Grower, greedy: Sketch, job: Job, thrift: float, workers: Workers
) -> Plan:
    """The rows to learn from, and the costs, by the judge's verdicts."""
    # There is nothing to judge if no split is certain, or if all that there is room for are.
    certain = CERTAIN.kept(greedy.used)
    is_full = certain.sum() + 1 >= min(job.max_leaves or np.inf, 2**grower.rules.max_depth)
    if is_full or not certain.any():
        return Plan(
            real, grower, greedy, Verdict(CERTAIN, tuning.USUAL_SHRINKAGE * unexplained(greedy))
        )
    verdict = _judged(real, lambda _: real, grower, tuning.STRICTNESSES, thrift, workers)
    if len(real) > tuning.TAUGHT_ROWS or real.poisson:
        return Plan(real, grower, greedy, verdict)

    columns = telling_columns(greedy, grower, tuning.FOREST_COLUMNS)
    teacher = Teacher(real, columns, workers)
    # Made-up rows are smooth, so what is cut from them needs little charge for chance.
    pupil = replace(
        grower,
        rules=grower.rules._replace(strictness=tuning.TAUGHT_STRICTNESSES[-1], least_named=0.5),
        columns=columns,
    )
    taught = _judged(real, teacher.rows, pupil, tuning.TAUGHT_STRICTNESSES, thrift, workers)
    # A fold's tree learns from a small forest, and its score is noisy, so the forest's counts too.
    if (
        taught.merit + tuning.FOREST_SAY * (teacher.skill - verdict.best_skill)
        <= verdict.merit + tuning.TMARGIN
    ):
        return Plan(real, grower, greedy, verdict)
    rows = teacher.rows()
    return Plan(
        rows, pupil, pupil.grow(pupil.stem(rows, rows.everyone), taught.costs.price), taught
    )


def _is_steady(real: Rows, grower: Grower, date: int) -> bool:
    """Whether two cuts give most of all that a date can, as they do for a band of birth dates.

    Such an effect is real, though a tree of the rows up to its end is wrong about the next ones.
    """
    rules = grower.rules._replace(window_toll=0.0, max_depth=tuning.DATE_LEAVES)
    alone = replace(grower, rules=rules, columns=np.array([date]), first=())
    alone = replace(alone, most_leaves=tuning.DATE_LEAVES)
    nodes = alone.grow(alone.stem(real, real.everyone)).used
    usual = Costs(tuning.USUAL_STRICTNESS, 0)
    by_two, by_all = (nodes["gain"][usual.kept(nodes, most)].sum() for most in (3, None))
    return bool(by_two > tuning.STEADY_SHARE * by_all)


def _misleads(real: Rows, grower: Grower, date: int, workers: Workers) -> bool:
    """Whether trees of earlier rows do worse on the next rows for cutting a date.

    Rows that are held out at random cannot show it, as they share their days with the rest.
    """
    if _is_steady(real, grower, date):
        return False
    by_date = np.argsort(real.codes[date], kind="stable").astype(np.int32)
    periods = np.array_split(by_date[np.count_nonzero(real.codes[date] == 0) :], tuning.FOLDS)

    def loss(task: tuple[Grower, int]) -> float:
        own, period = task
        sketch = own.grow(own.stem(real, np.sort(np.concatenate(periods[:period]))))
        answers = sketch.answers(sketch.totals, tuning.USUAL_SHRINKAGE * real.borrowed)
        losses = real.losses(sketch.counted(real, periods[period]), answers)
        costs = np.array([[tuning.USUAL_STRICTNESS], [0]])
        return float(prune_kernel.tried(sketch.used, losses, *costs)[0, 0, 0])

    later = range(1, sum(len(period) > 0 for period in periods))
    with_it, without = (
        sum(workers.map(loss, [(own, period) for period in later]))
        for own in (grower, grower.without(date))
    )
    return with_it - without > tuning.DATE_HARM * real.loss


def _judged(
    real: Rows,
    rows_for: Callable[[int], Rows],
    grower: Grower,
    strictnesses: tuple[float, ...],
    thrift: float,
    workers: Workers,
) -> Verdict:
    """Grows a tree without each fold, and tries it on that fold at each shrinkage and costs.

    `thrift` is the skill that a tree of full skill would have to add to be e times as large.
    """
    prices = np.geomspace(
        tuning.MOST_PRICE,
        tuning.LEAST_PRICE * thrift / (grower.most_leaves + tuning.EASY_LEAVES),
        tuning.N_PRICES,
    )

    def tried(fold: int) -> tuple[Floats, float]:
        rows = rows_for(fold)
        sketch = grower.grow(grower.stem(rows, rows.outside(fold)))
        known = sketch.totals if rows is real else sketch.counted(real, real.outside(fold))
        held_out, whole = sketch.counted(real, real.in_fold(fold)), sketch.nodes["loss"][0]
        found = []
        for shrinkage in tuning.SHRINKAGES:
            losses = real.losses(held_out, sketch.answers(known, shrinkage * real.borrowed))
            costs = np.array(strictnesses, float), prices * whole
            found.append(prune_kernel.tried(sketch.used, losses, *costs))
        return np.stack(found, axis=1), losses[0]

    n_folds = min(math.ceil(tuning.FOLDS * tuning.JUDGED_ROWS / len(real)), real.folds.max() + 1)
    results, wholes = zip(*workers.map(tried, range(n_folds)), strict=True)
    losses, leaves = np.mean(results, axis=0)
    skills = _smoothed(1 - losses / (np.mean(wholes) or 1))
    best_skill = max(float(skills.max()), 0)
    thrift *= best_skill**tuning.PW * (1.01 - best_skill) ** tuning.Q
    merits = skills - thrift * np.log(np.maximum(leaves, tuning.FREE_LEAVES) + tuning.EASY_LEAVES)
    merits -= (
        tuning.CAUTION * (1 - best_skill) * (real.row_weight / real.weight) ** 0.5 * np.log(leaves)
    )
    at = np.unravel_index(merits.argmax(), merits.shape)
    return Verdict(
        Costs(strictnesses[at[1]], float(prices[at[2]])),
        tuning.SHRINKAGES[at[0]],
        float(merits[at]),
        float(skills[at]),
        best_skill,
        float(thrift / (leaves[at] + tuning.EASY_LEAVES)),
    )


def _smoothed(skills: Floats) -> Floats:
    """Each skill, averaged with those of the next costs, since one pruning may do well by luck."""
    for axis in (1, 2):
        places = np.arange(skills.shape[axis])
        before, after = (skills.take(places + step, axis, mode="clip") for step in (-1, 1))
        skills = skills + tuning.SMOOTHING * (before + after - 2 * skills)
    return skills
