"""The tables of lift and of calibration: the tested rows in bands, by what was predicted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from gaintree.predict.scores import Ranked
from gaintree.tree.formatting import format_amount, format_share
from gaintree.tree.records import Records
from gaintree.tree.schema import Column

BANDS = 10


@dataclass(frozen=True)
class LiftBand:
    """A tenth of the rows, highest prediction first. Rows that tie are shared between tenths."""

    cumulative_share: float
    actual: float  # the rate or the mean in this tenth
    lift: float | None  # None where all the rows' rate is 0, or a mean is negative
    cumulative_lift: float | None
    cumulative_capture: float | None


@dataclass(frozen=True)
class CalibrationBand:
    share: float  # of the rows
    predicted: float  # the mean probability, or the mean prediction
    actual: float


@dataclass(frozen=True, repr=False)
class LiftTable(Records[LiftBand]):
    target: Column

    @classmethod
    def of(cls, folds: Sequence[Ranked], target: Column) -> "LiftTable":
        """Each fold is ranked alone, as like leaves of two trees differ only by chance."""
        shares = np.arange(BANDS + 1) / BANDS
        found = sum(
            np.interp(shares, fold.gains()[0], np.append(0.0, np.cumsum(fold.hits)))
            for fold in folds
        ) / np.sum([fold.weights.sum() for fold in folds])
        meaningful = found[-1] > 0 and min(fold.hits.min() for fold in folds) >= 0
        overall = float(found[-1]) if meaningful else None
        records = (
            LiftBand(
                share,
                actual,
                overall and actual / overall,
                overall and so_far / share / overall,
                overall and so_far / overall,
            )
            for share, actual, so_far in zip(
                shares[1:].tolist(),
                (np.diff(found) * BANDS).tolist(),
                found[1:].tolist(),
                strict=True,
            )
        )
        return cls(tuple(records), target)

    def cells(self) -> list[list[str]]:
        write = _writer(self.target)
        rows = [
            ["top", "mean" if self.target.numeric else "rate", "lift", "cum. lift", "cum. capture"]
        ]
        for band in self:
            lifts = [band.lift, band.cumulative_lift]
            rows.append(
                [
                    format_share(band.cumulative_share),
                    write(band.actual),
                    *("-" if lift is None else f"{lift:z.2f}" for lift in lifts),
                    "-"
                    if band.cumulative_capture is None
                    else format_share(band.cumulative_capture),
                ]
            )
        return rows


@dataclass(frozen=True, repr=False)
class CalibrationTable(Records[CalibrationBand]):
    """Bands of about a tenth of the rows, lowest prediction first. Ties stay together."""

    target: Column

    @classmethod
    def of(cls, ranked: Ranked, target: Column) -> "CalibrationTable":
        weights, predicted, actual = ranked.calibration(BANDS)
        shares = weights / weights.sum()
        bands = map(CalibrationBand, shares.tolist(), predicted.tolist(), actual.tolist())
        return cls(tuple(bands), target)

    def cells(self) -> list[list[str]]:
        write = _writer(self.target)
        body = [
            [write(band.predicted), write(band.actual), format_share(band.share)] for band in self
        ]
        return [["predicted", "actual", "share"], *body]


def _writer(target: Column) -> Callable[[float], str]:
    return partial(format_amount, target) if target.numeric else format_share
