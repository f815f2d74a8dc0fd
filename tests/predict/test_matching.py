import datetime as dt
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hand_trees import node, target_named, tree_of
from random_trees import random_model, random_rows, twin_predict

from gaintree.errors import GaintreeError
from gaintree.model import Model
from gaintree.tree.column import Column, Kind
from gaintree.tree.schema import Schema
from gaintree.tree.split import Split

NEW_YEAR = 1_704_067_200.0
BLANK, UNSEEN = "blank", "unseen"


def stump(column):
    """Its answer is the index of the category or the side of the cut, or "blank" or "unseen"."""
    groups = tuple((code,) for code in range(len(column.categories)))
    size = len(groups) or 2
    cuts = {Kind.NUMBER: (1.0,), Kind.DATE: (NEW_YEAR,), Kind.DURATION: (3900.0,)}.get(
        column.kind, ()
    )
    split = Split(1, size + 1, cuts, groups and (*groups, ()), blank=size)
    *leaves, root = np.eye(size + 2)
    target = target_named("y", (*range(size), BLANK, UNSEEN))
    tree = tree_of(node(root, split, list(map(node, leaves))), target=target)
    schema = Schema((Column("spare", Kind.NUMBER), column), target, ("id", "spare", "x"))
    return Model(schema, tree, "id3")


def categories(*values, **spellings):
    return Column("x", Kind.CATEGORY, values, spellings)


NUMBERS, DATES = Column("x", Kind.NUMBER, blanks=("oops",)), Column("x", Kind.DATE)
DURATIONS = Column("x", Kind.DURATION)


@pytest.mark.parametrize(
    ("column", "cells", "answer"),
    [
        (categories(0, 1), [1, 1.0, "1", "1.0", " 1", True, np.int8(1), Decimal("1.0")], 1),
        (categories(0, 1), [2, "one", 0.5], UNSEEN),
        (categories(0, 1), [None, np.nan, pd.NA, pd.NaT, "", " ", "NA"], BLANK),
        (categories(False, True), [True, "TRUE", "true", 1, np.True_], 1),
        (categories("FALSE", "TRUE"), [True, "TRUE"], 1),
        (categories("007", "7"), [7, 7.0, "7"], 1),
        (categories("007", "8"), [7, "007"], 0),
        (categories("007", "red"), ["7", "re d", "NA"], UNSEEN),
        (categories("007", "red"), ["Red", "red ", "\u00a0RED\t"], 1),
        (categories("Gold", "MB", "Mb"), ["gold ", "GOLD"], 0),
        (categories("Gold", "MB", "Mb"), ["Mb", " Mb "], 2),
        (categories("Gold", "MB", "Mb"), ["mb", "mB"], UNSEEN),
        (categories("a", "a "), ["a "], 1),
        (categories("a", "a "), [" a", "A"], UNSEEN),
        (categories("", "NA"), [""], 0),
        (categories("no", "yes", YES=1), ["YES", np.str_("yes")], 1),
        (categories(2**53, 2**53 + 1), [2**53 + 1, str(2**53 + 1)], 1),
        (categories("2024-01-01", "z"), [dt.date(2024, 1, 1), pd.Timestamp("2024-01-01")], 0),
        (NUMBERS, [1, "1", True, "-inf", Decimal("0.5"), np.float32(1)], 0),
        (NUMBERS, [1.5, "1e3", np.inf, "$1.50", "150%", "1,200.5"], 1),
        (NUMBERS, ["1,5", "1.200,5 €"], 1),
        (DURATIONS, [3900, dt.timedelta(minutes=65), dt.time(1, 5), "01:05:00", "PT1H5M"], 0),
        (DURATIONS, ["-1 days +23:00:00", "-1 day, 23:00:00", "-2:00:00", "1 h 5 min"], 0),
        (
            DURATIONS,
            [pd.Timedelta("65m1us"), np.timedelta64(2, "h"), "0 days 01:05:01", "1 day"],
            1,
        ),
        (DATES, ["31 Dec 2023", "12/31/2023", "2023-12"], 0),
        (NUMBERS, [None, np.nan, "", "NA", "oops", pd.NaT], BLANK),
        (DATES, ["2024-01-01", dt.date(2024, 1, 1), "2024-01-01T01:00+01:00"], 0),
        (
            DATES,
            [
                "2024-01-01 00:00:01",
                np.datetime64("2024-01-02"),
                pd.Timestamp("2024-01-01", tz="EST"),
            ],
            1,
        ),
        (DATES, [None, np.nan, pd.NaT, ""], BLANK),
    ],
)
def test_a_cell_matches_by_value_alone_or_among_others(column, cells, answer):
    model = stump(column)
    assert model.predict({"x": cells}).tolist() == [answer] * len(cells)
    for cell in cells:
        assert model.predict(pd.DataFrame({"x": [cell]})).tolist() == [answer]
        assert model.predict_one({"x": cell}) == answer


@pytest.mark.parametrize(
    ("column", "cell"),
    [(NUMBERS, "1;5"), (NUMBERS, dt.date(2024, 1, 1)), (DATES, 5), (DURATIONS, "soon")],
)
def test_a_cell_of_the_wrong_kind_is_refused(column, cell):
    with pytest.raises(GaintreeError, match=f"'x' held {column.kind}s in training, but row 2 has"):
        stump(column).predict({"x": [None, cell]})
    with pytest.raises(GaintreeError, match=f"'x' held {column.kind}s"):
        stump(column).predict_one({"x": cell})


@pytest.mark.parametrize(
    "container",
    [pd.DataFrame, pl.DataFrame, pa.table, lambda columns: duckdb.from_arrow(pa.table(columns))],
)
def test_any_container_in_any_column_order_gives_the_same_answers(container):
    model = random_model(1, hostile=True, n_splits=40)
    rows = random_rows(1, model.schema)
    columns = {name: [row[name] for row in rows] for name in reversed(model.schema.inputs)}
    answers = model.predict(container({"extra": [[1]] * len(rows), **columns}))
    assert answers.tolist() == [twin_predict(model, row) for row in rows]


@pytest.mark.parametrize(
    "row",
    [
        (9, None, 2),
        np.array([9, 0, 2]),
        pd.Series({"x": 2}),
        pd.Series([9, 0, 2]),
        pd.DataFrame({"x": [2]}),
        pl.DataFrame({"x": [2]}),
        pa.table({"x": [2]}),
        np.array([[9, 0, 2]]),
        np.rec.fromrecords([(2,)], names="x")[0],
    ],
)
def test_one_row_may_come_in_any_form(row):
    assert stump(NUMBERS).predict_one(row) == 1


@pytest.mark.parametrize("container", [list, np.array, pd.DataFrame])
def test_rows_without_names_hold_every_input(container):
    assert stump(NUMBERS).predict(container([[9, 9, 0], [0, 0, 9]])).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"X": 1, "spare": 1}, r"uses the column 'x', which the data does not have.*Is it 'X'"),
        ([1, 2], "needs 3 cells"),
        ([1, 2, 3, 4], "needs 3 cells"),
        ({"x": [1]}, "a cell holds a list"),
        ("abc", "str"),
    ],
)
def test_a_row_that_does_not_fit_is_refused(row, message):
    with pytest.raises(GaintreeError, match=message):
        stump(NUMBERS).predict([row])
    with pytest.raises(GaintreeError, match=message):
        stump(NUMBERS).predict_one(row)


@pytest.mark.parametrize("rows", [[], {"x": []}, np.empty((0, 3)), pd.DataFrame(), pl.DataFrame()])
def test_no_rows_get_no_answers(rows):
    assert stump(NUMBERS).predict(rows).shape == (0,)
    assert stump(NUMBERS).predict_proba(rows).shape == (0, 4)
