"""What `export` can change on the way out, and how `fit` shows a large tree."""

import re
import sys

import numpy as np
import pandas as pd
import pytest
from shared_data import ROOT

import gaintree
from gaintree.cli import run
from gaintree.formats import FORMATS
from gaintree.render.exports.sql_dialects import DIALECTS


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    loans = pd.DataFrame(rng.random((1200, 2)).round(3), columns=["debt", "income"])
    loans["status"] = np.where(rng.random(1200) < loans["debt"] / 5, "bad", "good")
    loans.to_csv("loans.csv", index=False)
    model = gaintree.learn(loans, algorithm="cart", max_leaves=12)
    model.save("model.json")
    model.with_decision(cutoff=0.1).save("cut.json")
    model.with_decision(costs={"bad": 9}).save("costly.json")
    return model


@pytest.fixture
def exported(printed):
    return lambda line: printed(f"export {line}").removesuffix("\n")


def test_each_export_method_of_a_model_is_a_format_that_the_docs_list():
    methods = {name.removeprefix("to_") for name in dir(gaintree.Model) if name.startswith("to_")}
    assert set(FORMATS) == methods | {"model"}
    page = (ROOT / "docs" / "command.md").read_text("utf-8")
    listed = re.search(r"`--format` is ([^.]*)", page)[1]
    assert re.findall(r"`(\w+)`", listed) == list(FORMATS)


@pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)
def test_each_suffix_chooses_its_format(format, exported, tmp_path):
    exported(f"model.json -f {format.name} -o named")
    expected = (tmp_path / "named").read_bytes()
    assert expected
    for suffix in format.suffixes:
        exported(f"model.json -o tree{suffix}")
        assert (tmp_path / f"tree{suffix}").read_bytes() == expected


def test_the_help_names_every_dialect(printed):
    assert set(DIALECTS) <= set(re.findall(r"\w+", printed("export --help")))


def test_the_rules_for_one_answer(model, exported, tmp_path, capsys):
    expected = str(model.with_decision(cutoff=0.1).to_rules(only="bad"))
    assert expected.startswith("IF ")
    assert exported("model.json --cutoff 0.1 --only bad") == expected
    exported("cut.json --only bad -o bad.txt")
    assert (tmp_path / "bad.txt").read_text("utf-8") == f"{expected}\n"
    for flags, message in [
        ("--only bda", "--only names 'bda', which is not a class"),
        ("--only bad -o bad.sql", "--only is for rules, and the format is sql"),
    ]:
        assert run(["export", "model.json", *flags.split()])
        assert message in capsys.readouterr().err


def test_a_smaller_model_with_a_cutoff_is_saved(model, exported):
    exported("model.json --max-leaves 4 --cutoff 0.1 -o smaller.json")
    expected = model.pruned(4).with_decision(cutoff=0.1)
    assert gaintree.load("smaller.json").to_text() == expected.to_text() != model.to_text()
    assert exported("model.json --costs bad=9 -f rules") == exported("costly.json -f rules")


def test_sql_gives_a_probability_or_a_node(model, exported):
    assert exported("model.json --node") == model.to_sql(output="node")
    expected = model.to_sql("sqlite", output="probability")
    assert exported("model.json --proba --dialect sqlite") == expected
    expected = model.to_sql(output="probability", positive="good")
    assert exported("cut.json --proba --positive good") == expected


def test_another_positive_class_keeps_the_saved_costs(model, exported):
    expected = model.with_decision(positive="good", costs={"bad": 9})
    assert exported("costly.json --positive good") == expected.to_text()


def test_pictures_and_reports_take_their_options(model, exported):
    picture = model.to_svg(title="Risk", direction="right").removesuffix("\n")
    assert exported("model.json -f svg --title Risk --direction right") == picture
    report = exported("model.json -f html --title Risk --data loans.csv")
    command = re.compile('"command":{.*?"end":".*?"}')  # only the command's page names the file
    own = model.to_html(data="loans.csv", title="Risk").removesuffix("\n")
    assert command.sub("", report) == command.sub("", own)
    pd.read_csv("loans.csv").to_csv("wide.csv", index=False, encoding="utf-16-le")
    assert (
        exported("model.json -f html --title Risk --data wide.csv --encoding utf-16-le") == report
    )


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("model.json --proba --node", "one at a time"),
        ("model.json --proba -o out.py", "--proba is for sql, and the format is python"),
        ("model.json --title x -o out.sql", "--title is for svg, png and html"),
        ("model.json --data loans.csv -o out.svg", "--data is for html"),
        ("model.json --dialect sqlite --output probability", "use --proba or --node"),
        ("model.json --encoding gbk -o out.html", "how to read --data"),
        ("model.json --proba --cutoff 0.2", "leave out --proba"),
        ("model.json -f model", "Add -o"),
        ("model.json --max-leaves 0 -o out.json", "--max-leaves must be"),
        ("model.json --max-leaves 2 -o model.json", "model.json"),
        ("model.json -f html --data loans.csv -o loans.csv", "loans.csv"),
        ("cut.json --positive good -o out.json", "Give --cutoff for 'good'"),
    ],
)
def test_refusals_write_nothing(line, reason, capsys, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run(["export", *line.split()]) == 2
    assert reason in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_terminal_gets_the_most_telling_leaves_under_their_own_numbers(printed, monkeypatch):
    whole = printed("fit loans.csv -a cart -o large.json")
    large = gaintree.load("large.json")
    assert large.to_text() in whole
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    folded = printed("fit loans.csv -a cart -o large.json")
    assert folded.count(" -> ") == large.pruned(30).n_leaves < large.n_leaves
    assert "To see them all, run 'gaintree export large.json'." in folded
    assert folded.splitlines()[-1].startswith("training AUC")
    branches = re.compile(r"\[\d+\] \w+ [<>]=? [\d.]+")
    assert set(branches.findall(folded)) < set(branches.findall(whole))
    hidden = [int(n) - 1 for n in re.findall(r"\.\.\. (\d+) leaves", folded)]
    assert folded.count(" -> ") + sum(hidden) == large.n_leaves


@pytest.mark.parametrize("flags", [[], ["--cutoff", "0.1"]])
def test_a_proof_says_so_if_its_errors_are_not_those_of_the_answers(flags, tmp_path, capsys):
    table, page = tmp_path / "table.csv", tmp_path / "page.html"
    table.write_text("x,y\na,no\na,no\na,yes\nb,yes\nb,yes\n")
    run(["fit", str(table), "-a", "optimal", "--max-depth", "1", "--report", str(page), *flags])
    for text in (capsys.readouterr().out, page.read_text("utf-8")):
        assert "Proven optimal: 1 training error" in text
        assert ("with each leaf answering its likeliest class" in text) == bool(flags)


def test_a_report_weighs_its_test_rows_by_the_models_column_as_the_library_does(exported):
    loans = pd.read_csv("loans.csv").assign(weight=lambda rows: 1 + 9 * (rows["income"] > 0.8))
    loans.to_csv("weighted.csv", index=False)
    model = gaintree.learn(loans, "status", weights="weight", algorithm="cart", max_leaves=2)
    model.save("weighted.json")
    pages = exported("weighted.json -f html --data weighted.csv"), model.to_html(loans)
    from_command, from_library = (re.findall(r'"new_rate":\[.*?\]', page) for page in pages)
    assert from_command == from_library != []


def test_a_report_may_weigh_its_test_rows_by_another_column(model, exported):
    loans = pd.read_csv("loans.csv").assign(weight=lambda rows: 1 + 9 * (rows["income"] > 0.8))
    loans.to_csv("weighted.csv", index=False)
    page = exported("model.json -f html --data weighted.csv --weights weight")
    pages = page, model.to_html(loans, weights="weight"), model.to_html(loans)
    from_command, weighted, plain = (re.findall(r'"new_rate":\[.*?\]', each) for each in pages)
    assert from_command == weighted != plain
