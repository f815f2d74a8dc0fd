"""Rates from a table that is streamed or on Spark. Times are refused there."""

import pyarrow as pa
import pytest
from event_tables import customers, policies
from large_tables import NO_LIMIT, assert_same

import gaintree
from gaintree import GaintreeError, GaintreeWarning


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("parquet", {}),
        ("csv", {"algorithm": "cart", "max_depth": 3, "min_leaf": 150}),
        ("relation", {"weights": "w", "max_leaves": 4}),
        ("spark", {"max_leaves": 3}),
    ],
)
def test_rates_are_those_of_the_table_in_memory(held_in, source, options):
    table = policies(6000).assign(w=lambda rows: rows.age % 3 + 1)
    table.loc[:4, ["years", "claims"]] = 0
    data = held_in(source, pa.table(table))
    with pytest.warns(GaintreeWarning, match="Left out 5 rows with no exposure"):
        large, whole = (
            gaintree.learn(each, "claims", exposure="years", memory_limit=limit, **options)
            for each, limit in ((data, None), (data if source == "csv" else table, NO_LIMIT))
        )
    assert_same(large, whole)
    assert str(large.segments(data)) == str(whole.segments(table))


@pytest.mark.parametrize("source", ["parquet", "spark"])
def test_times_are_refused_but_new_rows_are_counted(held_in, source):
    table = customers()
    data = held_in(source, pa.table(table))
    with pytest.raises(GaintreeError, match="`duration` needs all the rows in memory"):
        gaintree.learn(data, "left", duration="months")
    model = gaintree.learn(table, "left", duration="months", algorithm="cart", max_leaves=3)
    assert str(model.refit(data)) == str(model)
