"""The century of a year that is written with two digits."""

import datetime as dt
from collections.abc import Collection
from typing import Any

USUAL_FIRST_YEAR = 1940  # where no dates are known
EARLIEST_YEAR = 1900  # which is also what many systems write for no date
# Dates that are due may lie ahead, if they start by next year and are not spread as births are.
MOST_YEARS_AHEAD = 12
WIDEST_SPAN_AHEAD = 50


def full_year(short: Any, first_year: int) -> Any:
    """The year that ends in two digits, or each of an array, in the century from `first_year`."""
    return first_year + (short - first_year) % 100


def first_year_of(short: Collection[int], full: Collection[int]) -> int:
    """The start of the century in which to read a column's short years.

    It is the one that keeps them nearest each other and any `full` years, and of equals the latest
    that has begun.
    """
    today = dt.date.today().year
    furthest = today + MOST_YEARS_AHEAD
    anchors = [year for year in full if EARLIEST_YEAR < year <= furthest]

    def read_from(first_year: int) -> list[int]:
        return [full_year(year, first_year) for year in short]

    def span(years: list[int]) -> int:
        return max(years + anchors) - min(years + anchors)

    years = min(map(read_from, range(today - 99, EARLIEST_YEAR - 1, -1)), key=span)
    ahead = read_from(furthest - 99)
    if min(ahead + anchors) <= today + 1 and span(ahead) <= min(span(years), WIDEST_SPAN_AHEAD):
        years = ahead
    return first_year_around(min(years), max(years))


def first_year_around(first: int, last: int) -> int:
    """The start of the century in which a short year is nearest to the years from first to last."""
    if last - first < 100:
        return (first + last) // 2 - 49
    # Every short year is then in the range, which may end at a date that stands for "never".
    return min(last, dt.date.today().year) + MOST_YEARS_AHEAD - 99
