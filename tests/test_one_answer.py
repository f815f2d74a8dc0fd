"""A model gives a row one answer, however the row arrives."""

import csv
import datetime as dt
import random

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest
from export_engines import ENGINES

import gaintree
from gaintree import GaintreeError
from gaintree.read.files import parquet
from gaintree.sources import opening

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")  # of unseen values

GRADES = ["low", "fair", "high", "top"]
START = dt.datetime(2024, 1, 1)
# How each column's values are drawn, and how a person's file writes them.
COLUMNS = {
    "tier": (lambda rng: rng.choice(["Gold", "Basic", "MB", "Mb"]), str),
    "grade": (lambda rng: rng.choice(GRADES), str),
    "member": (lambda rng: rng.random() < 0.5, lambda cell: str(cell).upper()),
    "rooms": (lambda rng: rng.randrange(1, 4), str),
    "dose": (lambda rng: rng.randrange(1, 9) / 10, str),
    "price": (lambda rng: rng.randrange(1, 12) * 250.25, "${:,.2f}".format),
    "rate": (lambda rng: rng.randrange(1, 9) / 20, "{:.0%}".format),
    "day": (lambda rng: START + dt.timedelta(rng.randrange(0, 60, 7)), "{:%d/%m/%Y}".format),
    "wait": (lambda rng: dt.timedelta(minutes=rng.randrange(0, 3000, 400)), str),
}
RESPELLINGS = [str, str.lower, str.upper, " {}".format, "{}  ".format, lambda _: "new"]


def drawn(rng, count):
    def cell(draw):
        return None if rng.random() < 0.05 else draw(rng)

    return [{name: cell(draw) for name, (draw, _) in COLUMNS.items()} for _ in range(count)]


def as_text(row):
    def text(name, cell):
        return "" if cell is None else COLUMNS.get(name, (None, str))[1](cell)

    return {name: text(name, cell) for name, cell in row.items()}


def written(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(map(as_text, rows))
    return path


@pytest.fixture(params=[("id3", 0), ("c4.5", 1), ("cart", 2)], ids=str)
def case(request, tmp_path):
    """A model from a file whose labels are noise, so that it uses every column; and new rows."""
    algorithm, seed = request.param
    rng = random.Random(seed)
    training = [row | {"y": rng.choice("abc")} for row in drawn(rng, 250)]
    model = gaintree.learn(
        written(tmp_path / "training.csv", training),
        algorithm=algorithm,
        prune=False,
        categorical=["rooms"],
        ordered={"grade": GRADES},
    )
    assert len(model.tree.used_columns) == len(COLUMNS)
    rows = drawn(rng, 120)
    for row in rows:
        for name in ("tier", "grade"):
            row[name] = row[name] and rng.choice(RESPELLINGS)(row[name])
    return model, rows


def test_every_container_and_file_gives_one_answer(case, tmp_path, monkeypatch):
    model, rows = case
    table, texts = pa.Table.from_pylist(rows), list(map(as_text, rows))
    pyarrow.parquet.write_table(table, tmp_path / "rows.parquet")
    pd.DataFrame(rows).to_csv(tmp_path / "pandas.csv", index=False)
    routes = {
        "dicts": rows,
        "dicts of text": texts,
        "a person's file": written(tmp_path / "rows.csv", rows),
        "pandas' file": tmp_path / "pandas.csv",
        "that file through pandas": pd.read_csv(tmp_path / "rows.csv"),
        "Parquet": tmp_path / "rows.parquet",
        "pandas": pd.DataFrame(rows),
        "categoricals": pd.DataFrame(rows).astype("category"),
        "Polars": pl.DataFrame(rows),
        "Arrow": table,
        "DuckDB": duckdb.from_arrow(table),
    }
    expected = [model.predict_one(row) for row in rows]
    assert [model.predict_one(row) for row in texts] == expected
    assert [model.explain(row).prediction for row in texts] == expected
    for name, data in routes.items():
        assert model.predict(data).tolist() == expected, name
    monkeypatch.setattr(opening, "BYTES_A_ROW", 10**12)
    monkeypatch.setattr(parquet, "BATCH_CELLS", 300)
    assert len(list(opening.iter_batches(routes["DuckDB"]))) > 1
    for name in ("DuckDB", "Parquet", "a person's file"):
        assert model.predict(routes[name]).tolist() == expected, f"{name}, streamed"


@pytest.mark.parametrize("algorithm", ["id3", "cart", "compact", "optimal"])
def test_float32_takes_no_training_value_across_a_threshold(algorithm):
    """c4.5 keeps J48's thresholds, which are the values themselves."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(1, 9, (400, 3)) / [10, 100, 0.3], columns=list("abc"))
    labels = (frame["a"] > 0.1).astype(int) + (frame["b"] > 0.03) + (frame["c"] > 11)
    model = gaintree.learn(frame, labels, algorithm=algorithm, max_depth=3)
    assert model.n_leaves > 4
    narrow = frame.astype(np.float32)
    assert model.apply(narrow).tolist() == model.apply(frame).tolist()
    assert list(map(model.predict_one, narrow.to_numpy())) == model.predict(frame).tolist()


@pytest.mark.parametrize(
    "engine",
    ["python", "duckdb", "sqlite"]
    + [pytest.param(name, marks=pytest.mark.engine) for name in ("postgres", "pypmml", "jpmml")],
)
def test_every_export_gives_that_answer(case, engine):
    model, rows = case
    expected = model.predict(rows).tolist()
    assert ENGINES[engine](model, rows, {"member": "BOOLEAN"}) == expected
    if engine == "python":
        assert ENGINES[engine](model, list(map(as_text, rows))) == expected


@pytest.fixture
def file(tmp_path):
    def write(text, repeats=1):
        header, *lines = text.split("|")
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        path.write_text("\n".join([header, *lines * repeats, ""]))
        return path

    return write


@pytest.mark.parametrize(
    "values", [["AA", "Aa", "aa", "unknown"], ["MB", "Mb", "other"], ["AaBb", "aabb"]]
)
def test_case_that_carries_meaning_is_kept(file, values):
    path = file("x,y|" + "|".join(f"{value},{at}c" for at, value in enumerate(values)))
    assert gaintree.learn(path).predict(path).tolist() == [f"{at}c" for at in range(len(values))]


def test_categorical_keeps_values_as_typed(file):
    path = file("x,y|Yes,a|yes,b|No,c|no,d")
    assert gaintree.learn(path).schema.columns[0].categories == ("no", "yes")
    assert gaintree.learn(path, categorical=["x"]).predict(path).tolist() == list("abcd")


@pytest.mark.parametrize("masses", [(5200, 3100), (5200.5, 3100.5)])
def test_a_point_that_may_mark_thousands_is_not_misread(file, masses):
    model = gaintree.learn(file("length,mass,y|41.5,{},big|41.5,{},small".format(*masses), 50))
    for ask in (
        lambda: model.predict(file("length\tmass|41,5\t5.200")),
        lambda: model.predict({"length": ["41,5"], "mass": ["5.200"]}),
        lambda: model.predict_one({"length": "41,5", "mass": "5.200"}),
    ):
        with pytest.raises(GaintreeError, match=r"'5\.200'.*decimal comma"):
            ask()
    assert model.predict(file("length\tmass|41,5\t5.200,0|40\t3100")).tolist() == ["big", "small"]


def test_thousands_find_their_category(file):
    model = gaintree.learn(file("length,mass,y|41.5,5200,a|41.5,3100,b|41.5,3100,b"))
    assert model.predict(file("length\tmass|41,5\t5.200"))[0] == "a"
    assert model.predict_one(["41,5", "5.200"]) == "a"


def test_three_decimals_are_no_doubt_where_thousands_would_not_fit(file):
    model = gaintree.learn(file("age,y|20,a|60,b", 5), algorithm="cart")
    assert model.predict(file("age,z|29.699,1"))[0] == model.predict_one(["29.699"]) == "a"


def test_a_percent_sign_that_was_lost_or_gained_is_an_error(file):
    model = gaintree.learn(file("rate,y|10%,a|12%,a|30%,b", 5))
    assert [model.predict_one([cell]) for cell in ("10%", 0.1, "0.3", "900%")] == list("aabb")
    for data in (file("rate,z|10,1|12,1"), {"rate": [10, 12]}, {"rate": ["10", "12"]}):
        with pytest.raises(GaintreeError, match=r"'10' \((line 2|row 1)\) has no % sign"):
            model.predict(data)
    with pytest.raises(GaintreeError, match="no % sign"):
        model.predict_one([10])
    model = gaintree.learn(file("rate,y|10,a|12,a|30,b", 5), algorithm="cart")
    with pytest.raises(GaintreeError, match=r"had no % signs.*'30%' \(line 2\)"):
        model.predict(file("rate,z|30%,1"))


@pytest.mark.parametrize("options", [{"algorithm": "id3"}, {"task": "classification"}])
def test_labels_3_1_and_3_10_are_two_classes(file, options):
    path = file("x,y|a,3.1|b,3.10|c,NA", 20)
    assert gaintree.learn(path, **options).classes == ["3.1", "3.10"]
    assert gaintree.learn(file("x,y|a,4|a,4.0|b,4.5", 20), **options).classes == [4, 4.5]
    assert gaintree.learn(file("x,y|a,3.1|b,3.2", 20), **options).classes == [3.1, 3.2]


def test_a_date_or_duration_as_a_category_matches_however_a_file_spelled_it(file):
    path = file("x,y|2024-01-01T00:00,a|1:05:00,b|other,c|other,c")
    model = gaintree.learn(path, categorical=["x"])
    for cell, answer in ((dt.date(2024, 1, 1), "a"), (dt.timedelta(minutes=65), "b")):
        assert model.predict({"x": [cell]})[0] == model.predict_one([cell]) == answer
        assert ENGINES["python"](model, [{"x": cell}]) == [answer]


@pytest.mark.parametrize("held_in", ["file", "frame"])
def test_a_model_file_and_a_report_hold_no_value_of_an_unused_column(tmp_path, held_in):
    rng = random.Random(0)
    names = [f"Secret{n % 180}" for n in range(198)] + ["SECRET7", " Secret8"]
    frame = pd.DataFrame(
        {
            "name": names,
            "mail": [f"secret{n % 90}@example.org" for n in range(200)],
            "pay": ["secret", *(str(777_000 + rng.randrange(999)) for _ in range(199))],
            "side": list("LR" * 100),
            "y": list("ab" * 100),
        }
    ).sample(frac=1, random_state=0)
    frame.to_csv(tmp_path / "people.csv", index=False)
    model = gaintree.learn(tmp_path / "people.csv" if held_in == "file" else frame, numeric=["pay"])
    assert "secret" in " ".join(model.notices)
    model.save(tmp_path / "model.json")
    for text in ((tmp_path / "model.json").read_text(), str(model.to_html())):
        assert "side" in text
        assert "secret" not in text.lower()
        assert not any(pay in text for pay in frame["pay"] if pay != "secret")
