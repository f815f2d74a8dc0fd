"""Percentiles from a table that is streamed or on Spark."""

import pyarrow as pa
import pytest
from amount_tables import claims, learn, nodes_with_rows, rank_error

from gaintree.predict import amounts


@pytest.mark.parametrize(
    ("source", "weights"), [("parquet", None), ("parquet", "weight"), ("spark", "weight")]
)
def test_they_are_within_a_hundredth_of_their_rank(held_in, source, weights, monkeypatch):
    monkeypatch.setattr(amounts, "EXACT_ENTRIES", 4000)
    table = claims(40_000, seed=1).sort_values("amount", ignore_index=True)
    data = held_in(source, pa.table(table))
    model = learn(data, weights=weights, max_leaves=4)
    errors = [
        rank_error(found, rows["amount"], weights and rows[weights])
        for found, rows in nodes_with_rows(model, table)
    ]
    assert max(errors) <= 0.01
    assert source == "spark" or max(errors) > 2e-4, "the amounts were thinned"
