"""A saved model finds its own table again, and the rows that were held out of it."""

import json
import pickle
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from noisy_tables import loans

import gaintree
from gaintree import GaintreeError, GaintreeWarning
from gaintree.editing.editor import history_of


def visits(rows=400):
    """Columns of each kind, of which `serial` tells the rows apart."""
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=rows), "D")
    return loans(rows).assign(
        serial=rng.permutation(rows) + 0.5,
        day=days.strftime("%Y-%m-%d"),
        member=rng.random(rows) < 0.4,
        town=[f"town {code}" for code in rng.integers(90, size=rows)],
        months=rng.integers(1, 40, rows),
        amount=rng.lognormal(size=rows),
        events=rng.poisson(1, rows),
    )


def held_out(editor):
    tables = history_of(editor).current.tables
    names = [each.name for each in tables.schema.columns]
    return tables.test and sorted(tables.test.columns[names.index("serial")])


def reloaded(model, folder):
    model.save(folder / "model.json")
    return gaintree.load(folder / "model.json")


@pytest.mark.parametrize(
    "options",
    [
        {"target": "y"},
        {"target": "y", "algorithm": "c4.5", "min_leaf": 5, "class_weight": "balanced"},
        {"target": "y", "groups": "town", "weights": "amount", "ignore": ["member"]},
        {"target": "y", "counts": "months", "ordered": {"colour": sorted(set(loans().colour))}},
        {"target": "grade", "positive": [1, 2]},
        {"target": "amount", "algorithm": "cart", "max_depth": 3},
        {"target": "events", "exposure": "months"},
        {"target": "y", "duration": "months", "positive": "bad", "horizon": 12},
    ],
)
def test_the_same_rows_are_held_out_in_any_order_and_after_any_steps(tmp_path, options):
    frame = visits()
    first = gaintree.edit(frame, test=0.3, **options).derive("twice", "size * 2").grow()
    shuffled = frame.sample(frac=1, random_state=1).iloc[:, ::-1].assign(added=np.arange(400) % 3)
    second = gaintree.edit(shuffled, model=reloaded(first.model, tmp_path))
    assert held_out(second) == held_out(first) and second.model.to_text() == first.model.to_text()
    second.split(1, "day")
    third = gaintree.edit(frame, model=pickle.loads(pickle.dumps(second.model)), test=0.3)
    assert held_out(third) == held_out(first)


def test_a_model_that_is_already_saved_still_finds_its_rows():
    """A change to the hashes or to the deal would cost every saved tree its held-out rows."""
    serial = np.arange(20)
    columns = {"serial": serial / 7, "kind": list("abcd") * 5, "y": np.where(serial > 8, "p", "q")}
    model = gaintree.load(Path(__file__).parents[1] / "model_file" / "format_6" / "held_out.json")
    assert len(held_out(gaintree.edit(pd.DataFrame(columns), model=model))) == 5


def to_sqlite(frame, path):
    with closing(sqlite3.connect(path)) as database:
        frame.astype({"member": str}).to_sql("visits", database, index=False)


WRITERS = {
    "t.parquet": lambda frame, path: frame.astype({"day": "M8[s]", "amount": "f4"}).to_parquet(
        path
    ),
    "t.tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False, float_format="%.15g"),
    "t.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "t.json": lambda frame, path: frame.to_json(path, orient="records", double_precision=15),
    "t.db": to_sqlite,
}


@pytest.mark.parametrize("name", WRITERS)
def test_the_format_makes_no_difference(tmp_path, name):
    visits().to_csv(tmp_path / "t.csv", index=False)
    first = gaintree.edit(tmp_path / "t.csv", "y", test=0.25).grow()
    WRITERS[name](visits(), tmp_path / name)
    assert held_out(gaintree.edit(tmp_path / name, model=first.model)) == held_out(first)


def test_a_column_that_is_now_left_out_still_tells_the_rows_apart():
    first = gaintree.edit(visits(), "y", test=0.25).split(1, "size")
    second = gaintree.edit(visits(), model=first.model, ignore=["town", "day"])
    assert held_out(second) == held_out(first)
    assert held_out(gaintree.edit(visits(), model=second.model)) == held_out(first)


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame[1:],
        lambda frame: pd.concat([frame, frame[:1]]),
        lambda frame: frame.assign(y=np.roll(frame["y"], 1)),
        lambda frame: frame.assign(amount=frame["amount"].mask(frame.index == 7, 1.5)),
        lambda frame: frame.drop(columns="town"),
    ],
)
def test_of_another_table_nothing_is_held_out(tmp_path, change):
    model, other = gaintree.edit(visits(), "y", test=0.25).split(1, "size").model, change(visits())
    with pytest.warns(GaintreeWarning, match="differ from those that the tree was saved with"):
        editor = gaintree.edit(other, model=model)
    assert held_out(editor) is None and editor.model.tree.counts.rows.total[0] == len(other)
    assert held_out(gaintree.edit(visits(), model=reloaded(editor.model, tmp_path))) is None
    with pytest.raises(GaintreeError, match="would flatter"):
        gaintree.edit(other, model=model, test=0.25)


def test_rows_that_a_model_has_seen_are_never_held_out(tmp_path):
    frame = visits()
    editor = gaintree.edit(frame, "y", test=0.25).split(1, "size")
    tested_apart = gaintree.edit(frame, model=editor.model, test=frame.assign(serial=-1.5)).model
    for model in (editor.refitted(), editor.model.refit(frame), tested_apart):
        assert held_out(gaintree.edit(frame, model=reloaded(model, tmp_path))) is None
    with pytest.raises(GaintreeError, match=r"a share of 0\.25"):
        gaintree.edit(frame, model=editor.model, test=0.5)
    with pytest.warns(GaintreeWarning, match="cannot be held out again"):
        assert held_out(gaintree.edit(frame, model=editor.model, groups=frame.index // 4)) is None


def test_a_file_is_parsed_as_before_only_if_that_gives_the_same_rows(tmp_path):
    frame, book = visits(), tmp_path / "book.xlsx"
    with pd.ExcelWriter(book) as writer:
        frame[:50].to_excel(writer, sheet_name="sample", index=False)
        frame.to_excel(writer, sheet_name="all", index=False)
    first = gaintree.edit(book, "y", test=0.25, sheet="all")
    assert held_out(gaintree.edit(book, model=reloaded(first.model, tmp_path))) == held_out(first)
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert held_out(gaintree.edit(tmp_path / "t.csv", model=first.model)) == held_out(first)

    model = gaintree.edit(tmp_path / "t.csv", "y", skip_lines=[2]).model
    assert gaintree.edit(tmp_path / "t.csv", model=model).model.tree.counts.rows.total[0] == 399
    frame[::-1].to_csv(tmp_path / "t.csv", index=False)
    assert gaintree.edit(tmp_path / "t.csv", model=model).model.tree.counts.rows.total[0] == 400


def test_a_model_keeps_no_sql(tmp_path):
    to_sqlite(visits(), tmp_path / "t.db")
    for query, kept in [("visits", {"query": "visits"}), ("select * from visits", {})]:
        model = gaintree.edit(tmp_path / "t.db", "y", test=0.25, query=query).model
        assert reloaded(model, tmp_path).origin.reading == kept


@pytest.mark.parametrize(
    "damage",
    [{"share": 0.01}, {"held_out": None}, {"fingerprint": "x"}, {"reading": {"query": "select 1"}}],
)
def test_a_damaged_origin_is_refused(tmp_path, damage):
    path = tmp_path / "model.json"
    gaintree.edit(loans(), test=0.25).model.save(path)
    document = json.loads(path.read_text())
    path.write_text(json.dumps(document | {"origin": document["origin"] | damage}))
    with pytest.raises(GaintreeError, match="damaged"):
        gaintree.load(path)


def test_a_test_table_is_told_from_the_training_rows():
    def notices(training, test, **options):
        found = gaintree.edit(training, "y", test=test, **options).model.notices
        return " ".join(each for each in found if "the tree learns from" in each)

    frame = visits()
    assert "tests nothing" in notices(frame, frame[::-1], min_leaf=5)
    assert "200 rows, 100 equal a row" in notices(frame[:300], frame[200:])
    assert not notices(frame[:300], frame[300:])
    for seed in range(20):  # where rows are equal by chance
        coarse = loans(300, seed=seed).round(seed % 3)
        assert not notices(coarse[:200], coarse[200:])
