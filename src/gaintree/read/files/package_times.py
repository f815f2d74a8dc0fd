"""The dates and times of SPSS, Stata and SAS, which are numbers that only a format tells apart."""

import re
from typing import NamedTuple

import numpy as np

from gaintree.cells.frame import Dates, Durations
from gaintree.support.arrays import Floats
from gaintree.tree.column import DAY, Notation

SPSS, STATA, SAS = "SPSS", "Stata", "SAS"
ORIGINS = {SPSS: "1582-10-14", STATA: "1960-01-01", SAS: "1960-01-01"}
STATA_WEEKS = 52  # in every year, of which the last takes the days that are left
MOST_MONTHS = 10**6  # past any date that can be written


class TimeFormat(NamedTuple):
    """What the numbers under a format mean."""

    meaning: str  # "day", "moment", "clock", "duration", or "time" for either of the last two
    seconds: float = 1  # in one unit


DAYS, SECONDS_TO_DAY = TimeFormat("day", DAY), TimeFormat("day")
MOMENT, CLOCK, TIME, DURATION = map(TimeFormat, ("moment", "clock", "time", "duration"))
STATA_MONTHS = {"m": 1, "q": 3, "h": 6}

# By the pattern of a format's name, without its width. The first to match counts.
FORMATS = {
    SPSS: {
        "[AEJS]?DATE|QYR|MOYR|WKYR": SECONDS_TO_DAY,
        "DATETIME|YMDHMS": MOMENT,
        "TIME": TIME,
        "[DM]TIME": DURATION,
    },
    STATA: {
        r"%-?t?d.*": DAYS,
        r"%-?t[cC](HH|Hh|hH|hh|MM|mm|SS|ss|s|[aA]\.?[mM]|[:._])+": TimeFormat("clock", 0.001),
        r"%-?t[cC].*": TimeFormat("moment", 0.001),
    },
    SAS: {
        "DATETIME|DATEAMPM|MDYAMPM|(E|B|IS)8601D[TNZX]|NLDATM[A-Z]*|EURDFDT": MOMENT,
        "DT(DATE|MONYY|WKDATX|YEAR|YYQC)": MOMENT,
        "(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|DATE|MONYY|YYMON|JULIAN": DAYS,
        "(WEEK|WORD)DAT[EX]|(E|B|IS)8601DA|NLDATE[A-Z]*|EURDF(DD|DE|MY|WDX|WKX)": DAYS,
        "DAY|DOWNAME|JULDAY|MONNAME|MONTH|QTRR?|WEEK(DAY|[UVW])|YEAR|MINGUO|NENGO": DAYS,
        "TOD|TIMEAMPM|NLTIME|NLTIMAP|(E|B|IS)8601(TM|TZ|LZ)": CLOCK,
        "TIME|HHMM": TIME,
        "HOUR|MMSS": DURATION,
    },
}


def as_times(numbers: Floats, package: str, format: str) -> Dates | Durations | None:
    """The numbers as the dates or the durations that their format says, if it says so."""
    if package == STATA and (period := re.match(r"%-?t([wmqh])", format)):
        return Dates(_start_of_period(numbers, period[1]))
    name = format if package == STATA else re.sub(r"[\d.]*$", "", format.upper())
    found = (each for pattern, each in FORMATS[package].items() if re.fullmatch(pattern, name))
    if (time := next(found, None)) is None:
        return None
    seconds = (numbers * time.seconds).round(6)
    if time.meaning in ("day", "moment"):
        seconds = seconds // DAY * DAY if time.meaning == "day" else seconds
        return Dates(seconds + np.datetime64(ORIGINS[package], "s").astype(np.int64))
    if time.meaning == "clock":  # it shows only the time of day of a moment
        seconds = seconds % DAY
    is_clock = time.meaning != "duration" and not ((seconds < 0) | (seconds >= DAY)).any()
    return Durations(seconds, notation=Notation(clock=is_clock or None))


def _start_of_period(periods: Floats, period: str) -> Floats:
    """The first second of Stata's weeks, months, quarters or halves, which count from 1960."""
    whole = np.floor(np.nan_to_num(periods).clip(-MOST_MONTHS, MOST_MONTHS)).astype(np.int64)
    if period == "w":
        months, days = whole // STATA_WEEKS * 12, whole % STATA_WEEKS * 7
    else:
        months, days = whole * STATA_MONTHS[period], np.zeros_like(whole)
    first_days = np.datetime64(ORIGINS[STATA], "M") + months.astype("m8[M]")
    starts = first_days.astype("M8[s]").astype(np.int64)
    return np.where(np.isnan(periods), np.nan, starts + days * DAY)
