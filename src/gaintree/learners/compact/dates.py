"""Finds the dates that a tree could only cut into windows that remember."""

from dataclasses import replace

import numpy as np

from gaintree.learners.compact import prune_kernel, tuning
from gaintree.learners.compact.growing import Grower, SplitCosts
from gaintree.learners.compact.rows import SampleRows
from gaintree.learners.compact.sketch_kernel import Sketch
from gaintree.support.workers import Workers


def misleading_dates(
    real: SampleRows, grower: Grower, greedy: Sketch, workers: Workers
) -> list[int]:
    """The dates that a greedy sketch cuts, and should not. At least one column is left."""
    if len(real.columns) == 1:
        return []
    used = np.unique(greedy.used["column"][greedy.used["left"] >= 0]).tolist()
    dates = [column for column in used if real.columns.dates[column]]
    wandering = [date for date in dates if not _is_steady(real, grower, date)]
    barred = [date for date in wandering if _misleads(real, grower, date, workers)]
    return barred[: len(real.columns) - 1]


def _is_steady(real: SampleRows, grower: Grower, date: int) -> bool:
    """Whether two cuts give most of all that a date can, as they do for a band of birth dates.

    Such an effect is real, though a tree of the rows up to its end is wrong about the next ones.
    """
    rules = grower.rules._replace(window_toll=0.0, max_depth=tuning.DATE_LEAVES)
    alone = replace(grower, rules=rules, columns=np.array([date], np.intp), first=())
    alone = replace(alone, most_leaves=tuning.DATE_LEAVES)
    nodes = alone.grow(alone.stem(real, real.everyone)).used
    by_two, by_all = (
        nodes["gain"][SplitCosts(tuning.USUAL_STRICTNESS, 0).kept(nodes, most)].sum()
        for most in (3, None)
    )
    return bool(by_two > tuning.STEADY_SHARE * by_all)


def _misleads(real: SampleRows, grower: Grower, date: int, workers: Workers) -> bool:
    """Whether trees of earlier rows do worse on the next rows for cutting a date.

    Rows that are held out at random cannot show it, as they share their days with the rest.
    """
    by_date = np.argsort(real.codes[date], kind="stable").astype(np.int32)
    periods = np.array_split(by_date[np.count_nonzero(real.codes[date] == 0) :], tuning.FOLDS)

    def loss(task: tuple[Grower, int]) -> float:
        own, period = task
        sketch = own.grow(own.stem(real, np.sort(np.concatenate(periods[:period]))))
        answers = sketch.answers(sketch.totals, tuning.USUAL_SHRINKAGE * real.borrowed)
        losses = real.losses(sketch.counted(real, periods[period]), answers)
        costs = np.array([[tuning.USUAL_STRICTNESS], [0]])
        return float(prune_kernel.tried(sketch.used, losses[None], *costs)[0].item())

    later = range(1, sum(len(period) > 0 for period in periods))
    with_it, without = (
        sum(workers.map(loss, [(own, period) for period in later]))
        for own in (grower, grower.without(date))
    )
    return with_it - without > tuning.DATE_HARM * real.loss
