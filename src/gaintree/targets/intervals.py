"""How sure a segment's figure is, and whether new rows differ from the old by more than chance."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from gaintree.support.arrays import Flags, Floats

Z = 1.959963984540054  # the normal quantile of a 95% interval
T = (12.706205, 4.302653, 3.182446, 2.776445)  # Student's, at 1 to 4 degrees of freedom
FALSE_ALARMS = 0.05  # the chance that any segment is marked when nothing has changed


@dataclass(frozen=True, eq=False)
class Measured(ABC):
    """A figure for each of some groups of rows, with what is needed to say how sure it is."""

    value: Floats  # NaN where there are no rows
    rows: Floats

    @abstractmethod
    def interval(self) -> tuple[Floats, Floats]:
        """The ends of a 95% interval for each figure. They are NaN where the rows are too few."""

    @abstractmethod
    def differs(self, new: Self, n_tests: int) -> Flags:
        """Whether each new figure differs from this one, at a level that allows for `n_tests`."""


@dataclass(frozen=True, eq=False)
class Proportions(Measured):
    """The share of each group's rows that are hits."""

    def interval(self) -> tuple[Floats, Floats]:
        """Wilson's interval."""
        rates = self.value
        pull = Z**2 / np.where(self.rows > 0, self.rows, np.nan)
        centre = (rates + pull / 2) / (1 + pull)
        reach = np.sqrt(pull * rates * (1 - rates) + pull**2 / 4) / (1 + pull)
        return np.clip(centre - reach, 0, rates), np.clip(centre + reach, rates, 1)

    def differs(self, new: Self, n_tests: int) -> Flags:
        """A G-test with Yates's correction."""
        with np.errstate(invalid="ignore", divide="ignore"):
            pooled = (self.value * self.rows + new.value * new.rows) / (self.rows + new.rows)
            excess = (new.value - pooled) * new.rows
            excess = np.sign(excess) * np.maximum(abs(excess) - 0.5, 0)
            g = np.zeros(len(pooled))
            for rows, sign in ((self.rows, -1), (new.rows, 1)):
                for expected, more in ((pooled * rows, sign), ((1 - pooled) * rows, -sign)):
                    seen = expected + more * excess
                    g += np.where(seen > 0, 2 * seen * np.log(seen / expected), 0)
        return g > _critical(n_tests) ** 2


@dataclass(frozen=True, eq=False)
class Averages(Measured):
    """The mean of a number in each group."""

    squared_error: Floats

    @property
    def freedom(self) -> Floats:
        return np.where(self.rows >= 2, self.rows - 1, np.nan)

    def interval(self) -> tuple[Floats, Floats]:
        """Student's interval."""
        quantiles = _student(Z, self.freedom)
        for degrees, quantile in enumerate(T, 1):
            quantiles[self.freedom == degrees] = quantile
        reach = quantiles * np.sqrt(self.squared_error / self.freedom / self.rows)
        return self.value - reach, self.value + reach

    def differs(self, new: Self, n_tests: int) -> Flags:
        """Welch's test."""
        with np.errstate(invalid="ignore", divide="ignore"):
            old_doubt, new_doubt = (x.squared_error / x.rows / x.freedom for x in (self, new))
            doubt = old_doubt + new_doubt
            freedom = doubt**2 / (old_doubt**2 / self.freedom + new_doubt**2 / new.freedom)
            limit = np.where(doubt == 0, 0, _student(_critical(n_tests), freedom) * np.sqrt(doubt))
        return abs(new.value - self.value) > limit + 1e-12 * abs(self.value)


@dataclass(frozen=True, eq=False)
class Incidences(Measured):
    """The events for one unit of exposure in each group."""

    exposure: Floats  # of one row
    dispersion: Floats  # the variance of the events, over that of a Poisson count

    @property
    def worth(self) -> Floats:
        """The exposure in which a Poisson count would give as sure a rate."""
        return self.rows * self.exposure / self.dispersion

    def interval(self) -> tuple[Floats, Floats]:
        """The exact Poisson interval of the count that would be as sure, by Byar's formula."""
        count = self.value * self.worth
        low, high = _gamma(np.maximum(count, 1e-9), -Z), _gamma(count + 1, Z)
        return low.clip(min=0) / self.worth, high / self.worth

    def differs(self, new: Self, n_tests: int) -> Flags:
        """A G-test with Yates's correction, at the dispersion of both sets of rows together."""
        exposures = [each.rows * each.exposure for each in (self, new)]
        with np.errstate(invalid="ignore", divide="ignore"):
            dispersion = (exposures[0] + exposures[1]) / (self.worth + new.worth)
            pooled = (self.value * exposures[0] + new.value * exposures[1]) / sum(exposures)
            excess = (new.value - pooled) * exposures[1] / dispersion
            excess = np.sign(excess) * np.maximum(abs(excess) - 0.5, 0)
            g = np.zeros(len(pooled))
            for exposure, sign in zip(exposures, (-1, 1), strict=True):
                expected = pooled * exposure / dispersion
                seen = expected + sign * excess
                g += np.where(seen > 0, 2 * seen * np.log(seen / expected), 0)
        return g > _critical(n_tests) ** 2


def _gamma(shape: Floats, z: Floats | float) -> Floats:
    """The quantile of a gamma distribution that matches a normal one (Wilson and Hilferty)."""
    return shape * (1 - 1 / (9 * shape) + z / (3 * np.sqrt(shape))) ** 3


def _critical(n_tests: int) -> float:
    """The normal quantile of one two-sided test among so many (Bonferroni)."""
    from statistics import NormalDist

    return -NormalDist().inv_cdf(FALSE_ALARMS / 2 / max(n_tests, 1))


def _student(z: float, freedom: Floats | float) -> Floats:
    """The quantile of Student's t that matches a normal one (Cornish and Fisher's expansion)."""
    terms = (
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (z**3 + z) / 4,
        z,
    )
    return np.polyval(terms, 1 / np.asarray(freedom))
