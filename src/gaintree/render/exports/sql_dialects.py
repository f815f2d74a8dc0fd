"""What each engine must be told so that it reads names, text, numbers and dates as we do."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

import numpy as np

from gaintree.cells.values import FIRST_SECOND
from gaintree.errors import GaintreeError, suggestion
from gaintree.tree.formatting import format_number

POSTGRES_NAME_BYTES = 63


@dataclass(frozen=True)
class Dialect:
    """One engine's way to write what a tree needs.

    In a template, `{0}` stands for a quoted column, unless a comment says otherwise.
    """

    title: str
    number: str  # a float64, which may be NaN
    seconds: str  # a date as float64 seconds since 1970, whatever the session's time zone
    duration: str  # as float64 seconds
    time_of_day: str  # of a text such as 8:30 or 20:30:15, as float64 seconds since midnight
    text: str  # text that compares byte for byte, whatever the column's collation
    double: Callable[[float], str]  # a literal that is this float64, not a DECIMAL near it
    spelled_out: Callable[[str], str]  # a literal for text with backslashes or control characters
    # Stops a query at a cell that has digits and no `value`, if the engine would make it NULL.
    or_error: str = "{value}"
    # As `seconds`, but a date with a zone is on the clock of `zone`, or on that of its own offset.
    seconds_in_zone: str | None = None
    local_seconds: str | None = None
    # How many whole periods of some seconds have passed, at some `seconds` since 1970.
    periods: Callable[[str, int], str] = lambda seconds, size: f"FLOOR({seconds} / {size})"
    without_nan: str = "NULLIF({0}, CAST('NaN' AS DOUBLE))"  # of a `number`
    trim: str = "TRIM({0})"  # of a `text`: takes the spaces off, and nothing else
    unicode_text: str | None = None  # in place of a `text` that LOWER treats as ASCII
    quotes: str = '""'  # before and after a name
    text_prefix: str = ""  # before a literal
    ignores_trailing_spaces: bool = False  # when it compares text
    apostrophe: str = "''"  # inside a literal
    coerces: bool = True  # whether it compares a column of numbers or dates with text
    double_as_text: Callable[[float], str] = format_number  # what `text` makes of a float64
    truths: tuple[str, ...] = ("yes", "no", "t", "f")  # true and false in turn, to its loader
    infinity: str | None = "CAST('{0}inf' AS DOUBLE)"  # of a sign
    # The DAY, MONTH or YEAR (`part`, or strftime's `letter`) of a whole number of `days` from 1970.
    date_part: str = "EXTRACT({part} FROM DATE '1970-01-01' + CAST({days} AS INTEGER))"
    greatest: Callable[[Sequence[str]], str] = lambda terms: f"GREATEST({', '.join(terms)})"
    # Works out `scores` once, for a `choice` that reads each as `score`: a template of its place.
    let: str | None = None
    score: str = "scores.p{0}"
    has_booleans: bool = True
    has_column_types: bool = True  # if not, any cell may be of any type
    name_key: Callable[[str], str | bytes] = str.lower  # equal for names that it takes as one
    bad_name: str = "^$"  # a pattern
    integers_below: int = 10**38
    max_nesting: int = 100  # of CASE expressions; a tree that needs more is written flat
    max_blended_depth: int = 100
    max_formula_depth: int = 100  # of the brackets in a formula
    parser_stack: float = math.inf  # which each open CASE and each open bracket takes part of
    max_characters: float = math.inf


def _ascii_lowered(name: str) -> bytes:
    return name.encode(errors="replace").lower()


def _as_postgres_cuts(name: str) -> bytes:
    return name.encode(errors="replace")[:POSTGRES_NAME_BYTES]


def _with_exponent(number: float) -> str:
    text = format_number(number)
    return text if "e" in text else f"{text}e0"


def _sqlite_double(number: float) -> str:
    """A literal that SQLite reads as this float: its decimal, or else its mantissa and exponent.

    SQLite can misread a decimal that is nearly halfway between two floats, or far from 1.
    """
    text = repr(number)
    mantissa, exponent = math.frexp(number)
    error = abs(Fraction(text) - Fraction(number)) / Fraction(math.ulp(number))
    is_exact = not error and abs(number) < 2**53
    is_power_of_two = abs(mantissa) == 0.5  # where the gap below is half of the gap above
    is_clear = error < 0.48 and 1e-12 < abs(number) < 1e18 and not is_power_of_two
    if is_exact or is_clear:
        return text
    whole, rest = divmod(abs(exponent - 53), 62)
    sign = " * " if exponent > 53 else " / "
    powers = [str(2**62)] * whole + [str(2**rest)]
    return f"({sign.join([f'CAST({int(mantissa * 2**53)} AS REAL)', *powers])})"


def _sqlite_periods(seconds: str, size: int) -> str:
    """Whole periods without FLOOR, which a build may lack. A division of integers goes toward 0."""
    shift = -FIRST_SECOND // size + 1
    micros = f"CAST(ROUND({seconds} * 1e6) AS INTEGER)"
    return f"(({micros} + {shift * size * 10**6}) / {size * 10**6} - {shift})"


def _concatenated(function: str) -> Callable[[str], str]:
    """A writer of text that joins in each control character by calling `function` on its code."""

    def literal(text: str) -> str:
        parts = []
        for printable, run in groupby(text, str.isprintable):
            if printable:
                parts.append("'" + "".join(run).replace("'", "''") + "'")
            else:
                parts += [f"{function}({ord(character)})" for character in run]
        return f"({' || '.join(parts)})" if len(parts) > 1 else parts[0]

    return literal


def _escaped(prefix: str = "", wide: bool = True) -> Callable[[str], str]:
    """A writer of text with backslash escapes. Spark substitutes `${name}`, so `$` has one too."""

    def escape(character: str) -> str:
        if ord(character) > 0xFFFF:
            return f"\\U{ord(character):08x}" if wide and not character.isprintable() else character
        plain = character.isprintable() and character not in "\\'$"
        return character if plain else f"\\u{ord(character):04x}"

    return lambda text: f"{prefix}'{''.join(map(escape, text))}'"


def _trino_text(text: str) -> str:
    escaped = (
        character
        if character.isprintable() and character not in "\\'$"
        else f"\\+{ord(character):06X}"
        for character in text
    )
    return f"U&'{''.join(escaped)}'"


def _trino_double_as_text(number: float) -> str:
    scientific = np.format_float_scientific(number, trim="0", exp_digits=1)
    return scientific.replace("+", "") if number else "0e0"


def _sqlserver_text(text: str) -> str:
    return f"CAST(0x{text.encode('utf-16-le').hex()} AS NVARCHAR(MAX))"


def _sqlserver_greatest(terms: Sequence[str]) -> str:
    """The largest of the terms, without GREATEST, which came only with SQL Server 2022."""
    rows = ", ".join(f"({term})" for term in terms)
    return f"(SELECT MAX(terms.term) FROM (VALUES {rows}) AS terms(term))"


# A bare CAST would make 0 of the '' or 'NA' that an imported file leaves.
_SQLITE_NUMBER = "IIF(CAST({0} AS NUMERIC) = {0}, CAST({0} AS REAL), NULL)"
# Text such as `-1 days +23:00:00.5`. A CAST reads the number at the start, and stops.
_SQLITE_CLOCK = (
    "ROUND((IIF({0} LIKE '%d%', CAST({0} AS REAL), 0) * 86400"
    " + IIF({0} GLOB '-*' AND {0} NOT LIKE '%d%', -1, 1) * (3600 * ABS(CAST("
    "IIF({0} LIKE '%d%', LTRIM(LTRIM({0}, '-0123456789'), ' days,'), {0}) AS REAL))"
    " + 60 * substr({0}, instr({0}, ':') + 1, 2) + substr({0}, instr({0}, ':') + 4))) * 1e6) / 1e6"
)
# strftime rounds to the millisecond and knows few zones, so it reads only up to the minute.
_SQLITE_MICROS = (
    "strftime('%s', substr({0}, 1, 16)) * 1000000"
    " + CAST(substr({0}, 18, 9 * (substr({0}, 17, 1) = ':')) * 1e6 + 0.5 AS INTEGER)"
)
# An ending such as `+02`, `+02:00` or ` UTC` as the number 200 or 0.
_SQLITE_ZONE = (
    "substr(replace(ltrim(substr({0}, 17), ':.0123456789 UTCGMZ'), ':', '') || '00', 1, 5)"
)
_SQLITE_OFFSET = f"{_SQLITE_ZONE} * 36 + {_SQLITE_ZONE} % 100 * 24"
_SUBQUERY = "(SELECT {choice} FROM (SELECT {named}) AS scores)"

DIALECTS = {
    "duckdb": Dialect(
        "DuckDB",
        number="CAST({0} AS DOUBLE)",
        seconds="epoch({0})",
        seconds_in_zone=(
            "IF(typeof({0}) LIKE '%ZONE', epoch(timezone('{zone}', CAST({0} AS TIMESTAMPTZ))), "
            "epoch({0}))"
        ),
        duration="epoch({0})",
        time_of_day="epoch(CAST({0} AS TIME))",
        trim="TRIM({0}, ' ')",
        text='CAST({0} AS TEXT) COLLATE "binary"',
        double=_with_exponent,
        spelled_out=_concatenated("chr"),
        let="list_transform([[{scores}]], lambda scores: {choice})[1]",
        score="scores[{0}]",
        name_key=_ascii_lowered,
    ),
    "sqlite": Dialect(
        "SQLite",
        number=_SQLITE_NUMBER,
        seconds=f"({_SQLITE_MICROS} - ({_SQLITE_OFFSET}) * 1000000) / 1e6",
        local_seconds=f"({_SQLITE_MICROS}) / 1e6",
        # A bad path is the one error whose words a query can choose.
        or_error=(
            "COALESCE({value}, json_extract('0', IIF({0} GLOB '*[0-9]*', "
            "'Write ' || {0} || ' like {example}', NULL)))"
        ),
        periods=_sqlite_periods,
        time_of_day=(
            "ROUND((3600 * {0} + 60 * substr({0}, instr({0}, ':') + 1, 2)"
            " + substr({0}, instr({0}, ':') + 4)) * 1e6) / 1e6"
        ),
        duration=f"IIF({{0}} LIKE '%:%', {_SQLITE_CLOCK}, {_SQLITE_NUMBER})",
        text="{0}",  # what a function gives has no collation
        quotes="``",  # it would take a "name" that the table lacks for text
        truths=(),
        double=_sqlite_double,
        spelled_out=_concatenated("char"),
        without_nan="{0}",
        infinity="{0}9e999",
        date_part="CAST(strftime('%{letter}', {days} * 86400, 'unixepoch') AS REAL)",
        greatest=lambda terms: f"MAX({', '.join(terms)})",
        let=_SUBQUERY,
        has_booleans=False,
        has_column_types=False,
        name_key=_ascii_lowered,
        integers_below=2**63,
        max_nesting=12,
        max_blended_depth=40,
        max_formula_depth=8,
        parser_stack=92,  # of its 100 places, before version 3.46
    ),
    "postgres": Dialect(
        "PostgreSQL",
        number="{0}::float8",
        seconds="EXTRACT(EPOCH FROM {0})::float8",
        seconds_in_zone=(
            "(CASE WHEN pg_typeof({0}) = 'timestamptz'::regtype "
            "THEN EXTRACT(EPOCH FROM {0}::timestamptz AT TIME ZONE '{zone}') "
            "ELSE EXTRACT(EPOCH FROM {0}) END)::float8"
        ),
        duration="EXTRACT(EPOCH FROM {0})::float8",
        time_of_day="EXTRACT(EPOCH FROM {0}::time)::float8",
        text='{0}::text COLLATE "C"',
        unicode_text='{0}::text COLLATE "default"',
        double=lambda number: f"{format_number(number)}::float8",
        spelled_out=_escaped("E"),
        without_nan="NULLIF({0}, 'NaN')",
        infinity="'{0}Infinity'::float8",
        let="(SELECT {choice} FROM (SELECT {named} OFFSET 0) AS scores)",  # OFFSET stops inlining
        name_key=_as_postgres_cuts,
    ),
    "mysql": Dialect(
        "MySQL",
        number="CAST({0} AS DOUBLE)",
        seconds="TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {0}) / 1e6",
        time_of_day=(
            "TIMESTAMPDIFF(MICROSECOND, '2000-01-01', "
            "CAST(CONCAT('2000-01-01 ', {0}) AS DATETIME(6))) / 1e6"
        ),
        duration=(
            "IF(LOCATE(':', {0}), TIMESTAMPDIFF(MICROSECOND, '2000-01-01', "
            "TIMESTAMP('2000-01-01', {0})) / 1e6, CAST({0} AS DOUBLE))"
        ),
        quotes="``",
        coerces=False,  # it would read any word as 0
        truths=(),
        text="CONVERT({0} USING utf8mb4) COLLATE utf8mb4_0900_bin",
        double=_with_exponent,
        spelled_out=lambda text: f"_utf8mb4 X'{text.encode().hex()}'",  # in any sql_mode
        without_nan="{0}",
        infinity=None,
        date_part="EXTRACT({part} FROM DATE '1970-01-01' + INTERVAL {days} DAY)",
        let=_SUBQUERY,
        has_booleans=False,
    ),
    "spark": Dialect(
        "Spark",
        number="CAST({0} AS DOUBLE)",
        seconds=(
            "IF(typeof({0}) = 'timestamp', unix_micros(CAST({0} AS TIMESTAMP)), timestampdiff("
            "MICROSECOND, TIMESTAMP_NTZ '1970-01-01', CAST({0} AS TIMESTAMP_NTZ))) / 1e6D"
        ),
        seconds_in_zone=(
            "IF(typeof({0}) = 'timestamp', "
            "unix_micros(from_utc_timestamp(CAST({0} AS TIMESTAMP), '{zone}')), timestampdiff("
            "MICROSECOND, TIMESTAMP_NTZ '1970-01-01', CAST({0} AS TIMESTAMP_NTZ))) / 1e6D"
        ),
        time_of_day=(
            "timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01', "
            "CAST('1970-01-01 ' || {0} AS TIMESTAMP_NTZ)) / 1e6D"
        ),
        duration="CAST(CAST(CAST({0} AS INTERVAL SECOND) AS DECIMAL(19, 6)) AS DOUBLE)",
        quotes="``",
        apostrophe="\\'",
        text="CAST(CAST(CAST({0} AS STRING) AS BINARY) AS STRING)",  # Spark 3.5 has no COLLATE
        double=lambda number: f"{format_number(number)}D",
        spelled_out=_escaped(),
        let="transform(array(array({scores})), scores -> {choice})[0]",
        score="element_at(scores, {0})",
        bad_name=r"^$|\$\{",
        max_blended_depth=50,
    ),
    "bigquery": Dialect(
        "BigQuery",
        number="CAST({0} AS FLOAT64)",
        # Only a TIMESTAMP is written with a zone. A bare CAST would give the others the session's.
        seconds=(
            "UNIX_MICROS(IF(REGEXP_CONTAINS(CAST({0} AS STRING), ':.*[-+Z]'), "
            "CAST({0} AS TIMESTAMP), TIMESTAMP(CAST({0} AS STRING), 'UTC'))) / 1e6"
        ),
        seconds_in_zone=(
            "UNIX_MICROS(TIMESTAMP(IF(REGEXP_CONTAINS(CAST({0} AS STRING), ':.*[-+Z]'), "
            "DATETIME(CAST({0} AS TIMESTAMP), '{zone}'), CAST({0} AS DATETIME)), 'UTC')) / 1e6"
        ),
        time_of_day=(
            "TIME_DIFF(CAST(REGEXP_REPLACE({0}, '^([0-9]+:[0-9]+)$', r'\\1:00') AS TIME), "
            "TIME '00:00:00', MICROSECOND) / 1e6"
        ),
        duration="UNIX_MICROS(TIMESTAMP_MICROS(0) + CAST(CAST({0} AS STRING) AS INTERVAL)) / 1e6",
        trim="TRIM({0}, ' ')",
        quotes="``",
        apostrophe="\\'",
        coerces=False,
        truths=("yes", "no", "t", "f", "y", "n"),
        max_characters=1_024_000,
        text="CAST(CAST(CAST({0} AS STRING) AS BYTES) AS STRING)",
        double=_with_exponent,
        spelled_out=_escaped(),
        without_nan="IF(IS_NAN({0}), NULL, {0})",
        infinity="CAST('{0}inf' AS FLOAT64)",
        date_part="EXTRACT({part} FROM DATE_FROM_UNIX_DATE(CAST({days} AS INT64)))",
        let="(SELECT {choice} FROM UNNEST([STRUCT({named})]) AS scores)",
        bad_name=r"^$|[\t\n\r\\`.]",
        integers_below=2**63,
    ),
    "snowflake": Dialect(
        "Snowflake",
        number="CAST({0} AS DOUBLE)",
        # DATEADD makes a timestamp of a DATE, which has no microseconds.
        seconds=(
            "CAST(DATE_PART(EPOCH_MICROSECOND, DATEADD(MICROSECOND, 0, {0})) AS DOUBLE) / 1000000"
        ),
        duration="CAST({0} AS DOUBLE)",
        time_of_day=(
            "CAST(DATEDIFF(MICROSECOND, CAST('00:00' AS TIME), CAST({0} AS TIME)) AS DOUBLE)"
            " / 1000000"
        ),
        text="COLLATE(CAST({0} AS TEXT), 'utf8')",
        double=lambda number: f"'{format_number(number)}'::DOUBLE",
        spelled_out=_escaped(wide=False),
        name_key=str,
    ),
    "sqlserver": Dialect(
        "SQL Server",
        number="CAST({0} AS FLOAT)",
        seconds=(
            "DATEDIFF_BIG(microsecond, CAST('1970-01-01' AS DATETIMEOFFSET), "
            "CAST({0} AS DATETIMEOFFSET)) / 1e6"
        ),
        duration="CAST({0} AS FLOAT)",
        time_of_day="DATEDIFF_BIG(microsecond, CAST('00:00' AS TIME), CAST({0} AS TIME)) / 1e6",
        trim="LTRIM(RTRIM({0}))",
        quotes="[]",
        text_prefix="N",
        ignores_trailing_spaces=True,
        coerces=False,  # a word beside a column of numbers is an error
        truths=(),
        text="CAST({0} AS NVARCHAR(MAX)) COLLATE Latin1_General_100_BIN2",
        double=_with_exponent,
        spelled_out=_sqlserver_text,
        without_nan="{0}",
        infinity=None,
        date_part="DATEPART({part}, DATEADD(day, CAST({days} AS INT), CAST('1970-01-01' AS DATE)))",
        greatest=_sqlserver_greatest,
        let=_SUBQUERY,
        has_booleans=False,
        bad_name=r"^$|\$\(|[\s\S]{129}",  # sqlcmd would substitute a `$(variable)`
        max_nesting=6,  # of its ten levels, the rest go to COALESCE and the reading of cells
    ),
    "trino": Dialect(
        "Trino",
        number="CAST({0} AS DOUBLE)",
        # to_unixtime would read a timestamp that has no zone in the session's.
        seconds=(
            "to_unixtime(IF(typeof({0}) LIKE '%zone', CAST({0} AS TIMESTAMP(6) WITH TIME ZONE), "
            "with_timezone(CAST({0} AS TIMESTAMP(6)), 'UTC')))"
        ),
        seconds_in_zone=(
            "to_unixtime(with_timezone(IF(typeof({0}) LIKE '%zone', CAST(at_timezone("
            "CAST({0} AS TIMESTAMP(6) WITH TIME ZONE), '{zone}') AS TIMESTAMP(6)), "
            "CAST({0} AS TIMESTAMP(6))), 'UTC'))"
        ),
        duration="to_milliseconds({0}) / 1e3",
        time_of_day="date_diff('millisecond', TIME '00:00', CAST({0} AS TIME(6))) / 1e3",
        trim="TRIM(BOTH ' ' FROM {0})",
        coerces=False,
        double_as_text=_trino_double_as_text,
        text="CAST({0} AS VARCHAR)",
        double=_with_exponent,
        spelled_out=_trino_text,
        without_nan="IF(is_nan({0}), NULL, {0})",
        infinity="{0}infinity()",
        date_part="EXTRACT({part} FROM date_add('day', CAST({days} AS BIGINT), DATE '1970-01-01'))",
        let="transform(ARRAY[ARRAY[{scores}]], scores -> {choice})[1]",
        score="scores[{0}]",
        integers_below=2**63,
        max_characters=1_000_000,
    ),
    "redshift": Dialect(
        "Redshift",
        number="{0}::float8",
        # Its EXTRACT(EPOCH ...) drops the fraction of a second.
        seconds="DATEDIFF(microsecond, '1970-01-01'::timestamp, {0}::timestamp)::float8 / 1000000",
        duration="{0}::float8",
        time_of_day="DATEDIFF(microsecond, '00:00'::time, {0}::time)::float8 / 1000000",
        ignores_trailing_spaces=True,
        coerces=False,
        truths=(),
        text="COLLATE({0}::varchar, 'case_sensitive')",
        double=lambda number: f"'{format_number(number)}'::float8",
        spelled_out=lambda text: f"FROM_VARBYTE(FROM_HEX('{text.encode().hex()}'), 'utf8')",
        without_nan="NULLIF({0}, 'NaN'::float8)",
        infinity="'{0}Infinity'::float8",
        date_part="EXTRACT({part} FROM DATEADD(day, ({days})::int, '1970-01-01'::timestamp))",
    ),
}
OTHER_NAMES = {"postgresql": "postgres", "databricks": "spark"}


def dialect_named(name: str) -> Dialect:
    key = str(name).lower()
    key = OTHER_NAMES.get(key, key)
    if key not in DIALECTS:
        raise GaintreeError(
            f"There is no SQL dialect {name!r}. {suggestion(name, [*DIALECTS, *OTHER_NAMES])}"
        )
    return DIALECTS[key]
