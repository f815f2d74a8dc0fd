"""A teacher for events: an additive model, whose expected events stand in for part of the real.

With few events, a node's best cut is mostly luck. But columns tend to multiply a rate by much the
same in every part of a table, and a model of that learns each column's effect from all the events.
"""

from dataclasses import replace

import numpy as np

from gaintree.learners.compact import tuning
from gaintree.learners.compact.growing import CERTAIN, Grower, GrowthPlan, SplitCosts, Verdict
from gaintree.learners.compact.nodes import AMOUNT, REAL, SQUARES, WEIGHT
from gaintree.learners.compact.rows import SampleRows
from gaintree.support.arrays import Array, Flags, Floats, Ints, sums


def smoothed_plan(
    real: SampleRows, grower: Grower, share: float, limited: bool
) -> GrowthPlan | None:
    """A plan to learn from smoothed events; or None if the real ones are enough to judge by.

    No judge is asked, as a few held-out events would choose a size by luck. `limited` says that the
    user has set one.
    """
    exposures, events = real.records[:, WEIGHT], real.records[:, AMOUNT]
    evidence = events.sum() / (real.dispersion * real.row_weight)
    if share < tuning.SMOOTHED_SAMPLE or evidence > tuning.SMOOTHED_EVENTS:
        return None
    expected = _expected(real, grower.columns)
    real = replace(real, dispersion=_dispersion(real, expected))
    expected *= _interactions(_with(real, expected, events), grower)
    skill = 1 - _with(real, expected, events).loss / real.loss
    if not 0 < skill < tuning.SMOOTHED_SKILL:
        return None

    rows = _with(real, exposures, events + tuning.SMOOTHED_SHARE * (expected - events))

    size_price = 0.0 if limited else tuning.SMOOTHED_THRIFT * skill**0.5
    noise = real.dispersion * real.row_weight
    price = max(tuning.SMOOTHED_PRICE * noise, size_price * real.loss) / rows.loss
    pupil = replace(grower, rules=grower.rules._replace(strictness=tuning.SMOOTHED_STRICTNESS))
    costs = SplitCosts(tuning.SMOOTHED_STRICTNESS, price)
    verdict = Verdict(costs, tuning.SMOOTHED_SHRINKAGE, size_price=size_price)
    return GrowthPlan(rows, pupil, pupil.grow(pupil.stem(rows, rows.everyone), price), verdict)


def borne_out(rows: SampleRows, nodes: Array, kept: Flags, losses: Floats) -> Flags:
    """Those of the kept splits that also show in the real events, whose `losses` the nodes have."""
    splits, own = np.flatnonzero(kept), nodes.copy()
    lefts = nodes["left"][splits]
    own["gain"][splits] = losses[splits] - losses[lefts] - losses[lefts + 1]
    own["toll"] = np.where(kept, tuning.REAL_GAIN * rows.dispersion * rows.row_weight, np.inf)
    return SplitCosts(0, 0).kept(own)


def _with(real: SampleRows, exposures: Floats, events: Floats) -> SampleRows:
    """The rows with other exposures and events."""
    records = real.records.copy()
    logs = np.log(np.where(events > 0, events / exposures, 1))
    records[:, WEIGHT], records[:, AMOUNT] = exposures, events
    records[:, SQUARES] = 2 * events * (logs - 1)
    return replace(real, records=records)


def _interactions(rest: SampleRows, grower: Grower) -> Floats:
    """For each row, the factor of a tree of the certain splits that the additive model leaves."""
    grower = replace(grower, first=(), most_leaves=tuning.PROBED_LEAVES)
    sketch = grower.grow(grower.stem(rest, rest.everyone))
    sketch.used["left"][~CERTAIN.kept(sketch.used)] = -1
    return sketch.answers(sketch.totals, rest.borrowed)[sketch.ends(rest.everyone), 0]


def _expected(real: SampleRows, columns: Ints) -> Floats:
    """Each row's events under a model in which each column multiplies the rate (backfitting)."""
    exposures, events = real.records[:, WEIGHT], real.records[:, AMOUNT]
    cells = [(real.codes[at] >> real.columns.shifts[at]).astype(np.intp) for at in columns.tolist()]
    expected = exposures * (events.sum() / exposures.sum())
    counted = [sums(own, events, 0) for own in cells]
    for _ in range(tuning.SWEEPS):
        noise = _dispersion(real, expected) * real.row_weight
        for own, seen, ordered in zip(cells, counted, real.columns.ordered[columns], strict=True):
            factors = _factors(seen / noise, sums(own, expected, 0) / noise, bool(ordered))
            expected *= factors.take(own)
    return expected * (events.sum() / expected.sum())


def _dispersion(real: SampleRows, expected: Floats) -> float:
    """That of the events about those expected, and so without the columns' effects."""
    exposures, events = real.records[:, WEIGHT], real.records[:, AMOUNT]
    overall = exposures * (events.sum() / exposures.sum())
    own, whole = (
        ((events - each) ** 2 / real.records[:, REAL]).sum() for each in (expected, overall)
    )
    return max(float(real.dispersion * own / whole), min(real.dispersion, 1))


def _factors(seen: Floats, expected: Floats, ordered: bool) -> Floats:
    """A cautious step from the events expected in a column's cells toward those seen there.

    Ordered cells borrow from their neighbours. Cell 0 has the blanks, which have none.
    """
    near_seen, near_expected = seen.copy(), expected.copy()
    if ordered and (total := expected[1:].sum()) > 0:
        places = (expected[1:].cumsum() - expected[1:] / 2) / total
        nearness = np.exp(-0.5 * ((places[:, None] - places) / tuning.NEIGHBOURHOOD) ** 2)
        near_seen[1:], near_expected[1:] = nearness @ seen[1:], nearness @ expected[1:]
    steps = np.log((near_seen + tuning.PRIOR_EVENTS) / (near_expected + tuning.PRIOR_EVENTS))
    # As in James and Stein's estimate, the step is cut by the share of its gain that is chance.
    gain = float(steps @ (seen - expected))
    by_chance = float((expected / (near_expected + tuning.PRIOR_EVENTS)).sum())
    trust = max(1 - tuning.DOUBT * by_chance / gain, 0) if gain > 0 else 0
    return np.exp(tuning.STEP * trust * steps)
