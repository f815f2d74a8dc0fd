"""The option `blanks`: a table with such values is the table with empty cells, by every route."""

import datetime as dt
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest
from export_engines import ENGINES
from file_tables import written

import gaintree
from gaintree import GaintreeError
from gaintree.cli import run
from gaintree.options.flags import parse_blanks
from gaintree.read.files import parquet, source, storage
from gaintree.sklearn import TreeClassifier, TreeRegressor
from gaintree.sources import opening

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")

NEVER = dt.datetime(1900, 1, 1)
BLANKS = [-99, "T", 999.9, NEVER.date()]
# How each column's values are drawn, and what stands for its blank.
COLUMNS = {
    "age": (lambda rng: rng.randrange(20, 80, 5), -99),
    "heat": (lambda rng: rng.randrange(12) + 0.5, 999.9),
    "rooms": (lambda rng: rng.randrange(1, 4), -99),
    "town": (lambda rng: rng.choice(["Ayr", "Bath", "Cork"]), "T"),
    "day": (lambda rng: dt.datetime(2024, 1, rng.randrange(1, 9)), NEVER),
    "y": (lambda rng: rng.choice("ab"), "T"),
}
OPTIONS = {"algorithm": "cart", "categorical": ["rooms"]}


@pytest.fixture(scope="module")
def tables():
    """The same rows with empty cells, and with values that stand for them."""
    rng = random.Random(0)
    clean = [
        {name: None if rng.random() < 0.15 else draw(rng) for name, (draw, _) in COLUMNS.items()}
        for _ in range(150)
    ]
    coded = [{name: row[name] or COLUMNS[name][1] for name in row} for row in clean]
    return clean, coded


@pytest.fixture(scope="module")
def model(tables):
    return gaintree.learn(tables[1], blanks=BLANKS, **OPTIONS)


@pytest.fixture
def routes(tables, tmp_path):
    frame = pd.DataFrame(tables[1])
    frame.to_csv(tmp_path / "rows.csv", index=False)
    frame.to_parquet(tmp_path / "rows.parquet")
    return {
        "pandas": frame,
        "float32": frame.astype({"heat": np.float32}),
        "categoricals": frame.astype({"town": "category", "y": "category"}),
        "Polars": pl.DataFrame(tables[1]),
        "CSV": tmp_path / "rows.csv",
        "CSV through pandas": pd.read_csv(tmp_path / "rows.csv"),
        "Parquet": tmp_path / "rows.parquet",
    }


def stream(monkeypatch):
    monkeypatch.setattr(opening, "BYTES_A_ROW", 10**12)
    monkeypatch.setattr(parquet, "BATCH_CELLS", 400)
    monkeypatch.setattr(source, "BLOCK_SIZE", 1000)
    monkeypatch.setattr(storage, "READ_SIZE", 500)


def test_the_tree_is_that_of_the_clean_table(tables, model, routes, monkeypatch):
    expected = gaintree.learn(tables[0], **OPTIONS).to_text()
    assert model.to_text() == expected
    assert len(model.tree.used_columns) == len(COLUMNS) - 1
    for name, data in routes.items():
        assert gaintree.learn(data, blanks=BLANKS, **OPTIONS).to_text() == expected, name
    stream(monkeypatch)
    for name in ("CSV", "Parquet"):
        assert gaintree.learn(routes[name], blanks=BLANKS, **OPTIONS).to_text() == expected, name


def test_a_saved_model_remembers_them(tables, model, routes, tmp_path):
    clean, coded = tables
    model.save(tmp_path / "model.json")
    loaded, expected = gaintree.load(tmp_path / "model.json"), model.predict(clean).tolist()
    for name, data in routes.items():
        assert loaded.predict(data).tolist() == expected, name
    assert list(map(loaded.predict_one, coded)) == expected
    texts = [{name: f" {cell}".lower() for name, cell in row.items()} for row in coded]
    assert list(map(loaded.predict_one, texts)) == loaded.predict(texts).tolist() == expected
    assert loaded.refit(coded).to_text() == model.refit(clean).to_text()
    assert gaintree.edit(coded, model=loaded).model.to_text() == model.to_text()


@pytest.mark.parametrize(
    "engine",
    ["python", "duckdb", "sqlite"]
    + [pytest.param(name, marks=pytest.mark.engine) for name in ("postgres", "pypmml", "jpmml")],
)
def test_every_export_reads_them(tables, model, engine):
    clean, coded = tables
    assert ENGINES[engine](model, coded) == model.predict(clean).tolist()


def test_evaluate_reads_them(tables):
    clean, coded = tables
    scores = gaintree.evaluate(coded, blanks=BLANKS, folds=3, **OPTIONS)
    assert scores.accuracy == gaintree.evaluate(clean, folds=3, **OPTIONS).accuracy


def test_the_command_takes_a_list(tmp_path, capsys):
    rain = [f"{at / 10},{'wet' if at > 14 else 'dry'}" for at in range(30)]
    path = written(tmp_path, "\n".join(["rain,day", *rain, "T,dry", "-99.0,wet", "2,-99"]))
    assert run(["fit", str(path), "--blanks", "-99,T", "-o", str(tmp_path / "model.json")]) == 0
    assert "Left out 1 row" in capsys.readouterr().err
    (column,) = gaintree.load(tmp_path / "model.json").schema.columns
    assert (column.profile.first, column.profile.blank_share) == (0, 2 / 32)


@pytest.mark.parametrize("source_kind", ["objects", "text", "streamed text"])
def test_numbers_that_a_word_made_text_are_numbers(source_kind, tmp_path, monkeypatch):
    numbers = [at / 10 for at in range(100)]
    rows = {"rain": ["T", *numbers[1:]], "crop": [*numbers[:-1], "T"]}
    data = rows if source_kind == "objects" else {k: list(map(str, v)) for k, v in rows.items()}
    if source_kind == "streamed text":
        pyarrow.parquet.write_table(pa.table(data), data := tmp_path / "rows.parquet")
        stream(monkeypatch)
    clean = {"rain": [None, *numbers[1:]], "crop": [*numbers[:-1], None]}
    assert gaintree.learn(data, blanks="T").to_text() == gaintree.learn(clean).to_text()


def test_a_number_is_a_blank_however_it_is_written(tmp_path):
    path = written(tmp_path, 'x,y\n"9,999",a\n9999.0,a\n1.5,b\n"1,200.5",b\n')
    (column,) = gaintree.learn(path, blanks=[9999]).schema.columns
    assert (column.profile.last, column.profile.blank_share) == (1200.5, 0.5)


def test_a_number_is_no_code_truth_value_or_duration():
    waits = [dt.timedelta(seconds=each) for each in (0, 0, 99, 99)]
    rows = {"code": ["099", "099", "x", "x"], "wait": waits, "on": [False, False, True, True]}
    for name, cells in rows.items():
        model = gaintree.learn({name: cells}, list("aabb"), blanks=[0, 99])
        assert model.schema.columns[0].profile.blank_share == 0
        assert model.predict({name: cells}).tolist() == list("aabb")
        assert ENGINES["sqlite"](model, [{name: cell} for cell in cells]) == list("aabb")


def test_the_estimators_take_them():
    X, y = np.array([[1.0], [2], [-99], [-99], [8], [9], [5]]), np.array([0, 0, 1, 1, 1, 1, -99])
    classifier = TreeClassifier("cart", blanks=[-99]).fit(X, y)
    assert classifier.classes_.tolist() == [0, 1]
    assert classifier.predict([[-99], [np.nan], [-98]]).tolist() == [1, 1, 0]
    assert TreeRegressor("cart", blanks=[-99]).fit(X, y).predict([[5], [-99]]).min() >= 0


@pytest.mark.parametrize("blanks", [{"x": {"y": -99}}, [[-99]]])
def test_anything_but_values_is_refused(blanks):
    with pytest.raises(GaintreeError, match="`blanks` is a list of values"):
        gaintree.learn({"x": [1, 2], "y": [1, 2]}, blanks=blanks)


def test_a_formula_reads_them_in_its_inputs_and_not_in_its_result():
    rows = [{"a": a, "b": 1, "y": y} for a, y in [(-99, "p"), (-98, "q"), (5, "r")] * 2]
    model = gaintree.learn(
        rows, "y", derive={"d": "a - b"}, ignore=["a"], blanks=-99, algorithm="cart"
    )
    assert model.predict(rows).tolist() == list(map(model.predict_one, rows)) == list("pqrpqr")
    assert ENGINES["python"](model, rows) == ENGINES["duckdb"](model, rows) == list("pqrpqr")


def test_evaluate_reads_them_in_the_time():
    rows = {"day": [*range(19), -99], "x": [0, 1] * 10, "y": [0, 1] * 10}
    with pytest.raises(GaintreeError, match="row 20, where 'day' is blank"):
        gaintree.evaluate(rows, time="day", blanks=[-99])


BY_COLUMN = {name: blank for name, (_, blank) in COLUMNS.items()}


def test_blanks_by_column_give_that_tree_and_are_remembered(tables, routes, monkeypatch, tmp_path):
    clean, coded = tables
    expected = gaintree.learn(clean, **OPTIONS)
    stream(monkeypatch)
    for name, data in routes.items():
        model = gaintree.learn(data, blanks=BY_COLUMN, **OPTIONS)
        assert model.to_text() == expected.to_text(), name
    model.save(tmp_path / "model.json")
    model = gaintree.load(tmp_path / "model.json")
    answers = expected.predict(clean).tolist()
    assert model.predict(coded).tolist() == answers
    for engine in ("python", "duckdb", "sqlite"):
        assert ENGINES[engine](model, coded) == answers
    assert gaintree.edit(coded, model=model).model.to_text() == model.to_text()


def test_a_value_is_a_blank_only_in_its_own_column(tmp_path, capsys):
    rows = "".join(f"{at % 5},{88 if at % 4 else at % 3},{88 - at},{at % 2}\n" for at in range(40))
    path, saved = written(tmp_path, f"n,scale,age,y\n{rows}"), str(tmp_path / "model.json")
    flags = ["--blanks", "scale=77,88,N=0", "--blanks", "4", "-a", "cart", "-o", saved]
    assert run(["fit", str(path), *flags]) == 0
    model = gaintree.learn(path, **gaintree.load(saved).options)
    assert [each.profile.blank_share for each in model.schema.columns] == [0.4, 0.75, 0]
    assert model.classes == [0, 1]


def test_a_value_with_an_equals_sign_names_no_column():
    assert parse_blanks(['<=5,"a=b"', "x=>=9"]) == ["<=5", "a=b", {"x": [">=9"]}]


def test_a_column_that_is_not_there_is_refused():
    with pytest.raises(GaintreeError, match=r"no column 'aeg' for `blanks`. Did you mean 'age'"):
        gaintree.learn({"age": [1, 2], "y": [1, 2]}, blanks={"aeg": 99})


def test_a_blank_for_any_column_may_not_leave_one_class():
    rows = {"glucose": [0, 90, 150, 160], "ill": [0, 0, 1, 1]}
    with pytest.raises(GaintreeError, match=r"only its class 1 is left.*--blanks glucose=0"):
        gaintree.learn(rows, blanks=[0])
    assert gaintree.learn(rows, blanks={"glucose": [0]}).classes == [0, 1]


def test_the_blanks_of_a_status_are_not_those_of_its_time():
    rows = {"x": [1, 2] * 20, "time": [9, 4, 99, 5] * 10, "died": [1, 9, 1, 0, 1] * 8}
    model = gaintree.learn(rows, duration="time", blanks={"died": 9, "time": 98})
    assert sum(each.rows for each in model.refit(rows).segments()) == 32


@pytest.mark.parametrize("table", ["frame", "CSV", "streamed CSV"], indirect=True)
def test_a_question_mark_is_no_class(table):
    data = table({"sky": ["sun", "rain", "?"] * 9 + ["sun"], "go": ["y", "n", "n"] * 9 + ["?"]})
    model = gaintree.learn(data)
    assert (model.classes, model.schema.columns[0].categories) == (["n", "y"], ("?", "rain", "sun"))
    assert "Left out 1 row" in model.notices[-1]
    assert model.refit(data).notices == model.notices[-1:]
    assert gaintree.learn(data, categorical=["go"]).classes == ["?", "n", "y"]


def test_an_estimator_has_no_class_for_a_blank():
    X, y = [[1], [2], [3], [4]], ["a", "b", "?", "T"]
    assert TreeClassifier(blanks={"target": "T"}).fit(X, y).classes_.tolist() == ["a", "b"]


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("third", ["ZA", "NA"])
def test_the_bare_na_that_r_writes_among_quoted_words(tmp_path, monkeypatch, streamed, third):
    rows = f'"DE","a"\nNA,"b"\n"{third}","c"\n"DE",NA\n' * 200
    path = written(tmp_path, f'"land","y"\n{rows}')
    if streamed:
        stream(monkeypatch)
    model = gaintree.learn(path, algorithm="id3")
    assert (model.schema.columns[0].categories, model.classes) == (("DE", third), ["a", "b", "c"])
    assert model.predict(path)[:3].tolist() == ["a", "b", "c"]
    assert ENGINES["duckdb"](model, [{"land": "NA"}]) == ["c" if third == "NA" else "b"]


def test_na_among_bare_words_is_a_word(tmp_path):
    model = gaintree.learn(written(tmp_path, '"region","y"\nEU,a\nNA,b\n,c\n'))
    assert model.predict(written(tmp_path, '"region","z"\n"EU",1\nNA,1\n')).tolist() == ["a", "b"]
