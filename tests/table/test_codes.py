"""Whole numbers under the name of a code are categories."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import gaintree
from gaintree.columns.rules import is_code_name
from gaintree.table.chunked import chunk_typer


def sales(rows=600, n_codes=12):
    random = np.random.default_rng(0)
    codes = random.integers(n_codes, size=rows)
    return pd.DataFrame(
        {"zipcode": 98_001 + codes, "rooms": random.integers(1, 7, rows), "dear": codes % 3 == 1}
    )


@pytest.mark.parametrize(
    "name", ["zipcode", "ZIP", "zip5", "Post Code", "region_code", "store_id", "StoreID", "id_shop"]
)
def test_names_of_codes(name):
    assert is_code_name(name)


@pytest.mark.parametrize(
    "name",
    ["lines_of_code", "n_codes", "n_zip", "code_length", "paid", "zip_income", "id_01", "id"],
)
def test_names_of_amounts(name):
    assert not is_code_name(name)


def test_a_code_is_categories_with_a_notice():
    table = sales()
    model = gaintree.learn(table)
    assert model.n_leaves == 2 and "zipcode in {98002, 98005, 98008, 98011}" in str(model)
    assert any("'zipcode' is named as a code" in n and "`numeric`" in n for n in model.notices)
    in_sql = duckdb.from_df(table.astype(float)).project(model.to_sql()).fetchall()
    assert [row[0] for row in in_sql] == list(table.dear)


@pytest.mark.parametrize(
    "options",
    [
        {"numeric": ["zipcode"]},
        {"monotone": {"zipcode": "increasing"}},
        {"derive": {"area": "zipcode / 100"}},
    ],
)
def test_a_code_that_is_used_as_a_number_stays_one(options):
    assert gaintree.learn(sales(), "dear", max_leaves=2, **options).schema.columns[0].numeric


@pytest.mark.parametrize("n_codes", [600, 10**6])
def test_a_streamed_file_has_the_same_codes(n_codes, tmp_path, monkeypatch):
    monkeypatch.setattr(chunk_typer, "SURVEYED_VALUES", 0)  # so that only a sample is at hand
    table = sales(60_000, n_codes)
    table.to_parquet(path := tmp_path / "sales.parquet", row_group_size=5_000)
    options = {"algorithm": "cart", "max_leaves": 2}
    streamed = gaintree.learn(path, memory_limit="1MB", **options)
    in_memory = gaintree.learn(table, **options)
    assert (str(streamed), streamed.schema) == (str(in_memory), in_memory.schema)
    said = "is named as a code" if n_codes == 600 else "looks like an identifier"
    assert said in streamed.notices[0] and said in in_memory.notices[0]
