"""Under `min_leaf`, nothing that one person's row holds leaves the process."""

import pickle

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import gaintree

SECRETS = ["Zorblatt", "9876543", "103.0"]


def staff(rows=1200):
    rng = np.random.default_rng(0)
    firms = rng.choice(["Acme", "Bolt", "Core"], rows).astype(object)
    firms[:60] = [f"Zorblatt {at // 2}" for at in range(60)]
    frame = pd.DataFrame({"firm": firms, "age": rng.integers(18, 70, rows)})
    frame["pay"] = 1000.0 * (
        30 + 20 * (firms == "Bolt") + 40 * (np.arange(rows) < 60) + 15 * (frame["age"] > 40)
    )
    frame["pay"] += rng.integers(0, 1000, rows)
    frame.loc[100, "age"], frame.loc[101, "pay"] = 103, 9876543
    return frame


@pytest.mark.filterwarnings("ignore:In column .firm.")  # a batch of only rare firms is unusual
@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "compact", "optimal"])
def test_no_rare_category_and_no_extreme_is_saved(algorithm, tmp_path):
    frame = staff().assign(rich=lambda frame: frame["pay"] > 47_000)
    options = {"algorithm": algorithm, "min_leaf": 50, "max_depth": 3}
    model = gaintree.learn(frame, "rich", ignore=["pay"], **options)
    model.save(tmp_path / "model.json")
    texts = (tmp_path / "model.json").read_text(), model.to_sql(), str(pickle.dumps(model))
    assert not [secret for secret in SECRETS for text in texts if secret in text]
    assert "Zorblatt" not in model.to_html()

    # The rare firms still get the answer that they earned together, from every output.
    assert model.predict(frame[:60]).all()
    by_node = pd.Series(gaintree.load(tmp_path / "model.json").apply(frame)).value_counts()
    assert by_node.to_dict() == {each.node: each.rows for each in model.segments() if each.rows}
    in_sql = duckdb.from_arrow(pa.table(frame)).project(model.to_sql()).fetchnumpy()
    assert list(*in_sql.values()) == list(model.predict(frame))


def test_a_wild_target_is_told_but_not_saved(tmp_path):
    model = gaintree.learn(staff(), algorithm="cart", min_leaf=0.04, max_leaves=4)
    assert any("9.87654e+06" in notice for notice in model.notices)
    model.save(tmp_path / "model.json")
    assert "87654" not in (tmp_path / "model.json").read_text()
    edited = gaintree.edit(staff(), model=model).split(2, "firm").model
    assert "Zorblatt" not in str(edited)


def test_a_streamed_file_is_as_private(tmp_path):
    frame = staff(60_000)
    frame.to_parquet(tmp_path / "staff.parquet", row_group_size=5_000)
    options = {"algorithm": "cart", "min_leaf": 50, "max_leaves": 6}
    streamed = gaintree.learn(tmp_path / "staff.parquet", memory_limit="1MB", **options)
    in_memory = gaintree.learn(frame, **options)
    assert (str(streamed), streamed.schema) == (str(in_memory), in_memory.schema)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    ("levels", "rare", "like"),
    [
        (["10k-20k", "20k-30k", "30k-50k", "50k-90k"], "900k-950k", -1),
        (["10k-20k", "20k-30k", "30k-50k", "50k-90k"], "1k-3k", 0),
        (["Very Low", "Low", "Medium", "High"], "VeryHigh", -1),
    ],
)
def test_no_rare_level_of_a_scale_is_named(levels, rare, like, streamed, tmp_path):
    codes = np.random.default_rng(0).choice(4, 60_000 if streamed else 600, p=[0.1, 0.3, 0.5, 0.1])
    frame = pd.DataFrame({"pay": np.array(levels)[codes], "spent": 10.0 * codes + 0.5})
    frame.loc[0] = rare, 10.0 * range(4)[like] + 0.5
    frame.to_parquet(path := tmp_path / "pay.parquet", row_group_size=5_000)
    model = gaintree.learn(path, min_leaf=10, memory_limit="1MB" if streamed else None)
    assert model.schema.columns[0].ordinal
    edited = gaintree.edit(frame, model=model).model
    for each in (model, edited):
        each.save(tmp_path / "model.json")
        texts = (tmp_path / "model.json").read_text(), each.to_html(), *each.notices
        assert not any(rare in text for text in texts)
        saved = gaintree.load(tmp_path / "model.json")
        assert saved.predict_one({"pay": rare}) == saved.predict_one({"pay": levels[like]})
        by_node = pd.Series(saved.apply(frame)).value_counts().to_dict()
        assert by_node == {segment.node: segment.rows for segment in each.segments()}
