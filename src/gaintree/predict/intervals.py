"""How sure a segment's figure is, and whether new rows differ from the old by more than chance."""

import numpy as np

from gaintree.support.arrays import Flags, Floats

Z = 1.959963984540054  # the normal quantile of a 95% interval
T = (12.706205, 4.302653, 3.182446, 2.776445)  # Student's, at 1 to 4 degrees of freedom
FALSE_ALARMS = 0.05  # the chance that any segment is marked when nothing has changed
LEAST_ROWS = 0.5  # stands for none in a stability index, which would otherwise be infinite


def rate_interval(rates: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """Wilson's. It is NaN where there are no rows."""
    pull = Z**2 / np.where(rows > 0, rows, np.nan)
    centre = (rates + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * rates * (1 - rates) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - reach, 0, rates), np.clip(centre + reach, rates, 1)


def mean_interval(means: Floats, rows: Floats, squared_errors: Floats) -> tuple[Floats, Floats]:
    """Student's. It is NaN where there are fewer than 2 rows."""
    freedom = np.where(rows >= 2, rows - 1, np.nan)
    quantiles = _student(Z, freedom)
    for degrees, quantile in enumerate(T, 1):
        quantiles[freedom == degrees] = quantile
    reach = quantiles * np.sqrt(squared_errors / freedom / rows)
    return means - reach, means + reach


def stability_index(old_rows: Floats, new_rows: Floats) -> float:
    """The population stability index (PSI) of two sets of rows over the same segments."""
    used = (old_rows > 0) | (new_rows > 0)
    old, new = (
        np.where(each > 0, each, LEAST_ROWS)[used] / each.sum() for each in (old_rows, new_rows)
    )
    return float(((new - old) * np.log(new / old)).sum())


def index_by_chance(old_rows: Floats, new_rows: Floats) -> float:
    """The stability index that is seldom passed if nothing has changed (Wilson and Hilferty)."""
    freedom = max(int(np.count_nonzero(old_rows + new_rows)) - 1, 1)
    chi_squared = freedom * (1 - 2 / (9 * freedom) + Z * (2 / (9 * freedom)) ** 0.5) ** 3
    return float(chi_squared * (1 / old_rows.sum() + 1 / new_rows.sum()))


def rates_differ(
    old_hits: Floats, old_rows: Floats, new_hits: Floats, new_rows: Floats, n_tests: int
) -> Flags:
    """A G-test with Yates's correction, at a level that allows for `n_tests` (Bonferroni)."""
    with np.errstate(invalid="ignore", divide="ignore"):
        pooled = (old_hits + new_hits) / (old_rows + new_rows)
        excess = new_hits - pooled * new_rows
        excess = np.sign(excess) * np.maximum(abs(excess) - 0.5, 0)
        g = np.zeros(len(pooled))
        for rows, sign in ((old_rows, -1), (new_rows, 1)):
            for expected, more in ((pooled * rows, sign), ((1 - pooled) * rows, -sign)):
                seen = expected + more * excess
                g += np.where(seen > 0, 2 * seen * np.log(seen / expected), 0)
    return g > _critical(n_tests) ** 2


def means_differ(old: Floats, new: Floats, n_tests: int) -> Flags:
    """Welch's test, at that level. Each has a row of rows, mean and squared error a segment."""
    with np.errstate(invalid="ignore", divide="ignore"):
        freedom = [np.where(each[:, 0] >= 2, each[:, 0] - 1, np.nan) for each in (old, new)]
        doubts = [each[:, 2] / each[:, 0] / n for each, n in zip((old, new), freedom, strict=True)]
        doubt = doubts[0] + doubts[1]
        welch = 1 / sum((each / doubt) ** 2 / n for each, n in zip(doubts, freedom, strict=True))
        limit = np.where(doubt == 0, 0, _student(_critical(n_tests), welch) * np.sqrt(doubt))
    return abs(new[:, 1] - old[:, 1]) > limit + 1e-12 * abs(old[:, 1])


def _critical(n_tests: int) -> float:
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
