"""What each engine must be told so that it reads names, text, numbers and dates as we do."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

from gaintree.errors import GaintreeError, suggestion
from gaintree.tree.formatting import format_number


@dataclass(frozen=True)
class Dialect:
    """In a template, `{0}` stands for a quoted column, unless a comment says otherwise."""

    name: str  # as sqlglot has it
    title: str
    number: str  # a float64, which may be NaN
    seconds: str  # a date as float64 seconds since 1970, whatever the session's time zone
    text: str  # text that compares byte for byte, whatever the column's collation
    double: Callable[[float], str]  # a literal that is this float64, not a DECIMAL near it
    spelled_out: Callable[[str], str]  # a literal for text with backslashes or control characters
    without_nan: str = "NULLIF({0}, CAST('NaN' AS DOUBLE))"  # of a `number`
    coded: str = "{0}"  # categories that the engine may hold as numbers, truth values or dates
    infinity: str | None = "CAST('{0}inf' AS DOUBLE)"  # of a sign
    greatest: str = "GREATEST"
    # Works out `scores` once, for a `choice` that reads each as `score`: a template of its place.
    let: str | None = None
    score: str = "scores.p{0}"
    has_booleans: bool = True
    names_keep_case: bool = False
    bad_name: str = "^$"  # a pattern
    integers_below: int = 10**38
    max_nesting: int = 100
    max_blended_depth: int = 100


def _with_exponent(number: float) -> str:
    text = format_number(number)
    return text if "e" in text else f"{text}e0"


def _sqlite_double(number: float) -> str:
    """SQLite can misread a decimal that is nearly halfway between floats, or far from 1."""
    text = repr(number)
    error = abs(Fraction(text) - Fraction(number)) / Fraction(math.ulp(number))
    if not number or (error < 0.48 and 1e-12 < abs(number) < 1e18 and math.frexp(number)[0] % 0.5):
        return text
    if not error and abs(number) < 2**53:
        return text
    mantissa, exponent = math.frexp(number)
    whole, rest = divmod(abs(exponent - 53), 62)
    sign = " * " if exponent > 53 else " / "
    powers = [str(2**62)] * whole + [str(2**rest)]
    return f"({sign.join([f'CAST({int(mantissa * 2**53)} AS REAL)', *powers])})"


def _concatenated(function: str) -> Callable[[str], str]:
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
    """Spark would substitute a `${variable}`, so `$` is escaped as well."""

    def escape(character: str) -> str:
        if ord(character) > 0xFFFF:
            return f"\\U{ord(character):08x}" if wide and not character.isprintable() else character
        plain = character.isprintable() and character not in "\\'$"
        return character if plain else f"\\u{ord(character):04x}"

    return lambda text: f"{prefix}'{''.join(map(escape, text))}'"


_SUBQUERY = "(SELECT {choice} FROM (SELECT {named}) AS scores)"

DIALECTS = {
    "duckdb": Dialect(
        "duckdb",
        "DuckDB",
        number="CAST({0} AS DOUBLE)",
        seconds="epoch({0})",
        text='CAST({0} AS TEXT) COLLATE "binary"',
        double=_with_exponent,
        spelled_out=_concatenated("chr"),
        let="list_transform([[{scores}]], lambda scores: {choice})[1]",
        score="scores[{0}]",
    ),
    "sqlite": Dialect(
        "sqlite",
        "SQLite",
        # A bare CAST would make 0 of the '' or 'NA' that an imported file leaves.
        number="IIF(CAST({0} AS NUMERIC) = {0}, CAST({0} AS REAL), NULL)",
        # strftime rounds to the millisecond, so the fraction is cut out and added back.
        seconds=(
            "(strftime('%s', substr({0}, 1, 19) || ltrim(substr({0}, 20), '.0123456789')) * 1000000"
            " + CAST(substr('0' || substr({0}, 20), 1, 8) * 1e6 + 0.5 AS INTEGER)) / 1e6"
        ),
        text="{0} COLLATE BINARY",
        double=_sqlite_double,
        spelled_out=_concatenated("char"),
        without_nan="{0}",
        coded="+{0} COLLATE BINARY",
        infinity="{0}9e999",
        greatest="MAX",
        let=_SUBQUERY,
        has_booleans=False,
        integers_below=2**63,
        max_nesting=12,
        max_blended_depth=40,
    ),
    "postgres": Dialect(
        "postgres",
        "PostgreSQL",
        number="{0}::float8",
        seconds="EXTRACT(EPOCH FROM {0})::float8",
        text='{0}::text COLLATE "C"',
        double=lambda number: f"{format_number(number)}::float8",
        spelled_out=_escaped("E"),
        without_nan="NULLIF({0}, 'NaN')",
        infinity="'{0}Infinity'::float8",
        let="(SELECT {choice} FROM (SELECT {named} OFFSET 0) AS scores)",  # OFFSET stops inlining
        names_keep_case=True,
    ),
    "mysql": Dialect(
        "mysql",
        "MySQL",
        number="CAST({0} AS DOUBLE)",
        seconds="TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {0}) / 1e6",
        text="CONVERT({0} USING utf8mb4) COLLATE utf8mb4_0900_bin",
        double=_with_exponent,
        spelled_out=lambda text: f"_utf8mb4 X'{text.encode().hex()}'",  # in any sql_mode
        without_nan="{0}",
        infinity=None,
        let=_SUBQUERY,
        has_booleans=False,
    ),
    "spark": Dialect(
        "spark",
        "Spark",
        number="CAST({0} AS DOUBLE)",
        seconds=(
            "IF(typeof({0}) = 'timestamp', unix_micros(CAST({0} AS TIMESTAMP)), timestampdiff("
            "MICROSECOND, TIMESTAMP_NTZ '1970-01-01', CAST({0} AS TIMESTAMP_NTZ))) / 1e6D"
        ),
        text="CAST({0} AS STRING) COLLATE UTF8_BINARY",
        double=lambda number: f"{format_number(number)}D",
        spelled_out=_escaped(),
        let="transform(array(array({scores})), scores -> {choice})[0]",
        score="element_at(scores, {0})",
        bad_name=r"^$|\$\{",
        max_blended_depth=50,
    ),
    "bigquery": Dialect(
        "bigquery",
        "BigQuery",
        number="CAST({0} AS FLOAT64)",
        seconds="UNIX_MICROS(CAST({0} AS TIMESTAMP)) / 1e6",
        text="COLLATE(CAST({0} AS STRING), '')",
        double=_with_exponent,
        spelled_out=_escaped(),
        without_nan="IF(IS_NAN({0}), NULL, {0})",
        infinity="CAST('{0}inf' AS FLOAT64)",
        let="(SELECT {choice} FROM UNNEST([STRUCT({named})]) AS scores)",
        bad_name=r"^$|[\t\n\r\\`.]",
        integers_below=2**63,
    ),
    "snowflake": Dialect(
        "snowflake",
        "Snowflake",
        number="CAST({0} AS DOUBLE)",
        seconds="CAST(DATE_PART(EPOCH_MICROSECOND, {0}) AS DOUBLE) / 1000000",
        text="COLLATE(CAST({0} AS TEXT), 'utf8')",
        double=lambda number: f"'{format_number(number)}'::DOUBLE",
        spelled_out=_escaped(wide=False),
        names_keep_case=True,
    ),
}


def dialect_named(name: str) -> Dialect:
    key = re.sub("^postgresql$", "postgres", str(name).lower())
    if key not in DIALECTS:
        raise GaintreeError(f"There is no SQL dialect {name!r}. {suggestion(name, DIALECTS)}")
    return DIALECTS[key]
