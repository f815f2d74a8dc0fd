"""`gaintree evaluate`, `segments` and `sizes`, run in this process."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from noisy_tables import loans, noisy_table

import gaintree
from gaintree.cli import run

CART = {"algorithm": "cart", "max_leaves": 4}
FLAGS = "-a cart --max-leaves 4"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loans(300).to_csv("old.csv", index=False)
    loans(300, seed=1).to_csv("new.csv", index=False)
    gaintree.learn("old.csv", **CART).save("m.json")


def test_they_print_what_the_library_gives(printed):
    model = gaintree.load("m.json")
    for line, result in [
        (
            f"evaluate old.csv {FLAGS} --groups grade",
            gaintree.evaluate("old.csv", groups="grade", **CART),
        ),
        (f"sizes old.csv {FLAGS} --time grade", gaintree.sizes("old.csv", time="grade", **CART)),
        (
            "evaluate new.csv --model m.json --costs bad=4",
            gaintree.evaluate("new.csv", model=model, costs={"bad": 4}),
        ),
    ]:
        assert printed(line) == f"{result}\n".replace("to_text(details=True)", "--details")
        if line.startswith("evaluate"):
            assert printed(f"{line} --details") == f"{result.to_text(details=True)}\n"
        assert json.loads(printed(f"{line} --json")) == result.to_dict()
    assert printed("segments m.json") == f"{model.segments()}\n"
    assert printed("segments m.json new.csv --positive good") == (
        f"{model.segments('new.csv', positive='good')}\n"
    )


def test_saved_segments_have_every_figure_and_no_formula(printed):
    Path("t.csv").write_text("=cmd(),y\n" + "a,=1+1\nb,@no\nb,=1+1\nb,@no\n" * 3)
    gaintree.learn("t.csv").save("m.json")
    assert printed("segments m.json t.csv -o s.csv") == ""
    first, second = csv.DictReader(Path("s.csv").read_text().splitlines())
    assert (first["rule"], first["prediction"]) == ("'=cmd() = b", "'@no")
    assert (first["rows"], first["new_rows"], float(first["rate"])) == ("9", "9", 2 / 3)
    assert (second["prediction"], second["moved"]) == ("'=1+1", "False")
    assert printed("segments m.json t.csv -o -") == Path("s.csv").read_text()


def test_the_report_and_the_chart_are_drawn(printed):
    loans(300).replace({"y": {"bad": "<script>x"}}).to_csv("marked.csv", index=False)
    noisy_table(regression=True).to_csv("means.csv", index=False)
    printed(f"evaluate marked.csv {FLAGS} --report classes.html")
    printed(f"evaluate means.csv {FLAGS} --report means.html")
    page = Path("classes.html").read_text("utf-8")
    assert all(words in page for words in ("ROC curve", "Gains", "Calibration", "&lt;script&gt;x"))
    assert "<script>x" not in page
    assert "Actual mean" in Path("means.html").read_text("utf-8")
    printed(f"sizes old.csv {FLAGS} -o sizes.svg")
    assert {"skill", "AUC", "Leaves"} <= set(ElementTree.parse("sizes.svg").getroot().itertext())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("segments m.json -o s.xlsx", ".csv or .tsv"),
        ("segments m.json new.csv -o new.csv", "new.csv"),
        ("segments m.json --weights w", "--weights is for new rows"),
        ("evaluate old.csv --report old.csv", "old.csv"),
        ("evaluate old.csv --report r.html --time colour", "--time needs dates"),
        ("evaluate old.csv --report r.html --json --details", "Leave out --details"),
        ("sizes old.csv -o sizes.png", ".svg"),
    ],
)
def test_a_refusal_writes_nothing(capsys, line, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run(line.split()) == 2
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
