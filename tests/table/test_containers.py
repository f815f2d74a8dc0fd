import datetime as dt
import enum
import random
import subprocess
import sys
from collections import namedtuple
from decimal import Decimal
from zoneinfo import ZoneInfo

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from training_tables import contents, table_of, typed

from gaintree.cells.values import plain
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.read.containers import open_frame
from gaintree.tree.column import Kind

PARIS = ZoneInfo("Europe/Paris")
COLUMNS = {
    "text": ["b", "", None, "a\0", "a", "b"],
    "whole": [3, None, 1, 1, 2, 3],
    "real": [0.5, None, -1.0, float("inf"), 2.0, 1e-9],
    "flag": [True, False, None, True, True, False],
    "day": [dt.date(2024, 1, day) for day in range(1, 6)] + [None],
    "moment": [None] + [dt.datetime(2024, month, 1, 0, 30, 0, 7, PARIS) for month in range(3, 8)],
    "money": [Decimal("1.10"), Decimal("2.00"), None, Decimal("0.07"), Decimal(5), Decimal(5)],
    "span": [dt.timedelta(hours=hours, milliseconds=1) for hours in range(5)] + [None],
    "empty": [None] * 6,
    "y": ["no", "yes", "no", "yes", "no", "no"],
}
ROWS = list(zip(*COLUMNS.values(), strict=True))
ARROW = pa.table(COLUMNS)
Record = namedtuple("Record", COLUMNS)
CONTAINERS = {
    "lists": lambda: [list(row) for row in ROWS],
    "tuples": lambda: tuple(ROWS),
    "generator": lambda: iter(ROWS),
    "named tuples": lambda: [Record(*row) for row in ROWS],
    "dicts": ARROW.to_pylist,
    "object array": lambda: np.array(ROWS, object),
    "pandas": lambda: pd.DataFrame(COLUMNS),
    "pandas objects": lambda: pd.DataFrame(COLUMNS, dtype=object),
    "pandas nullable": lambda: pd.DataFrame(COLUMNS).astype(
        {"text": "string[python]", "whole": "Int8", "real": "Float64", "flag": "boolean"}
    ),
    "pandas over arrow": lambda: ARROW.to_pandas(types_mapper=pd.ArrowDtype),
    "pandas categorical": lambda: pd.DataFrame(COLUMNS).astype(
        {"flag": "category", "y": "category"}
    ),
    "pandas rows": lambda: [row for _, row in pd.DataFrame(COLUMNS).iterrows()],
    "dict of series": lambda: dict(pd.DataFrame(COLUMNS).items()),
    "records": lambda: pd.DataFrame(COLUMNS).to_records(index=False),
    "polars": lambda: pl.DataFrame(COLUMNS),
    "polars lazy": lambda: pl.LazyFrame(COLUMNS).cast({"text": pl.Categorical}),
    "arrow": lambda: ARROW,
    "arrow chunks": lambda: pa.concat_tables([ARROW[:1], ARROW[1:1], ARROW[1:]]),
    "arrow batch": lambda: ARROW.to_batches()[0],
    "arrow stream": ARROW.to_reader,
    "arrow of polars": lambda: pl.DataFrame(COLUMNS).cast({"text": pl.Categorical}).to_arrow(),
    "duckdb": lambda: duckdb.from_arrow(ARROW),
    "frame": lambda: open_frame(COLUMNS),
}


@pytest.mark.parametrize("algorithm", ["id3", "cart"])
@pytest.mark.parametrize("container", CONTAINERS)
def test_the_table_does_not_depend_on_the_container(container, algorithm):
    table = table_of(CONTAINERS[container](), algorithm=algorithm, columns=list(COLUMNS))
    columns = COLUMNS
    if container == "duckdb":  # which keeps no column's zone
        columns = COLUMNS | {"moment": [at and at.astimezone(dt.UTC) for at in COLUMNS["moment"]]}
    assert contents(table) == contents(table_of(columns, algorithm=algorithm))


def test_each_type_of_cell_is_read_as_what_it_means():
    assert typed(COLUMNS["text"])[0].categories == ("", "a", "a\0", "b")
    assert typed(COLUMNS["flag"])[1] == COLUMNS["flag"]
    assert typed(COLUMNS["money"])[1] == [1.1, 2, None, 0.07, 5, 5]
    assert typed(COLUMNS["span"])[1][:2] == [0.001, 3600.001]
    column, seconds = typed(COLUMNS["moment"])
    assert column.kind is Kind.DATE
    assert seconds == [at and at.replace(tzinfo=dt.UTC).timestamp() for at in COLUMNS["moment"]]


@pytest.mark.parametrize(
    "blank",
    [
        None,
        np.nan,
        np.float32("nan"),
        pd.NA,
        pd.NaT,
        np.datetime64("NaT", "s"),
        np.ma.masked,
        Decimal("NaN"),
    ],
)
@pytest.mark.parametrize("cell", ["a", 1, 1.5, True])
def test_every_kind_of_blank_is_blank(blank, cell):
    assert typed([cell, blank])[1] == [cell, None]


@pytest.mark.parametrize("cells", [[1, 2], [1.5, 2.5], ["a", "b"], [False, True]])
def test_masked_cells_are_blank(cells):
    assert typed(np.ma.array(cells, mask=[False, True]))[1] == [cells[0], None]


@pytest.mark.parametrize("base", [2**53, 2**63, 10**30])
@pytest.mark.parametrize("blank", [[], [None]])
def test_big_whole_numbers_stay_distinct_as_categories(base, blank):
    cells = [base + 1, base, *blank]
    assert typed(cells, categorical=["x"])[1] == cells
    values = ", ".join(f"({'NULL' if cell is None else cell}, 'a')" for cell in cells)
    for data in (
        duckdb.sql(f"FROM (VALUES {values}) t(x, y)"),
        {"x": cells, "y": ["a"] * len(cells)},
    ):
        assert table_of(data, algorithm="id3").schema.columns[0].categories == (base, base + 1)


@pytest.mark.parametrize(
    "make", [pd.array, pl.Series, pa.array, lambda cells: [*cells[:2], np.nan]]
)
def test_big_nullable_integers_stay_distinct(make):
    cells = [2**60 + 1, 2**60, None]
    assert typed(make(cells), algorithm="id3")[1] == cells


@pytest.mark.parametrize("dtype", ["i1", "u1", ">i4", "u8", "f2", "f4", ">f8"])
def test_any_number_type_can_be_categories(dtype):
    low = -128 if dtype == "i1" else 0
    cells = [127, low, 5] * 100
    assert repr(typed(np.array(cells, dtype), algorithm="id3")[1]) == repr(cells)


def test_mixed_cells_keep_their_types_and_sort_as_text():
    assert repr(typed([10, "5more", 2.0, 2, "10", 2])[0].categories) == "('10', 2, '5more')"
    assert typed([True, 1, "a"])[0] == typed([1, True, "a"])[0]


def test_dates_at_the_ends_of_the_calendar_are_ordered():
    first, last = typed([dt.datetime.min.replace(tzinfo=PARIS), dt.datetime.max])[1]
    assert first < 0 < last


def test_a_query_that_fails_is_a_clear_error():
    with pytest.raises(GaintreeError, match="DuckDB could not"):
        open_frame(duckdb.sql("SELECT x::INT FROM (VALUES ('a')) t(x)"))


def test_other_objects_are_categories_by_their_text():
    size = enum.Enum("Size", {"SMALL": "small"})
    assert typed([size.SMALL, b"large", dt.time(9)])[1] == ["small", "large", "09:00:00"]
    assert typed(pd.cut([1, 9], [0, 5, 10]))[1] == ["(0, 5]", "(5, 10]"]


def test_a_cell_that_is_a_list_is_refused_unless_ignored():
    data = {"tags": [["a"], ["b"]], "x": [1, 2], "y": ["a", "b"]}
    for container in (dict, pd.DataFrame, pl.DataFrame, pa.table):
        with pytest.raises(GaintreeError, match="column 'tags', a cell holds a list"):
            table_of(container(data))
        assert len(table_of(container(data), ignore=["tags"]).columns) == 1


@pytest.mark.parametrize("distinct", [1, 30, 127, 128, 300])
@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()])
def test_arrow_text_agrees_with_python_text(distinct, kind):
    rng = random.Random(distinct)
    pool = ["", "\0", "\0\0", "é密", "1234567", "12345678", "123456789"]
    pool += [f"same start{'-' * (at % 3)}{at:03}and same end" for at in range(300)]
    cells = rng.choices([*pool[:distinct], None], k=25_000)
    array = pa.array(cells, kind)
    for part in (array, array[3:], pa.chunked_array([array[:5], array[5:20_001], array[20_001:]])):
        assert typed(part) == typed(part.to_pylist())


def test_floats_and_codes_are_not_copied():
    frame = pd.DataFrame({"x": [0.5, 1.5], "c": pd.Categorical(["a", "b"]), "y": [0, 1]})
    numbers, codes = table_of(frame).columns
    assert np.shares_memory(numbers, frame["x"].to_numpy())
    assert np.shares_memory(codes, frame["c"].array.codes)


def test_a_wide_frame_is_read_like_its_columns():
    frame = pd.DataFrame(np.random.default_rng(0).random((6, 300))).add_prefix("c")
    frame = frame.assign(c7=list("aabbcc"), c9=pd.array([1.5, None] * 3), y=[0, 1] * 3)
    assert contents(table_of(frame)) == contents(table_of(frame.to_dict("list")))


def test_threads_make_no_difference():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(30, size=(60_000, 4))).astype(str).add_prefix("c")
    one, two = (table_of(frame, threads=threads) for threads in (1, 2))
    assert (contents(one), one.notices) == (contents(two), two.notices)


def test_names_are_text():
    assert table_of(pd.DataFrame({2020: [1], 5: [2], 7: [3]}), 5).schema.inputs == ("2020", "7")
    assert table_of(np.eye(3), 0).schema.inputs == ("x1", "x2")
    levels = pd.DataFrame({("a", "b"): [1, 2, 3], ("a", "c"): [1, 2, 3]})
    assert table_of(levels, ("a", "b")).schema.inputs == ("a c",)


def test_a_key_that_a_row_lacks_is_blank():
    table = table_of([{"b": 1, "y": "p"}, {"a": 2, "b": 3, "y": "q"}])
    assert table.schema.inputs == ("a", "b")
    assert np.isnan(table.columns[0]).tolist() == [True, False]


@pytest.mark.parametrize(
    ("data", "columns", "message"),
    [
        ([[1, 2], [3]], None, "Row 2 has 1 cells, but row 1 has 2"),
        ({"a": [1, 2], "b": [1]}, None, "'b' has 1 cells, but 'a' has 2"),
        ({"a": 1, "b": 2}, None, "predict_one"),
        (["ab", "cd"], None, "Row 1 is a str"),
        ([[1, 2], {"a": 1}], None, "Row 2 is a dict"),
        (np.zeros(3), None, r"shape is \(3,\)"),
        (pd.Series([1, 2]), None, r"shape is \(2,\)"),
        (np.zeros((2, 2, 2)), None, "shape"),
        ([[1, 2]], ["a", "a"], "Two columns are named 'a'"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), None, "Two columns are named 'a'"),
        ({1: [1], "1": [2]}, None, "Two columns are named '1'"),
        ([[1, 2]], ["a"], "1 names, but the rows have 2"),
        ([[1, 2]], "ab", "list of names"),
        ({"a": [1], "b": [1]}, ["b", "a"], "has its own"),
        (None, None, "NoneType"),
    ],
)
def test_what_is_not_a_table_is_refused(data, columns, message):
    with pytest.raises(GaintreeError, match=message):
        open_frame(data, columns)


def test_file_options_are_refused_for_data_in_memory():
    with pytest.raises(GaintreeError, match="`decimal` is for files"):
        open_frame([[1, 2]], files=FileOptions(decimal=","))


@pytest.mark.parametrize(
    ("data", "absent"),
    [
        ("[['a', 1]]", {"pandas", "polars", "pyarrow", "duckdb", "narwhals"}),
        ("__import__('polars').DataFrame({'x': ['a'], 'y': [1]})", {"pandas", "pyarrow"}),
        (
            "__import__('duckdb').sql(\"SELECT 'a'::ENUM('a'), now(), 'b', 1\")",
            {"pandas", "pyarrow"},
        ),
    ],
)
def test_no_other_library_is_needed(data, absent):
    script = f"""
import sys
sys.modules.update(dict.fromkeys({absent}))
from gaintree.read.containers import open_frame
frame = open_frame({data})
print([frame.read(name) for name in frame.names][0].values)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "['a']\n", result.stderr


@pytest.mark.parametrize("distinct", [3, 5_000, 40_000])
@pytest.mark.parametrize("last", ["z", None, np.nan, pd.NA, 7, np.str_("z"), pd.NaT])
def test_an_array_of_strings_is_read_as_its_cells_are_one_by_one(distinct, last):
    texts = [f"t{n}" for n in range(distinct)]
    cells = [*texts, None, *(text.upper().lower() for text in texts[:99]), *texts[:99], last]
    every_other = np.repeat(np.array(cells, object), 2)[::2]
    found = open_frame({"x": every_other}).read("x")
    values = [*found.values, None]
    assert [values[code] for code in found.codes.tolist()] == list(map(plain, cells))
