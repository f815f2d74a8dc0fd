import re

import numpy as np
import pytest
from plain_splits import random_table
from rich.cells import cell_len
from shared_data import EXAMPLES, needs_shared, table_path

import gaintree
from gaintree.learning import fit
from gaintree.options import FileOptions, TableOptions, TreeOptions
from gaintree.render.worksheet.text import to_worksheet

MIXED = {
    "x": [1, 2, 3, 4, None, 6, 7, 8],
    "c": list("aabbabab"),
    "y": list("nnnnyyyy"),
}


def worksheet(data, roles=None, **options):
    fitted = fit(data, roles or TableOptions(), TreeOptions(**options), FileOptions(), steps=True)
    return to_worksheet(fitted.model.schema, fitted.model.tree, fitted.steps)


def test_the_textbook_node():
    assert worksheet(EXAMPLES / "fish.csv").split("Node 1: all rows\n")[1].splitlines()[:29] == [
        "  5 rows: 1-5",
        "  no: 3, yes: 2",
        "  entropy = -3/5 log2(3/5) - 2/5 log2(2/5) = 0.970951",
        "",
        "  no surfacing  rows  no  yes   entropy",
        "    0              2   2    0  0.000000",
        "    1              3   1    2  0.918296",
        "    entropy after = 2/5 * 0.000000 + 3/5 * 0.918296 = 0.550978",
        "    gain = 0.970951 - 0.550978 = 0.419973",
        "",
        "  flippers  rows  no  yes   entropy",
        "    0          1   1    0  0.000000",
        "    1          4   2    2  1.000000",
        "    entropy after = 1/5 * 0.000000 + 4/5 * 1.000000 = 0.800000",
        "    gain = 0.970951 - 0.800000 = 0.170951",
        "",
        "  The columns compared",
        "    column            gain  entropy after  split info  gain ratio  split",
        "    no surfacing  0.419973       0.550978    0.970951    0.432538  0 | 1",
        "    flippers      0.170951       0.800000    0.721928    0.236797  0 | 1",
        "",
        "  Winner: no surfacing",
        "    no surfacing has the highest gain, 0.419973; next is flippers, 0.170951.",
        "",
        "Node 2: no surfacing = 0",
        "  2 rows: 4, 5",
        "  no: 2",
        "  entropy = 0.000000",
        "  Leaf: no (all its rows agree)",
    ]


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
def test_each_line_of_working_adds_up(algorithm):
    text = worksheet(EXAMPLES / "weather.nominal.csv", algorithm=algorithm)
    lines = re.findall(r"^ .+ = (.+) = (\S+)$", text, re.MULTILINE)
    assert len(lines) > 20
    for working, result in lines:
        formula = working.replace(" log2", " * log2").replace("^", "**")
        assert eval(formula, {"log2": np.log2}) == pytest.approx(float(result), abs=3e-6)


def test_a_tie_is_named():
    text = worksheet({"a": list("ppqq"), "b": list("rrss"), "y": list("nnyy")})
    assert "a and b tie for the highest gain, 1.000000; a wins as the first column." in text


def test_blanks_and_the_charge_under_c45():
    text = worksheet(MIXED, algorithm="c4.5")
    assert "gain = 7/8 * (0.985228 - 0.000000) = 0.862075" in text
    assert "gain ratio = (0.862075 - 0.250000) / 1.405639 = 0.435442" in text
    assert "Not eligible, with no gain: c." in text


def test_regression():
    text = worksheet(MIXED | {"y": [1.5, 2, 1, 2, 7, 8, 9, 7]}, algorithm="cart", max_depth=1)
    assert "gain = 9.80859 - 0.429688 = 9.37891" in text
    assert "Leaf: 7.75" in text
    assert text.count("8 rows") == 1


def test_a_split_that_no_score_chose():
    assert "c was asked for first" in worksheet(MIXED, split_first=["c"])
    searched = worksheet(EXAMPLES / "weather.nominal.csv", algorithm="optimal", max_depth=2)
    assert "errors as a leaf = 5" in searched
    assert "part of the best whole tree" in searched


@needs_shared
def test_chinese_tables_are_aligned():
    text = worksheet(table_path("watermelon-2.0"))
    table = text[text.index("  纹理 ") :].splitlines()[:4]
    assert len(set(map(cell_len, table))) == 1
    assert "纹理 has the highest gain, 0.380592" in text


def test_rows_go_by_the_tables_identifier():
    assert "4 rows: 101-103, 108\n" in worksheet(
        {"id": [101, 102, 103, 108, 104, 105, 106, 107]} | MIXED | {"x": range(8)}
    )
    assert "8 rows: A, B, C," in worksheet({"name": list("ABCDEFGH")} | MIXED)


def test_rows_are_real_and_weights_are_called_so():
    roles = TableOptions(class_weight={"y": 3})
    text = worksheet(MIXED, roles, max_depth=1)
    assert "  8 rows: 1-8\n  n: 4, y: 4\n  weighted n: 2, y: 6\n  weighted entropy = " in text
    assert "  c    rows  weight  n  y   entropy\n    a     4       4  1  3  0.811278" in text
    assert "16 rows, from 8 of the table's: 1-8" in worksheet(MIXED, TableOptions(counts=[2] * 8))


def test_pruning_against_a_validation_table():
    training = {"id": range(1, 7), "a": list("pppqqq"), "b": list("rrsrss"), "y": list("nnyyyy")}
    held_out = {"id": [7, 8, 9, 12], "a": list("pppq"), "b": list("rssr"), "y": list("nnny")}
    post = worksheet(training, validation=held_out).split("Post-pruning")[1]
    assert post.split("At ")[1].splitlines() == [
        "node 2: a = p",
        "  b has the highest gain, 0.918296.",
        "  validation rows: 7-9",
        "  validation errors: 0 as a leaf, 2 split on b",
        "  accuracy of the whole tree: 100% with the leaf, 50% with the split",
        "  Verdict: make it a leaf",
        "",
    ]
    pre = worksheet(training, validation=held_out, prune="pre").split("Pre-pruning")[1]
    assert re.findall(r"At node (\d)", pre) == ["1", "2"]
    assert "3 as a leaf, 0 split on a\n  accuracy of the whole tree: 25% with the leaf, 100%" in pre


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"algorithm": "id3", "prune": True}, "Verdict: raise the largest branch"),
        ({"algorithm": "c4.5"}, "estimated errors: "),
        ({"algorithm": "cart", "prune": True}, "cross-validated errors"),
        ({"algorithm": "cart", "max_leaves": 3}, "To keep to 3 leaves"),
    ],
)
def test_every_pruning_gives_figures_that_bear_out_its_verdicts(options, words):
    columns, target = random_table(1, 120, 2)
    text = worksheet(columns | {"y": target}, **options)
    assert words in text
    found = re.findall(r": (\S+) as a leaf, (\S+) split on .*\n  Verdict: (\w+)", text)
    assert {"keep", "make"} <= {verdict for *_, verdict in found}
    for as_leaf, as_split, verdict in found:
        if verdict == "keep":
            assert float(as_split) < float(as_leaf)
        elif "max_leaves" not in options:
            assert float(as_split) > float(as_leaf) - 0.101 or verdict == "raise"


def test_the_estimates_of_c45_on_pure_leaves():
    """Pure leaves of N = 6, 9 and 1 rows have N (1 - 0.25^(1/N)) errors each."""
    table = {"vote": ["n"] * 6 + ["y"] * 9 + ["u"], "party": ["d"] * 15 + ["r"]}
    text = worksheet(table, algorithm="c4.5")
    assert "as a leaf, 3.273 split on vote\n  Verdict: make it a leaf" in text


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c4.5", "cart", "compact"])
def test_gains_prints_the_table_of_the_worksheets_root(algorithm):
    n_compared = 0
    for seed in range(20):
        n_classes = 0 if algorithm in ("auto", "cart") and seed % 4 == 3 else 2 + seed % 2
        columns, target = random_table(seed, (20, 45, 300)[seed % 3], n_classes)
        table = columns | {"y": target}
        text = worksheet(table, algorithm=algorithm, max_depth=1)
        if "The columns compared" not in text:  # as the tree is one leaf
            continue
        compared = text.split("The columns compared\n")[1].split("\n\n")[0].splitlines()
        printed = str(gaintree.gains(table, algorithm=algorithm)).split("\n\n")[1].splitlines()
        n_lines = 1 + (3 if len(target) > 50 else len(printed) - 1)
        assert [x.split() for x in compared[:n_lines]] == [x.split() for x in printed[:n_lines]]
        n_compared += 1
    assert n_compared >= 10


@needs_shared
def test_c45_shows_its_correction_and_its_average_gain():
    text = str(gaintree.gains(table_path("weather.numeric"), algorithm="c4.5"))
    assert re.search(r"humidity +0.151836 +0.788450 +0.200525 +1.000000 +-0.048690", text)
    assert "average gain = (0.246750 + 0.048127) / 2 = 0.147438" in text
    assert "Not eligible, with no gain left after the correction: humidity and temperature." in text


def test_only_entropy_has_a_gain_ratio():
    assert "ratio" in str(gaintree.gains(MIXED, algorithm="id3"))
    assert "ratio" not in str(gaintree.gains(MIXED, algorithm="cart"))
    assert "ratio" not in str(gaintree.gains(MIXED, criterion="gini"))


def test_a_large_table_has_the_winner_two_rivals_and_the_evidence():
    """A column of tickets parts the rows almost perfectly, and only by chance."""
    rng = np.random.default_rng(0)
    columns = {name: rng.random(900).round(2) for name in "abcde"}
    columns["ticket"] = [f"T-{each}" for each in rng.integers(1200, size=900)]
    table = columns | {"y": np.where(rng.random(900) < 0.2 + 0.5 * (columns["a"] > 0.5), "p", "q")}
    text = worksheet(table)
    root = text.split("Node 1: all rows")[1].split("\nNode ")[0]
    compared = root.split("The columns compared\n")[1].split("\n\n")[0].splitlines()
    assert [compared[1].split()[0], len(compared)] == ["a", 5]
    assert compared[-1].strip() == "3 other columns ranked lower."
    assert "a has the highest charged gain" in root
    assert "The split is clear" in " ".join(root.split())
    assert "eligible" not in text
    assert "pools rare categories" in " ".join(text.split())
    assert "pools" not in worksheet(table, TableOptions(ignore=["ticket"]))
    assert max(map(len, text.splitlines())) <= 100
    gains = gaintree.gains(table)
    assert gains["ticket"].gain > gains["a"].gain > gains["a"].score > gains["ticket"].score


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "compact"])
def test_what_is_said_of_a_winner_is_borne_out_by_the_table_above_it(algorithm):
    n_claims = 0
    for seed in range(25):
        columns, target = random_table(seed, (30, 50, 250)[seed % 3], 2 + seed % 2)
        text = worksheet(columns | {"y": target}, algorithm=algorithm, max_depth=3)
        for section in text.split("\nPruning a tree")[0].split("The columns compared\n")[1:]:
            table, winner = section.split("\nNode ")[0].split("  Winner: ")
            said = " ".join(winner.split())
            rows = [line.split() for line in table.splitlines() if re.match(r" +\w+ +-?\d", line)]
            figures = {
                name: [x for x in rest if re.fullmatch(r"-?\d\.\d{6}", x)] for name, *rest in rows
            }
            place = 0 if algorithm in ("id3", "cart") else -1
            scores = {name: float(each[place]) for name, each in figures.items()}
            barred = " ".join(re.findall(r"Not eligible.*", table))
            allowed = [score for name, score in scores.items() if name not in barred]
            if claim := re.search(r"(\w+) has the highest [a-z ]+, (-?\d\.\d+)", said):
                assert claim[1] == said.split()[0]
                assert float(claim[2]) == scores[claim[1]] == max(allowed)
                n_claims += 1
            if claim := re.search(r"next is (\w+), (-?\d\.\d+)", said):
                assert float(claim[2]) == scores[claim[1]] == sorted(allowed)[-2]
            if claim := re.search(r"tie for the highest [a-z ]+, (-?\d\.\d+)", said):
                assert sorted(allowed)[-2:] == [float(claim[1])] * 2
            if claim := re.search(r"scored best, (?:another )?on (\w+).*?, has (\d\.\d+)", said):
                assert scores[claim[1]] == max(allowed)
                assert claim[2] == figures[claim[1]][0]
    assert n_claims > 30
