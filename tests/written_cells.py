"""Cells with a unit, a clock, a short year or a zone, and the value that each stands for."""

import datetime as dt
import random
from typing import NamedTuple
from zoneinfo import ZoneInfo

from hand_trees import Counted
from pictures import shapes

import gaintree
from gaintree.cells.values import seconds_of
from gaintree.tree.column import LOCAL, Column, Kind, Notation
from gaintree.tree.split import Split

BLANK, REFUSED = "blank", "refused"


class Case(NamedTuple):
    column: Column
    values: dict[str, float | str]  # by each text

    @property
    def cuts(self):
        """A cut just below each value and one at it, so that any other is told from it."""
        numbers = {each for each in self.values.values() if not isinstance(each, str)}
        return sorted({*numbers, *(each - 0.01 for each in numbers)})

    @property
    def model(self):
        """A tree in which each branch has its own class."""
        n = len(self.cuts) + 2
        split = Split(0, n, tuple(map(float, self.cuts)), blank=n - 1, saw_blank=True)
        leaves = [shapes.leaf(code, n, 2) for code in range(n)]
        return shapes.model_of([self.column], Counted(split, leaves), range(n))

    def answer(self, text):
        """The class that the model must give a text, or None if it must refuse it."""
        value = self.values[text]
        if value == REFUSED:
            return None
        return len(self.cuts) + 1 if value == BLANK else self.cuts.index(value)

    @property
    def valid(self):
        return [text for text, value in self.values.items() if value != REFUSED]


def at(*parts):
    return seconds_of(dt.datetime(*parts))


def column(kind, blanks=(), **notation):
    return Column("x", kind, notation=Notation(**notation), blanks=blanks)


TEXT_CASES = {
    "a unit": Case(
        column(Kind.NUMBER, ("NA", "null bhp", "-99"), unit="bhp", decimal="."),
        {"74 bhp": 74, "74.5BHP": 74.5, " 1,250.5 bhp ": 1250.5, "-3 bhp": -3, "80": 80}
        | {"": BLANK, "NA": BLANK, "null bhp": BLANK, "-99 bhp": BLANK}
        | {"74 kW": REFUSED, "bhp": REFUSED},
    ),
    "a unit with a plural": Case(
        column(Kind.NUMBER, unit="sq yards", decimal=","),
        {"1 sq yard": 1, "2 Sq Yards": 2, "1.200,5 sq yards": 1200.5, "7.5": 7.5, "3 sq": REFUSED},
    ),
    "a unit that is not ASCII": Case(
        column(Kind.NUMBER, unit="°C"), {"21.5°C": 21.5, "-4 °c": -4, "70°F": REFUSED}
    ),
    "times of day": Case(
        column(Kind.DURATION, clock=True),
        {"08:30": 30_600, "9:05": 32_700, "00:00": 0, "23:59:59": 86_399, "": BLANK},
    ),
    "AM and PM": Case(
        column(Kind.DURATION, ("n/a",), clock=True, am_pm=True),
        {"8:30 AM": 30_600, "8:30pm": 73_800, "12:15 AM": 900, "12:15 PM": 44_100, "9 PM": 75_600}
        | {"12 am": 0, "11:59:30 PM": 86_370, "12:40": 45_600, "17:00": 61_200, "n/a": BLANK}
        | {"13:00 PM": REFUSED, "noon": REFUSED},
    ),
}
DATE_CASES = {
    "births": Case(
        column(Kind.DATE, first_year=1905, day_first=True),
        {"15/03/35": at(1935, 3, 15), "21JAN56": at(1956, 1, 21), "1/2/04": at(2004, 2, 1)},
    ),
    "UTC": Case(
        column(Kind.DATE, zoned=True),
        {"2024-07-07 00:30+02:00": at(2024, 7, 6, 22, 30), "2024-07-07": at(2024, 7, 7)},
    ),
    "Berlin": Case(
        column(Kind.DATE, zoned=True, zone="Europe/Berlin"),
        {
            "2024-07-07 00:00:00": at(2024, 7, 7),
            "2024-07-06 22:00:00+00:00": at(2024, 7, 7),
            "2024-01-06 23:30:00+00:00": at(2024, 1, 7, 0, 30),
            "2024-03-31 00:59:59+00:00": at(2024, 3, 31, 1, 59, 59),
            "2024-03-31 01:00:00+00:00": at(2024, 3, 31, 3),
            "2024-10-26 21:30:00-04:00": at(2024, 10, 27, 2, 30),
        },
    ),
    "each date's own offset": Case(
        column(Kind.DATE, zoned=True, zone=LOCAL),
        {
            "2024-07-07": at(2024, 7, 7),
            "2024-07-07 00:30+02:00": at(2024, 7, 7, 0, 30),
            "2024-01-07T08:15:30-0530": at(2024, 1, 7, 8, 15, 30),
            "2024-07-06T22:00Z": REFUSED,
        },
    ),
}
CASES = TEXT_CASES | DATE_CASES


def trips():
    """A tree on the local hour of a departure and on the time to an arrival in another zone.

    Returns:
        The model, and its rows as text.
    """
    rng, rows = random.Random(0), []
    for _ in range(300):
        start = dt.datetime(2024, 3, 29, tzinfo=dt.UTC) + dt.timedelta(hours=rng.randrange(96))
        hours = rng.randrange(6, 12)
        left = start.astimezone(ZoneInfo("Europe/Berlin"))
        came = (start + dt.timedelta(hours=hours)).astimezone(ZoneInfo("America/New_York"))
        rows.append({"left": left, "came": came, "y": f"{left.hour < 8} {hours < 9}"})
    model = gaintree.learn(rows, derive={"took": "came - left"}, ignore=["came"])
    return model, [{name: str(cell) for name, cell in row.items()} for row in rows]
