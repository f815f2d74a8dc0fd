"""The files of a Parquet data set, and the SQL that gives each of its columns."""

import re
from pathlib import Path
from typing import NamedTuple

from gaintree.cells.dates import MONTH_NUMBERS
from gaintree.errors import GaintreeError
from gaintree.read.engine import DATE_SECONDS, DURATION_SECONDS, literal, quoted
from gaintree.read.files.arrow_schema import ArrowField
from gaintree.read.files.storage import InputFile

PATH = "\x02"  # the name of a column that holds each row's file
SECONDS = "SECONDS"  # the type of a duration that is given as a float
TABLE_FORMATS = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
DAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
# The lengths of pandas's periods, under their old and new names.
MONTHS_OF = {"A": 12, "Y": 12, "Q": 3, "M": 1}
SECONDS_OF = {"W": 604_800, "D": 86_400, "H": 3_600, "MIN": 60, "T": 60, "S": 1}

_NATIVE = re.compile(r"BOOLEAN|U?(TINY|SMALL|BIG)INT|U?INTEGER|FLOAT|DOUBLE")
_WIDE_INTEGER = re.compile(r"U?HUGEINT|DECIMAL\((19|[23]\d),0\)")
_PARTITION_TYPES = {
    "BIGINT": r"0|-?[1-9]\d{0,17}",
    "DATE": r"\d{4}-[01]\d-[0-3]\d",
    "VARCHAR": ".*",
}
_BLANK_PARTITIONS = ("__HIVE_DEFAULT_PARTITION__", "NULL", "")


class ParquetColumn(NamedTuple):
    """A column: the SQL that gives it, and its DuckDB type."""

    sql: str
    type: str
    arrow: ArrowField = ArrowField()
    ticks: str = ""  # SQL for a duration or a period as the whole number that is stored

    @classmethod
    def stored(cls, name: str, kind: str, arrow: ArrowField) -> "ParquetColumn":
        """A column of the files. Arrow's durations become seconds, and pandas's periods dates."""
        sql = quoted(name)
        if arrow.per_second and kind == "BIGINT":
            micros = f"{sql} // 1000" if arrow.per_second > 10**6 else sql
            return cls(f"({micros} / {min(arrow.per_second, 10**6)})", SECONDS, arrow, sql)
        # A period is counted from 1970, and stands for its first moment.
        unit, _, end = arrow.period.upper().lstrip("0123456789").partition("-")
        if unit in MONTHS_OF:
            months = f"{sql} * {MONTHS_OF[unit]} + {MONTH_NUMBERS.get(end.lower(), 12) - 12}"
            first = f"(DATE '1970-01-01' + to_months(({months})::INTEGER))"
        elif unit in SECONDS_OF:
            # Week 0 of the weeks that end on a Sunday began ten days before 1970.
            start = (DAYS.index(end) - 10) * 86_400 if end in DAYS else 0
            first = f"make_timestamp(({sql} * {SECONDS_OF[unit]} + {start}) * 1000000)"
        else:
            return cls(sql, kind, arrow)
        return cls(first, "TIMESTAMP", ticks=sql)

    @classmethod
    def partition(cls, key: str, values: list[str]) -> "ParquetColumn":
        """A column whose value is in each row's path, in the last folder named `key=value`."""
        pattern = literal(rf".*[/\\]{re.escape(key)}=([^/\\]*)[/\\]")
        cell = f"url_decode(regexp_extract({quoted(PATH)}, {pattern}, 1))"
        filled = set(values) - set(_BLANK_PARTITIONS)
        kind = next(
            kind
            for kind, spelling in _PARTITION_TYPES.items()
            if all(re.fullmatch(spelling, value) for value in filled)
        )
        return cls(f"(CASE WHEN {cell} NOT IN {_BLANK_PARTITIONS} THEN {cell}::{kind} END)", kind)

    @property
    def form(self) -> str:
        """What the column holds: date, duration, number, text, nested, or wide (over 64 bits)."""
        if self.type.startswith(("DATE", "TIMESTAMP")) and not self.type.endswith("]"):
            return "date"
        if self.type.startswith(("STRUCT", "MAP", "UNION")) or self.type.endswith("]"):
            return "nested"
        if self.type.startswith(("TIME", "INTERVAL", SECONDS)):
            return "duration"
        if _WIDE_INTEGER.fullmatch(self.type):
            return "wide"
        return "number" if _NATIVE.fullmatch(self.type) or "DECIMAL" in self.type else "text"

    @property
    def is_zoned(self) -> bool:
        return "TZ" in self.type or "ZONE" in self.type

    @property
    def value(self) -> str:
        """SQL for the values: dates and durations as seconds, and what NumPy lacks as text."""
        sql, form = self.sql, self.form
        if form == "date":
            if self.is_zoned:
                sql += "::TIMESTAMPTZ"
            return DATE_SECONDS.format(sql)
        if form == "duration":
            return sql if self.type == SECONDS else DURATION_SECONDS.format(sql)
        if form != "number":
            return f"{sql}::VARCHAR"
        if self.type.startswith("DECIMAL"):
            return f"{sql}::BIGINT" if self.type.endswith(",0)") else f"{sql}::VARCHAR::DOUBLE"
        return f"{sql}::{self.type}"


def parts_of(folder: InputFile) -> list[Path]:
    """The Parquet files in a folder, except under names that start with `_` or `.`."""
    root = folder.path
    while "=" in root.name or (root.name == "data" and (root.parent / "metadata").is_dir()):
        root = root.parent
    with folder.reading():
        for mark, name in TABLE_FORMATS.items():
            if any(root.glob(mark)) or any(folder.path.rglob(mark)):
                raise GaintreeError(
                    f"{folder.label} is part of a table in {name} format, whose files may hold "
                    "rows that were since removed. Open it in Spark or DuckDB, and give gaintree "
                    "the frame or the relation."
                )
        paths = sorted(
            path
            for path in folder.path.rglob("*")
            if not any(part[0] in "._" for part in path.relative_to(folder.path).parts)
            and path.is_file()
            and (path.suffix.lower() in (".parquet", ".pq") or _starts_as_parquet(path))
        )
    if not paths:
        raise GaintreeError(f"{folder.label} is a folder with no Parquet files. Name a file.")
    return paths


def _starts_as_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def partitions_of(root: Path, paths: list[Path]) -> dict[str, list[str]]:
    """The columns that are folder names, such as `year=2024`, and their value for each file."""
    partitions: dict[str, list[str]] = {}
    for path in paths:
        folders = (folder.partition("=") for folder in path.relative_to(root).parts[:-1])
        for key, value in {key: value for key, equals, value in folders if equals}.items():
            partitions.setdefault(key, []).append(value)
    return partitions
