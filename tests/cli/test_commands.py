"""`fit`, `gains`, `export` and `evaluate`, run in this process."""

import ast
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rich.cells import cell_len
from shared_data import EXAMPLES

import gaintree
from gaintree import learning
from gaintree.cli import run
from gaintree.options import GROUPS, OPTIONS, FileOptions, TableOptions, TreeOptions
from gaintree.support.progress import Progress
from gaintree.tree.formatting import format_share


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    gaintree.learn("fish.csv").save("fish.json")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_fit_names_the_algorithm_prints_the_tree_and_labels_its_figure(printed):
    out = printed("fit purchase.txt -o model.json --report tree.html")
    model = gaintree.load("model.json")
    assert out.startswith("id3 classification of Purchase?: 6 rows, 4 leaves, depth 2\n")
    assert model.to_text() in out
    assert "training accuracy 100%" in out
    assert "gaintree export model.json --max-leaves " in Path("tree.html").read_text("utf-8")


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "compact", "optimal"])
def test_training_accuracy_is_what_predict_scores(printed, algorithm):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((200, 3)).round(2), columns=list("abc"))
    labels = np.where(frame["a"] + frame["b"] + rng.random(200) / 2 > 1.2, "high", "low")
    frame.mask(rng.random((200, 3)) < 0.25).assign(y=labels).to_csv("t.csv", index=False)
    out = printed(f"fit t.csv -a {algorithm} --max-depth 2 -o m.json --steps")
    accuracy = np.mean(gaintree.load("m.json").predict("t.csv") == labels)
    assert f"\ntraining accuracy {format_share(accuracy)} " in out
    assert ("Proven optimal" in out) == (algorithm == "optimal")


@pytest.mark.parametrize("algorithm", ["cart", "compact"])
def test_training_r_squared_is_what_predict_scores(printed, algorithm):
    x = np.arange(100.0)
    pd.DataFrame({"x": x, "y": np.sqrt(x), "w": 1 + x % 3}).to_csv("t.csv", index=False)
    out = printed(f"fit t.csv --weights w -a {algorithm} --max-depth 1 -o m.json")
    r2 = gaintree.evaluate("t.csv", model="m.json", weights="w").r2
    assert out.startswith(f"{algorithm} regression of y")
    assert f"weighted training R² {r2:.3f}" in out


def test_steps_show_the_arithmetic(printed):
    out = printed("fit fish.csv --steps")
    assert all(figure in out for figure in ("0.970951", "0.419973", "0.170951"))


@pytest.fixture
def given(monkeypatch):
    """The arguments that `fit` hands the library, which then stops the command."""
    given = []

    def stop(*arguments, steps, with_tried):
        given.extend(arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(learning, "fit", stop)
    return given


def test_every_flag_reaches_the_library(given):
    line = r"""fit t.csv --target y --task classification --columns a,b --columns "c,d"
        --categorical a --numeric b --ignore e --counts n --weights w --class-weight <=5=2,1=0.5
        --algorithm cart --max-depth 1 --max-leaves 2 --min-leaf 3.5 --no-prune --split-first a,b
        --threads 4 --memory-limit 1GB --time-limit 5 --encoding gbk --separator \t --sheet S
        --decimal , --month-first"""
    assert run(line.split()) == 130
    weights = {"<=5": 2, "1": 0.5}
    assert given == [
        "t.csv",
        TableOptions(
            "y",
            "classification",
            ["a", "b", "c,d"],
            ["a"],
            ["b"],
            ["e"],
            "n",
            "w",
            class_weight=weights,
        ),
        TreeOptions("cart", 1, 2, 3.5, False, ["a", "b"], 4, "1GB", 5),
        FileOptions("gbk", "\t", "S", ",", False),
    ]


def test_flags_with_a_syntax_of_their_own_are_parsed(given):
    line = """fit t.csv --ordered grade=A,B --ordered size=S,M --derive ltv=a/b --blanks=-99,T
        --monotone a=increasing,b=decreasing --positive 4,5 --costs bad=18,good:bad=2 --prune=pre
        --skip-lines 2,15 --no-header --day-first"""
    assert run(line.split()) == 130
    assert given[1:] == [
        TableOptions(
            ordered={"grade": ["A", "B"], "size": ["S", "M"]},
            derive={"ltv": "a/b"},
            blanks=["-99", "T"],
            positive=["4", "5"],
        ),
        TreeOptions(
            monotone={"a": "increasing", "b": "decreasing"},
            positive=["4", "5"],
            costs={"bad": 18, "good": {"bad": 2}},
            prune="pre",
        ),
        FileOptions(skip_lines=[2, 15], header=False, day_first=True),
    ]


def test_class_weights_match_number_labels(printed):
    Path("t.csv").write_text("x,y\na,0\na,0\na,1\n")
    assert "-> 1" in printed("fit t.csv --class-weight 1=5")


def test_notices_go_to_standard_error_and_name_flags(capsys):
    Path("t.csv").write_text("id,x,y\n" + "".join(f"{n},{n % 2},{n % 2}\n" for n in range(6)))
    for command in ("fit", "gains", "evaluate"):
        assert run([command, "t.csv"]) == 0
        out, err = capsys.readouterr()
        assert "identifier" not in out
        assert err.count("\n") == 1
        assert err.startswith("Note: Left out column 'id'")
        assert "--numeric" in err


def test_gains_and_evaluate_print_what_the_library_gives(printed):
    assert printed("gains fish.csv -a cart") == f"{gaintree.gains('fish.csv', algorithm='cart')}\n"
    assert gaintree.evaluate("fish.csv", folds=2).to_text() in printed(
        "evaluate fish.csv --folds 2"
    )
    assert "tested on 5 rows" in printed("evaluate fish.csv --model fish.json")


@pytest.mark.parametrize("command", ["fit", "fit --steps", "gains", "evaluate", "fit --target no"])
def test_users_text_is_neither_markup_nor_an_escape(capsys, command):
    text = "[bold]x[/red]:smile:\x1b[2J\x9b\u202e"
    Path("t.csv").write_text(f"{text},y{text}\n" + f"a{text},b{text}\nc,d\n" * 3, "utf-8")
    run([*command.split(), "t.csv"])
    output = "".join(capsys.readouterr())
    assert "[bold]x[/red]:smile:" in output
    assert not set("\x1b\x9b\u202e") & set(output)


def test_chinese_is_aligned(printed):
    Path("t.csv").write_text("纹理,x,好瓜\n" + "清晰,a,是的\n模糊,b,no\n" * 3, "utf-8")
    for command, table, rows in [
        ("gains", -1, slice(None)),
        ("evaluate --details", -2, slice(1, -1)),
    ]:
        lines = printed(f"{command} t.csv").split("\n\n")[table].splitlines()[rows]
        assert len(lines) == 3
        if command == "gains":  # whose last column is words, flush left
            lines = [line.rsplit("  ", 1)[0] for line in lines]
        assert len(set(map(cell_len, lines))) == 1


@pytest.mark.parametrize(
    ("format", "suffix"),
    [
        ("text", "txt"),
        ("rules", None),
        ("svg", "SVG"),
        ("dot", "dot"),
        ("mermaid", "mmd"),
        ("sql", "sql"),
        ("python", "py"),
        ("pmml", "pmml"),
    ],
)
def test_export_writes_what_the_model_gives(printed, format, suffix):
    expected = str(getattr(gaintree.load("fish.json"), f"to_{format}")()).removesuffix("\n") + "\n"
    assert printed(f"export fish.json --format {format}") == expected
    if suffix:
        assert printed(f"export fish.json -o tree.{suffix}") == ""
        assert Path(f"tree.{suffix}").read_text("utf-8") == expected


def test_an_exported_report_names_the_file_that_it_is_of(printed):
    assert printed("export fish.json -o tree.html") == ""
    page = Path("tree.html").read_text("utf-8")
    assert page == printed("export fish.json --format html")
    assert page.startswith("<!doctype html>") and "fish.json" in page


def test_export_of_dict_png_and_dialects(printed):
    model = gaintree.load("fish.json")
    assert ast.literal_eval(printed("export fish.json -f dict")) == model.to_dict()
    assert printed("export fish.json --dialect mysql").strip() == model.to_sql("mysql").strip()
    assert printed("export fish.json -f svg --max-depth 1") == model.to_svg(max_depth=1)
    printed("export fish.json -o tree.png")
    assert Path("tree.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fot", "Did you mean 'fit'"),
        ("fit", "Missing argument 'DATA'"),
        ("fit fish.csv --max-dept 1", "--max-depth"),
        ("fit fish.csv --max-depth x", "integer"),
        ("fit fish.csv --max-depth -1", "--max-depth"),
        ("fit fish.csv --threads 0", "--threads"),
        ("fit fish.csv --min-leaf nan", "--min-leaf"),
        ("fit fish.csv --algorithm c45", "'c4.5'"),
        ("fit fish.csv --time-limit 1", "--time-limit is only for"),
        ("fit fish.csv --class-weight yes", "yes=5,no=1"),
        ("fit fish.csv --target fsh -o fish.json --report new.html", "Did you mean 'fish'"),
        ("fit absent.csv -o new.json", "absent.csv"),
        ("fit fish.csv -o ./fish.csv", "is an input"),
        ("fit fish.csv --report fish.csv", "is an input"),
        ("fit fish.csv -o new --report new", "two outputs"),
        ("fit fish.csv -o absent/m.json --report new.html", "folder does not exist"),
        ("fit fish.csv -o . --report new.html", "is a directory"),
        ("fit fish.csv -o new.json --report .", "is a directory"),
        ("fit fish.csv -o -", "Name a file"),
        ("fit fish.csv --validation fish.json -o fish.json", "is an input"),
        ("gains fish.csv -a optimal", "whole trees"),
        ("export fish.csv", "not a gaintree model"),
        ("export absent.json", "absent.json"),
        ("export fish.json -f svgg", "Did you mean 'svg'"),
        ("export fish.json -o tree.pdf", "Give --format"),
        ("export fish.json -f text -o fish.json", "is an input"),
        ("export fish.json -f svg --dialect mysql", "--dialect is for sql"),
        ("export fish.json --max-depth 1", "for svg and png"),
        ("export fish.json -o new.sql --dialect oracle", "'oracle'"),
        ("evaluate fish.csv --folds 1", "--folds is a whole number"),
        ("evaluate fish.csv --model fish.json --ignore flippers", "--ignore is for learning"),
    ],
)
def test_a_users_error_is_short_and_changes_no_file(capsys, folder, line, cause):
    before = contents(folder)
    assert run(line.split()) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert err.startswith("Error: ")
    assert cause in err
    assert len(err.splitlines()) <= 2
    assert contents(folder) == before


@pytest.mark.parametrize("line", ["", "-h", "fit --help", "export -h"])
def test_help(printed, line):
    assert printed(line).startswith("Usage: gaintree")


def test_help_lists_each_flag_under_its_group(printed):
    sections = dict(re.findall(r"^(\w.*):\n((?:  .*\n)+)", printed("fit --help"), re.MULTILINE))
    assert list(sections) == ["Arguments", "Options", *GROUPS]
    for name, spec in OPTIONS.items():
        flag = name.replace("_", "-")
        assert re.search(rf"^  (-\w, )?--{flag} ", sections[spec.group], re.MULTILINE), name


def test_ctrl_c_ends_the_optimal_search_with_its_best_tree(printed, monkeypatch):
    def interrupt(self, fraction, label=""):
        if label.startswith("Searching"):
            raise KeyboardInterrupt

    rows = np.random.default_rng(0).random((300, 6))
    pd.DataFrame(rows).add_prefix("x").assign(y=np.arange(300) % 2).to_csv("t.csv", index=False)
    monkeypatch.setattr(Progress, "update", interrupt)
    assert "interrupted" in printed("fit t.csv -a optimal -o m.json")
    assert not gaintree.load("m.json").certificate.proven
    assert run(["evaluate", "t.csv", "-a", "optimal"]) == 130
